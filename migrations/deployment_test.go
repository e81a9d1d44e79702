package migrations_test

import (
	"testing"
	"time"

	"example.com/guard/internal/demo/localnats"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/participant/natswire"
)

// overwriteAction is an update that is not conditional on the guard's read, and has no `matches`.
const overwriteAction = `
  overwrite:
    object: reservation
    target: input.reservation
    scope: [qty]
    request:
      method: PATCH
      path: "/teaching/reservations/{{ object }}"
      headers: { If-Match: "{{ input.version }}", Idempotency-Key: "{{ request.id }}" }
      body: { action: amend, qty: "{{ input.qty }}" }
`

// mailConnector has no service behind it: the tests publish its results.
const mailConnector = `
system: mail
tenants: [tenant-demo]
owner: post-room
nats: { url: "${NATS_URL}" }
timeout: 10m
actions:
  send:
    request: { method: POST, path: /letters, body: { task: "{{ task }}" } }
    outcomes: [{ when: response.status == 201, is: applied }]
    result: { object: response.body.id }
`

const fallbackSaga = `
saga: fallback
deadline: 24h
steps:
  - name: first
    type: inventory.reserve
    input: { qty: "{{ input.first }}" }
    otherwise: { type: inventory.reserve, input: { qty: 6 } }
  - name: second
    type: inventory.amend
    input: { reservation: "{{ steps.first.object }}", qty: "{{ input.second }}" }
    timeout: 6m
    retry: { attempts: 3 }
`

const supervisedSaga = `
saga: supervised
on_failure: handoff
steps:
  - { name: first, type: inventory.reserve, input: { qty: "{{ input.first }}" } }
  - { name: second, type: inventory.reserve, input: { qty: "{{ input.second }}" } }
`

// deployment is the systems and settings that a fixture is recorded and restored with.
type deployment struct {
	*guardtest.World
	broker *localnats.Server
}

// deploy starts no guard. Its timeouts are so long that what a gate holds stays in flight.
func deploy(t *testing.T, databaseURL string) deployment {
	t.Helper()
	broker, err := localnats.Start(t.TempDir())
	check(t, err)
	t.Cleanup(broker.Stop)
	return deployment{broker: broker, World: guardtest.Prepare(t, guardtest.Options{
		DatabaseURL: databaseURL,
		Edits: []string{
			"timeout: 1s", "timeout: 5m\nredact: [card]",
			"attempts: 6, first_delay: 200ms, max_delay: 2s", "attempts: 2, first_delay: 10ms, max_delay: 200ms",
			"\n    - { when: response.status == 422,", "\n    - { when: response.status == 202, is: accepted, job: response.headers.location }\n    - { when: response.status == 422,",
			"lookup: null", "lookup: null\n    outcomes: [{ when: response.status == 201, is: applied }]", // a job needs a lookup
			"\nactions:\n", "\nactions:" + overwriteAction,
		},
		Connectors: []string{mailConnector}, Sagas: []string{fallbackSaga, supervisedSaga},
		Env: map[string]string{"NATS_URL": broker.URL()},
	})}
}

// publishResult sends the guard a message as the mail system.
func (d deployment) publishResult(t *testing.T, message []byte) {
	t.Helper()
	js, err := natswire.Connect(d.broker.URL())
	check(t, err)
	defer js.Conn().Close()
	_, err = natswire.Results("mail").Publish(t.Context(), js, message)
	check(t, err)
}

// restorePaused loads a dump that is so fresh that no lease, retry or lookup falls due during a test.
// It returns when the dump was taken.
func restorePaused(t *testing.T, schema int) (deployment, time.Time) {
	t.Helper()
	dump := aged(t, read(t, dumpFile(schema)), time.Second)
	const postponeBatches = `UPDATE batches SET due = due + interval '1 hour';` // an unstarted one is due at once
	return deploy(t, load(t, schema, dump+postponeBatches)), takenAt(t, dump)
}
