package delivery

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/history"
	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// Reads can lag behind writes. One that shows a state which the guard knows to be superseded cannot serve as `before`,
// cause a conflict or confirm an undo.

// afterRead gives the answer to a read before a send its trigger.
func afterRead(v task.View, w *task.Write, answer wire.Observation, histories task.Histories) transition {
	t := transition{View: v, write: w, definition: define(v, w), answer: answer, reason: answer.Reason, histories: histories}
	if t.trigger = readTriggers[answer.Outcome]; t.trigger == "" {
		t.trigger = readFailed
	}
	if t.trigger == readAbsent {
		t.reason = fmt.Sprintf("%s was not found in %s.", w.Object, w.System)
	}
	if t.op == nil {
		return t
	}
	c := t.compensation
	t.respelled = t.trigger == readFound && mayLackQuotes(&t) && answer.Version.Names(w.Expected.Text)
	t.age, t.staleUntil = t.ageOfRead()
	_, spent := rereadsSpent(&t)
	optional := c != nil && !t.mustRead()
	switch {
	case t.age != record.Fresh && !spent, t.age == record.Stale && !optional:
		t.trigger, t.reason = readStale, fmt.Sprintf("%s still shows %s as it was before the guard's last write.", w.System, w.Object)
	case optional, c != nil && t.trigger == readAbsent && (c.Recreates() || c.TakesAbsence() && !c.HasRequire()):
		t.trigger, t.reason = readMoot, ""
	}
	return t
}

// ageOfRead also returns until when a doubtful read counts as stale.
func (t *transition) ageOfRead() (record.Age, time.Time) {
	w, past := t.write, t.write.Past
	if w.Action != nil {
		own := history.Latest(t.View, w, recentWrites+t.Task.Tally.Queued)
		past = history.Past(t.View, t.action, slices.Concat(own, history.Others(t.View, w, t.histories[w.Record()])))
		past = LensOf(t.View, w).AdoptPast(past)
		t.plan.Past = past
	} else if w.Expected.Same(t.answer.Version) && past != nil {
		past = &record.Past{Values: past.Values, Until: past.Until} // the system itself checks the expected version
	}
	if age := past.AgeOf(t.answer, t.Env.Now); age != record.Fresh {
		return age, past.Until
	}
	if until := t.partsSettleAt(); until.After(t.Env.Now) {
		return record.MaybeStale, until
	}
	return record.Fresh, time.Time{}
}

// recentWrites bounds the task's own writes that an update's read is compared with.
const recentWrites = 256

// rereadsSpent holds when a doubtful read must be believed, or when a stale one has outlasted the budget and the lag.
func rereadsSpent(t *transition) (string, bool) {
	spent := t.write.Rereads+1 >= t.op.Retry.Attempts && (t.age != record.Stale || !t.Env.Now.Before(t.staleUntil))
	if !spent {
		return "", false
	}
	return fmt.Sprintf("After %d reads, %s Nothing was sent.", t.write.Rereads+1, t.reason), true
}

func readAgain(tx *task.Tx, t *transition) {
	refundTry(tx, t)
	tx.UpdateWrite(t.write, func(w *task.Write) { w.Rereads++ })
	at := t.backoff(t.write.Rereads)
	if t.age == record.MaybeStale && at.After(t.staleUntil) {
		at = t.staleUntil
	}
	retryAt(tx, t, at)
}

// mayLackQuotes reports that an undo expects an ETag which a caller typed, perhaps without its quotes.
func mayLackQuotes(t *transition) bool {
	w := t.write
	if w.Intent == nil || w.Intent.Reviewed() || len(w.Attempts) > 0 || w.Expected.IsZero() || strings.Contains(w.Expected.Text, `"`) {
		return false
	}
	source := t.Task.ActionOf(w).Evidence.Source
	return (source == task.Reported || source == task.FromOwner) && t.op.Object.HasETag()
}

