entity_defaults:
  record_path: "$(path)({{ object }})"
  stamped: ["@odata.etag", "@odata.context", "@odata.metadataEtag", "@odata.id", "@odata.editLink"]
  vars: { tag: "*" } # a PATCH with no If-Match could create the record
  read: { version: null } # an entity has one only where the file shows a concurrency token
  search:
    request: { path: $(path), query: { $filter: "$(field) eq {{ odata($(value)) }}" } }
    items: response.body.value
    find:
      request:
        path: $(path)
        query:
          $top: "{{ $(limit) }}"
          $filter: >-
            {{ optional.ofNonZeroValue($(where).transformList(name, value, name + ' eq ' + (type(value) != string ? to_json(value) :
            $(formats)[?name].orValue('') in ['uuid', 'date', 'date-time'] ? value : odata(value))).join(' and ')) }}
    query: [$filter, $select, $orderby, $top, $skip, $count, $skiptoken]
  create:
    request: { method: POST, path: $(path), body: "{{ $(values) }}" }
  update:
    request: { method: PATCH, path: $(record_path), headers: { If-Match: $(tag) }, body: "{{ $(values) }}" }
  delete:
    request: { method: DELETE, path: $(record_path), headers: { If-Match: $(tag) } }
    undo: { guarantee: none } # say server_rule if a create takes the id, and fails while that is in use
