package intent

import (
	"fmt"
	"slices"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// A request that its caller may not make is recorded once, as an event or as an action's one refused intent. A task has
// at most one open handoff for all of them.

func wasRefused(intent *task.Write) bool { return intent.Intent.Admission != task.Permitted }

// refuse records an intent as denied. It reports false if that would tell nobody anything new.
func refuse(tx *task.Tx, action, intent *task.Write, reason string) bool {
	admission := task.Refused
	if tx.Task.IntentOf(action) != nil || action.Decision != "" || tx.Task.Tally.Refusals > 0 {
		if admission = task.AuditOnly; slices.ContainsFunc(tx.Task.Intents(action), wasRefused) {
			return false
		}
	}
	put(tx, action, intent, admission)
	delivery.Deny(tx, intent, reason)
	return true
}

// repeatedRefusal answers a request that refuse has not recorded, and names the one that it did.
func repeatedRefusal(v task.View, action *task.Write, reason string) error {
	err := refusal.New(refusal.Forbidden, "forbidden", "%s An earlier request is recorded as denied.", reason).Try("Stop and tell the user. Do not try another way.")
	for _, earlier := range v.Task.Intents(action) {
		if wasRefused(earlier) {
			err.Intent, err.Handoff = string(earlier.ID), string(earlier.Handoff)
		}
	}
	return err
}

// denial is an action whose undo the requester may not ask for.
type denial struct {
	action *task.Write
	reason string
}

// refuseAll records one refusal for all of the actions. named is unset if the request was for the whole task.
func refuseAll(tx *task.Tx, denials []denial, undo task.Undo, named bool) {
	first := denials[0]
	open := slices.DeleteFunc(denials, func(d denial) bool { return tx.Task.IntentOf(d.action) != nil || d.action.State().NotWritten() })
	if len(open) == 1 && refuse(tx, open[0].action, defaultIntent(tx.View, open[0].action, undo), open[0].reason) {
		return
	}
	tx.Log(nil, task.Event{Type: task.EventAccessDenied, System: first.action.System, Outcome: "forbidden", Reason: first.reason})
	if len(open) < 2 || tx.Task.Tally.Refusals > 0 {
		return
	}
	what := "the whole task"
	var ids []wire.WriteID
	if named {
		for _, d := range open {
			ids = append(ids, d.action.ID)
		}
		what = fmt.Sprintf("%d of the task's actions", len(ids))
	}
	tx.NoteRefusal(fmt.Sprintf("%s asked to undo %s, and may not. The reason given: %s", undo.Requester.Subject, what, undo.Why), ids)
}
