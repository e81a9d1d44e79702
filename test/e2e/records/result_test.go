package records

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"example.com/guard/model"
)

// setup is a system and the connector that describes it.
type setup struct {
	traits    traits
	connector []keys
}

func (s setup) start(t *testing.T, more ...keys) *world {
	t.Helper()
	return start(t, s.traits, slices.Concat(s.connector, more)...)
}

// answers are the ways in which the guard can learn what an undo did.
var answers = map[string]setup{
	"the answer has the record":  {},
	"the answer is a 204":        {traits{answers: withVersion}, []keys{noBody}},
	"the answer has only the id": {traits{answers: withID}, nil},
	"the answer is read back":    {traits{answers: withNothing}, []keys{readBack}},
}

func TestUndoIsVerified(t *testing.T) {
	each(t, answers, func(t *testing.T, c setup) {
		w := c.start(t)
		w.crm.add(rec, `{"a":1,"b":1}`)
		w.update("set", `{"a":2,"b":2,"discount":90}`)

		w.undo(task)

		w.crm.want(rec, `{"a":1,"b":1}`)
		w.wantUndone(task)
		w.wantVerified("set", true)
	})
}

func TestUndoThatTheSystemPartlyIgnoresIsIncomplete(t *testing.T) {
	each(t, answers, func(t *testing.T, c setup) {
		w := c.start(t)
		for field, left := range map[string]string{"b": `{"a":1,"b":2}`, "discount": `{"a":1,"b":1,"discount":90}`} {
			w.crm.ignore()
			w.crm.add(field, `{"a":1,"b":1}`)
			w.Agent.Act(field, updating(field, field, `{"a":2,"b":2,"discount":90}`))
			w.crm.ignore(field)

			w.undo(field)

			w.crm.want(field, left)
			h := w.wantHandoff(field, model.StateIncomplete)
			equal(t, "unrestored", h.Intent.Unrestored, []string{field})
			mentions(t, h.Reason, field)
		}
	})
}

func TestUndoConfirmedByALookupIsCheckedToo(t *testing.T) {
	each(t, map[string]keys{"the first answer": nil, "the current record": byOldValue}, func(t *testing.T, lookup keys) {
		w := start(t, traits{}, lookup)
		w.crm.add(rec, `{"a":1,"b":1}`)
		w.update("set", `{"a":2,"b":2}`)
		w.crm.ignore("b")
		w.crm.DropReply(patches)

		w.undo(task)

		w.crm.want(rec, `{"a":1,"b":2}`)
		w.wantHandoff("set", model.StateIncomplete)
	})
}

func TestResultThatEchoesTheRequestVerifiesNothing(t *testing.T) {
	w := start(t, traits{answers: withVersion}, noBody, keys{restore + "result.fields": "forward.before"})
	w.crm.add(rec, `{"a":1}`)
	w.update("set", `{"a":2}`)
	w.crm.ignore("a")

	w.undo(task)

	w.crm.want(rec, `{"a":2}`)
	w.wantHandoff("set", model.StateIncomplete)
}

// incomplete leaves the undo of `set` incomplete, with that of `create` behind it.
func incomplete(t *testing.T) (w *world, id string, h model.Handoff) {
	t.Helper()
	w = start(t, traits{})
	id = w.create("create", `{"a":1}`)
	w.Agent.Act("set", updating(task, id, `{"a":2,"discount":90}`))
	w.crm.ignore("discount")
	w.undo(task)
	w.crm.want(id, `{"a":1,"discount":90}`)
	return w, id, w.wantHandoff("set", model.StateIncomplete)
}

func TestIncompleteUndoReleasesNothingAndEndsTheChain(t *testing.T) {
	w, id, h := incomplete(t)
	w.wantResults(task, map[string]model.Result{"set": model.ResultAttention, "create": model.ResultPaused})
	equal(t, "another intent", w.Agent.Undo("again", "set").Status, http.StatusConflict)

	w.decide(h, keep(model.RemainingContinue))

	w.crm.want(id, `{"a":1,"discount":90}`)
	w.wantHandoff("create", model.StateConflict)
}

func TestOwnerKeepsAnIncompleteUndo(t *testing.T) {
	w, id, h := incomplete(t)

	w.decide(h, keep(model.RemainingKeep))

	w.crm.want(id, `{"a":1,"discount":90}`)
	w.wantTask(task, model.TaskStateResolved)
}

