package delivery

import (
	"fmt"
	"slices"
	"time"

	"example.com/guard/internal/history"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
)

// Writes to one record take turns. An update waits for its task's earlier one, and is woken in the commit that
// settles that. An undo waits for the undo of another task's later write: the engine wakes it, and it also looks by itself.

// holdsRecord reports that the guard is at work on an update.
func holdsRecord(action *task.Write) bool {
	return action.Action.Mode == task.Execute && action.State().Live() && action.State() != task.Held && action.Phase != phase.Unresolved
}

// recordBusy holds for an update that has not read its record, while an earlier one of its task is at work on that.
func recordBusy(t *transition) (string, bool) {
	w := t.write
	if w.Action == nil || w.Object == "" || w.Action.Read != nil {
		return "", false
	}
	for _, other := range slices.Backward(t.Task.ActionsOn(w.Record())) {
		if other.Seq < w.Seq && holdsRecord(other) && history.SameRecord(other, w) {
			t.plan.Behind = new(t.Task.EntryOf(other))
			return "It waits for an earlier write of its task to the same record.", true
		}
	}
	return "", false
}

// WakeQueued starts the updates that waited for the action, if it has let go of its record.
func WakeQueued(tx *task.Tx, action *task.Write) {
	if tx.Task.Tally.Queued == 0 || action.Action == nil || holdsRecord(action) {
		return
	}
	for _, other := range tx.Task.ActionsOn(task.RecordKey{System: action.System, Object: action.Object}) {
		if other.QueuedBehind() == action.ID {
			Wake(tx, other)
		}
	}
}

func behindAnotherTask(t *transition) (string, bool) {
	_, over := waitedTooLong(t)
	return "It waits for another task's later write to the same record to be undone.", t.plan.Behind != nil && !over
}

// waitedTooLong bounds the wait, because the orders of two tasks can wait for each other.
func waitedTooLong(t *transition) (string, bool) {
	q := t.write.Queue
	return "", q != nil && !t.Env.Now.Before(q.Since.Add(t.Env.Settings.TaskDeadline))
}

func laterWriteStands(t *transition) (string, bool) {
	if t.plan.Standing == nil {
		t.plan.Standing = t.plan.Behind
	}
	return fmt.Sprintf("Another task wrote to %s later, and that write still stands.", t.plan.Object), t.plan.Standing != nil
}

func chainLost(t *transition) (string, bool) {
	return fmt.Sprintf("The record was deleted and created again as %s, and is not known to be as this write left it.", t.plan.Object), t.plan.Lost
}

func noteLaterWrite(tx *task.Tx, t *transition) {
	e := t.plan.Standing
	tx.UpdateWrite(t.write, func(w *task.Write) {
		w.Intent.LaterWrite = &task.LaterWrite{Task: e.Task, Owner: e.Owner, Action: e.Action.ID}
	})
}

const (
	minQueuePoll, maxQueuePoll = time.Second, time.Minute
	// stuckAfter is when an undo that is still queued no longer counts as under way.
	stuckAfter = 10 * time.Minute
)

func queue(tx *task.Tx, t *transition) {
	q := task.Queue{Behind: t.plan.Behind.Action.ID, Since: t.Env.Now}
	if t.write.Queue != nil {
		q.Since = t.write.Queue.Since
	}
	waited := t.Env.Now.Sub(q.Since)
	q.Paused = t.write.Intent != nil && (needsPerson(*t.plan.Behind) || waited >= stuckAfter)
	tx.UpdateWrite(t.write, func(w *task.Write) {
		if w.Queue, w.Reason = &q, t.reason; w.Intent != nil {
			w.Due = t.Env.Now.Add(min(max(2*waited, minQueuePoll), maxQueuePoll))
		}
	})
}

// needsPerson reports that the entry's undo will not end by itself.
func needsPerson(e task.Entry) bool {
	undo := e.Undo()
	return undo != nil && (undo.Waiting() && e.TaskAtRest || undo.Paused() || undo.Phase == phase.Unresolved || undo.Phase == phase.Incomplete)
}
