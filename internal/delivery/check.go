package delivery

import (
	"cmp"
	"time"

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

func (t *transition) lagEnds() time.Time { return t.write.Answer.At.Add(t.op.System.ReadLag) }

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
		w.Answer, w.Lookups, w.Reason = new(held(t.answer, t.Env.Now)), 0, ""
		w.SetValues(func(v *task.Values) { v.Receipt = t.answer.Receipt })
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
			if t.trigger == checkOpen && t.answer.Outcome == wire.Applied {
				answer := *w.Answer
				answer.Suspected, w.Answer = v.suspected, &answer
			}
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
