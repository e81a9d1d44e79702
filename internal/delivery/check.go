package delivery

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// maxFailedChecks is how many reads may fail before the receipt stands. The undo is done, so nothing waits long for them.
const maxFailedChecks = 3

// CheckDone handles the read, and any lookup, that followed an applied undo.
func CheckDone(tx *task.Tx, w *task.Write, lookup, read wire.Observation) {
	t := transition{View: tx.View, write: w, definition: define(tx.View, w), answer: read, trigger: checkPassed}
	if w.Phase == phase.Rechecking {
		t.verdict = t.judgeRecheck(lookup, read)
	} else {
		t.verdict = t.judgeRead(read)
	}
	switch {
	case t.verdict.open:
		t.trigger = checkOpen
	case t.verdict.failure != "":
		t.trigger = checkFailed
		tx.NoteRead(w, read)
	}
	t.reason = cmp.Or(t.verdict.failure, t.verdict.doubt)
	tx.Log(w, task.Event{Type: task.EventCheck, Outcome: checkOutcomes[t.trigger], Reason: cmp.Or(t.reason, read.Reason)})
	fire(tx, w, t)
}

var checkOutcomes = map[trigger]string{checkPassed: "passed", checkFailed: "failed", checkOpen: "inconclusive"}

// judgeRead judges an undo by a read, where its answer did not show enough.
func (t *transition) judgeRead(read wire.Observation) verdict {
	w, p := t.write, t.promise()
	v := t.judgeAnswer(*w.Answer)
	spent := t.op == nil || w.Lookups >= t.op.Retry.Attempts
	lagging := !spent && t.Env.Now.Before(t.lagEnds())
	switch v.open = false; {
	case read.Outcome == wire.Applied:
		return p.judgeRecord(v, read, spent, lagging)
	case read.Outcome != wire.Absent:
		v.open = !spent && read.Outcome != wire.Denied && w.Lookups < maxFailedChecks
	case v.newObject == "" && cmp.Or(w.Answer.Object, w.Object) != w.Object && t.compensation != nil && t.compensation.SendsBefore:
		v.newObject = w.Answer.Object
		v = p.conclude(v, nil, "")
		v.open = !spent
	case p.recreates:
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

func (t *transition) lagEnds() time.Time { return t.write.Answer.At.Add(t.op.System.ReadLag) }

// judgeRecord judges by a record that was found. byAnswer is the verdict on the answer.
func (p promise) judgeRecord(byAnswer verdict, read wire.Observation, spent, lagging bool) verdict {
	w, v := p.write, byAnswer
	changes := p.unrestored(read.Fields)
	unrestored := changes.Fields()
	if parts := p.partsGoal(); len(parts) > 0 {
		unrestored = append(unrestored, record.ChangedParts(parts, record.Only(read.Parts, func(name string) bool { return parts[name] != nil }), p.Stamped, nil)...)
	}
	slices.Sort(unrestored)
	failure, _ := p.ensured(read.Fields)
	failed := len(unrestored) > 0 || failure != ""

	unique := p.op != nil && p.op.Object.HasUniqueVersions() && !p.recreates
	exact := v.version.Same(read.Version)
	pinned := w.Contract.Conditional && w.Expected.Same(read.Version)
	superseded := unique && !exact && (w.Past.Has(read.Version) || p.Task.ActionOf(w).Evidence.BeforeVersion.Same(read.Version) || pinned && (failed || !v.version.IsZero()))
	agentsValues := slices.ContainsFunc(changes, func(c record.Change) bool { return c.StillAs(p.Left) })
	switch {
	case superseded && !spent,
		lagging && failed && !p.recreates && (!unique || !exact),
		lagging && !exact && (!v.version.IsZero() || unique && p.op.ReadBack) && (w.Expected.Same(read.Version) || w.Past.Has(read.Version)),
		lagging && !failed && !unique && p.restores && !w.Intent.Anchored && !exact:
		v.open = true
		return v
	case superseded && (!pinned || !v.version.IsZero()):
		return p.keepOr(v, "The system's reads still show an earlier state of the record.")
	case !p.recreates && !agentsValues && !exact && !read.Version.IsZero() && !v.version.IsZero(),
		!p.recreates && !agentsValues && v.version.IsZero() && p.editedSince(changes):
		return p.keepOr(v, "The record has been edited since.")
	}
	if !p.recreates {
		read.Parts = nil // the undo did not write them, so they may hold somebody's edit
	}
	v.result = task.SnapshotOf(read, p.Env.Now)
	if v.version.IsZero() && p.op != nil && p.op.ReadBack && p.explains(read.Fields, failed) {
		v.version = read.Version
	}
	if v.version.IsZero() && p.op != nil && p.op.ReadBack || v.version.IsZero() && !p.recreates {
		v.result = byAnswer.result // the read may hold somebody's edit
	}
	v.failure = ""
	return p.conclude(v, slices.Compact(unrestored), failure)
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
			return current[key] != nil && key != "id" && !record.Agrees(p.goal[key], current[key])
		})
		return !failed || p.op.AcceptRisk != "" && len(record.NotStored(sent, current)) == 0
	}
	changes := p.WithBaseline(p.write.Intent.Baseline).Changes(current)
	if seen := p.write.Intent.Seen; seen != nil {
		changes = record.Diff(seen.Fields, current).Without(p.Stamped)
	}
	return !failed && !slices.ContainsFunc(changes.Without(p.markers), func(c record.Change) bool {
		return (!p.restores || !p.Owns(c.Field)) && (p.asked[c.Key()] == nil || !c.StillAs(p.asked))
	})
}

