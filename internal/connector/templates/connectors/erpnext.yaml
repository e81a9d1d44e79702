# ERPNext (Frappe): sales orders, customers and items.
# Written from Frappe's and ERPNext's source code. Not run against a real site: probe a test site first.
# The guard's user must also be allowed to read Stock Reservation Entry.
#
# guard probe erpnext.yaml --action submit_order --input '{"customer":"Test Customer","item":"A-1","quantity":1,"delivery_date":"2030-01-31"}'
system: erpnext
tenants: ["${GUARD_TENANT:-acme}"]
owner: order-desk # the team that gets this system's handoffs
base_url: ${ERPNEXT_URL:-https://site.invalid}/api/resource
auth:
  headers: { Authorization: "token ${ERPNEXT_API_KEY:-unset}:${ERPNEXT_API_SECRET:-unset}" }

# An entity gives its DocType as `model`.
entity_defaults:
  path: /$(model)
  key: name
  id: { type: string, minLength: 1 }
  verbs: [create, update] # DELETE takes no condition
  stamped: [modified, modified_by]
  link: ${ERPNEXT_URL:-https://site.invalid}/app/{{ '$(model)'.lowerAscii().replace(' ', '-') }}/{{ object }}
  read:
    version: response.body.data.modified # microseconds, compared exactly under a row lock
    fields: response.body.data # it holds the child tables, and `modified` covers a person's edits to them
  search:
    request: { path: $(path), query: { filters: "{{ to_json([['$(field)', '=', $(value)]]) }}", fields: '["*"]' } }
    items: response.body.data
    find:
      request:
        path: $(path)
        query: { filters: "{{ to_json($(where).transformList(name, value, [name, '=', value])) }}", fields: '["*"]', limit_page_length: "{{ $(limit) }}" }
    query: [filters, fields, order_by, limit_start, limit_page_length]
  outcomes:
    - { when: "response.status in [200, 202]", is: applied } # a delete answers 202 once it is done
    - { when: "response.status in [401, 403]", is: denied }
    - { when: response.status == 429, is: retry }
    - { when: response.status == 404, is: conflict }
    # Every validation error is a 417, so its type tells a stale version from the rest.
    - when: "response.status == 417 && response.body.?exc_type.orValue('') in ['TimestampMismatchError', 'LinkExistsError']"
      is: conflict
      reason: &why "{{ response.body.exc_type }}"
    - { when: "response.status in [409, 417]", is: rejected, reason: *why }
  create:
    request: { method: POST, path: $(path), body: "{{ $(values) }}" }
  update: # without `modified`, nothing is checked
    request: { method: PUT, path: $(record_path), body: "{{ merge($(values), {'modified': version}) }}" }
  delete: # an owner decides on it, unless the entity has `cancel` fields
    request: { method: DELETE, path: $(record_path) }

entities:
  sales_order:
    description: It is submitted as it is created.
    model: Sales Order
    cancel: { docstatus: 2 }
    create:
      defaults: { docstatus: 1 } # a draft could only be deleted
      marker: po_no # a custom field does as well
    required: [customer, delivery_date, items]
    immutable: [customer, delivery_date, items] # a submitted order takes few changes
    fields:
      customer: { type: string }
      delivery_date: &date { type: string, format: date }
      po_no: { type: [string, "null"], maxLength: 140 }
      po_date: { type: [string, "null"], format: date }
      items:
        type: array
        minItems: 1
        items:
          type: object
          required: [item_code, qty]
          additionalProperties: false
          properties:
            item_code: { type: string }
            qty: &quantity { type: number, exclusiveMinimum: 0 }
            rate: { type: number, minimum: 0 }
    parts:
      reservations: # reserving stock leaves the order's `modified` as it is, and cancelling the order releases the stock
        read:
          path: /Stock Reservation Entry
          query:
            filters: "{{ to_json([['voucher_type', '=', 'Sales Order'], ['voucher_no', '=', object], ['docstatus', '=', 1]]) }}"
            fields: '["name","item_code","warehouse","reserved_qty"]'
            limit_page_length: "0" # all of them
        value: response.body.data
    actions:
      submit_order:
        verb: create
        description: Create and submit a sales order with one item.
        scope: [customer, delivery_date, grand_total, docstatus]
        input_schema:
          type: object
          required: [customer, item, quantity, delivery_date]
          additionalProperties: false
          properties:
            customer: { type: string }
            item: { type: string }
            quantity: *quantity
            delivery_date: *date
        values: "{'customer': input.customer, 'delivery_date': input.delivery_date, 'items': [{'item_code': input.item, 'qty': input.quantity}]}"

  customer:
    model: Customer
    cancel: { disabled: 1 }
    required: [customer_name]
    fields:
      customer_name: { type: string, minLength: 1, maxLength: 140 }
      customer_type: { enum: [Company, Individual] }
      customer_group: { type: [string, "null"] }
      territory: { type: [string, "null"] }
      tax_id: { type: [string, "null"], maxLength: 140 }
      website: { type: [string, "null"], maxLength: 140 }
      customer_details: { type: [string, "null"] }

  item:
    model: Item
    cancel: { disabled: 1 }
    required: [item_code, item_group, stock_uom]
    immutable: [item_code, stock_uom]
    fields:
      item_code: { type: string, minLength: 1, maxLength: 140 }
      item_name: { type: string, maxLength: 140 }
      item_group: { type: string }
      stock_uom: { type: string }
      description: { type: string }
      brand: { type: [string, "null"] }
      disabled: { enum: [0, 1] }
