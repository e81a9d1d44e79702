package evidence

import (
	"cmp"
	"fmt"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Verify starts a lookup of reported evidence, or leaves it reported if the connector has none.
func Verify(tx *task.Tx, action *task.Write) {
	if op, ok := delivery.Definition(tx.View, action); !ok || op.Lookup == nil {
		conclude(tx, action, "The connector has no lookup to check it with.")
		return
	}
	delivery.LookUp(tx, action)
}

// verify compares reported evidence with the system's `applied` answer.
func verify(tx *task.Tx, action *task.Write, answer wire.Observation) {
	reported := action.Evidence
	switch {
	case answer.Object != "" && reported.Object != "" && answer.Object != reported.Object:
		action.Action.Mistaken = true
		doubt(tx, action, fmt.Sprintf("The agent reported object %s, but the system says that this request wrote %s.", reported.Object, answer.Object))
	case !answer.Version.IsZero() && !reported.Version.IsZero() && !answer.Version.Same(reported.Version):
		doubt(tx, action, fmt.Sprintf("The agent reported version %s, but the system says that this request left %s.", reported.Version.Text, answer.Version.Text))
	case answer.Object == "" && action.Object == "" && reported.Object != "":
		conclude(tx, action, "The lookup confirms the write but not its object.")
	case answer.Version.IsZero() && !reported.Version.IsZero():
		conclude(tx, action, "The lookup confirms the write but not its version. "+answer.NoVersion)
	default:
		e := observed(tx.View, action, answer)
		e.Before, e.OutOfScopeBefore, e.BeforeVersion, e.BeforeSource = reported.Before, reported.OutOfScopeBefore, reported.BeforeVersion, reported.BeforeSource
		e.Receipt = cmp.Or(e.Receipt, reported.Receipt)
		tx.SetEvidence(action, e)
		conclude(tx, action, "")
	}
}

// NotVerified handles every answer but `applied` to the lookup of reported evidence.
func NotVerified(tx *task.Tx, action *task.Write, answer wire.Observation) {
	tx.Log(action, task.Event{Type: task.EventLookup, Outcome: string(answer.Outcome), Reason: answer.Reason})
	op, defined := delivery.Definition(tx.View, action)
	switch {
	case answer.Foreign:
		doubt(tx, action, "The system knows this id as another write. "+answer.Reason)
	case answer.Outcome == wire.Conflict || answer.Outcome == wire.Rejected:
		doubt(tx, action, "The system says that it refused this request. "+answer.Reason)
	case answer.Outcome == wire.Absent: // no contradiction: the agent may have written under another key
		conclude(tx, action, "The system's lookup does not know this id.")
	case !defined || action.Lookups >= op.Retry.Attempts:
		conclude(tx, action, "The lookup gave no answer. "+answer.Reason)
	default:
		delivery.Schedule(tx, action, task.ToLookUp, delivery.Backoff(tx.View, op.Retry, action.Lookups, answer.RetryAfter))
	}
}

func doubt(tx *task.Tx, action *task.Write, why string) {
	e := *action.Evidence
	e.Doubt, action.Action.Claim = why, "" // the write may be another action's, which must be able to claim it
	tx.SetEvidence(action, &e)
	conclude(tx, action, why)
}

func conclude(tx *task.Tx, action *task.Write, reason string) {
	action.Action.Verifying = false
	delivery.Succeed(tx, action, reason)
	tx.Log(action, task.Event{Type: task.EventEvidence, Outcome: string(action.Evidence.Source), Reason: reason})
}
