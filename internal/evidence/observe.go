package evidence

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Applied handles the system's word that an action took effect, whenever it comes.
func Applied(tx *task.Tx, action *task.Write, answer wire.Observation) {
	switch e := action.Evidence; {
	case action.Verifying():
		verify(tx, action, answer)
		return
	case action.State == task.Succeeded && (e.Source != task.FromOwner || undoBegun(tx.View, action)):
		if e.Source == task.FromOwner && action.Unaccounted {
			compare(tx, action, answer)
		}
		if action.Step != task.Idle || action.Unaccounted { // the system has spoken, so the watch can end
			action.Unaccounted = false
			delivery.Succeed(tx, action, action.Reason)
		}
		return
	case action.State.NotWritten():
		action.Decision, action.Remaining = "", ""
		action.Escalation = "It was taken for not applied, but the system now says that it was."
		tx.Log(action, task.Event{Type: task.EventTaskReopened, Reason: action.Escalation})
	}
	if e := action.Evidence; e == nil || e.Source == task.FromOwner {
		tx.SetEvidence(action, observed(tx.View, action, answer))
	}
	action.Unaccounted, action.Action.Read = false, nil
	delivery.Succeed(tx, action, "")
}

// compare holds an owner's evidence, on which an undo has begun, against the system's own.
func compare(tx *task.Tx, action *task.Write, answer wire.Observation) {
	switch e, intent := action.Evidence, tx.Task.IntentOf(action); {
	case answer.Object != "" && answer.Object != e.Object:
		mistaken(tx, action, answer.Object)
	case !answer.Version.IsZero() && !e.Version.IsZero() && !answer.Version.Same(e.Version) && !intent.State.NotWritten() && !intent.Intent.Reviewed():
		action.Escalation = fmt.Sprintf("Its undo expected version %s, on an owner's word. The system now says that it left %s, so the undo may have covered a later edit.", e.Version.Text, answer.Version.Text)
		tx.Log(action, task.Event{Type: task.EventTaskReopened, Reason: action.Escalation})
	}
}

// mistaken stops what can still be stopped of an undo that is aimed at the wrong record, and tells a person.
func mistaken(tx *task.Tx, action *task.Write, written wire.ObjectID) {
	e := *action.Evidence
	e.Doubt = fmt.Sprintf("An owner said that it wrote %s, and its undo was aimed at that. The system now says that it wrote %s. Check both records.", e.Object, written)
	action.Action.Mistaken, action.Action.Claim, action.Escalation, action.Decision, action.Remaining = true, "", e.Doubt, "", ""
	tx.SetEvidence(action, &e)
	tx.Log(action, task.Event{Type: task.EventTaskReopened, Reason: e.Doubt})
	if intent := tx.Task.IntentOf(action); intent.State == task.Pending && intent.Step != task.Sending && intent.Step != task.Awaiting {
		delivery.Settle(tx, intent, task.Manual, e.Doubt)
	}
}

func undoBegun(v task.View, action *task.Write) bool {
	return slices.ContainsFunc(v.Task.Intents(action), func(w *task.Write) bool { return w.Intent.Basis != "" })
}

// observed makes evidence of the system's own answer.
func observed(v task.View, action *task.Write, answer wire.Observation) *task.Evidence {
	def, _ := v.Env.Connectors.Action(v.Task.Tenant, action.Type)
	e := &task.Evidence{
		Object: cmp.Or(answer.Object, action.Object), Version: answer.Version, NoVersion: answer.NoVersion,
		Receipt: answer.Receipt, Source: task.Observed,
	}
	if action.Action.Mode != task.Execute {
		e.Source = task.Verified
	}
	if !answer.Current {
		e.Written, e.OutOfScope = split(def, answer.Fields)
	}
	takeRead(def, action, e)
	if action.Object != "" && e.Object != action.Object {
		e.Doubt = "The system answered for another record than the one that the action updated."
	}
	claim(v, action, e)
	return e
}

// takeRead moves the read that an update was sent on into its evidence.
func takeRead(def *connector.Action, action *task.Write, e *task.Evidence) {
	read := action.Action.Read
	if read == nil {
		return
	}
	e.Before, e.OutOfScopeBefore = split(def, read.Fields)
	e.BeforeVersion, e.BeforeSource = read.Version, task.Unpinned
	if def == nil { // its scope is gone with its connector, so no undo may use a field
		e.Before, e.OutOfScopeBefore = nil, read.Fields
	}
	if action.Action.Pinned {
		e.BeforeSource = task.Observed
	}
}

// InScope reports whether the field is in the action's scope. With no scope, every field is.
func InScope(def *connector.Action, field string) bool {
	return len(def.Scope) == 0 || slices.Contains(def.Scope, field)
}

// split parts a record's fields into those in the action's scope and the rest.
func split(def *connector.Action, fields wire.Fields) (inScope, rest wire.Fields) {
	if def == nil || len(def.Scope) == 0 || len(fields) == 0 {
		return fields, nil
	}
	inScope, rest = wire.Fields{}, wire.Fields{}
	for name, value := range fields {
		if InScope(def, name) {
			inScope[name] = value
		} else {
			rest[name] = value
		}
	}
	return inScope, rest
}

// claimOf fingerprints the write that the evidence describes, or returns "" if nothing tells it from others.
func claimOf(action *task.Write, e *task.Evidence) task.Claim {
	if e.Object == "" || e.Doubt != "" || e.Version.IsZero() && action.Object != "" {
		return ""
	}
	if e.BeforeSource == task.Observed && e.Version.Same(e.BeforeVersion) {
		return "" // it changed nothing, so the version is still the earlier write's
	}
	kind := cmp.Or(action.Action.ObjectKind, string(action.Type))
	return task.Claim(jsonvalue.Digest([]string{string(action.System), kind, string(e.Object), e.Version.Text}))
}

// claim claims the write for the action. If another action has it, neither knows whose effect it is.
func claim(v task.View, action *task.Write, e *task.Evidence) {
	action.Action.Claim = claimOf(action, e)
	if !slices.Contains(v.Env.TakenClaims, action.Action.Claim) {
		return
	}
	action.Action.Claim = ""
	if !action.Action.VersionsRepeat {
		e.Doubt = "Another action already claims this object at this version."
	}
}
