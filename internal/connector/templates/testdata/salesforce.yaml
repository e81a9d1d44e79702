env: { SALESFORCE_URL: "${URL}", SALESFORCE_CLIENT_ID: app, SALESFORCE_CLIENT_SECRET: app-secret, SALESFORCE_ACCEPT_RISK: People are slower }
base: /services/data/v62.0
headers: { Authorization: Bearer issued-token }
anytime:
  - request: POST /services/oauth2/token
    form: client_id=app&client_secret=app-secret&grant_type=client_credentials
    status: 200
    reply: { access_token: issued-token, token_type: Bearer }
steps:
  - act: a
    type: salesforce.create_opportunity
    input: &input { name: Deal, amount: 100, close_date: "2030-01-31" }
    state: succeeded
    shows: '"Amount":100'
    exchanges:
      - { request: POST /ui-api/records, status: 403, reply: [{ errorCode: REQUEST_LIMIT_EXCEEDED, message: Too many. }] }
      - request: POST /ui-api/records
        body: { apiName: Opportunity, fields: { Name: Deal, Amount: 100, CloseDate: "2030-01-31", StageName: Prospecting, Guard_Request__c: "${uuid_a}" } }
        status: 201
        reply: &created
          id: 006000000000001AAA
          lastModifiedDate: "2030-01-31T09:00:00.000Z"
          fields: { Amount: { displayValue: "$100", value: 100 }, Owner: { value: { id: u1, systemModstamp: "1" } } }
      - { request: &get "GET /ui-api/records/006000000000001AAA?layoutTypes=Full", status: 200, reply: *created }
  - undo: a
    state: succeeded
    exchanges:
      - request: *get
        status: 200
        reply: # only a related record has changed
          id: 006000000000001AAA
          lastModifiedDate: "2030-01-31T09:00:00.000Z"
          fields: { Amount: { displayValue: "$100", value: 100 }, Owner: { value: { id: u1, systemModstamp: "2" } } }
      - request: PATCH /ui-api/records/006000000000001AAA
        headers: { If-Unmodified-Since: "Thu, 31 Jan 2030 09:00:00 GMT" }
        body: { fields: { StageName: Closed Lost, Guard_Request__c: "${uuid_undo_a}" } }
      - request: GET /query?q=SELECT Id, Name, Amount, StageName FROM Opportunity WHERE Guard_Request__c = '${uuid_undo_a}'
        status: 200
        reply: { totalSize: 1, done: true, records: [{ Id: 006000000000001AAA, StageName: Closed Lost }] }
      - request: *get # for `ensure`
        status: 200
        reply: { id: 006000000000001AAA, lastModifiedDate: "2030-01-31T09:00:05.000Z", fields: { Amount: { value: 100 }, StageName: { value: Closed Lost } } }
  - act: b
    type: salesforce.set_amount
    input: { opportunity: &id 006000000000002AAA, amount: 9 }
    state: succeeded
    exchanges:
      - &read
        request: GET /ui-api/records/006000000000002AAA?layoutTypes=Full
        status: 200
        reply: { id: *id, lastModifiedDate: "2030-01-31T09:00:00.000Z", fields: { Amount: { value: 5 } } }
      - request: &patch PATCH /ui-api/records/006000000000002AAA
        headers: { If-Unmodified-Since: "Thu, 31 Jan 2030 09:00:00 GMT" }
        status: 200
        reply: &written { id: *id, lastModifiedDate: "2030-01-31T09:00:07.000Z", fields: { Amount: { value: 9 } } }
  - undo: b
    state: conflict
    exchanges:
      - { <<: *read, reply: *written }
      - { request: *patch, headers: { If-Unmodified-Since: "Thu, 31 Jan 2030 09:00:07 GMT" }, body: { fields: { Amount: 5, Guard_Request__c: "${uuid_undo_b}" } }, status: 412 }
      - { <<: *read, reply: { id: *id, lastModifiedDate: "2030-01-31T09:05:00.000Z", fields: { Amount: { value: 12 } } } }
  - act: ignored # the opportunity has products
    type: salesforce.set_amount
    input: { opportunity: &priced 006000000000003AAA, amount: 9 }
    state: succeeded
    shows: '"differs":["Amount"]'
    exchanges:
      - request: GET /ui-api/records/006000000000003AAA?layoutTypes=Full
        status: 200
        reply: { id: *priced, lastModifiedDate: "2030-01-31T09:00:00.000Z", fields: { Amount: { value: 5 } } }
      - request: PATCH /ui-api/records/006000000000003AAA
        status: 200
        reply: { id: *priced, lastModifiedDate: "2030-01-31T09:00:07.000Z", fields: { Amount: { value: 5 } } }
  - act: invalid
    type: salesforce.create_opportunity
    input: *input
    state: failed
    exchanges:
      - { request: POST /ui-api/records, status: 400, reply: { message: A rule failed., output: { errors: [], fieldErrors: {} } } }
  - act: forbidden
    type: salesforce.create_opportunity
    input: *input
    state: denied
    exchanges:
      - { request: POST /ui-api/records, status: 403, reply: [{ errorCode: INSUFFICIENT_ACCESS }] }
