package records

import (
	"encoding/json"
	"net/http"
	"testing"

	"example.com/guard/model"
)

var silent = setup{traits{answers: withNothing}, []keys{readBack}}

func TestUpdateWithoutAVersionInItsAnswerIsUndone(t *testing.T) {
	each(t, map[string]setup{
		"204":                 silent,
		"null":                {traits{answers: withNull}, []keys{readBack}},
		"stamped":             {traits{answers: withNothing, stamps: true}, []keys{readBack, stamped}},
		"empty fields hidden": {traits{answers: withNothing, omitsEmpty: true}, []keys{readBack}},
	}, func(t *testing.T, c setup) {
		w := c.start(t)
		const before = `{"a":1,"note":"rush","address":{"city":"Bern","zip":"3000"}}`
		w.crm.add(rec, before)
		evidence := w.update("first", `{"a":2,"discount":90}`).Evidence
		w.update("second", `{"note":"","address":{"city":"Basel"}}`)

		w.undo(task)

		w.crm.want(rec, before)
		w.wantUndone(task)
		equal(t, "the evidence", []string{string(evidence.Source), evidence.Version}, []string{"read_back", `"v2"`})
	})
}

func TestReadBackPassesOverTheGuardsOwnMarker(t *testing.T) {
	w := silent.start(t, keys{
		update + "request.body":  `{a: "{{ input.fields.a }}", marker: "{{ request.uuid }}"}`,
		restore + "request.body": `{a: "{{ forward.before.a }}", marker: "{{ request.uuid }}"}`,
	})
	w.crm.add(rec, `{"a":1}`)
	w.update("first", `{"a":2}`)
	w.update("second", `{"a":3}`)

	w.undo(task)

	equal[any](t, "a", w.crm.latest(rec).fields["a"], json.Number("1"))
	w.wantUndone(task)
}

func TestReadBackTakesNoVersionThatHoldsAPersonsEdit(t *testing.T) {
	type edit struct{ patch, left string }
	each(t, map[string]edit{
		"of the same field":     {`{"a":7}`, `{"a":7,"b":1,"address":{"city":"Basel","zip":"3000"}}`},
		"of another field":      {`{"b":7}`, `{"a":2,"b":7,"address":{"city":"Basel","zip":"3000"}}`},
		"that adds a field":     {`{"c":7}`, `{"a":2,"b":1,"c":7,"address":{"city":"Basel","zip":"3000"}}`},
		"that removes one":      {`{"b":null}`, `{"a":2,"address":{"city":"Basel","zip":"3000"}}`},
		"that removes the same": {`{"a":null}`, `{"b":1,"address":{"city":"Basel","zip":"3000"}}`},
		"of a nested sibling":   {`{"address":{"zip":"4000"}}`, `{"a":2,"b":1,"address":{"city":"Basel","zip":"4000"}}`},
	}, func(t *testing.T, c edit) {
		w := silent.start(t)
		w.crm.add(rec, `{"a":1,"b":1,"address":{"city":"Bern","zip":"3000"}}`)
		action := w.during("set", `{"a":2,"address":{"city":"Basel"}}`, func() { w.crm.edit(rec, c.patch) })

		w.undo(task)

		w.crm.want(rec, c.left)
		equal(t, "the action", []any{action.State, action.Evidence.Version, action.Evidence.NoVersion != ""}, []any{model.StateSucceeded, "", true})
		w.wantHandoff("set", model.StateManual)
	})
}

func TestReadBackTakesNoEditOfAScopeFieldThatWasNotWritten(t *testing.T) {
	w := silent.start(t, sendsRestore)
	w.crm.add(rec, `{"a":1,"b":1}`)
	w.during("set", `{"b":2}`, func() { w.crm.edit(rec, `{"a":7}`) })

	w.undo(task)

	w.crm.want(rec, `{"a":7,"b":2}`)
	w.wantHandoff("set", model.StateManual)
}

func TestEditBeforeAnUndosReadBackEndsTheChain(t *testing.T) {
	w := silent.start(t)
	w.crm.add(rec, `{"a":1,"b":1}`)
	w.update("first", `{"a":2}`)
	w.update("second", `{"b":2}`)

	w.undoWhile(func() { w.crm.edit(rec, `{"a":7}`) })

	w.crm.want(rec, `{"a":7,"b":1}`)
	w.wantIntent("second", model.StateSucceeded)
	w.wantTask(task, model.TaskStatePartial)
}

