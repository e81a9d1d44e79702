package lifecycle

import (
	"time"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/evidence"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/saga"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

func isDue(v task.View, due time.Time) bool { return !due.IsZero() && !due.After(v.Env.Now) }

// WakeWrite does what has come due for the write, if anything has.
func WakeWrite(tx *task.Tx, id wire.WriteID) {
	switch w := tx.Task.Writes[id]; {
	case w == nil || !isDue(tx.View, w.Due) && !w.Parked:
	case delivery.ReadBackLost(tx.View, w):
		evidence.ReadBack(tx, w, delivery.LostRead)
	default:
		delivery.Wake(tx, w)
	}
}

// Probe lets a parked write call its system, to see whether the outage has ended. It returns a test of whether the probe
// is over: one that has read its record goes on to send.
func Probe(tx *task.Tx, id wire.WriteID) (over func(task.View) bool) {
	w, calls := tx.Task.Writes[id], len(tx.Changes().Calls)
	if w != nil {
		delivery.Probe(tx, w)
	}
	if len(tx.Changes().Calls) == calls {
		return func(task.View) bool { return true }
	}
	token := w.FencingToken
	return func(v task.View) bool {
		w := v.Task.Writes[id]
		return w == nil || w.FencingToken != token && !w.Phase.InFlight()
	}
}

// Nudge has a queued undo look at its record's history again before it is due.
func Nudge(tx *task.Tx, id wire.WriteID) {
	if w := tx.Task.Writes[id]; w != nil && w.Intent != nil && w.QueuedBehind() != "" {
		delivery.Wake(tx, w)
	}
}

// WakeHandoff reads for the handoff or reminds its owner, if that is due.
func WakeHandoff(tx *task.Tx, id task.HandoffID) {
	if h := tx.Task.Handoffs[id]; isDue(tx.View, h.Due()) {
		handoff.Wake(tx, h)
	}
}

// WakeTask issues a saga step that waits for its connector, or hands off a task that has been idle past its deadline.
func WakeTask(tx *task.Tx) {
	if !isDue(tx.View, tx.Task.Due) {
		return
	}
	if tx.Task.SagaWaiting() {
		saga.Advance(tx)
		return
	}
	Advance(tx) // a write that has just ended may call for a handoff of its own
	if !isDue(tx.View, tx.Task.Due) {
		return
	}
	deadline := tx.Task.ActiveAt.Add(tx.Env.Settings.TaskDeadline)
	passed := !deadline.After(tx.Env.Now)
	if passed {
		deadline = tx.Env.Now.Add(tx.Env.Settings.TaskDeadline)
	}
	tx.UpdateHeader(func(h *task.Header) { h.Due = deadline })
	if c := tx.Task.Tally; passed && c.Running+c.Announced+c.Unknown+c.Approvals+tx.Task.Blockers() == 0 {
		handoff.OpenIdle(tx)
	}
}
