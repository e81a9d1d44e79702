package delivery

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// judgeRead judges an undo by a read, where its answer did not show enough.
func (t *transition) judgeRead(read wire.Observation) verdict {
	w, p := t.write, t.promise()
	v := t.judgeAnswer(*w.Answer)
	spent := t.op == nil || w.Lookups >= t.op.Retry.Attempts
	lagging := !spent && t.Env.Now.Before(t.lagEnds())
	switch v.open = false; {
	case read.Outcome == wire.Applied:
		return p.judgeRecord(v, read, spent, lagging)
	case read.Outcome != wire.Absent && w.Answer.Suspected != "":
		v.open, v.failure, v.verified = !spent && read.Outcome != wire.Denied, w.Answer.Suspected, new(false)
	case read.Outcome != wire.Absent:
		v.open = !spent && read.Outcome != wire.Denied && w.Lookups < maxFailedChecks
	case v.newObject == "" && cmp.Or(w.Answer.Object, w.Object) != w.Object && t.compensation != nil && t.compensation.SendsBefore:
		v.newObject = w.Answer.Object
		v = p.conclude(v, nil, "")
		v.open = !spent
	case p.recreates, p.checks() && t.action != nil && t.action.Removes:
		v = p.conclude(v, nil, fmt.Sprintf("The system took the undo, but %s is not there.", t.Task.RecordOf(w)))
		v.open = lagging
	case lagging && (p.restores || w.Past != nil && w.Past.Absent):
		v.open = true
	case p.ensures && !p.restores:
		if failure, _ := p.ensured(nil); failure == "" {
			return p.conclude(v, nil, "")
		}
		fallthrough
	default:
		if v.verified != nil && !*v.verified {
			return p.unverified(v, "The record is gone.")
		}
	}
	return v
}

// judgeRecord judges by a record that was found. byAnswer is the verdict on the answer.
func (p promise) judgeRecord(byAnswer verdict, read wire.Observation, spent, lagging bool) verdict {
	w, v := p.write, byAnswer
	changes := p.unrestored(read.Fields)
	unrestored := changes.Fields()
	if !p.checks() {
		unrestored = p.ignored(read.Fields)
	}
	if parts := p.partsGoal(); len(parts) > 0 {
		unrestored = append(unrestored, record.ChangedParts(parts, record.Only(read.Parts, func(name string) bool { return parts[name] != nil }), p.Stamped, nil)...)
	}
	slices.Sort(unrestored)
	failure, err := p.ensured(read.Fields)
	if _, unevaluable := p.ensured(w.Answer.Fields); err != nil && unevaluable == nil {
		failure, _ = p.ensured(w.Answer.Fields) // it is about the answer's record, and not the action's
	}
	failed := len(unrestored) > 0 || failure != ""

	unique := p.op != nil && p.op.Object.HasUniqueVersions() && !p.recreates
	exact := v.version.Same(read.Version)
	pinned := w.Contract.Conditional && w.Expected.Same(read.Version)
	superseded := unique && !exact && (w.Past.Has(read.Version) || p.Task.ActionOf(w).Evidence.BeforeVersion.Same(read.Version) || pinned && (failed || !v.version.IsZero()))
	agentsValues := slices.ContainsFunc(changes, p.untouched) || !p.checks() && failed
	mayPredateUndo := failed && !p.recreates && (!unique || !exact) ||
		!exact && (!v.version.IsZero() || unique && p.op.ReadBack) && (w.Expected.Same(read.Version) || w.Past.Has(read.Version))
	mayPredateAction := !failed && !unique && !exact && p.restores && !w.Intent.Anchored
	switch {
	case superseded && !spent, lagging && (mayPredateUndo || mayPredateAction):
		if v.open = true; failed && !superseded && (agentsValues || len(changes) == 0) {
			v.suspected = p.conclude(verdict{}, slices.Compact(unrestored), failure).failure
		}
		return v
	case superseded && (!pinned || !v.version.IsZero()):
		return p.keepOr(v, "The system's reads still show an earlier state of the record.")
	case !p.recreates && !agentsValues && !exact && !read.Version.IsZero() && !v.version.IsZero():
		return p.keepOr(v, "The record has been edited since.")
	case !p.recreates && !agentsValues && v.version.IsZero() && p.editedSince(changes):
		return p.keepOr(v, fmt.Sprintf("Somebody has edited %s since, or else the system stored another value than it was sent.", listed(changes.Fields())))
	}
	if !p.recreates {
		read.Parts = nil // the undo did not write them, so they may hold somebody's edit
	}
	v.result = task.SnapshotOf(read, p.Env.Now)
	if v.version.IsZero() && p.op != nil && p.op.ReadBack && p.explains(read.Fields, failed) {
		v.version = read.Version
	}
	if v.version.IsZero() && !p.recreates {
		v.result = byAnswer.result // the read may hold somebody's edit
	}
	v.failure = ""
	return p.conclude(v, slices.Compact(unrestored), failure)
}

