package guardtest

// AwkwardConnector is a system at ${CRM_URL} whose input schemas use what strict function calling does not have.
const AwkwardConnector = `
system: crm
tenants: [tenant-demo]
owner: sales
base_url: ${CRM_URL}
entities:
  order:
    path: /orders
    required: [qty]
    fields:
      qty: { type: integer, minimum: 1 }
      note: { type: [string, "null"] }
      stage: { oneOf: [{ const: open }, { const: won }] }
      extra: {}
      address: { type: object, properties: { city: { type: string }, site: { type: string, format: uri } } }
      lines:
        type: array
        uniqueItems: true
        items: { type: object, required: [sku], properties: { sku: { type: string, pattern: "^(?!x)" }, qty: { type: integer, default: 1 } } }
    actions:
      update_order:
        verb: update
        target: input.id
        values: "{'qty': input.discount}"
        input_schema: { type: object, required: [id, discount], properties: { id: { type: string }, discount: { type: integer } } }
actions:
  ping:
    request: { method: POST, path: /pings, body: "{{ input }}" }
    outcomes: [{ when: response.status == 200, is: applied }]
    result: { object: response.body.id }
  label:
    input_schema:
      $id: https://crm.example/label
      allOf: [{ $ref: "#/$defs/node" }, { properties: { tags: { type: object, additionalProperties: { type: string } } } }]
      $defs: { node: { type: object, properties: { name: { type: string }, children: { type: array, items: { $ref: "#/$defs/node" } } } } }
    request: { method: POST, path: /labels, body: "{{ input }}" }
    outcomes: [{ when: response.status == 200, is: applied }]
    result: { object: response.body.id }
`
