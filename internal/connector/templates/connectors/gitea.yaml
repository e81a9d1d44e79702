# Gitea: open an issue in one repository, and change its title.
# Run against Gitea 1.25, which has no version and takes no condition. So no undo is automatic: an owner sees what the
# issue is now, and decides. The guard reads it again just before it sends, and stops if anything has changed.
#
# guard probe gitea.yaml --action open_issue --input '{"title":"Probe","body":"A test of the guard."}'
system: gitea
tenants: ["${GUARD_TENANT:-acme}"]
owner: maintainers # the team that gets this system's handoffs
base_url: ${GITEA_URL:-https://gitea.invalid} # https://HOST/api/v1/repos/OWNER/REPOSITORY
auth:
  headers: { Authorization: "token ${GITEA_TOKEN:-unset}" } # an access token with the scope write:issue

objects:
  issue:
    read: { path: &issue "/issues/{{ object }}" }
    # The answer also holds whole user profiles and milestones, which change without an edit of the issue.
    fields: &fields |-
      merge(pick(response.body, ['number', 'title', 'body', 'state', 'comments', 'due_date', 'is_locked', 'updated_at']), {
        'labels': response.body.labels.map(label, label.name),
        'assignees': response.body.assignees == null ? [] : response.body.assignees.map(user, user.login),
        'milestone': response.body.milestone == null ? null : response.body.milestone.id
      })
    stamped: [updated_at]

defaults:
  outcomes:
    - { when: response.status == 201, is: applied } # a PATCH too
    - { when: "response.status in [401, 403]", is: denied }
    - { when: response.status == 404, is: conflict, reason: "the issue is gone, or the guard's user may not see it" }
    - { when: "response.status in [412, 422, 423]", is: rejected, reason: "{{ response.body.message }}" }
  result: { object: response.body.number, fields: *fields }

actions:
  open_issue:
    description: Open an issue.
    object: issue
    scope: [title, state]
    input_schema:
      type: object
      required: [title, body]
      additionalProperties: false
      properties:
        title: &title { type: string, minLength: 1, maxLength: 255 }
        body: { type: string }
    request:
      method: POST
      path: /issues
      body:
        title: "{{ input.title }}"
        body: "{{ input.body }}\n\n<!-- {{ request.uuid }} -->" # the marker that the lookup finds
    lookup:
      returns: current
      request: { path: /issues, query: { state: all, type: issues, limit: "50" } } # the newest
      outcomes:
        - { when: "response.status == 200 && response.body.exists(i, i.body.contains(request.uuid))", is: applied }
        - { when: response.status == 200, is: absent }
      result:
        object: response.body.filter(i, i.body.contains(request.uuid))[0].number
        fields: pick(response.body.filter(i, i.body.contains(request.uuid))[0], ['title', 'body', 'state'])
    compensations:
      close:
        guarantee: none
        ensure: current.state == 'closed'
        request: { method: PATCH, path: *issue, body: { state: closed } }

  set_title:
    description: Change the title of an issue.
    object: issue
    target: input.issue
    scope: [title]
    input_schema:
      type: object
      required: [issue, title]
      additionalProperties: false
      properties:
        issue: { type: integer, minimum: 1 }
        title: *title
    request: { method: PATCH, path: *issue, body: { title: "{{ input.title }}" } }
    compensations:
      restore:
        guarantee: none
        restores: true
        request: { method: PATCH, path: *issue, body: "{{ restore }}" }
