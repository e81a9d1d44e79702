env: { SAP_URL: "${URL}", SAP_USER: u, SAP_PASSWORD: a-password }
base: /sap/opu/odata/sap/API_SALES_ORDER_SRV
headers: { Authorization: Basic dTphLXBhc3N3b3Jk }
anytime:
  - request: GET /sap/opu/odata/sap/API_SALES_ORDER_SRV/
    headers: { X-CSRF-Token: fetch }
    status: 200
    reply_headers: { X-CSRF-Token: csrf-token, Set-Cookie: SAP_SESSIONID=session-id; path=/ }
steps:
  - act: a
    type: sap.create_order
    input: &input { customer: "10100001", material: TG11, quantity: 2.5 }
    state: succeeded
    exchanges:
      - { request: POST /A_SalesOrder, status: 403, reply_headers: { X-CSRF-Token: Required } }
      - request: POST /A_SalesOrder
        headers: { X-CSRF-Token: csrf-token, Cookie: SAP_SESSIONID=session-id }
        body:
          SalesOrderType: OR
          SalesOrganization: "1010"
          DistributionChannel: "10"
          OrganizationDivision: "00"
          SoldToParty: "10100001"
          PurchaseOrderByCustomer: ${hex_a}
          to_Item: [{ Material: TG11, RequestedQuantity: "2.5" }]
        status: 201
        reply_headers: { ETag: &tag "W/\"datetimeoffset'2030-01-31T09%3A00%3A00.1234560Z'\"" }
        reply: { d: { SalesOrder: "71", SoldToParty: "10100001" } }
  - undo: a
    state: succeeded
    exchanges:
      - { request: DELETE /A_SalesOrder('71'), headers: { If-Match: *tag, X-CSRF-Token: csrf-token } }
      - { request: GET /A_SalesOrder('71'), status: 404, reply: { error: { message: { lang: en, value: Not found. } } } }
  - act: b
    type: sap.set_shipping_condition
    input: &change { order: "72", shipping_condition: "02" }
    state: succeeded
    exchanges:
      - &read { request: GET /A_SalesOrder('72'), status: 200, reply_headers: { ETag: 'W/"1"' }, reply: { d: { SalesOrder: "72", ShippingCondition: "01" } } }
      - { request: &patch PATCH /A_SalesOrder('72'), headers: { If-Match: 'W/"1"' }, body: { ShippingCondition: "02" }, status: 204, reply_headers: { ETag: 'W/"2"' } }
  - undo: b
    state: succeeded
    exchanges:
      - { request: *patch, headers: { If-Match: 'W/"2"' }, body: { ShippingCondition: "01" } }
      - { <<: *read, reply_headers: { ETag: 'W/"3"' } }
  - act: c
    type: sap.set_shipping_condition
    input: *change
    state: conflict
    exchanges: [*read, { request: *patch, status: 412, reply: { error: { message: { lang: en, value: The tag is old. } } } }]
  - { act: untagged, type: sap.set_shipping_condition, input: *change, state: succeeded, exchanges: [*read, { request: *patch, status: 204 }] }
  - { undo: untagged, state: manual, shows: no version, exchanges: [*read] }
  - act: lost
    type: sap.create_order
    input: *input
    state: succeeded
    exchanges:
      - { request: POST /A_SalesOrder }
      - { request: "GET /A_SalesOrder?$filter=PurchaseOrderByCustomer eq '${hex_lost}'", status: 200, reply: { d: { results: [{ SalesOrder: "73" }] } } }
