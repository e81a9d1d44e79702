# Tryton, over JSON-RPC: draft a sale and change its description; rename and delete a party.
# Run against Tryton 6.0 on SQLite. There its check of the timestamp is not atomic, so the probe's race can fail.
#
# guard probe tryton.yaml --action create_sale --input '{"party":1,"description":"Probe","item":"A-1","quantity":2,"unit_price":1.5}'
system: tryton
tenants: ["${GUARD_TENANT:-acme}"]
owner: order-desk # the team that gets this system's handoffs
base_url: ${TRYTON_URL:-https://tryton.invalid} # https://HOST/DATABASE
auth:
  basic: { username: "${TRYTON_USER:-unset}", password: "${TRYTON_PASSWORD:-unset}" }

# The guard keeps and compares only the fields that these reads name. Add those of your own modules.
objects:
  sale:
    read: &read_sale
      method: POST
      path: /
      body:
        id: 0
        method: model.sale.sale.search_read
        params:
          - [[id, "=", "{{ number(object) }}"]]
          - 0
          - null
          - null
          - &sale_fields
            [_timestamp, state, number, party, contact, reference, description, comment, sale_date, shipping_date, currency, warehouse,
             payment_term, invoice_party, invoice_address, invoice_method, shipment_party, shipment_address, shipment_method]
          - &company { company: 1 } # the id of the company that sells
    version: &timestamp response.body.result[0]._timestamp # whole seconds
    fields: &first response.body.result[0]
    stamped: [_timestamp]
    outcomes: &found
      - &absent { when: "response.body.?result == []", is: absent }
      - &error { when: has(response.body.error), is: retry } # an error comes inside a 200
    parts:
      lines: # editing a line leaves the sale's timestamp unchanged
        read:
          method: POST
          path: /
          body:
            id: 0
            method: model.sale.line.search_read
            params:
              - [[sale, "=", "{{ number(object) }}"]]
              - 0
              - null
              - null
              - [type, product, description, quantity, unit, unit_price, taxes, note]
              - *company
        value: response.body.result
        outcomes: [*error]

  party:
    read: &read_party
      method: POST
      path: /
      body:
        id: 0
        method: model.party.party.search_read
        params:
          - [[id, "=", "{{ number(object) }}"]]
          - 0
          - null
          - null
          - &party_fields [_timestamp, code, name, active, lang, categories, identifiers, contact_mechanisms]
          - &archived_too { active_test: false }
    version: *timestamp
    fields: *first
    stamped: [_timestamp]
    outcomes: *found
    parts:
      addresses:
        read:
          method: POST
          path: /
          body:
            id: 0
            method: model.party.address.search_read
            params:
              - [[party, "=", "{{ number(object) }}"]]
              - 0
              - null
              - null
              - [name, party_name, street, postal_code, city, country, subdivision, invoice, delivery, active]
              - *archived_too
        # Without their ids, so that they can be created again as they are.
        value: response.body.result.map(address, address.transformMap(name, value, name != 'id', value))
        outcomes: [*error]

defaults:
  outcomes:
    - { when: "response.status in [401, 403]", is: denied }
    - { when: response.status == 429, is: retry }
    - { when: "response.body.?error[?0] == 'ConcurrencyException'", is: conflict }
    - { when: "response.body.?error[?0] == 'UserError'", is: rejected, reason: "{{ response.body.error[1][0] }}" }
    - { when: "response.body.?error[?0] == 'UserWarning'", is: rejected, reason: "{{ response.body.error[1][1] }}" }
    - { when: response.status == 200 && 'result' in response.body, is: applied }

# A create answers with an id, and any other write with null. So each version comes from `read_back`.
actions:
  create_sale:
    description: Draft a sale with one line.
    object: sale
    scope: [party, description, state]
    read_back: true
    accept_risk: ${TRYTON_ACCEPT_RISK:-An owner reviews each undo} # an edit before the read-back would pass for the agent's
    input_schema:
      type: object
      required: [party, description, item, quantity, unit_price]
      additionalProperties: false
      properties:
        party: &id { type: integer, minimum: 1 }
        description: { type: string }
        item: { type: string }
        quantity: { type: number, exclusiveMinimum: 0 }
        unit_price: { type: number, minimum: 0 }
    request:
      method: POST
      path: /
      body:
        id: 0
        method: model.sale.sale.create
        params:
          - - party: "{{ input.party }}"
              description: "{{ input.description }}"
              reference: "{{ request.uuid }}" # the marker that the lookup finds
              lines:
                - - create
                  - - description: "{{ input.item }}"
                      quantity: "{{ input.quantity }}"
                      unit_price: { __class__: Decimal, decimal: "{{ to_json(input.unit_price) }}" }
          - *company
    result: { object: *first }
    lookup:
      returns: current
      request:
        method: POST
        path: /
        body: { id: 0, method: model.sale.sale.search_read, params: [[[reference, "=", "{{ request.uuid }}"]], 0, null, null, *sale_fields, *company] }
      outcomes: &one [*absent, { when: size(response.body.result) == 1, is: applied }]
      result: &record { object: "response.body.result[0].id", fields: *first }
    compensations:
      delete:
        # The guard's read notices an edited line and an edit in the same second, unless they come between that read
        # and the undo. Say why that is acceptable, or else every undo of a sale or a name waits for an owner.
        guarantee: coarse
        accept_risk: &risk ${TRYTON_ACCEPT_RISK:-}
        request:
          method: POST
          path: /
          body:
            id: 0
            method: model.sale.sale.delete
            params: [&ids ["{{ number(object) }}"], &sale_unchanged { <<: *company, _timestamp: "{{ {'sale.sale,' + object: version} }}" }]
        lookup:
          returns: current
          request: *read_sale
          outcomes:
            - { when: "response.body.?result == []", is: applied }
            - { when: size(response.body.result) == 1, is: absent }

  describe_sale:
    description: Change the description of a sale.
    object: sale
    target: input.sale
    scope: [description]
    read_back: true
    input_schema:
      type: object
      required: [sale, description]
      additionalProperties: false
      properties:
        sale: *id
        description: { type: string }
    request:
      method: POST
      path: /
      body: { id: 0, method: model.sale.sale.write, params: [*ids, { description: "{{ input.description }}" }, *sale_unchanged] }
    compensations:
      restore:
        guarantee: coarse
        accept_risk: *risk
        restores: true
        read_back: true
        request:
          method: POST
          path: /
          body: { id: 0, method: model.sale.sale.write, params: [*ids, "{{ restore }}", *sale_unchanged] }
        lookup: # the old value is back
          returns: current
          request: *read_sale
          outcomes: *one
          result: *record
          matches: result.fields.description == restore.description

  rename_party:
    description: Change the name of a party.
    object: party
    target: input.party
    scope: [name]
    read_back: true
    input_schema:
      type: object
      required: [party, name]
      additionalProperties: false
      properties:
        party: *id
        name: { type: string, minLength: 1 }
    request:
      method: POST
      path: /
      body:
        id: 0
        method: model.party.party.write
        params: [*ids, { name: "{{ input.name }}" }, &party_unchanged { _timestamp: "{{ {'party.party,' + object: version} }}" }]
    compensations:
      restore:
        guarantee: coarse
        accept_risk: *risk
        restores: true
        read_back: true
        request:
          method: POST
          path: /
          body: { id: 0, method: model.party.party.write, params: [*ids, "{{ restore }}", *party_unchanged] }
        lookup: # the old value is back
          returns: current
          request: *read_party
          outcomes: *one
          result: *record
          matches: result.fields.name == restore.name

  # Prefer setting `active` to false. A deleted party comes back under a new id, and without its identifiers and
  # contact mechanisms, so this undo always ends `incomplete`.
  delete_party:
    description: Delete a party that nothing refers to, with its addresses.
    object: party
    target: input.party
    deletes: true
    input_schema:
      type: object
      required: [party]
      additionalProperties: false
      properties:
        party: *id
    request:
      method: POST
      path: /
      body: { id: 0, method: model.party.party.delete, params: [*ids, *party_unchanged] }
    compensations:
      recreate:
        guarantee: server_rule # a code is unique, so the party cannot come back twice
        accept_risk: *risk # for the read-back; without it, the undos of earlier writes to the party need an owner
        read_back: true
        request:
          method: POST
          path: /
          body:
            id: 0
            method: model.party.party.create
            params:
              - - code: "{{ forward.before.code }}"
                  name: "{{ forward.before.name }}"
                  active: "{{ forward.before.active }}"
                  lang: "{{ forward.before.lang }}"
                  categories: [[add, "{{ forward.before.categories }}"]]
                  addresses: [[create, "{{ forward.parts.addresses }}"]]
              - {}
        result: { object: *first }
        lookup:
          returns: current
          request:
            method: POST
            path: /
            body:
              id: 0
              method: model.party.party.search_read
              params: [[[code, "=", "{{ forward.before.code }}"]], 0, null, null, *party_fields, *archived_too]
          outcomes: *one
          result: *record
          matches: result.fields.name == forward.before.name
