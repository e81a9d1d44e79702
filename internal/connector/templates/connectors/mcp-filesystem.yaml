# The text files in one folder, through the official filesystem MCP server.
# Run against @modelcontextprotocol/server-filesystem 2026.8.31; `npm install -g` it, or give its path in FILES_SERVER.
# It takes no condition, so no undo is automatic: an owner sees what the file is now, and decides. The guard reads it
# again just before it sends, and stops if it has changed.
system: files
tenants: ["${GUARD_TENANT:-acme}"]
owner: file-owners # the team that gets this system's handoffs
mcp:
  # FILES_DIR is the one folder that the server may touch. Keep the guard's own files out of it.
  command: ["${FILES_SERVER:-mcp-server-filesystem}", "${FILES_DIR:-files}"]
read_lag: 0s
limits: { concurrency: 1 } # edit_file reads and then writes, with no lock

objects:
  file:
    # One spelling for each file, so that the guard knows which writes are to the same one.
    id: &path { type: string, pattern: '^(\.[^./]|[^./~])[^/]*(/\.?[^./][^/]*)*$', description: "A path in the folder, such as notes/todo.md." }
    read: &read { tool: read_text_file, arguments: { path: "{{ object }}" } }
    # A missing file is a record whose content is null. So a create reads first too, and replaces nothing.
    fields: "{'path': object, 'content': response.is_error ? null : response.text}"
    outcomes:
      - { when: "response.is_error && response.text.matches('^(ENOENT|Parent directory does not exist)')", is: applied }
      - { when: "response.is_error && response.text.matches('^(Access denied|EACCES)')", is: denied }
      - { when: "response.is_error && response.text.matches('^(EISDIR|ENOTDIR|ENAMETOOLONG)')", is: absent }

defaults:
  # Only errors that the server gives before it writes. Any other is unknown.
  outcomes:
    - { when: "response.is_error && response.text.matches('^(Access denied|EACCES|EROFS)')", is: denied }
    - { when: "response.is_error && response.text.matches('^Destination already exists')", is: conflict }
    - when: "response.is_error && response.text.startsWith('Could not find exact match')"
      is: rejected
      reason: an oldText is not in the file; read the file again, and quote it exactly
    - { when: "response.is_error && response.text.matches('^(ENOENT|Parent directory does not exist|MCP error -32602: Input validation)')", is: rejected }

actions:
  write_file:
    description: Replace the whole text of a file that exists.
    object: file
    target: input.path
    scope: [content]
    input_schema: &whole
      type: object
      required: [path, content]
      additionalProperties: false
      properties: { path: *path, content: { type: string } }
    request:
      tool: write_file
      arguments:
        path: &existing >-
          {{ current.content == null ? fail('there is no such file; use create_file')
          : current.content.contains('\ufffd') ? fail('the file is not UTF-8 text, so it could not be put back')
          : object }}
        content: "{{ input.content }}"
    lookup: &written
      returns: current
      request: *read
      outcomes:
        - { when: "!response.is_error && response.text == input.content", is: applied }
        - { when: "!response.is_error", is: absent }
    compensations:
      restore: &restore
        description: Write the earlier text back.
        guarantee: none
        restores: true
        request: { tool: write_file, arguments: { path: "{{ object }}", content: "{{ forward.before.content }}" } }
        lookup:
          returns: current
          request: *read
          outcomes:
            - { when: "!response.is_error && response.text == forward.before.content", is: applied }
            - { when: "!response.is_error", is: absent }

  edit_file:
    description: Replace passages of a file. Each oldText must be in it.
    object: file
    target: input.path
    scope: [content]
    input_schema:
      type: object
      required: [path, changes]
      additionalProperties: false
      properties:
        path: *path
        changes: # were it named as its argument is, it would be taken for a field of the file
          type: array
          minItems: 1
          items:
            type: object
            required: [oldText, newText]
            additionalProperties: false
            properties: { oldText: { type: string, minLength: 1 }, newText: { type: string } }
    request: { tool: edit_file, arguments: { path: *existing, edits: "{{ input.changes }}" } }
    compensations: { restore: *restore }

  create_file:
    description: Make a new text file, in a folder that exists.
    object: file
    target: input.path
    scope: [content]
    input_schema: *whole
    request:
      tool: write_file
      arguments:
        path: "{{ current.content == null ? object : fail('the file exists; use write_file') }}"
        content: "{{ input.content }}"
    lookup: *written
    compensations:
      set_aside:
        description: Rename the file to NAME.undone-ID. The server cannot delete.
        guarantee: none
        request: { tool: move_file, arguments: { source: "{{ object }}", destination: "{{ object }}.undone-{{ request.uuid }}" } }
        ensure: current.content == null

reads:
  - name: read_file
    description: Read a text file, or only its first or last lines.
    tool: read_text_file
    input_schema: { type: object, required: [path], properties: { path: *path, head: { type: integer }, tail: { type: integer } } }
    result: response.text
  - name: list_directory
    description: List what a folder holds. The top one is ".".
    tool: list_directory
    input_schema: { type: object, required: [path], properties: { path: { type: string } } }
    result: response.text
