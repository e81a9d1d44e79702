# SAP S/4HANA, OData V2 service API_SALES_ORDER_SRV: sales orders and their items.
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

# Each service may override the Gateway's check of If-Match, so probe yours. For an entity that has no tag, say
# `read: { version: null }`, and an owner decides on its undos.
entity_defaults:
  record_path: "$(path)('{{ object }}')"
  verbs: [create, update] # a deleted document could not come back under its number
  stamped: [__metadata, LastChangeDate, LastChangeDateTime]
  vars: { marker: "request.uuid.replace('-', '')" }
  read: { fields: response.body.d }
  search:
    request: { path: $(path), query: { $filter: "$(field) eq {{ odata($(value)) }}" } }
    items: response.body.d.results
    find:
      request:
        path: $(path)
        query:
          $top: "{{ $(limit) }}"
          $filter: >-
            {{ optional.ofNonZeroValue($(where).transformList(name, value, name + ' eq ' + (type(value) != string ? to_json(value) :
            odata(value))).join(' and ')) }}
    query: [$filter, $select, $orderby, $top, $skip, $inlinecount, $skiptoken]
  outcomes:
    - { when: "response.status in [201, 204]", is: applied }
    - { when: "response.status in [404, 412]", is: conflict, reason: &why "{{ response.body.error.message.value }}" }
    - { when: "response.status in [400, 428]", is: rejected, reason: *why }
    - { when: "response.status in [401, 403]", is: denied }
    - { when: response.status == 429, is: retry }
  create:
    request:
      method: POST
      path: $(path)
      # Where the Gateway's idempotent services are set up, add these and a dedupe_window no longer than their period:
      # headers:
      #   RequestID: "{{ request.uuid.replace('-', '').upperAscii() }}"
      #   RepeatabilityCreation: "{{ request.first_sent }}"
      body: "{{ $(values) }}"
  update: # the answer is a 204, and may have no ETag
    result: { fields: null }
    read_back: true
  delete:
    lookup:
      returns: current
      request: { path: $(record_path) }
      outcomes:
        - { when: response.status == 404 && has(response.body.error), is: applied } # the Gateway's own 404, not a proxy's
        - { when: response.status == 200, is: absent }

entities:
  sales_order:
    path: /A_SalesOrder
    key: SalesOrder
    id: &number { type: string, pattern: "^[1-9][0-9]{0,9}$" }
    required: [SoldToParty]
    immutable: [SalesOrderType, SalesOrganization, DistributionChannel, OrganizationDivision, SoldToParty, to_Item]
    fields:
      SalesOrderType: { type: string, maxLength: 4 }
      SalesOrganization: { type: string, maxLength: 4 }
      DistributionChannel: { type: string, maxLength: 2 }
      OrganizationDivision: { type: string, maxLength: 2 }
      SoldToParty: &customer { type: string, maxLength: 10 }
      PurchaseOrderByCustomer: { type: string, maxLength: 35 }
      ShippingCondition: &condition { type: string, minLength: 2, maxLength: 2 }
      CustomerPaymentTerms: { type: string, maxLength: 4 }
      DeliveryBlockReason: { type: string, maxLength: 2 }
      HeaderBillingBlockReason: { type: string, maxLength: 2 }
      to_Item:
        type: array
        items:
          type: object
          required: [Material, RequestedQuantity]
          additionalProperties: false
          properties:
            Material: &material { type: string, maxLength: 40 }
            RequestedQuantity: { type: string, pattern: "^[0-9]+(\\.[0-9]{1,3})?$" } # V2 decimals are text
    create:
      marker: PurchaseOrderByCustomer
      defaults: { SalesOrderType: OR, SalesOrganization: "1010", DistributionChannel: "10", OrganizationDivision: "00" } # give your own
    parts:
      items: # records of their own, which the order's tag may not cover
        read: { path: "$(record_path)/to_Item" }
        # After a create, the items must be those that were sent. A quantity of "2.5" comes back as "2.500".
        value: |-
          response.body.d.results.map(item, merge(
            pick(item, ['SalesOrderItem', 'Material', 'SalesOrderItemText', 'NetAmount', 'DeliveryPriority', 'ItemBillingBlockReason']),
            {'RequestedQuantity': number(item.RequestedQuantity)}
          ))
    actions:
      create_order:
        verb: create
        description: Create a sales order with one item.
        scope: [SoldToParty, ShippingCondition, TotalNetAmount]
        input_schema:
          type: object
          required: [customer, material, quantity]
          additionalProperties: false
          properties:
            customer: *customer
            material: *material
            quantity: { type: number, exclusiveMinimum: 0 }
            shipping_condition: *condition
        values: |-
          {
            'SoldToParty': input.customer, ?'ShippingCondition': input.?shipping_condition,
            'to_Item': [{'Material': input.material, 'RequestedQuantity': to_json(input.quantity)}]
          }
      set_shipping_condition:
        verb: update
        description: Change how a sales order is shipped.
        target: input.order
        scope: [ShippingCondition]
        input_schema:
          type: object
          required: [order, shipping_condition]
          additionalProperties: false
          properties: { order: *number, shipping_condition: *condition }
        values: "{'ShippingCondition': input.shipping_condition}"

  sales_order_item:
    path: /A_SalesOrderItem
    id: { type: string, pattern: "^[1-9][0-9]{0,9}-[1-9][0-9]{0,5}$", description: "The order's number and the item's, as in 71-10." }
    record_path: "$(path)(SalesOrder='{{ object.split('-')[0] }}',SalesOrderItem='{{ object.split('-')[1] }}')"
    verbs: [update]
    fields:
      SalesOrderItemText: { type: string, maxLength: 40 }
      DeliveryPriority: { type: string, pattern: "^[0-9]{1,2}$" }
      ItemBillingBlockReason: { type: string, maxLength: 2 }
