package records

import (
	"fmt"
	"net/http"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/model"
)

// These tests are about writes and decisions that come out of turn.

func TestOwnersMayDecideTheHandoffsOfOneRecordInAnyOrder(t *testing.T) {
	each(t, map[string][]int{"oldest first": {1, 2, 3, 4}, "newest first": {4, 3, 2, 1}, "mixed": {3, 1, 4, 2}}, func(t *testing.T, order []int) {
		w := start(t, traits{}, shortLag)
		w.crm.add(rec, `{"a":2}`)
		for i := 1; i <= len(order); i++ {
			w.Agent.Act(fmt.Sprint("set-", i), updating(fmt.Sprint("T-", i), rec, fmt.Sprintf(`{"a":%d}`, 100+i)))
		}
		w.crm.edit(rec, `{"note":"a person's"}`)
		w.undoAll()
		w.Owner = w.As("owner-2", "owners") // whoever asked for an undo may not decide its handoff

		for _, i := range order {
			id := w.wantHandoff(fmt.Sprint("set-", i), model.StateConflict).ID
			equal(t, "the refresh", w.Owner.Do(http.MethodPost, "/v1/handoffs/"+id+"/refresh", nil).Status, http.StatusOK)
			if h := w.readHandoff(id); offersUndo(h) {
				w.decide(h, reviewed(h))
			}
		}

		w.crm.want(rec, `{"a":2,"note":"a person's"}`)
	})
}

func TestOwnersUndoKeepsAnEditToAFieldInScopeThatTheActionLeftAlone(t *testing.T) {
	each(t, map[string]keys{"it is not sent": {}, "it is in restore": sendsRestore}, func(t *testing.T, body keys) {
		w := start(t, traits{}, shortLag, body, keys{update + "scope": "[a, city]"})
		w.crm.add(rec, `{"a":1,"city":"Oslo"}`)
		w.update("set", `{"a":2}`)
		w.crm.edit(rec, `{"city":"Rome"}`)
		w.undo(task)

		h := w.wantHandoff("set", model.StateConflict)
		w.decide(h, reviewed(h))

		w.crm.want(rec, `{"a":1,"city":"Rome"}`)
		w.wantVerified("set", true)
	})
}

func TestBatchUndoesTwoTasksWhoseParallelWritesCrossed(t *testing.T) {
	w := start(t, traits{}, shortLag)
	w.crm.add("X", `{"a":1}`)
	w.crm.add("Y", `{"a":1}`)
	slow := w.crm.HoldBefore(faults.Match{Method: http.MethodGet, Path: "/records/X"})
	w.begin("first-x", updating("first", "X", `{"a":4}`))
	reach(t, slow)
	w.Agent.Act("first-y", updating("first", "Y", `{"a":2}`))
	w.Agent.Act("second-y", updating("second", "Y", `{"a":3}`))
	w.Agent.Act("second-x", updating("second", "X", `{"a":3}`))
	slow.Release()
	equal(t, "the slow write", w.settled("first-x").State, model.StateSucceeded)

	_, batch := w.undoAll()

	w.crm.want("X", `{"a":1}`)
	w.crm.want("Y", `{"a":1}`)
	w.wantAllUndone(batch, 4)
}

func TestLineThatWasEditedBeforeADeleteSurvivesTheUndoOfTheCreate(t *testing.T) {
	w := start(t, traits{}, hasLines, declaresDelete, recreatesLines, shortLag)
	w.create("create", `{"id":"R","a":1,"lines":[{"qty":2}]}`)
	w.crm.edit("R-1", `{"qty":99}`)
	w.Agent.Act("delete", deleting(task, rec))

	w.undo(task)

	w.crm.want("R-1", `{"parent":"R","qty":99}`)
	w.wantIntent("create", model.StateConflict)
}

func TestEditOfARedactedFieldBeforeAnUndosReadBackStands(t *testing.T) {
	w := start(t, traits{}, shortLag, redacts, keys{restore + "result": "{object: object}", restore + "read_back": "true"})
	w.create("create", `{"id":"R","a":1,"iban":"old"}`)
	w.update("set", `{"a":2}`)

	w.undoWhile(func() { w.crm.edit(rec, `{"iban":"a person's"}`) })

	w.crm.want(rec, `{"a":1,"iban":"a person's"}`)
}
