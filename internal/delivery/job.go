package delivery

import (
	"fmt"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// A write that the system has accepted as a job is polled until its deadline. Only lookups that do not say "still
// running" count against the retry budget.

// jobRunning holds when the system says that it is at work on a write that the guard sent.
func jobRunning(t *transition) (string, bool) {
	_, overdue := jobOverdue(t)
	return "", t.answer.Outcome == wire.Accepted && len(t.write.Attempts) > 0 && t.op != nil && t.op.Lookup != nil && !overdue
}

func jobOverdue(t *transition) (string, bool) {
	if t.op == nil || t.Env.Now.Before(t.write.SentAt().Add(t.op.JobDeadline)) {
		return "", false
	}
	return fmt.Sprintf("The system accepted it, and has not finished in %s.", t.op.JobDeadline), true
}

// jobLost holds when too many lookups in a row have not found the job running.
func jobLost(t *transition) (string, bool) {
	return "", t.op != nil && t.write.Lookups >= t.op.Retry.Attempts
}

// pollJob spaces the lookups further apart as the job goes on.
func pollJob(tx *task.Tx, t *transition) {
	retry := t.op.Retry
	at := t.after(min(max(retry.FirstDelay, t.Env.Now.Sub(t.write.SentAt())/4), retry.MaxDelay))
	tx.UpdateWrite(t.write, func(w *task.Write) {
		if w.Due, w.Lookups, w.Reason = at, 0, t.reason; t.trigger == sendUnknown && t.answer.Job != "" {
			w.Job = t.answer.Job
		}
	})
}
