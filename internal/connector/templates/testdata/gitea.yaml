# What Gitea's own test cannot force: a lost answer and refusals.
env: { GITEA_URL: "${URL}/api/v1/repos/o/r", GITEA_TOKEN: access-token }
base: /api/v1/repos/o/r
headers: { Authorization: token access-token }
steps:
  - act: lost
    type: gitea.open_issue
    input: &input { title: Jam, body: Since Monday. }
    state: succeeded
    shows: '"object":"7"'
    exchanges:
      - { request: POST /issues, body: { title: Jam, body: &marked "Since Monday.\n\n<!-- ${uuid_lost} -->" } }
      - request: GET /issues?state=all&type=issues&limit=50
        status: 200
        reply: [{ number: 8, title: Jam, body: "", state: open }, { number: 7, title: Jam, body: *marked, state: open }]
  - act: archived
    type: gitea.open_issue
    input: *input
    state: failed
    shows: is archived
    exchanges: [{ request: POST /issues, status: 423, reply: { message: The repository is archived. } }]
  - { act: forbidden, type: gitea.open_issue, input: *input, state: denied, exchanges: [{ request: POST /issues, status: 403 }] }
