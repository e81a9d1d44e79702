# The runaway scenario's system. A PATCH is a merge patch: null removes a field.
system: crm
tenants: [tenant-demo]
base_url: ${CRM_URL}
owner: sales-ops
timeout: 10s

objects:
  order:
    read: { method: GET, path: "/orders/{{ object }}" }
    version: response.headers.etag
    fields: response.body
    stamped: [modified_at]

defaults:
  dedupe_window: 24h
  outcomes:
    - { when: response.status == 200, is: applied }
    - { when: "response.status in [404, 412]", is: conflict }
  result: { object: response.body.id, version: response.headers.etag, fields: response.body }
  lookup:
    returns: original
    request: { method: GET, path: "/requests/{{ request.id }}" }
    outcomes:
      - { when: response.status == 404, is: absent }
      - { when: response.status == 200, is: applied }
    result: { object: response.body.id, version: response.headers.etag, fields: response.body }

actions:
  update:
    object: order
    target: input.id
    matches: result.object == object
    input_schema:
      type: object
      required: [id, fields]
      properties:
        id: { type: string }
        fields: { type: object }
    request:
      method: PATCH
      path: "/orders/{{ object }}"
      headers: { If-Match: "{{ version }}", Idempotency-Key: "{{ request.id }}" }
      body: "{{ input.fields }}"
    compensations:
      restore:
        guarantee: version
        restores: true
        tolerate: { fields: [score], why: The scoring job rewrites it all day. }
        request:
          method: PATCH
          path: "/orders/{{ object }}"
          headers: { If-Match: "{{ version }}", Idempotency-Key: "{{ request.id }}" }
          body: "{{ restore }}"
