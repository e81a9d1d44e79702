package simulation

import (
	"cmp"
	"slices"
	"time"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// checkOrder runs when an undo is released: all that was to be undone first must be gone, or let go by an owner.
// A shared commit may go on, in its later events, with answers that the guard did not have then.
func (r *taskRun) checkOrder(t *task.Task, undo *task.Write, later []task.Event) {
	if r.observed.isReviewed(undo.ID) {
		return
	}
	action := t.ActionOf(undo)
	waits := func(from, to *task.Write) bool { return r.waitsFor(t, from, to, map[*task.Write]bool{}) }
	for _, other := range t.Actions {
		why := r.precedes(other, action)
		if why == "" {
			continue
		}
		r.count("an undo after another: " + why)
		letGo := func(id wire.WriteID) bool { return waits(action, t.Writes[id]) && waits(t.Writes[id], other) }
		reopens := func(e task.Event) bool { return e.Type == task.EventTaskReopened && e.Action == other.ID }
		switch {
		case !r.stands(other.ID), slices.ContainsFunc(r.observed.continued, letGo):
		case slices.ContainsFunc(later, reopens):
			r.count(ReleaseSharesCommit)
		case why == "undo_after" && waits(other, action): // it gives way when the records turn out to make it a cycle
		default:
			r.fail(Order, "the undo of %s starts while %s stands (%s)", action.ID, other.ID, why)
		}
	}
}

// waitsFor reports that the undo of from comes after that of to, directly or not.
func (r *taskRun) waitsFor(t *task.Task, from, to *task.Write, seen map[*task.Write]bool) bool {
	seen[from] = true
	return from == to || slices.ContainsFunc(t.Actions, func(next *task.Write) bool {
		sameObject := cmp.Or(began(next).Compare(began(from)), next.Seq-from.Seq) > 0 && from.Target() != "" && next.Target() == from.Target()
		return !seen[next] && (sameObject || r.precedes(next, from) != "") && r.waitsFor(t, next, to, seen)
	})
}

// precedes says why the design wants first undone before then, from what the agent sent and the systems logged.
func (r *taskRun) precedes(first, then *task.Write) string {
	f, t := r.observed.requested[first.ID], r.observed.requested[then.ID]
	later := cmp.Or(began(first).Compare(began(then)), first.Seq-then.Seq) > 0
	a, b := r.business.effectOf(first.ID), r.business.effectOf(then.ID)
	// An owner may have named another record than the one that was written.
	amends := a != nil && b != nil && a.Op.updates() && a.after.id == b.after.id && (then.Target() == b.after.id || !r.observed.statedByPerson[then.ID])
	switch {
	case amends && a.before.modified == b.after.modified && observed(first) && observed(then):
		return "same object"
	case r.overtaken(), r.sendLost(first.ID), r.sendLost(then.ID):
		return "" // the recorded order no longer says which is the earlier
	case slices.Contains(t.UndoAfter, first.ID):
		return "undo_after"
	case amends && later:
		return "same object"
	case slices.Contains(f.DependsOn, then.ID) && !slices.Contains(f.UndoAfter, then.ID):
		return "depends_on"
	case r.task().Saga != nil && r.task().Undo == nil && (r.observed.statedByPerson[first.ID] || r.observed.statedByPerson[then.ID]):
		return "" // the saga may have gone on without that step
	case r.beganWithDependencies(then).After(began(then)) && !r.beganWithDependencies(then).Before(began(first)):
		return "" // it counts from a write that it depends on, and that one is not the earlier
	case later && f.DependsOn == nil && len(f.UndoAfter) == 0 && !slices.Contains(t.DependsOn, first.ID):
		return "depends_on omitted"
	}
	return ""
}

// began returns when the guard first set out to send the action, or else when it was recorded.
func began(action *task.Write) time.Time {
	if len(action.Attempts) > 0 {
		return action.Attempts[0].At
	}
	return action.CreatedAt
}

// beganWithDependencies returns when the last of the action and all that it depends on began.
func (r *taskRun) beganWithDependencies(action *task.Write) time.Time {
	at := began(action)
	for _, id := range r.observed.requested[action.ID].DependsOn {
		if other := r.beganWithDependencies(r.task().Writes[id]); other.After(at) {
			at = other
		}
	}
	return at
}

// observed reports that the guard made the write itself, and has the system's answer on the version that it left.
func observed(action *task.Write) bool {
	e := action.Evidence
	return e != nil && (e.Source == task.Observed || e.Source == task.ReadBack) && e.Doubt == nil && !e.Version.IsZero()
}

// overtaken reports that two of the task's writes to one record were applied, or are said to have, in another order than
// they were recorded.
func (r *taskRun) overtaken() bool {
	actions := r.task().Actions
	for i, earlier := range actions {
		e := earlier.Evidence // checkEvidence holds it against the log, unless it is an owner's
		if e != nil && e.BeforeSource == task.Observed && slices.ContainsFunc(actions[i+1:], func(later *task.Write) bool {
			return later.Evidence != nil && later.Evidence.Object == e.Object && later.Evidence.Version.Same(e.BeforeVersion)
		}) {
			return true
		}
	}
	return false
}

// checkFollowsNewID runs when an undo is released: it must not aim at an id that the guard has itself replaced.
func (r *taskRun) checkFollowsNewID(undo *task.Write) {
	forward := r.business.effectOf(undo.Intent.Action)
	if forward == nil || forward.Op == opRemove || r.observed.isReviewed(undo.ID) || undo.Object == "" {
		return
	}
	for _, e := range r.business.since(forward) {
		if e.Op == opRecreate && e.Object == undo.Object && e.after.id != e.Object && r.calledIncomplete(e.ID) {
			r.fail(Order, "the undo of %s aims at %s, which has come back as %s", forward.ID, undo.Object, e.after.id)
		}
	}
}
