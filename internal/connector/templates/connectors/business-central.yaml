# Dynamics 365 Business Central, API v2.0: sales orders, customers and items.
# Written from Microsoft's documentation and source code. Not run against a real environment: probe a sandbox first.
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

entity_defaults:
  record_path: "$(path)({{ object }})"
  id: { type: string, format: uuid, pattern: "^[0-9a-f-]+$" }
  verbs: [create, update] # a deleted record could not come back under its id, nor with its attachments
  # The tag may be a hash of the fields, which misses an edit that was reverted. If the probe finds `version`, say that here.
  guarantee: content
  accept_risk: ${BC_ACCEPT_RISK:-} # say why that is acceptable, or else every undo waits for an owner
  stamped: ["@odata.etag", lastModifiedDateTime]
  vars: { marker: "request.uuid.replace('-', '').upperAscii()" } # code fields are short, and hold capitals
  read: { version: "response.body['@odata.etag']" }
  search:
    request: { path: $(path), query: { $filter: "$(field) eq {{ odata($(value)) }}" } }
    items: response.body.value
    find:
      request:
        path: $(path)
        query:
          $top: "{{ $(limit) }}"
          $filter: >-
            {{ optional.ofNonZeroValue($(where).transformList(name, value, name + ' eq ' + (type(value) != string ? to_json(value) :
            $(formats)[?name].orValue('') in ['uuid', 'date', 'date-time'] ? value : odata(value))).join(' and ')) }}
    query: [$filter, $select, $orderby, $top, $skip, $count, $skiptoken]
  outcomes:
    - { when: "response.status in [200, 201, 204]", is: applied }
    - { when: "response.status in [401, 403]", is: denied, reason: &why "{{ response.body.error.message }}" }
    - { when: response.status == 429, is: retry }
    # A stale tag gets 409, not 412. Other 409s, such as a deadlock, stay unknown.
    - { when: response.status == 409 && response.body.?error.?code == 'Request_EntityChanged', is: conflict, reason: *why }
    - { when: "response.status in [404, 412]", is: conflict, reason: *why }
    - { when: response.status == 400, is: rejected, reason: *why }
  create:
    request: { method: POST, path: $(path), body: "{{ $(values) }}" }
  update:
    undo:
      lookup: # a read that lags behind shows the old values too, so the record must also be newer than the agent's write
        returns: current
        request: { path: $(record_path) }
        outcomes: [{ when: response.status == 200, is: applied }]
        matches: >-
          restore.all(name, value, result.fields[?name].orValue(null) == value) &&
          timestamp(result.fields.lastModifiedDateTime) > timestamp(forward.receipt.body.lastModifiedDateTime)
  # A delete takes a record's lines and attachments with it: list those under `parts`, or give the entity `cancel` fields.
  delete:
    lookup: null # a 404 proves no delete, since a document also disappears when it is posted

entities:
  sales_order:
    description: It is opened with no lines.
    path: /salesOrders
    required: [customerNumber]
    immutable: [customerNumber] # another customer brings other addresses and prices, which no undo would put back
    fields:
      customerNumber: &customer { type: string, maxLength: 20 }
      externalDocumentNumber: { type: string, maxLength: 35 }
      requestedDeliveryDate: &date { type: string, format: date }
      shipToName: { type: string, maxLength: 100 }
      shipToContact: { type: string, maxLength: 100 }
      phoneNumber: { type: string, maxLength: 30 }
      email: { type: string, maxLength: 80 }
      partialShipping: { type: boolean }
      totalAmountIncludingTax: { type: number, readOnly: true }
    create:
      marker: externalDocumentNumber
      # The lines are first read just after the create. A total shows one that someone added even before that.
      undo: { require: current.totalAmountIncludingTax == 0 }
    parts: # records of their own, which the order's tag may not cover
      lines: # their dates can follow the order's
        read: { path: "$(record_path)/salesOrderLines" }
        value: |-
          response.body.value.map(line, pick(line, ['id', 'lineType', 'lineObjectNumber', 'description', 'quantity', 'unitPrice', 'discountAmount']))
      attachments:
        read: { path: "$(record_path)/documentAttachments" }
        value: &files "response.body.value.map(file, pick(file, ['id', 'fileName', 'byteSize']))"
      incoming_documents:
        read: { path: "$(record_path)/attachments" }
        value: *files
    actions:
      create_order:
        verb: create
        description: Open a sales order for a customer, with no lines yet.
        scope: [customerNumber, requestedDeliveryDate, status, totalAmountIncludingTax]
        input_schema:
          type: object
          required: [customer, delivery_date]
          additionalProperties: false
          properties: { customer: *customer, delivery_date: *date }
        values: "{'customerNumber': input.customer, 'requestedDeliveryDate': input.delivery_date}"
      set_delivery_date:
        verb: update
        description: Change the date on which the customer wants an order.
        target: input.order
        scope: [requestedDeliveryDate]
        input_schema:
          type: object
          required: [order, delivery_date]
          additionalProperties: false
          properties:
            order: { type: string, format: uuid, pattern: "^[0-9a-f-]+$" }
            delivery_date: *date
        values: "{'requestedDeliveryDate': input.delivery_date}"

  customer:
    path: /customers
    cancel: { blocked: All }
    required: [displayName]
    fields:
      displayName: { type: string, minLength: 1, maxLength: 100 }
      addressLine1: { type: string, maxLength: 100 }
      addressLine2: { type: string, maxLength: 50 }
      city: { type: string, maxLength: 30 }
      postalCode: { type: string, maxLength: 20 }
      phoneNumber: { type: string, maxLength: 30 }
      email: { type: string, maxLength: 80 }
      website: { type: string, maxLength: 80 }

  item:
    path: /items
    cancel: { blocked: true }
    required: [displayName]
    immutable: [type]
    fields:
      displayName: { type: string, minLength: 1, maxLength: 100 }
      type: { enum: [Inventory, Service, Non-Inventory] }
      gtin: { type: string, maxLength: 14 }
      unitPrice: { type: number, minimum: 0 }
      blocked: { type: boolean }
