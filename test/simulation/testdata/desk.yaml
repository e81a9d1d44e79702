# A system whose version is the whole second of the last write.
system: desk
tenants: [acme]
owner: support
base_url: http://127.0.0.1:1 # never dialled
timeout: 1s
retry: { attempts: 5, first_delay: 500ms, max_delay: 8s }
read_lag: 2s

objects:
  record:
    read: { path: "/records/{{ object }}" }
    version: response.headers.etag
    stamped: [marker, modified]

defaults:
  outcomes:
    - { when: "response.status in [200, 204]", is: applied }
    - { when: "response.status in [404, 409, 412]", is: conflict }
    - { when: response.status == 403, is: denied }
    - { when: response.status == 422, is: rejected }
    - { when: response.status == 503, is: retry }
  result: { object: response.body.id, version: response.headers.etag, fields: response.body }
  lookup:
    returns: current
    request: { path: "/markers/{{ request.id }}" }
    outcomes:
      - { when: response.status == 204, is: absent }
      - { when: response.status == 200, is: applied }
    result: { object: response.body.id, fields: response.body }
    matches: response.body.marker == request.id

actions:
  create:
    object: record
    scope: [qty, state]
    request:
      method: POST
      path: /writes
      body: { op: create, marker: "{{ request.id }}", task: "{{ task }}", fields: "{{ input.fields }}" }
    compensations:
      cancel:
        guarantee: coarse
        accept_risk: &risk An edit between the guard's read and its write, in the second of the last write, is lost.
        request:
          method: POST
          path: /writes
          body: { op: cancel, marker: "{{ request.id }}", object: "{{ object }}", version: "{{ version }}", undoes: "{{ forward.id }}" }

  amend: &amend
    object: record
    target: input.record
    scope: [qty]
    request:
      method: POST
      path: /writes
      body: { op: amend, marker: "{{ request.id }}", object: "{{ object }}", version: "{{ version }}", fields: "{{ input.fields }}" }
    compensations:
      restore:
        guarantee: coarse
        accept_risk: *risk
        restores: true
        request:
          method: POST
          path: /writes
          body: { op: restore, marker: "{{ request.id }}", object: "{{ object }}", version: "{{ version }}", undoes: "{{ forward.id }}", fields: "{{ restore }}" }

  amend_large: { <<: *amend, approval: { when: input.fields.qty > 5, by: finance, expires: 20s } }
  amend_both: { <<: *amend, hold: until_complete, approval: { by: finance, expires: 20s } }
