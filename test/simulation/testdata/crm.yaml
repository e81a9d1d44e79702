# A poorly equipped system: versions, but no dedupe, and a lookup that shows only the current record.
# The variables let a reload give it a key and a dedupe window.
system: crm
tenants: [acme]
owner: sales
base_url: http://127.0.0.1:1 # never dialled
timeout: 1s
retry: { attempts: 3, first_delay: 500ms, max_delay: 8s }

objects:
  record:
    read: { path: "/records/{{ object }}" }
    version: response.headers.etag

defaults:
  dedupe_window: ${CRM_WINDOW}
  outcomes:
    - { when: response.status == 200, is: applied }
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
    matches: response.body.marker == request.id

actions:
  create: &create
    object: record
    scope: [qty, state]
    request:
      method: POST
      path: /writes
      body: { op: create, marker: "{{ request.id }}", key: "${CRM_KEY}", task: "{{ task }}", fields: { qty: "{{ input.qty }}" } }
    compensations:
      cancel:
        guarantee: version
        request:
          method: POST
          path: /writes
          body: { op: cancel, marker: "{{ request.id }}", key: "${CRM_KEY}", object: "{{ object }}", version: "{{ version }}", undoes: "{{ forward.id }}" }

  amend: &amend
    object: record
    target: input.record
    scope: [qty]
    request:
      method: POST
      path: /writes
      body: { op: amend, marker: "{{ request.id }}", key: "${CRM_KEY}", object: "{{ object }}", version: "{{ version }}", fields: { qty: "{{ input.qty }}" } }
    compensations:
      restore:
        guarantee: version
        restores: true
        request:
          method: POST
          path: /writes
          body: { op: restore, marker: "{{ request.id }}", key: "${CRM_KEY}", object: "{{ object }}", version: "{{ version }}", undoes: "{{ forward.id }}", fields: { qty: "{{ forward.before.qty }}" } }

  create_held: { <<: *create, hold: until_complete }
  amend_large: { <<: *amend, approval: { when: input.qty > 5, by: finance, expires: 20s } }
