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
      - &o1 { request: GET /salesOrders(o1), status: 200, reply: *a }
      - &no_lines { request: GET /salesOrders(o1)/salesOrderLines, status: 200, reply: { value: [] } }
  - undo: a
    state: succeeded
    exchanges: [*o1, *no_lines, { request: DELETE /salesOrders(o1), headers: { If-Match: 'W/"JzE7Jw=="' }, status: 204 }]
  - act: lined
    type: business-central.create_order
    input: *input
    state: succeeded
    exchanges:
      - { request: POST /salesOrders, status: 201, reply: { <<: *a, id: o2 } }
      - &o2 { request: GET /salesOrders(o2), status: 200, reply: { <<: *a, id: o2 } }
      - { <<: *no_lines, request: GET /salesOrders(o2)/salesOrderLines }
  - undo: lined # someone added a line that moved neither the order's tag nor its total
    state: conflict
    shows: lines
    exchanges:
      - *o2
      - { request: GET /salesOrders(o2)/salesOrderLines, status: 200, reply: { value: [{ id: l1, lineType: Comment, description: Call first. }] } }
  - act: b
    type: business-central.set_delivery_date
    input: &move { order: "${uuid_x}", delivery_date: "2030-02-01" }
    state: succeeded
    exchanges:
      - request: &get GET /salesOrders(${uuid_x})
        status: 200
        reply: &before { "@odata.etag": 'W/"1"', id: "${uuid_x}", requestedDeliveryDate: "2030-01-31", lastModifiedDateTime: "2030-01-01T09:00:00Z" }
      - &lines { request: "GET /salesOrders(${uuid_x})/salesOrderLines", status: 200, reply: { value: [{ id: l2, quantity: 2, shipmentDate: "2030-01-30" }] } }
      - request: &patch PATCH /salesOrders(${uuid_x})
        headers: { If-Match: 'W/"1"' }
        body: { requestedDeliveryDate: "2030-02-01" }
        status: 200
        reply: &moved { <<: *before, "@odata.etag": 'W/"2"', requestedDeliveryDate: "2030-02-01", lastModifiedDateTime: "2030-01-01T09:00:00.5Z" }
  - undo: b
    state: succeeded
    exchanges:
      - { request: *get, status: 200, reply: *moved }
      - { <<: *lines, reply: { value: [{ id: l2, quantity: 2, shipmentDate: "2030-01-31" }] } } # its date followed the order's
      - &restore { request: *patch, headers: { If-Match: 'W/"2"' }, body: { requestedDeliveryDate: "2030-01-31" } }
      # A read that lags behind proves nothing, even at a version that the guard has never seen.
      - { request: *get, status: 200, reply: { <<: *before, "@odata.etag": 'W/"0"', lastModifiedDateTime: "2030-01-01T08:59:59Z" } }
      - { request: *get, status: 200, reply: *moved }
      - *lines
      - *restore
      - &restored { request: *get, status: 200, reply: { <<: *before, "@odata.etag": 'W/"3"', lastModifiedDateTime: "2030-01-01T09:00:01Z" } }
      - *restored
      - *lines
  - act: c
    type: business-central.set_delivery_date
    input: *move
    state: conflict
    exchanges:
      - *restored
      - *lines
      - { request: *patch, status: 409, reply: { error: { code: Request_EntityChanged, message: Someone changed it. } } }
  - act: lost
    type: business-central.create_order
    input: *input
    state: succeeded
    exchanges:
      - { request: POST /salesOrders }
      - { request: "GET /salesOrders?$filter=externalDocumentNumber eq '${HEX_lost}'", status: 200, reply: { value: [{ id: o3 }] } }
