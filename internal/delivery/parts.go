package delivery

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// A record's version does not cover its parts, so the read before an undo compares them. An item in a part may be a
// record that the guard has written by another action, whose history then explains the change.

// expectedParts returns the parts as an undo expects to find them.
func expectedParts(v task.View, intent *task.Write) wire.Fields {
	if b := intent.Intent.Baseline; b != nil && b.Parts != nil {
		return b.Parts
	}
	return v.Task.ActionOf(intent).Evidence.Whole().Parts
}

func (t *transition) comparesParts() bool {
	return t.compensation != nil && t.op.Object.HasParts() && t.answer.Outcome == wire.Applied && !t.compensation.Recreates() && !replacesComparisons(t.write)
}

// writesToItems returns the guard's writes to the items that differ.
func (t *transition) writesToItems() (entries []task.Entry) {
	if !t.comparesParts() {
		return nil
	}
	kind := t.Task.ActionOf(t.write).Action.ObjectKind
	for _, id := range record.ChangedItems(expectedParts(t.View, t.write), t.answer.Parts, t.op.Object.Stamps()) {
		key := task.RecordKey{System: t.write.System, Object: id}
		entries = append(entries, t.histories[key].Entries...)
		for _, action := range t.Task.ActionsOn(key) {
			entries = append(entries, t.Task.EntryOf(action))
		}
	}
	return slices.DeleteFunc(entries, func(e task.Entry) bool {
		return e.Action.Action.ObjectKind == kind && e.Action.Target() == t.write.Object || !e.Action.State().MayBeWritten()
	})
}

// partBeingUndone holds when a changed item's own undo is under way. One that waits in this task may wait for this undo.
func partBeingUndone(t *transition) (string, bool) {
	for _, e := range t.writesToItems() {
		undo, own := e.Undo(), e.Task == t.Task.ID
		expected := undo == nil && !own && t.write.Intent.ByBatch && e.InBatch
		if expected || undo != nil && undo.State().Live() && (!own || !undo.Waiting()) {
			t.plan.Behind = &e
			_, over := waitedTooLong(t)
			return "It waits for the undo of a write to one of its record's parts.", !over
		}
	}
	return "", false
}

// partsSettleAt returns until when changed parts may only be lagging behind the guard's own undos, or zero.
func (t *transition) partsSettleAt() (until time.Time) {
	for _, e := range t.writesToItems() {
		if e.Disposition() == task.Undone && e.Undo().SettledAt.Add(t.op.System.ReadLag).After(until) {
			until = e.Undo().SettledAt.Add(t.op.System.ReadLag)
		}
	}
	if until.IsZero() || len(t.changedParts()) == 0 {
		return time.Time{}
	}
	return until
}

func (t *transition) changedParts() record.Names {
	if !t.comparesParts() {
		return nil
	}
	var changed record.Names
	writes := t.writesToItems()
	for _, part := range t.op.Object.Parts {
		was, is := wire.Fields{part.Name: expectedParts(t.View, t.write)[part.Name]}, wire.Fields{part.Name: t.answer.Parts[part.Name]}
		if tolerance := t.compensation.Tolerance; tolerance == nil || !tolerance.Fields.Covers(part.Name) {
			undone := undoneIn(part, writes)
			for i, u := range undone {
				undone[i] = LensOf(t.View, t.Task.ActionOf(t.write)).AdoptUndone(u, part.Name, was, is)
			}
			changed = append(changed, record.ChangedParts(was, is, t.op.Object.Stamps(), undone)...)
		}
	}
	slices.Sort(changed)
	return changed
}

// undoneIn returns those of the writes that have been undone, and whose records can be the part's items.
func undoneIn(part *connector.Part, writes []task.Entry) (undone []record.Undone) {
	for _, e := range writes {
		sameKind := part.Object != "" && part.Object == e.Action.Action.ObjectKind
		if e.Disposition() == task.Undone && e.Undo().Intent.Basis != task.Compared && !e.Undo().Intent.Reviewed() && (sameKind || part.Object == "") {
			undone = append(undone, record.Undone{
				Object: e.Action.Target(), Created: e.Action.Object == "", SameKind: sameKind,
				Before: e.Action.Evidence.Earlier(), Shown: e.Action.Evidence.Shown(), Result: cmp.Or(e.Undo().Intent.Result, &task.Snapshot{}).Fields,
			})
		}
	}
	return undone
}

// partsUnknown holds when an edit of a part could not be seen: the evidence lacks one that is not empty, or redaction hides it.
func partsUnknown(t *transition) (string, bool) {
	unknown := slices.DeleteFunc(t.changedParts(), func(name string) bool { return expectedParts(t.View, t.write)[name] != nil })
	if t.comparesParts() && !t.action.IsUpdate() && record.Holds(t.answer.Parts, wire.Redacted) {
		return fmt.Sprintf("The parts of %s have redacted fields, so an edit of one would go unseen.", t.write.Object), true
	}
	return fmt.Sprintf("Its evidence does not show how the agent left the %s of %s.", listed(unknown), t.write.Object), len(unknown) > 0
}

func partsChanged(t *transition) (string, bool) {
	changed := t.changedParts()
	return fmt.Sprintf("%s has changed since the agent wrote it: %s.", t.write.Object, listed(changed)), len(changed) > 0
}
