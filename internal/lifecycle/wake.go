package lifecycle

import (
	"time"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/evidence"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

func isDue(tx *task.Tx, due time.Time) bool { return !due.IsZero() && !due.After(tx.Now) }

// WakeWrite takes the write's next step, if that is due.
func WakeWrite(tx *task.Tx, id wire.WriteID) {
	switch w := tx.Writes[id]; {
	case w == nil || !isDue(tx, w.Due):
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
	if h := tx.Handoffs[id]; isDue(tx, h.Due()) {
		handoff.Wake(tx, h)
	}
}

// WakeTask hands off a task that has been idle past its deadline.
func WakeTask(tx *task.Tx) {
	if !isDue(tx, tx.Due) {
		return
	}
	tx.Changed.HeaderChanged = true
	if tx.Due = tx.ActiveAt.Add(tx.Settings.TaskDeadline); tx.Due.After(tx.Now) {
		return
	}
	tx.Due = tx.Now.Add(tx.Settings.TaskDeadline)
	if c := tx.Tally; c.Running+c.Announced+c.Unknown+c.Handoffs == 0 {
		handoff.OpenIdle(tx)
	}
}
