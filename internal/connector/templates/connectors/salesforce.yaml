# Salesforce: opportunities, accounts and contacts.
# Written from Salesforce's documentation. Not run against a real org: probe a sandbox first.
# It uses the User Interface API, whose answers hold the record; the sObject API gives a version for accounts only.
# Add a text field Guard_Request__c (36 characters, External ID) to each object. Every write stamps it.
#
# guard probe salesforce.yaml --action create_opportunity --input '{"name":"Probe {unique}","amount":100,"close_date":"2030-01-31"}'
system: salesforce
tenants: ["${GUARD_TENANT:-acme}"]
owner: sales-ops # the team that gets this system's handoffs
base_url: ${SALESFORCE_URL:-https://org.invalid}/services/data/v62.0 # SALESFORCE_URL is https://DOMAIN.my.salesforce.com
auth:
  oauth2:
    token_url: ${SALESFORCE_URL:-https://org.invalid}/services/oauth2/token
    client_id: ${SALESFORCE_CLIENT_ID:-unset}
    client_secret: ${SALESFORCE_CLIENT_SECRET:-unset}
    client_auth: body

# An entity gives its object's API name as `model`, and the first three characters of its ids as `prefix`.
entity_defaults:
  key: Id
  record_path: /ui-api/records/{{ object }}
  # All objects share that path, so the prefix keeps a caller to this one. Answers use the long form of an id.
  id: { type: string, pattern: "^$(prefix)[0-9A-Za-z]{15}$" }
  verbs: [create, update] # DELETE takes no condition, and takes related records with it
  stamped: [LastModifiedDate, LastModifiedById, SystemModstamp]
  link: ${SALESFORCE_URL:-https://org.invalid}/lightning/r/$(model)/{{ object }}/view
  read:
    request:
      path: $(record_path)
      query: { layoutTypes: Full, optionalFields: "{{ $(fields).map(name, '$(model).' + name).join(',') }}" } # on the layout or not
    version: response.body.lastModifiedDate
    # A related record, such as the account, comes whole and changes by itself. Its id is a field too.
    fields: "response.body.fields.transformMap(name, field, type(field.value) != map, field.value)"
    outcomes:
      # A 503 without this code can be maintenance or a proxy, and does not say that nothing was written.
      - &throttled { when: "response.status in [403, 503] && response.text.contains('REQUEST_LIMIT_EXCEEDED')", is: retry }
  search:
    request:
      path: /query
      query: { q: "SELECT Id, {{ $(fields).filter(name, name != 'Id').join(', ') }} FROM $(model) WHERE $(field) = {{ soql($(value)) }}" }
    items: response.body.records
    find:
      request:
        path: /query
        query:
          q: >-
            SELECT Id, {{ $(fields).filter(name, name != 'Id').join(', ') }} FROM $(model){{ size($(where)) > 0 ? ' WHERE ' : '' }}{{
            $(where).transformList(name, value, name + ' = ' + (type(value) != string ? to_json(value) :
            $(formats)[?name].orValue('') in ['date', 'date-time'] ? value : soql(value))).join(' AND ') }} LIMIT {{ $(limit) }}
    reads: [{ path: "/sobjects/$(model)/{id}", query: [fields] }] # /query would let callers read any object
  outcomes:
    - { when: "response.status in [200, 201, 204]", is: applied }
    - { when: response.status == 412, is: conflict }
    - { when: response.status == 404, is: conflict, reason: "the record is gone, or the guard's user may not see it" }
    - *throttled
    - { when: "response.status in [401, 403]", is: denied }
    # A 400 can also mean that the write took away the user's access to the record, so only a list of errors counts.
    - { when: response.status == 400 && has(response.body.output), is: rejected, reason: "{{ response.body.message }}" }
  create:
    request: { method: POST, path: /ui-api/records, body: { apiName: $(model), fields: "{{ $(values) }}" } }
    result: { object: response.body.id }
    marker: Guard_Request__c
  update:
    request:
      method: PATCH
      path: $(record_path)
      headers: { If-Unmodified-Since: "{{ http_date(version) }}" }
      body: { fields: "{{ $(values) }}" }
    result: { object: response.body.id }
    marker: Guard_Request__c
    guarantee: coarse # whole seconds: only the guard's own read can notice an edit in the same second as the agent's write
    accept_risk: ${SALESFORCE_ACCEPT_RISK:-} # say why that is acceptable, or else every undo waits for an owner
  delete: # an owner decides on it, unless the entity has `cancel` fields
    request: { method: DELETE, path: $(record_path) }
    lookup: null # a 404 can also mean that the guard's user has lost access

entities:
  opportunity:
    description: Salesforce ignores the amount of an opportunity that has products, and `differs` then says so.
    model: Opportunity
    vars: { prefix: "006" }
    cancel: { StageName: Closed Lost }
    create: { defaults: { StageName: Prospecting }, undo: { name: close } }
    required: [Name, CloseDate]
    immutable: [StageName] # set_stage changes it
    fields:
      Name: &name { type: string, minLength: 1, maxLength: 120 }
      AccountId: { type: [string, "null"], pattern: "^001[0-9A-Za-z]{15}$" }
      Amount: { type: [number, "null"], minimum: 0 }
      CloseDate: &date { type: string, format: date }
      StageName: { type: string }
      Probability: { type: number, minimum: 0, maximum: 100 }
      ForecastCategoryName: { type: string }
      NextStep: { type: [string, "null"], maxLength: 255 }
      Description: { type: [string, "null"], maxLength: 32000 }
    actions:
      create_opportunity:
        verb: create
        scope: [Name, Amount, StageName]
        input_schema:
          type: object
          required: [name, amount, close_date]
          additionalProperties: false
          properties:
            name: *name
            amount: &amount { type: number, minimum: 0 }
            close_date: *date
        values: "{'Name': input.name, 'Amount': input.amount, 'CloseDate': input.close_date}"
      set_amount:
        verb: update
        description: Change the amount of an opportunity. Salesforce ignores it if the opportunity has products, and `differs` then says so.
        target: input.opportunity
        scope: [Amount]
        input_schema:
          type: object
          required: [opportunity, amount]
          additionalProperties: false
          properties:
            opportunity: { type: string, pattern: "^[0-9A-Za-z]{18}$" }
            amount: *amount
        values: "{'Amount': input.amount}"
      set_stage:
        verb: update
        description: Move an opportunity to another stage.
        target: input.opportunity
        scope: [StageName, Probability, ForecastCategoryName, CloseDate] # a new stage can set these, and the undo must put them back
        input_schema:
          type: object
          required: [opportunity, stage]
          additionalProperties: false
          properties:
            opportunity: { type: string, pattern: "^006[0-9A-Za-z]{15}$" }
            stage: { type: string }
        values: "{'StageName': input.stage}"

  account:
    model: Account
    vars: { prefix: "001" }
    required: [Name]
    fields:
      Name: { type: string, minLength: 1, maxLength: 255 }
      Phone: { type: [string, "null"], maxLength: 40 }
      Website: { type: [string, "null"], maxLength: 255 }
      Industry: { type: [string, "null"] }
      NumberOfEmployees: { type: [integer, "null"], minimum: 0 }
      BillingStreet: { type: [string, "null"], maxLength: 255 }
      BillingCity: { type: [string, "null"], maxLength: 40 }
      BillingPostalCode: { type: [string, "null"], maxLength: 20 }
      Description: { type: [string, "null"], maxLength: 32000 }

  contact:
    model: Contact
    vars: { prefix: "003" }
    required: [LastName]
    fields:
      FirstName: { type: [string, "null"], maxLength: 40 }
      LastName: { type: string, minLength: 1, maxLength: 80 }
      AccountId: { type: [string, "null"], pattern: "^001[0-9A-Za-z]{15}$" }
      Title: { type: [string, "null"], maxLength: 128 }
      Email: { type: [string, "null"], maxLength: 80 }
      Phone: { type: [string, "null"], maxLength: 40 }
