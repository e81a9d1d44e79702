# The sample's saga, on the CRM of orders.yaml.
saga: order-pair
input_schema:
  type: object
  required: [task, first, second]
  properties:
    task: { type: string }
    first: { type: integer }
    second: { type: integer }
on_failure: compensate
steps:
  - name: first
    type: sales.create_order
    input: { fields: { task: "{{ input.task }}", qty: "{{ input.first }}" } }
  - name: second
    type: sales.create_order
    input: { fields: { task: "{{ input.task }}", qty: "{{ input.second }}" } }
