package migrations_test

import (
	"net/http"
	"testing"
	"time"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestStoredWorkSurvivesTheUpgrade(t *testing.T) {
	t.Parallel()
	// A record's own creation time stays, because the ids of the saga that the inventory is ahead of derive from it.
	dump := aged(t, read(t, dumpFile(1)), time.Hour, `"created_at":"`)
	w := guardtest.Prepare(t, guardtest.Options{
		DatabaseURL: load(t, 1, dump), ConfigEdits: []string{"lease: 4s", "lease: 60s"},
		Edits: []string{"timeout: 1s", "timeout: 20s", "attempts: 6, first_delay: 200ms", "attempts: 2, first_delay: 10ms"},
	})
	restock(t, w, 1)
	w.Use(w.Replica())
	await := func(task string, state model.TaskState) {
		t.Helper()
		guardtest.Eventually(t, task+" is "+string(state), func() bool { return w.Agent.Task(task).State == state })
	}

	// What was in flight finishes by itself.
	await("saga-in-flight", model.TaskStateCompleted)
	await("saga-ahead", model.TaskStateCompleted)
	await("undo-in-flight", model.TaskStateCompensated)
	await("unknown", model.TaskStateOpen)
	await("compensated", model.TaskStateCompensated)

	replay := w.Agent.Post("/v1/actions", "open-a", guardtest.Reserve("open", 2))
	if a := guardtest.Read[model.Action](replay, http.StatusCreated); replay.Header.Get("Idempotent-Replayed") != "true" || a.Evidence.Object != "RES-71" {
		t.Errorf("the replay gave %s", replay.Body)
	}
	if r := w.Agent.Post("/v1/sagas", "completed-s", pair("completed")); r.Header.Get("Idempotent-Replayed") != "true" {
		t.Errorf("the saga's replay gave %s", r.Body)
	}

	conflict := w.Owner.Handoff(w.Agent.Task("conflict").Handoff)
	guardtest.Read[model.Handoff](w.Owner.Resolve(conflict, model.ResolutionRequest{Decision: model.DecisionKeep}), http.StatusOK)
	await("conflict", model.TaskStateResolved)
	dead := w.Owner.Handoff(w.Agent.Task("dead-letter").Handoff)
	guardtest.Read[model.Handoff](w.Owner.Resolve(dead, model.ResolutionRequest{Decision: model.DecisionRedrive}), http.StatusOK)
	await("dead-letter", model.TaskStateCompensated)
	for _, task := range []string{"open", "unknown", "completed"} {
		w.Owner.UndoTask("after-"+task, task)
		await(task, model.TaskStateCompensated)
	}

	reservations, err := w.Inventory.Reservations(t.Context())
	check(t, err)
	standing := map[string]int{}
	for _, r := range reservations {
		if r.State == "reserved" {
			standing[r.Task] += r.Qty
		}
	}
	if len(reservations) != 12 || len(standing) != 3 || standing["conflict"] != 3 || standing["saga-in-flight"] != 12 || standing["saga-ahead"] != 12 {
		t.Errorf("of %d reservations, these stand: %v", len(reservations), standing)
	}
	if n := w.Inventory.Count(faults.Match{Method: http.MethodPatch, Path: conflict.Object}); n != 0 {
		t.Errorf("the edited reservation got %d writes", n)
	}
	if effects, err := w.Inventory.Effects(t.Context(), "RES-71"); err != nil || len(effects) != 4 || effects[3].Kind != inventory.KindCancel {
		t.Errorf("the chain's effects are %+v; %v", effects, err)
	}

	// The dump came from another cluster, and new events still follow the old.
	events := guardtest.Get[model.EventList](w.Agent, "/v1/events?task=open").Items
	if events[0].Type != "action.recorded" || events[len(events)-1].Type != "task.compensated" {
		t.Errorf("the history is out of order: %+v", events)
	}
}
