# The shop's delivery service, over HTTP.
system: delivery
tenants: [tenant-demo]
base_url: ${SHOP_DELIVERY_URL}
auth:
  bearer: ${SHOP_DELIVERY_TOKEN}
owner: logistics
timeout: 2s
retry: { attempts: 8, first_delay: 200ms, max_delay: 2s }

objects:
  delivery:
    read: { method: GET, path: "/deliveries/{{ object }}" }
    version: response.headers.etag
    fields: response.body

defaults:
  dedupe_window: 24h
  outcomes:
    - { when: "response.status in [200, 201]", is: applied }
    - { when: "response.status in [404, 409, 412]", is: conflict, reason: "{{ response.body.detail }}" }
    - { when: "response.status in [401, 403]", is: denied }
    - { when: "response.status in [400, 413, 422, 428]", is: rejected, reason: "{{ response.body.detail }}" }
    - { when: "response.status in [429, 503]", is: retry }
  result:
    object: response.body.id
    version: response.headers.etag
    fields: response.body
  lookup:
    returns: original
    request: { method: GET, path: "/requests/{{ request.id }}" }
    outcomes:
      - { when: response.status == 404, is: absent }
      - { when: "response.status == 200 && response.body.status in [200, 201]", is: applied }
      - { when: "response.status == 200 && response.body.status in [404, 409, 412]", is: conflict, reason: "{{ response.body.body.detail }}" }
      - { when: "response.status == 200 && response.body.status in [422, 428]", is: rejected, reason: "{{ response.body.body.detail }}" }
    result:
      object: response.body.body.id
      version: response.body.etag
      fields: response.body.body
  fence: # a lookup that refuses the id for good if it has not landed
    request: { method: POST, path: "/requests/{{ request.id }}/fence" }
    outcomes:
      - { when: "response.status == 200 && response.body.status in [200, 201]", is: applied }
      - { when: "response.status == 200 && response.body.status in [404, 409, 412]", is: conflict, reason: "{{ response.body.body.detail }}" }
      - { when: "response.status == 200 && response.body.status in [422, 428]", is: rejected, reason: "{{ response.body.body.detail }}" }
    result:
      object: response.body.body.id
      version: response.body.etag
      fields: response.body.body

actions:
  schedule:
    description: Book the delivery of an order.
    object: delivery
    scope: [address, state]
    matches: result.fields.order == task
    input_schema:
      type: object
      required: [address]
      additionalProperties: false
      properties:
        address: { type: string, minLength: 1 }
    request:
      method: POST
      path: /deliveries
      headers: { Idempotency-Key: "{{ request.id }}" }
      body: { order: "{{ task }}", address: "{{ input.address }}" }
    compensations:
      cancel:
        guarantee: version # shipping changes the version, so a shipped delivery goes to a person
        request:
          method: POST
          path: "/deliveries/{{ object }}/cancel"
          headers: { If-Match: "{{ version }}", Idempotency-Key: "{{ request.id }}" }
