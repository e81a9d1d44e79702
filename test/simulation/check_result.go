package simulation

import (
	"net/http"
	"slices"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// resultShown is how much the guard was shown of the record as an undo left it.
type resultShown int

const (
	notSought resultShown = iota
	// soughtInVain means that its reads were lost or late, or showed an earlier or a later state.
	soughtInVain
	shown
	// answered means that the answer to the send had it, with its version.
	answered
)

// noteAnswer notes a write's own answer, which has the record unless the system is silent.
func (c remoteCall) noteAnswer(response wire.Response) {
	if response.Status == http.StatusOK && !traitsOf[c.call.Operation.System.Name].silent {
		c.noteResult(answered)
	}
}

// noteCheck notes what a check of an undo's result was served.
func (c remoteCall) noteCheck(served item) {
	undo := c.business.effectOf(c.call.Write)
	switch {
	case undo == nil:
	case served.seq == undo.after.seq:
		c.noteResult(shown)
	case served.seq > undo.after.seq && c.observed.results[c.call.Write] == shown:
		c.observed.results[c.call.Write] = soughtInVain // it read again, in case of lag, and by then somebody had edited
	}
	// While reads may lag, a reversed refund looks like one that is not yet to be seen.
	settled := c.now.Sub(c.observed.toldAt[c.call.Write]) > bankReadLag
	if reversal := c.observed.reversed[c.call.Write]; reversal != nil && settled && served.seq >= reversal.after.seq && c.db.write(c.call.Write).state == task.Succeeded {
		c.fail(P9, "%s still reads succeeded after a read showed that it was reversed", c.call.Write)
	}
}

func (c remoteCall) noteResult(how resultShown) {
	c.observed.results[c.call.Write] = max(c.observed.results[c.call.Write], how)
}

// noteFoundUndone notes a lookup that takes the record's state for an undo's work. That is right if the record has
// been through the action, whoever put it back, or if the action was only a person's false word.
func (c remoteCall) noteFoundUndone(served item) {
	forward := c.business.effectOf(c.call.Vars.Forward.ID)
	if forward == nil && c.call.Lookup.Unmarked() || forward != nil && served.seq >= forward.after.seq && served.exists() && c.unrestored(forward, served) == 0 {
		c.observed.foundUndone[c.call.Write] = true
	}
}

// unrestored returns the update's fields that do not have their earlier values in the record.
func (r *run) unrestored(update *effect, i item) fieldSet {
	return r.changedBy(update) & r.earlier(update).differences(i.values)
}

// undoneOutOfTurn returns the fields that are as before an earlier update, which was undone while this one stood. An
// owner's undo goes back to those values, so that it does not bring that update back.
func (r *run) undoneOutOfTurn(update *effect, i item) (fields fieldSet) {
	for _, e := range r.business.log[:update.before.seq] {
		if undo := r.undoOf(e.ID); e.Op == opAmend && e.after.origin == i.origin && undo != nil && undo.after.seq > update.after.seq {
			fields |= ^r.earlier(e).differences(i.values)
		}
	}
	return fields
}

// checkResult holds what the guard says of an undo's result against the record as the undo left it.
func (r *taskRun) checkResult(w *task.Write) {
	undo := r.business.effectOf(w.ID)
	promises := undo != nil && (undo.Op.restores() || undo.Op == opCancel && w.System == erp)
	if !promises || !confirmed(w.State()) || r.observed.excused(w.ID) && w.Intent.Verified == nil {
		return
	}
	forward := r.business.effectOf(undo.Undoes)
	if forward == nil || r.observed.sends[forward.ID] == nil || r.observed.statedByPerson[forward.ID] {
		return // the earlier values are somebody's word
	}
	asPromised := func(e *effect) bool {
		if undo.Op == opCancel {
			return e.after.state == cancelled
		}
		missing := r.unrestored(forward, e.after)
		if r.observed.isReviewed(w.ID) {
			missing &^= r.undoneOutOfTurn(forward, e.after)
		}
		return missing == 0 && undo.after.id == undo.Object
	}
	later := r.business.since(undo)
	restored, restoredLater := asPromised(undo), slices.ContainsFunc(later, asPromised)
	switch verified := w.Intent.Verified; {
	case w.State() == task.Incomplete:
		r.count("an undo that did not restore")
		// The guard may hold an undo to fields that its action named and did not change.
		named := undo.Op != opRestore || (forward.Fields.named|1<<qty)&undo.after.values.differences(r.earlier(forward)) == 0
		if restored && named && later == nil && undo.ignored == 0 {
			r.fail(P9, "%s reads incomplete, and left %v as it was", w.ID, undo.after)
		}
	case verified == nil:
		r.fail(P9, "%s reads succeeded and does not say whether that was verified", w.ID)
	case *verified && !restored && !restoredLater:
		r.fail(P9, "%s reads succeeded and verified, and left %v", w.ID, undo.after)
	case *verified:
		r.count("a verified undo")
	case restored && forward.Fields.to[discount] != 0 && forward.after.values[discount] == 0:
		// The action sent a field that the record never showed, so nothing can show that it is gone.
	case r.observed.results[w.ID] == answered && undo.after.values[discount] == 0 && r.unrestored(forward, undo.after) == 1<<discount:
		// An answer that lacks a field may only be a short one, so it takes a read.
	case r.observed.results[w.ID] >= shown && (!restored || r.schedule.Calm):
		r.fail(P9, "%s reads succeeded and not verified, although the guard was shown %v", w.ID, undo.after)
	case r.observed.results[w.ID] == notSought && later == nil && r.schedule.Faults.Reconfigure == 0 && !r.observed.statedByPerson[w.ID]:
		r.fail(P9, "%s reads succeeded and not verified, and the guard tried no read", w.ID)
	default:
		r.count("an undo that could not be verified")
	}
}

// checkDiffers requires the guard to say so when an action's answer shows that the system did not store all of it.
func (r *taskRun) checkDiffers(action *task.Write, logged *effect) {
	e := action.Evidence
	if e.Source != task.Observed || e.Written == nil || traitsOf[action.System].silent {
		return
	}
	if ignored := logged.Fields.onto(logged.after.values) != logged.after.values; ignored != (len(e.Footprint.Differs) > 0) {
		r.fail(P9, "%s asked for {%v} and left %v, and is said to differ in %v", action.ID, logged.Fields, logged.after, e.Footprint.Differs)
	} else if ignored {
		r.count("an action that differs from its request")
	}
}

// checkReversals requires that no reversed refund still reads succeeded, unless faults outlasted its rechecks.
func (r *taskRun) checkReversals() {
	for _, row := range r.db.writes {
		reversal := r.observed.reversed[row.id]
		switch {
		case reversal == nil || r.observed.excused(row.id):
		case row.state == task.Incomplete:
			r.count("a reversal that is noticed")
		case row.state == task.Succeeded && (r.schedule.Faults.keepReads() || !r.faultsEnded.IsZero() && r.observed.toldAt[row.id].Add(maxReversal).After(r.faultsEnded)):
			r.fail(P9, "%s reads succeeded, and the bank has reversed it", row.id)
		}
	}
}

// keepReads reports that every read is made and counts.
func (f Faults) keepReads() bool { return f.Lose+f.Stall+f.Crash+f.Reconfigure == 0 }
