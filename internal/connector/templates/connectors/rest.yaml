# A start for any JSON API with ETags. Change the paths and field names to your system's, then run `guard probe`.
# It expects:
#   POST  /orders              201, the order, ETag
#   GET   /orders/{id}         200, the order, ETag
#   GET   /orders?reference=X  200, {"items": [...]}
#   PATCH /orders/{id}         200, the order, ETag; 412 unless If-Match is the current tag
#
# guard probe rest.yaml --action create_order --input '{"sku":"A-1","quantity":2}'
system: crm
tenants: ["${GUARD_TENANT:-acme}"]
owner: sales-ops # the team that gets this system's handoffs
base_url: ${CRM_URL:-https://crm.invalid}
auth:
  bearer: ${CRM_TOKEN:-unset} # or basic, oauth2, token_file, headers, query

# How to read a record: before an update, and to show an owner what changed.
objects:
  order:
    read: { path: &order "/orders/{{ object }}" }
    version: response.headers.etag
    stamped: [updated_at, last_request] # fields that change with every write; comparisons leave them out

defaults:
  # Every outcome but `applied` promises that nothing was written. Leave a status out unless the API promises that:
  # it is then unknown, and the guard looks the write up.
  outcomes:
    - { when: "response.status in [200, 201]", is: applied }
    - { when: "response.status in [404, 412]", is: conflict }
    - { when: "response.status in [400, 422]", is: rejected }
    - { when: "response.status in [401, 403]", is: denied }
    - { when: response.status == 429, is: retry }
  # The evidence. The version must come in the write's own answer: a later read may show someone's edit.
  result: { object: response.body.id, version: response.headers.etag, fields: response.body }
  # What became of a write whose answer was lost. Each one stamps last_request, so a read can tell.
  lookup:
    returns: current
    request: { path: *order }
    outcomes:
      - { when: response.status == 200 && response.body.?last_request == request.uuid, is: applied }
      - { when: response.status == 200, is: absent }

actions:
  create_order:
    description: Place an order.
    object: order
    scope: [sku, quantity]
    input_schema:
      type: object
      required: [sku, quantity]
      additionalProperties: false
      properties:
        sku: { type: string }
        quantity: { type: integer, minimum: 1 }
    request:
      method: POST
      path: /orders
      body: { sku: "{{ input.sku }}", quantity: "{{ input.quantity }}", reference: "{{ request.uuid }}" }
    lookup:
      returns: current
      request: { path: /orders, query: { reference: "{{ request.uuid }}" } }
      outcomes:
        - { when: response.status == 200 && size(response.body.items) == 0, is: absent }
        - { when: response.status == 200 && size(response.body.items) == 1, is: applied }
      result: { object: "response.body.items[0].id", fields: "response.body.items[0]" }
      matches: result.fields.reference == request.uuid # in case the API ignores the filter
    compensations:
      cancel:
        guarantee: version # the system checks If-Match in the same write
        ensure: current.state == 'cancelled' # checked afterwards, since a 200 does not show what was stored
        request:
          method: PATCH
          path: *order
          headers: { If-Match: "{{ version }}" }
          body: { state: cancelled, last_request: "{{ request.uuid }}" }

  set_quantity:
    description: Change the quantity of an order.
    object: order
    target: input.order # makes it an update: the guard reads the record first, and stores it as `before`
    scope: [quantity]
    input_schema:
      type: object
      required: [order, quantity]
      additionalProperties: false
      properties:
        order: { type: string }
        quantity: { type: integer, minimum: 1 }
    request:
      method: PATCH
      path: *order
      headers: { If-Match: "{{ version }}" }
      body: { quantity: "{{ input.quantity }}", last_request: "{{ request.uuid }}" }
    compensations:
      restore:
        guarantee: version
        restores: true # the guard checks that the old values are back, and the order's own cancel can then follow
        request:
          method: PATCH
          path: *order
          headers: { If-Match: "{{ version }}" }
          # `restore` has the earlier value of each field in `scope`, and null for one that was absent.
          body: "{{ merge(restore, {'last_request': request.uuid}) }}"
