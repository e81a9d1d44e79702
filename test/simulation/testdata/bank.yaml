# A system that does its work in jobs, and may reverse a refund afterwards.
system: bank
tenants: [acme]
owner: treasury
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
  dedupe_window: 24h
  job_deadline: 1m
  outcomes:
    - { when: response.status == 202, is: accepted, job: request.id }
    - { when: "response.status in [200, 204]", is: applied }
    - { when: "response.status in [404, 409, 412]", is: conflict }
    - { when: response.status == 403, is: denied }
    - { when: response.status == 422, is: rejected }
    - { when: response.status == 503, is: retry }
  result: { object: response.body.id, version: response.headers.etag, fields: response.body }
  lookup:
    returns: original
    request: { path: "/jobs/{{ job }}" }
    outcomes:
      - { when: response.status == 202, is: accepted }
      - { when: response.status == 204, is: absent }
      - { when: response.status == 200, is: applied }
      - { when: "response.status in [404, 409]", is: conflict }
      - { when: response.status == 422, is: rejected }

actions:
  create: &create
    object: record
    scope: [qty, state]
    request:
      method: POST
      path: /writes
      body: { op: create, marker: "{{ request.id }}", task: "{{ task }}", fields: "{{ input.fields }}" }
    compensations:
      refund:
        guarantee: server_rule
        ensure: current.state == 'cancelled'
        recheck: 1m
        request:
          method: POST
          path: /writes
          body: { op: refund, marker: "{{ request.id }}", object: "{{ object }}", undoes: "{{ forward.id }}" }

  create_held: { <<: *create, hold: until_complete }
