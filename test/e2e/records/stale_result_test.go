package records

import (
	"net/http"
	"testing"

	"example.com/guard/model"
)

func TestStaleReadAfterAnUndoDoesNotMakeItIncomplete(t *testing.T) {
	w := start(t, traits{answers: withVersion}, noBody)
	w.crm.add(rec, `{"a":1}`)
	w.update("set", `{"a":2}`)
	w.crm.freeze()
	w.crm.catchUp(3)

	w.undo(task)

	w.crm.want(rec, `{"a":1}`)
	w.wantUndone(task)
	w.wantVerified("set", true)
}

func TestReadFromBeforeTheActionDoesNotVerifyAnIgnoredUndo(t *testing.T) {
	w := start(t, traits{answers: withVersion}, noBody)
	w.crm.add(rec, `{"a":1}`)
	w.crm.freeze()
	w.update("set", `{"a":2}`)
	w.crm.ignore("a")
	w.crm.catchUp(3)

	w.undo(task)

	w.crm.want(rec, `{"a":2}`)
	w.wantHandoff("set", model.StateIncomplete)
}

func TestLookupIsNotFooledByAnOlderStateThatHadTheSameValue(t *testing.T) {
	each(t, map[string]func(*world){
		"before this task's earlier write": func(w *world) { w.update("earlier", `{"b":1}`) },
		"before another task's write":      func(w *world) { w.Agent.Act("earlier", updating("T0", rec, `{"b":1}`)) },
	}, func(t *testing.T, earlier func(*world)) {
		w := start(t, traits{}, byOldValue)
		w.crm.add(rec, `{"a":1}`)
		w.crm.freeze()
		w.crm.catchUp(0)
		earlier(w)
		w.update("set", `{"a":2}`)
		w.crm.catchUp(2)
		w.crm.Answer(patches, status(http.StatusGatewayTimeout))

		w.wantTaken(w.Agent.Undo("undo", "set"))
		w.awaitIntent("set", model.StateSucceeded)

		w.crm.want(rec, `{"a":1,"b":1}`)
	})
}

func TestLookupDoesNotTakeARecordThatDoesNotShowYetForDeleted(t *testing.T) {
	w := start(t, traits{}, keys{remove + "lookup": `{
  returns: current, request: {path: "/records/{{ object }}"},
  outcomes: [{when: response.status == 404, is: applied}, {when: response.status == 200, is: absent}]}`})
	w.crm.freeze()
	id := w.create("create", `{"a":1}`)
	w.crm.catchUp(1)
	w.crm.Answer(deletes, status(http.StatusGatewayTimeout))

	w.undo(task)

	w.crm.want(id, gone)
	w.wantUndone(task)
}
