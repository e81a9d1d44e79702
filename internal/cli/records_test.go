package cli_test

import (
	"net/http"
	"strings"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

var (
	toleratesNotes = []string{"        restores: true\n", "        restores: true\n        tolerate: { fields: [note], why: A job rewrites notes. }\n"}
	// unconditional sends no version, as a person's edit does.
	unconditional = []string{`If-Match: "{{ version }}", `, "", "action: amend", "action: edit"}
)

// amended has task T-1 reserve 2 units, and action `amend` of T-2 make them 5.
func (s *fixture) amended() (reservation string) {
	s.t.Helper()
	reservation = s.reserve("reserve", "T-1")
	s.Agent.Act("amend", guardtest.Amend("T-2", reservation, 5))
	return reservation
}

func (s *fixture) handoffOfUndo(action string) string {
	s.t.Helper()
	return guardtest.Read[model.Intent](s.Agent.Undo("undo-"+action, action), http.StatusCreated).Handoff
}

func checkInventory(t *testing.T, edits ...string) outcome {
	t.Helper()
	dir, env := t.TempDir(), variables{"GUARD_JWT_SECRET": "secret", "INVENTORY_URL": "https://inventory.invalid", "INVENTORY_TOKEN": "token"}
	saved(t, dir, "inventory.yaml", strings.NewReplacer(edits...).Replace(string(inventory.Connector)))
	return run(t, env, "check", "-c", saved(t, dir, "guard.yaml", string(inventory.Config)))
}

// The update is not conditional, so its earlier values may not be the ones that it replaced.
func TestCheckAgreesWithTheGuardOnAnUnconditionalUpdate(t *testing.T) {
	t.Parallel()
	edits := append([]string{"guarantee: version", "guarantee: server_rule"}, unconditional...)
	checkInventory(t, edits...).exits(0, "inventory.amend restore server_rule manual", "inventory.reserve cancel server_rule automatic")
	s := newFixture(t, edits...)
	s.amended()
	run(t, s.owner, "handoff", "show", s.handoffOfUndo("amend")).exits(0, "is manual")
}

func TestCheckAndPreviewShowWhatAnUndoTolerates(t *testing.T) {
	t.Parallel()
	checkInventory(t, toleratesNotes...).exits(0, "inventory.amend restore version automatic", "A job rewrites notes")
	s := newFixture(t, toleratesNotes...)
	s.amended()
	run(t, s.owner, "task", "preview", "T-2").exits(0, "restore undo", "A job rewrites notes")
}

func TestATaskShowsWhatWasStoredOtherwiseAndWhatWasNotVerified(t *testing.T) {
	t.Parallel()
	s := newFixture(t, "        restores: true\n", "        restores: true\n        result: { object: response.body.id, version: response.headers.etag }\n")
	reads := faults.Match{Method: http.MethodGet, Path: s.amended(), Times: faults.Always}
	s.Inventory.Answer(reads, faults.Response{Status: http.StatusServiceUnavailable})
	run(t, s.agent, "task", "undo", "T-2", "--reason=Wrong.").exits(0, "undone Not verified.")

	s.Inventory.Answer(faults.Match{Method: http.MethodPost}, faults.Response{Status: http.StatusCreated, Body: `{"id":"RES-1","task":"T-3","qty":1}`})
	s.reserve("short", "T-3")
	run(t, s.agent, "task", "show", "T-3").exits(0, "standing Not stored as asked: qty.")
}

func TestAnIncompleteUndoIsUnfinished(t *testing.T) {
	t.Parallel()
	s := newFixture(t, `qty: "{{ forward.before.qty }}"`, "qty: 7")
	s.amended()
	shown := run(t, s.agent, "task", "undo", "T-2", "--reason=Wrong.").exits(3, "is partial")
	run(t, s.owner, shown.suggested()...).exits(0, "Not restored qty")
	run(t, s.owner, "handoff", "list", "--kind=incomplete").exits(0, "incomplete open T-2")
}

func TestARecordsTasksAreListedAndALaterOneIsNamed(t *testing.T) {
	t.Parallel()
	s := newFixture(t)
	reservation := s.amended()
	s.reserve("other", "T-3")
	for system, want := range map[string]int{"inventory": 2, "warehouse": 0} {
		if got := decoded[model.TaskList](run(t, s.owner, "task", "list", "--json", "--system", system, "--object", reservation).exits(0)); len(got.Items) != want {
			t.Errorf("%s has %+v", system, got.Items)
		}
	}
	run(t, s.owner, "handoff", "show", s.handoffOfUndo("reserve")).exits(0, "Later write amend in task T-2")
}

func TestAnOwnerIsWarnedOfAnUndoThatTheSystemDoesNotCheck(t *testing.T) {
	t.Parallel()
	s := newFixture(t, append([]string{"guarantee: version", "guarantee: none"}, unconditional...)...)
	reservation := s.amended()
	id := s.handoffOfUndo("amend")
	etag := find(t, `ETag +(\S+)`, run(t, s.owner, "handoff", "refresh", id).exits(0, "--compensation=restore", "Warning:").stdout)
	run(t, s.owner, "handoff", "resolve", id, "--etag", etag, "--decision=new_intent", "--reason=Wrong.").exits(0)
	s.wantRecord(reservation, inventory.Reserved, 2)
}