func needsCheck(t *transition) (string, bool) { return "", t.verdict.open }

func fellShort(t *transition) (string, bool) { return t.verdict.failure, t.verdict.failure != "" }

// checksSpent reports that the reads after an applied write have all been lost, or cannot be made.
func checksSpent(v task.View, w *task.Write) bool {
	if op := define(v, w).op; op != nil {
		return w.Lookups >= op.Retry.Attempts
	}
	return v.Env.ConnectorOverdue(w.Due)
}

// holdAnswer keeps an `applied` answer for the read that follows it.
func holdAnswer(tx *task.Tx, t *transition) {
	tx.UpdateWrite(t.write, func(w *task.Write) {
		w.Answer, w.Receipt, w.Lookups, w.Reason = new(held(t.answer, t.Env.Now)), t.answer.Receipt, 0, ""
	})
}

func held(o wire.Observation, now time.Time) task.Answer {
	return task.Answer{Object: o.Object, Version: o.Version, NoVersion: o.NoVersion, Fields: o.Fields, Current: o.Current, At: now}
}

func storeVerdict(tx *task.Tx, t *transition) {
	if t.write.Intent == nil {
		return
	}
	v := t.verdict
	tx.UpdateWrite(t.write, func(w *task.Write) {
		if w.Intent.VersionAfterUndo, w.Intent.NewObject = v.version, v.newObject; w.State().Live() {
			return
		}
		if w.Intent.Verified, w.Intent.Unrestored = v.verified, v.unrestored; t.op != nil && t.op.System.ComparesRecords {
			w.Intent.Result = v.result
		}
	})
}

// readResult reads the record that an applied write has left.
func readResult(tx *task.Tx, t *transition) {
	tx.UpdateWrite(t.write, func(w *task.Write) { w.Lookups++ })
	if t.write.Action != nil {
		start(tx, t, task.Call{Kind: task.ReadCall})
	} else {
		start(tx, t, task.Call{Kind: task.CheckCall, Read: true})
	}
}

// readResultLater waits no longer than reads are said to lag, the first time that this matters.
func readResultLater(tx *task.Tx, t *transition) {
	at := t.backoff(t.write.Lookups)
	if t.op != nil && t.Env.Now.Before(t.lagEnds()) && at.After(t.lagEnds()) {
		at = t.lagEnds()
	}
	dueAt(tx, t, at)
}