// untouched reports that a field which is not restored is still as it was before the undo.
func (p promise) untouched(c record.Change) bool {
	seen := p.write.Intent.Seen
	return c.StillAs(p.Left) || seen != nil && seen.Fields != nil && c.StillAs(seen.Fields)
}

// ShowsNotUndone reports that a record contradicts an owner who says that the undo was applied.
func ShowsNotUndone(v task.View, w *task.Write, read wire.Observation) (reason string, contradicts bool) {
	t := &transition{View: v, write: w, definition: define(v, w)}
	if w.Contract.Conditional && w.Contract.Guarantee == connector.GuaranteeVersion && read.Version.Same(w.Expected) {
		return fmt.Sprintf("%s is still at version %s, which this undo would have replaced.", w.Object, w.Expected.Text), true
	}
	p := t.promise()
	left := slices.Concat(p.unrestored(read.Fields).Where(p.untouched).Fields(), p.ignored(read.Fields))
	if len(left) > 0 {
		return fmt.Sprintf("%s still has the values that this undo would have replaced: %s.", w.Object, listed(slices.Compact(left))), true
	}
	failure, err := p.ensured(read.Fields)
	return failure, failure != "" && err == nil
}

// keepOr keeps what the answer has proved, and else lets the receipt stand.
func (p promise) keepOr(v verdict, why string) verdict {
	if v.verified != nil && *v.verified {
		return v
	}
	return p.unverified(v, why)
}

// editedSince tells a later edit from the system's own doing, where no version does.
func (p promise) editedSince(changes record.Changes) bool {
	return len(changes) > 0 && !slices.ContainsFunc(changes, func(c record.Change) bool { return p.Unseen.Covers(c.Field) || record.Mangled(c.In(p.goal), c.Is) })
}

// explains reports that the record is exactly the earlier one plus the undo, so that its version is the undo's.
func (p promise) explains(current wire.Fields, failed bool) bool {
	if p.recreates { // there is no earlier record
		sent := record.Only(p.asked, func(key string) bool {
			return current[key] != nil && key != "id" && !p.Stamped.Covers(key) && !record.Agrees(p.goal[key], current[key])
		})
		return !failed || p.op.AcceptRisk != "" && len(record.NotStored(sent, current)) == 0
	}
	changes := p.WithBaseline(p.write.Intent.Baseline).Changes(current)
	if seen := p.write.Intent.Seen; seen != nil {
		changes = record.Diff(seen.Fields, current).Without(p.Stamped)
	}
	hidden := record.Holds(record.Only(current, func(key string) bool { return !p.Stamped.Covers(key) }), wire.Redacted)
	return !failed && !hidden && !slices.ContainsFunc(changes.Without(p.markers), func(c record.Change) bool {
		return (!p.restores || !p.Owns(c.Field)) && (p.asked[c.Key()] == nil || !c.StillAs(p.asked))
	})
}
