# Odoo, through JSON-RPC: contacts, leads, and quotations with their lines.
# Written from Odoo's documentation and source code. Not run against a real database: probe a test one first.
# Odoo checks no condition in a write, so an owner decides on every undo. It plans to remove /jsonrpc in Odoo 22 and Online 21.1.
#
# guard probe odoo.yaml --action create_partner --input '{"fields":{"name":"Probe {unique}","city":"Namur"}}'
system: odoo
tenants: ["${GUARD_TENANT:-acme}"]
owner: sales-ops # the team that gets this system's handoffs
base_url: ${ODOO_URL:-https://odoo.invalid} # https://DATABASE.odoo.com
auth:
  secrets: ["${ODOO_API_KEY:-unset}"] # every request carries it in its body

# An entity gives its `model`. List no one2many or many2many field: those are written as commands, which no read gives back.
entity_defaults:
  id: &id { type: integer, minimum: 1 }
  verbs: [create, update] # a deleted record could not come back under its id
  stamped: [write_date]
  link: ${ODOO_URL:-https://odoo.invalid}/mail/view?model=$(model)&res_id={{ object }}
  vars:
    database: ${ODOO_DATABASE:-unset}
    user: ${ODOO_USER_ID:-0} # the number that `authenticate` gives for the key's user
    password: ${ODOO_API_KEY:-unset}
    # Archived records are read too.
    options: { fields: "{{ $(fields) + ['write_date'] }}", context: { active_test: false } }
    # A many2one is read as [id, name], and written as the id.
    records: >-
      response.body.result.map(record, record.transformMap(name, value,
        type(value) == list && size(value) == 2 && type(value[1]) == string ? value[0] : value))
    # An empty field is false, whatever its type.
    sent: "$(values).transformMap(name, value, value == null ? dyn(false) : value)"
  read:
    request:
      method: POST
      path: /jsonrpc
      body:
        jsonrpc: "2.0"
        method: call
        params:
          service: object
          method: execute_kw
          args: [$(database), $(user), $(password), $(model), search_read, [[[id, "=", "{{ number(object) }}"]]], $(options)]
    outcomes: # an error comes with 200
      - &denied
        when: "response.body.?error.?data.?name.orValue('') in ['odoo.exceptions.AccessDenied', 'odoo.exceptions.AccessError']"
        is: denied
        reason: &why "{{ response.body.error.data.message }}"
      - { when: "response.status == 200 && response.body.?result == []", is: absent }
      - { when: "response.status == 404 || has(response.body.error)", is: retry } # a 404 is of the endpoint, not the record
    version: response.body.result[0].write_date
    fields: $(records)[0]
  search:
    request:
      method: POST
      path: /jsonrpc
      body:
        jsonrpc: "2.0"
        method: call
        params:
          service: object
          method: execute_kw
          args:
            - $(database)
            - $(user)
            - $(password)
            - $(model)
            - search_read
            # Given text, a many2one would be searched by its name.
            - [[[$(field), "=", "{{ '$(field)'.endsWith('_id') ? dyn(number($(value))) : dyn($(value)) }}"]]]
            - $(options)
    items: $(records)
    find:
      request:
        method: POST
        path: /jsonrpc
        body:
          jsonrpc: "2.0"
          method: call
          params:
            service: object
            method: execute_kw
            args:
              - $(database)
              - $(user)
              - $(password)
              - $(model)
              - search_read
              - ["{{ $(where).transformList(name, value, [name, '=', value]) }}"]
              - { fields: "{{ $(fields) + ['write_date'] }}", limit: "{{ $(limit) }}", context: { active_test: false } }
  outcomes: # these exceptions roll the transaction back; any other may have come after the commit
    - { when: "response.status in [401, 403]", is: denied }
    - { when: response.status == 429, is: retry }
    - { when: response.status == 200 && has(response.body.result), is: applied }
    - *denied
    - { when: "response.body.?error.?data.?name == 'odoo.exceptions.MissingError'", is: conflict, reason: *why }
    - when: "response.body.?error.?data.?name.orValue('') in ['odoo.exceptions.UserError', 'odoo.exceptions.ValidationError']"
      is: rejected
      reason: *why
  create:
    request:
      method: POST
      path: /jsonrpc
      body:
        jsonrpc: "2.0"
        method: call
        params:
          service: object
          method: execute_kw
          args: [$(database), $(user), $(password), $(model), create, ["{{ $(sent) }}"]]
    result: { object: response.body.result, version: null, fields: $(sent) } # the answer is only the id
  update:
    request:
      method: POST
      path: /jsonrpc
      body:
        jsonrpc: "2.0"
        method: call
        params:
          service: object
          method: execute_kw
          args: [$(database), $(user), $(password), $(model), write, [["{{ number(object) }}"], "{{ $(sent) }}"]]
    result: { version: null, fields: null } # the answer is `true`
  delete:
    request:
      method: POST
      path: /jsonrpc
      body:
        jsonrpc: "2.0"
        method: call
        params:
          service: object
          method: execute_kw
          args: [$(database), $(user), $(password), $(model), unlink, [["{{ number(object) }}"]]]
    lookup: null # a search also leaves out the records that the user may not see

entities:
  partner:
    description: A contact or a company.
    model: res.partner
    cancel: { active: false }
    required: [name]
    fields:
      name: { type: string, minLength: 1 }
      ref: &text { type: [string, "null"] }
      email: *text
      phone: *text
      website: *text
      street: *text
      city: *text
      zip: *text
      country_id: &reference { type: [integer, "null"] }
      user_id: *reference

  lead:
    description: A lead or an opportunity.
    model: crm.lead
    cancel: { active: false }
    required: [name]
    immutable: [partner_id] # another partner brings its own address
    fields:
      name: { type: string, minLength: 1 }
      partner_id: *reference
      user_id: *reference
      expected_revenue: { type: number, minimum: 0 }
      priority: { enum: ["0", "1", "2", "3"] }
      date_deadline: &date { type: [string, "null"], format: date }

  sale_order:
    description: It is created as a quotation, with no lines.
    model: sale.order
    create: { marker: origin }
    required: [partner_id]
    immutable: [partner_id]
    parts: { lines: { entity: sale_order_line, by: order_id } }
    fields:
      partner_id: { type: integer }
      user_id: *reference
      client_order_ref: *text
      validity_date: *date
      state: { type: string, readOnly: true }

  sale_order_line:
    model: sale.order.line
    required: [order_id, product_id]
    immutable: [order_id, product_id, product_uom_qty] # set_line_quantity changes the quantity
    fields:
      order_id: { type: integer }
      product_id: { type: integer }
      product_uom_qty: &quantity { type: number, minimum: 0 }
      name: { type: string }
      price_unit: { type: number }
      discount: { type: number, minimum: 0, maximum: 100 }
    actions:
      set_line_quantity:
        verb: update
        description: Change the quantity of a quotation's line.
        target: input.line
        scope: [product_uom_qty, price_unit, discount] # a new quantity can change the price, which the undo must put back too
        input_schema:
          type: object
          required: [line, quantity]
          additionalProperties: false
          properties: { line: *id, quantity: *quantity }
        values: "{'product_uom_qty': input.quantity}"
