package e2e

import (
	"net/http"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// These drills are about requests that are refused, and what they must not leave behind.

func (w *world) reader() *guardtest.Caller {
	w.Admin.PutGrant("reader", "sub:reader", model.ReachAny, "read", "*")
	return w.As("reader")
}

func TestWhatWasKeptAfterARefusedRequestStaysKept(t *testing.T) {
	for name, undo := range map[string]func(*guardtest.Caller, string) guardtest.Response{
		"intent": func(c *guardtest.Caller, key string) guardtest.Response { return c.Undo(key, "reserve") },
		"task":   func(c *guardtest.Caller, key string) guardtest.Response { return c.UndoTask(key, task) },
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			w.reserve()
			undo(w.reader(), "by-reader").Problem(http.StatusForbidden, "forbidden")
			w.decide(w.awaitHandoff(model.HandoffKindDenied), keep)

			w.Agent.Undo("by-agent", "reserve").Problem(http.StatusConflict, "decided")
			w.Owner.Undo("by-owner", "reserve").Problem(http.StatusConflict, "decided")
			w.Owner.UndoTask("by-owner", task)

			w.wantTask(model.TaskStateResolved, results{"reserve": model.ResultKept})
			w.inventory.wantSent(patches, 0)
		})
	}
}

func TestAskingCannotReopenCompletedWork(t *testing.T) {
	w := start(t)
	w.reserve()
	w.complete()

	for _, caller := range []*guardtest.Caller{w.Agent, w.reader()} {
		caller.Undo("undo", "reserve").Problem(http.StatusForbidden, "forbidden")
		caller.UndoTask("undo-task", task).Problem(http.StatusForbidden, "forbidden")
	}

	w.wantTask(model.TaskStateCompleted, results{"reserve": model.ResultStanding})
	w.wantNoOpenHandoff()
	equal(t, "denials in the history", len(w.history("access.denied")), 4)
}

func TestRefusedIntentDoesNotStopASagasCompensation(t *testing.T) {
	w := start(t, stock(3))
	first := w.Inventory.HoldAfter(creates)
	accepted[model.Task](w.Agent.Post("/v1/sagas", "saga", `{"saga":"reserve-pair","task":"T-71","input":{"first":2,"second":2}}`, guardtest.Async...))
	<-first.Reached()
	step := w.Agent.Task(task).Items[0].Action
	w.reader().Undo("by-reader", step, guardtest.Async...).Problem(http.StatusForbidden, "forbidden")
	w.Agent.Do(http.MethodGet, "/v1/tasks/"+task+"/compensation/preview?actions="+step, nil).Problem(http.StatusConflict, "saga_running")

	first.Release()

	guardtest.Eventually(t, "the compensation", func() bool { return w.Agent.Task(task).State == model.TaskStateCompensated })
	w.wantNoOpenHandoff()
}

func TestNullMeansOmitted(t *testing.T) {
	w := start(t)
	w.reserve()
	replay := w.Agent.Post("/v1/actions", "reserve",
		`{"task":"T-71","step":"reserve","type":"inventory.reserve","input":{"qty":2},"mode":null,"evidence":null,"depends_on":null}`)
	equal(t, "the replay", replay.Header.Get("Idempotent-Replayed"), "true")
	w.Agent.Post("/v1/intents", "undo", `{"action":"reserve","reason":null}`).Problem(http.StatusUnprocessableEntity, "invalid_field")
	undone := guardtest.Read[model.Intent](w.Agent.Post("/v1/intents", "undo", `{"action":"reserve","reason":"x","input":null}`), http.StatusCreated)
	equal(t, "the intent", undone.State, model.StateSucceeded)
}

func TestMistypedFilterIsRefused(t *testing.T) {
	w := start(t)
	w.reserve()
	problem := w.Agent.Do(http.MethodGet, "/v1/tasks/"+task+"/compensation/preview?action=reserve", nil).Problem(http.StatusBadRequest, "invalid_parameter")
	equal(t, "the field", problem.Field, "action")
}
