# Apache CouchDB: the documents of one database for each entity.
# Run against CouchDB 3.3, on one node. In a cluster, two nodes can each take a write on the same revision; both are then
# kept, as a conflict.
#
# guard probe couchdb.yaml --action create_order --input '{"fields":{"customer":"Probe","quantity":2}}'
system: couchdb
tenants: ["${GUARD_TENANT:-acme}"]
owner: order-desk # the team that gets this system's handoffs
base_url: ${COUCHDB_URL:-https://couchdb.invalid}
auth:
  login:
    request: { path: /_session, body: { name: "${COUCHDB_USER:-unset}", password: "${COUCHDB_PASSWORD:-unset}" } }

entity_defaults:
  key: _id
  id: { type: string, pattern: "^[^_]" } # those that begin with _ are CouchDB's own
  stamped: [_rev]
  read: { version: response.body._rev }
  search:
    request: { method: POST, path: $(path)/_find, body: { selector: { $(field): "{{ $(value) }}" }, limit: 10000 } }
    items: response.body.docs
    find: { request: { method: POST, path: $(path)/_find, body: { selector: "{{ $(where) }}", limit: "{{ $(limit) }}" } } }
    reads:
      - { path: "$(path)/{id}", when: "!path.id.startsWith('_')" }
      - { method: POST, path: $(path)/_find }
  outcomes: # a 202 has not reached a quorum, so it is looked up
    - { when: "response.status in [200, 201]", is: applied }
    - { when: "response.status in [404, 409]", is: conflict, reason: &why "{{ response.body.reason }}" }
    - { when: "response.status in [400, 412, 413, 415]", is: rejected, reason: *why }
    - { when: "response.status in [401, 403]", is: denied, reason: *why }
  create:
    request: { method: PUT, path: &new "$(path)/{{ request.uuid }}", body: "{{ $(values) }}" } # the guard chooses the id, so it can look for it
    result: &acknowledged { object: response.body.id, version: response.body.rev, fields: null }
    lookup:
      returns: current
      request: { path: *new }
      outcomes: [{ when: response.status == 200, is: applied }, { when: response.status == 404, is: absent }]
      result: { object: response.body._id, fields: response.body }
  update:
    # A PUT replaces the document, so it sends all that was just read.
    request:
      method: PUT
      path: $(record_path)
      body: "{{ merge(merge(current, $(values)).transformMap(name, value, value != null || !(name in $(values)), value), {'_rev': version}) }}"
    result: *acknowledged
  delete:
    request: { method: DELETE, path: $(record_path), query: { rev: "{{ version }}" } }
    undo: # without a revision, a PUT is refused if the document is there. Attachments do not come back.
      values: restore.transformMap(name, value, name != '_attachments', value)
      request: { method: PUT, path: $(record_path), body: "{{ $(values) }}" }

entities:
  order:
    path: /orders # the database
    fields:
      customer: { type: string }
      quantity: { type: integer, minimum: 1 }
      note: { type: [string, "null"] }
      address: { type: [object, "null"] }
