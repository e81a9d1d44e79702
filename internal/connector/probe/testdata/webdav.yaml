# JSON files on a WebDAV server, declared as if If-Match could be relied on.
system: files
tenants: [acme]
owner: operations
base_url: ${DAV_URL}

objects:
  file:
    read: { path: &file "/{{ object }}.json" }
    version: response.headers.etag

defaults:
  outcomes:
    - { when: "response.status in [201, 204]", is: applied }
    - { when: "response.status in [404, 412]", is: conflict }

actions:
  create:
    object: file
    request: { method: PUT, path: "/{{ request.uuid }}.json", body: "{{ input }}" }
    result: { object: request.uuid, version: response.headers.etag, fields: input }
    compensations:
      delete:
        guarantee: version
        request: { method: DELETE, path: *file, headers: &pinned { If-Match: "{{ version }}" } }

  replace:
    object: file
    target: input.file
    input_schema:
      properties: { file: { type: string }, quantity: { type: integer } }
    request: { method: PUT, path: *file, headers: *pinned, body: { quantity: "{{ input.quantity }}" } }
