package records

import (
	"fmt"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/model"
)

func independent(r model.ActionRequest) model.ActionRequest {
	r.DependsOn = &[]string{}
	return r
}

func TestSimultaneousUpdatesOfOneTaskQueueUp(t *testing.T) {
	each(t, map[string]faults.Fault{"before the write": faults.HoldBefore, "before its answer": faults.HoldAfter}, func(t *testing.T, hold faults.Fault) {
		w := start(t, traits{})
		w.crm.add(rec, `{"a":0}`)
		gate := w.crm.Arm(faults.Rule{Fault: hold, Match: patches})
		w.begin("a", independent(updating(task, rec, `{"a":1}`)))
		reach(t, gate)
		names := []string{"b", "c", "d"}
		w.Agent = w.Agent.At(w.secondReplica())
		for _, name := range names {
			w.begin(name, independent(updating(task, rec, fmt.Sprintf(`{%q:1}`, name))))
		}

		gate.Release()
		for _, name := range append(names, "a") {
			equal(t, name, w.settled(name).State, model.StateSucceeded)
		}

		w.crm.want(rec, `{"a":1,"b":1,"c":1,"d":1}`)
		w.undo(task)
		w.crm.want(rec, `{"a":0}`)
		w.wantUndone(task)
	})
}

// held starts `first` and holds its write at the returned gate.
func held(t *testing.T) (*world, *faults.Gate) {
	t.Helper()
	w := start(t, traits{})
	w.crm.add(rec, `{"a":1}`)
	gate := w.crm.HoldBefore(patches)
	w.begin("first", updating(task, rec, `{"a":2}`))
	reach(t, gate)
	return w, gate
}

func TestCallersOwnExpectedVersionConflictsInTheQueue(t *testing.T) {
	w, gate := held(t)
	r := updating(task, rec, `{"b":2}`)
	r.ExpectedVersion = `"v1"`
	w.begin("second", r)

	gate.Release()

	equal(t, "the states", []model.State{w.settled("first").State, w.settled("second").State}, []model.State{model.StateSucceeded, model.StateConflict})
	w.crm.want(rec, `{"a":2}`)
}

func TestQueueGoesOnAfterAConflict(t *testing.T) {
	w, gate := held(t)
	w.begin("second", updating(task, rec, `{"b":2}`))
	w.crm.edit(rec, `{"a":7}`)

	gate.Release()

	equal(t, "the states", []model.State{w.settled("first").State, w.settled("second").State}, []model.State{model.StateConflict, model.StateSucceeded})
	w.crm.want(rec, `{"a":7,"b":2}`)
}

func TestQueueHoldsNoOtherRecordBack(t *testing.T) {
	w, _ := held(t)
	w.crm.add("other", `{"a":1}`)

	w.Agent.Act("other", updating(task, "other", `{"a":2}`))

	w.crm.want("other", `{"a":2}`)
}

func TestTaskIsUndoneWhileAnUpdateIsQueued(t *testing.T) {
	w, gate := held(t)
	w.begin("second", updating(task, rec, `{"b":2}`))
	w.beginUndo(task)

	gate.Release()
	w.atRest(task)

	w.crm.want(rec, `{"a":1}`)
	w.wantUndone(task)
}
