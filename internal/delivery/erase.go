package delivery

import (
	"slices"
	"time"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Irrevocable is why the undo of an erased action goes to a person.
const Irrevocable = "Its record's values were erased from the guard, so it can no longer be undone."

// Erase removes the values from a settled write, and passes its texts through scrub. Slow lookups and rechecks end, because
// they need those values.
func Erase(tx *task.Tx, w *task.Write, scrub func(string) string) {
	tx.UpdateWrite(w, func(w *task.Write) {
		w.SetValues(func(v *task.Values) { *v = task.Values{Input: NoInput} })
		w.Holder, w.Unredacted, w.Past, w.Answer = "", nil, nil, nil
		w.Due, w.WatchUntil, w.Parked, w.FencingToken = time.Time{}, time.Time{}, false, tx.Env.Next(w.FencingToken)
		w.Reason = scrub(w.Reason)
		for i, attempt := range w.Attempts {
			w.Attempts[i].Reason = scrub(attempt.Reason)
		}
	})
}

// Reword passes a write's reason through scrub.
func Reword(tx *task.Tx, w *task.Write, scrub func(string) string) {
	tx.UpdateWrite(w, func(w *task.Write) { w.Reason = scrub(w.Reason) })
}

// AnswerAfterErasure takes nothing from a late answer but its outcome. If that shows a write to have been made which was
// settled as not made, a person hears of it. attempt is 0 for a lookup.
func AnswerAfterErasure(tx *task.Tx, w *task.Write, attempt int, outcome wire.Outcome) {
	known := slices.ContainsFunc(w.Attempts, func(a task.Attempt) bool { return a.Outcome == wire.Applied })
	if outcome != wire.Applied || known || !w.State().NotWritten() {
		return
	}
	if attempt > 0 {
		RecordAnswer(tx, w, attempt, wire.Observation{Outcome: outcome})
	}
	tx.Reopen(w, task.Cause{Code: task.AppliedAfterAll, Text: "It was recorded as not applied, but the system now says that it was. Its record's values were erased from the guard, so the guard keeps nothing of that answer."})
}
