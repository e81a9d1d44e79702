package records

import (
	"net/http"
	"slices"
	"testing"

	"example.com/guard/model"
)

const party = `{"a":"Example Ltd","city":"Bern"}`

// deleteConnectors must behave alike: a released file says only that its update is a DELETE.
var deleteConnectors = map[string]keys{"released": nil, "deletes": declaresDelete}

func TestDeletedRecordComesBackAndEarlierUndosFollow(t *testing.T) {
	each(t, deleteConnectors, func(t *testing.T, connector keys) {
		w := start(t, traits{}, connector)
		for id, second := range map[string]string{"one-task": "one-task", "two-tasks": "later"} {
			w.crm.add(id, party)
			w.Agent.Act("rename-"+id, updating(id, id, `{"a":"Renamed"}`))
			w.Agent.Act("delete-"+id, deleting(second, id))

			w.undo(second)
			w.undo(id)

			w.crm.want(id, party)
			w.wantUndone(id)
			w.wantVerified("delete-"+id, true)
		}
	})
}

func TestRecordThatComesBackUnderANewIDIsIncomplete(t *testing.T) {
	each(t, deleteConnectors, func(t *testing.T, connector keys) {
		w := start(t, traits{newIDs: true, ignores: []string{"city"}}, connector)
		w.crm.add(rec, party)
		w.update("rename", `{"a":"Renamed"}`)
		w.Agent.Act("delete", deleting(task, rec))

		w.undo(task)

		w.crm.want("N1", `{"a":"Renamed"}`)
		h := w.wantHandoff("delete", model.StateIncomplete)
		w.crm.wantSent(patches, 1)
		equal(t, "the intent", []any{h.Intent.NewObject, slices.Sorted(slices.Values(h.Intent.Unrestored))}, []any{"N1", []string{"city", "id"}})
		equal(t, "whether a second copy is offered", offersUndo(h), false)

		w.decide(h, keep(model.RemainingContinue))

		w.crm.want("N1", `{"a":"Example Ltd"}`)
		w.wantIntent("rename", model.StateSucceeded)
		w.wantTask(task, model.TaskStateResolved)
	})
}

// cameBack renames a record in T1, deletes it in T2, and brings it back as N1.
func cameBack(t *testing.T) (*world, model.Handoff) {
	t.Helper()
	w := start(t, traits{newIDs: true}, declaresDelete)
	w.crm.add(rec, party)
	w.Agent.Act("rename", updating("T1", rec, `{"a":"Renamed"}`))
	w.Agent.Act("delete", deleting("T2", rec))
	w.undo("T2")
	return w, w.wantHandoff("delete", model.StateIncomplete)
}

func TestAnotherTasksUndoFollowsTheNewID(t *testing.T) {
	w, h := cameBack(t)
	w.decide(h, keep(model.RemainingContinue))

	w.undo("T1")

	w.crm.want("N1", party)
	w.wantUndone("T1")
}

func TestEditOfTheRecordThatCameBackStands(t *testing.T) {
	w, h := cameBack(t)
	w.decide(h, keep(model.RemainingContinue))
	w.crm.edit("N1", `{"a":"A person's"}`)

	w.undo("T1")

	w.crm.want("N1", `{"a":"A person's","city":"Bern"}`)
	w.wantHandoff("rename", model.StateConflict)
}

func TestRecordThatComesBackWithoutAFieldIsIncomplete(t *testing.T) {
	each(t, map[string]setup{
		"the answer has the record":  {traits{ignores: []string{"city"}}, nil},
		"the answer has only the id": {traits{ignores: []string{"city"}, answers: withID}, nil},
		"the request leaves it out":  {traits{}, []keys{{recreate + "request.body": `{id: "{{ object }}", a: "{{ forward.before.a }}"}`}}},
	}, func(t *testing.T, c setup) {
		w := c.start(t)
		w.crm.add(rec, party)
		w.Agent.Act("delete", deleting(task, rec))

		w.undo(task)

		w.crm.want(rec, `{"a":"Example Ltd"}`)
		equal(t, "unrestored", w.wantHandoff("delete", model.StateIncomplete).Intent.Unrestored, []string{"city"})
	})
}

func TestDeletedPartsComeBackOrAreNamed(t *testing.T) {
	type parts struct {
		connector  keys
		line       string
		state      model.State
		unrestored []string
	}
	each(t, map[string]parts{
		"sent":     {recreatesLines, `{"parent":"R","qty":2}`, model.StateSucceeded, nil},
		"not sent": {nil, gone, model.StateIncomplete, []string{"lines"}},
	}, func(t *testing.T, c parts) {
		w := start(t, traits{stamps: true}, declaresDelete, hasLines, stamped, c.connector)
		w.crm.add(rec, `{"a":1,"lines":[{"qty":2}]}`)
		w.Agent.Act("delete", deleting(task, rec))

		w.undo(task)

		w.crm.want(rec, `{"a":1}`)
		w.crm.want(line, c.line)
		equal(t, "unrestored", w.wantIntent("delete", c.state).Unrestored, c.unrestored)
	})
}

