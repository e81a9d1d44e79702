package intent

import (
	"slices"

	"example.com/guard/internal/access"
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Select returns the named actions, or all of the task's if none is named.
func Select(v task.View, ids []wire.WriteID) ([]*task.Write, error) {
	if len(ids) == 0 {
		return v.Task.Actions, nil
	}
	var actions []*task.Write
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		action := v.Task.Action(id)
		if action == nil || !v.May(access.Read, action.System) {
			return nil, refusal.Field("actions", "Task %q has no action %q.", v.Task.ID, id)
		}
		actions = append(actions, action)
	}
	slices.SortFunc(actions, func(a, b *task.Write) int { return a.Seq - b.Seq })
	return actions, nil
}

// Compensate gives an intent to each of the named actions that can take one, or to all of the task's.
// If the requester may undo none of them, the intents are recorded as denied and it returns why.
func Compensate(tx *task.Tx, ids []wire.WriteID, undo task.Undo) (denied string, err error) {
	actions, err := Select(tx.View, ids)
	if err != nil {
		return "", err
	}
	if err := CheckPartialUndo(tx.View); err != nil && len(ids) > 0 {
		return "", err
	}
	if tx.Task.Completed && !tx.MaySome(access.Resolve) {
		return "", completedRefusal(tx.View)
	}
	tx.Log(nil, task.Event{Type: task.EventCompensation, Reason: undo.Why})
	permitted := false
	for _, action := range actions {
		intent := defaultIntent(tx.View, action, undo)
		why := delivery.Forbidden(tx.View, intent)
		permitted = permitted || why == ""
		if why != "" && denied == "" && tx.May(access.Read, action.System) {
			denied = why
		}
		if waiting, cause := unauthorizedWaiting(tx.View, action); waiting != nil && why == "" {
			delivery.Settle(tx, waiting, task.Denied, cause)
		}
		switch {
		case checkNoIntent(tx.View, action) != nil || len(tx.Task.Intents(action)) >= maxIntents:
		case why == "":
			put(tx, action, intent)
		case tx.Task.IntentOf(action) == nil && !action.State.NotWritten():
			refuse(tx, action, intent, why)
		}
	}
	tx.Task.UndoPlanned, tx.Changed.HeaderChanged = true, true
	if !permitted && denied != "" {
		return denied, nil
	}
	tx.MarkActive()
	if len(ids) == 0 {
		CompensateAll(tx, undo)
	}
	return "", nil
}

// unauthorizedWaiting returns the action's waiting intent if its requester has since lost permission, and why. A permitted
// request takes over from it, as when an owner undoes the work of an agent that is now suspended.
func unauthorizedWaiting(v task.View, action *task.Write) (*task.Write, string) {
	if intent := v.Task.IntentOf(action); intent != nil && intent.Waiting() && !intent.Intent.ByOwner && len(intent.Attempts) == 0 {
		if why := delivery.Forbidden(v, intent); why != "" {
			return intent, why
		}
	}
	return nil, ""
}

// CompensateAll marks the whole task for compensation. Every action that has no intent, now or later, gets one.
func CompensateAll(tx *task.Tx, undo task.Undo) {
	tx.Task.Undo, tx.Task.UndoPlanned, tx.Task.Order, tx.Changed.HeaderChanged = &undo, true, nil, true
	for _, action := range tx.Task.Actions {
		if current := tx.Task.IntentOf(action); current != nil && current.Intent.Refused && checkNoIntent(tx.View, action) == nil {
			if intent := defaultIntent(tx.View, action, undo); delivery.Forbidden(tx.View, intent) == "" {
				put(tx, action, intent) // a request without permission must not stand in the way of one with it
			}
		}
		if tx.Task.IntentOf(action) == nil || tx.Task.OpenHandoff(action) != nil {
			if action.State.NotWritten() {
				action.Escalation = ""
			}
			tx.Touch(action)
		}
	}
}
