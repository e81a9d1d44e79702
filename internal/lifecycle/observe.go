package lifecycle

import (
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/evidence"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// Result is how a call went.
type Result struct {
	Answer wire.Observation
	// Read is a check's read, or the record just after a refused undo, so that its handoff opens whole.
	Read wire.Observation
	// Histories are those that HistoriesFor named.
	Histories task.Histories
}

// maxItemHistories bounds the changed items of a record's parts whose histories are read.
const maxItemHistories = 100

// HistoriesFor returns the histories that the answer to a call is judged with.
func HistoriesFor(call task.Call, answer wire.Observation) (queries []task.HistoryQuery) {
	switch {
	case call.History == nil, answer.Outcome != wire.Applied && answer.Outcome != wire.Absent:
		return nil
	case call.Parts == nil:
		return []task.HistoryQuery{*call.History}
	}
	items := record.ChangedItems(call.Parts, answer.Parts, call.Operation.Object.Stamps())
	for _, id := range items[:min(len(items), maxItemHistories)] {
		q := *call.History
		q.Object = id
		queries = append(queries, q)
	}
	return queries
}

// Observe handles a finished call. `applied` counts whenever it comes; anything else only while the write's
// fencing token is the call's.
func Observe(tx *task.Tx, call task.Call, r Result) {
	if call.Kind == task.ReviewCall {
		handoff.StoreReview(tx, tx.Task.Handoffs[call.Handoff], r.Answer)
		return
	}
	w, answer := tx.Task.Writes[call.Write], r.Answer
	switch {
	case w != nil && w.Erased():
		if call.Kind == task.SendCall && !attemptLost(w, call) || call.Kind == task.LookupCall {
			delivery.AnswerAfterErasure(tx, w, call.Command.Attempt, answer.Outcome)
		}
		return
	case w == nil || w.Digest != call.Digest:
		return // retired, or the database has gone back in time
	case attemptLost(w, call):
		if answer.Outcome == wire.Applied && w.Action != nil { // an undo is pinned, and is simply sent again
			evidence.AppliedByLostSend(tx, w, call.Vars.Version, answer)
		}
		return
	}
	if call.Kind == task.LookupCall {
		answer = delivery.Believed(tx.View, w, call.Lookup, answer)
	}
	switch {
	case answer.Outcome == wire.Applied && call.Kind == task.SendCall:
		appliedAttempt(tx, w, call.Command.Attempt, answer)
	case answer.Outcome == wire.Applied && call.Kind == task.LookupCall:
		tx.Log(w, task.Event{Type: task.EventLookup, Outcome: string(answer.Outcome)})
		applied(tx, w, answer)
	case w.FencingToken != call.FencingToken:
		if call.Kind == task.SendCall {
			late(tx, w, call.Command.Attempt, answer)
		}
	case w.Phase == phase.ReadingBack:
		evidence.ReadBack(tx, w, answer)
	case call.Kind == task.ReadCall:
		delivery.ReadDone(tx, w, answer, r.Histories)
	case call.Kind == task.CheckCall:
		delivery.CheckDone(tx, w, answer, r.Read)
	case call.Kind == task.SendCall:
		tx.NoteRead(w, r.Read)
		delivery.SendDone(tx, w, answer)
	default:
		lookedUp(tx, w, answer)
	}
}

// attemptLost reports that the call is a send whose record the database has lost.
func attemptLost(w *task.Write, call task.Call) bool {
	n := call.Command.Attempt
	return n > len(w.Attempts) || n > 0 && !w.Attempts[n-1].At.Equal(call.At)
}

// Reply handles an answer to an attempt that came separately. Such answers come twice, late and out of order.
func Reply(tx *task.Tx, w *task.Write, attempt int, answer wire.Observation) {
	switch {
	case w.Erased():
		delivery.AnswerAfterErasure(tx, w, attempt, answer.Outcome)
	case answer.Outcome == wire.Applied:
		appliedAttempt(tx, w, attempt, answer)
	case attempt == len(w.Attempts) && w.Phase.AwaitsAnswer():
		delivery.SendDone(tx, w, answer)
	default:
		late(tx, w, attempt, answer)
	}
}

func appliedAttempt(tx *task.Tx, w *task.Write, attempt int, answer wire.Observation) {
	if w.Attempts[attempt-1].Outcome != wire.Applied {
		delivery.RecordAnswer(tx, w, attempt, answer)
	}
	applied(tx, w, answer)
}

// late records an answer that is fenced off. It is history, and settles nothing.
func late(tx *task.Tx, w *task.Write, attempt int, answer wire.Observation) {
	if answer.Receipt != nil && w.Attempts[attempt-1].Status == 0 {
		delivery.RecordAnswer(tx, w, attempt, answer)
	}
}

func applied(tx *task.Tx, w *task.Write, answer wire.Observation) {
	if w.Intent != nil {
		intent.Applied(tx, w, answer)
	} else {
		evidence.Applied(tx, w, answer)
	}
}

func lookedUp(tx *task.Tx, w *task.Write, answer wire.Observation) {
	if w.Phase == phase.Verifying {
		evidence.CheckAgainstLookup(tx, w, answer)
	}
	delivery.LookupDone(tx, w, answer)
}
