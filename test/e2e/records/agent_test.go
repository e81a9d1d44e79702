package records

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// The task and the record of a test that needs only one.
const (
	task = "T"
	rec  = "R"
)

func request(task, actionType, input string) model.ActionRequest {
	return model.ActionRequest{Task: task, Step: "step", Type: actionType, Input: []byte(input)}
}

func creating(task, record string) model.ActionRequest {
	return request(task, "crm.create", `{"fields":`+record+`}`)
}

func updating(task, id, patch string) model.ActionRequest {
	return request(task, "crm.update", fmt.Sprintf(`{"id":%q,"fields":%s}`, id, patch))
}

func deleting(task, id string) model.ActionRequest {
	return request(task, "crm.delete", fmt.Sprintf(`{"id":%q}`, id))
}

// update is an update of the usual record in the usual task, which must succeed.
func (w *world) update(key, patch string) model.Action {
	w.t.Helper()
	return w.Agent.Act(key, updating(task, rec, patch))
}

// create makes a record in the usual task, and returns its id.
func (w *world) create(key, record string) string {
	w.t.Helper()
	return w.Agent.Act(key, creating(task, record)).Evidence.Object
}

func (w *world) wantTaken(r guardtest.Response) {
	w.t.Helper()
	if r.Status != http.StatusCreated && r.Status != http.StatusAccepted {
		w.t.Fatalf("the request got %d: %s", r.Status, r.Body)
	}
}

// begin starts an action and does not wait for it.
func (w *world) begin(key string, r model.ActionRequest) {
	w.t.Helper()
	w.wantTaken(w.Agent.Post("/v1/actions", key, r, guardtest.Async...))
}

// settled waits until an action is neither pending nor unknown.
func (w *world) settled(key string) model.Action {
	w.t.Helper()
	return await(w.t, "a settled action", func() model.Action { return w.Owner.Action(key) }, func(a model.Action) bool {
		return a.State != model.StatePending && a.State != model.StateUnknown
	})
}

// try runs an action that need not succeed.
func (w *world) try(key string, r model.ActionRequest) model.Action {
	w.t.Helper()
	w.begin(key, r)
	return w.settled(key)
}

// beginUndo asks to undo a task and does not wait for it.
func (w *world) beginUndo(task string) {
	w.t.Helper()
	w.wantTaken(w.Agent.UndoTask("undo-"+task, task, guardtest.Async...))
}

// undo undoes a task as far as the guard can without a person.
func (w *world) undo(task string) model.Task {
	w.t.Helper()
	w.beginUndo(task)
	return w.atRest(task)
}

// atRest waits until a task is concluded, or all that is left of it waits for a person.
func (w *world) atRest(task string) model.Task {
	w.t.Helper()
	return await(w.t, "a task at rest", func() model.Task { return w.Owner.Task(task) }, func(got model.Task) bool {
		busy := slices.ContainsFunc(got.Items, func(i model.Item) bool {
			return i.Result == model.ResultUndoing || i.Result == model.ResultInProgress || i.Result == model.ResultUnknown && i.Handoff == ""
		})
		return got.State != model.TaskStateCompensating && !busy
	})
}

// undoAll undoes all that the agent wrote, in one batch, and waits until none of it is running.
func (w *world) undoAll() (model.BatchPreview, model.Batch) {
	w.t.Helper()
	since := time.Now().Add(-time.Hour).UTC().Truncate(time.Second)
	preview := guardtest.Get[model.BatchPreview](w.Owner, "/v1/batches/preview?agent=agent-1&since="+since.Format(time.RFC3339))
	r := model.BatchRequest{Agent: "agent-1", Since: since, Reason: "It ran away.", Digest: preview.Digest}
	w.wantTaken(w.Owner.Post("/v1/batches", "batch", r, guardtest.Async...))
	read := func() model.Batch { return guardtest.Get[model.Batch](w.Owner, "/v1/batches/batch") }
	return preview, await(w.t, "the end of the batch", read, func(b model.Batch) bool {
		return b.State != model.BatchStateRunning && b.Counts[string(model.ResultUndoing)] == 0
	})
}

// intent returns an action's latest intent.
func (w *world) intent(action string) model.Intent {
	w.t.Helper()
	return w.Owner.Intent(w.Owner.Action(action).Intent)
}

func (w *world) preview(task string) []model.PreviewItem {
	w.t.Helper()
	return guardtest.Get[model.Preview](w.Owner, "/v1/tasks/"+task+"/compensation/preview").Items
}

// decide takes an owner's decision, which must be accepted, and waits for what follows from it.
func (w *world) decide(h model.Handoff, r model.ResolutionRequest) model.Task {
	w.t.Helper()
	guardtest.Read[model.Handoff](w.Owner.Resolve(h, r), http.StatusOK)
	return w.atRest(h.Task)
}

// reviewed is the decision to undo the record as the handoff shows it.
func reviewed(h model.Handoff) model.ResolutionRequest {
	return model.ResolutionRequest{Decision: model.DecisionNewIntent, ReviewedVersion: h.CurrentVersion}
}

func keep(remaining model.Remaining) model.ResolutionRequest {
	return model.ResolutionRequest{Decision: model.DecisionKeep, Remaining: remaining}
}

// slug makes an id from a case's name.
func slug(name string) string { return strings.NewReplacer(" ", "-", "'", "").Replace(name) }

// during runs an update of the usual record, and does something between its write and its answer.
func (w *world) during(key, patch string, meanwhile func()) model.Action {
	w.t.Helper()
	gate := w.crm.HoldAfter(patches)
	w.begin(key, updating(task, rec, patch))
	reach(w.t, gate)
	meanwhile()
	gate.Release()
	return w.settled(key)
}

// undoWhile undoes the usual task, and does something between its first write and that write's answer.
func (w *world) undoWhile(meanwhile func()) {
	w.t.Helper()
	gate := w.crm.HoldAfter(patches)
	w.beginUndo(task)
	reach(w.t, gate)
	meanwhile()
	gate.Release()
	w.atRest(task)
}

// createWhile creates a record as `create`, and does something between the write and its answer.
func (w *world) createWhile(record string, meanwhile func()) {
	w.t.Helper()
	gate := w.crm.HoldAfter(posts)
	w.begin("create", creating(task, record))
	reach(w.t, gate)
	meanwhile()
	gate.Release()
	w.settled("create")
}
