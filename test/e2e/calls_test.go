package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// The running example: the first reservation that a teaching system makes, and its first version.
const (
	task = "T-71"
	res  = "RES-71"
	v18  = `"res-v18"`
)

func reservation(qty int) model.ActionRequest { return guardtest.Reserve(task, qty) }

func amendment(qty int) model.ActionRequest { return guardtest.Amend(task, res, qty) }

func notice() model.ActionRequest {
	return model.ActionRequest{Task: task, Step: "notify", Type: "inventory.notify", Input: model.Input(`{"text":"It is on its way."}`)}
}

func inWarehouse(r model.ActionRequest) model.ActionRequest {
	r.Type = strings.Replace(r.Type, "inventory.", "warehouse.", 1)
	return r
}

// dependingOn sets depends_on. With no actions it makes the write independent.
func dependingOn(r model.ActionRequest, actions ...string) model.ActionRequest {
	r.DependsOn = new(append([]string{}, actions...))
	return r
}

func announced(r model.ActionRequest) model.ActionRequest {
	r.Mode = model.ModeAnnounce
	return r
}

func reported(r model.ActionRequest, evidence *model.EvidenceReport) model.ActionRequest {
	r.Mode, r.Evidence = model.ModeReport, evidence
	return r
}

// reserve is the running example's action, "reserve": 2 units.
func (w *world) reserve() model.Action {
	w.t.Helper()
	return w.Agent.Act("reserve", reservation(2))
}

// statusOf is the status that answers a request for work in that state.
func statusOf(state model.State) int {
	if state == model.StatePending || state == model.StateUnknown || state == model.StateHeld {
		return http.StatusAccepted
	}
	return http.StatusCreated
}

// act has the agent ask for an action, which must come to rest in the state.
func (w *world) act(key string, r model.ActionRequest, want model.State) model.Action {
	w.t.Helper()
	action := guardtest.Read[model.Action](w.Agent.Post("/v1/actions", key, r), statusOf(want))
	equal(w.t, fmt.Sprintf("action %s (%s)", key, action.Reason), action.State, want)
	return action
}

// begin has the agent ask for an action without waiting. A gate must keep it from settling.
func (w *world) begin(key string, r model.ActionRequest) {
	w.t.Helper()
	guardtest.Read[model.Action](w.Agent.Post("/v1/actions", key, r, guardtest.Async...), http.StatusAccepted)
}

// undo has the agent ask for intent "undo-ACTION", which must come to rest in the state.
func (w *world) undo(action string, want model.State) model.Intent {
	w.t.Helper()
	intent := guardtest.Read[model.Intent](w.Agent.Undo("undo-"+action, action), statusOf(want))
	equal(w.t, fmt.Sprintf("the undo of %s (%s)", action, intent.StateReason), intent.State, want)
	return intent
}

// beginUndo is undo without waiting. A gate must keep it from settling.
func (w *world) beginUndo(action string) model.Intent {
	w.t.Helper()
	return guardtest.Read[model.Intent](w.Agent.Undo("undo-"+action, action, guardtest.Async...), http.StatusAccepted)
}

// accepted decodes the answer to a request that started work, settled or not.
func accepted[T any](r guardtest.Response) T {
	if r.Status == http.StatusAccepted {
		return guardtest.Read[T](r, http.StatusAccepted)
	}
	return guardtest.Read[T](r, http.StatusCreated)
}

// undoTask has the agent ask to undo the task, which must come to rest in the state.
func (w *world) undoTask(want model.TaskState) model.Task {
	w.t.Helper()
	got := accepted[model.Task](w.Agent.UndoTask("undo-task", task))
	equal(w.t, fmt.Sprintf("the task %+v", got.Items), got.State, want)
	return got
}

func (w *world) beginUndoTask() {
	w.t.Helper()
	guardtest.Read[model.Task](w.Agent.UndoTask("undo-task", task, guardtest.Async...), http.StatusAccepted)
}

const (
	compensationPath = "/v1/tasks/" + task + "/compensation"
	previewPath      = compensationPath + "/preview"
)

func (w *world) complete() guardtest.Response {
	w.t.Helper()
	return w.Agent.Do(http.MethodPost, "/v1/tasks/"+task+"/completion", nil)
}

func (w *world) putEvidence(action string, evidence *model.EvidenceReport) guardtest.Response {
	w.t.Helper()
	return w.Agent.Do(http.MethodPut, "/v1/actions/"+action+"/evidence", evidence, "Prefer", "wait=60")
}

// decide has the owner take a decision, which must close the handoff.
func (w *world) decide(h model.Handoff, r model.ResolutionRequest) model.Handoff {
	w.t.Helper()
	closed := guardtest.Read[model.Handoff](w.Owner.Resolve(h, r), http.StatusOK)
	equal(w.t, "the decided handoff", closed.State, model.HandoffStateClosed)
	return closed
}

// conflict plays the running example up to its handoff.
func (w *world) conflict() model.Handoff {
	w.t.Helper()
	w.inventory.editQty(w.reserve().Evidence.Object, 3)
	w.undo("reserve", model.StateConflict)
	return w.awaitHandoff(model.HandoffKindConflict)
}

// agentsMay replaces the agents' permissions.
func (w *world) agentsMay(permissions string) {
	w.t.Helper()
	w.Admin.PutGrant("agents", "group:agents", model.ReachOwn, permissions, "*")
}

func (w *world) handoffs(query string) []model.Handoff {
	w.t.Helper()
	return guardtest.Get[model.HandoffList](w.Owner, "/v1/handoffs?"+query).Items
}

// feed reads events from the cursor to the end, and returns the cursor to go on from.
func feed(c *guardtest.Caller, query, cursor string) (events []model.Event, next string) {
	for {
		page := guardtest.Get[model.EventList](c, "/v1/events?"+query+"&cursor="+url.QueryEscape(cursor))
		events, cursor = append(events, page.Items...), *page.NextCursor
		if len(page.Items) == 0 {
			return events, cursor
		}
	}
}

// history returns the task's events of one type, or all of them.
func (w *world) history(eventType string) []model.Event {
	w.t.Helper()
	events, _ := feed(w.Owner, "task="+task+"&type="+eventType, "")
	return events
}
