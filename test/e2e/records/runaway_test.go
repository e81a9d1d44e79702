package records

import (
	"fmt"
	"testing"

	"example.com/guard/model"
)

func (w *world) wantAllUndone(batch model.Batch, writes int) {
	w.t.Helper()
	equal(w.t, "the batch", []any{batch.State, batch.Counts}, []any{model.BatchStateDone, map[string]int{"undone": writes}})
	equal(w.t, "handoffs", len(w.handoffs("")), 0)
}

func TestBatchUndoesTwentyTasksOnOneRecord(t *testing.T) {
	each(t, map[string]setup{
		"with versions in answers": {},
		"with read_back":           {traits{answers: withNothing}, []keys{readBack}},
	}, func(t *testing.T, c setup) {
		w := c.start(t)
		w.crm.add(rec, `{"a":2}`)
		w.amend(1, 20)

		preview, batch := w.undoAll()

		w.crm.want(rec, `{"a":2}`)
		w.crm.wantSent(patches, 40)
		w.wantAllUndone(batch, 20)
		equal(t, "the preview", preview.Counts, map[string]int{"undo": 20})
	})
}

func TestBatchStopsAtAPersonsEdit(t *testing.T) {
	w := amended(t, 3)
	w.crm.edit(rec, `{"a":7}`)
	w.amend(4, 6)

	_, batch := w.undoAll()

	w.crm.want(rec, `{"a":7}`)
	equal(t, "undone", batch.Counts["undone"], 3)
	w.wantHandoff("a3", model.StateConflict)
}

func TestBatchOrdersTasksThatTookTurns(t *testing.T) {
	w := start(t, traits{})
	w.secondReplica()
	w.crm.add("X", `{"a":0}`)
	w.crm.add("Y", `{"a":0}`)
	for i, write := range []struct{ task, id string }{{"T1", "X"}, {"T2", "Y"}, {"T2", "X"}, {"T1", "Y"}, {"T3", "X"}, {"T1", "X"}, {"T3", "Y"}, {"T2", "Y"}} {
		w.Agent.Act(fmt.Sprint("a", i), updating(write.task, write.id, fmt.Sprintf(`{"a":%d}`, i+1)))
	}

	_, batch := w.undoAll()

	w.crm.want("X", `{"a":0}`)
	w.crm.want("Y", `{"a":0}`)
	w.wantAllUndone(batch, 8)
}

func TestBatchUndoesACreateThatOtherTasksAmended(t *testing.T) {
	w := start(t, traits{})
	w.create("create", `{"id":"R","a":2}`)
	w.amend(1, 3)

	_, batch := w.undoAll()

	w.crm.want(rec, gone)
	w.wantAllUndone(batch, 4)
}

func TestBatchLeavesAnotherAgentsLaterWrite(t *testing.T) {
	w := amended(t, 2)
	w.As("agent-2", "agents").Act("innocent", updating("T9", rec, `{"a":7}`))

	w.undoAll()

	w.crm.want(rec, `{"a":7}`)
	equal(t, "the later write", w.wantHandoff("a2", model.StateConflict).Intent.LaterWrite, &model.LaterWrite{Task: "T9", Action: "innocent"})
}

func TestBatchPassesOverABackgroundJob(t *testing.T) {
	w := start(t, traits{}, tolerates("[score]"))
	w.crm.add(rec, `{"a":2,"score":0}`)
	for i := 1; i <= 6; i++ {
		w.amend(i, i)
		if i%2 == 0 {
			w.crm.edit(rec, fmt.Sprintf(`{"score":%d}`, i))
		}
	}

	_, batch := w.undoAll()

	w.crm.want(rec, `{"a":2,"score":6}`)
	w.wantAllUndone(batch, 6)
}

func TestRepeatedWriteThatLeavesTheVersionIsUndone(t *testing.T) {
	each(t, map[string]setup{
		"with versions in answers": {traits{lazy: true}, nil},
		"with 204":                 {traits{lazy: true, answers: withVersion}, []keys{noBody}},
		"with read_back":           {traits{lazy: true, answers: withNothing}, []keys{readBack}},
	}, func(t *testing.T, c setup) {
		w := c.start(t, shortLag)
		w.crm.add(rec, `{"a":2}`)
		for i, write := range []struct{ task, patch string }{{"T1", `{"a":3}`}, {"T1", `{"a":3}`}, {"T2", `{"a":3}`}, {"T3", `{"a":4}`}} {
			w.Agent.Act(fmt.Sprint("a", i), updating(write.task, rec, write.patch))
		}

		_, batch := w.undoAll()

		w.crm.want(rec, `{"a":2}`)
		w.wantAllUndone(batch, 4)
	})
}
