# A system behind a broker, with a fence, a redacted input and an undo that rests on the server's own rule.
system: pay
tenants: [acme]
owner: finance
nats: { url: "nats://127.0.0.1:1" } # never dialled
timeout: 1s
retry: { attempts: 3, first_delay: 500ms, max_delay: 8s }
trust_reported: true
redact: [card]

objects:
  record:
    read: { path: "/records/{{ object }}" }
    version: response.headers.etag

defaults:
  dedupe_window: 24h
  outcomes:
    - { when: response.status == 200, is: applied }
    - { when: "response.status in [404, 409]", is: conflict }
    - { when: response.status == 403, is: denied }
    - { when: response.status == 422, is: rejected }
    - { when: response.status == 503, is: retry }
  result: { object: response.body.id, version: response.headers.etag, fields: response.body }
  lookup:
    returns: original
    request: { path: "/requests/{{ request.id }}" }
    outcomes: &lookup
      - { when: response.status == 204, is: absent }
      - { when: response.status == 200, is: applied }
      - { when: "response.status in [404, 409]", is: conflict }
      - { when: response.status == 422, is: rejected }
  fence:
    request: { method: POST, path: "/fences/{{ request.id }}" }
    outcomes: *lookup

actions:
  create: &create
    object: record
    scope: [qty, state]
    request:
      method: POST
      path: /writes
      body: { op: create, marker: "{{ request.id }}", task: "{{ task }}", fields: { qty: "{{ input.qty }}" }, card: "{{ input.?card }}" }
    compensations:
      refund:
        guarantee: server_rule
        request:
          method: POST
          path: /writes
          body: { op: refund, marker: "{{ request.id }}", object: "{{ object }}", undoes: "{{ forward.id }}" }

  create_held: { <<: *create, hold: until_complete }
  create_approved: { <<: *create, approval: { by: finance, expires: 20s } }
