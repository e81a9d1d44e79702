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
      - &cancelled { request: GET /orders/o1, status: 200, reply: { id: o1, state: cancelled, last_request: "${uuid_undo_a}" } }
      - *cancelled # for `ensure`
  - act: b # the order has no quantity yet
    type: crm.set_quantity
    input: { order: o3, quantity: 5 }
    state: succeeded
    exchanges:
      - { request: GET /orders/o3, status: 200, reply_headers: { ETag: '"1"' }, reply: { id: o3, sku: A-1 } }
      - { request: PATCH /orders/o3, status: 200, reply_headers: { ETag: '"2"' }, reply: { id: o3, sku: A-1, quantity: 5, last_request: "${uuid_b}" } }
  - undo: b
    state: succeeded
    shows: '"verified":true'
    exchanges:
      - { request: GET /orders/o3, status: 200, reply_headers: { ETag: '"2"' }, reply: { id: o3, sku: A-1, quantity: 5, last_request: "${uuid_b}" } }
      - request: PATCH /orders/o3
        headers: { If-Match: '"2"' }
        body: { quantity: null, last_request: "${uuid_undo_b}" }
        status: 200
        reply_headers: { ETag: '"3"' }
        reply: { id: o3, sku: A-1, last_request: "${uuid_undo_b}" }
  - act: lost
    type: crm.create_order
    input: *input
    state: succeeded
    exchanges:
      - { request: POST /orders }
      - { request: "GET /orders?reference=${uuid_lost}", status: 200, reply: { items: [{ id: o2, reference: "${uuid_lost}" }] } }
  - { undo: lost, state: manual, shows: no version, exchanges: [{ request: GET /orders/o2, status: 200, reply: { id: o2 } }] }
