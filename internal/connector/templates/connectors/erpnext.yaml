# ERPNext (Frappe): submit a sales order, and cancel it.
# Written from Frappe's source code. Not run against a real site: probe a test site first.
#
# guard probe erpnext.yaml --action submit_order --input '{"customer":"Test Customer","item":"A-1","quantity":1,"delivery_date":"2030-01-31"}'
system: erpnext
tenants: ["${GUARD_TENANT:-acme}"]
owner: order-desk # the team that gets this system's handoffs
base_url: ${ERPNEXT_URL:-https://site.invalid}/api/resource
auth:
  headers: { Authorization: "token ${ERPNEXT_API_KEY:-unset}:${ERPNEXT_API_SECRET:-unset}" }

objects:
  sales_order:
    read: { path: &order "/Sales Order/{{ object }}" }
    version: response.body.data.modified # microseconds, compared exactly under a row lock
    fields: response.body.data # it holds the items, and `modified` covers them
    stamped: [modified, modified_by]
    link: ${ERPNEXT_URL:-https://site.invalid}/app/sales-order/{{ object }}

defaults:
  outcomes:
    - { when: response.status == 200, is: applied }
    - { when: "response.status in [401, 403]", is: denied }
    - { when: response.status == 429, is: retry }
    - { when: response.status == 404, is: conflict }
    # Every validation error is a 417, so its type tells a stale version from the rest.
    - when: "response.status == 417 && response.body.?exc_type.orValue('') in ['TimestampMismatchError', 'LinkExistsError']"
      is: conflict
      reason: &why "{{ response.body.exc_type }}"
    - { when: "response.status in [409, 417]", is: rejected, reason: *why }
  result: { object: response.body.data.name, version: response.body.data.modified, fields: response.body.data }

actions:
  submit_order:
    description: Create and submit a sales order with one item.
    object: sales_order
    scope: [customer, delivery_date, grand_total, docstatus]
    input_schema:
      type: object
      required: [customer, item, quantity, delivery_date]
      additionalProperties: false
      properties:
        customer: { type: string }
        item: { type: string }
        quantity: { type: number, exclusiveMinimum: 0 }
        delivery_date: { type: string, format: date }
    request:
      method: POST
      path: /Sales Order
      body:
        docstatus: 1 # a draft could only be deleted, and DELETE takes no condition
        customer: "{{ input.customer }}"
        delivery_date: "{{ input.delivery_date }}"
        po_no: "{{ request.uuid }}" # the marker that the lookup finds; a custom field does as well
        items:
          - { item_code: "{{ input.item }}", qty: "{{ input.quantity }}" }
    lookup:
      returns: current
      request:
        path: /Sales Order
        query: { filters: "{{ to_json([['po_no', '=', request.uuid]]) }}", fields: '["*"]' }
      outcomes:
        - { when: response.status == 200 && size(response.body.data) == 0, is: absent }
        - { when: response.status == 200 && size(response.body.data) == 1, is: applied }
      result: { object: "response.body.data[0].name", fields: "response.body.data[0]" }
    compensations:
      cancel:
        guarantee: version
        ensure: current.docstatus == 2
        dedupe_window: 24h # a repeat carries the same version, so it cannot apply twice
        request:
          method: PUT
          path: *order
          body: { docstatus: 2, modified: "{{ version }}" } # without `modified`, nothing is checked
        lookup:
          returns: current
          request: { path: *order }
          outcomes:
            - { when: response.status == 200 && response.body.data.docstatus == 2, is: applied }
            - { when: response.status == 200, is: absent }
