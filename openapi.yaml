openapi: 3.0.3
info:
  title: Guard
  version: 1.0.0
  description: |
    Guard takes back an AI agent's writes to CRM and ERP systems without destroying anyone else's work.

    Errors are RFC 9457 problems. What a caller may not read is a 404. `GET /healthz`, `/readyz`, `/metrics`
    and `/openapi.yaml` need no token.
servers:
  - url: /
security:
  - bearer: []
tags:
  - { name: actions, description: Forward writes and their evidence. }
  - { name: intents, description: Requests to undo one action. }
  - { name: tasks, description: The actions of one piece of agent work. }
  - { name: batches, description: Undo by agent and time window. }
  - { name: handoffs, description: Work for a person. }
  - { name: events, description: Append-only history. }
  - { name: erasures, description: Removing one record's values from the guard. }
  - { name: access, description: Grants and suspensions. For members of the admin group. }
paths:
  /v1/actions:
    post:
      operationId: createAction
      tags: [actions]
      summary: Execute, announce or report a write
      description: |
        The action's id is the `Idempotency-Key`. 201 means settled, not succeeded: read `state`.
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/Prefer'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/ActionRequest' }
      responses:
        '201': { $ref: '#/components/responses/ActionStarted' }
        '202': { $ref: '#/components/responses/ActionStarted' }
        default: { $ref: '#/components/responses/Error' }
    get:
      operationId: listActions
      tags: [actions]
      summary: List actions, newest first
      parameters:
        - $ref: '#/components/parameters/TaskFilter'
        - $ref: '#/components/parameters/SystemFilter'
        - $ref: '#/components/parameters/ObjectFilter'
        - { name: state, in: query, description: Only this state., schema: { $ref: '#/components/schemas/State' } }
        - $ref: '#/components/parameters/Cursor'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/OnBehalfOfFilter'
        - $ref: '#/components/parameters/MetadataFilter'
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/ActionList' }
        default: { $ref: '#/components/responses/Error' }
  /v1/actions/bulk:
    post:
      operationId: createActions
      tags: [actions]
      summary: Execute, announce or report up to 1,000 writes of one task
      description: |
        All are recorded, or none if one is refused. Each is then an action with its own evidence, result and undo.
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/Prefer'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/BulkRequest' }
      responses:
        '201': { $ref: '#/components/responses/ActionsStarted' }
        '202': { $ref: '#/components/responses/ActionsStarted' }
        default: { $ref: '#/components/responses/Error' }
  /v1/actions/{id}:
    get:
      operationId: getAction
      tags: [actions]
      summary: Read an action
      parameters:
        - $ref: '#/components/parameters/ID'
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Action' }
        default: { $ref: '#/components/responses/Error' }
  /v1/actions/{id}/evidence:
    put:
      operationId: putEvidence
      tags: [actions]
      summary: Say how an announced write went
      description: |
        Send what the system answered, or `not_sent: true`. The guard checks either against the system's lookup.
      parameters:
        - $ref: '#/components/parameters/ID'
        - $ref: '#/components/parameters/Prefer'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/EvidenceReport' }
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Action' }
        default: { $ref: '#/components/responses/Error' }
  /v1/changes:
    get:
      operationId: listChanges
      tags: [actions]
      summary: List what agents did to records, newest first
      description: |
        One item for each action, with its old and new values and what has become of it. It reads no system.
      parameters:
        - $ref: '#/components/parameters/ObjectFilter'
        - $ref: '#/components/parameters/SystemFilter'
        - $ref: '#/components/parameters/TaskFilter'
        - { name: agent, in: query, description: Only what this subject asked for., schema: { type: string } }
        - { name: since, in: query, description: Only what was recorded at or after this time., schema: { type: string, format: date-time } }
        - { name: until, in: query, description: Only what was recorded at or before this time., schema: { type: string, format: date-time } }
        - $ref: '#/components/parameters/Cursor'
        - $ref: '#/components/parameters/Limit'
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/ChangeList' }
        default: { $ref: '#/components/responses/Error' }
  /v1/intents:
    post:
      operationId: createIntent
      tags: [intents]
      summary: Ask to undo one action
      description: |
        The intent's id is the `Idempotency-Key`, and must differ from every action's id.
        A second intent for one action is 409, and the problem names the first.
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/Prefer'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/IntentRequest' }
      responses:
        '201': { $ref: '#/components/responses/IntentStarted' }
        '202': { $ref: '#/components/responses/IntentStarted' }
        default: { $ref: '#/components/responses/Error' }
    get:
      operationId: listIntents
      tags: [intents]
      summary: List intents, newest first
      parameters:
        - $ref: '#/components/parameters/TaskFilter'
        - { name: state, in: query, description: Only this state., schema: { $ref: '#/components/schemas/State' } }
        - $ref: '#/components/parameters/Cursor'
        - $ref: '#/components/parameters/Limit'
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/IntentList' }
        default: { $ref: '#/components/responses/Error' }
  /v1/intents/{id}:
    get:
      operationId: getIntent
      tags: [intents]
      summary: Read an intent
      parameters:
        - $ref: '#/components/parameters/ID'
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Intent' }
        default: { $ref: '#/components/responses/Error' }
  /v1/intents/{id}/withdrawal:
    post:
      operationId: withdrawIntent
      tags: [intents]
      summary: Withdraw an undo that still waits for its turn
      description: |
        The intent ends `failed` with `withdrawn: true`, and its action stands as before. It takes `resolve`, or the intent's requester if nobody else has asked for the same.
        409 once it has started, or while its whole task is being undone. A repeat changes nothing, so it takes no key.
      parameters:
        - $ref: '#/components/parameters/ID'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/WithdrawalRequest' }
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Intent' }
        default: { $ref: '#/components/responses/Error' }
  /v1/tasks:
    get:
      operationId: listTasks
      tags: [tasks]
      summary: List tasks, newest first
      description: |
        Listed tasks have `counts` but no `items`.
      parameters:
        - $ref: '#/components/parameters/TaskFilter'
        - $ref: '#/components/parameters/SystemFilter'
        - $ref: '#/components/parameters/ObjectFilter'
        - { name: state, in: query, description: Only this state., schema: { $ref: '#/components/schemas/TaskState' } }
        - $ref: '#/components/parameters/Cursor'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/OnBehalfOfFilter'
        - $ref: '#/components/parameters/MetadataFilter'
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/TaskList' }
        default: { $ref: '#/components/responses/Error' }
  /v1/tasks/{id}:
    get:
      operationId: getTask
      tags: [tasks]
      summary: Read a task, with a result for each action
      parameters:
        - $ref: '#/components/parameters/ID'
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Task' }
        default: { $ref: '#/components/responses/Error' }
  /v1/tasks/{id}/compensation/preview:
    get:
      operationId: previewCompensation
      tags: [tasks]
      summary: See what undoing a task would do
      description: |
        Reads each record from its system and writes nothing.
      parameters:
        - $ref: '#/components/parameters/ID'
        - { name: actions, in: query, description: Preview only these actions. Repeat the parameter for each., schema: { type: array, items: { type: string } } }
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Preview' }
        default: { $ref: '#/components/responses/Error' }
  /v1/tasks/{id}/compensation:
    post:
      operationId: compensateTask
      tags: [tasks]
      summary: Undo a task, or some of its actions
      parameters:
        - $ref: '#/components/parameters/ID'
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/Prefer'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/CompensationRequest' }
      responses:
        '201': { $ref: '#/components/responses/TaskStarted' }
        '202': { $ref: '#/components/responses/TaskStarted' }
        default: { $ref: '#/components/responses/Error' }
  /v1/tasks/{id}/completion:
    post:
      operationId: completeTask
      tags: [tasks]
      summary: Declare that a task's work stands
      description: |
        Sends the task's held actions in order, and waits for them as `Prefer` says. A repeat sends nothing twice.
        409 while anything is unsettled or waits for approval. Undoing a completed task takes the `resolve` permission, or a grant's `undo_grace`.
      parameters:
        - $ref: '#/components/parameters/ID'
      responses:
        '200':
          description: The task has ended.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Task' }
        '202':
          description: It is still `completing`. A held action is being sent, or has failed and waits for a person.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Task' }
        default: { $ref: '#/components/responses/Error' }
  /v1/sagas:
    post:
      operationId: startSaga
      tags: [tasks]
      summary: Start a saga as a new task
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/Prefer'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/SagaRequest' }
      responses:
        '201': { $ref: '#/components/responses/TaskStarted' }
        '202': { $ref: '#/components/responses/TaskStarted' }
        default: { $ref: '#/components/responses/Error' }
  /v1/batches/preview:
    get:
      operationId: previewBatch
      tags: [batches]
      summary: See what undoing an agent's writes in a time window would do
      description: |
        It waits for the whole preview, so the window holds at most `limits.actions_per_task` actions. `POST /v1/batch-previews` takes any.
      parameters:
        - { name: agent, in: query, required: true, description: The agent's subject., schema: { type: string, minLength: 1 } }
        - { name: since, in: query, required: true, description: Start of the window., schema: { type: string, format: date-time } }
        - { name: until, in: query, description: End of the window. Defaults to now., schema: { type: string, format: date-time } }
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/BatchPreview' }
        default: { $ref: '#/components/responses/Error' }
  /v1/batch-previews:
    post:
      operationId: createPreviewJob
      tags: [batches]
      summary: Start a preview of undoing an agent's writes in a time window of any size
      description: Needs `resolve`. It changes nothing in a business system, and is kept for a day.
      parameters:
        - $ref: '#/components/parameters/Prefer'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/PreviewJobRequest' }
      responses:
        '201': { $ref: '#/components/responses/PreviewJobRead' }
        '202': { $ref: '#/components/responses/PreviewJobRead' }
        default: { $ref: '#/components/responses/Error' }
  /v1/batch-previews/{id}:
    get:
      operationId: getPreviewJob
      tags: [batches]
      summary: Read the progress of one's own preview
      parameters:
        - $ref: '#/components/parameters/ID'
      responses:
        '200': { $ref: '#/components/responses/PreviewJobRead' }
        default: { $ref: '#/components/responses/Error' }
    delete:
      operationId: deletePreviewJob
      tags: [batches]
      summary: End and discard one's own preview
      parameters:
        - $ref: '#/components/parameters/ID'
      responses:
        '204': { description: It is gone. }
        default: { $ref: '#/components/responses/Error' }
  /v1/batch-previews/{id}/tasks:
    get:
      operationId: listPreviewJobTasks
      tags: [batches]
      summary: List what a finished preview shows, the newest task first
      parameters:
        - $ref: '#/components/parameters/ID'
        - $ref: '#/components/parameters/Cursor'
        - $ref: '#/components/parameters/Limit'
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/PreviewList' }
        default: { $ref: '#/components/responses/Error' }
  /v1/batches:
    get:
      operationId: listBatches
      tags: [batches]
      summary: List the batches that undid an agent's writes, newest first
      parameters:
        - { name: agent, in: query, required: true, description: The agent's subject., schema: { type: string, minLength: 1 } }
        - $ref: '#/components/parameters/Cursor'
        - $ref: '#/components/parameters/Limit'
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/BatchList' }
        default: { $ref: '#/components/responses/Error' }
    post:
      operationId: createBatch
      tags: [batches]
      summary: Undo an agent's writes in a time window
      description: |
        Needs `resolve`, and the `digest` of a preview from the last day. 409 `stale_preview` if the window now has other writes.
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/Prefer'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/BatchRequest' }
      responses:
        '201': { $ref: '#/components/responses/BatchStarted' }
        '202': { $ref: '#/components/responses/BatchStarted' }
        default: { $ref: '#/components/responses/Error' }
  /v1/batches/{id}:
    get:
      operationId: getBatch
      tags: [batches]
      summary: Read a batch with its tasks
      parameters:
        - $ref: '#/components/parameters/ID'
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Batch' }
        default: { $ref: '#/components/responses/Error' }
  /v1/batches/{id}/progress:
    get:
      operationId: getBatchProgress
      tags: [batches]
      summary: Read a batch's state and counts alone, which is what to poll
      parameters:
        - $ref: '#/components/parameters/ID'
      responses:
        '200': { $ref: '#/components/responses/BatchProgressRead' }
        default: { $ref: '#/components/responses/Error' }
  /v1/batches/{id}/tasks:
    get:
      operationId: listBatchTasks
      tags: [batches]
      summary: List a batch's tasks, the newest first
      parameters:
        - $ref: '#/components/parameters/ID'
        - $ref: '#/components/parameters/Cursor'
        - $ref: '#/components/parameters/Limit'
      responses:
        '200':
          description: OK. A page leaves out the tasks that the caller may not read, so it may be short.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/BatchTaskList' }
        default: { $ref: '#/components/responses/Error' }
  /v1/batches/{id}/pause:
    post:
      operationId: pauseBatch
      tags: [batches]
      summary: Ask for no further undo until the batch is resumed
      description: Needs `resolve`. A repeat changes nothing.
      parameters:
        - $ref: '#/components/parameters/ID'
      responses:
        '200': { $ref: '#/components/responses/BatchProgressRead' }
        default: { $ref: '#/components/responses/Error' }
  /v1/batches/{id}/resume:
    post:
      operationId: resumeBatch
      tags: [batches]
      summary: Let a paused batch go on
      description: Needs `resolve`. A repeat changes nothing.
      parameters:
        - $ref: '#/components/parameters/ID'
      responses:
        '200': { $ref: '#/components/responses/BatchProgressRead' }
        default: { $ref: '#/components/responses/Error' }
  /v1/batches/{id}/stop:
    post:
      operationId: stopBatch
      tags: [batches]
      summary: Ask for no further undo, for good
      description: Needs `resolve`. A repeat changes nothing.
      parameters:
        - $ref: '#/components/parameters/ID'
      responses:
        '200': { $ref: '#/components/responses/BatchProgressRead' }
        default: { $ref: '#/components/responses/Error' }
  /v1/batches/{id}/account:
    get:
      operationId: getBatchAccount
      tags: [batches]
      summary: Export what became of each write of a batch, as CSV
      parameters:
        - $ref: '#/components/parameters/ID'
      responses:
        '200':
          description: UTF-8 with a byte order mark. A spreadsheet reads every cell as text.
          content:
            text/csv:
              schema: { type: string }
        default: { $ref: '#/components/responses/Error' }
  /v1/agents/{id}:
    get:
      operationId: getAgent
      tags: [batches]
      summary: Read an agent's suspension, and how much of its limits it has used
      parameters:
        - $ref: '#/components/parameters/ID'
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Agent' }
        default: { $ref: '#/components/responses/Error' }
  /v1/handoffs:
    get:
      operationId: listHandoffs
      tags: [handoffs]
      summary: List handoffs, newest first
      description: |
        Listed handoffs leave out the task's `done`, `unknown` and `paused` items.
      parameters:
        - $ref: '#/components/parameters/TaskFilter'
        - { name: state, in: query, description: Only this state., schema: { $ref: '#/components/schemas/HandoffState' } }
        - { name: kind, in: query, description: Only this kind., schema: { $ref: '#/components/schemas/HandoffKind' } }
        - { name: owner, in: query, description: Only these teams., schema: { type: array, items: { type: string } } }
        - { name: team, in: query, description: Only those that these teams own or that were escalated to them., schema: { type: array, items: { type: string } } }
        - { name: assignee, in: query, description: Only those this subject holds., schema: { type: string } }
        - { name: system, in: query, description: Only this system., schema: { type: string } }
        - { name: search, in: query, description: Only those whose task or object has this id., schema: { type: string } }
        - { name: overdue, in: query, description: Only open handoffs past their next check., schema: { type: boolean } }
        - $ref: '#/components/parameters/Cursor'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/OnBehalfOfFilter'
        - $ref: '#/components/parameters/MetadataFilter'
        - { name: order, in: query, description: 'Which time sorts the list. `closed` lists only closed handoffs.', schema: { $ref: '#/components/schemas/HandoffOrder' } }
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/HandoffList' }
        default: { $ref: '#/components/responses/Error' }
  /v1/handoffs/redrive:
    post:
      operationId: redriveHandoffs
      tags: [handoffs]
      summary: Redrive many handoffs
      description: |
        Decides `redrive` on the `handoffs` named, or on one page of those that match `filter`, each as its own resolution would be.
        One that is refused does not stop the rest. It does not wait for the sends. A repeat redrives nothing twice, so it takes no key.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/RedriveRequest' }
      responses:
        '200':
          description: What became of each handoff.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/RedriveList' }
        default: { $ref: '#/components/responses/Error' }
  /v1/handoffs/resolutions:
    post:
      operationId: resolveHandoffs
      tags: [handoffs]
      summary: Take one decision on many handoffs
      description: |
        Decides `keep`, `new_intent` or `redrive` on each, as its own resolution would be, and only if it is still as its `etag` shows it.
        One that is refused does not stop the rest. It does not wait for the sends. A repeat decides nothing twice, so it takes no key.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/BulkResolutionRequest' }
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/BulkResolutionList' }
        default: { $ref: '#/components/responses/Error' }
  /v1/handoffs/{id}:
    get:
      operationId: getHandoff
      tags: [handoffs]
      summary: Read a handoff's whole package
      parameters:
        - $ref: '#/components/parameters/ID'
      responses:
        '200': { $ref: '#/components/responses/HandoffRead' }
        default: { $ref: '#/components/responses/Error' }
    patch:
      operationId: updateHandoff
      tags: [handoffs]
      summary: Reassign or reschedule a handoff
      parameters:
        - $ref: '#/components/parameters/ID'
        - $ref: '#/components/parameters/IfMatch'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/HandoffUpdate' }
      responses:
        '200': { $ref: '#/components/responses/HandoffRead' }
        default: { $ref: '#/components/responses/Error' }
  /v1/handoffs/{id}/claim:
    post:
      operationId: claimHandoff
      tags: [handoffs]
      summary: Take a handoff
      description: |
        409 if somebody else holds it; reassign it instead.
      parameters:
        - $ref: '#/components/parameters/ID'
      responses:
        '200': { $ref: '#/components/responses/HandoffRead' }
        default: { $ref: '#/components/responses/Error' }
  /v1/handoffs/{id}/notes:
    post:
      operationId: addNote
      tags: [handoffs]
      summary: Add a note
      parameters:
        - $ref: '#/components/parameters/ID'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/NoteRequest' }
      responses:
        '200': { $ref: '#/components/responses/HandoffRead' }
        default: { $ref: '#/components/responses/Error' }
  /v1/handoffs/{id}/refresh:
    post:
      operationId: refreshHandoff
      tags: [handoffs]
      summary: Read the record again
      description: |
        For a group, it reads its members' records.
      parameters:
        - $ref: '#/components/parameters/ID'
      responses:
        '200': { $ref: '#/components/responses/HandoffRead' }
        default: { $ref: '#/components/responses/Error' }
  /v1/handoffs/{id}/resolution:
    post:
      operationId: resolveHandoff
      tags: [handoffs]
      summary: Decide a handoff
      description: |
        Needs the handoff's ETag in `If-Match`: 428 without it, 412 if the handoff has changed.
        Waits for the work that the decision starts.
      parameters:
        - $ref: '#/components/parameters/ID'
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/OptionalIdempotencyKey'
        - $ref: '#/components/parameters/Prefer'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/ResolutionRequest' }
      responses:
        '200': { $ref: '#/components/responses/HandoffRead' }
        default: { $ref: '#/components/responses/Error' }
  /v1/events:
    get:
      operationId: listEvents
      tags: [events]
      summary: Follow the history, oldest first
      description: |
        `next_cursor` is always set: keep it and ask again. The feed never skips an event that commits late.
      parameters:
        - $ref: '#/components/parameters/TaskFilter'
        - { name: type, in: query, description: Only this event type., schema: { type: string } }
        - $ref: '#/components/parameters/Cursor'
        - $ref: '#/components/parameters/Limit'
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/EventList' }
        default: { $ref: '#/components/responses/Error' }
  /v1/erasures/preview:
    get:
      operationId: previewErasure
      tags: [erasures]
      summary: See what erasing a record would remove
      description: |
        Needs `erase` on the system. It changes nothing, and shows no value.
      parameters:
        - { name: system, in: query, required: true, description: The record's system., schema: { type: string, minLength: 1 } }
        - { name: object, in: query, description: The record's id., schema: { type: string } }
        - { name: kinds, in: query, description: 'Its kind, if records of several kinds have the id.', schema: { type: array, maxItems: 100, items: { type: string, minLength: 1 } } }
        - { name: actions, in: query, description: 'Further actions, such as a create that failed before it had an id.', schema: { type: array, maxItems: 100, items: { type: string, minLength: 1 } } }
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Erasure' }
        default: { $ref: '#/components/responses/Error' }
  /v1/erasures:
    post:
      operationId: eraseRecord
      tags: [erasures]
      summary: Remove a record's values from the guard
      description: |
        Needs `erase` on the system. The record's actions can then no longer be undone. Ids, states and times stay.
        It answers 409 while work on the record is unsettled, and 404 if the guard holds nothing of it. A repeat is safe,
        and finishes an erasure that was cut short.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/ErasureRequest' }
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Erasure' }
        default: { $ref: '#/components/responses/Error' }
  /v1/grants:
    get:
      operationId: listGrants
      tags: [access]
      summary: List the tenant's grants
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/GrantList' }
        default: { $ref: '#/components/responses/Error' }
  /v1/grants/{id}:
    get:
      operationId: getGrant
      tags: [access]
      summary: Read a grant
      parameters:
        - $ref: '#/components/parameters/ID'
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Grant' }
        default: { $ref: '#/components/responses/Error' }
    put:
      operationId: putGrant
      tags: [access]
      summary: Create or replace a grant
      parameters:
        - $ref: '#/components/parameters/ID'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/Grant' }
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Grant' }
        default: { $ref: '#/components/responses/Error' }
    delete:
      operationId: deleteGrant
      tags: [access]
      summary: Withdraw a grant
      description: |
        Takes effect before the next send, on every replica.
      parameters:
        - $ref: '#/components/parameters/ID'
      responses:
        '204': { description: Done. }
        default: { $ref: '#/components/responses/Error' }
  /v1/suspensions:
    get:
      operationId: listSuspensions
      tags: [access]
      summary: List suspended subjects
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/SuspensionList' }
        default: { $ref: '#/components/responses/Error' }
  /v1/suspensions/{id}:
    put:
      operationId: putSuspension
      tags: [access]
      summary: Take every permission from a subject
      description: |
        `id` is the subject.
      parameters:
        - $ref: '#/components/parameters/ID'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/SuspensionRequest' }
      responses:
        '200':
          description: OK.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Suspension' }
        default: { $ref: '#/components/responses/Error' }
    delete:
      operationId: deleteSuspension
      tags: [access]
      summary: Lift a suspension
      parameters:
        - $ref: '#/components/parameters/ID'
      responses:
        '204': { description: Done. }
        default: { $ref: '#/components/responses/Error' }
components:
  securitySchemes:
    bearer: { type: http, scheme: bearer, bearerFormat: JWT }
  parameters:
    ID: { name: id, in: path, required: true, schema: { type: string, minLength: 1 } }
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      required: true
      description: Quoted or bare. A repeat gets the same resource; reuse with other parameters is 422.
      schema: { type: string }
      example: reserve-T-71
    OptionalIdempotencyKey:
      name: Idempotency-Key
      in: header
      description: Makes a repeat of a decision that was taken succeed instead of getting 412.
      schema: { type: string }
    Prefer:
      name: Prefer
      in: header
      description: '`wait=N` waits up to N seconds for a result (default 10, at most 60). `respond-async` does not wait.'
      schema: { type: string }
    IfMatch: { name: If-Match, in: header, description: The handoff's ETag., schema: { type: string } }
    TaskFilter: { name: task, in: query, description: Only this task., schema: { type: string } }
    SystemFilter: { name: system, in: query, description: Only what wrote to this system., schema: { type: string } }
    ObjectFilter: { name: object, in: query, description: Only what wrote to the record with this id., schema: { type: string } }
    OnBehalfOfFilter: { name: on_behalf_of, in: query, description: Only what was done on this person's behalf., schema: { type: string } }
    MetadataFilter:
      name: metadata
      in: query
      description: Only what has this metadata, as `KEY=VALUE`. Repeat the parameter to ask for several.
      schema: { type: array, maxItems: 16, items: { type: string } }
    Cursor: { name: cursor, in: query, description: The previous page's `next_cursor`., schema: { type: string } }
    Limit: { name: limit, in: query, description: Items a page; at most 200 unless configured. Omitted or 0 gives 50., schema: { type: integer, minimum: 0 } }
  headers:
    Replayed: { description: '`true` when the key was seen before.', schema: { type: string, x-go-type-skip-optional-pointer: false } }
  responses:
    Error:
      description: The request was refused. 429 and 503 carry `Retry-After`; repeat those with the same key.
      content:
        application/problem+json:
          schema: { $ref: '#/components/schemas/Problem' }
    HandoffRead:
      description: The handoff.
      headers:
        ETag: { required: true, schema: { type: string } }
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Handoff' }
    ActionStarted:
      description: 201 when settled, 202 while it is `held`, `pending` or `unknown`.
      headers:
        Idempotent-Replayed: { $ref: '#/components/headers/Replayed' }
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Action' }
    ActionsStarted:
      description: 201 when all are settled, 202 while any is `held`, `pending` or `unknown`.
      headers:
        Idempotent-Replayed: { $ref: '#/components/headers/Replayed' }
      content:
        application/json:
          schema: { $ref: '#/components/schemas/BulkResult' }
    IntentStarted:
      description: 201 when settled, 202 while anything is `pending` or `unknown`.
      headers:
        Idempotent-Replayed: { $ref: '#/components/headers/Replayed' }
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Intent' }
    TaskStarted:
      description: 201 when settled, 202 while anything is `pending` or `unknown`.
      headers:
        Idempotent-Replayed: { $ref: '#/components/headers/Replayed' }
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Task' }
    BatchProgressRead:
      description: The batch as it stands.
      content:
        application/json:
          schema: { $ref: '#/components/schemas/BatchProgress' }
    PreviewJobRead:
      description: The preview. Its start answers 202 while it is `running`.
      content:
        application/json:
          schema: { $ref: '#/components/schemas/PreviewJob' }
    BatchStarted:
      description: 201 when settled, 202 while anything is `pending` or `unknown`.
      headers:
        Idempotent-Replayed: { $ref: '#/components/headers/Replayed' }
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Batch' }
  schemas:
    JSON:
      description: Any JSON value. Numbers keep every digit.
      nullable: true
      x-go-type: json.RawMessage
    Input:
      description: Checked against the connector's `input_schema`.
      type: object
      additionalProperties: true
      x-go-type: json.RawMessage
    Fields:
      description: A record's values, as the system's own JSON.
      type: object
      additionalProperties: true
      x-go-type: map[string]json.RawMessage
    Reason: { type: string, minLength: 1, maxLength: 4000, description: 'Why, in words for a person.' }
    Metadata:
      description: Such as a run's id or a link to the conversation. It is the caller's word. A key has up to 64 letters, digits, `_`, `.` and `-`.
      type: object
      maxProperties: 16
      additionalProperties: { type: string, maxLength: 1024 }
      x-go-type: map[string]string
    OnBehalfOf: { type: string, description: The person whom the agent acts for. It is the caller's word., x-go-type: string }
    NextCursor: { type: string, nullable: true, description: Null on the last page., x-go-type: '*string' }
    UnreadableTasks:
      description: Tasks with items that belong on this page, but that this replica cannot read.
      type: array
      items: { type: string }
    State:
      type: string
      enum: [pending, unknown, succeeded, conflict, denied, failed, manual, skipped, incomplete, held]
    TaskState:
      type: string
      enum: [open, completed, compensating, partial, compensated, resolved]
    Mode: { type: string, enum: [execute, announce, report] }
    Source:
      description: |
        `observed`: the guard made the write. `read_back`: it also read the version straight afterwards. `verified`: the system's lookup confirmed it. `reported`: only the
        agent says so. `owner`: given with a decision. `unpinned` (for `before` only): read, but the write was not conditional on the read.
      type: string
      enum: [observed, verified, reported, owner, unpinned, read_back]
    HandoffKind:
      description: |
        The state of the write that needs a person, or one of these. `partial`: the group of a task's handoffs. `outage`: a system has been
        down for long; it closes by itself when the system answers again. `unreadable`: a task's stored records cannot be read or worked on.
        `approval`: an action is held until somebody approves it.
      type: string
      enum: [conflict, unknown, denied, failed, manual, partial, incomplete, outage, unreadable, approval]
    ControlCause:
      description: '`held_failed`: a held action was not written when its task completed. `uncontrolled`: an agent itself made a write that would have been held.'
      type: string
      enum: [held_failed, uncontrolled]
    HandoffOrder: { type: string, enum: [opened, closed] }
    HandoffState: { type: string, enum: [open, closed] }
    Decision:
      type: string
      enum: [keep, handled_outside, new_intent, confirm_applied, confirm_not_applied, redrive, approve, reject]
    Remaining:
      description: What becomes of the undos that are paused behind a kept item, or of the held actions behind one that failed.
      type: string
      enum: [continue, keep]
    Permission: { type: string, enum: [read, act, compensate, resolve, erase] }
    Reach: { type: string, enum: [own, any, group], description: '`group` covers the tasks that members of the principal made.' }
    HeldFor: { type: string, enum: [completion, approval, dependency], description: What a `held` action waits for. }
    Approval:
      type: object
      x-go-type-skip-optional-pointer: false
      required: [by, expires_at]
      properties:
        by: { type: string, description: The team whose member must approve. }
        expires_at: { type: string, format: date-time, description: 'Nothing is sent after this, approved or not.' }
        approved_by: { type: string }
        approved_at: { type: string, format: date-time }
        version: { type: string, description: The version of the record that an approved update may change. }
    Problem:
      type: object
      x-go-type-skip-optional-pointer: false
      required: [type, title, status, code, detail]
      properties:
        type: { type: string }
        title: { type: string }
        status: { type: integer }
        code: { type: string, description: A stable name for the cause. }
        detail: { type: string }
        field: { type: string, description: The parameter or body field at fault. }
        remedy: { type: string }
        intent: { type: string, description: The intent that the refusal is about. }
        handoff: { type: string }
        empty:
          description: On the 404 of a task's undo or completion. Nothing is recorded under the id for the caller, so a rollback has nothing to do.
          type: boolean
      example:
        type: about:blank
        title: Conflict
        status: 409
        code: intent_exists
        detail: Action "reserve-T-71" already has intent "undo-T-71", which is conflict.
        remedy: Read that intent. Do not ask again under another key.
        intent: undo-T-71
    ActionRequest:
      type: object
      additionalProperties: false
      required: [task, step, type]
      properties:
        task: { type: string, minLength: 1 }
        step: { type: string, minLength: 1, description: A name for this write within the task. }
        type: { type: string, minLength: 1, description: '`system.action`.' }
        input: { $ref: '#/components/schemas/Input' }
        mode: { $ref: '#/components/schemas/Mode' }
        evidence: { $ref: '#/components/schemas/EvidenceReport' }
        expected_version: { type: string, minLength: 1, description: For an executed update. The action is `conflict` if the record has another. }
        depends_on:
          description: The actions this one builds on. Omitted, it is undone before all earlier actions; `[]` makes it independent.
          type: array
          items: { type: string }
          x-go-type-skip-optional-pointer: false
        undo_after:
          description: Earlier actions that must be undone before this one. Replaces the default order.
          type: array
          items: { type: string }
        metadata: { $ref: '#/components/schemas/Metadata' }
        on_behalf_of: { $ref: '#/components/schemas/OnBehalfOf' }
      example: { task: T-71, step: reserve, type: inventory.reserve, input: { qty: 2 } }
    BulkRequest:
      type: object
      additionalProperties: false
      required: [task, actions]
      properties:
        task: { type: string, minLength: 1 }
        depends_on:
          description: For the actions that give none. Omitted, they are undone before the task's earlier actions, and side by side.
          type: array
          items: { type: string }
          x-go-type-skip-optional-pointer: false
        actions: { type: array, minItems: 1, maxItems: 1000, items: { $ref: '#/components/schemas/BulkAction' } }
        metadata: { $ref: '#/components/schemas/Metadata' }
        on_behalf_of: { $ref: '#/components/schemas/OnBehalfOf' }
      example:
        task: T-72
        actions:
          - { step: reserve, type: inventory.reserve, input: { qty: 2 } }
          - { step: reserve, type: inventory.reserve, input: { qty: 5 } }
    BulkAction:
      description: As `ActionRequest`, with an id in place of the task. Its `metadata` and `on_behalf_of` replace the request's.
      type: object
      additionalProperties: false
      required: [step, type]
      properties:
        id: { type: string, minLength: 1, description: 'Defaults to the `Idempotency-Key` with `-1`, `-2` and so on.' }
        step: { type: string, minLength: 1 }
        type: { type: string, minLength: 1 }
        input: { $ref: '#/components/schemas/Input' }
        mode: { $ref: '#/components/schemas/Mode' }
        evidence: { $ref: '#/components/schemas/EvidenceReport' }
        expected_version: { type: string, minLength: 1 }
        depends_on: { type: array, items: { type: string }, x-go-type-skip-optional-pointer: false }
        undo_after: { type: array, items: { type: string } }
        metadata: { $ref: '#/components/schemas/Metadata' }
        on_behalf_of: { $ref: '#/components/schemas/OnBehalfOf' }
    BulkResult:
      type: object
      required: [task, items]
      properties:
        task: { type: string }
        items: { type: array, items: { $ref: '#/components/schemas/Action' }, description: In the order of the request. }
    EvidenceReport:
      type: object
      additionalProperties: false
      x-go-type-skip-optional-pointer: false
      properties:
        object: { type: string, minLength: 1, maxLength: 2048 }
        version: { type: string, minLength: 1, maxLength: 2048, description: 'The version after the write, byte for byte.' }
        written: { $ref: '#/components/schemas/Fields' }
        before: { $ref: '#/components/schemas/Fields' }
        before_version: { type: string, minLength: 1, maxLength: 2048 }
        receipt: { $ref: '#/components/schemas/JSON' }
        not_sent: { type: boolean, description: The announced write never left the agent. }
      example: { object: RES-71, version: '"res-v18"', written: { qty: 2, state: reserved } }
    Receipt:
      description: The system's answer, without credentials or redacted fields.
      type: object
      x-go-type-skip-optional-pointer: false
      properties:
        status: { type: integer, description: Absent when the agent supplied the receipt. }
        headers: { type: object, additionalProperties: { type: string } }
        body: { $ref: '#/components/schemas/JSON' }
        text: { type: boolean, description: The body was not JSON; `body` is its text. }
        truncated: { type: boolean }
    Evidence:
      type: object
      x-go-type-skip-optional-pointer: false
      required: [source]
      properties:
        object: { type: string }
        version: { type: string }
        written: { $ref: '#/components/schemas/Fields' }
        before: { $ref: '#/components/schemas/Fields' }
        before_version: { type: string }
        before_source: { $ref: '#/components/schemas/Source' }
        receipt: { $ref: '#/components/schemas/Receipt' }
        source: { $ref: '#/components/schemas/Source' }
        absent: { type: array, items: { type: string }, description: The action's fields that the record did not have before. `before` shows them as null. }
        parts: { $ref: '#/components/schemas/Fields' }
        no_version: { type: string, description: Why there is no `version`. }
        doubt: { type: string, description: Why this evidence cannot be relied on. }
    Attempt:
      type: object
      required: [number, sent_at]
      properties:
        number: { type: integer }
        sent_at: { type: string, format: date-time }
        outcome: { type: string, description: Absent while in flight. }
        status: { type: integer }
        reason: { type: string }
    Action:
      type: object
      x-go-type-skip-optional-pointer: false
      required: [id, task, step, type, system, mode, state, next, requester, attempts, created_at]
      properties:
        id: { type: string }
        task: { type: string }
        step: { type: string }
        type: { type: string }
        system: { type: string }
        mode: { $ref: '#/components/schemas/Mode' }
        state: { $ref: '#/components/schemas/State' }
        reason: { type: string, description: Why it is in this state. }
        next: { type: string, description: What the agent should and should not do now. }
        handoff: { type: string }
        intent: { type: string, description: The action's current intent. }
        requester: { type: string }
        input: { $ref: '#/components/schemas/Input' }
        depends_on: { type: array, items: { type: string }, x-go-type-skip-optional-pointer: false }
        undo_after: { type: array, items: { type: string } }
        evidence: { $ref: '#/components/schemas/Evidence' }
        differs: { type: array, items: { type: string }, description: The fields that the system did not store as asked. `evidence.written` has what it stored. }
        receipt: { $ref: '#/components/schemas/Receipt' }
        attempts: { type: array, items: { $ref: '#/components/schemas/Attempt' } }
        created_at: { type: string, format: date-time }
        settled_at: { type: string, format: date-time }
        undone: { type: boolean, description: 'The write was made and has since been taken back. `state` stays `succeeded`.' }
        held_for: { $ref: '#/components/schemas/HeldFor' }
        approval: { $ref: '#/components/schemas/Approval' }
        metadata: { $ref: '#/components/schemas/Metadata' }
        on_behalf_of: { $ref: '#/components/schemas/OnBehalfOf' }
        erased_at: { type: string, format: date-time, description: When its record's values were removed. It can no longer be undone. }
      example:
        id: reserve-T-71
        task: T-71
        step: reserve
        type: inventory.reserve
        system: inventory
        mode: execute
        state: succeeded
        next: The write is done and recorded. Do not repeat it.
        requester: agent-1
        input: { qty: 2 }
        evidence: { object: RES-71, version: '"res-v18"', written: { qty: 2, state: reserved }, source: observed }
        attempts: [{ number: 1, sent_at: '2026-01-05T14:00:00Z', outcome: applied, status: 201 }]
        created_at: '2026-01-05T14:00:00Z'
    IntentRequest:
      type: object
      additionalProperties: false
      required: [action, reason]
      properties:
        action: { type: string, minLength: 1 }
        reason: { $ref: '#/components/schemas/Reason' }
        compensation: { type: string, minLength: 1, description: Defaults to the action's first. }
        input: { $ref: '#/components/schemas/Input' }
      example: { action: reserve-T-71, reason: The delivery could not be booked. }
    Condition:
      description: What the system must find for the undo to apply.
      type: object
      x-go-type-skip-optional-pointer: false
      required: [object]
      properties:
        object: { type: string }
        version: { type: string }
        source: { type: string, description: 'Where the version came from: `evidence`, `chain`, `compared` or `review`.' }
        guarantee: { type: string }
        accepted_risk: { type: string, description: The connector's `accept_risk`. }
        warning: { type: string, description: Set when the system itself checks nothing. }
    FieldChange:
      description: A field that is no longer as the action left it. A value that is absent was not there.
      type: object
      required: [field]
      properties:
        field: { type: string }
        written: { $ref: '#/components/schemas/JSON' }
        current: { $ref: '#/components/schemas/JSON' }
    LaterWrite:
      description: Another task's later write to the same record. It is empty for a caller who may not read that.
      type: object
      x-go-type-skip-optional-pointer: false
      properties:
        task: { type: string }
        action: { type: string }
    Intent:
      type: object
      x-go-type-skip-optional-pointer: false
      required: [id, task, action, system, state, next, reason, requester, digest, attempts, created_at]
      properties:
        id: { type: string }
        task: { type: string }
        action: { type: string }
        system: { type: string }
        compensation: { type: string }
        input: { $ref: '#/components/schemas/Input' }
        reason: { type: string, description: Why the undo was asked for. }
        requester: { type: string }
        digest: { type: string }
        previous: { type: string, description: The intent that this one replaces. }
        state: { $ref: '#/components/schemas/State' }
        state_reason: { type: string, description: Why it is in this state. }
        next: { type: string }
        handoff: { type: string }
        decision: { $ref: '#/components/schemas/Decision' }
        waiting_for: { type: array, items: { type: string }, description: Actions that must settle or be undone first. }
        condition: { $ref: '#/components/schemas/Condition' }
        basis: { type: string, description: 'The same as `condition.source`, once the undo has been released.' }
        tolerated: { type: array, items: { $ref: '#/components/schemas/FieldChange' }, description: 'With `basis: compared`, the changes that the undo passed over.' }
        why: { type: string, description: 'With `basis: compared`, the connector''s reason for tolerating them.' }
        later_write: { $ref: '#/components/schemas/LaterWrite' }
        withdrawn: { type: boolean, description: It was withdrawn while it waited. `state_reason` says by whom and why. }
        replaced_by: { type: string, description: The intent that has taken over from this one. }
        verified:
          description: Whether the record was seen to be as the undo promised. Absent if the compensation promises nothing to check.
          type: boolean
          x-go-type-skip-optional-pointer: false
        unrestored: { type: array, items: { type: string }, description: The fields and parts that an `incomplete` undo did not bring back. }
        new_object: { type: string, description: The id under which a deleted record came back. }
        version: { type: string, description: The record's version after the undo. }
        receipt: { $ref: '#/components/schemas/Receipt' }
        attempts: { type: array, items: { $ref: '#/components/schemas/Attempt' } }
        created_at: { type: string, format: date-time }
        settled_at: { type: string, format: date-time }
        erased_at: { type: string, format: date-time, description: When its record's values were removed. }
      example:
        id: undo-T-71
        task: T-71
        action: reserve-T-71
        system: inventory
        compensation: cancel
        reason: The delivery could not be booked.
        requester: agent-1
        digest: 5f0c1c0e
        state: conflict
        next: The record has changed, so nothing was undone. Stop and tell the user.
        handoff: ho-019b8e5c
        condition: { object: RES-71, version: '"res-v18"', source: evidence, guarantee: version }
        attempts: []
        created_at: '2026-01-05T14:05:00Z'
    Result:
      description: |
        Where one action stands. `standing`: written, and nobody asked to undo it. `not_written`: provably never made.
        `paused`: its undo waits behind something that needs a person. `attention`: it has an open handoff.
        `held`: not sent yet, until the task completes or somebody approves.
      type: string
      enum: [in_progress, standing, not_written, undoing, paused, unknown, attention, undone, adjusted, kept, handled_outside, held]
    Item:
      description: One action of a task, with its undo. `resolution` is the latest decision on either.
      type: object
      required: [action, step, type, system, action_state, result]
      properties:
        action: { type: string }
        step: { type: string }
        type: { type: string }
        system: { type: string }
        object: { type: string }
        action_state: { $ref: '#/components/schemas/State' }
        intent: { type: string }
        intent_state: { $ref: '#/components/schemas/State' }
        result: { $ref: '#/components/schemas/Result' }
        differs: { type: array, items: { type: string }, description: The action's `differs`. }
        verified: { type: boolean, description: The intent's `verified`., x-go-type-skip-optional-pointer: false }
        reason: { type: string }
        handoff: { type: string }
        after: { type: array, items: { type: string }, description: The actions that are undone directly before this one. }
        waiting_for: { type: array, items: { type: string } }
        held_for: { $ref: '#/components/schemas/HeldFor' }
        resolution: { $ref: '#/components/schemas/Resolution' }
        may_undo: { type: boolean, description: When a task is read. The caller may ask to undo this action now. }
        may_withdraw: { type: boolean, description: When a task is read. The caller may withdraw its waiting `intent`. }
    WithdrawalRequest:
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        reason: { $ref: '#/components/schemas/Reason' }
      example: { reason: The later steps are to stay. }
    Change:
      description: What one action did to its record, and what has become of that.
      type: object
      required: [action, result, diff]
      properties:
        action: { $ref: '#/components/schemas/Action' }
        result: { $ref: '#/components/schemas/Result' }
        object: { type: string }
        link: { type: string, description: The record in its own system. }
        removed: { type: boolean, description: The action deletes its record. }
        diff: { type: array, items: { $ref: '#/components/schemas/FieldDiff' }, description: 'The action''s own fields, with `before` and `written`. `changed` says that these two differ.' }
        intent: { $ref: '#/components/schemas/Intent' }
        handoff: { type: string, description: The open handoff of the action or its undo. }
        resolution: { $ref: '#/components/schemas/Resolution' }
    Saga:
      type: object
      x-go-type-skip-optional-pointer: false
      required: [name]
      properties:
        name: { type: string }
        step: { type: string, description: The step it is at or stopped at. }
        deadline: { type: string, format: date-time }
    Task:
      type: object
      required: [id, state, next, owner, counts, created_at, updated_at]
      properties:
        id: { type: string }
        state: { $ref: '#/components/schemas/TaskState' }
        next: { type: string }
        handoff: { type: string }
        owner: { type: string, description: The subject that created it. }
        saga: { $ref: '#/components/schemas/Saga' }
        counts: { type: object, additionalProperties: { type: integer }, description: Items by `result`. }
        items: { type: array, items: { $ref: '#/components/schemas/Item' } }
        paused: { type: array, items: { type: string }, description: The actions whose undo is paused. }
        created_at: { type: string, format: date-time }
        updated_at: { type: string, format: date-time }
        ended_at: { type: string, format: date-time, description: 'When it became `completed`, `compensated` or `resolved`.' }
        completing: { type: boolean, description: Its completion was asked for and waits for its held actions. It takes no new write. }
        may_undo: { type: boolean, description: When a task is read. The caller may ask to undo all of it now. }
    CompensationRequest:
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        reason: { $ref: '#/components/schemas/Reason' }
        actions: { type: array, minItems: 1, items: { type: string }, description: Undo only these. }
        digest: { type: string, minLength: 1, description: A preview's digest. 409 if the task or its records have changed since. }
      example: { reason: The customer withdrew the order. }
    Outlook:
      description: What an undo is expected to come to. `unchecked` means that the record could not be read, and `refused` that a batch covers only part of a saga that has not ended.
      type: string
      enum: [undo, conflict, irreversible, manual, denied, paused, unsettled, unchecked, not_written, done, handed_off, refused]
    PreviewItem:
      type: object
      required: [action, step, type, system, outcome]
      properties:
        action: { type: string }
        step: { type: string }
        type: { type: string }
        system: { type: string }
        object: { type: string }
        compensation: { type: string }
        outcome: { $ref: '#/components/schemas/Outlook' }
        reason: { type: string }
        after: { type: array, items: { type: string } }
        expected_version: { type: string }
        current_version: { type: string }
        tolerates: { type: string, description: 'The compensation''s `tolerate` rule, in words.' }
        dropped: { type: boolean, description: 'With `not_written`: the write is held, and would be dropped unsent.' }
        asked_by: { type: string, description: 'Who asked for this undo earlier. It has waited since, and is listed even if the request does not name it.' }
        waits: { type: boolean, description: 'It would not start yet. An `outcome` other than `paused` is what would follow once it does.' }
    Preview:
      type: object
      required: [task, digest, items]
      properties:
        task: { type: string }
        digest: { type: string }
        items: { type: array, items: { $ref: '#/components/schemas/PreviewItem' }, description: In the order of undoing. }
        first:
          description: The actions that must be undone before those named, and that nobody has asked to undo. Until somebody does, the request only waits.
          type: array
          items: { type: string }
        first_unseen: { type: boolean, description: Some of those are in systems that the caller may not read. }
        releases_tasks: { type: array, items: { type: string }, description: 'Other tasks with an undo that waits for one of these, and goes on after it. Past 20 they count as unseen.' }
        releases_unseen: { type: boolean, description: 'The request also releases waiting undos, or drops held writes, that the caller may not read.' }
    SagaRequest:
      type: object
      additionalProperties: false
      required: [saga, task]
      properties:
        saga: { type: string, minLength: 1 }
        task: { type: string, minLength: 1 }
        input: { $ref: '#/components/schemas/Input' }
        metadata: { $ref: '#/components/schemas/Metadata' }
        on_behalf_of: { $ref: '#/components/schemas/OnBehalfOf' }
      example: { saga: reserve-pair, task: T-72, input: { first: 1, second: 2 } }
    BatchPreview:
      type: object
      required: [agent, since, until, digest, counts, tasks]
      properties:
        agent: { type: string }
        since: { type: string, format: date-time }
        until: { type: string, format: date-time }
        digest: { type: string }
        counts: { type: object, additionalProperties: { type: integer }, description: Items by `outcome`. }
        tasks: { type: array, items: { $ref: '#/components/schemas/Preview' } }
        unreadable: { $ref: '#/components/schemas/UnreadableTasks' }
    PreviewJobRequest:
      type: object
      additionalProperties: false
      required: [agent, since]
      properties:
        agent: { type: string, minLength: 1 }
        since: { type: string, format: date-time }
        until: { type: string, format: date-time, description: Defaults to now. }
      example: { agent: agent-1, since: '2026-01-05T14:00:00Z' }
    PreviewJobState: { type: string, enum: [running, done, failed] }
    PreviewJob:
      type: object
      required: [id, state, agent, since, until, total, tasks, previewed, expires_at]
      properties:
        id: { type: string }
        state: { $ref: '#/components/schemas/PreviewJobState' }
        agent: { type: string }
        since: { type: string, format: date-time }
        until: { type: string, format: date-time }
        total: { type: integer, description: The actions in the window. }
        tasks: { type: integer, description: The tasks that they are in. }
        previewed: { type: integer, description: How many of those have been previewed. }
        digest: { type: string, description: Set when it is `done`. It starts the batch. }
        counts: { type: object, additionalProperties: { type: integer }, description: 'Items by `outcome`, when it is `done`.' }
        unreadable: { type: integer, description: Tasks that could not be read. Their writes will not be undone. }
        failure: { type: string, description: Why it has `failed`. }
        expires_at: { type: string, format: date-time }
    PreviewList:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: '#/components/schemas/Preview' } }
        unreadable: { $ref: '#/components/schemas/UnreadableTasks' }
        next_cursor: { $ref: '#/components/schemas/NextCursor' }
    BatchControl:
      description: Absent unless somebody has paused or stopped the batch. A paused one stays `running`.
      type: string
      enum: [paused, stopped]
    BatchProgress:
      type: object
      required: [id, state, total, counts]
      properties:
        id: { type: string }
        state: { $ref: '#/components/schemas/BatchState' }
        control: { $ref: '#/components/schemas/BatchControl' }
        total: { type: integer }
        counts: { type: object, additionalProperties: { type: integer }, description: Actions by `result`. }
    BatchTaskList:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: '#/components/schemas/BatchTask' } }
        next_cursor: { $ref: '#/components/schemas/NextCursor' }
    BatchRequest:
      type: object
      additionalProperties: false
      required: [agent, since, reason, digest]
      properties:
        agent: { type: string, minLength: 1 }
        since: { type: string, format: date-time }
        until: { type: string, format: date-time }
        reason: { $ref: '#/components/schemas/Reason' }
        digest: { type: string, minLength: 1 }
      example: { agent: agent-1, since: '2026-01-05T14:00:00Z', reason: It followed a forged instruction., digest: 9a41d2 }
    BatchState: { type: string, enum: [running, partial, done] }
    Batch:
      type: object
      required: [id, state, agent, since, until, reason, requester, total, counts, tasks, created_at]
      properties:
        id: { type: string }
        state: { $ref: '#/components/schemas/BatchState' }
        agent: { type: string }
        since: { type: string, format: date-time }
        until: { type: string, format: date-time }
        reason: { type: string }
        requester: { type: string }
        total: { type: integer }
        counts: { type: object, additionalProperties: { type: integer }, description: Actions by `result`. }
        tasks: { type: array, items: { $ref: '#/components/schemas/BatchTask' } }
        created_at: { type: string, format: date-time }
        control: { $ref: '#/components/schemas/BatchControl' }
        tasks_cursor: { type: string, description: 'Set if the batch has more than `limits.actions_per_task` actions. `tasks` is then a first page, and this is the `cursor` for the rest.' }
    ListedBatch:
      type: object
      required: [id, agent, since, until, reason, requester, created_at]
      properties:
        id: { type: string }
        agent: { type: string }
        since: { type: string, format: date-time }
        until: { type: string, format: date-time }
        reason: { type: string }
        requester: { type: string }
        created_at: { type: string, format: date-time }
    Agent:
      type: object
      required: [subject, suspended, limits]
      properties:
        subject: { type: string }
        suspended: { type: boolean }
        suspended_by: { type: string, description: '`guard` if a limit caused it.' }
        suspended_at: { type: string, format: date-time }
        suspension_reason: { type: string }
        last_write_at: { type: string, format: date-time, description: Of the writes that the caller may read. }
        limits: { type: array, items: { $ref: '#/components/schemas/LimitUse' } }
    LimitUse:
      type: object
      required: [grant, limit, used, on_exceed]
      properties:
        grant: { type: string }
        systems: { type: array, items: { type: string } }
        limit: { $ref: '#/components/schemas/WriteLimit' }
        used: { type: number, description: 'The writes, or their sum, in the last span of `per`.', x-go-type: json.Number }
        on_exceed: { $ref: '#/components/schemas/OnExceed' }
    BatchTask:
      type: object
      required: [task, state]
      properties:
        task: { type: string }
        state: { $ref: '#/components/schemas/TaskState' }
        handoff: { type: string }
        refusal: { type: string, description: Why the batch could not start this task's undo. }
    FieldDiff:
      description: A value that is absent was not known or not there. In an approval `written` is what the action would write, and `changed` says that this differs from `current`.
      type: object
      required: [field, changed, in_scope]
      properties:
        field: { type: string }
        before: { $ref: '#/components/schemas/JSON' }
        written: { $ref: '#/components/schemas/JSON' }
        current: { $ref: '#/components/schemas/JSON' }
        changed: { type: boolean, description: The current value differs from what the agent left. }
        in_scope: { type: boolean }
        paths: { type: array, items: { $ref: '#/components/schemas/PathDiff' }, description: 'For an object or a list: the places in it whose values are not all the same.' }
        more_paths: { type: integer, description: How many such places `paths` leaves out. }
    PathDiff:
      description: One place in a nested value, as `FieldDiff`.
      type: object
      required: [path, changed]
      properties:
        path: { type: string, description: 'From the field''s name on, such as `lines[2].qty`.' }
        before: { $ref: '#/components/schemas/JSON' }
        written: { $ref: '#/components/schemas/JSON' }
        current: { $ref: '#/components/schemas/JSON' }
        changed: { type: boolean }
    Behind:
      description: The undos, or held actions, that wait behind an open handoff.
      type: object
      x-go-type-skip-optional-pointer: false
      required: [items]
      properties:
        items: { type: array, items: { $ref: '#/components/schemas/Item' }, description: Those that the caller may read. Empty in a list of handoffs. }
        held: { type: boolean, description: They are held actions. }
        unseen: { type: boolean, description: Some are in systems that the caller may not read. }
        left_to_others:
          description: The caller lacks `resolve` on some, and so may not give `remaining`. Keeping this item sends and ends none of them, and hands them to their systems' owners. If they are held, the caller may not keep it.
          type: boolean
        blocked: { type: array, items: { type: string }, description: 'The actions in `items` that also wait for something else, and would not go on yet.' }
    RedriveEffect:
      description: |
        What `redrive` would do. `send`: the same request goes out again. `look_up_then_send`: the system is asked first, and the request goes out
        only if it answers that it has none. `look_up`: the system is only asked. `not_permitted`: its requester must get permission first.
        `remembered`: the system has stored its refusal under this id and would repeat it. `nothing`: it can neither be sent nor asked about.
        With the last two, `decisions` leaves `redrive` out.
      type: string
      enum: [send, look_up_then_send, look_up, not_permitted, remembered, nothing]
    Note:
      type: object
      required: [by, at, text]
      properties:
        by: { type: string }
        at: { type: string, format: date-time }
        text: { type: string }
    CompensationOption:
      type: object
      required: [name]
      properties:
        name: { type: string }
        description: { type: string }
        owner_only: { type: boolean }
        guarantee: { type: string }
        warning: { type: string, description: Set when the system itself checks nothing. }
        input_schema: { $ref: '#/components/schemas/JSON' }
    Resolution:
      type: object
      x-go-type-skip-optional-pointer: false
      required: [decision, reason, by, at]
      properties:
        decision: { $ref: '#/components/schemas/Decision' }
        reason: { type: string }
        reference: { type: string }
        remaining: { $ref: '#/components/schemas/Remaining' }
        intent: { type: string, description: The intent that `new_intent` made. }
        compensation: { type: string, description: That intent's compensation. }
        input: { $ref: '#/components/schemas/Input' }
        adjusts: { type: boolean, description: 'That compensation is `owner_only`: it changes the record instead of undoing the write.' }
        by: { type: string }
        at: { type: string, format: date-time }
    DeadLetter:
      description: A broker message that the guard could not use.
      type: object
      x-go-type-skip-optional-pointer: false
      required: [size]
      properties:
        size: { type: integer }
        text: { type: string, description: The start of the message. Left out where it could hold another tenant's or redacted data. }
    Handoff:
      type: object
      required: [id, etag, tenant, task, kind, state, reason, owner, next_check_at, overdue, diff, decisions, notes, created_at]
      properties:
        id: { type: string }
        etag: { type: string, description: The same value as the `ETag` header. }
        tenant: { type: string }
        task: { type: string }
        kind: { $ref: '#/components/schemas/HandoffKind' }
        state: { $ref: '#/components/schemas/HandoffState' }
        reason: { type: string, description: Why the guard stopped. }
        control: { $ref: '#/components/schemas/ControlCause' }
        system: { type: string }
        object: { type: string }
        link: { type: string, description: The record in its own system. }
        owner: { type: string, description: The team. }
        assignee: { type: string }
        escalated_to: { type: string }
        next_check_at: { type: string, format: date-time }
        overdue: { type: boolean }
        action: { $ref: '#/components/schemas/Action' }
        intent: { $ref: '#/components/schemas/Intent' }
        diff: { type: array, items: { $ref: '#/components/schemas/FieldDiff' } }
        current_version: { type: string }
        current_read_at: { type: string, format: date-time }
        read_problem: { type: string, description: Why the last read of the record gave nothing. }
        done: { type: array, items: { $ref: '#/components/schemas/Item' } }
        unknown: { type: array, items: { $ref: '#/components/schemas/Item' } }
        paused: { type: array, items: { $ref: '#/components/schemas/Item' } }
        standing: { type: array, items: { $ref: '#/components/schemas/Item' }, description: The task's writes that nobody has asked to undo. }
        needs_remaining: { type: boolean, description: Keeping this item needs `remaining`. }
        behind: { $ref: '#/components/schemas/Behind' }
        redrive: { $ref: '#/components/schemas/RedriveEffect' }
        after_kept: { type: boolean, description: 'A write that had to be undone first was kept or made by hand. After a `new_intent` here, the undos behind go to an owner in turn.' }
        may_update: { type: boolean, description: 'The caller may claim, reassign and reschedule it.' }
        may_note: { type: boolean, description: The caller may add a note and read the record again. }
        group: { type: string, description: The `partial` handoff that groups this one. }
        members: { type: array, items: { type: string }, description: The open handoffs that a `partial` one groups. }
        actions: { type: array, items: { type: string }, description: The several actions that a refused request named. }
        dead_letter: { $ref: '#/components/schemas/DeadLetter' }
        decisions: { type: array, items: { $ref: '#/components/schemas/Decision' }, description: The decisions that apply and that the caller may take. }
        compensations: { type: array, items: { $ref: '#/components/schemas/CompensationOption' }, description: What `new_intent` may run. }
        notes: { type: array, items: { $ref: '#/components/schemas/Note' } }
        resolution: { $ref: '#/components/schemas/Resolution' }
        closed_reason: { type: string }
        created_at: { type: string, format: date-time }
        closed_at: { type: string, format: date-time }
        metadata: { $ref: '#/components/schemas/Metadata' }
        on_behalf_of: { $ref: '#/components/schemas/OnBehalfOf' }
    HandoffUpdate:
      type: object
      additionalProperties: false
      minProperties: 1
      properties:
        owner: { type: string, minLength: 1 }
        assignee: { type: string, description: Empty releases it., x-go-type-skip-optional-pointer: false }
        next_check_at: { type: string, format: date-time }
        known_only: { type: boolean, description: 'Refuses an `owner` or `assignee` that the guard has never heard of, and names the nearest that it has. It also refuses a team of which it knows only grants and members that may not decide the handoff.' }
      example: { owner: finance, next_check_at: '2030-01-06T09:00:00Z' }
    NoteRequest:
      type: object
      additionalProperties: false
      required: [text]
      properties:
        text: { type: string, minLength: 1, maxLength: 4000 }
      example: { text: Asked the warehouse. }
    ResolutionRequest:
      type: object
      additionalProperties: false
      required: [decision, reason]
      properties:
        decision: { $ref: '#/components/schemas/Decision' }
        reason: { $ref: '#/components/schemas/Reason' }
        reference: { type: string, minLength: 1, maxLength: 1000, description: 'For `handled_outside` and both confirmations: a ticket or document.' }
        remaining: { $ref: '#/components/schemas/Remaining' }
        compensation: { type: string, minLength: 1 }
        input: { $ref: '#/components/schemas/Input' }
        reviewed_version: { type: string, minLength: 1, description: For `new_intent`. The `current_version` that the handoff showed. }
        evidence: { $ref: '#/components/schemas/EvidenceReport' }
        reread: { $ref: '#/components/schemas/Reread' }
      example: { decision: keep, reason: The customer asked for 3. }
    Reread:
      description: |
        Reads the record again before deciding, or for a group its members' records. If one has changed, the decision is refused as for a wrong ETag.
        If one cannot be read, `optional` decides on what the handoff shows. `required` then refuses with `record_unread` what rests on those
        values: `keep`, `handled_outside`, `approve`, and a `new_intent` that the system does not check against a version.
      type: string
      enum: [required, optional]
    BulkResolutionRequest:
      type: object
      additionalProperties: false
      required: [decision, reason, handoffs]
      properties:
        decision: { $ref: '#/components/schemas/Decision' }
        reason: { $ref: '#/components/schemas/Reason' }
        handoffs: { type: array, minItems: 1, maxItems: 200, items: { $ref: '#/components/schemas/ReviewedHandoff' } }
        reread: { $ref: '#/components/schemas/Reread' }
      example: { decision: keep, reason: The customers asked for it., handoffs: [{ id: ho-019b8e5c, etag: '"3"' }] }
    ReviewedHandoff:
      type: object
      additionalProperties: false
      required: [id, etag]
      properties:
        id: { type: string, minLength: 1 }
        etag: { type: string, minLength: 1, description: As it was reviewed. It also pins a `new_intent` to the version that was shown. }
        remaining: { $ref: '#/components/schemas/Remaining' }
        compensation: { type: string, minLength: 1, description: For `new_intent`. Defaults to the action's first. }
    BulkOutcome:
      description: '`decided` does not say that the work it starts has succeeded. `already_decided`: the same decision had closed the handoff.'
      type: string
      enum: [decided, already_decided, refused]
    BulkResolution:
      type: object
      required: [handoff, outcome]
      properties:
        handoff: { type: string }
        task: { type: string, description: Absent if the handoff could not be read. }
        outcome: { $ref: '#/components/schemas/BulkOutcome' }
        closed: { type: array, items: { type: string }, description: The members that a decision on a group closed. }
        problem: { $ref: '#/components/schemas/Problem' }
    BulkResolutionList:
      type: object
      required: [items]
      properties:
        items: { type: array, items: { $ref: '#/components/schemas/BulkResolution' }, description: In the order named. }
    RedriveRequest:
      description: Give either `handoffs` or `filter`.
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        reason: { $ref: '#/components/schemas/Reason' }
        handoffs: { type: array, minItems: 1, maxItems: 200, items: { $ref: '#/components/schemas/HandoffRef' } }
        filter: { $ref: '#/components/schemas/RedriveFilter' }
        cursor: { type: string, description: With `filter`. The previous page's `next_cursor`. }
        limit: { type: integer, minimum: 0, description: With `filter`. Handoffs a page; at most 200 unless configured. Omitted or 0 gives 50. }
      example: { filter: { system: inventory, kind: denied, until: '2026-01-05T14:05:00Z' }, reason: The credential is restored. }
    HandoffRef:
      type: object
      additionalProperties: false
      required: [id]
      properties:
        id: { type: string, minLength: 1 }
        etag: { type: string, minLength: 1, description: Refuses the handoff if it has changed since it had this ETag. }
    RedriveFilter:
      description: Open handoffs that the caller may read. Without `kind`, those that are `failed`, `denied` or `unknown`.
      type: object
      x-go-type-skip-optional-pointer: false
      additionalProperties: false
      required: [until]
      properties:
        until:
          description: |
            Only those opened by this time, which must not be in the future: give the newest `created_at` that you reviewed. A redrive that
            fails opens a later handoff, so no further page and no repeat takes that one.
          type: string
          format: date-time
        kind: { $ref: '#/components/schemas/HandoffKind' }
        system: { type: string, minLength: 1 }
        task: { type: string, minLength: 1 }
        owner: { type: array, minItems: 1, maxItems: 200, items: { type: string, minLength: 1 }, description: Only these teams. }
    RedriveOutcome:
      description: '`redriven` does not say that the write has succeeded. `already_redriven`: an earlier `redrive` closed the handoff.'
      type: string
      enum: [redriven, already_redriven, refused]
    Redrive:
      type: object
      required: [handoff, outcome]
      properties:
        handoff: { type: string }
        task: { type: string, description: Absent if the handoff could not be read. }
        outcome: { $ref: '#/components/schemas/RedriveOutcome' }
        problem: { $ref: '#/components/schemas/Problem' }
    RedriveList:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: '#/components/schemas/Redrive' }, description: 'In the order named, or newest first.' }
        next_cursor: { $ref: '#/components/schemas/NextCursor' }
    Event:
      type: object
      required: [id, type, at]
      properties:
        id: { type: string, description: Also a cursor. }
        type: { type: string }
        at: { type: string, format: date-time }
        task: { type: string }
        system: { type: string }
        action: { type: string }
        intent: { type: string }
        handoff: { type: string }
        actor: { type: string, description: Absent when the guard acted by itself. }
        attempt: { type: integer }
        outcome: { type: string }
        reason: { type: string }
        tasks: { type: array, items: { type: string }, description: 'In `history.retired`, the tasks whose history has gone.' }
    ErasureRequest:
      type: object
      additionalProperties: false
      required: [system, reason]
      properties:
        system: { type: string, minLength: 1 }
        object: { type: string, description: The record's id. It may be left out if `actions` is given. }
        kinds: { type: array, maxItems: 100, items: { type: string, minLength: 1 }, description: 'Its kind, if records of several kinds have the id.' }
        actions: { type: array, maxItems: 100, items: { type: string, minLength: 1 }, description: 'Further actions, such as a create that failed before it had an id.' }
        reason: { $ref: '#/components/schemas/Reason' }
      example: { system: inventory, object: RES-71, reason: Privacy request 4711. }
    Erasure:
      type: object
      required: [system, objects, erased, actions, removes, unsettled, warning]
      properties:
        system: { type: string }
        objects: { type: array, items: { type: string }, description: 'The id that was asked for, then the others that the record has had.' }
        kinds: { type: array, items: { type: string } }
        erased: { type: boolean, description: False in a preview. }
        actions: { type: array, items: { $ref: '#/components/schemas/ErasedAction' }, description: As they were before this request. }
        removes: { $ref: '#/components/schemas/ErasedValues' }
        batches: { type: array, items: { type: string }, description: Those that lose their reason. }
        unsettled: { type: array, items: { $ref: '#/components/schemas/UnsettledWork' }, description: What must end before the record can be erased. }
        warning: { type: string, description: 'What follows from it, for a person.' }
    ErasedAction:
      type: object
      required: [id, task, type, state, role, loses_undo, created_at]
      properties:
        id: { type: string }
        task: { type: string }
        type: { type: string }
        object: { type: string }
        state: { $ref: '#/components/schemas/State' }
        role: { type: string, enum: [wrote, holds, named, step], description: '`holds` is an action on another record, in whose parts this one is an item. `step` is a step of its saga that wrote nothing.' }
        loses_undo: { type: boolean, description: 'Its write stands, and could have been undone until now.' }
        created_at: { type: string, format: date-time }
        erased_at: { type: string, format: date-time, description: Set if an earlier request erased it. }
    ErasedValues:
      description: How many values go, by where they were.
      type: object
      required: [inputs, evidence, receipts, snapshots, notes, reasons]
      properties:
        inputs: { type: integer }
        evidence: { type: integer }
        receipts: { type: integer }
        snapshots: { type: integer, description: Copies of the record that diffs and comparisons rest on. }
        notes: { type: integer }
        reasons: { type: integer }
    UnsettledWork:
      type: object
      required: [kind, id, state]
      properties:
        kind: { type: string, description: '`action`, `intent`, `handoff`, `saga`, `batch` or `task`.' }
        id: { type: string }
        task: { type: string }
        state: { type: string }
    Grant:
      type: object
      additionalProperties: false
      required: [principal, permissions, systems, tasks]
      properties:
        id: { type: string, description: Set by the path. }
        principal: { type: string, pattern: '^(sub|group):.+$', maxLength: 300 }
        permissions: { type: array, minItems: 1, items: { $ref: '#/components/schemas/Permission' } }
        systems: { type: array, minItems: 1, maxItems: 200, items: { type: string, minLength: 1, maxLength: 255 } }
        tasks: { $ref: '#/components/schemas/Reach' }
        warnings:
          type: array
          items: { type: string }
          description: One for each system or action that no connector of the tenant defines now, and for each sum that misses some action. A request's are ignored.
        actions:
          description: Narrows `act` to these types. `*` stands for any text, as in `crm.update_*`.
          type: array
          minItems: 1
          maxItems: 200
          items: { type: string, minLength: 1, maxLength: 255 }
        limits: { type: array, maxItems: 20, items: { $ref: '#/components/schemas/WriteLimit' } }
        on_exceed: { $ref: '#/components/schemas/OnExceed' }
        undo_grace: { type: string, description: 'For how long the caller may undo its own completed task, such as `15m`.' }
      example: { principal: 'group:agents', permissions: [read, act, compensate], systems: ['*'], tasks: own }
    WriteLimit:
      description: Caps each subject's writes under the grant in any span of `per`. Give `writes`, or `sum` and `max`.
      type: object
      additionalProperties: false
      required: [per]
      properties:
        writes: { type: integer, format: int64, minimum: 0, x-go-type-skip-optional-pointer: false }
        sum: { type: string, minLength: 1, maxLength: 1000, description: 'An expression on `input`, such as `input.amount`.' }
        max: { type: number, minimum: 0, x-go-type: json.Number }
        per: { type: string, description: 'Such as `1h` or `7d`.' }
      example: { writes: 100, per: 1h }
    OnExceed:
      description: '`refuse` is the default. `suspend` also suspends the subject, and notifies the system''s owner.'
      type: string
      enum: [refuse, suspend]
    SuspensionRequest:
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        reason: { $ref: '#/components/schemas/Reason' }
      example: { reason: It followed a forged instruction. }
    Suspension:
      type: object
      required: [subject, reason, by, at]
      properties:
        subject: { type: string }
        reason: { type: string }
        by: { type: string, description: '`guard` if a limit caused it.' }
        at: { type: string, format: date-time }
    ActionList:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: '#/components/schemas/Action' } }
        next_cursor: { $ref: '#/components/schemas/NextCursor' }
        unreadable: { $ref: '#/components/schemas/UnreadableTasks' }
    ChangeList:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: '#/components/schemas/Change' } }
        next_cursor: { $ref: '#/components/schemas/NextCursor' }
        unreadable: { $ref: '#/components/schemas/UnreadableTasks' }
    BatchList:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: '#/components/schemas/ListedBatch' } }
        next_cursor: { $ref: '#/components/schemas/NextCursor' }
    IntentList:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: '#/components/schemas/Intent' } }
        next_cursor: { $ref: '#/components/schemas/NextCursor' }
        unreadable: { $ref: '#/components/schemas/UnreadableTasks' }
    TaskList:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: '#/components/schemas/Task' } }
        next_cursor: { $ref: '#/components/schemas/NextCursor' }
        unreadable: { $ref: '#/components/schemas/UnreadableTasks' }
    HandoffList:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: '#/components/schemas/Handoff' } }
        next_cursor: { $ref: '#/components/schemas/NextCursor' }
        unreadable: { $ref: '#/components/schemas/UnreadableTasks' }
    EventList:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: '#/components/schemas/Event' } }
        next_cursor: { $ref: '#/components/schemas/NextCursor' }
    GrantList:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: '#/components/schemas/Grant' } }
        next_cursor: { $ref: '#/components/schemas/NextCursor' }
    SuspensionList:
      type: object
      required: [items, next_cursor]
      properties:
        items: { type: array, items: { $ref: '#/components/schemas/Suspension' } }
        next_cursor: { $ref: '#/components/schemas/NextCursor' }
