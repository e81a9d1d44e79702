# Azure Tables: reserve stock as an entity in a table named Reservations, and change its quantity.
# Run against Azurite, Microsoft's emulator. Not run against Azure itself.
#
# guard probe azure-tables.yaml --action reserve --input '{"sku":"A-1","quantity":2}'
system: tables
tenants: ["${GUARD_TENANT:-acme}"]
owner: operations # the team that gets this system's handoffs
base_url: ${AZURE_TABLES_URL:-https://account.invalid} # https://ACCOUNT.table.core.windows.net
auth:
  sas: ${AZURE_TABLES_SAS:-sig=unset} # a shared access signature that may read, add, update and delete entities
headers:
  Accept: application/json;odata=nometadata
  DataServiceVersion: "3.0"
  x-ms-version: "2019-02-02"
weak_etags: true # every tag is W/"datetime'...'", and is checked exactly

objects:
  reservation:
    read: { path: &entity "/Reservations(PartitionKey='reservations',RowKey='{{ object }}')" }
    version: response.headers.etag
    stamped: [Timestamp, GuardRequest]

defaults:
  outcomes:
    - { when: "response.status in [201, 204]", is: applied }
    - { when: "response.status in [404, 412]", is: conflict }
    - { when: "response.status in [401, 403]", is: denied }
    - { when: "response.status in [400, 409, 413]", is: rejected, reason: &why "{{ response.body['odata.error'].message.value }}" }
    # A 500 or 503 may have been applied, so it stays unknown until the lookup answers.

  # Each write stamps GuardRequest, so a read shows whether it landed.
  lookup:
    returns: current
    request: { path: *entity }
    outcomes:
      - { when: response.status == 200 && response.body.?GuardRequest == request.uuid, is: applied }
      - { when: "response.status in [200, 404]", is: absent }
    result: { fields: response.body }

actions:
  reserve:
    description: Reserve a quantity of one item.
    object: reservation
    scope: [Sku, Quantity]
    input_schema:
      type: object
      required: [sku, quantity]
      additionalProperties: false
      properties:
        sku: { type: string }
        quantity: &quantity { type: integer, minimum: 1, maximum: 2147483647 }
    request:
      method: POST
      path: /Reservations
      headers: { Prefer: return-content }
      body:
        PartitionKey: reservations
        RowKey: "{{ request.uuid }}" # the guard chooses the id, so it can look for it
        Sku: "{{ input.sku }}"
        Quantity: "{{ input.quantity }}"
    outcomes:
      - { when: response.status == 201, is: applied }
      - { when: "response.status in [401, 403]", is: denied }
      - { when: "response.status in [400, 404, 409, 413]", is: rejected, reason: *why }
    result: { object: response.body.RowKey, version: response.headers.etag, fields: response.body }
    lookup:
      returns: current
      request: { path: "/Reservations(PartitionKey='reservations',RowKey='{{ request.uuid }}')" }
      outcomes:
        - { when: response.status == 200, is: applied }
        - { when: response.status == 404, is: absent }
    compensations:
      delete:
        guarantee: version
        dedupe_window: 24h # a repeat carries the same tag, so it cannot apply twice
        request:
          method: DELETE
          path: *entity
          headers: { If-Match: "{{ version }}" }
        lookup:
          returns: current
          request: { path: *entity }
          outcomes:
            - { when: "response.body[?'odata.error'].?code.orValue('') in ['ResourceNotFound', 'EntityNotFound']", is: applied }
            - { when: response.status == 200, is: absent }

  set_quantity:
    description: Change the quantity of a reservation.
    object: reservation
    target: input.reservation
    scope: [Quantity]
    dedupe_window: 24h
    input_schema:
      type: object
      required: [reservation, quantity]
      additionalProperties: false
      properties:
        reservation: { type: string }
        quantity: *quantity
    request:
      method: PATCH # a merge; without If-Match it would also create
      path: *entity
      headers: { If-Match: "{{ version }}" }
      body: { Quantity: "{{ input.quantity }}", GuardRequest: "{{ request.uuid }}" }
    result: { version: response.headers.etag, fields: "{'Quantity': input.quantity}" } # the answer has no body
    compensations:
      restore:
        guarantee: version
        restores: true
        dedupe_window: 24h
        request:
          method: PATCH
          path: *entity
          headers: { If-Match: "{{ version }}" }
          body: { Quantity: "{{ restore.Quantity }}", GuardRequest: "{{ request.uuid }}" }
        result: { version: response.headers.etag }