// showsAction reports that the read before an undo shows what the action did.
func (t *transition) showsAction() bool {
	switch {
	case t.compensation.Recreates():
		return t.answer.Outcome == wire.Absent
	case t.answer.Outcome != wire.Applied || t.age != record.Fresh:
		return false
	case t.write.Intent.Reviewed() || !t.action.IsUpdate():
		return true
	}
	p := PictureOf(t.View, t.Task.ActionOf(t.write))
	return !slices.ContainsFunc(p.SureChanges(t.answer.Fields), func(c record.Change) bool { return p.Owns(c.Field) })
}

// StaleForReview reports that a read for a handoff's diff may be from before the guard's last write, or from before the
// change for which the system refused an undo. It also returns when to stop waiting for a better one.
func StaleForReview(v task.View, w *task.Write, read wire.Observation) (stale bool, until time.Time) {
	action := v.Task.ActionOf(w)
	def, ok := v.Env.Connectors.Action(v.Task.Tenant, action.Type)
	if !ok || v.Task.RecordOf(w) != action.Target() {
		return false, time.Time{}
	}
	if w.Phase == phase.Conflict && w.Values().Receipt != nil && w.Values().Receipt.Status == wire.PreconditionFailed && read.Version.Same(w.Expected) {
		until = w.SettledAt.Add(def.System.ReadLag)
		return v.Env.Now.Before(until), until
	}
	past := LensOf(v, action).AdoptPast(history.Past(v, def, history.Own(v, action)))
	if past.AgeOf(read, v.Env.Now) == record.Fresh || w.Phase == phase.Incomplete && read.Outcome == wire.Applied {
		return false, time.Time{}
	}
	return true, past.Until
}

// Believed returns a lookup's answer, unless it is an `applied` that a stale record could have given.
func Believed(v task.View, w *task.Write, lookup *connector.Lookup, answer wire.Observation) wire.Observation {
	if answer.Outcome != wire.Applied || !lookup.Unmarked() || len(w.Attempts) == 0 {
		return answer
	}
	doubt := wire.Observation{Receipt: answer.Receipt, Reason: fmt.Sprintf("What %s shows may be from before this write, so it proves nothing.", w.System)}
	switch {
	case staleLookup(v, w, answer.CurrentVersion):
		doubt.Outcome = wire.Absent
	case v.Env.Now.Before(lookupsLagUntil(v, w)) && !record.Follows(answer.CurrentVersion.Text, w.Expected.Text):
		doubt.Outcome = wire.Unknown
	default:
		return answer
	}
	return doubt
}

// lookupsLagUntil returns until when an undo's unmarked lookup may show a version older than any that the guard knows.
func lookupsLagUntil(v task.View, w *task.Write) time.Time {
	if d := define(v, w); d.compensation != nil && d.op.Lookup.Unmarked() && d.action.IsUpdate() && !d.action.Removes && !w.Intent.Anchored {
		return v.Task.ActionOf(w).SettledAt.Add(d.action.System.ReadLag)
	}
	return time.Time{}
}

func staleLookup(v task.View, w *task.Write, shown wire.Version) bool {
	d := define(v, w)
	if w.Action != nil {
		return d.action != nil && d.action.Object.HasUniqueVersions() && w.Contract.Conditional && shown.Same(w.Expected)
	}
	c, e := d.compensation, v.Task.ActionOf(w).Evidence
	switch {
	case w.Intent.Anchored && c != nil && c.Recreates():
		return false
	case !shown.IsZero() && (w.Contract.Guarantee == connector.GuaranteeVersion || c != nil && c.Object.HasUniqueVersions()):
		return shown.Same(e.BeforeVersion) || w.Past.Has(shown) || w.Contract.Conditional && (shown.Same(w.Expected) || record.Follows(w.Expected.Text, shown.Text))
	case w.Intent.Anchored || c == nil:
		return false
	}
	return c.NeedsAnchor() || d.action.IsUpdate() && c.Object.Readable() && !d.action.Removes
}
