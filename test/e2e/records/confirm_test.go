package records

import (
	"net/http"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/model"
)

// noLookup leaves a write whose answer is lost to an owner.
var noLookup = keys{
	"defaults.lookup": "", "defaults.dedupe_window": "",
	remove + "accept_risk": "An owner confirms a lost reply.", restore + "accept_risk": "An owner confirms a lost reply.",
}

// lose runs an action whose reply is lost, and returns its handoff.
func (w *world) lose(fault faults.Fault, r model.ActionRequest) model.Handoff {
	w.t.Helper()
	w.crm.Arm(faults.Rule{Fault: fault, Match: faults.Match{Key: "lost"}})
	w.begin("lost", r)
	w.atRest(r.Task)
	return w.readHandoff(w.Owner.Action("lost").Handoff)
}

func (w *world) confirming(id string) model.ResolutionRequest {
	evidence := &model.EvidenceReport{Object: id, Version: etag(w.crm.latest(id))["ETag"]}
	return model.ResolutionRequest{Decision: model.DecisionConfirmApplied, Reference: "Seen in the system.", Evidence: evidence}
}

func (w *world) wantRefused(h model.Handoff, r model.ResolutionRequest) {
	w.t.Helper()
	if got := w.Owner.Resolve(h, r); got.Status != http.StatusUnprocessableEntity {
		w.t.Fatalf("false evidence got %d: %s", got.Status, got.Body)
	}
	equal(w.t, "the action", w.Owner.Action("lost").State, model.StateUnknown)
}

func TestOwnerCannotConfirmWithAnotherRecord(t *testing.T) {
	matchesName := keys{create + "matches": "result.fields.name == input.fields.name"}
	type other struct {
		connector keys
		make      func(*world)
	}
	byAnotherTask := func(w *world) { w.Agent.Act("theirs", creating("T2", `{"id":"X","a":1,"name":"theirs"}`)) }
	each(t, map[string]other{
		"another task's, and matches fails": {matchesName, byAnotherTask},
		"another task's, with no matches":   {nil, byAnotherTask},
		"another task's, since edited": {nil, func(w *world) {
			w.Agent.Act("theirs", creating("T2", `{"id":"X","a":1,"name":"ours"}`))
			w.crm.edit("X", `{}`)
		}},
		"a person's, and matches fails": {matchesName, func(w *world) { w.crm.add("X", `{"a":1,"name":"theirs"}`) }},
		"one that is not there":         {nil, func(w *world) { w.crm.add("X", `{"a":1}`); w.crm.remove("X") }},
	}, func(t *testing.T, c other) {
		w := start(t, traits{}, noLookup, shortLag, c.connector)
		c.make(w)
		theirs := w.crm.latest("X").fields
		h := w.lose(faults.DropReply, creating(task, `{"id":"R","a":1,"name":"ours"}`))

		w.wantRefused(h, w.confirming("X"))
		w.decide(w.readHandoff(h.ID), w.confirming(rec))
		w.undo(task)

		equal(t, "the other record", w.crm.latest("X").fields, theirs)
		w.crm.want(rec, gone)
		w.wantTask(task, model.TaskStateCompensated)
	})
}

func TestOwnerCannotConfirmAnUpdateThatTheRecordDoesNotShow(t *testing.T) {
	each(t, map[string]func(*system){
		"it is untouched":    func(*system) {},
		"a person edited it": func(s *system) { s.edit(rec, `{"a":7}`) },
	}, func(t *testing.T, meanwhile func(*system)) {
		w := start(t, traits{}, noLookup)
		w.crm.add(rec, `{"a":1}`)
		h := w.lose(faults.DropBefore, updating(task, rec, `{"a":2}`))
		meanwhile(w.crm)

		w.wantRefused(h, w.confirming(rec))
	})
}

func TestOwnerConfirmsAnUpdate(t *testing.T) {
	type after struct {
		edit, left string
		undo       model.State
	}
	each(t, map[string]after{
		"that is untouched":    {"", `{"a":1}`, model.StateSucceeded},
		"that has been edited": {`{"a":7}`, `{"a":7,"discount":90}`, model.StateConflict},
	}, func(t *testing.T, c after) {
		w := start(t, traits{}, noLookup)
		w.crm.add(rec, `{"a":1}`)
		h := w.lose(faults.DropReply, updating(task, rec, `{"a":2,"discount":90}`))
		// The owner gives the bare tag, as the system's own pages show it.
		decision := w.confirming(rec)
		decision.Evidence.Version = w.crm.latest(rec).version
		if c.edit != "" {
			w.crm.edit(rec, c.edit)
		}

		w.decide(h, decision)
		w.undo(task)

		w.crm.want(rec, c.left)
		w.wantIntent("lost", c.undo)
	})
}

func TestOwnersEvidenceIsNotTakenUnchecked(t *testing.T) {
	w := start(t, traits{}, noLookup, keys{create + "matches": "result.fields.name == input.fields.name"})
	w.crm.add("X", `{"a":1,"name":"theirs"}`)
	h := w.lose(faults.DropReply, creating(task, `{"a":1,"name":"ours"}`))
	outage := w.crm.Answer(always(reads), status(http.StatusServiceUnavailable))

	w.Owner.Resolve(h, w.confirming("X"))
	outage.Release()
	w.undo(task)

	w.crm.want("X", `{"a":1,"name":"theirs"}`)
	w.wantTask(task, model.TaskStatePartial)
}

func TestOwnerCannotConfirmAnUpdateWhoseNewFieldIsMissing(t *testing.T) {
	w := start(t, traits{}, noLookup)
	w.crm.add(rec, `{"a":1}`)
	h := w.lose(faults.DropBefore, updating(task, rec, `{"discount":90}`))

	w.wantRefused(h, w.confirming(rec))
}

func TestOwnersVersionDoesNotCarryAnEditDownTheChain(t *testing.T) {
	w := start(t, traits{}, noLookup)
	w.create("create", `{"id":"R","a":1}`)
	h := w.lose(faults.DropReply, updating(task, rec, `{"a":2}`))
	w.crm.edit(rec, `{"note":"rush"}`)

	// The owner copies the version that the system shows now, which is the person's.
	w.Owner.Resolve(h, w.confirming(rec))
	w.undo(task)

	equal(t, "the person's note", w.crm.latest(rec).fields["note"], "rush")
	w.wantTask(task, model.TaskStatePartial)
}

func TestOwnerCannotConfirmAnUndoThatTheRecordDoesNotShow(t *testing.T) {
	each(t, map[string]func(*system){
		"it is untouched":       func(*system) {},
		"its version has moved": func(s *system) { s.edit(rec, `{}`) },
	}, func(t *testing.T, meanwhile func(*system)) {
		w := start(t, traits{}, noLookup)
		w.crm.add(rec, `{"a":1}`)
		w.update("set", `{"a":2}`)
		w.crm.DropBefore(patches)
		w.undo(task)
		h := w.wantHandoff("set", model.StateUnknown)
		meanwhile(w.crm)

		w.Owner.Resolve(h, model.ResolutionRequest{Decision: model.DecisionConfirmApplied, Reference: "I think so."})
		w.atRest(task)

		w.wantHonest(task, rec, `{"a":1}`)
	})
}
