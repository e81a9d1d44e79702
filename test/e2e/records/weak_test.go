package records

import (
	"testing"

	"example.com/guard/model"
)

var sameSecond = setup{traits{versions: coarse}, []keys{weak("coarse")}}

func TestEditInTheSameSecondStands(t *testing.T) {
	type edit struct{ patch, left string }
	each(t, map[string]edit{
		"of the action's field":    {`{"a":7}`, `{"a":7,"b":2}`},
		"of a field it only named": {`{"b":7}`, `{"a":2,"b":7}`},
		"that removes the field":   {`{"a":null}`, `{"b":2}`},
	}, func(t *testing.T, c edit) {
		w := sameSecond.start(t)
		w.crm.add(rec, `{"a":1,"b":1}`)
		w.update("set", `{"a":2,"b":2}`)
		w.crm.edit(rec, c.patch)

		w.undo(task)

		w.crm.want(rec, c.left)
		w.wantHandoff("set", model.StateConflict)
	})
}

func TestEditInTheSameSecondStandsWhenAnswersHaveNoRecord(t *testing.T) {
	w := start(t, traits{versions: coarse, answers: withVersion}, weak("coarse"), noBody)
	w.crm.add(rec, `{"a":1}`)
	w.update("set", `{"a":2}`)
	w.crm.edit(rec, `{"a":7}`)

	w.undo(task)

	w.crm.want(rec, `{"a":7}`)
	w.wantTask(task, model.TaskStatePartial)
}

func TestRecordEditedInTheSecondOfItsCreationIsNotDeleted(t *testing.T) {
	each(t, map[string]string{"a field changes": `{"b":7}`, "a field is added": `{"note":"rush"}`}, func(t *testing.T, patch string) {
		w := sameSecond.start(t)
		id := w.create("create", `{"a":1,"b":1}`)
		w.crm.edit(id, patch)

		w.undo(task)

		w.crm.wantSent(deletes, 0)
		w.wantHandoff("create", model.StateConflict)
	})
}

func TestUntouchedRecordIsUndoneUnderAWeakGuarantee(t *testing.T) {
	each(t, map[string]setup{
		"coarse":                    sameSecond,
		"coarse with stamps":        {traits{versions: coarse, stamps: true}, []keys{weak("coarse"), stamped}},
		"coarse, stamps undeclared": {traits{versions: coarse, stamps: true}, []keys{weak("coarse")}},
		"coarse and read back":      {traits{versions: coarse, answers: withNull}, []keys{weak("coarse"), readBack}},
		"content":                   {traits{versions: hashed}, []keys{weak("content")}},
	}, func(t *testing.T, c setup) {
		w := c.start(t)
		w.crm.add(rec, `{"a":1}`)
		w.Agent.Act("first", updating("T1", rec, `{"a":2}`))
		w.Agent.Act("second", updating("T1", rec, `{"a":3}`))
		w.Agent.Act("third", updating("T2", rec, `{"a":4}`))

		w.undo("T2")
		w.undo("T1")

		w.crm.want(rec, `{"a":1}`)
		w.wantUndone("T2")
		w.wantUndone("T1")
	})
}

func TestVersionThatReturnsIsNotStale(t *testing.T) {
	w := start(t, traits{versions: hashed}, weak("content"), longLag)
	w.crm.add(rec, `{"a":1}`)
	w.Agent.Act("first", updating("T1", rec, `{"a":2}`))
	w.undo("T1")

	w.Agent.Act("again", updating("T2", rec, `{"a":2}`))
	w.undo("T2")

	w.crm.want(rec, `{"a":1}`)
	w.wantUndone("T2")
}

func TestPersonsReturnToAnEarlierVersionIsBelievedAfterTheReadLag(t *testing.T) {
	w := start(t, traits{versions: hashed}, weak("content"), shortLag)
	w.crm.add(rec, `{"a":1}`)
	w.update("first", `{"a":2}`)
	w.crm.edit(rec, `{"a":1}`)

	action := w.update("second", `{"a":3}`)

	equal(t, "before", string(action.Evidence.Before["a"]), "1")
}

func TestEditInTheSameSecondIsNotCarriedDownTheChain(t *testing.T) {
	opens := func(f fields) {
		if f["state"] == nil {
			f["state"] = "open"
		}
	}
	w := start(t, traits{versions: coarse, derive: opens}, weak("coarse"))
	w.create("create", `{"id":"R","a":1}`)
	w.crm.edit(rec, `{"state":"approved"}`)
	w.update("set", `{"a":2}`)

	w.undo(task)

	w.crm.want(rec, `{"a":1,"state":"approved"}`)
	w.wantHandoff("create", model.StateConflict)
}
