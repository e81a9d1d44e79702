# Tryton, over JSON-RPC: parties and sales. A further model takes its name and its fields.
# Run against Tryton 6.0 on SQLite. There its check of the timestamp is not atomic, so the probe's race can fail.
#
# guard probe tryton.yaml --action create_party --input '{"fields":{"name":"Probe {unique}"}}'
system: tryton
tenants: ["${GUARD_TENANT:-acme}"]
owner: order-desk # the team that gets this system's handoffs
base_url: ${TRYTON_URL:-https://tryton.invalid} # https://HOST/DATABASE
auth:
  basic: { username: "${TRYTON_USER:-unset}", password: "${TRYTON_PASSWORD:-unset}" }

entity_defaults:
  verbs: [create, update] # a deleted record cannot come back under its id, so set `active` to false instead
  id: { type: integer, minimum: 1 }
  stamped: [_timestamp]
  # The version is a time in whole seconds, and no write's answer has it. The guard's own reads notice an edit in the same
  # second, unless it comes between such a read and a write. Say why that is acceptable, or every undo waits for an owner.
  guarantee: coarse
  accept_risk: ${TRYTON_ACCEPT_RISK:-}
  read_back: true
  vars:
    text: { type: [string, "null"] }
    ref: { type: [integer, "null"], description: The id of a record. }
    decimal: { type: [string, "null"], pattern: "^-?[0-9]+(\\.[0-9]+)?$" } # as text, since Tryton takes a number for a float
    date: { type: [string, "null"], format: date }
    context: { company: 1, active_test: false } # the id of your company
    pinned: "{{ merge($(context), {'_timestamp': {'$(model),' + object: version} }) }}"
    listed: "{{ $(fields) + ['_timestamp'] }}"
    records: |-
      response.body.result.map(record, record.transformMap(name, value, name == 'active' ? value in [1, true] : type(value) != map ? value :
        value.?__class__ == 'date' ? [value.year + 10000, value.month + 100, value.day + 100].map(n, to_json(n).substring(1)).join('-') : value.?decimal.orValue(value)))
  read:
    request: { method: POST, path: /, body: { id: 0, method: model.$(model).search_read, params: [[[id, "=", "{{ number(object) }}"]], 0, null, null, $(listed), $(context)] } }
    version: response.body.result[0]._timestamp
    fields: $(records)[0]
    outcomes: [{ when: "response.body.?result == []", is: absent }, { when: has(response.body.error), is: retry, reason: "{{ response.body.error[0] }}" }]
  search:
    request:
      method: POST
      path: /
      body:
        id: 0
        method: model.$(model).search_read
        params: [[[$(field), "=", "{{ $(value).matches('^[0-9]+$') ? number($(value)) : $(value) }}"]], 0, null, null, $(listed), $(context)]
    items: $(records)
    find:
      request:
        method: POST
        path: /
        body:
          id: 0
          method: model.$(model).search_read
          params: ["{{ $(where).transformList(name, value, [name, '=', value]) }}", 0, "{{ $(limit) }}", null, $(listed), $(context)]
    reads: [{ method: POST, path: /, when: "body.method == 'model.$(model).search_read'" }]
  outcomes: # an error comes inside a 200
    - { when: "response.status in [401, 403]", is: denied }
    - { when: response.status == 429, is: retry }
    - { when: "response.body.?error[?0] == 'ConcurrencyException'", is: conflict }
    - { when: "response.body.?error[?0] == 'UserError'", is: rejected, reason: "{{ response.body.error[1][0] }}" }
    - { when: "response.body.?error[?0] == 'UserWarning'", is: rejected, reason: "{{ response.body.error[1][1] }}" }
    - { when: response.status == 200 && 'result' in response.body, is: applied }
  create:
    request: { method: POST, path: /, body: { id: 0, method: model.$(model).create, params: [["{{ $(values) }}"], $(context)] } }
    result: { object: "response.body.result[0]", version: null, fields: null }
  update:
    request: { method: POST, path: /, body: { id: 0, method: model.$(model).write, params: [["{{ number(object) }}"], "{{ $(values) }}", $(pinned)] } }
    result: null
  delete:
    request: { method: POST, path: /, body: { id: 0, method: model.$(model).delete, params: [["{{ number(object) }}"], $(pinned)] } }

# Only listed fields are kept and compared. Without `cancel`, the undo of a create deletes the record: that takes what belongs
# to it, so name that under `parts`, and it empties other records' references to it.
entities:
  party:
    model: party.party
    fields: { name: $(text), code: $(text), active: { type: boolean }, lang: $(ref), categories: &list { readOnly: true }, identifiers: *list }
    cancel: &archive { active: false }
    parts: { addresses: { entity: address, by: party }, contact_mechanisms: { entity: contact, by: party } }
    delete:
      undo:
        values: |-
          merge(pick(restore, $(writable)), {'categories': [['add', restore.categories]], 'addresses': [['create',
            forward.parts.addresses.map(address, address.transformMap(name, value, !(name in ['id', 'party', '_timestamp']), value))]]})
    actions:
      rename_party: { verb: update, description: Change the name of a party., target: input.party, values: "{'name': input.name}", scope: [name],
        input_schema: { type: object, required: [party, name], additionalProperties: false, properties: { party: &id { type: integer, minimum: 1 }, name: { type: string, minLength: 1 } } } }
      delete_party: { verb: delete, description: "Delete a party that nothing refers to, with its addresses. It can come back only under a new id.", target: input.party,
        input_schema: { type: object, required: [party], additionalProperties: false, properties: { party: *id } } }
  address:
    model: party.address
    required: [party]
    fields: { party: $(ref), name: $(text), party_name: $(text), street: $(text), postal_code: $(text), city: $(text), country: $(ref), subdivision: $(ref),
      invoice: { type: boolean }, delivery: { type: boolean }, active: { type: boolean } }
    cancel: *archive
  contact:
    model: party.contact_mechanism
    required: [party, type]
    fields: { party: $(ref), type: { enum: [phone, mobile, fax, email, website, other] }, value: $(text), name: $(text), comment: $(text), active: { type: boolean } }
    cancel: *archive
  sale:
    model: sale.sale
    required: [party]
    create: { marker: reference } # by which a sale is found if the answer to its create is lost
    fields: { party: $(ref), contact: $(ref), description: $(text), reference: $(text), comment: $(text), sale_date: $(date), shipping_date: $(date), currency: $(ref),
      warehouse: $(ref), payment_term: $(ref), invoice_party: $(ref), invoice_address: $(ref), invoice_method: { enum: [manual, order, shipment] }, shipment_party: $(ref),
      shipment_address: $(ref), shipment_method: { enum: [manual, order, invoice] }, state: { readOnly: true }, number: { readOnly: true } }
    parts: { lines: { entity: sale_line, by: sale } } # editing a line leaves the sale's timestamp unchanged
    actions:
      create_sale: { verb: create, scope: [party, description, state],
        values: "{'party': input.party, 'description': input.description, 'lines': [['create', [{'description': input.item, 'quantity': input.quantity, 'unit_price': to_json(input.unit_price)}]]]}",
        input_schema: { type: object, required: [party, description, item, quantity, unit_price], additionalProperties: false, properties: { party: *id,
          description: { type: string }, item: { type: string }, quantity: { type: number, exclusiveMinimum: 0 }, unit_price: { type: number, minimum: 0 } } } }
      describe_sale: { verb: update, description: Change the description of a sale., target: input.sale, values: "{'description': input.description}", scope: [description],
        input_schema: { type: object, required: [sale, description], additionalProperties: false, properties: { sale: *id, description: { type: string } } } }
  sale_line:
    model: sale.line
    required: [sale]
    fields: { sale: $(ref), type: { enum: [line, subtotal, title, comment] }, product: $(ref), description: $(text), quantity: { type: number }, unit: $(ref),
      unit_price: $(decimal), note: $(text), taxes: *list }
