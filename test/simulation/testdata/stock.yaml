# A well-equipped system: versions, a lookup of the original answer, and a dedupe window that is short enough to end.
# The variables let a reload withdraw the guarantee of `cancel`.
system: stock
tenants: [acme]
owner: warehouse
base_url: http://127.0.0.1:1 # never dialled
timeout: 1s
retry: { attempts: 3, first_delay: 500ms, max_delay: 8s }

objects:
  record:
    read: { path: "/records/{{ object }}" }
    version: response.headers.etag

defaults:
  dedupe_window: 30s
  outcomes:
    - { when: response.status == 200, is: applied }
    - { when: "response.status in [404, 409, 412]", is: conflict }
    - { when: response.status == 403, is: denied }
    - { when: response.status == 422, is: rejected }
    - { when: response.status == 503, is: retry }
  result: { object: response.body.id, version: response.headers.etag, fields: response.body }
  lookup:
    returns: original
    request: { path: "/requests/{{ request.id }}" }
    outcomes:
      - { when: response.status == 204, is: absent }
      - { when: response.status == 200, is: applied }
      - { when: "response.status in [404, 409, 412]", is: conflict }
      - { when: response.status == 422, is: rejected }

actions:
  create: &create
    object: record
    scope: [qty, state]
    matches: result.fields.task == task
    request:
      method: POST
      path: /writes
      body: { op: create, marker: "{{ request.id }}", task: "{{ task }}", fields: { qty: "{{ input.qty }}" } }
    compensations:
      cancel:
        guarantee: ${CANCEL_GUARANTEE}
        require: current.state == 'active'
        request:
          method: POST
          path: /writes
          body: { op: cancel, marker: "{{ request.id }}", object: "{{ object }}", version: "${CANCEL_CONDITION}", undoes: "{{ forward.id }}" }
      adjust:
        owner_only: true
        guarantee: version
        request:
          method: POST
          path: /writes
          body: { op: adjust, marker: "{{ request.id }}", object: "{{ object }}", version: "{{ version }}", undoes: "{{ forward.id }}", fields: { qty: 1 } }

  amend: &amend
    object: record
    target: input.record
    scope: [qty]
    request:
      method: POST
      path: /writes
      body: { op: amend, marker: "{{ request.id }}", object: "{{ object }}", version: "{{ version }}", fields: { qty: "{{ input.qty }}" } }
    compensations:
      restore:
        guarantee: version
        restores: true
        request:
          method: POST
          path: /writes
          body: { op: restore, marker: "{{ request.id }}", object: "{{ object }}", version: "{{ version }}", undoes: "{{ forward.id }}", fields: { qty: "{{ forward.before.qty }}" } }

  notify: &notify # irreversible, and with no lookup only a resend finds out
    request:
      method: POST
      path: /writes
      body: { op: notify, marker: "{{ request.id }}" }
    result: { object: response.body.id }
    lookup: null

  create_held: { <<: *create, hold: until_complete }
  create_large: { <<: *create, approval: { when: input.qty > 5, by: finance, expires: 20s } }
  create_both: { <<: *create, hold: until_complete, approval: { by: finance, expires: 20s } }
  amend_held: { <<: *amend, hold: until_complete }
  amend_approved: { <<: *amend, approval: { by: finance, expires: 20s } }
  amend_both: { <<: *amend, hold: until_complete, approval: { by: finance, expires: 20s } }
  notify_held: { <<: *notify, hold: until_complete }
  notify_approved: { <<: *notify, approval: { by: finance, expires: 20s } }
  notify_both: { <<: *notify, hold: until_complete, approval: { by: finance, expires: 20s } }
