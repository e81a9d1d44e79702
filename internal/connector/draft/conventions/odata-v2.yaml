entity_defaults:
  record_path: "$(path)({{ object }})"
  stamped: [__metadata]
  read:
    version: null # an entity has one only where the file shows a concurrency token
    fields: response.body.d.transformMap(name, value, !(type(value) == map && '__deferred' in value), value) # without the links to other records
  search:
    request: { path: $(path), query: { $filter: "$(field) eq {{ odata($(value)) }}" } }
    items: "type(response.body.d) == list ? response.body.d : response.body.d.results"
    find: # the two patterns are those of an Edm.Int64 and an Edm.Decimal
      request:
        path: $(path)
        query:
          $top: "{{ $(limit) }}"
          $filter: >-
            {{ optional.ofNonZeroValue($(where).transformList(name, value, name + ' eq ' + (type(value) != string ? to_json(value) :
            $(formats)[?name] == optional.of('uuid') ? 'guid' + odata(value) : $(formats)[?name] == optional.of('^-?[0-9]+$') ? value + 'L' :
            $(formats)[?name] == optional.of('^-?[0-9]+([.][0-9]+)?$') ? value + 'M' : odata(value))).join(' and ')) }}
    query: [$filter, $select, $orderby, $top, $skip, $inlinecount, $skiptoken]
  create:
    request: { method: POST, path: $(path), body: "{{ $(values) }}" }
  update:
    request: { method: MERGE, path: $(record_path), headers: $(condition), body: "{{ $(values) }}" }
  delete:
    undo: { guarantee: none } # say server_rule if a create takes the id, and fails while that is in use
