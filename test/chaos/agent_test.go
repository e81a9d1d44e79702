package chaos_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"

	"example.com/guard/model"
	"example.com/guard/test/chaos"
)

const undoReason = "A later step failed."

// agent does one task, and always ends it: by completing it, or by asking to undo all of it.
type agent struct {
	*workload
	task   string
	route  chaos.Route
	random *rand.Rand
	// at is the replica that its requests go to, or nil for any.
	at *replica

	// working is held until the task is ended and its duplicates are answered.
	working    sync.Mutex
	duplicates sync.WaitGroup
	actions    []string
	taskUndos  int
	isSaga     bool
}

// newAgent returns the agent of a new task. Its choices follow from the seed and the task's number.
func (w *workload) newAgent() *agent {
	n := w.tasks.Add(1)
	routes := slices.Concat(chaos.Routes, []chaos.Route{chaos.REST})
	a := &agent{workload: w, task: fmt.Sprint("T-", n), route: routes[n%uint64(len(routes))], random: rand.New(rand.NewPCG(w.seed, n))}
	a.working.Lock()
	w.agents.Store(a.task, a)
	return a
}

func (a *agent) oneIn(n int) bool { return a.random.IntN(n) == 0 }

// work does the task, and returns the agents of all tasks that it has ended.
func (a *agent) work() []*agent {
	switch {
	case a.oneIn(8):
		return a.shareRecord()
	case (a.route == chaos.REST || a.route == chaos.MCP) && a.oneIn(3):
		a.runSaga()
	default:
		a.end(a.write())
	}
	return []*agent{a}
}

// leave follows work.
func (a *agent) leave() {
	a.duplicates.Wait()
	a.working.Unlock()
}

// write makes reservations and amends them. It stops at the first that is not known to have succeeded.
func (a *agent) write() (settled bool) {
	for range 1 + a.random.IntN(2) {
		last := a.act(a.reservation())
		for amends := a.random.IntN(3); last != nil && amends > 0; amends-- {
			last = a.act(a.amendment(last))
		}
		if last == nil {
			return false
		}
	}
	return true
}

func (a *agent) end(settled bool) {
	switch {
	case settled && a.oneIn(4):
		a.complete()
	case a.oneIn(3):
		for _, action := range slices.Backward(a.actions) {
			a.undo(action)
		}
	default:
		a.undoTask(1)
	}
}

// endAgain goes on with a task of which a promotion has lost something.
func (a *agent) endAgain() {
	a.working.Lock()
	defer a.leave()
	a.at = nil
	said, exists := a.read()
	if !exists || a.isSaga || said.task.State == model.TaskStateCompleted {
		return
	}
	if said.task.State == model.TaskStateOpen {
		a.act(a.reservation())
	}
	a.undoTask(1)
}

func (a *agent) read() (answer, bool) {
	c := byREST("/v1/tasks/"+a.task, "", nil, tellTask)
	c.method, c.wait = http.MethodGet, 0
	return a.send(request{call: c, kind: chaos.TaskRead, id: a.task})
}

// viaRoute sends a request that MCP has a tool for by the agent's route.
func (a *agent) viaRoute(r request, tool string, arguments object) (answer, bool) {
	if r.at = a.at; a.route == chaos.MCP {
		r.call = byMCP(r.call, tool, arguments)
	}
	return a.send(r)
}

func (a *agent) complete() {
	r := request{call: byREST("/v1/tasks/"+a.task+"/completion", a.task+"-done", nil, tellTask), kind: chaos.TaskCompleted, id: a.task}
	if a.route == chaos.Announce || a.route == chaos.Report { // the guard may still be verifying what it was told
		r.allowed = "task_unsettled"
	}
	if _, ok := a.viaRoute(r, "complete_task", object{"task": a.task}); !ok {
		a.undoTask(1)
	}
}

// undo asks for an action's undo, and sometimes at the same time under a second key.
func (a *agent) undo(action string) {
	twice := a.oneIn(4)
	send := func(key string) {
		r := request{call: byREST("/v1/intents", key, model.IntentRequest{Action: action, Reason: undoReason}, tellIntent), kind: chaos.IntentRecorded, id: key, undoes: action}
		if twice {
			r.allowed = "intent_exists"
		}
		a.viaRoute(r, "undo_action", object{"action": action, "reason": undoReason, "request_id": key})
	}
	if twice {
		a.duplicates.Go(func() { send(action + "-undo-again") })
	}
	send(action + "-undo")
}

func (a *agent) undoTask(wait int) {
	a.taskUndos++
	key := fmt.Sprint(a.task, "-undo-", a.taskUndos)
	r := request{call: byREST("/v1/tasks/"+a.task+"/compensation", key, model.CompensationRequest{Reason: undoReason}, tellTask), kind: chaos.TaskUndoRequested, id: a.task}
	r.wait = wait
	a.viaRoute(r, "undo_task", object{"task": a.task, "reason": undoReason, "request_id": key})
}

// runSaga starts reserve-pair, whose second step half of the time asks for more than the system can count.
func (a *agent) runSaga() {
	a.isSaga = true
	key, input := a.task+"-start", model.Input(fmt.Appendf(nil, `{"first": 1, "second": %d}`, []uint64{1, 1 << 63}[a.random.IntN(2)]))
	r := request{call: byREST("/v1/sagas", key, model.SagaRequest{Saga: "reserve-pair", Task: a.task, Input: input}, tellTask), kind: chaos.SagaStarted, id: a.task}
	a.viaRoute(r, "start_saga", object{"saga": "reserve-pair", "task": a.task, "input": input, "request_id": key})
}
