package records

import (
	"net/http"
	"strings"
	"testing"

	"example.com/guard/model"
)

const (
	sale = `{"id":"R","a":1,"lines":[{"qty":2},{"qty":3}]}`
	// line is the first line of the usual record.
	line = rec + "-1"
)

func TestRecordWithUntouchedPartsIsUndone(t *testing.T) {
	w := start(t, traits{stamps: true}, hasLines, stamped)
	evidence := w.Agent.Act("create", creating(task, sale)).Evidence
	w.update("set", `{"a":2}`)
	w.crm.edit(line, `{}`) // only its stamp moves

	w.undo(task)

	w.crm.want(rec, gone)
	w.wantUndone(task)
	mentions(t, string(evidence.Parts["lines"]), `"qty":2`, `"qty":3`)
}

func TestChangedPartIsAConflict(t *testing.T) {
	each(t, map[string]func(*system){
		"a line is edited":  func(s *system) { s.edit(line, `{"qty":99}`) },
		"a line is added":   func(s *system) { s.add(rec+"-3", `{"parent":"R","qty":99}`) },
		"a line is removed": func(s *system) { s.remove(line) },
	}, func(t *testing.T, change func(*system)) {
		w := start(t, traits{}, hasLines)
		w.create("create", sale)
		change(w.crm)
		previewed := w.preview(task)[0].Outcome

		w.undo(task)

		w.crm.want(rec, `{"a":1}`)
		w.crm.wantSent(deletes, 0)
		mentions(t, strings.Join(changed(w.wantHandoff("create", model.StateConflict)), " "), "lines")
		equal(t, "the preview", previewed, model.OutlookConflict)
	})
}

func TestEditOfALineIsNotCarriedDownTheChain(t *testing.T) {
	w := start(t, traits{}, hasLines)
	w.create("create", sale)
	w.crm.edit(line, `{"qty":99}`)
	w.update("set", `{"a":2}`)

	w.undo(task)

	w.crm.want(line, `{"parent":"R","qty":99}`)
	w.wantIntent("set", model.StateSucceeded)
	w.wantHandoff("create", model.StateConflict)
}

func TestGuardsOwnChangeOfAPartIsNoConflictOnceUndone(t *testing.T) {
	each(t, map[string]string{"in the same task": task, "in another task": "T2"}, func(t *testing.T, second string) {
		w := start(t, traits{stamps: true}, hasLines, stamped)
		w.create("create", sale)
		w.Agent.Act("set-line", updating(second, line, `{"qty":5}`))
		w.Agent.Act("add-line", creating(second, `{"parent":"R","a":1}`))

		w.undo(second)
		w.undo(task)

		w.crm.want(rec, gone)
		w.wantUndone(task)
	})
}

func TestPartThatCannotBeReadHoldsTheUndoBack(t *testing.T) {
	each(t, map[string]int{"an outage": http.StatusServiceUnavailable, "no permission": http.StatusForbidden, "not found": http.StatusNotFound}, func(t *testing.T, code int) {
		w := start(t, traits{}, hasLines, shortLag, keys{"retry.attempts": "2"})
		w.create("create", sale)
		w.crm.edit(line, `{"qty":99}`)
		w.crm.Answer(always(lineReads), status(code))

		w.undo(task)

		w.crm.want(line, `{"parent":"R","qty":99}`)
		w.wantTask(task, model.TaskStatePartial)
	})
}

func TestCreateWhosePartsWereNeverReadIsNotUndoneBlindly(t *testing.T) {
	w := start(t, traits{}, hasLines, keys{"retry.attempts": "2"})
	outage := w.crm.Answer(always(lineReads), status(http.StatusServiceUnavailable))
	w.create("create", sale)
	outage.Release()
	w.crm.edit(line, `{"qty":99}`)

	w.undo(task)

	w.crm.want(line, `{"parent":"R","qty":99}`)
	w.wantTask(task, model.TaskStatePartial)
}

func TestPartsOfANewRecordAreNotTakenFromAStaleRead(t *testing.T) {
	w := start(t, traits{}, hasLines, longLag)
	w.crm.freeze()
	w.crm.catchUp(4)
	w.create("create", sale)
	w.crm.catchUp(0)

	w.undo(task)

	w.crm.want(rec, gone)
	w.wantUndone(task)
}

func TestLineEditedWhileAnUndoIsLostStands(t *testing.T) {
	w := start(t, traits{}, hasLines)
	w.create("create", sale)
	w.crm.DropBefore(deletes)
	lookup := w.crm.HoldBefore(lookups)
	w.beginUndo(task)
	reach(t, lookup)

	w.crm.edit(line, `{"qty":99}`)
	lookup.Release()
	w.atRest(task)

	w.crm.want(line, `{"parent":"R","qty":99}`)
	w.wantTask(task, model.TaskStatePartial)
}

func TestUndoneWriteToALineDoesNotExcuseAPersonsEarlierEdit(t *testing.T) {
	type edit struct{ patch, left string }
	each(t, map[string]edit{
		"of the same field": {`{"qty":99}`, `{"parent":"R","qty":99}`},
		"of another field":  {`{"note":"rush"}`, `{"parent":"R","qty":2,"note":"rush"}`},
	}, func(t *testing.T, c edit) {
		w := start(t, traits{}, hasLines, shortLag)
		w.create("create", sale)
		w.crm.edit(line, c.patch)
		w.Agent.Act("set-line", updating(task, line, `{"qty":5}`))

		w.undo(task)

		w.crm.want(line, c.left)
		w.wantHandoff("create", model.StateConflict)
	})
}

func TestAnotherTasksWriteToALineIsAConflictWhileItStands(t *testing.T) {
	w := start(t, traits{}, hasLines)
	w.create("create", sale)
	w.Agent.Act("set-line", updating("T2", line, `{"qty":5}`))

	w.undo(task)

	w.crm.want(line, `{"parent":"R","qty":5}`)
	w.wantHandoff("create", model.StateConflict)
}

func TestABatchUndoesARecordAfterItsOtherTasksWriteToALine(t *testing.T) {
	w := start(t, traits{}, hasLines)
	w.create("create", sale)
	w.Agent.Act("set-line", updating("T2", line, `{"qty":5}`))

	preview, batch := w.undoAll()

	w.crm.want(rec, gone)
	equal(t, "the preview and the batch", []map[string]int{preview.Counts, batch.Counts}, []map[string]int{{"undo": 2}, {"undone": 2}})
}

func TestLineEditedBeforeItsFirstReadStands(t *testing.T) {
	type edit struct {
		do       func(*system)
		id, left string
	}
	each(t, map[string]edit{
		"edited": {func(s *system) { s.edit(line, `{"qty":99}`) }, line, `{"parent":"R","qty":99}`},
		"added":  {func(s *system) { s.add("R-3", `{"parent":"R","qty":2}`) }, "R-3", `{"parent":"R","qty":2}`},
	}, func(t *testing.T, c edit) {
		w := start(t, traits{}, hasLines, shortLag)
		w.createWhile(sale, func() { c.do(w.crm) })

		w.undo(task)

		w.crm.want(c.id, c.left)
		w.wantTask(task, model.TaskStatePartial)
	})
}
