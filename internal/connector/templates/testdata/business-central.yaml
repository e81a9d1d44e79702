env: { BC_URL: "${URL}/api/v2.0/companies(c1)", BC_TOKEN_URL: "${URL}/token", BC_CLIENT_ID: app, BC_CLIENT_SECRET: app-secret }
base: /api/v2.0/companies(c1)
headers: { Authorization: Bearer issued-token }
anytime:
  - { request: POST /token, status: 200, reply: { access_token: issued-token, token_type: Bearer, expires_in: 3599 } }
steps:
  - act: a
    type: business-central.create_order
    input: &input { customer: "10000", delivery_date: "2030-01-31" }
    state: succeeded
    exchanges:
      - request: POST /salesOrders
        body: { customerNumber: "10000", requestedDeliveryDate: "2030-01-31", externalDocumentNumber: "${HEX_a}" }
        status: 201
        reply: &a { "@odata.etag": 'W/"JzE7Jw=="', id: o1, status: Draft, totalAmountIncludingTax: 0 }
  - undo: a
    state: succeeded
    exchanges:
      - { request: GET /salesOrders(o1), status: 200, reply: *a }
      - { request: DELETE /salesOrders(o1), headers: { If-Match: 'W/"JzE7Jw=="' }, status: 204 }
  - { act: lined, type: business-central.create_order, input: *input, state: succeeded, exchanges: [{ request: POST /salesOrders, status: 201, reply: { <<: *a, id: o2 } }] }
  - undo: lined # someone added a line, and the order's tag did not move
    state: conflict
    exchanges:
      - { request: GET /salesOrders(o2), status: 200, reply: { <<: *a, id: o2, totalAmountIncludingTax: 50 } }
  - act: b
    type: business-central.set_delivery_date
    input: &move { order: "${uuid_x}", delivery_date: "2030-02-01" }
    state: succeeded
    exchanges:
      - { request: &get "GET /salesOrders(${uuid_x})", status: 200, reply: { "@odata.etag": 'W/"1"', id: "${uuid_x}", requestedDeliveryDate: "2030-01-31" } }
      - request: &patch PATCH /salesOrders(${uuid_x})
        headers: { If-Match: 'W/"1"' }
        body: { requestedDeliveryDate: "2030-02-01" }
        status: 200
        reply: { "@odata.etag": 'W/"2"', id: "${uuid_x}", requestedDeliveryDate: "2030-02-01" }
  - undo: b
    state: succeeded
    exchanges:
      - { request: *patch, headers: { If-Match: 'W/"2"' }, body: { requestedDeliveryDate: "2030-01-31" } }
      - { request: *get, status: 200, reply: &restored { "@odata.etag": 'W/"3"', id: "${uuid_x}", requestedDeliveryDate: "2030-01-31" } }
  - act: c
    type: business-central.set_delivery_date
    input: *move
    state: conflict
    exchanges:
      - { request: *get, status: 200, reply: *restored }
      - { request: *patch, status: 409, reply: { error: { code: Request_EntityChanged, message: Someone changed it. } } }
  - act: lost
    type: business-central.create_order
    input: *input
    state: succeeded
    exchanges:
      - { request: POST /salesOrders }
      - { request: "GET /salesOrders?$filter=externalDocumentNumber eq '${HEX_lost}'", status: 200, reply: { value: [{ id: o3 }] } }
