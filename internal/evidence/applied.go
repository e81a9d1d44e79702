package evidence

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// Applied handles the system's answer that an action took effect, whenever it comes.
func Applied(tx *task.Tx, action *task.Write, answer wire.Observation) {
	var reason string
	switch e := action.Evidence; {
	case action.Phase.Applied():
		return
	case action.Phase == phase.Verifying:
		reason = verify(tx, action, answer)
	case action.Phase == phase.AssumedApplied && undoReleased(tx.View, action):
		reason = action.Reason
		checkOwnersEvidence(tx, action, answer)
	case needsReadBack(tx.View, action, answer):
		answer.Object = cmp.Or(answer.Object, action.Object)
		delivery.AwaitReadBack(tx, action, answer)
		return
	case e == nil || e.Source == task.FromOwner:
		storeObserved(tx, action, observed(tx.View, action, answer))
	}
	delivery.Applied(tx, action, answer, reason)
}

// AppliedByLostSend is Applied for a send whose record the database has lost, and that was pinned to the version.
// A read of any other version came after that send, and is not the record's earlier state.
func AppliedByLostSend(tx *task.Tx, action *task.Write, pinned wire.Version, answer wire.Observation) {
	if read := action.Action.Read; read != nil && (action.Action.VersionsRepeat || !read.Version.Same(pinned)) {
		tx.UpdateWrite(action, func(w *task.Write) { w.Action.Read = nil })
	}
	Applied(tx, action, answer)
}

func undoReleased(v task.View, action *task.Write) bool {
	return slices.ContainsFunc(v.Task.Intents(action), func(w *task.Write) bool { return w.Intent.Basis != "" })
}

// checkOwnersEvidence compares an owner's evidence with the system's answer. An undo already rests on it, so it
// cannot be replaced; a person hears of any difference.
func checkOwnersEvidence(tx *task.Tx, action *task.Write, answer wire.Observation) {
	switch e, intent := action.Evidence, tx.Task.IntentOf(action); {
	case answer.Object != "" && answer.Object != e.Object:
		cause := task.Cause{Code: task.WrongObject, Text: fmt.Sprintf(
			"An owner said that it wrote %s, and its undo was aimed at that. The system now says that it wrote %s. Check both records.", e.Object, answer.Object)}
		doubt(tx, action, cause)
		tx.Reopen(action, cause)
	case differ(answer.Version, e.Version) && !intent.State().NotWritten() && !intent.Intent.Reviewed():
		tx.Reopen(action, task.Cause{Code: task.WrongVersion, Text: fmt.Sprintf(
			"Its undo expected version %s, which an owner gave. The system now says that it left %s, so the undo may have overwritten a later edit.", e.Version.Text, answer.Version.Text)})
	}
}

// differ reports that the system and a caller have both given a version, and not the same one.
func differ(own, given wire.Version) bool {
	return !own.IsZero() && !given.IsZero() && !own.Names(given.Text)
}

// observed makes evidence of the system's own answer.
func observed(v task.View, action *task.Write, answer wire.Observation) task.Evidence {
	e := task.Evidence{
		Object: cmp.Or(answer.Object, action.Object), Version: answer.Version, NoVersion: answer.NoVersion,
		Receipt: answer.Receipt, Source: task.Observed,
	}
	if action.Action.Mode != task.Execute {
		e.Source = task.Verified
	}
	if !answer.Current {
		e.Written = answer.Fields
	}
	if action.Object != "" && e.Object != action.Object {
		e.Doubt = &task.Cause{Code: task.OtherRecord, Text: "The system answered for another record than the one that the action updated."}
	}
	return described(v, action, withRead(action, e))
}

// withRead adds the read that an update was sent on to its evidence.
func withRead(action *task.Write, e task.Evidence) task.Evidence {
	read := action.Action.Read
	if read == nil {
		return e
	}
	e.Before, e.OutOfScopeBefore, e.Parts = read.Fields, nil, read.Parts
	e.BeforeVersion, e.BeforeSource = read.Version, task.Unpinned
	if action.Contract.Conditional {
		e.BeforeSource = task.Observed
	}
	return e
}

// storeObserved stores the system's evidence with its claim. If another action has that claim, neither is known to
// have caused the record's state.
func storeObserved(tx *task.Tx, action *task.Write, e task.Evidence) {
	claim := claimOf(action, e)
	if slices.Contains(tx.Env.TakenClaims, claim) {
		if claim = ""; !action.Action.VersionsRepeat {
			e.Doubt = &task.Cause{Code: task.ClaimedTwice, Text: "Another action already claims this object at this version."}
		}
	}
	tx.SetEvidence(action, e, claim)
	tx.UpdateWrite(action, func(w *task.Write) { w.Action.Read = nil })
}

// doubt rules out an automatic undo. It gives up the claim, because the write may be another action's.
func doubt(tx *task.Tx, action *task.Write, cause task.Cause) {
	e := *action.Evidence.Whole()
	e.Doubt = &cause
	tx.SetEvidence(action, e, "")
}
