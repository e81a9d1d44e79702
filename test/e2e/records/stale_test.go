package records

import (
	"testing"

	"example.com/guard/model"
)

func TestSecondUpdateWaitsForReadsToCatchUp(t *testing.T) {
	each(t, map[string]string{"in the same task": task, "in another task": "T2"}, func(t *testing.T, second string) {
		w := start(t, traits{})
		w.crm.add(rec, `{"a":1}`)
		w.crm.freeze()
		w.update("first", `{"a":2}`)
		w.crm.catchUp(2)

		action := w.Agent.Act("second", updating(second, rec, `{"a":3}`))

		w.crm.want(rec, `{"a":3}`)
		equal(t, "before", string(action.Evidence.Before["a"]), "2")
		w.undo(second)
		w.undo(task)
		w.crm.want(rec, `{"a":1}`)
		w.wantUndone(task)
	})
}

func TestReadThatIsSeveralWritesBehindIsStale(t *testing.T) {
	w := start(t, traits{})
	w.crm.add(rec, `{"a":1}`)
	w.crm.freeze()
	w.crm.catchUp(0)
	w.Agent.Act("first", updating("T1", rec, `{"a":2}`))
	w.Agent.Act("second", updating("T2", rec, `{"a":3}`))
	w.undo("T2")
	w.crm.catchUp(2)

	action := w.update("third", `{"a":4}`)

	w.crm.want(rec, `{"a":4}`)
	equal(t, "before", string(action.Evidence.Before["a"]), "2")
}

func TestUpdateWaitsForANewRecordToShow(t *testing.T) {
	each(t, map[string]string{"in the same task": task, "in another task": "T2"}, func(t *testing.T, second string) {
		w := start(t, traits{}, longLag)
		w.crm.freeze()
		id := w.create("create", `{"a":1}`)
		w.crm.catchUp(2)

		w.Agent.Act("set", updating(second, id, `{"a":2}`))

		w.crm.want(id, `{"a":2}`)
	})
}

func TestAbsenceIsBelievedAfterTheReadLag(t *testing.T) {
	w := start(t, traits{}, shortLag)
	id := w.create("create", `{"a":1}`)
	w.crm.remove(id)

	equal(t, "the update", w.try("set", updating(task, id, `{"a":2}`)).State, model.StateConflict)
	w.crm.wantSent(patches, 0)
}

func TestReadsThatNeverCatchUpFailAndBlameNobody(t *testing.T) {
	w := start(t, traits{}, keys{"retry.attempts": "3"})
	w.crm.add(rec, `{"a":1}`)
	w.crm.freeze()
	w.update("first", `{"a":2}`)

	equal(t, "the second update", w.try("second", updating(task, rec, `{"a":3}`)).State, model.StateFailed)

	w.crm.want(rec, `{"a":2}`)
	w.crm.wantSent(patches, 1)
}

func TestExpectedVersionIsNotJudgedByAStaleRead(t *testing.T) {
	w := start(t, traits{})
	w.crm.add(rec, `{"a":1}`)
	w.crm.freeze()
	r := updating(task, rec, `{"a":3}`)
	r.ExpectedVersion = w.update("first", `{"a":2}`).Evidence.Version
	w.crm.catchUp(2)

	w.Agent.Act("second", r)

	w.crm.want(rec, `{"a":3}`)
}

// readsBeforeUndo are the connectors whose undo of an update reads first.
var readsBeforeUndo = map[string]setup{
	"require":  {traits{}, []keys{{restore + "require": "current.a == 2"}}},
	"tolerate": {traits{}, []keys{tolerates("[score]")}},
	"parts":    {traits{}, []keys{hasLines}},
	"coarse":   {traits{versions: coarse}, []keys{weak("coarse"), longLag}},
	"content":  {traits{versions: hashed}, []keys{weak("content"), longLag}},
}

func TestStaleReadBeforeAnUndoCausesNoConflict(t *testing.T) {
	each(t, readsBeforeUndo, func(t *testing.T, c setup) {
		w := c.start(t)
		w.crm.add(rec, `{"a":1}`)
		w.crm.freeze()
		w.update("set", `{"a":2}`)
		w.crm.catchUp(3)

		w.undo(task)

		w.crm.want(rec, `{"a":1}`)
		w.wantUndone(task)
	})
}

func TestEditBehindAStaleReadStands(t *testing.T) {
	each(t, readsBeforeUndo, func(t *testing.T, c setup) {
		w := c.start(t)
		w.crm.add(rec, `{"a":1}`)
		w.crm.freeze()
		w.update("set", `{"a":2}`)
		w.crm.edit(rec, `{"a":7}`)
		w.crm.catchUp(3)

		w.undo(task)

		w.crm.want(rec, `{"a":7}`)
		w.wantHandoff("set", model.StateConflict)
	})
}

func TestStaleReadIsNotBeforeWhereNoVersionWouldRefuseIt(t *testing.T) {
	each(t, map[string]setup{
		"no versions": {traits{versions: unversioned}, []keys{unconditional}},
		"coarse":      sameSecond,
	}, func(t *testing.T, c setup) {
		w := c.start(t, longLag)
		w.crm.add(rec, `{"a":1}`)
		w.crm.freeze()
		w.update("first", `{"a":2}`)
		w.crm.catchUp(2)

		equal(t, "before", string(w.update("second", `{"a":3}`).Evidence.Before["a"]), "2")
	})
}

func TestPreviewSeesNoConflictInAStaleRead(t *testing.T) {
	w := start(t, traits{})
	w.crm.add(rec, `{"a":1}`)
	w.crm.freeze()
	w.update("set", `{"a":2}`)

	if item := w.preview(task)[0]; item.Outcome == model.OutlookConflict {
		t.Fatalf("the preview blames somebody: %s", item.Reason)
	}
}
