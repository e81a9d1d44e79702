# SAP S/4HANA, OData V2 service API_SALES_ORDER_SRV: create a sales order, and change its shipping condition.
# Written from SAP's documentation of the Gateway. Not run against a real system: probe a test client first.
#
# guard probe sap-odata.yaml --action create_order --input '{"customer":"10100001","material":"TG11","quantity":1,"shipping_condition":"01"}'
system: sap
tenants: ["${GUARD_TENANT:-acme}"]
owner: order-desk # the team that gets this system's handoffs
base_url: ${SAP_URL:-https://s4hana.invalid}/sap/opu/odata/sap/API_SALES_ORDER_SRV
auth:
  basic: { username: "${SAP_USER:-unset}", password: "${SAP_PASSWORD:-unset}" }
  csrf: { path: / } # writes need a token from `X-CSRF-Token: fetch`, and its cookies
# tls: { ca_file: company-ca.pem }
weak_etags: true

objects:
  sales_order:
    read: { path: &order "/A_SalesOrder('{{ object }}')" }
    version: response.headers.etag
    fields: response.body.d
    stamped: [__metadata, LastChangeDate, LastChangeDateTime]
    parts:
      items: # records of their own, which the order's tag may not cover
        read: { path: "/A_SalesOrder('{{ object }}')/to_Item" }
        # After a create, the items must be those that were sent. A quantity of "2.5" comes back as "2.500".
        value: |-
          response.body.d.results.map(item, merge(
            pick(item, ['SalesOrderItem', 'Material', 'SalesOrderItemText', 'NetAmount']), {'RequestedQuantity': number(item.RequestedQuantity)}
          ))

defaults:
  outcomes:
    - { when: "response.status in [201, 204]", is: applied }
    - { when: "response.status in [404, 412]", is: conflict, reason: &why "{{ response.body.error.message.value }}" }
    - { when: "response.status in [400, 428]", is: rejected, reason: *why }
    - { when: "response.status in [401, 403]", is: denied }
    - { when: response.status == 429, is: retry }

actions:
  create_order:
    description: Create a sales order with one item.
    object: sales_order
    scope: [SoldToParty, ShippingCondition, TotalNetAmount]
    input_schema:
      type: object
      required: [customer, material, quantity]
      additionalProperties: false
      properties:
        customer: { type: string, maxLength: 10 }
        material: { type: string, maxLength: 40 }
        quantity: { type: number, exclusiveMinimum: 0 }
        shipping_condition: &condition { type: string, minLength: 2, maxLength: 2 }
    request:
      method: POST
      path: /A_SalesOrder
      # Where the Gateway's idempotent services are set up, add these and a dedupe_window no longer than their period:
      # headers:
      #   RequestID: "{{ request.uuid.replace('-', '').upperAscii() }}"
      #   RepeatabilityCreation: "{{ request.first_sent }}"
      body:
        SalesOrderType: OR # these four are your own organisation's
        SalesOrganization: "1010"
        DistributionChannel: "10"
        OrganizationDivision: "00"
        SoldToParty: "{{ input.customer }}"
        ShippingCondition: "{{ input.?shipping_condition }}"
        PurchaseOrderByCustomer: "{{ request.uuid.replace('-', '') }}" # the marker that the lookup finds
        to_Item:
          - { Material: "{{ input.material }}", RequestedQuantity: "{{ to_json(input.quantity) }}" } # V2 decimals are text
    result: { object: response.body.d.SalesOrder, version: response.headers.etag, fields: response.body.d }
    lookup:
      returns: current
      request:
        path: /A_SalesOrder
        query: { $filter: "PurchaseOrderByCustomer eq '{{ request.uuid.replace('-', '') }}'" }
      outcomes:
        - { when: response.status == 200 && size(response.body.d.results) == 0, is: absent }
        - { when: response.status == 200 && size(response.body.d.results) == 1, is: applied }
      result: { object: "response.body.d.results[0].SalesOrder", fields: "response.body.d.results[0]" }
    compensations:
      delete:
        guarantee: version # each service may override the Gateway's check, so probe yours
        dedupe_window: 24h # a repeat carries the same tag, so it cannot apply twice
        request:
          method: DELETE
          path: *order
          headers: { If-Match: "{{ version }}" }
        lookup:
          returns: current
          request: { path: *order }
          outcomes:
            - { when: response.status == 404 && has(response.body.error), is: applied }
            - { when: response.status == 200, is: absent }

  set_shipping_condition:
    description: Change how a sales order is shipped.
    object: sales_order
    target: input.order
    scope: [ShippingCondition]
    dedupe_window: 24h
    input_schema:
      type: object
      required: [order, shipping_condition]
      additionalProperties: false
      properties:
        order: { type: string, pattern: "^[1-9][0-9]{0,9}$" }
        shipping_condition: *condition
    request:
      method: PATCH
      path: *order
      headers: { If-Match: "{{ version }}" }
      body: { ShippingCondition: "{{ input.shipping_condition }}" }
    result: { version: response.headers.etag }
    read_back: true # the answer is a 204, and may have no ETag
    compensations:
      restore:
        guarantee: version
        restores: true
        dedupe_window: 24h
        request:
          method: PATCH
          path: *order
          headers: { If-Match: "{{ version }}" }
          body: "{{ restore }}"
        result: { version: response.headers.etag }
        read_back: true
        # A read that lags behind shows the old value too, under the tag from before the agent's write.
        lookup:
          returns: current
          request: { path: *order }
          outcomes:
            - { when: response.status == 200, is: applied }
          matches: response.body.d.ShippingCondition == restore.ShippingCondition && !(result.version in [version, forward.before_version])
