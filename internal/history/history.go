// Package history puts all of the guard's writes to one record in order, across tasks. A task knows its own, and the
// others' are read from the database as a task.History.
//
// Of gives the order, which chains follow. Past says which states of the record those writes have superseded.
package history

import (
	"cmp"
	"math"
	"slices"
	"time"

	"example.com/guard/internal/task"
)

const (
	// lead is how long before a write another may have been recorded, and still be applied after it.
	lead = time.Hour
	// undoDepth and updateDepth bound the actions and intents that are read. A chain that is longer breaks, and conflicts.
	undoDepth, updateDepth = 5000, 64
)

// ForUndo asks for the history that an action's undo needs.
func ForUndo(v task.View, action *task.Write) task.HistoryQuery {
	return task.HistoryQuery{RecordKey: action.Record(), Since: v.Task.CreatedAt.Add(-lead), Limit: undoDepth}
}

// Recent asks for the writes that a read at about that time may lag behind.
func Recent(key task.RecordKey, now time.Time) task.HistoryQuery {
	return task.HistoryQuery{RecordKey: key, Since: now.Add(-lead), Limit: updateDepth}
}

// Whole asks for a record's history from its start.
func Whole(key task.RecordKey) task.HistoryQuery {
	return task.HistoryQuery{RecordKey: key, Limit: undoDepth}
}

// Others returns the other tasks' writes to the action's record that took effect or still may.
func Others(v task.View, action *task.Write, h task.History) []task.Entry {
	return slices.DeleteFunc(slices.Clone(h.Entries), func(e task.Entry) bool {
		return e.Task == v.Task.ID || !SameRecord(e.Action, action) || !e.Action.State().MayBeWritten() || e.Action.Evidence != nil && e.Action.Evidence.Doubt != nil
	})
}

// Own returns the task's own writes to the action's record, as they were recorded.
func Own(v task.View, action *task.Write) []task.Entry { return Latest(v, action, math.MaxInt) }

// Latest returns the last of them.
func Latest(v task.View, action *task.Write, most int) (entries []task.Entry) {
	actions := v.Task.ActionsOn(action.Record())
	for _, a := range actions[max(0, len(actions)-most):] {
		if SameRecord(a, action) {
			entries = append(entries, v.Task.EntryOf(a))
		}
	}
	return entries
}

// SameRecord reports that two actions wrote one record.
func SameRecord(a, b *task.Write) bool {
	x, known := ObjectOf(a)
	y, _ := ObjectOf(b)
	return known && x == y
}

// Of returns the entries in the order in which they were applied: by when they were sent, unless versions say otherwise.
func Of(own, others []task.Entry) []task.Entry {
	entryOf := map[*task.Write]task.Entry{}
	var actions []*task.Write
	for _, e := range slices.Concat(own, others) {
		entryOf[e.Action], actions = e, append(actions, e.Action)
	}
	slices.SortFunc(actions, func(a, b *task.Write) int {
		x, y := entryOf[a], entryOf[b]
		return cmp.Or(a.SentAt().Compare(b.SentAt()), cmp.Compare(x.Task, y.Task), cmp.Compare(a.Seq, b.Seq))
	})
	entries := make([]task.Entry, len(actions))
	for i, action := range InAppliedOrder(actions) {
		entries[i] = entryOf[action]
	}
	return entries
}
