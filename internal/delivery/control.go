package delivery

import (
	"fmt"
	"slices"
	"time"

	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// A held action waits for an approval, for its task's completion, or for both in that order. Package hold decides when
// one is released or dropped.

// Approve lets an action go on that a person has approved in the handoff.
func Approve(tx *task.Tx, action *task.Write, in task.HandoffID) {
	approval := *action.Action.Approval
	approval.Given = in
	tx.UpdateWrite(action, func(w *task.Write) { w.Action.Approval = &approval })
	fire(tx, action, transition{trigger: approve})
}

// Reject denies an action that awaits approval.
func Reject(tx *task.Tx, action *task.Write, reason string) {
	fire(tx, action, transition{trigger: reject, reason: reason})
}

// ReleaseHeld makes the first try of a held action.
func ReleaseHeld(tx *task.Tx, action *task.Write) { fire(tx, action, transition{trigger: release}) }

// Drop ends a held action unsent.
func Drop(tx *task.Tx, action *task.Write, reason string) {
	fire(tx, action, transition{trigger: drop, reason: reason})
}

// ApprovalDeadline returns when an action stops waiting for its approval.
func ApprovalDeadline(action *task.Write) time.Time {
	if expires := action.Action.Approval.ExpiresAt(); action.NotAfter.IsZero() || expires.Before(action.NotAfter) {
		return expires
	}
	return action.NotAfter
}

func approvalLapsed(action *task.Write) string {
	if a := action.Action.Approval; ApprovalDeadline(action).Equal(a.ExpiresAt()) {
		return fmt.Sprintf("The request for approval expired after %s with no answer from team %s.", a.Expires, a.By)
	}
	return "The saga's deadline passed before it was approved."
}

// AwaitsDependency reports that the action depends on one that has not settled.
func AwaitsDependency(v task.View, action *task.Write) bool {
	for _, id := range action.Action.DependsOn {
		if v.Task.Action(id).State().Live() {
			return true
		}
	}
	return false
}

func needsApproval(t *transition) (string, bool) {
	a := t.write.Action.Approval
	switch {
	case a == nil:
		return "", false
	case a.When == "":
		return fmt.Sprintf("%s needs the approval of team %s.", t.write.Type, a.By), true
	}
	return fmt.Sprintf("%s needs the approval of team %s, under the rule: %s", t.write.Type, a.By, a.When), true
}

// mustWait holds for an action that needs no further approval, and is still not to be sent.
func mustWait(t *transition) (string, bool) {
	if t.write.Action.UntilComplete {
		return "It is held until its task completes.", true
	}
	if t.write.Action.Controlled() && (AwaitsDependency(t.View, t.write) || UnsentDependency(t.View, t.write) != nil) {
		return "It is held until the actions that it depends on have been sent.", true
	}
	return "", false
}

// UnsentDependency returns an action that this one depends on and that ended unwritten, or nil. One that an owner
// has decided on does not count: they also said what becomes of the rest.
func UnsentDependency(v task.View, action *task.Write) *task.Write {
	for _, id := range action.Action.DependsOn {
		if w := v.Task.Action(id); w.State().NotWritten() && w.Decision == "" && w.Escalation == nil {
			return w
		}
	}
	return nil
}

// askApproval starts the wait. An approval is good once, so a redrive asks again.
func askApproval(tx *task.Tx, t *transition) {
	approval := *t.write.Action.Approval
	approval.AskedAt, approval.Given = t.Env.Now, ""
	tx.UpdateWrite(t.write, func(w *task.Write) { w.Action.Approval, w.Action.Withdrawn = &approval, "" })
	dueAt(tx, t, ApprovalDeadline(t.write))
}

func withdraw(tx *task.Tx, t *transition) {
	tx.UpdateWrite(t.write, func(w *task.Write) { w.Action.Withdrawn, w.Action.Dropped = t.reason, t.trigger == drop })
}

// noteReleased also lifts a saga's deadline, which is for a saga that has yet to reach its end.
func noteReleased(tx *task.Tx, t *transition) {
	tx.UpdateWrite(t.write, func(w *task.Write) { w.Action.Released, w.NotAfter = w.Action.UntilComplete, time.Time{} })
}

func dropped(t *transition) (string, bool) {
	if a := t.write.Action; a != nil && a.Dropped {
		return a.Withdrawn, true
	}
	return "", false
}

// unapproved reports that the action's controls bar a send now.
func unapproved(v task.View, action *task.Write) (reason string, barred bool) {
	switch c := action.Action.Control; {
	case c.Withdrawn != "":
		return c.Withdrawn, true
	case c.Approval == nil:
		return "", false
	case c.Approval.Given == "":
		return "Nobody has approved it.", true
	case !v.Env.Now.Before(c.Approval.ExpiresAt()):
		return fmt.Sprintf("Its approval expired at %s, before it could be sent.", c.Approval.ExpiresAt().UTC().Format(time.RFC3339)), true
	}
	return "", false
}

// changedSinceApproval holds when an update's record is not the one that its approver saw.
func changedSinceApproval(t *transition) (string, bool) {
	approval := t.write.Action.Approval
	if approval == nil {
		return "", false
	}
	seen := t.Task.Handoffs[approval.Given].Current
	if seen.Version.Text != t.answer.Version.Text {
		return fmt.Sprintf("%s was approved at version %s, and is now at %s.", t.write.Object, seen.Version.Text, t.answer.Version.Text), true
	}
	if changed := t.changedSince(seen); len(changed) > 0 {
		return fmt.Sprintf("%s has changed since the write was approved: %s.", t.write.Object, listed(changed)), true
	}
	built := t.write.Action.Read // a redrive repeats the request that was built on it
	return fmt.Sprintf("%s has changed since the write was first sent, so it must be asked for anew.", t.write.Object),
		built != nil && (built.Version.Text != t.answer.Version.Text || len(t.changedSince(built)) > 0)
}

// changedSince returns what differs in the record that was read, as far as its version does not cover that.
func (t *transition) changedSince(seen *task.Snapshot) record.Names {
	stamped := t.op.Object.Stamps()
	changed := record.ChangedParts(seen.Parts, t.answer.Parts, stamped, nil)
	if t.op.Object.HasUniqueVersions() && !seen.Version.IsZero() {
		return changed
	}
	return slices.Concat(record.Diff(seen.Fields, t.answer.Fields).Without(stamped).Fields(), changed)
}

// readBeforeApproval reports that an update has been redriven and approved anew since it read its record.
func readBeforeApproval(action *task.Write) bool {
	approval := action.Action.Approval
	return approval != nil && !action.Action.Read.At.After(approval.AskedAt)
}

// Proposal returns the values that a held action would give the record's fields.
func Proposal(v task.View, action *task.Write, current task.Snapshot) wire.Fields {
	def, ok := v.Env.Connectors.Action(v.Task.Tenant, action.Type)
	if !ok || def.Removes {
		return nil
	}
	vars := StoredVars(v, action, current.Fields)
	vars.Version = current.Version
	asked, _ := def.Body(vars).Asked(func(key string) int {
		return record.Weight(current.Fields[key] != nil, record.Mentions(vars.Input, key))
	})
	if current.Fields == nil {
		return asked
	}
	return record.Only(asked, func(key string) bool { // the rest, such as the name of an operation, is no field
		return current.Fields[key] != nil || record.Mentions(vars.Input, key) || record.MentionsValue(vars.Input, asked[key])
	})
}
