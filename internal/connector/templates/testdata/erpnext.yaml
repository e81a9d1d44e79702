env: { ERPNEXT_URL: "${URL}", ERPNEXT_API_KEY: api-key, ERPNEXT_API_SECRET: api-secret }
base: /api/resource
headers: { Authorization: "token api-key:api-secret" }
steps:
  - act: a
    type: erpnext.submit_order
    input: &input { customer: Acme, item: A-1, quantity: 2, delivery_date: "2030-01-31" }
    state: succeeded
    exchanges:
      - request: &post POST /Sales Order
        body: { docstatus: 1, customer: Acme, delivery_date: "2030-01-31", po_no: "${uuid_a}", items: [{ item_code: A-1, qty: 2 }] }
        status: 200
        reply: { data: { name: SO-1, docstatus: 1, modified: &first "2030-01-31 09:00:00.123456" } }
  - undo: a
    state: succeeded
    exchanges:
      - { request: PUT /Sales Order/SO-1, body: { docstatus: 2, modified: *first } }
      - &cancelled { request: GET /Sales Order/SO-1, status: 200, reply: { data: { name: SO-1, docstatus: 2, modified: "2030-01-31 09:01:00.000001" } } }
      - *cancelled # for `ensure`
  - { act: b, type: erpnext.submit_order, input: *input, state: succeeded, exchanges: [{ request: *post, status: 200, reply: { data: { name: SO-2, modified: *first } } }] }
  - undo: b
    state: conflict
    exchanges:
      - { request: PUT /Sales Order/SO-2, status: 417, reply: { exc_type: TimestampMismatchError } }
      - { request: GET /Sales Order/SO-2, status: 200, reply: { data: { name: SO-2, modified: "2030-01-31 09:05:00.000001" } } }
  - { act: invalid, type: erpnext.submit_order, input: *input, state: failed, exchanges: [{ request: *post, status: 417, reply: { exc_type: MandatoryError } }] }
  - act: lost
    type: erpnext.submit_order
    input: *input
    state: succeeded
    exchanges:
      - { request: *post }
      - { request: 'GET /Sales Order?filters=[["po_no","=","${uuid_lost}"]]&fields=["*"]', status: 200, reply: { data: [{ name: SO-3 }] } }
