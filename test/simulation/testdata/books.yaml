# A system whose undos are looked up by the state that they leave, with no marker. A deleted record keeps its id.
system: books
tenants: [acme]
owner: accounts
base_url: http://127.0.0.1:1 # never dialled
timeout: 1s
retry: { attempts: 5, first_delay: 500ms, max_delay: 8s }
read_lag: 4s

objects:
  record:
    read: { path: "/records/{{ object }}" }
    version: response.headers.etag
    stamped: [modified]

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
        guarantee: version
        request:
          method: POST
          path: /writes
          body: { op: cancel, marker: "{{ request.id }}", object: "{{ object }}", version: "{{ version }}", undoes: "{{ forward.id }}" }

  amend:
    object: record
    target: input.record
    scope: [qty]
    request:
      method: POST
      path: /writes
      body: { op: amend, marker: "{{ request.id }}", object: "{{ object }}", version: "{{ version }}", fields: "{{ input.fields }}" }
    compensations:
      restore:
        guarantee: version
        restores: true
        request:
          method: POST
          path: /writes
          body: { op: restore, marker: "{{ request.id }}", object: "{{ object }}", version: "{{ version }}", undoes: "{{ forward.id }}", fields: "{{ pick(forward.before, forward.input.fields) }}" }
        lookup:
          returns: current
          request: { path: "/records/{{ object }}" }
          outcomes:
            - when: response.status == 200 && forward.input.fields.all(name, response.body[?name].orValue(null) == forward.before[?name].orValue(null))
              is: applied
            - { when: "response.status in [200, 404]", is: absent }

  tag:
    object: record
    target: input.record
    scope: [qty]
    request:
      method: POST
      path: /writes
      body: { op: amend, marker: "{{ request.id }}", object: "{{ object }}", version: "{{ version }}", fields: "{{ input.fields }}" }
    compensations:
      restore:
        guarantee: version
        restores: true
        tolerate: { fields: others, why: Accounts accepts edits to fields that the agent did not write. }
        request:
          method: POST
          path: /writes
          body: { op: restore, marker: "{{ request.id }}", object: "{{ object }}", version: "{{ version }}", undoes: "{{ forward.id }}", fields: "{{ restore }}" }

  remove:
    object: record
    target: input.record
    deletes: true
    request:
      method: POST
      path: /writes
      body: { op: remove, marker: "{{ request.id }}", object: "{{ object }}", version: "{{ version }}" }
    lookup: null
    compensations:
      recreate:
        guarantee: server_rule
        request:
          method: POST
          path: /writes
          body: { op: recreate, marker: "{{ request.id }}", object: "{{ object }}", undoes: "{{ forward.id }}", fields: "{{ forward.before }}" }
