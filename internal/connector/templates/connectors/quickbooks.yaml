# QuickBooks Online: create an invoice, and change its due date.
# Written from Intuit's documentation and from public clients. Not run against a real company: probe a sandbox first.
#
# guard probe quickbooks.yaml --action create_invoice --input '{"number":"{unique}","customer":"1","item":"1","amount":1,"due_date":"2030-01-31"}'
system: quickbooks
tenants: ["${GUARD_TENANT:-acme}"]
owner: accounting # the team that gets this system's handoffs
base_url: ${QUICKBOOKS_URL:-https://quickbooks.invalid} # https://quickbooks.api.intuit.com/v3/company/REALM-ID
auth:
  # A token comes from a person's consent and soon expires. Have another program refresh it into this file.
  token_file: ${QUICKBOOKS_TOKEN_FILE:-quickbooks.token}
limits: { rate: 8, concurrency: 10 }

objects:
  invoice:
    read: { path: &invoice "/invoice/{{ object }}" }
    version: response.body.Invoice.SyncToken
    fields: response.body.Invoice # it holds the lines, and the token covers them
    stamped: [SyncToken, MetaData]
    outcomes:
      - { when: &gone "response.body.?Fault.?Error[?0].?code == '610'", is: absent }

defaults:
  dedupe_window: 1h # a repeated requestid gets its first answer; how long that lasts is not confirmed
  # A fault can come with 200, so the body decides.
  outcomes:
    - { when: "response.status in [401, 403]", is: denied }
    - { when: response.status == 429, is: retry }
    - when: "response.body.?Fault.?Error[?0].?code.orValue('') in ['5010', '610']" # stale, or deleted
      is: conflict
      reason: &why "{{ response.body.Fault.Error[0].Message }}"
    - { when: "response.body.?Fault.?Error[?0].?code == '600'", is: unknown } # this requestid was seen before
    - { when: response.body.?Fault.?type == 'ValidationFault', is: rejected, reason: *why }
    - { when: response.status == 200 && has(response.body.Invoice), is: applied }
  result: { object: response.body.Invoice.Id, version: response.body.Invoice.SyncToken, fields: response.body.Invoice }

actions:
  create_invoice:
    description: Invoice a customer for one item.
    object: invoice
    scope: [DocNumber, DueDate, TotalAmt, Balance]
    input_schema:
      type: object
      required: [number, customer, item, amount, due_date]
      additionalProperties: false
      properties:
        number: { type: string, minLength: 1, maxLength: 21 }
        customer: { type: string }
        item: { type: string }
        amount: { type: number, exclusiveMinimum: 0 }
        due_date: { type: string, format: date }
    request:
      method: POST
      path: /invoice
      query: &key { requestid: "{{ request.uuid }}" } # at most 50 characters
      body:
        DocNumber: "{{ input.number }}"
        DueDate: "{{ input.due_date }}"
        CustomerRef: { value: "{{ input.customer }}" }
        PrivateNote: "{{ request.uuid }}" # the marker that the lookup checks
        Line:
          - DetailType: SalesItemLineDetail
            Amount: "{{ input.amount }}"
            SalesItemLineDetail: { ItemRef: { value: "{{ input.item }}" } }
    lookup:
      returns: current
      request: { path: /query, query: { query: "select * from Invoice where DocNumber = {{ soql(input.number) }}" } }
      outcomes:
        - { when: "response.body.QueryResponse.?Invoice.orValue([]).exists(i, i.?PrivateNote == request.uuid)", is: applied }
        - { when: response.status == 200, is: absent }
      result:
        object: response.body.QueryResponse.Invoice.filter(i, i.?PrivateNote == request.uuid)[0].Id
        fields: response.body.QueryResponse.Invoice.filter(i, i.?PrivateNote == request.uuid)[0]
    compensations:
      delete:
        guarantee: version
        require: current.Balance == current.TotalAmt # nothing has been paid
        request:
          method: POST
          path: /invoice?operation=delete
          query: *key
          body: { Id: "{{ object }}", SyncToken: "{{ version }}" }
        lookup:
          returns: current
          request: { path: *invoice }
          outcomes:
            - { when: *gone, is: applied }
            - { when: has(response.body.Invoice), is: absent }
          result: { object: object }

  set_due_date:
    description: Change the date on which an invoice is due.
    object: invoice
    target: input.invoice
    scope: [DueDate]
    input_schema:
      type: object
      required: [invoice, due_date]
      additionalProperties: false
      properties:
        invoice: { type: string, pattern: "^[1-9][0-9]*$" }
        due_date: { type: string, format: date }
    request:
      method: POST
      path: /invoice
      query: *key
      # Without `sparse`, every field that is left out is cleared.
      body: { Id: "{{ object }}", SyncToken: "{{ version }}", sparse: true, DueDate: "{{ input.due_date }}" }
    compensations:
      restore:
        guarantee: version
        restores: true
        request:
          method: POST
          path: /invoice
          query: *key
          body: { Id: "{{ object }}", SyncToken: "{{ version }}", sparse: true, DueDate: "{{ restore.DueDate }}" }
        # A read that lags behind shows the old value too, so the record must also be newer than the agent's write.
        lookup:
          returns: current
          request: { path: *invoice }
          outcomes:
            - { when: has(response.body.Invoice), is: applied }
          matches: result.fields.DueDate == restore.DueDate && number(result.version) > number(version)
