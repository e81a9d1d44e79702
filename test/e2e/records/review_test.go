package records

import (
	"net/http"
	"testing"

	"example.com/guard/model"
)

// unchecked leaves the undo of a title with an owner, in a system that has no versions.
func unchecked(t *testing.T) (*world, model.Handoff) {
	t.Helper()
	w := start(t, traits{versions: unversioned}, unconditional, shortLag)
	w.crm.add(rec, `{"a":"Old title","body":"text"}`)
	w.update("set", `{"a":"New title"}`)
	w.undo(task)
	w.crm.wantSent(patches, 1)
	return w, w.wantHandoff("set", model.StateManual)
}

func TestOwnerRunsAnUndoThatTheSystemDoesNotCheck(t *testing.T) {
	w, h := unchecked(t)

	w.decide(h, reviewed(h))

	w.crm.want(rec, `{"a":"Old title","body":"text"}`)
	w.wantTask(task, model.TaskStateCompensated)
	w.wantVerified("set", true)
	if h.Compensations[0].Warning == "" || w.intent("set").Condition.Warning == "" {
		t.Fatalf("the form and the receipt must warn: %+v, %+v", h.Compensations, w.intent("set").Condition)
	}
}

func TestUncheckedUndoStopsOnAnyChangeSinceTheReview(t *testing.T) {
	each(t, map[string]string{"the same field": `{"a":"A person's"}`, "another field": `{"body":"more"}`, "a new field": `{"label":"bug"}`}, func(t *testing.T, patch string) {
		w, h := unchecked(t)
		w.crm.edit(rec, patch)

		w.decide(h, reviewed(h))

		w.crm.wantSent(patches, 1)
		h = w.wantHandoff("set", model.StateConflict)

		w.decide(h, reviewed(h))
		equal(t, "the title after a second review", w.crm.latest(rec).fields["a"], "Old title")
	})
}

func TestUncheckedUndoIsNotResentOverAnEdit(t *testing.T) {
	w, h := unchecked(t)
	w.crm.DropBefore(patches)
	lookup := w.crm.HoldBefore(lookups)
	w.Owner.Do(http.MethodPost, "/v1/handoffs/"+h.ID+"/resolution", withReason(reviewed(h)), "If-Match", h.Etag, "Prefer", "respond-async")
	reach(t, lookup)

	w.crm.edit(rec, `{"a":"A person's"}`)
	lookup.Release()
	w.atRest(task)

	w.crm.want(rec, `{"a":"A person's","body":"text"}`)
	w.wantTask(task, model.TaskStatePartial)
}

func withReason(r model.ResolutionRequest) model.ResolutionRequest {
	r.Reason = "Reviewed."
	return r
}

func TestAgentCannotRunAnUncheckedUndo(t *testing.T) {
	w, h := unchecked(t)

	equal(t, "a decision", w.Agent.Resolve(h, reviewed(h)).Status, http.StatusForbidden)
	equal(t, "a second intent", w.Agent.Undo("again", "set").Status, http.StatusConflict)

	w.crm.want(rec, `{"a":"New title","body":"text"}`)
}

// objection is a comparison that stops the undo of a create, after an edit that fails it.
type objection struct {
	setup
	id, first, second string
}

var objections = map[string]objection{
	"require":  {setup{traits{}, []keys{{remove + "require": "current.a == 1"}}}, rec, `{"a":7}`, `{"a":8}`},
	"parts":    {setup{traits{}, []keys{hasLines}}, line, `{"qty":99}`, `{"qty":98}`},
	"tolerate": {setup{traits{}, []keys{{remove + "tolerate": "{fields: [score], why: Harmless.}"}}}, rec, `{"a":7}`, `{"a":8}`},
	"coarse":   {sameSecond, rec, `{"a":7}`, `{"a":8}`},
}

func (c objection) start(t *testing.T) (*world, model.Handoff) {
	t.Helper()
	w := c.setup.start(t, shortLag)
	w.create("create", sale)
	w.crm.edit(c.id, c.first)
	w.undo(task)
	return w, w.wantHandoff("create", model.StateConflict)
}

