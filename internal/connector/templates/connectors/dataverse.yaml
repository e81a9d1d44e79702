# Microsoft Dataverse (Dynamics 365): create an account, and change its credit limit.
# Written from Microsoft's documentation. Not run against a real environment: probe a sandbox first.
# It needs an app registration with an application user, and a table with optimistic concurrency turned on.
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
  Prefer: return=representation # without it, a write's answer has no version
weak_etags: true

objects:
  account:
    read: { path: &account "/accounts({{ object }})" }
    version: response.body['@odata.etag']
    stamped: ["@odata.etag", versionnumber, modifiedon, _modifiedby_value]
    link: ${DATAVERSE_URL:-https://org.invalid}/main.aspx?pagetype=entityrecord&etn=account&id={{ object }}

defaults:
  outcomes:
    - { when: response.status == 200, is: applied }
    - { when: "response.status in [404, 412]", is: conflict, reason: &why "{{ response.body.error.message }}" }
    - &rejected { when: response.status == 400, is: rejected, reason: *why }
    - &denied { when: "response.status in [401, 403]", is: denied, reason: *why }
    - &throttled { when: response.status == 429, is: retry }
  # The values come from the answer, as Dataverse may round what it stores.
  result: { object: response.body.accountid, version: "response.body['@odata.etag']", fields: response.body }

actions:
  create_account:
    description: Create a customer account.
    object: account
    scope: [name, creditlimit]
    input_schema:
      type: object
      required: [name]
      additionalProperties: false
      properties:
        name: { type: string, minLength: 1, maxLength: 160 }
        credit_limit: { type: number, minimum: 0 }
    request:
      method: POST
      path: /accounts
      body:
        accountid: "{{ request.uuid }}" # the guard chooses the id, so it can look for it
        name: "{{ input.name }}"
        creditlimit: "{{ input.?credit_limit }}"
    outcomes:
      - { when: response.status == 201, is: applied }
      - { when: response.status == 412, is: rejected, reason: *why } # on a create, 412 means a duplicate
      - *rejected
      - *denied
      - *throttled
    lookup:
      returns: current
      request: { path: "/accounts({{ request.uuid }})" }
      outcomes:
        - { when: response.status == 200, is: applied }
        - { when: response.status == 404, is: absent }
    compensations:
      # Not a DELETE: that cascades to rows that people have added since, which the account's version does not cover.
      deactivate:
        guarantee: version
        ensure: current.statecode == 1 # a plug-in can change what is stored
        dedupe_window: 24h # a repeat carries the same tag, so it cannot apply twice
        request:
          method: PATCH # without If-Match it would also create
          path: *account
          headers: { If-Match: "{{ version }}" }
          body: { statecode: 1, statuscode: 2 }
        lookup:
          returns: current
          request: { path: *account }
          outcomes:
            - { when: response.status == 200 && response.body.statecode == 1, is: applied }
            - { when: response.status == 200, is: absent }

  # If its answer is lost, a person decides. To let the guard find out, add a column, write {{ request.uuid }}
  # to it, and give this action a lookup that checks it.
  set_credit_limit:
    description: Change an account's credit limit.
    object: account
    target: input.account
    scope: [creditlimit]
    dedupe_window: 24h
    input_schema:
      type: object
      required: [account, credit_limit]
      additionalProperties: false
      properties:
        account: { type: string, format: uuid, pattern: "^[0-9a-f-]+$" }
        credit_limit: { type: number, minimum: 0 }
    request:
      method: PATCH
      path: *account
      headers: { If-Match: "{{ version }}" }
      body: { creditlimit: "{{ input.credit_limit }}" }
    compensations:
      restore:
        guarantee: version
        restores: true
        dedupe_window: 24h
        request:
          method: PATCH
          path: *account
          headers: { If-Match: "{{ version }}" }
          body: "{{ restore }}"
        # A read that lags behind shows the old value too, so the record must also be newer than the agent's write.
        lookup:
          returns: current
          request: { path: *account }
          outcomes:
            - { when: response.status == 200, is: applied }
          matches: result.fields.creditlimit == restore.creditlimit && result.fields.versionnumber > forward.receipt.body.versionnumber
