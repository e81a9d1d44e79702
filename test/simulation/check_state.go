package simulation

import (
	"slices"

	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// checkHistory runs before a commit is stored: each change of state must bring its event.
func (r *taskRun) checkHistory(tx *task.Tx) {
	logged := func(subject, state string, id wire.WriteID) bool {
		return slices.ContainsFunc(tx.Changes().Events, func(e task.Event) bool {
			return string(e.Type) == subject+"."+state && (id == "" || e.Action == id || e.Intent == id)
		})
	}
	for _, w := range tx.Changes().Writes {
		row := r.db.write(w.ID)
		if row == nil && !logged(string(w.Kind()), "recorded", w.ID) || row != nil && row.state != w.State() && !logged(string(w.Kind()), string(w.State()), w.ID) {
			r.fail(P6, "%s becomes %s without an event", w.ID, w.State())
		}
	}
	if r.db.header != nil && r.db.state != tx.Task.State && !logged("task", string(tx.Task.State), "") {
		r.fail(P6, "the task becomes %s without an event", tx.Task.State)
	}
}

// checkCommit holds what the guard now says against the systems' log.
func (r *taskRun) checkCommit(tx *task.Tx) {
	r.noteSagaSteps(tx)
	for _, w := range tx.Changes().Writes {
		r.checkState(w)
		r.checkResult(w)
		if w.Values().Encrypted != nil {
			r.count("encrypted input")
		}
		if tx.Changes().NewEvidence[w] {
			r.checkEvidence(w)
		}
		if sends := r.observed.sends[w.ID]; w.Phase == phase.Unresolved && w.System == stock && len(sends) > 0 && r.now.Sub(sends[0].at) > traitsOf[stock].remembers {
			r.count("a window that ended")
		}
	}
	for _, h := range tx.Changes().Handoffs {
		if h.Kind == task.HandoffKind(task.Skipped) {
			r.fail(P7, "handoff %s is of no kind that the API has", h.ID)
		}
		if h.Open() && (h.Owner == "" || h.NextCheckAt.IsZero() || h.Due().IsZero()) {
			r.fail(P7, "handoff %s lacks an owner or a next check", h.ID)
		}
	}
	for i, e := range tx.Changes().Events {
		r.checkCalm(e)
		switch e.Type {
		case task.EventIntentReleased:
			r.checkOrder(tx.Task, tx.Task.Writes[e.Intent], tx.Changes().Events[i:])
			r.checkFollowsNewID(tx.Task.Writes[e.Intent])
		case "intent.conflict":
			r.checkConflict(tx.Task, tx.Task.Writes[e.Intent])
		default:
		}
	}
	if tx.Task.Completed && r.told.completedAt.IsZero() {
		r.told.completedAt = r.now
	}
	r.checkTask(tx.Task)
	r.checkHeld(tx)
}

func (r *taskRun) checkState(w *task.Write) {
	happened := r.business.effectOf(w.ID) != nil
	switch {
	case w.Phase == phase.Held && r.observed.controlled[w.ID] != nil: // checkStranded requires that it waits for something
	case w.State().Live() && w.Due.IsZero() && !w.Waiting() && w.QueuedBehind() == "" && !r.task().OpenHandoff(w).Open():
		r.fail(P7, "%s is %s with no next step and no handoff", w.ID, w.State())
	case r.observed.excused(w.ID), r.observed.foundUndone[w.ID] && !happened:
	case confirmed(w.State()) && !happened && w.Intent != nil && w.Type == "books.amend":
		r.fail(P9, "%s reads %s on a read from before its action, and never took effect", w.ID, w.State())
	case confirmed(w.State()) && !happened:
		r.fail(P4, "%s reads %s and never took effect", w.ID, w.State())
	case !w.State().Live() && !confirmed(w.State()) && happened:
		r.fail(P4, "%s reads %s and took effect", w.ID, w.State())
	}
}

// confirmed reports that the state says that the system took the write.
func confirmed(s task.State) bool { return s == task.Succeeded || s == task.Incomplete }

// checkEvidence requires that what is given as the system's answer is in the system's log.
func (r *taskRun) checkEvidence(action *task.Write) {
	e, logged := action.Evidence, r.business.effectOf(action.ID)
	if record.Holds(e.Whole().OutOfScope, record.HashMark) {
		r.count("hashed evidence")
	}
	switch {
	case e.Source == task.ReadBack:
		r.checkReadBack(action, logged)
	case e.Source != task.Observed && e.Source != task.Verified:
	case logged == nil || e.Object != logged.after.id || !e.Version.IsZero() && e.Version.Text != logged.after.version:
		r.fail(P1, "the evidence of %s names %s at %s, which it did not write", action.ID, e.Object, e.Version.Text)
	case e.BeforeSource == task.Observed && e.BeforeVersion.Text != logged.before.version:
		r.fail(P1, "the evidence of %s says that it replaced %s, not %s", action.ID, e.BeforeVersion.Text, logged.before.version)
	default:
		r.checkDiffers(action, logged)
	}
}

// checkTold runs once the guard has been given the system's answer that a write was applied.
func (r *taskRun) checkTold(id wire.WriteID) {
	if r.observed.excused(id) {
		r.count("the system's answer after a person's statement")
	}
	if r.observed.appliedAt[id] == 0 {
		r.observed.appliedAt[id], r.observed.toldAt[id] = r.result.Commits, r.now
	}
	// A write is pending while its result is read.
	switch w := r.task().Writes[id]; {
	case confirmed(w.State()), w.Phase == phase.Checking, w.Phase == phase.ReadingBack:
	default:
		r.fail(P4, "%s reads %s after the system said that it was applied", id, w.State())
	}
}

func (r *taskRun) checkTask(t *task.Task) {
	for _, action := range t.Actions {
		live := 0
		for _, row := range r.db.writes {
			if row.action == action.ID && row.state.Live() {
				live++
			}
		}
		undo := r.undoOf(action.ID)
		switch {
		case live > 1:
			r.fail(P3, "%s has %d live intents", action.ID, live)
		case t.State.Concluded() && (live > 0 || action.State().Live()):
			r.fail(P8, "the task reads %s while %s or its undo is unsettled", t.State, action.ID)
		case t.State == task.TaskCompensated && r.stands(action.ID):
			r.fail(P8, "the task reads compensated while %s stands", action.ID)
		case t.State == task.TaskCompensated && undo != nil && undo.Op == opAdjust && !r.observed.excused(undo.ID):
			r.fail(P8, "the task reads compensated although %s was only adjusted", action.ID)
		case t.State == task.TaskCompensated && t.IntentOf(action) != nil && t.IntentOf(action).State() == task.Incomplete:
			r.fail(P8, "the task reads compensated while the undo of %s is incomplete", action.ID)
		case t.State == task.TaskResolved && !r.told.kept && r.stands(action.ID):
			r.fail(P8, "the task reads resolved while %s stands and no owner kept anything", action.ID)
		}
	}
	blocks := func(h *task.Handoff) bool { // a refused request does not keep a task from being completed
		refused := h.ID == t.RefusalHandoff || h.Write != "" && t.Writes[h.Write].Intent != nil && t.Writes[h.Write].Intent.Admission == task.Refused
		return !refused || !t.Completed || t.Undo != nil
	}
	if t.State.Concluded() && slices.ContainsFunc(t.OpenHandoffs(), blocks) {
		r.fail(P7, "the task reads %s with a handoff open", t.State)
	}
}
