# Salesforce: create an opportunity, and change its amount.
# Written from Salesforce's documentation. Not run against a real org: probe a sandbox first.
# It uses the User Interface API, whose answers hold the record; the sObject API gives a version for accounts only.
# Add a text field Guard_Request__c (36 characters, External ID) to Opportunity. Each write stamps it.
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

objects:
  opportunity:
    read: { path: &record "/ui-api/records/{{ object }}", query: { layoutTypes: Full } }
    version: response.body.lastModifiedDate
    # A related record, such as the account, comes whole and changes by itself. Its id is a field too.
    fields: &fields "response.body.fields.transformMap(name, field, type(field.value) != map, field.value)"
    stamped: [LastModifiedDate, LastModifiedById, SystemModstamp, Guard_Request__c]
    outcomes:
      - &throttled { when: "response.status == 403 && response.text.contains('REQUEST_LIMIT_EXCEEDED')", is: retry }
    link: ${SALESFORCE_URL:-https://org.invalid}/lightning/r/Opportunity/{{ object }}/view

defaults:
  outcomes:
    - { when: "response.status in [200, 201]", is: applied }
    - { when: response.status == 412, is: conflict }
    - { when: response.status == 404, is: conflict, reason: "the record is gone, or the guard's user may not see it" }
    - *throttled
    - { when: "response.status in [401, 403]", is: denied }
    # A 400 can also mean that the write took away the user's access to the record, so only a list of errors counts.
    - { when: response.status == 400 && has(response.body.output), is: rejected, reason: "{{ response.body.message }}" }
  result: { object: response.body.id, version: response.body.lastModifiedDate, fields: *fields }
  lookup:
    returns: current
    request:
      path: /query
      query: { q: "SELECT Id, Name, Amount, StageName FROM Opportunity WHERE Guard_Request__c = {{ soql(request.uuid) }}" }
    outcomes:
      - { when: response.status == 200 && response.body.totalSize == 0, is: absent }
      - { when: response.status == 200 && response.body.totalSize == 1, is: applied }
    result: { object: "response.body.records[0].Id", fields: "response.body.records[0]" }

actions:
  create_opportunity:
    description: Open an opportunity.
    object: opportunity
    scope: [Name, Amount, StageName]
    input_schema:
      type: object
      required: [name, amount, close_date]
      additionalProperties: false
      properties:
        name: { type: string, minLength: 1, maxLength: 120 }
        amount: { type: number, minimum: 0 }
        close_date: { type: string, format: date }
    request:
      method: POST
      path: /ui-api/records
      body:
        apiName: Opportunity
        fields:
          Name: "{{ input.name }}"
          Amount: "{{ input.amount }}"
          CloseDate: "{{ input.close_date }}"
          StageName: Prospecting
          Guard_Request__c: "{{ request.uuid }}"
    compensations:
      # Not a DELETE, which takes no condition.
      close:
        guarantee: coarse # whole seconds: only the guard's own read can notice an edit in the same second as the agent's write
        accept_risk: ${SALESFORCE_ACCEPT_RISK:-} # say why that is acceptable, or else every undo waits for an owner
        ensure: current.StageName == 'Closed Lost' # a trigger or a flow can change what is stored
        request:
          method: PATCH
          path: *record
          headers: &unmodified { If-Unmodified-Since: "{{ http_date(version) }}" }
          body: { fields: { StageName: Closed Lost, Guard_Request__c: "{{ request.uuid }}" } }

  set_amount:
    description: Change the amount of an opportunity. Salesforce ignores it if the opportunity has products, and `differs` then says so.
    object: opportunity
    target: input.opportunity
    scope: [Amount]
    input_schema:
      type: object
      required: [opportunity, amount]
      additionalProperties: false
      properties:
        opportunity: { type: string, pattern: "^[0-9A-Za-z]{18}$" } # answers use the long form of an id
        amount: { type: number, minimum: 0 }
    request:
      method: PATCH
      path: *record
      headers: *unmodified
      body: { fields: { Amount: "{{ input.amount }}", Guard_Request__c: "{{ request.uuid }}" } }
    compensations:
      restore:
        guarantee: coarse
        accept_risk: ${SALESFORCE_ACCEPT_RISK:-}
        restores: true
        request:
          method: PATCH
          path: *record
          headers: *unmodified
          body: { fields: { Amount: "{{ restore.Amount }}", Guard_Request__c: "{{ request.uuid }}" } }