func TestRecordThatAPersonBroughtBackIsNotCreatedTwice(t *testing.T) {
	each(t, deleteConnectors, func(t *testing.T, connector keys) {
		w := start(t, traits{newIDs: true}, connector)
		w.crm.add(rec, party)
		w.Agent.Act("delete", deleting(task, rec))
		w.crm.add(rec, `{"a":"A person's"}`)

		w.undo(task)

		w.crm.wantSent(posts, 0)
		w.wantHandoff("delete", model.StateConflict)
	})
}

func TestDeleteIsUndoneWhileReadsStillShowTheRecord(t *testing.T) {
	w := start(t, traits{}, declaresDelete)
	w.crm.add(rec, party)
	w.crm.freeze()
	w.Agent.Act("delete", deleting(task, rec))
	w.crm.catchUp(2)

	w.undo(task)

	w.crm.want(rec, party)
	w.wantUndone(task)
}

func TestUndoOfADeleteWhoseAnswerIsLostCreatesOnce(t *testing.T) {
	each(t, map[string]func(*system){
		"after it applied":  func(s *system) { s.DropReply(posts) },
		"before it applied": func(s *system) { s.Answer(posts, status(http.StatusGatewayTimeout)) },
	}, func(t *testing.T, lose func(*system)) {
		w := start(t, traits{newIDs: true}, declaresDelete)
		w.crm.add(rec, party)
		w.Agent.Act("delete", deleting(task, rec))
		lose(w.crm)

		w.undo(task)

		w.crm.want("N1", party)
		w.crm.want("N2", gone)
		equal(t, "the new id", w.wantHandoff("delete", model.StateIncomplete).Intent.NewObject, "N1")
	})
}

func TestTaskThatCreatedAndDeletedARecordLeavesNothing(t *testing.T) {
	w := start(t, traits{}, declaresDelete)
	id := w.create("create", party)
	w.Agent.Act("delete", deleting(task, id))

	w.undo(task)

	w.crm.want(id, gone)
	w.wantUndone(task)
}

func TestRecordThatComesBackWithAnotherValueIsIncomplete(t *testing.T) {
	each(t, deleteConnectors, func(t *testing.T, connector keys) {
		drafts := func(f fields) {
			if f["state"] == nil {
				f["state"] = "draft"
			}
		}
		w := start(t, traits{derive: drafts, ignores: []string{"state"}}, connector)
		w.crm.add(rec, `{"a":1,"state":"approved"}`)
		w.Agent.Act("delete", deleting(task, rec))

		w.undo(task)

		w.crm.want(rec, `{"a":1,"state":"draft"}`)
		equal(t, "unrestored", w.wantHandoff("delete", model.StateIncomplete).Intent.Unrestored, []string{"state"})
	})
}

func TestRecordThatAPersonBringsBackAfterTheReadStands(t *testing.T) {
	w := start(t, traits{}, declaresDelete)
	w.crm.add(rec, party)
	w.Agent.Act("delete", deleting(task, rec))
	gate := w.crm.HoldBefore(posts)
	w.beginUndo(task)
	reach(t, gate)

	w.crm.add(rec, `{"a":"A person's"}`)
	gate.Release()
	w.atRest(task)

	w.crm.want(rec, `{"a":"A person's"}`)
	w.wantHandoff("delete", model.StateConflict)
}

func TestRecreateUnderItsIDInTheBodyIsCheckedWhole(t *testing.T) {
	w := start(t, traits{}, shortLag, keys{erase + "scope": "[a]", recreate + "request.body": `{id: "{{ object }}", a: "{{ forward.before.a }}"}`})
	w.crm.add(rec, `{"a":1,"city":"Oslo"}`)
	w.Agent.Act("set", deleting(task, rec))

	w.undo(task)

	w.wantHonest(task, rec, `{"a":1,"city":"Oslo"}`)
}

func TestRecreateByAPostToItsPathIsCheckedWhole(t *testing.T) {
	routes := func(s *system, mux *http.ServeMux) {
		restRoutes(s, mux)
		s.route(mux, "POST /records/{id}", s.write(func(r *http.Request, p fields) answer {
			p["id"] = r.PathValue("id")
			return s.create(r, p)
		}))
	}
	w := start(t, traits{routes: routes}, shortLag, keys{erase + "scope": "[a]", recreate + "request.path": `"/records/{{ object }}"`})
	w.crm.add(rec, `{"a":1,"city":"Oslo"}`)
	w.Agent.Act("set", deleting(task, rec))

	w.undo(task)

	w.wantHonest(task, rec, `{"a":1,"city":"Oslo"}`)
}
