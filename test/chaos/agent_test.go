package chaos_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
	"example.com/guard/test/chaos"
)

// agent does one task, and always ends it: by completing it, or by asking to undo all of it.
type agent struct {
	*workload
	task    string
	random  *rand.Rand
	actions []string
}

func (a *agent) oneIn(n int) bool { return a.random.IntN(n) == 0 }

func (a *agent) work() {
	if a.oneIn(6) {
		a.runSaga()
		return
	}
	settled := a.write()
	switch {
	case settled && a.oneIn(4):
		if _, ok := post[model.Task](a.workload, request{path: "/v1/tasks/" + a.task + "/completion", key: a.task + "-done"}); ok {
			a.ack(chaos.Ack{Kind: chaos.TaskCompleted, ID: a.task})
		}
	case a.oneIn(3):
		for _, action := range slices.Backward(a.actions) {
			a.undo(action)
		}
	default:
		a.undoTask()
	}
}

// write makes reservations and amends them. It stops at the first that is not known to have succeeded.
func (a *agent) write() (settled bool) {
	for range 1 + a.random.IntN(2) {
		evidence := a.act(guardtest.Reserve(a.task, 1+a.random.IntN(3)))
		for amends := a.random.IntN(3); evidence != nil && amends > 0; amends-- {
			amend := guardtest.Amend(a.task, evidence.Object, 4+a.random.IntN(9))
			if a.oneIn(2) {
				amend.ExpectedVersion = evidence.Version
			}
			evidence = a.act(amend)
		}
		if evidence == nil {
			return false
		}
	}
	return true
}

func (a *agent) act(body model.ActionRequest) *model.Evidence {
	id := fmt.Sprintf("%s-%d", a.task, len(a.actions))
	body.Step, a.actions = id, append(a.actions, id)
	r := request{path: "/v1/actions", key: id, body: body, wait: 1}
	if a.oneIn(12) { // it gives up at once, so the undo races the write
		r.wait = 0
	}
	send := func() model.Action {
		action, ok := post[model.Action](a.workload, r)
		if ok {
			a.ack(chaos.Ack{Kind: chaos.ActionRecorded, ID: id, State: action.State, Version: actionOf(action).Version, Expected: body.ExpectedVersion})
		}
		return action
	}
	if a.oneIn(8) {
		a.running.Go(func() { send() })
	}
	action := send()
	if action.State != model.StateSucceeded {
		return nil
	}
	if a.oneIn(6) {
		a.edit(action.Evidence.Object, a.random)
	}
	return action.Evidence
}

// undo asks for an action's undo, and sometimes at the same time under a second key.
func (a *agent) undo(action string) {
	twice := a.oneIn(4)
	send := func(key string) {
		body := model.IntentRequest{Action: action, Reason: "A later step failed."}
		if intent, ok := post[model.Intent](a.workload, request{path: "/v1/intents", key: key, body: body, wait: 1, mayConflict: twice}); ok {
			a.ack(chaos.Ack{Kind: chaos.IntentRecorded, ID: key, State: intent.State, Version: intent.Version})
		}
	}
	if twice {
		a.running.Go(func() { send(action + "-undo-again") })
	}
	send(action + "-undo")
}

func (a *agent) undoTask() {
	r := request{path: "/v1/tasks/" + a.task + "/compensation", key: a.task + "-undo", body: model.CompensationRequest{Reason: "A later step failed."}, wait: 1}
	if _, ok := post[model.Task](a.workload, r); ok {
		a.ack(chaos.Ack{Kind: chaos.TaskUndoRequested, ID: a.task})
	}
}

// runSaga starts reserve-pair, whose second step half of the time asks for more than the system can count.
func (a *agent) runSaga() {
	input := fmt.Appendf(nil, `{"first": 1, "second": %d}`, []uint64{1, 1 << 63}[a.random.IntN(2)])
	r := request{path: "/v1/sagas", key: a.task + "-start", body: model.SagaRequest{Saga: "reserve-pair", Task: a.task, Input: input}, wait: 1}
	if _, ok := post[model.Task](a.workload, r); ok {
		a.ack(chaos.Ack{Kind: chaos.SagaStarted, ID: a.task})
	}
}
