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
// If the requester may undo none of them, the refusal is recorded and it returns why.
func Compensate(tx *task.Tx, ids []wire.WriteID, undo task.Undo) (denied string, err error) {
	return compensate(tx, ids, undo, func(*task.Write) (task.Undo, bool) { return undo, true })
}

// compensate takes each permitted action's request from undoFor, which may leave the action out.
func compensate(tx *task.Tx, ids []wire.WriteID, undo task.Undo, undoFor func(*task.Write) (task.Undo, bool)) (denied string, err error) {
	actions, err := Select(tx.View, ids)
	if err != nil {
		return "", err
	}
	if err := CheckPartialUndo(tx.View); err != nil && len(ids) > 0 {
		return "", err
	}
	if (tx.Task.Completed || tx.Task.KeptByOwner) && undo.NeedsResolve && !tx.MaySome(access.Resolve) {
		return "", endedRefusal(tx.View)
	}
	var denials []denial
	var permitted []*task.Write
	for _, action := range actions {
		reason, forbidden := forbids(tx.View, action, undo)
		if !forbidden {
			permitted = append(permitted, action)
			continue
		}
		if denials = append(denials, denial{action, reason}); denied == "" && tx.May(access.Read, action.System) {
			denied = reason
		}
	}
	if len(permitted) == 0 && denied != "" {
		refuseAll(tx, denials, undo, len(ids) > 0)
		return denied, nil
	}
	asked := task.Event{Type: task.EventCompensation, Reason: undo.Why}
	if len(ids) > 0 {
		asked.Outcome = task.SomeActions
	}
	tx.Log(nil, asked)
	drop(tx, dropsFor(tx.View, actions, undo))
	for _, action := range permitted {
		own, wanted := undoFor(action)
		if !wanted {
			continue
		}
		intent := defaultIntent(tx.View, action, own)
		if waiting, cause := unauthorizedWaiting(tx.View, action); waiting != nil {
			delivery.Deny(tx, waiting, cause)
		}
		if checkNoIntent(tx.View, action) == nil && !exhausted(tx.View, action) {
			put(tx, action, intent, task.Permitted)
		} else if current := tx.Task.IntentOf(action); current != nil && current.Requester.Subject != undo.Requester.Subject {
			Share(tx, action)
		}
	}
	tx.UpdateHeader(func(h *task.Header) { h.UndoPlanned = true })
	tx.MarkActive()
	if len(ids) > 0 {
		refusePart(tx, denials, undo)
		return "", nil
	}
	for _, d := range standing(tx.View, denials) { // the task is being undone, so each of them needs a person
		if d.action.Decision == "" {
			intent := defaultIntent(tx.View, d.action, undo)
			put(tx, d.action, intent, task.Refused)
			delivery.Deny(tx, intent, d.reason)
		}
	}
	CompensateAll(tx, undo)
	return "", nil
}

// forbids reports that the undo's requester may not undo the action.
func forbids(v task.View, action *task.Write, undo task.Undo) (reason string, forbidden bool) {
	return delivery.Forbidden(v, &task.Write{System: action.System, Requester: undo.Requester, Intent: &task.Intent{NeedsResolve: undo.NeedsResolve}})
}

// unauthorizedWaiting returns the action's waiting intent if its requester has since lost permission, and why. A
// permitted request takes over from it, as when an owner undoes the work of an agent that is now suspended.
func unauthorizedWaiting(v task.View, action *task.Write) (*task.Write, string) {
	if intent := v.Task.IntentOf(action); intent.Waiting() && !intent.Intent.ByOwner && len(intent.Attempts) == 0 {
		if reason, forbidden := delivery.Forbidden(v, intent); forbidden {
			return intent, reason
		}
	}
	return nil, ""
}

// CompensateAll marks the whole task for compensation. Every action that has no intent, now or later, gets one.
func CompensateAll(tx *task.Tx, undo task.Undo) {
	tx.UpdateHeader(func(h *task.Header) { h.Undo, h.UndoPlanned = &undo, true })
	for _, action := range tx.Task.Actions {
		if current := tx.Task.IntentOf(action); current != nil && current.Intent.Admission == task.Refused && checkNoIntent(tx.View, action) == nil {
			intent := defaultIntent(tx.View, action, undo)
			if _, forbidden := delivery.Forbidden(tx.View, intent); !forbidden {
				put(tx, action, intent, task.Permitted) // a request without permission must not block one with it
			}
		}
		if tx.Task.IntentOf(action) == nil || tx.Task.OpenHandoff(action) != nil {
			if action.State().NotWritten() {
				tx.ClearEscalation(action)
			}
			tx.Revisit(action) // Follow gives it its intent
		}
	}
}
