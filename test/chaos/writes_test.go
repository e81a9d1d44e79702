package chaos_test

import (
	"encoding/json"
	"fmt"
	"net/http"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
	"example.com/guard/test/chaos"
)

// write is a new reservation, or an amendment of the target.
type write struct {
	qty              int
	target, expected string
}

// written is a write that succeeded.
type written struct{ object, version string }

func (a *agent) reservation() write { return write{qty: 1 + a.random.IntN(3)} }

func (a *agent) amendment(of *written) write {
	w := write{qty: 4 + a.random.IntN(9), target: of.object}
	if a.oneIn(2) {
		w.expected = of.version
	}
	return w
}

// act makes a write by the agent's route, and returns nil unless it is known to have succeeded.
func (a *agent) act(w write) *written {
	r := a.actionRequest(w)
	if w.target == "" && (a.route == chaos.Announce || a.route == chaos.Report) {
		return a.settled(a.writeAndTell(r, w))
	}
	if a.oneIn(12) { // it gives up at once, so the undo races the write
		r.wait = 0
	}
	if a.oneIn(8) {
		a.duplicates.Go(func() { a.send(r) })
	}
	return a.settled(a.send(r))
}

// settled has a person edit some of the writes that succeeded.
func (a *agent) settled(said answer, acknowledged bool) *written {
	if !acknowledged || said.state != model.StateSucceeded {
		return nil
	}
	if a.oneIn(6) {
		a.edit(said.object, a.random)
	}
	return &written{said.object, said.version}
}

// actionRequest returns the task's next action, for the guard to execute.
func (a *agent) actionRequest(w write) request {
	id := fmt.Sprintf("%s-%d", a.task, len(a.actions))
	a.actions = append(a.actions, id)
	body, tool := guardtest.Reserve(a.task, w.qty), "inventory_reserve"
	if w.target != "" {
		body, tool = guardtest.Amend(a.task, w.target, w.qty), "inventory_amend"
	}
	body.Step, body.ExpectedVersion = id, w.expected
	r := request{call: byREST("/v1/actions", id, body, tellAction), kind: chaos.ActionRecorded, id: id, expected: w.expected, at: a.at}
	switch a.route {
	case chaos.MCP:
		arguments := object{"task": a.task, "step": id, "input": body.Input, "request_id": id}
		if w.expected != "" {
			arguments["expected_version"] = w.expected
		}
		r.call = byMCP(r.call, tool, arguments)
	case chaos.Proxy:
		r.call = byProxy(id, a.task, w)
	}
	return r
}

// writeAndTell makes a reservation in the system itself, with the action's request in the agent's mode. Amendments
// are left to the guard, which does not restore values on an agent's word.
func (a *agent) writeAndTell(r request, w write) (answer, bool) {
	body := r.body.(model.ActionRequest)
	r.route = a.route
	if a.route == chaos.Report {
		body.Mode, body.Evidence = model.ModeReport, a.reserveDirectly(r.id, w.qty)
		r.body = body
		return a.send(r)
	}
	body.Mode = model.ModeAnnounce
	r.body, r.wait = body, 0
	if _, ok := a.send(r); !ok {
		return answer{}, false
	}
	evidence := &model.EvidenceReport{NotSent: true}
	if !a.oneIn(12) {
		evidence = a.reserveDirectly(r.id, w.qty)
		if a.oneIn(12) { // it never tells, so the guard must look the write up
			return answer{}, false
		}
	}
	r.kind, r.method, r.path, r.body, r.wait = chaos.EvidencePut, http.MethodPut, "/v1/actions/"+r.id+"/evidence", evidence, 1
	return a.send(r)
}

func (a *agent) reserveDirectly(id string, qty int) *model.EvidenceReport {
	system := a.Agent.At(a.systemURL)
	system.Token = a.systemToken
	got, err := system.Try(a.ctx, http.MethodPost, reservations, object{"task": a.task, "qty": qty}, "Idempotency-Key", id)
	var made inventory.Reservation
	if (err != nil || got.Status != http.StatusCreated || json.Unmarshal(got.Body, &made) != nil) && a.ctx.Err() == nil {
		a.t.Errorf("reserve %s in the system: %d %s %v", id, got.Status, got.Body, err)
	}
	return &model.EvidenceReport{
		Object: made.ID, Version: got.Header.Get("ETag"), Written: model.Fields{"qty": fmt.Append(nil, qty), "state": []byte(`"reserved"`)},
	}
}
