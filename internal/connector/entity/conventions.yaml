# Plain REST: what an entity is when nothing else is said.
key: id
id: { type: [string, integer], minLength: 1 }
record_path: $(path)/{{ object }}
verbs: [create, update, delete]
vars:
  marker: request.uuid
  condition: { If-Match: "{{ version }}" }
read:
  request: { path: $(record_path) }
  version: response.headers.etag
  fields: response.body
search:
  request: { path: $(path), query: { $(field): "{{ $(value) }}" } }
  items: "type(response.body) == list ? response.body : response.body.items"
  find:
    request: { path: $(path), query: { $(field): "{{ $(value) }}" } }
    # A system may ignore a parameter that it does not know. A field without a type may hold 2 where "2" was asked for.
    items: >-
      [$(where)].map(wanted, $(items).filter(item, wanted.all(name, value, name in item &&
      (item[name] == value || item[name] == to_json(value) || to_json(item[name]) == value))))[0]
outcomes:
  - &applied { when: "response.status in [200, 201, 204]", is: applied }
  - { when: "response.status in [404, 409, 410, 412]", is: conflict }
  - { when: "response.status in [400, 405, 413, 415, 422, 428]", is: rejected }
  - &denied { when: "response.status in [401, 403]", is: denied }
  - &throttled { when: response.status == 429, is: retry }
create:
  request: { method: POST, path: $(path), headers: { Idempotency-Key: "{{ request.uuid }}" }, body: "{{ $(values) }}" }
  outcomes:
    - *applied
    - { when: "response.status in [400, 404, 405, 409, 412, 413, 415, 422]", is: rejected }
    - *denied
    - *throttled
update:
  request: { method: PATCH, path: $(record_path), headers: $(condition), body: "{{ $(values) }}" }
delete:
  request: { method: DELETE, path: $(record_path), headers: $(condition) }
