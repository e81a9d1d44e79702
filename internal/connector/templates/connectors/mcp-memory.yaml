# A knowledge graph, through the official memory MCP server.
# Run against @modelcontextprotocol/server-memory 2026.8.31; `npm install -g` it, or give its path in MEMORY_SERVER.
# It takes no condition, so no undo is automatic: an owner sees what the entity is now, and decides. The guard reads it
# again just before it sends, and stops if it has changed.
system: memory
tenants: ["${GUARD_TENANT:-acme}"]
owner: memory-owners # the team that gets this system's handoffs
mcp:
  command: ["${MEMORY_SERVER:-mcp-server-memory}"]
  env: { MEMORY_FILE_PATH: "${MEMORY_FILE:-/var/lib/guard/memory.jsonl}" } # an absolute path, in a folder that exists
read_lag: 0s
# The server rewrites its whole file with no lock, so two calls at once can lose a write. For that reason, run one guard too.
limits: { concurrency: 1 }

objects:
  entity:
    read: { tool: open_nodes, arguments: { names: ["{{ object }}"] } }
    # Deleting an entity takes its relations along, so an owner must see those too.
    # Its observations are `facts` here: an argument that has a field's name is taken for that field's new value.
    fields: &entity |-
      response.body.entities.map(e, {
        'name': e.name, 'entityType': e.entityType, 'facts': e.observations, 'relations': response.body.?relations.orValue([])
      })[0]
    outcomes:
      - { when: "!response.is_error && size(response.body.entities) == 0", is: absent }

defaults:
  outcomes:
    - &invalid { when: "response.is_error && response.text.startsWith('MCP error -32602: Input validation')", is: rejected }
    - { when: "response.is_error && response.text.matches('^Entity with name .* not found')", is: conflict }

actions:
  create_entity:
    description: Remember a new person, place or thing.
    object: entity
    scope: [entityType, facts]
    input_schema:
      type: object
      required: [name, entityType, facts]
      additionalProperties: false
      properties:
        name: &name { type: string, minLength: 1, maxLength: 200, pattern: '^[^\s\x00-\x1f\x7f][^\x00-\x1f\x7f]*$' }
        entityType: { type: string }
        facts: { type: array, items: { type: string } }
    request:
      tool: create_entities
      arguments: { entities: [{ name: "{{ input.name }}", entityType: "{{ input.entityType }}", observations: "{{ input.facts }}" }] }
    outcomes:
      - *invalid
      # The server passes over a name that is taken, and reports success.
      - { when: "!response.is_error && size(response.body.entities) == 0", is: conflict, reason: an entity of that name exists }
    result: { object: "response.body.entities[0].name", fields: *entity }
    compensations:
      delete:
        description: Delete the entity, with its relations.
        guarantee: none
        request: { tool: delete_entities, arguments: { entityNames: ["{{ object }}"] } }

  add_facts:
    description: Add facts to an entity.
    object: entity
    target: input.name
    scope: [facts]
    input_schema: &facts
      type: object
      required: [name, facts]
      additionalProperties: false
      properties: { name: *name, facts: { type: array, minItems: 1, uniqueItems: true, items: { type: string } } }
    request: { tool: add_observations, arguments: { observations: [{ entityName: "{{ object }}", contents: "{{ input.facts }}" }] } }
    result: { fields: "merge(current, {'facts': current.facts + response.body.results[0].addedObservations})" }
    compensations:
      remove:
        description: Remove the facts that were new. Others stay.
        guarantee: none
        request:
          tool: delete_observations
          arguments:
            deletions:
              - entityName: "{{ object }}"
                observations: "{{ forward.input.facts.filter(f, !(f in forward.before.facts)) }}"
        ensure: forward.input.facts.all(f, f in forward.before.facts || !(f in current.facts))

  delete_facts:
    description: Remove facts from an entity.
    object: entity
    target: input.name
    scope: [facts]
    input_schema: *facts
    request:
      tool: delete_observations
      arguments:
        deletions:
          # The server passes over a fact that is not there, and reports success.
          - entityName: "{{ input.facts.all(f, f in current.facts) ? object : fail('the entity lacks one of these facts; read it, and quote them exactly') }}"
            observations: "{{ input.facts }}"
    result: { fields: "merge(current, {'facts': current.facts.filter(f, !(f in input.facts))})" }
    compensations:
      put_back:
        description: Add the removed facts again, at the end of the list.
        guarantee: none
        request:
          tool: add_observations
          arguments:
            observations:
              - entityName: "{{ object }}"
                contents: "{{ forward.input.facts.filter(f, f in forward.before.facts) }}"
        ensure: forward.input.facts.all(f, !(f in forward.before.facts) || f in current.facts)

  create_relation:
    description: Relate two entities, in the active voice, as in works_at.
    object: entity
    target: input.from
    scope: [relations]
    input_schema:
      type: object
      required: [from, to, relationType]
      additionalProperties: false
      properties: { from: *name, to: *name, relationType: { type: string } }
    request: { tool: create_relations, arguments: { relations: ["{{ input }}"] } }
    outcomes:
      - *invalid
      - { when: "!response.is_error && size(response.body.relations) == 0", is: conflict, reason: that relation exists }
    result: { fields: "merge(current, {'relations': current.relations + response.body.relations})" }
    compensations:
      delete:
        guarantee: none
        request: { tool: delete_relations, arguments: { relations: ["{{ forward.input }}"] } }
        ensure: "!(forward.input in current.relations)"

reads:
  - name: search
    description: Find the entities whose name, type or facts hold the text, with their relations.
    tool: search_nodes
    input_schema: { type: object, required: [query], properties: { query: { type: string } } }
