package delivery

import (
	"fmt"
	"slices"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// The checks that stand between a write and a send. Each returns a reason for a person when it refuses.

// Forbidden reports that the write's requester may not send it now.
func Forbidden(v task.View, w *task.Write) (reason string, forbidden bool) {
	id := v.Requester(w.Requester)
	lacks := func(p access.Permission, on string) (string, bool) {
		switch {
		case v.Env.Policy.Suspended(id.Subject):
			return fmt.Sprintf("%s is suspended.", id.Subject), true
		case len(id.Groups) < len(w.Requester.Groups):
			return fmt.Sprintf("%s has no %s permission on %s, and the groups stored with the request have expired.", id.Subject, p, on), true
		}
		return fmt.Sprintf("%s has no %s permission on %s.", id.Subject, p, on), true
	}
	holds := func(p access.Permission) bool { return v.Env.Policy.Scope(id, p).Covers(w.System, v.Task.OwnedBy()) }
	switch {
	case w.Intent != nil && !holds(access.Compensate):
		return lacks(access.Compensate, string(w.System))
	case w.Intent != nil && w.Intent.NeedsResolve && !holds(access.Resolve):
		return lacks(access.Resolve, string(w.System))
	case w.Intent != nil:
		return "", false
	case v.Env.Policy.MayAct(id, w.Type, v.Task.OwnedBy()):
		return unapproved(v, w)
	case holds(access.Act):
		return lacks(access.Act, string(w.Type))
	}
	return lacks(access.Act, string(w.System))
}

// checkUndo reports that the undo of a succeeded action needs a person. It asks the current connector even about a
// request that is frozen, so that withdrawing a guarantee stops the undos that rest on it.
func checkUndo(v task.View, intent *task.Write, d definition) (reason string, unsafe bool) {
	e, c := v.Task.ActionOf(intent).Evidence, d.compensation
	reviewed := intent.Intent.Reviewed()
	switch {
	case v.Task.ActionOf(intent).Erased():
		return Irrevocable, true
	case d.action != nil && len(d.action.Compensations) == 0 && intent.Intent.Compensation == "":
		return fmt.Sprintf("%s cannot be taken back: its connector has no compensation for it.", intent.Type), true
	case d.action != nil && c == nil && intent.Intent.Compensation == "":
		return fmt.Sprintf("%s has no compensation that may run without an owner.", intent.Type), true
	case e.NamesWrongObject():
		return doubted(e), true
	case c == nil:
		return "", false // a replica that has the connector decides
	case c.Guarantee == connector.GuaranteeNone && !intent.Intent.Unchecked:
		_, reason = c.Allows(connector.Proof{})
		return reason, true
	case versionDropped(intent, c):
		return "The connector has changed, and no longer makes the undo conditional on the expected version.", true
	case len(intent.Attempts) > 0 && c.UsesVersion && !d.contract.Conditional:
		return "The connector now makes the undo conditional on a version, and the request that was sent is not.", true
	case reviewed:
		return "", false // the owner's review stands in for all that follows
	case c.OwnerOnly:
		return fmt.Sprintf("Only an owner may run compensation %s.", c.Name), true
	}
	if automatic, why := c.Allows(proofOf(d.action, c, e)); !automatic {
		return why, true
	}
	if reason, unsafe = checkEvidence(d.action, c, *e.Whole()); unsafe {
		return reason, true
	}
	if !intent.Redacted && c.ValidateInput(intent.Values().Input) != nil {
		return fmt.Sprintf("Compensation %s needs an input that nobody has given.", c.Name), true
	}
	return "", false
}

// versionDropped reports that the compensation no longer checks the version that the undo was to be conditional on.
// A request that has been sent with the version goes on carrying it.
func versionDropped(intent *task.Write, c *connector.Compensation) bool {
	if intent.Contract.Conditional {
		return !c.UsesVersion && len(intent.Attempts) == 0
	}
	return intent.Intent.Reviewed() && !intent.Expected.IsZero() && !ComparesVersion(c, intent.Expected)
}

func doubted(e *task.Evidence) string { return "Its evidence cannot be relied on. " + e.Doubt.Text }

func proofOf(action *connector.Action, c *connector.Compensation, e *task.Evidence) connector.Proof {
	p := connector.Proof{UnpinnedBefore: e.BeforeSource == task.Unpinned}
	// What stopped a read-back may be a change that is tolerated, and the comparison needs no version.
	compares := c.Tolerance != nil && action.ReadBack && e.BeforeSource == task.Observed && e.Source == task.Observed
	if e.Version.IsZero() && !compares {
		p.NoVersion = "Its evidence has no version to make the undo conditional on. " + e.NoVersion
	}
	return p
}

// checkEvidence reports that the evidence is not enough to run the compensation on.
func checkEvidence(action *connector.Action, c *connector.Compensation, e task.Evidence) (reason string, unsafe bool) {
	switch {
	case e.Doubt != nil:
		return doubted(&e), true
	case e.Source == task.Reported && !action.TrustReported:
		return "Its evidence is only the agent's report, which the system's lookup did not confirm.", true
	case e.Object == "" && (action.Object != nil || e.Source == task.FromOwner):
		return "Its evidence names no object.", true
	case c.UsesVersion && !e.Version.IsZero() && action.System.CheckVersion(e.Version) != nil:
		return fmt.Sprintf("Its evidence has no usable version: %v.", action.System.CheckVersion(e.Version)), true
	case (c.Restores || c.SendsBefore) && e.Footprint != nil && e.Footprint.Wrapped:
		return "The record's read has its fields inside an envelope, so their earlier values are not known. The object's `fields` must unwrap it.", true
	case (c.Restores || c.SendsBefore) && e.Footprint != nil && len(e.Footprint.Hidden) > 0:
		return fmt.Sprintf("The earlier value of %s is redacted, so the guard cannot bring it back.", listed(e.Footprint.Hidden)), true
	case !c.UsesBefore:
		return "", false
	case e.Before == nil:
		return "The undo needs the values from before the write, and the evidence has none.", true
	case e.BeforeSource == task.Reported && !action.TrustReported:
		return "The undo needs the values from before the write, and those are only the agent's report.", true
	}
	return "", false
}

// ComparesVersion reports whether the undo conflicts on any version but the expected one: the system checks that if
// the request carries it, and the guard does on the read for `require`, whatever the guarantee.
func ComparesVersion(c *connector.Compensation, expected wire.Version) bool {
	return c.UsesVersion || c.ReadsVersion() && !expected.IsZero()
}

// checkResend reports that an unknown write must not be sent again.
func checkResend(t *transition) (reason string, unsafe bool) {
	switch w := t.write; {
	case len(w.Attempts) == 0 && (w.Intent != nil || w.Action.Mode == task.Execute):
		return "No send of it is on record, so there is no request to repeat.", true
	case len(w.Attempts) == 0:
		return "The guard never sends a write that an agent announced.", true
	case w.Job != "":
		return "The system accepted it as a job.", true
	case t.op == nil:
		return t.missing, true
	case t.op.DedupeWindow == 0:
		return "The system promises no dedupe for the request that was sent, so it is not resent.", true
	case windowClosed(t):
		return "The dedupe window has ended, so it is not resent.", true
	case w.Tries >= t.op.Retry.Attempts:
		return fmt.Sprintf("All %d tries are spent.", w.Tries), true
	case w.Action != nil && t.Task.BeingCompensated():
		return "Its task is being compensated, so it is not resent.", true
	case w.Intent != nil && t.Task.ActionOf(w).State().NotWritten():
		return "Its action was never written, so it is not resent.", true
	case w.Intent != nil && !t.contract.Conditional && slices.ContainsFunc(t.Task.Intents(t.Task.ActionOf(w)), succeeded):
		return "An earlier intent turned out to have undone the action, so it is not resent.", true
	case pastDeadline(t):
		return "The saga's deadline has passed, so it is not resent.", true
	case storedRequest(t.View, w) == nil:
		return "Its redacted request is no longer held, so it cannot be resent.", true
	}
	if reason, unsafe = undoUnsafe(t); unsafe {
		return reason, true
	}
	return Forbidden(t.View, t.write)
}

func succeeded(w *task.Write) bool { return w.State() == task.Succeeded }

// checkReread reports that what a read has just found bars the resend of an undo.
func checkReread(t *transition) (reason string, unsafe bool) {
	const stopped = "It is not resent, because the record could not be shown to be unchanged. "
	switch t.trigger {
	case readMoot:
		return checkResend(t)
	case readAbsent, readDenied:
		return stopped + t.reason, true
	}
	for _, check := range []condition{stillThere, readHasNoVersion, recordChanged, partsChanged, requireUnevaluable, requireFalse} {
		if reason, unsafe = check(t); unsafe {
			return stopped + reason, true
		}
	}
	return checkResend(t)
}

// windowClosed reports that a resend could arrive after the system has forgotten the first send.
// A call may wait one timeout for a token or a rate limit, and then take another.
func windowClosed(t *transition) bool {
	attempts, window := t.write.Attempts, t.op.DedupeWindow
	if window == 0 || len(attempts) == 0 {
		return false
	}
	first := attempts[0].At
	return t.Env.Now.Add(2*t.op.Timeout).After(first.Add(window)) || !first.After(t.Env.ClockGap)
}
