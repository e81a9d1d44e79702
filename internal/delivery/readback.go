package delivery

import (
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// CanReadBack reports whether the action's phase allows AwaitReadBack.
func CanReadBack(action *task.Write) bool { return len(rowsOf[cell{action.Phase, appliedUnread}]) > 0 }

// AwaitReadBack holds an action's `applied` answer, and reads its record for what the answer lacks.
func AwaitReadBack(tx *task.Tx, action *task.Write, answer wire.Observation) {
	fire(tx, action, transition{trigger: appliedUnread, answer: answer})
}

// ReadBackAgain has the record read once more, and reports whether the budget allowed that. One that may be
// stale is repeated for as long as reads may lag.
func ReadBackAgain(tx *task.Tx, action *task.Write, read wire.Observation) bool {
	t := transition{View: tx.View, write: action, definition: define(tx.View, action), trigger: readStale, answer: read}
	failed := read.Outcome != wire.Applied && read.Outcome != wire.Absent
	switch {
	case t.op == nil, action.Lookups >= t.op.Retry.Attempts, read.Outcome == wire.Denied:
		return false
	case failed && action.Lookups >= maxFailedChecks, !failed && !tx.Env.Now.Before(t.lagEnds()):
		return false
	}
	fire(tx, action, t)
	return true
}

// ReadBackLost reports that an action is due for a read-back which can no longer be made.
func ReadBackLost(v task.View, w *task.Write) bool {
	return w.Phase == phase.ReadingBack && checksSpent(v, w)
}
