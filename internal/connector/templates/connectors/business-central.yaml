# Dynamics 365 Business Central, API v2.0: open a sales order, and move its delivery date.
# Written from Microsoft's documentation. Not run against a real environment: probe a sandbox first.
#
# guard probe business-central.yaml --action create_order --input '{"customer":"10000","delivery_date":"2030-01-31"}'
system: business-central
tenants: ["${GUARD_TENANT:-acme}"]
owner: sales-ops # the team that gets this system's handoffs
# https://api.businesscentral.dynamics.com/v2.0/TENANT/ENVIRONMENT/api/v2.0/companies(COMPANY-ID)
base_url: ${BC_URL:-https://business-central.invalid}
auth:
  oauth2:
    token_url: ${BC_TOKEN_URL:-https://login.invalid} # https://login.microsoftonline.com/TENANT/oauth2/v2.0/token
    client_id: ${BC_CLIENT_ID:-unset}
    client_secret: ${BC_CLIENT_SECRET:-unset}
    scopes: [https://api.businesscentral.dynamics.com/.default]
    client_auth: body
limits: { concurrency: 5 }
weak_etags: true

objects:
  sales_order:
    read: { path: &order "/salesOrders({{ object }})" }
    version: response.body['@odata.etag']
    stamped: ["@odata.etag", lastModifiedDateTime]
    parts:
      # Lines are records of their own, and the order's tag may not cover them. Their dates can follow the order's.
      lines:
        read: { path: "/salesOrders({{ object }})/salesOrderLines" }
        value: |-
          response.body.value.map(line, pick(line, ['id', 'lineType', 'lineObjectNumber', 'description', 'quantity', 'unitPrice', 'discountAmount']))

defaults:
  outcomes:
    - { when: "response.status in [200, 201, 204]", is: applied }
    - { when: "response.status in [401, 403]", is: denied, reason: &why "{{ response.body.error.message }}" }
    - { when: response.status == 429, is: retry }
    # A stale tag gets 409, not 412. Other 409s, such as a deadlock, stay unknown.
    - { when: response.status == 409 && response.body.?error.?code == 'Request_EntityChanged', is: conflict, reason: *why }
    - { when: "response.status in [404, 412]", is: conflict, reason: *why }
    - { when: response.status == 400, is: rejected, reason: *why }
  result: { object: response.body.id, version: "response.body['@odata.etag']", fields: response.body }

actions:
  create_order:
    description: Open a sales order for a customer, with no lines yet.
    object: sales_order
    scope: [customerNumber, requestedDeliveryDate, status, totalAmountIncludingTax]
    input_schema:
      type: object
      required: [customer, delivery_date]
      additionalProperties: false
      properties:
        customer: { type: string, maxLength: 20 }
        delivery_date: { type: string, format: date }
    request:
      method: POST
      path: /salesOrders
      body:
        customerNumber: "{{ input.customer }}"
        requestedDeliveryDate: "{{ input.delivery_date }}"
        # The marker that the lookup finds. The field holds 35 characters, in capitals.
        externalDocumentNumber: "{{ request.uuid.replace('-', '').upperAscii() }}"
    lookup:
      returns: current
      request:
        path: /salesOrders
        query: { $filter: "externalDocumentNumber eq '{{ request.uuid.replace('-', '').upperAscii() }}'" }
      outcomes:
        - { when: response.status == 200 && size(response.body.value) == 0, is: absent }
        - { when: response.status == 200 && size(response.body.value) == 1, is: applied }
      result: { object: "response.body.value[0].id", fields: "response.body.value[0]" }
    compensations:
      delete:
        guarantee: version
        dedupe_window: 24h # a repeat carries the same tag, so it cannot apply twice
        # The lines are first read just after the create. A total shows one that someone added even before that.
        require: current.totalAmountIncludingTax == 0
        request:
          method: DELETE
          path: *order
          headers: { If-Match: "{{ version }}" }
        # No lookup may call a 404 success: an order also disappears when it is posted.
        accept_risk: If the answer to a delete is lost, an owner confirms it.

  set_delivery_date:
    description: Change the date on which the customer wants an order.
    object: sales_order
    target: input.order
    scope: [requestedDeliveryDate]
    dedupe_window: 24h
    input_schema:
      type: object
      required: [order, delivery_date]
      additionalProperties: false
      properties:
        order: { type: string, format: uuid, pattern: "^[0-9a-f-]+$" }
        delivery_date: { type: string, format: date }
    request:
      method: PATCH
      path: *order
      headers: { If-Match: "{{ version }}" }
      body: { requestedDeliveryDate: "{{ input.delivery_date }}" }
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
        # A read that lags behind shows the old value too, so the record must also be newer than the agent's write.
        lookup:
          returns: current
          request: { path: *order }
          outcomes:
            - { when: response.status == 200, is: applied }
          matches: >-
            result.fields.requestedDeliveryDate == restore.requestedDeliveryDate &&
            timestamp(result.fields.lastModifiedDateTime) > timestamp(forward.receipt.body.lastModifiedDateTime)
