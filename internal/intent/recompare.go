package intent

import (
	"strconv"

	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// An undo with `tolerate` is pinned to the version of its read. If the record moves before the write lands, the system
// refuses it. A request never changes under its id, so a linked intent compares again.

const maxRecomparisons = 3

func comparesAgain(tx *task.Tx, intent *task.Write) bool {
	c := compensationOf(tx.View, intent)
	switch i := intent.Intent; {
	case intent.Phase != phase.Conflict, len(intent.Attempts) == 0, intent.Handoff != "" && tx.Task.OpenHandoff(intent) == nil, intent.Redacted:
		return false
	case c == nil, c.Tolerance == nil, i.Reviewed(), i.Recomparisons >= maxRecomparisons, intent.Decision != "", intent.Escalation != nil:
		return false
	case tx.Task.OpenHandoff(intent) != nil && tx.Task.OpenHandoff(intent).Kind == task.KindConflict:
		return false
	}
	read := tx.NotedRead(intent)
	unmoved := read != nil && read.Version.Same(intent.Expected)
	return !unmoved || intent.Values().Receipt != nil && intent.Values().Receipt.Status == wire.PreconditionFailed // the read may lag
}

func recompare(tx *task.Tx, action, refused *task.Write) {
	id := tx.DeriveID("undo", string(action.ID), strconv.Itoa(len(tx.Task.Intents(action))))
	r := Request{ID: id, Action: action.ID, Reason: refused.Intent.Why, Compensation: refused.Intent.Compensation, Input: refused.Values().Input}
	intent := build(tx.View, action, undoOf(refused), r)
	put(tx, action, intent, task.Permitted)
	tx.UpdateWrite(intent, func(w *task.Write) { w.Intent.Recomparisons = refused.Intent.Recomparisons + 1 })
}
