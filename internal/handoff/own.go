package handoff

import (
	"fmt"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// A handoff that is about no task's work gets a task of the guard's own to hold it.

func openOwn(tx *task.Tx, h task.Handoff, systems ...wire.SystemName) *task.Handoff {
	for _, system := range systems {
		tx.Open(access.Owner{Subject: access.ByGuard}, system)
	}
	tx.UpdateHeader(func(h *task.Header) { h.KeptByOwner, h.Retired = true, false })
	return open(tx, h, tx.Team(systems[0]))
}

// OpenDeadLetter opens the handoff for a broker message that could not be used.
func OpenDeadLetter(tx *task.Tx, system wire.SystemName, letter task.DeadLetter, reason string) {
	if tx.Task.Tally.Handoffs == 0 { // else the broker delivered it again
		openOwn(tx, task.Handoff{Kind: task.KindFailed, System: system, DeadLetter: &letter, Reason: reason}, system)
	}
}

// OpenOutage opens the one handoff of a long outage.
func OpenOutage(tx *task.Tx, system wire.SystemName, o task.Outage) {
	if tx.Task.Exists() {
		return
	}
	reason := fmt.Sprintf("%s has been unavailable since %s. %s Its writes wait for up to %s, and go on by themselves when it answers.",
		system, o.Since.UTC().Format(time.RFC3339), o.Reason, tx.Env.Settings.TaskDeadline)
	openOwn(tx, task.Handoff{Kind: task.KindOutage, System: system, Reason: reason}, system)
}

// CloseOutage closes it.
func CloseOutage(tx *task.Tx) {
	for _, h := range tx.Task.OpenHandoffs() {
		closeHandoff(tx, h, fmt.Sprintf("No write waits for %s any more.", h.System), nil)
	}
}

// OpenUnreadable opens the handoff for another task that cannot be read or worked on, unless one is open or was
// decided less than a task deadline ago. It returns the open one, if any.
func OpenUnreadable(tx *task.Tx, unreadable wire.TaskID, systems []wire.SystemName) (id task.HandoffID, opened bool) {
	switch open := tx.Task.OpenHandoffs(); {
	case len(open) > 0:
		return open[0].ID, false
	case tx.Task.Exists() && tx.Env.Now.Sub(tx.Task.UpdatedAt) < tx.Env.Settings.TaskDeadline:
		return "", false
	}
	reason := fmt.Sprintf("The guard cannot read task %s or work on it, so its writes may stand and are not being undone. "+
		"Check them in its systems. The guard's log has the cause.", unreadable)
	return openOwn(tx, task.Handoff{Kind: task.KindUnreadable, Object: wire.ObjectID(unreadable), Reason: reason}, systems...).ID, true
}
