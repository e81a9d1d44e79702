package delivery

import (
	"time"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// A system can reverse some results later, as a bank can a refund. For as long as the connector says, the guard repeats
// `ensure` and the lookup, at growing intervals.

const maxRecheckInterval = 12 * time.Hour

func rechecks(t *transition) (string, bool) {
	return "", t.compensation != nil && t.compensation.Recheck > 0
}

// recheckOver holds when the last recheck has been made or lost, or the connector no longer asks for any. One that
// an outage has put off is still owed.
func recheckOver(t *transition) (string, bool) {
	w := t.write
	switch {
	case t.op == nil:
		return "", t.Env.Now.After(w.WatchUntil)
	case t.trigger == due:
		return "", t.compensation.Recheck == 0 || !w.Parked && w.Due.After(w.WatchUntil.Add(t.op.System.ReadLag))
	default:
		return "", !t.Env.Now.Before(w.WatchUntil) && (t.trigger != checkOpen || !t.Env.Now.Before(t.lagEnds()))
	}
}

func startRechecks(tx *task.Tx, t *transition) {
	tx.UpdateWrite(t.write, func(w *task.Write) {
		w.WatchFrom, w.WatchUntil, w.Answer = t.Env.Now, t.Env.Now.Add(t.compensation.Recheck), &task.Answer{At: t.Env.Now}
	})
	recheckLater(tx, t)
}

func recheckLater(tx *task.Tx, t *transition) {
	w := t.write
	at := t.Env.Now.Add(min(max(t.retry().FirstDelay, t.Env.Now.Sub(w.WatchFrom), time.Millisecond), maxRecheckInterval))
	switch {
	case t.op != nil && !t.Env.Now.Before(w.WatchUntil):
		at = t.lagEnds() // the last read may have been stale
	case at.After(w.WatchUntil) && t.op != nil:
		at = w.WatchUntil
	}
	dueAt(tx, t, at)
}

func checkAgain(tx *task.Tx, t *transition) {
	start(tx, t, task.Call{Kind: task.CheckCall, Lookup: t.op.Lookup, Read: t.compensation.HasEnsure() && t.op.Object.Readable()})
}

// judgeRecheck finds a failure only in a definite answer.
func (t *transition) judgeRecheck(lookup, read wire.Observation) verdict {
	w := t.write
	v := verdict{version: w.Intent.VersionAfterUndo, result: w.Intent.Result, verified: new(false)}
	if lookup.Outcome == wire.Rejected || lookup.Outcome == wire.Conflict {
		v.failure = "The system confirmed the undo, and now says that it has failed. " + lookup.Reason
		return v
	}
	if t.op == nil {
		return verdict{open: true}
	}
	if !t.op.Object.Readable() && lookup.Fields != nil {
		read = lookup
	}
	if read.Outcome != wire.Applied {
		return verdict{open: lookup.Outcome != wire.Applied}
	}
	failure, err := t.promise().ensured(read.Fields)
	if err != nil && lookup.Fields != nil { // it is about the answer's record, and not the action's
		failure, err = t.promise().ensured(lookup.Fields)
	}
	stale := t.Env.Now.Before(t.lagEnds())
	if t.op.Object.HasUniqueVersions() && !v.version.IsZero() {
		stale = !v.version.Same(read.Version) && (w.Past.Has(read.Version) || w.Expected.Same(read.Version))
	}
	if failure == "" || err != nil || stale {
		return verdict{open: failure != ""}
	}
	v.failure = "The system confirmed the undo, but has since reversed it. " + failure
	return v
}

// reopenAsReversed voids any review, which was of an undo that had succeeded.
func reopenAsReversed(tx *task.Tx, t *transition) {
	tx.UpdateWrite(t.write, func(w *task.Write) { w.Review = task.Review{Handoff: w.Handoff} })
	tx.Log(t.write, task.Event{Type: task.EventTaskReopened, Reason: t.reason})
}
