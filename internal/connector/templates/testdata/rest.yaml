env: { CRM_URL: "${URL}", CRM_TOKEN: crm-token }
headers: { Authorization: Bearer crm-token }
steps:
  - act: a
    type: crm.create_order
    input: &input { sku: A-1, quantity: 2 }
    state: succeeded
    exchanges:
      - { request: POST /orders, body: { sku: A-1, quantity: 2, reference: "${uuid_a}" }, status: 201, reply_headers: { ETag: '"1"' }, reply: { id: o1, quantity: 2 } }
  - undo: a
    state: succeeded
    exchanges:
      - { request: PATCH /orders/o1, headers: { If-Match: '"1"' }, body: { state: cancelled, last_request: "${uuid_undo_a}" } }
      - { request: GET /orders/o1, status: 200, reply: { id: o1, state: cancelled, last_request: "${uuid_undo_a}" } }
  - act: lost
    type: crm.create_order
    input: *input
    state: succeeded
    exchanges:
      - { request: POST /orders }
      - { request: "GET /orders?reference=${uuid_lost}", status: 200, reply: { items: [{ id: o2, reference: "${uuid_lost}" }] } }
  - { undo: lost, state: manual, shows: no version, exchanges: [{ request: GET /orders/o2, status: 200, reply: { id: o2 } }] }
