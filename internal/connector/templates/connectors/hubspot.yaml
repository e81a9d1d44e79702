# HubSpot CRM: contacts, companies and deals.
# Written from HubSpot's description of its API. Not run against a real account: probe a test account first.
# HubSpot checks no condition in a write, so an owner decides on every undo.
# Add a single-line text property guard_request to each object. Every write stamps it.
#
# guard probe hubspot.yaml --action create_company --input '{"fields":{"name":"Probe {unique}","city":"Cambridge"}}'
system: hubspot
tenants: ["${GUARD_TENANT:-acme}"]
owner: sales-ops # the team that gets this system's handoffs
base_url: ${HUBSPOT_URL:-https://hubspot.invalid}/crm/v3/objects # HUBSPOT_URL is https://api.hubapi.com
auth:
  bearer: ${HUBSPOT_TOKEN:-unset} # a private app's token

# An entity gives its object type as `path`. Every property is text, numbers and dates too.
entity_defaults:
  key: hs_object_id
  id: &id { type: string, pattern: "^[1-9][0-9]*$" }
  verbs: [create, update] # an archived record could not come back under its id
  stamped: [hs_lastmodifieddate, lastmodifieddate]
  vars:
    # A property is cleared with "", and an empty one may be read as null.
    blanks: "transformMap(name, value, value == null ? dyn('') : value)"
  read:
    request: { path: $(record_path), query: { properties: "{{ $(fields).join(',') }}" } }
    version: null # updatedAt also moves when HubSpot recalculates a property
    fields: response.body.properties.$(blanks)
  search: # its index lags behind writes, so a lookup that finds nothing proves nothing, and no create is sent twice
    request:
      method: POST
      path: $(path)/search
      body:
        filterGroups: [{ filters: [{ propertyName: $(field), operator: EQ, value: "{{ $(value) }}" }] }]
        properties: $(fields)
        limit: 100
    items: response.body.results.map(record, record.properties.$(blanks))
    find:
      request:
        method: POST
        path: $(path)/search
        body:
          filterGroups: >-
            {{ size($(where)) == 0 ? [] :
            [{ 'filters': $(where).transformList(name, value, { 'propertyName': name, 'operator': 'EQ', 'value': value }) }] }}
          properties: $(fields)
          limit: "{{ $(limit) }}"
    reads:
      - { path: "$(path)/{id}", query: [properties, idProperty] }
      - { path: $(path), query: [properties, limit, after] }
      - { method: POST, path: $(path)/search }
  outcomes:
    - { when: "response.status in [200, 201, 204]", is: applied }
    - { when: response.status == 404, is: conflict }
    - { when: "response.status in [400, 409]", is: rejected, reason: &why "{{ response.body.message }}" }
    - { when: "response.status in [401, 403]", is: denied, reason: *why }
    - { when: "response.status in [423, 429, 477]", is: retry } # locked, throttled, or moving between data centres
  create:
    request: { method: POST, path: $(path), body: &properties { properties: "{{ $(values).$(blanks) }}" } }
    result: # the API's description wraps the new record in `entity`, which other answers do not
      object: response.body.?entity.orValue(response.body).id
      fields: response.body.?entity.orValue(response.body).properties.$(blanks)
    marker: guard_request
    undo: { name: archive } # a DELETE moves the record to the recycling bin
  update:
    request: { method: PATCH, path: $(record_path), body: *properties }
    marker: guard_request

entities:
  contact:
    path: /contacts
    fields:
      email: &text { type: [string, "null"] }
      firstname: *text
      lastname: *text
      jobtitle: *text
      phone: *text
      hubspot_owner_id: *text

  company:
    path: /companies
    required: [name]
    fields:
      name: { type: string, minLength: 1 }
      domain: *text
      description: *text
      phone: *text
      city: *text
      hubspot_owner_id: *text

  deal:
    path: /deals
    required: [dealname, dealstage]
    immutable: [pipeline, dealstage] # set_deal_stage changes the stage
    fields:
      dealname: { type: string, minLength: 1 }
      pipeline: { type: string }
      dealstage: { type: string }
      amount: { type: [string, "null"], pattern: "^[0-9]+(\\.[0-9]+)?$" }
      closedate: { type: [string, "null"], format: date-time }
      description: *text
      hubspot_owner_id: *text
    actions:
      set_deal_stage:
        verb: update
        description: Move a deal to another stage.
        target: input.deal
        scope: [dealstage, closedate] # a closed stage can set the date, which the undo must put back too
        input_schema:
          type: object
          required: [deal, stage]
          additionalProperties: false
          properties: { deal: *id, stage: { type: string } }
        values: "{'dealstage': input.stage}"