func TestReviewReplacesTheComparisonsThatTheOwnerSaw(t *testing.T) {
	each(t, objections, func(t *testing.T, c objection) {
		w, h := c.start(t)

		w.decide(h, reviewed(h))

		w.crm.want(rec, gone)
		w.wantTask(task, model.TaskStateCompensated)
	})
}

func TestEditAfterTheReviewStands(t *testing.T) {
	each(t, objections, func(t *testing.T, c objection) {
		w, h := c.start(t)
		w.crm.edit(c.id, c.second)
		edited := w.crm.latest(c.id).fields

		w.decide(h, reviewed(h))

		equal(t, "the record", w.crm.latest(c.id).fields, edited)
		w.wantHandoff("create", model.StateConflict)
	})
}

func TestNoUndoIsOfferedWhereNothingIsLeftToUndo(t *testing.T) {
	type done struct {
		connector keys
		action    model.ActionRequest
		person    func(*system)
	}
	deletesIt := func(s *system) { s.remove(rec) }
	each(t, map[string]done{
		"a created record is deleted":   {nil, creating(task, `{"id":"R","a":2}`), deletesIt},
		"an updated record is deleted":  {nil, updating(task, rec, `{"a":2}`), deletesIt},
		"a created record is cancelled": {cancels, creating(task, `{"id":"R","a":2}`), func(s *system) { s.edit(rec, `{"state":"cancelled"}`) }},
		"the old value is back":         {nil, updating(task, rec, `{"a":2}`), func(s *system) { s.edit(rec, `{"a":1}`) }},
	}, func(t *testing.T, c done) {
		w := start(t, traits{}, c.connector, shortLag)
		if c.action.Type == "crm.update" {
			w.crm.add(rec, `{"a":1}`)
		}
		w.Agent.Act("write", c.action)
		c.person(w.crm)

		w.undo(task)

		h := w.wantHandoff("write", model.StateConflict)
		equal(t, "whether an undo is offered", offersUndo(h), false)
		if r := w.Owner.Resolve(h, reviewed(h)); r.Status == http.StatusOK {
			t.Fatalf("an undo that was not offered was taken: %s", r.Body)
		}
		w.decide(h, keep(""))
		w.wantTask(task, model.TaskStateResolved)
	})
}

func TestOwnerIsNotShownARecordFromBeforeTheAction(t *testing.T) {
	w := start(t, traits{versions: unversioned}, unconditional, longLag)
	w.crm.add(rec, `{"a":"Old title"}`)
	w.crm.freeze()
	w.update("set", `{"a":"New title"}`)
	w.crm.catchUp(1)
	w.undo(task)

	h := w.wantHandoff("set", model.StateManual)

	equal(t, "what somebody seems to have changed", changed(h), nil)
	equal(t, "whether an undo is offered", offersUndo(h), true)
}

func TestReviewedUndoLeavesThePersonsOtherEdits(t *testing.T) {
	each(t, map[string]keys{"the manual's recipe": nil, "restore": sendsRestore}, func(t *testing.T, recipe keys) {
		w := start(t, traits{}, recipe)
		w.crm.add(rec, `{"a":1,"b":1,"address":{"city":"Bern","zip":"3000"}}`)
		w.update("set", `{"a":2,"b":1,"address":{"city":"Basel"}}`)
		w.crm.edit(rec, `{"b":7,"address":{"zip":"4000"}}`)
		w.undo(task)
		h := w.wantHandoff("set", model.StateConflict)

		w.decide(h, reviewed(h))

		w.crm.want(rec, `{"a":1,"b":7,"address":{"city":"Bern","zip":"4000"}}`)
		w.wantTask(task, model.TaskStateCompensated)
	})
}

func TestOwnersUndoAfterA204KeepsAnEditInTheScope(t *testing.T) {
	w := start(t, traits{answers: withVersion}, shortLag, noBody, sendsRestore, keys{update + "scope": "[a, city]"})
	w.crm.add(rec, `{"a":1,"city":"Oslo"}`)
	w.update("set", `{"a":2}`)
	w.crm.edit(rec, `{"city":"Rome"}`)

	w.undo(task)

	h := w.wantHandoff("set", "conflict")
	w.decide(h, reviewed(h))
	w.crm.want(rec, `{"a":1,"city":"Rome"}`)
}
