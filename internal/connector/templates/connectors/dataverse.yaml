# Microsoft Dataverse (Dynamics 365): accounts and contacts.
# Written from Microsoft's documentation. Not run against a real environment: probe a sandbox first.
# It needs an app registration with an application user, and tables with optimistic concurrency turned on.
#
# guard probe dataverse.yaml --action create_account --input '{"name":"Probe {unique}","credit_limit":100}'
system: dataverse
tenants: ["${GUARD_TENANT:-acme}"]
owner: sales-ops # the team that gets this system's handoffs
base_url: ${DATAVERSE_URL:-https://org.invalid}/api/data/v9.2 # DATAVERSE_URL is https://ORG.crm.dynamics.com
auth:
  oauth2:
    token_url: ${DATAVERSE_TOKEN_URL:-https://login.invalid} # https://login.microsoftonline.com/TENANT/oauth2/v2.0/token
    client_id: ${DATAVERSE_CLIENT_ID:-unset}
    client_secret: ${DATAVERSE_CLIENT_SECRET:-unset}
    scopes: ["${DATAVERSE_URL:-https://org.invalid}/.default"]
    client_auth: body
headers:
  OData-Version: "4.0"
  OData-MaxVersion: "4.0"
  Prefer: return=representation # without it, a write's answer has no version, nor the values as Dataverse rounded them
weak_etags: true

entity_defaults:
  record_path: "$(path)({{ object }})"
  id: { type: string, format: uuid, pattern: "^[0-9a-f-]+$" }
  verbs: [create, update] # a deleted row takes related rows with it, which could not be brought back
  stamped: ["@odata.etag", versionnumber, modifiedon, _modifiedby_value]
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
    query: [$filter, $select, $orderby, $top, $count, $skiptoken]
  outcomes:
    - { when: "response.status in [200, 204]", is: applied }
    - { when: "response.status in [404, 412]", is: conflict, reason: &why "{{ response.body.error.message }}" }
    - &rejected { when: response.status == 400, is: rejected, reason: *why }
    - &denied { when: "response.status in [401, 403]", is: denied, reason: *why }
    - &throttled { when: response.status == 429, is: retry }
  create:
    request: { method: POST, path: $(path), body: "{{ $(values) }}" }
    outcomes:
      - { when: response.status == 201, is: applied }
      - { when: response.status == 412, is: rejected, reason: *why } # on a create, 412 means a duplicate
      - *rejected
      - *denied
      - *throttled
    marker: $(key) # the guard chooses the id, so it can look for it
    lookup:
      returns: current
      request: { path: "$(path)({{ $(marker) }})" }
      outcomes:
        - { when: response.status == 200, is: applied }
        - { when: response.status == 404, is: absent }
  update:
    undo:
      lookup: # a read that lags behind shows the old values too, so the record must also be newer than the agent's write
        returns: current
        request: { path: $(record_path) }
        outcomes: [{ when: response.status == 200, is: applied }]
        matches: >-
          restore.all(name, value, result.fields[?name].orValue(null) == value) &&
          result.fields.versionnumber > forward.receipt.body.versionnumber
  # A row's version does not cover the rows that people have added to it, so an owner decides on a delete.
  # Give an entity `cancel` fields, and its creates are undone without one.
  delete: { guarantee: none }

# A lookup column is written under one name and read under another, so it could not be restored: list none here.
entities:
  account:
    description: An organisation that buys from you, or might.
    path: /accounts
    key: accountid
    link: ${DATAVERSE_URL:-https://org.invalid}/main.aspx?pagetype=entityrecord&etn=account&id={{ object }}
    cancel: &inactive { statecode: 1, statuscode: 2 }
    create: { undo: { name: deactivate } }
    required: [name]
    fields:
      name: &name { type: string, minLength: 1, maxLength: 160 }
      accountnumber: { type: [string, "null"], maxLength: 20 }
      description: { type: [string, "null"], maxLength: 2000 }
      emailaddress1: { type: [string, "null"], maxLength: 100 }
      telephone1: { type: [string, "null"], maxLength: 50 }
      websiteurl: { type: [string, "null"], maxLength: 200 }
      address1_line1: { type: [string, "null"], maxLength: 250 }
      address1_city: { type: [string, "null"], maxLength: 80 }
      address1_postalcode: { type: [string, "null"], maxLength: 20 }
      address1_country: { type: [string, "null"], maxLength: 80 }
      numberofemployees: { type: [integer, "null"], minimum: 0 }
      creditlimit: { type: [number, "null"], minimum: 0 }
      creditonhold: { type: boolean }
    actions:
      create_account:
        verb: create
        scope: [name, creditlimit]
        input_schema:
          type: object
          required: [name]
          additionalProperties: false
          properties:
            name: *name
            credit_limit: &limit { type: number, minimum: 0 }
        values: "{'name': input.name, ?'creditlimit': input.?credit_limit}"
      set_credit_limit:
        verb: update
        description: Change an account's credit limit.
        target: input.account
        scope: [creditlimit]
        input_schema:
          type: object
          required: [account, credit_limit]
          additionalProperties: false
          properties:
            account: { type: string, format: uuid, pattern: "^[0-9a-f-]+$" }
            credit_limit: *limit
        values: "{'creditlimit': input.credit_limit}"

  contact:
    description: A person with whom you do business.
    path: /contacts
    key: contactid
    cancel: *inactive
    required: [lastname]
    fields:
      firstname: { type: [string, "null"], maxLength: 50 }
      lastname: { type: string, minLength: 1, maxLength: 50 }
      jobtitle: { type: [string, "null"], maxLength: 100 }
      description: { type: [string, "null"], maxLength: 2000 }
      emailaddress1: { type: [string, "null"], maxLength: 100 }
      telephone1: { type: [string, "null"], maxLength: 50 }
      mobilephone: { type: [string, "null"], maxLength: 50 }
      donotemail: { type: boolean }
