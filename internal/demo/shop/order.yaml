# One order; the saga's task id is the order's id. A refusal undoes the earlier steps, newest first.
saga: order
input_schema:
  type: object
  required: [customer, amount, sku, qty, address]
  additionalProperties: false
  properties:
    customer: { type: string, minLength: 1 }
    amount: { type: integer, minimum: 1 }
    sku: { type: string, minLength: 1 }
    qty: { type: integer, minimum: 1 }
    address: { type: string, minLength: 1 }
on_failure: compensate
steps:
  - name: payment
    type: payment.charge
    input: { customer: "{{ input.customer }}", amount: "{{ input.amount }}" }
  - name: stock
    type: stock.reserve
    input: { sku: "{{ input.sku }}", qty: "{{ input.qty }}" }
  - name: delivery
    type: delivery.schedule
    input: { address: "{{ input.address }}" }