func TestReadBackWaitsForReadsToCatchUp(t *testing.T) {
	w := silent.start(t)
	w.crm.add(rec, `{"a":1}`)
	w.crm.freeze()
	action := w.during("set", `{"a":2}`, func() { w.crm.catchUp(2) })
	w.crm.freeze()
	w.crm.catchUp(2)

	w.undo(task)

	w.crm.want(rec, `{"a":1}`)
	equal(t, "differs", action.Differs, nil)
	w.wantUndone(task)
	w.wantVerified("set", true)
}

func TestWriteStandsWhenItCannotBeReadBack(t *testing.T) {
	type outage struct {
		connector keys
		undo      model.State
		left      string
	}
	each(t, map[string]outage{
		"a person reviews the undo": {nil, model.StateManual, `{"a":2}`},
		"tolerate compares instead": {tolerates("[]"), model.StateSucceeded, `{"a":1}`},
	}, func(t *testing.T, c outage) {
		w := silent.start(t, c.connector, keys{"retry.attempts": "2"})
		w.crm.add(rec, `{"a":1}`)
		action := w.during("set", `{"a":2}`, func() { w.crm.Answer(always(reads), status(http.StatusServiceUnavailable)) })
		w.crm.ReleaseAll()

		w.undo(task)

		w.crm.want(rec, c.left)
		equal(t, "the action", action.State, model.StateSucceeded)
		w.wantIntent("set", c.undo)
	})
}

func TestReadBackFollowsALookupToo(t *testing.T) {
	w := silent.start(t)
	w.crm.add(rec, `{"a":1}`)
	w.crm.DropReply(patches)
	w.try("set", updating(task, rec, `{"a":2}`))

	w.undo(task)

	w.crm.want(rec, `{"a":1}`)
	w.wantUndone(task)
}

var readsBackCreate = keys{create + "result": "{object: response.body.id}", create + "read_back": "true"}

func TestCreateIsReadBackOnlyAtAnAcceptedRisk(t *testing.T) {
	w := silent.start(t, readsBackCreate, longLag, keys{create + "accept_risk": "Nobody knows the id yet."})
	w.crm.freeze()
	w.crm.catchUp(2)
	evidence := w.Agent.Act("create", creating(task, `{"a":1}`)).Evidence

	w.undo(task)

	w.crm.want(evidence.Object, gone)
	w.wantUndone(task)
	equal(t, "the source", evidence.Source, model.SourceReadBack)
}

func TestCreateTakesNoVersionOfARecordThatIsNotAsWritten(t *testing.T) {
	w := silent.start(t, readsBackCreate, keys{create + "accept_risk": "Nobody knows the id yet."})
	w.createWhile(`{"id":"R","a":1}`, func() { w.crm.edit(rec, `{"a":7}`) })

	w.undo(task)

	w.crm.want(rec, `{"a":7}`)
	w.wantHandoff("create", model.StateManual)
}

func TestReadBackTakesNoEditForTheSystemsOwnDoing(t *testing.T) {
	w := silent.start(t, shortLag)
	for name, c := range map[string]struct{ asked, edited string }{
		"emptied":       {`2`, `0`},
		"nearly":        {`2`, `2.5`},
		"shortened":     {`"Example Ltd"`, `"Example"`},
		"recased":       {`"example"`, `"Example"`},
		"outside-ascii": {`"Müller"`, `"Meier"`},
		"a-member-more": {`{"city":"Bern"}`, `{"city":"Bern","zip":"3000"}`},
		"an-item-more":  {`["x"]`, `["x","y"]`},
		"an-item-noted": {`[{"sku":"x"}]`, `[{"sku":"x","note":"rush"}]`},
	} {
		w.crm.add(name, `{"a":1}`)
		gate := w.crm.HoldAfter(patches)
		w.begin(name, updating(name, name, `{"a":`+c.asked+`}`))
		reach(t, gate)
		w.crm.edit(name, `{"a":`+c.edited+`}`)
		gate.Release()
		w.settled(name)

		w.undo(name)

		if !w.crm.has(name, `{"a":`+c.edited+`}`) {
			t.Errorf("%s: the person's edit is lost", name)
		}
	}
}

func TestToleratedChangeBeforeAReadBackNeedsNoPerson(t *testing.T) {
	w := silent.start(t, tolerates("[score]"))
	w.crm.add(rec, `{"a":1,"score":1}`)
	w.during("first", `{"a":2}`, func() { w.crm.edit(rec, `{"score":2}`) })
	w.update("second", `{"a":3}`)

	w.undoWhile(func() { w.crm.edit(rec, `{"score":3}`) })

	w.crm.want(rec, `{"a":1,"score":3}`)
	w.wantUndone(task)
}
