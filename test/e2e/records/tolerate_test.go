package records

import (
	"fmt"
	"testing"

	"example.com/guard/model"
)

// scored updates a record that has a score, under a rule that tolerates the fields.
func scored(t *testing.T, tolerated string, more ...keys) *world {
	t.Helper()
	w := start(t, traits{}, append(more, tolerates(tolerated))...)
	w.crm.add(rec, `{"a":1,"b":1,"score":1,"stats":{"views":1,"owner":"kim"}}`)
	w.update("set", `{"a":2,"discount":90}`)
	return w
}

func TestToleratedChangeIsPassedOverAndRecorded(t *testing.T) {
	w := scored(t, "[score]")
	w.crm.edit(rec, `{"score":5}`)
	item := w.preview(task)[0]

	w.undo(task)

	w.crm.want(rec, `{"a":1,"b":1,"score":5,"stats":{"views":1,"owner":"kim"}}`)
	w.wantUndone(task)
	intent := w.intent("set")
	equal(t, "the intent", []string{intent.Basis, intent.Why, intent.Condition.Version}, []string{"compared", why, `"v3"`})
	equal(t, "tolerated", intent.Tolerated, []model.FieldChange{{Field: "score", Written: []byte("1"), Current: []byte("5")}})
	equal(t, "the preview", item.Outcome, model.OutlookUndo)
	mentions(t, item.Tolerates, "score")
}

func TestWhatIsTolerated(t *testing.T) {
	const undone, conflict = model.StateSucceeded, model.StateConflict
	type tolerance struct {
		rule string
		// edits give the state of the undo after each.
		edits map[string]model.State
	}
	each(t, map[string]tolerance{
		"a list": {"[score]", map[string]model.State{
			`{"score":null}`: undone, `{}`: undone, `{"b":7}`: conflict, `{"b":7,"score":5}`: conflict, `{"b":null}`: conflict, `{"new":7}`: conflict, `{"a":7}`: conflict,
		}},
		"a nested field":  {"[stats.views]", map[string]model.State{`{"stats":{"views":5}}`: undone, `{"stats":{"owner":"lee"}}`: conflict, `{"stats":null}`: conflict}},
		"a nested object": {"[stats]", map[string]model.State{`{"stats":{"views":5}}`: undone, `{"statsd":5}`: conflict}},
		"an empty list":   {"[]", map[string]model.State{`{}`: undone, `{"score":5}`: conflict}},
		"others": {"others", map[string]model.State{
			`{"b":7,"new":7}`: undone, `{"a":7}`: conflict, `{"discount":7}`: conflict, `{"discount":null}`: conflict,
		}},
		"a field that the action wrote": {"[discount]", map[string]model.State{`{"discount":7}`: conflict}},
	}, func(t *testing.T, c tolerance) {
		w := start(t, traits{}, tolerates(c.rule))
		n := 0
		for edit, state := range c.edits {
			t.Log(edit)
			n++
			id := fmt.Sprint("R", n)
			w.crm.add(id, `{"a":1,"b":1,"score":1,"stats":{"views":1,"owner":"kim"}}`)
			w.Agent.Act(id, updating(id, id, `{"a":2,"discount":90}`))
			w.crm.edit(id, edit)
			want := w.crm.latest(id).fields
			outlook := model.OutlookConflict
			if state == undone {
				want, outlook = merged(want, parse(`{"a":1,"discount":null}`)), model.OutlookUndo
			}
			previewed := w.preview(id)[0].Outcome

			w.undo(id)

			equal(t, "the record", w.crm.latest(id).fields, want)
			w.wantIntent(id, state)
			equal(t, "the preview", previewed, outlook)
		}
	})
}

func TestNothingIsToleratedUnlessTheConnectorSaysSo(t *testing.T) {
	w := start(t, traits{stamps: true}, stamped)
	w.crm.add(rec, `{"a":1}`)
	w.update("set", `{"a":2}`)
	w.crm.edit(rec, `{}`)

	w.undo(task)

	w.crm.want(rec, `{"a":2}`)
	w.wantHandoff("set", model.StateConflict)
}

func TestOthersIncludesNestedSiblingsOnlyIfTheyAreNotSentBack(t *testing.T) {
	each(t, map[string]keys{"the manual's recipe": nil, "restore": sendsRestore}, func(t *testing.T, recipe keys) {
		w := start(t, traits{}, tolerates("others"), recipe)
		w.crm.add(rec, `{"a":1,"address":{"city":"Bern","zip":"3000"}}`)
		w.update("set", `{"address":{"city":"Basel"}}`)
		w.crm.edit(rec, `{"address":{"zip":"4000"}}`)

		w.undo(task)

		equal(t, "the person's zip", w.crm.latest(rec).fields["address"].(fields)["zip"], "4000")
		w.wantHonest(task, rec, `{"a":1,"address":{"city":"Bern","zip":"4000"}}`)
	})
}

func TestUndoNeverWritesOverAToleratedChange(t *testing.T) {
	each(t, map[string]string{"a list": "[b]", "others": "others"}, func(t *testing.T, rule string) {
		w := start(t, traits{}, tolerates(rule))
		w.crm.add(rec, `{"a":1,"b":1}`)
		// The input names b without changing it, so the recipe sends it back though it is not one of the action's fields.
		w.update("set", `{"a":2,"b":1}`)
		w.crm.edit(rec, `{"b":7}`)

		w.undo(task)

		equal(t, "the person's value", w.crm.latest(rec).fields["b"], parse(`{"b":7}`)["b"])
		w.wantHonest(task, rec, `{"a":1,"b":7}`)
	})
}

func TestToleratedChangeEndsTheChainUnlessEarlierUndosTolerateItToo(t *testing.T) {
	type earlier struct {
		connector keys
		state     model.State
		left      string
	}
	each(t, map[string]earlier{
		"they do not":           {nil, model.StateConflict, `{"a":1,"score":5}`},
		"they tolerate another": {keys{remove + "tolerate": "{fields: [views], why: Harmless.}"}, model.StateConflict, `{"a":1,"score":5}`},
		"they do":               {keys{remove + "tolerate": "{fields: [score], why: Harmless.}"}, model.StateSucceeded, gone},
	}, func(t *testing.T, c earlier) {
		w := start(t, traits{}, tolerates("[score]"), c.connector)
		for id, second := range map[string]string{"one-task": "one-task", "two-tasks": "later"} {
			w.Agent.Act(id, creating(id, `{"id":"`+id+`","a":1}`))
			w.Agent.Act("set-"+id, updating(second, id, `{"a":2}`))
			w.crm.edit(id, `{"score":5}`)

			w.undo(second)
			w.undo(id)

			w.crm.want(id, c.left)
			w.wantIntent(id, c.state)
		}
	})
}

func TestOthersDoesNotCarryAnEditDownTheChain(t *testing.T) {
	w := start(t, traits{}, tolerates("others"), keys{update + "scope": "[c]"})
	w.crm.add(rec, `{"a":1,"b":1}`)
	w.update("first", `{"a":2}`)
	w.update("second", `{"b":2}`)
	w.crm.edit(rec, `{"a":7}`)

	w.undo(task)

	w.crm.want(rec, `{"a":7,"b":1}`)
	w.wantHandoff("first", model.StateConflict)
}

func TestToleratingUndoLeavesAnotherTasksWriteOfTheSameValue(t *testing.T) {
	w := amended(t, 1, tolerates("others"))
	w.Agent.Act("same", updating("T2", rec, `{"a":100}`))

	w.undo("T1")

	w.crm.want(rec, `{"a":100}`)
	w.wantHandoff("a1", model.StateConflict)
}
