// Package hold completes a task, which sends the actions that were held until then: one at a time, in the order they were
// recorded. One that fails goes to a person, and holds back the rest.
package hold

import (
	"fmt"
	"slices"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
)

// Complete declares that the task's work stands, as soon as its held actions have been sent.
func Complete(tx *task.Tx) {
	if tx.Task.Tally.Held == 0 {
		finish(tx)
		return
	}
	tx.UpdateHeader(func(h *task.Header) { h.Completing = true })
	tx.Log(nil, task.Event{Type: task.EventTaskCompleting})
}

func finish(tx *task.Tx) {
	if tx.Task.Completed {
		return
	}
	unsent := tx.Task.Unsent || tx.Task.Completing && slices.ContainsFunc(tx.Task.Actions, func(a *task.Write) bool { return fellShort(tx.View, a) })
	tx.UpdateHeader(func(h *task.Header) {
		h.Completing, h.Completed, h.CompletedAt, h.Unsent = false, true, tx.Env.Now, unsent
	})
}

// fellShort reports that completion tried to send the action and did not, though nobody had dropped it or asked to undo it
// before an owner had it.
func fellShort(v task.View, action *task.Write) bool {
	undo := v.Task.IntentOf(action)
	return action.Action.Released && !action.Action.Dropped && action.State().NotWritten() &&
		(undo == nil || undo.Intent.Admission != task.Permitted || action.Decision != "")
}

// Follow hands off a held action that has failed at its task's completion, and again if its redrive is not approved.
func Follow(tx *task.Tx, w *task.Write) {
	if !tx.Task.Completing || tx.Task.Undo != nil || w.Action == nil || !fellShort(tx.View, w) || w.Escalation != nil || w.Decision != "" {
		return
	}
	tx.Escalate(w, task.Cause{Code: task.HeldFailed, Text: "It was held until its task completed, and could not be written then. " + w.Reason})
}

// Forgo drops a held action on an owner's word. Its agent still wants it, so the task can no longer end as completed.
func Forgo(tx *task.Tx, action *task.Write, reason string) {
	tx.UpdateHeader(func(h *task.Header) { h.Unsent = true })
	delivery.Drop(tx, action, reason)
}

// Advance releases the held actions whose turn has come, and drops those whose turn never will.
func Advance(tx *task.Tx) {
	t := tx.Task
	if t.Completing && t.Undo != nil {
		tx.UpdateHeader(func(h *task.Header) { h.Completing = false })
	}
	var next *task.Write
	for _, action := range t.HeldActions() {
		switch unsent := delivery.UnsentDependency(tx.View, action); {
		case t.KeptByOwner:
			Forgo(tx, action, "An owner closed the task without completing it, so it was never sent.")
		case unsent != nil:
			delivery.Drop(tx, action, fmt.Sprintf("It depends on action %q, which is %s, so it was never sent.", unsent.ID, unsent.State()))
		case action.Phase != phase.Held || delivery.AwaitsDependency(tx.View, action):
		case !action.Action.UntilComplete:
			delivery.ReleaseHeld(tx, action)
		case next == nil:
			next = action
		}
	}
	switch {
	case !t.Completing || !t.ReadyToComplete() || tx.Unfinished():
	case next != nil:
		delivery.ReleaseHeld(tx, next)
	case t.Tally.Held == 0:
		finish(tx)
	}
}
