env: { ZENDESK_URL: "${URL}", ZENDESK_EMAIL: a@example.com, ZENDESK_API_TOKEN: api-token, ZENDESK_ACCEPT_RISK: People are slower }
base: /api/v2
headers: { Authorization: Basic YUBleGFtcGxlLmNvbS90b2tlbjphcGktdG9rZW4= }
steps:
  - act: a
    type: zendesk.create_ticket
    input: &input { subject: Late, note: Call back., priority: low }
    state: succeeded
    exchanges:
      - request: POST /tickets
        headers: { Idempotency-Key: "${uuid_a}" }
        body: { ticket: { subject: Late, priority: low, comment: { body: Call back., public: false }, external_id: "${uuid_a}" } }
        status: 201
        reply: &new { ticket: { id: 71, status: new, updated_at: &first "2030-01-31T09:00:00Z" } }
      - &read { request: GET /tickets/71, status: 200, reply: *new }
  - undo: a
    state: succeeded
    exchanges:
      - *read
      - { request: PUT /tickets/71, body: { ticket: { status: closed, safe_update: true, updated_stamp: *first } } }
      - &closed { request: GET /tickets/71, status: 200, reply: { ticket: { id: 71, status: closed, updated_at: "2030-01-31T09:00:05Z" } } }
      - *closed # for `ensure`
  - act: b
    type: zendesk.set_priority
    input: { ticket: 72, priority: high }
    state: succeeded
    exchanges:
      - { request: GET /tickets/72, status: 200, reply: { ticket: { id: 72, priority: low, updated_at: *first } } }
      - request: PUT /tickets/72
        body: { ticket: { priority: high, safe_update: true, updated_stamp: *first } }
        status: 200
        reply: &high { ticket: { id: 72, priority: high, updated_at: &second "2030-01-31T09:00:07Z" } }
  - undo: b
    state: conflict
    exchanges:
      - { request: GET /tickets/72, status: 200, reply: *high }
      - request: PUT /tickets/72
        body: { ticket: { priority: low, safe_update: true, updated_stamp: *second } }
        status: 409
        reply: { error: UpdateConflict, description: The ticket has changed. }
      - { request: GET /tickets/72, status: 200, reply: { ticket: { id: 72, priority: urgent, updated_at: "2030-01-31T09:05:00Z" } } }
  - act: c
    type: zendesk.set_priority
    input: { ticket: 74, priority: high }
    state: succeeded
    exchanges:
      - &low { request: GET /tickets/74, status: 200, reply: { ticket: { id: 74, priority: low, updated_at: *first } } }
      - { request: PUT /tickets/74, status: 200, reply: &raised { ticket: { id: 74, priority: high, updated_at: *second } } }
  - undo: c
    state: succeeded
    exchanges:
      - { request: GET /tickets/74, status: 200, reply: *raised }
      - { request: PUT /tickets/74 }
      - *low # a read that lags behind proves nothing
      - &restored { request: GET /tickets/74, status: 200, reply: { ticket: { id: 74, priority: low, updated_at: "2030-01-31T09:00:09Z" } } }
      - *restored
  - act: lost
    type: zendesk.create_ticket
    input: *input
    state: succeeded
    exchanges:
      - { request: POST /tickets }
      - { request: "GET /tickets?external_id=${uuid_lost}", status: 200, reply: { tickets: [{ id: 73, external_id: "${uuid_lost}" }] } }