func TestOwnerRepeatsAnIncompleteUndo(t *testing.T) {
	w, id, h := incomplete(t)

	w.crm.ignore()
	w.decide(h, reviewed(h))

	w.crm.want(id, `{"a":1}`)
	w.wantVerified("set", true)
}

func TestOwnerIsNotOfferedTheSameIncompleteUndoTwice(t *testing.T) {
	w, _, h := incomplete(t)

	w.decide(h, reviewed(h))

	equal(t, "decisions", w.wantHandoff("set", model.StateIncomplete).Decisions, []model.Decision{model.DecisionKeep, model.DecisionHandledOutside})
}

func TestUndoStandsUnverified(t *testing.T) {
	type meanwhile struct {
		do   func(*system)
		left string
	}
	each(t, map[string]meanwhile{
		"reads fail":             {func(s *system) { s.Answer(always(reads), status(http.StatusServiceUnavailable)) }, `{"a":1}`},
		"reads are denied":       {func(s *system) { s.Answer(always(reads), status(http.StatusForbidden)) }, `{"a":1}`},
		"a person edits at once": {func(s *system) { s.edit(rec, `{"a":7}`) }, `{"a":7}`},
		"a person deletes it":    {func(s *system) { s.remove(rec) }, gone},
	}, func(t *testing.T, c meanwhile) {
		w := start(t, traits{answers: withVersion}, noBody, shortLag)
		w.crm.add(rec, `{"a":1}`)
		w.update("set", `{"a":2}`)

		w.undoWhile(func() { c.do(w.crm) })

		w.crm.want(rec, c.left)
		w.wantUndone(task)
		w.wantVerified("set", false)
	})
}

func TestUndoIsPendingUntilItIsChecked(t *testing.T) {
	w := start(t, traits{answers: withVersion}, noBody)
	w.crm.add(rec, `{"a":1}`)
	w.update("set", `{"a":2}`)
	written := w.crm.HoldAfter(patches)
	w.beginUndo(task)
	reach(t, written)
	check := w.crm.HoldBefore(reads)
	written.Release()
	reach(t, check)

	w.wantIntent("set", model.StatePending)
	w.wantTask(task, model.TaskStateCompensating)

	check.Release()
	w.atRest(task)
	w.wantVerified("set", true)
}

// A version that has moved on does not excuse the agent's value: a job may have moved it after an ignored undo.
func TestAgentsValueAtALaterVersionIsIncomplete(t *testing.T) {
	w := start(t, traits{answers: withVersion}, noBody)
	w.crm.add(rec, `{"a":1}`)
	w.update("set", `{"a":2}`)
	w.crm.ignore("a")

	w.undoWhile(func() { w.crm.edit(rec, `{"score":5}`) })

	w.crm.want(rec, `{"a":2,"score":5}`)
	w.wantHandoff("set", model.StateIncomplete)
}

func TestCommandThatLeavesAThirdStateIsNotUndone(t *testing.T) {
	derive := func(f fields) {
		switch f["command"] {
		case "approve":
			f["state"] = "approved"
		case "revoke":
			f["state"] = "rejected"
		}
		delete(f, "command")
	}
	w := start(t, traits{derive: derive}, shortLag, keys{update + "scope": "[state]", update + "request.body": "{command: approve}", restore + "request.body": "{command: revoke}"})
	w.crm.add(rec, `{"a":1,"state":"draft"}`)
	w.update("set", `{}`)

	w.undo(task)

	w.wantHonest(task, rec, `{"a":1,"state":"draft"}`)
}

func TestTimeThatTheActionSetIsNoStamp(t *testing.T) {
	now := time.Now().UTC().Format(time.RFC3339)
	w := start(t, traits{}, shortLag, keys{update + "scope": "[a, expires_at]", update + "request.body": `{a: "{{ input.fields.a }}", expires_at: "` + now + `"}`, restore + "request.body": `{a: "{{ forward.before.a }}"}`})
	w.crm.add(rec, `{"a":1,"expires_at":"2040-01-01T00:00:00Z"}`)
	w.update("set", `{"a":2}`)

	w.undo(task)

	w.wantHonest(task, rec, `{"a":1,"expires_at":"2040-01-01T00:00:00Z"}`)
}
