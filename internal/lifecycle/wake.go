package lifecycle

import (
	"time"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/evidence"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

func isDue(v task.View, due time.Time) bool { return !due.IsZero() && !due.After(v.Env.Now) }

// WakeWrite takes the write's next step, if that is due.
func WakeWrite(tx *task.Tx, id wire.WriteID) {
	switch w := tx.Task.Writes[id]; {
	case w == nil || !isDue(tx.View, w.Due):
	case w.Step == task.Looking:
		lookedUp(tx, w, delivery.LostLookup)
	case w.Verifying():
		evidence.Verify(tx, w)
	default:
		delivery.Wake(tx, w)
	}
}

// WakeHandoff reads for the handoff or reminds its owner, if that is due.
func WakeHandoff(tx *task.Tx, id task.HandoffID) {
	if h := tx.Task.Handoffs[id]; isDue(tx.View, h.Due()) {
		handoff.Wake(tx, h)
	}
}

// WakeTask hands off a task that has been idle past its deadline.
func WakeTask(tx *task.Tx) {
	if !isDue(tx.View, tx.Task.Due) {
		return
	}
	tx.Changed.HeaderChanged = true
	if tx.Task.Due = tx.Task.ActiveAt.Add(tx.Env.Settings.TaskDeadline); tx.Task.Due.After(tx.Env.Now) {
		return
	}
	tx.Task.Due = tx.Env.Now.Add(tx.Env.Settings.TaskDeadline)
	if c := tx.Task.Tally; c.Running+c.Announced+c.Unknown+c.Handoffs == 0 {
		handoff.OpenIdle(tx)
	}
}
