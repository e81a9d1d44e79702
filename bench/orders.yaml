# A CRM whose orders have 200 fields. Agents write few of them, and the guard keeps the whole record, as by default.
system: sales
tenants: [tenant-demo]
base_url: ${INVENTORY_URL}
auth:
  bearer: ${INVENTORY_TOKEN}
owner: sales-ops
timeout: 1s

entities:
  order:
    path: /crm/orders
    required: [task, qty]
    fields:
      task: { type: string }
      qty: { type: integer, minimum: 1 }
      note: { type: string }
      state: { type: string }
    verbs: [create, update]
    cancel: { state: cancelled }
    stamped: [modified_at]
    create:
      dedupe_window: 24h
      request: { method: POST, path: $(path), headers: { Idempotency-Key: "{{ request.id }}" }, body: "{{ $(values) }}" }
      undo: { require: "current.state == 'reserved'" }
