package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func email() model.ActionRequest {
	return model.ActionRequest{Task: task, Step: "email", Type: "inventory.email", Input: []byte(`{"message":"Thank you."}`)}
}

// Each case returns what happens once the batch has started, and before the task's turn. The reservation must then stand.
func TestABatchUndoesNoMoreThanItsPreviewShowed(t *testing.T) {
	type counts = map[string]int
	for name, c := range map[string]struct {
		before         func(*world) (meanwhile func())
		preview, after counts
		refused        bool
	}{
		"a conflict has gone away": {
			before: func(w *world) func() {
				other := w.As("agent-2", "agents")
				other.Act("theirs", guardtest.Amend("theirs", res, 5))
				return func() { guardtest.Read[model.Task](other.UndoTask("undo-theirs", "theirs"), http.StatusCreated) }
			},
			preview: counts{"conflict": 1}, after: counts{"attention": 1},
		},
		"a denied undo has been permitted": {
			before: func(w *world) func() {
				w.Admin.PutGrant("owners", "group:owners", model.ReachAny, "read resolve", "*")
				w.Admin.PutGrant("porters", "group:owners", model.ReachAny, "compensate", "warehouse")
				return w.Grant
			},
			preview: counts{"denied": 1}, after: counts{"attention": 1},
		},
		"an irreversible write has got a compensation": {
			before: func(w *world) func() {
				w.reload("      cancel:\n", "      cancel:\n        owner_only: true\n")
				return func() { w.reload("      cancel:\n        owner_only: true\n", "      cancel:\n") }
			},
			preview: counts{"manual": 1}, after: counts{"attention": 1},
		},
		"the compensation is another": {
			before:  func(w *world) func() { return func() { w.reload("      cancel:\n", "      scrap:\n") } },
			preview: counts{"undo": 1}, after: counts{"attention": 1},
		},
		"the task has a new write": {
			before:  func(w *world) func() { return func() { w.Agent.Act("new", reservation(1)) } },
			preview: counts{"undo": 1}, after: counts{"paused": 1},
		},
		"the task has a new held write": {
			before:  func(w *world) func() { return func() { w.act("email", email(), model.StateHeld) } },
			preview: counts{"undo": 1}, after: counts{"standing": 1}, refused: true,
		},
		"a held write has been sent": {
			before: func(w *world) func() {
				w.act("email", email(), model.StateHeld)
				return func() { w.finish(model.TaskStateCompleted) }
			},
			preview: counts{"undo": 1, "not_written": 1}, after: counts{"attention": 1, "paused": 1},
		},
		"an owner has kept it": {
			before: func(w *world) func() {
				return func() {
					w.Inventory.Answer(patches, status(http.StatusUnprocessableEntity))
					w.decide(w.readHandoff(w.undo("reserve", model.StateFailed).Handoff), keep)
					w.Inventory.ClearRequests()
				}
			},
			preview: counts{"undo": 1}, after: counts{"kept": 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, twoSystems)
			w.reserve()
			meanwhile := c.before(w)
			w.Agent.Act("first", inWarehouse(guardtest.Reserve("first", 1)))
			job := w.preview()
			c.preview["undo"]++
			equal(t, "the preview", job.Counts, c.preview)
			meanwhile()
			sent := w.Inventory.Count(patches)

			w.beginBatch(job)

			c.after["undone"]++
			got := await(t, "the batch's end", w.progress, func(b model.BatchProgress) bool { return b.State != model.BatchStateRunning })
			equal(t, "the counts", got.Counts, c.after)
			w.inventory.wantRecord(res, 2, inventory.Reserved)
			w.inventory.wantSent(patches, sent)
			equal(t, "a refusal", guardtest.Get[model.Batch](w.Owner, "/v1/batches/batch").Tasks[1].Refusal != "", c.refused)
		})
	}
}

func TestAWriteThatIsReportedAfterItsBatchGoesToAPerson(t *testing.T) {
	w := start(t)
	w.reserve()
	w.beginBatch(w.preview())
	w.awaitBatch(model.BatchStateDone, map[string]int{"undone": 1})
	late := reservation(2)
	late.Mode, late.Evidence = model.ModeReport, w.inventory.reserveDirectly("late")

	w.Agent.Post("/v1/actions", "late", late)

	h := w.awaitHandoff(model.HandoffKindConflict)
	w.inventory.wantRecord(h.Object, 2, inventory.Reserved)
	w.As("owner-2", "owners").Resolve(h, model.ResolutionRequest{Decision: model.DecisionNewIntent, Reason: "That too.", ReviewedVersion: h.CurrentVersion})
	w.awaitTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone, "late": model.ResultUndone})
}

func TestABatchLeavesATaskThatAnOwnerHasKeptSinceItsPreview(t *testing.T) {
	w := start(t, shortDeadline)
	w.reserve()
	idle := w.awaitHandoff(model.HandoffKindManual)
	job := w.preview()
	w.decide(idle, keep)

	w.beginBatch(job)

	equal(t, "the preview", job.Counts, map[string]int{"undo": 1})
	w.awaitBatch(model.BatchStatePartial, map[string]int{"kept": 1})
	w.inventory.wantRecord(res, 2, inventory.Reserved)
}

func TestABatchLeavesASagaThatItsPreviewRefusedAndThatHasEndedSince(t *testing.T) {
	const step = "  - { name: %s, type: inventory.reserve, input: { qty: 2 } }\n"
	w := start(t, sagaOf(fmt.Sprintf(step+step, "first", "second")))
	gate := w.Inventory.HoldBefore(faults.Match{Method: http.MethodPost, Skip: 1})
	w.Agent.Post("/v1/sagas", "saga", model.SagaRequest{Saga: "drill", Task: task}, guardtest.Async...)
	reach(t, gate)
	steps := w.Owner.Task(task).Items
	second := steps[slices.IndexFunc(steps, func(i model.Item) bool { return i.Step == "second" })]
	preview, request := w.previewBatch(w.Owner.Action(second.Action).CreatedAt, time.Now().Add(time.Minute))
	gate.Release()
	w.awaitRest(task, model.TaskStateCompleted)

	batch := guardtest.Read[model.Batch](w.Owner.Post("/v1/batches", "batch", request), http.StatusCreated)

	equal(t, "the preview and the batch", []map[string]int{preview.Counts, batch.Counts}, []map[string]int{{"refused": 1}, {"standing": 1}})
	w.inventory.wantSent(patches, 0)
}
