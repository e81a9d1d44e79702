# Azure Tables: stock reservations and products, in tables named Reservations and Products.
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

# An entity is one partition of a table. Reads do not give a property's type, so list only text, 32-bit whole numbers and
# booleans. A merge cannot remove a property: give an optional one a `blank`, or the undo of its first write is incomplete.
entity_defaults:
  key: RowKey
  id: { type: string, minLength: 1 }
  record_path: "$(path)(PartitionKey='$(partition)',RowKey='{{ object }}')"
  verbs: [create, update] # a deleted entity would come back with its dates and 64-bit numbers as text
  stamped: [Timestamp]
  search:
    request: { path: $(path)(), query: { $filter: "PartitionKey eq '$(partition)' and $(field) eq {{ odata($(value)) }}" } }
    items: response.body.value
    find:
      request:
        path: $(path)()
        query:
          $top: "{{ $(limit) }}"
          $filter: >-
            {{ 'PartitionKey eq ' + odata('$(partition)') +
            $(where).transformList(name, value, ' and ' + name + ' eq ' + (type(value) == string ? odata(value) : to_json(value))).join('') }}
    query: [$filter, $select, $top, NextPartitionKey, NextRowKey]
  outcomes: # a 500 or 503 may have been applied, so it stays unknown until the lookup answers
    - { when: response.status == 204, is: applied }
    - { when: "response.status in [404, 412]", is: conflict }
    - &denied { when: "response.status in [401, 403]", is: denied }
    - { when: "response.status in [400, 409, 413]", is: rejected, reason: &why "{{ response.body['odata.error'].message.value }}" }
  create:
    request:
      method: POST
      path: $(path)
      headers: { Prefer: return-content }
      body: "{{ merge($(values), {'PartitionKey': '$(partition)'}) }}"
    outcomes:
      - { when: response.status == 201, is: applied }
      - *denied
      - { when: "response.status in [400, 404, 409, 413]", is: rejected, reason: *why }
    marker: RowKey # the guard chooses the id, so it can look for it
    lookup:
      returns: current
      request: { path: "$(path)(PartitionKey='$(partition)',RowKey='{{ $(marker) }}')" }
      outcomes:
        - { when: response.status == 200, is: applied }
        - { when: response.status == 404, is: absent }
  update: # a PATCH merges, and its answer has no body
    marker: GuardRequest
    result: { fields: $(values) }
    undo: { result: { fields: null } } # so that a read checks it
  delete:
    lookup:
      returns: current
      request: { path: $(record_path) }
      outcomes:
        - { when: "response.body[?'odata.error'].?code.orValue('') in ['ResourceNotFound', 'EntityNotFound']", is: applied }
        - { when: response.status == 200, is: absent }

entities:
  reservation:
    description: A quantity of one item that is set aside.
    path: /Reservations
    vars: { partition: reservations }
    required: [Sku, Quantity]
    blank: { Note: "" }
    fields:
      Sku: { type: string }
      Quantity: &quantity { type: integer, minimum: 1, maximum: 2147483647 }
      Note: { type: string }
    actions:
      reserve:
        verb: create
        description: Reserve a quantity of one item.
        scope: [Sku, Quantity]
        input_schema:
          type: object
          required: [sku, quantity]
          additionalProperties: false
          properties:
            sku: { type: string }
            quantity: *quantity
        values: "{'Sku': input.sku, 'Quantity': input.quantity}"
      set_quantity:
        verb: update
        description: Change the quantity of a reservation.
        target: input.reservation
        scope: [Quantity]
        input_schema:
          type: object
          required: [reservation, quantity]
          additionalProperties: false
          properties:
            reservation: { type: string }
            quantity: *quantity
        values: "{'Quantity': input.quantity}"

  product:
    path: /Products
    vars: { partition: products }
    required: [Sku, Name, Available]
    fields:
      Sku: { type: string }
      Name: { type: string }
      Available: { type: boolean }
