package evidence

import (
	"cmp"
	"slices"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// claimOf fingerprints the write that the evidence describes, or returns "" if nothing tells it from others.
func claimOf(action *task.Write, e task.Evidence) task.Claim {
	if e.Object == "" || e.Doubt != nil || e.Version.IsZero() && action.Object != "" {
		return ""
	}
	if e.BeforeSource == task.Observed && e.Version.Same(e.BeforeVersion) {
		return "" // it changed nothing, so the version is still the earlier write's
	}
	kind := cmp.Or(action.Action.ObjectKind, string(action.Type))
	return task.Claim(jsonvalue.Digest([]string{string(action.System), kind, string(e.Object), e.Version.Text}))
}

// Yield takes a claim from an action that has it on an agent's or an owner's word, because the system has shown the
// write to be another action's. It reports false if an undo that rests on that word may have taken effect.
func Yield(tx *task.Tx, id wire.WriteID, claim task.Claim) bool {
	action := tx.Task.Action(id)
	if action == nil || action.Action.Claim != claim {
		return true
	}
	sent := func(undo *task.Write) bool { return len(undo.Attempts) > 0 && !undo.State().NotWritten() }
	if action.Evidence.Source.FromSystem() || slices.ContainsFunc(tx.Task.Intents(action), sent) {
		return false
	}
	if action.Action.VersionsRepeat { // both may be right
		tx.SetEvidence(action, *action.Evidence.Whole(), "")
		return true
	}
	cause := task.Cause{Code: task.ClaimedTwice, Text: "The system has shown that another action wrote this object at this version."}
	doubt(tx, action, cause)
	tx.Log(action, task.Event{Type: task.EventEvidence, Outcome: string(action.Evidence.Source), Reason: cause.Text})
	return true
}
