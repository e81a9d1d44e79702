# Zendesk Support: open a ticket, and change its priority.
# Written from Zendesk's documentation and from public clients. Not run against a real account: probe a sandbox first.
# An undo does not take back the mail that a trigger has sent.
#
# guard probe zendesk.yaml --action create_ticket --input '{"subject":"Probe","note":"A test of the guard.","priority":"low"}'
system: zendesk
tenants: ["${GUARD_TENANT:-acme}"]
owner: support # the team that gets this system's handoffs
base_url: ${ZENDESK_URL:-https://account.invalid}/api/v2 # ZENDESK_URL is https://SUBDOMAIN.zendesk.com
auth:
  basic: { username: "${ZENDESK_EMAIL:-unset}/token", password: "${ZENDESK_API_TOKEN:-unset}" }

objects:
  ticket:
    read: { path: &ticket "/tickets/{{ object }}" }
    version: response.body.ticket.updated_at
    fields: response.body.ticket
    stamped: [updated_at, generated_timestamp]
    link: ${ZENDESK_URL:-https://account.invalid}/agent/tickets/{{ object }}

defaults:
  outcomes:
    - { when: "response.status in [200, 201]", is: applied }
    - { when: "response.status in [401, 403]", is: denied }
    - { when: response.status == 429, is: retry }
    - { when: response.status == 404, is: conflict }
    - { when: response.status == 409 && response.body.?error == 'UpdateConflict', is: conflict, reason: &why "{{ response.body.description }}" }
    - { when: response.status == 422, is: rejected, reason: *why }
  result: { object: response.body.ticket.id, version: response.body.ticket.updated_at, fields: response.body.ticket }

actions:
  create_ticket:
    description: Open a ticket with an internal note.
    object: ticket
    scope: [subject, priority, status]
    dedupe_window: 1h # only creates take a key, and it is stored for two hours
    input_schema:
      type: object
      required: [subject, note, priority]
      additionalProperties: false
      properties:
        subject: { type: string }
        note: { type: string, minLength: 1 }
        priority: &priority { enum: [low, normal, high, urgent] }
    request:
      method: POST
      path: /tickets
      headers: { Idempotency-Key: "{{ request.uuid }}" }
      body:
        ticket:
          subject: "{{ input.subject }}"
          priority: "{{ input.priority }}"
          comment: { body: "{{ input.note }}", public: false }
          external_id: "{{ request.uuid }}" # the marker that the lookup finds
    lookup:
      returns: current
      request: { path: /tickets, query: { external_id: "{{ request.uuid }}" } }
      outcomes:
        - { when: response.status == 200 && size(response.body.tickets) == 0, is: absent }
        - { when: response.status == 200 && size(response.body.tickets) == 1, is: applied }
      result: { object: "response.body.tickets[0].id", fields: "response.body.tickets[0]" }
      matches: result.fields.external_id == request.uuid
    compensations:
      # Not a DELETE, which takes no condition. A closed ticket cannot be reopened.
      close:
        guarantee: coarse # whole seconds: only the guard's own read can notice an edit in the same second as the agent's write
        accept_risk: ${ZENDESK_ACCEPT_RISK:-} # say why that is acceptable, or else every undo waits for an owner
        ensure: current.status == 'closed' # a trigger can change what is stored
        request:
          method: PUT
          path: *ticket
          body: { ticket: { status: closed, safe_update: true, updated_stamp: "{{ version }}" } }
        lookup:
          returns: current
          request: { path: *ticket }
          outcomes:
            - { when: response.status == 200 && response.body.ticket.status == 'closed', is: applied }
            - { when: response.status == 200, is: absent }

  set_priority:
    description: Change the priority of a ticket.
    object: ticket
    target: input.ticket
    scope: [priority]
    input_schema:
      type: object
      required: [ticket, priority]
      additionalProperties: false
      properties:
        ticket: { type: integer, minimum: 1 }
        priority: *priority
    request:
      method: PUT
      path: *ticket
      body: { ticket: { priority: "{{ input.priority }}", safe_update: true, updated_stamp: "{{ version }}" } }
    compensations:
      restore:
        guarantee: coarse
        accept_risk: ${ZENDESK_ACCEPT_RISK:-}
        restores: true
        request:
          method: PUT
          path: *ticket
          body: { ticket: { priority: "{{ restore.priority }}", safe_update: true, updated_stamp: "{{ version }}" } }
        # A read that lags behind shows the old value too, with the time from before the agent's write.
        lookup:
          returns: current
          request: { path: *ticket }
          outcomes:
            - { when: response.status == 200, is: applied }
          matches: result.fields.priority == restore.priority && timestamp(result.version) > timestamp(forward.before_version)
