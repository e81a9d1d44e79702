# A system that checks versions and returns none. Its records have lines, a background job scores them, and one that
# is created again gets a new id. Its marker goes among the fields, where the others have it beside them.
system: erp
tenants: [acme]
owner: operations
base_url: http://127.0.0.1:1 # never dialled
timeout: 1s
retry: { attempts: 5, first_delay: 500ms, max_delay: 8s }
read_lag: 2s

objects:
  record:
    read: { path: "/records/{{ object }}" }
    version: response.headers.etag
    stamped: [marker, modified]
    parts:
      lines:
        read: { path: "/lines/{{ object }}" }

defaults:
  outcomes:
    - { when: "response.status in [200, 204]", is: applied }
    - { when: "response.status in [404, 409, 412]", is: conflict }
    - { when: response.status == 403, is: denied }
    - { when: response.status == 422, is: rejected }
    - { when: response.status == 503, is: retry }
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
    read_back: true
    accept_risk: Nobody knows a new record's id until it has been read back.
    request:
      method: POST
      path: /writes
      body: { op: create, task: "{{ task }}", fields: "{{ merge(input.fields, {'marker': request.id}) }}" }
    result: { object: response.body.id }
    compensations:
      cancel:
        guarantee: version
        ensure: current.state == 'cancelled'
        request:
          method: POST
          path: /writes
          body: { op: cancel, object: "{{ object }}", version: "{{ version }}", undoes: "{{ forward.id }}", fields: { marker: "{{ request.id }}" } }

  amend: &amend
    object: record
    target: input.record
    scope: [qty]
    read_back: true
    request:
      method: POST
      path: /writes
      body: { op: amend, object: "{{ object }}", version: "{{ version }}", fields: "{{ merge(input.fields, {'marker': request.id}) }}" }
    compensations:
      restore:
        guarantee: version
        restores: true
        read_back: true
        tolerate: { fields: [score], why: The scoring job rewrites it. }
        request:
          method: POST
          path: /writes
          body: { op: restore, object: "{{ object }}", version: "{{ version }}", undoes: "{{ forward.id }}", fields: "{{ merge(restore, {'marker': request.id}) }}" }

  remove: &remove
    object: record
    target: input.record
    deletes: true
    request:
      method: POST
      path: /writes
      body: { op: remove, object: "{{ object }}", version: "{{ version }}" }
    lookup: null
    compensations:
      recreate:
        guarantee: server_rule
        read_back: true
        accept_risk: Nobody knows a new record's id until it has been read back.
        request:
          method: POST
          path: /writes
          body: { op: recreate, object: "{{ object }}", undoes: "{{ forward.id }}", fields: "{{ merge(merge(forward.before, forward.parts), {'marker': request.id}) }}" }
        result: { object: response.body.id }

  amend_both: { <<: *amend, hold: until_complete, approval: { by: finance, expires: 20s } }
  remove_approved: { <<: *remove, approval: { by: finance, expires: 20s } }
