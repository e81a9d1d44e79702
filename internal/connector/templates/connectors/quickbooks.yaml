# QuickBooks Online: invoices, customers and vendors.
# Written from Intuit's documentation and from public clients. Not run against a real company: probe a sandbox first.
#
# guard probe quickbooks.yaml --action create_invoice --input '{"number":"{unique}","customer":"1","item":"1","amount":1,"due_date":"2030-01-31"}'
system: quickbooks
tenants: ["${GUARD_TENANT:-acme}"]
owner: accounting # the team that gets this system's handoffs
base_url: ${QUICKBOOKS_URL:-https://quickbooks.invalid} # https://quickbooks.api.intuit.com/v3/company/REALM-ID
auth:
  oauth2:
    token_url: ${QUICKBOOKS_TOKEN_URL:-https://login.invalid} # https://oauth.platform.intuit.com/oauth2/v1/tokens/bearer
    client_id: ${QUICKBOOKS_CLIENT_ID:-unset}
    client_secret: ${QUICKBOOKS_CLIENT_SECRET:-unset}
    refresh_token: ${QUICKBOOKS_REFRESH_TOKEN:-unset} # from an admin's consent; give it to no other program
    probe_token: ${QUICKBOOKS_ACCESS_TOKEN:-unset} # only `guard probe` needs it
limits: { rate: 8, concurrency: 10 }

# An entity gives its `path` and `model`. A name list, such as customers, also needs the `vars` and `cancel` that they have.
entity_defaults:
  key: Id
  id: &id { type: string, pattern: "^[1-9][0-9]*$" }
  verbs: [create, update] # a deleted transaction could not come back under its id
  stamped: [SyncToken, MetaData]
  dedupe_window: 1h # a repeated requestid gets its first answer; how long that lasts is not confirmed
  vars: { also: "" }
  # Fault 610 means either a deleted record or an inactive reference. A query says plainly whether the record is there.
  read:
    request: &read { path: /query, query: { query: "select * from $(model) where Id = {{ soql(object) }}$(also)" } }
    outcomes:
      - { when: "response.status in [404, 410]", is: retry } # that is said of the endpoint, not of the record
      - { when: "response.status == 200 && (!has(response.body.QueryResponse) || has(response.body.QueryResponse.Fault))", is: retry }
      - { when: "response.status == 200 && !has(response.body.QueryResponse.$(model))", is: absent }
    version: &version response.body.QueryResponse.$(model)[0].SyncToken
    fields: &record response.body.QueryResponse.$(model)[0] # it holds the lines, and the token covers them
  search:
    request: { path: /query, query: { query: "select * from $(model) where $(field) = {{ soql($(value)) }}$(also)" } }
    items: response.body.QueryResponse.?$(model).orValue([])
    find:
      request:
        path: /query
        query:
          query: >-
            select * from $(model){{ ($(where).transformList(name, value, ' and ' + name + ' = ' +
            (type(value) == bool ? to_json(value) : soql(type(value) == string ? value : to_json(value)))).join('') + '$(also)').replace(' and ', ' where ', 1)
            }} maxresults {{ $(limit) }}
    reads: [{ path: "$(path)/{id}" }] # /query would let callers read any record
  outcomes: # a fault can come with 200, so the body decides
    - { when: "response.status in [401, 403]", is: denied }
    - { when: response.status == 429, is: retry }
    - { when: "response.body.?Fault.?Error[?0].?code == '5010'", is: conflict, reason: "{{ response.body.Fault.Error[0].Message }}" }
    - when: "response.body.?Fault.?Error[?0].?code == '610' && response.text.contains('has deleted this transaction')"
      is: conflict
      reason: &why "{{ response.body.Fault.Error[0].?Detail.orValue(response.body.Fault.Error[0].Message) }}"
    - { when: "response.body.?Fault.?Error[?0].?code == '600'", is: unknown } # this requestid was seen before
    - { when: response.body.?Fault.?type == 'ValidationFault', is: rejected, reason: *why }
    - { when: response.status == 200 && has(response.body.$(model)), is: applied }
  create:
    request: { method: POST, path: $(path), query: &key { requestid: "{{ request.uuid }}" }, body: "{{ $(values) }}" }
    result: &answer { object: response.body.$(model).Id, version: response.body.$(model).SyncToken, fields: response.body.$(model) }
  update:
    request:
      method: POST
      path: $(path)
      query: *key
      # Without `sparse`, every field that is left out is cleared. With it, null may clear nothing: give text a `blank`.
      body: "{{ merge($(values), {'Id': object, 'SyncToken': version, 'sparse': true}) }}"
    result: *answer
    undo:
      lookup: # a read that lags behind shows the old values too, so the record must also be newer than the agent's write
        returns: current
        request: *read
        outcomes: [{ when: response.status == 200 && has(response.body.QueryResponse.$(model)), is: applied }]
        result: { version: *version, fields: *record }
        matches: >-
          restore.all(name, value, result.fields[?name].orValue('') == value) &&
          number(result.version) > number(version)
  delete:
    request: { method: POST, path: $(path)?operation=delete, query: *key, body: { Id: "{{ object }}", SyncToken: "{{ version }}" } }

entities:
  invoice:
    path: /invoice
    model: Invoice
    required: [DocNumber, CustomerRef, Line]
    immutable: [CustomerRef, Line]
    blank: { PrivateNote: "", TrackingNum: "" }
    fields:
      DocNumber: &number { type: string, minLength: 1, maxLength: 21 }
      TxnDate: &date { type: string, format: date }
      DueDate: *date
      PrivateNote: { type: string, maxLength: 4000 }
      TrackingNum: { type: string }
      CustomerRef: { type: object, required: [value], properties: { value: *id } }
      Line: { type: array, minItems: 1, items: { type: object, required: [DetailType, Amount] } }
    create:
      marker: PrivateNote
      lookup: # a query cannot filter on the note
        returns: current
        request: { path: /query, query: { query: "select * from Invoice where DocNumber = {{ soql($(values).DocNumber) }}" } }
        outcomes:
          - { when: "response.body.QueryResponse.?Invoice.orValue([]).exists(i, i.?PrivateNote == request.uuid)", is: applied }
          - { when: response.status == 200, is: absent }
        result:
          object: response.body.QueryResponse.Invoice.filter(i, i.?PrivateNote == request.uuid)[0].Id
          fields: response.body.QueryResponse.Invoice.filter(i, i.?PrivateNote == request.uuid)[0]
      undo: { require: current.Balance == current.TotalAmt } # nothing has been paid
    actions:
      create_invoice:
        verb: create
        scope: [DocNumber, DueDate, TotalAmt, Balance]
        input_schema:
          type: object
          required: [number, customer, item, amount, due_date]
          additionalProperties: false
          properties:
            number: *number
            customer: { type: string }
            item: { type: string }
            amount: { type: number, exclusiveMinimum: 0 }
            due_date: *date
        values: |-
          {
            'DocNumber': input.number, 'DueDate': input.due_date, 'CustomerRef': { 'value': input.customer },
            'Line': [{ 'DetailType': 'SalesItemLineDetail', 'Amount': input.amount, 'SalesItemLineDetail': { 'ItemRef': { 'value': input.item } } }]
          }
      set_due_date:
        verb: update
        description: Change the date on which an invoice is due.
        target: input.invoice
        scope: [DueDate]
        input_schema:
          type: object
          required: [invoice, due_date]
          additionalProperties: false
          properties: { invoice: *id, due_date: *date }
        values: "{'DueDate': input.due_date}"

  customer:
    path: /customer
    model: Customer
    vars: &inactive_too { also: " and Active in (true, false)" }
    cancel: { Active: false } # names cannot be deleted
    create: &nothing_owed { undo: { require: current.Balance == 0 } }
    required: [DisplayName]
    blank: { CompanyName: "", GivenName: "", FamilyName: "", Notes: "" }
    fields:
      DisplayName: &name { type: string, minLength: 1, maxLength: 500 }
      CompanyName: { type: string, maxLength: 100 }
      GivenName: { type: string, maxLength: 100 }
      FamilyName: { type: string, maxLength: 100 }
      Notes: { type: string, maxLength: 2000 }

  vendor:
    path: /vendor
    model: Vendor
    vars: *inactive_too
    cancel: { Active: false }
    create: *nothing_owed
    required: [DisplayName]
    blank: { CompanyName: "", AcctNum: "" }
    fields:
      DisplayName: *name
      CompanyName: { type: string, maxLength: 100 }
      AcctNum: { type: string, maxLength: 100 }
      Vendor1099: { type: boolean }
