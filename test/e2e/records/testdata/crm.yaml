# The connector of the tests' business system. It uses only keys that the first release had.
system: crm
tenants: ["${GUARD_TENANT}"]
owner: sales-ops
base_url: ${SYSTEM_URL}
timeout: 2m
retry: { attempts: 8, first_delay: 20ms, max_delay: 100ms }

objects:
  record:
    read: { path: "/records/{{ object }}" }
    version: response.headers.etag

defaults:
  dedupe_window: 1h
  outcomes:
    - { when: "response.status in [200, 201, 204]", is: applied }
    - { when: "response.status in [404, 412]", is: conflict }
    - { when: response.status == 422, is: rejected }
  result: { object: response.body.id, version: response.headers.etag, fields: response.body }
  lookup:
    returns: original
    request: { path: "/requests/{{ request.id }}" }
    outcomes:
      - { when: "response.status in [200, 201, 204]", is: applied }
      - { when: response.status == 404, is: absent }

actions:
  create:
    object: record
    scope: [a]
    request:
      method: POST
      path: /records
      headers: { Idempotency-Key: "{{ request.id }}" }
      body: "{{ input.fields }}"
    compensations:
      remove:
        guarantee: version
        request:
          method: DELETE
          path: "/records/{{ object }}"
          headers: { Idempotency-Key: "{{ request.id }}", If-Match: "{{ version }}" }

  update:
    object: record
    target: input.id
    scope: [a]
    request:
      method: PATCH
      path: "/records/{{ object }}"
      headers: { Idempotency-Key: "{{ request.id }}", If-Match: "{{ version }}" }
      body: "{{ input.fields }}"
    compensations:
      restore:
        guarantee: version
        restores: true
        request:
          method: PATCH
          path: "/records/{{ object }}"
          headers: { Idempotency-Key: "{{ request.id }}", If-Match: "{{ version }}" }
          body: "{{ pick(forward.before, forward.input.fields) }}"

  delete:
    object: record
    target: input.id
    scope: [id, a, city, name]
    request:
      method: DELETE
      path: "/records/{{ object }}"
      headers: { Idempotency-Key: "{{ request.id }}", If-Match: "{{ version }}" }
    compensations:
      recreate:
        guarantee: server_rule
        restores: true
        request:
          method: POST
          path: /records
          headers: { Idempotency-Key: "{{ request.id }}" }
          body: "{{ forward.before }}"
