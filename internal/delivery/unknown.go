package delivery

import (
	"fmt"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// LostLookup stands in for a lookup whose lease ran out.
var LostLookup = wire.Observation{Outcome: wire.Unknown, Reason: "The lookup did not finish within its lease."}

func loseTrack(tx *task.Tx, w *task.Write, reason string) {
	w.Unaccounted = true
	if w.State != task.Unknown {
		enter(tx, w, task.Unknown, reason)
	}
}

// LookUp asks the system what became of the write. With no lookup, only a resend can find out.
func LookUp(tx *task.Tx, w *task.Write) {
	op, ok := Definition(tx.View, w)
	if !ok {
		giveUp(tx, w, nil, wire.Observation{Reason: fmt.Sprintf("The connectors no longer define this operation of %s.", w.Type)})
		return
	}
	lookup := op.Lookup
	if op.Fence != nil && w.State == task.Unknown && withdrawn(tx.View, w) {
		lookup = op.Fence // nobody wants the write any more, so make "not yet" into "never"
	}
	switch {
	case tx.Env.AtConcurrencyLimit(w.System):
		Schedule(tx, w, task.ToLookUp, tx.Env.Now)
	case lookup != nil:
		w.Lookups++
		run(tx, w, task.Looking, task.Call{Kind: task.LookupCall, Operation: op, Lookup: lookup})
	default:
		if why := resend(tx, w, op); why != "" {
			giveUp(tx, w, op, wire.Observation{Reason: "The connector has no lookup for it. " + why})
		}
	}
}

// LookupDone handles every answer to a lookup but `applied`.
func LookupDone(tx *task.Tx, w *task.Write, answer wire.Observation) {
	op, defined := Definition(tx.View, w)
	definite := answer.Outcome == wire.Conflict || answer.Outcome == wire.Rejected // a lookup's 403 is about the lookup
	tx.Log(w, task.Event{Type: task.EventLookup, Outcome: string(answer.Outcome), Reason: answer.Reason})
	switch {
	case definite:
		if w.State == task.Succeeded {
			w.Escalation = "An owner confirmed that it was applied, but the system now says that it was refused."
			tx.Log(w, task.Event{Type: task.EventTaskReopened, Reason: w.Escalation})
		}
		w.Unaccounted, w.Receipt = false, answer.Receipt
		state := refusals[answer.Outcome]
		if w.State.NotWritten() { // it only confirms what a person said
			state = w.State
		}
		Settle(tx, w, state, answer.Reason)
	case !defined || answer.Foreign || !w.WatchFrom.IsZero():
		giveUp(tx, w, op, answer)
	case answer.Outcome == wire.Absent:
		if why := resend(tx, w, op); why != "" {
			answer.Reason = "The system has not seen it yet. " + why
			lookLater(tx, w, op, answer)
		}
	default:
		answer.Reason = "The lookup gave no answer. " + answer.Reason
		lookLater(tx, w, op, answer)
	}
}

// resend sends the same bytes again if that is safe, and else says why it is not.
func resend(tx *task.Tx, w *task.Write, op *connector.Operation) string {
	switch {
	case w.State != task.Unknown || w.Stuck():
		return "It is with a person."
	case len(w.Attempts) == 0:
		return "The guard never sends a write that an agent announced."
	case w.Job != "":
		return "The system accepted it as a job."
	case op.DedupeWindow == 0:
		return "The system promises no dedupe, so it is not resent."
	case windowClosed(tx.View, w, op):
		return "The dedupe window has ended, so it is not resent."
	case w.Tries >= op.Retry.Attempts:
		return fmt.Sprintf("All %d tries are spent.", w.Tries)
	case w.Action != nil && tx.Task.BeingCompensated():
		return "Its task is being compensated, so it is not resent."
	case tx.Task.ActionOf(w).Action.Mistaken:
		return "It is aimed at a record that the action did not write, so it is not resent."
	case pastDeadline(tx.View, w):
		return "The saga's deadline has passed, so it is not resent."
	case w.Request == nil && (w.Unredacted == nil || w.Unredacted.Request == nil):
		return "Its redacted request is never stored, so it cannot be resent."
	}
	if why := Forbidden(tx.View, w); why != "" {
		return why
	}
	w.Tries++
	send(tx, w, op, nil)
	return ""
}

// windowClosed reports that a resend could arrive after the system has forgotten the first send.
// A call may wait one timeout for a token or a rate limit, and then take another.
func windowClosed(v task.View, w *task.Write, op *connector.Operation) bool {
	return op.DedupeWindow > 0 && len(w.Attempts) > 0 && v.Env.Now.Add(2*op.Timeout).After(w.Attempts[0].At.Add(op.DedupeWindow))
}

// lookLater schedules the next quick round, or gives up when the rounds or the window have run out.
func lookLater(tx *task.Tx, w *task.Write, op *connector.Operation, last wire.Observation) {
	afterLookup := w.Step == task.Looking // a send is always followed by one more look
	if afterLookup && (w.Lookups >= op.Retry.Attempts || windowClosed(tx.View, w, op)) {
		giveUp(tx, w, op, last)
		return
	}
	Schedule(tx, w, task.ToLookUp, Backoff(tx.View, op.Retry, max(w.Tries, w.Lookups+1), last.RetryAfter))
}

// giveUp leaves the write as it is, for a person, and keeps watching it.
func giveUp(tx *task.Tx, w *task.Write, op *connector.Operation, last wire.Observation) {
	if w.WatchFrom.IsZero() {
		w.WatchFrom, w.WatchUntil = tx.Env.Now, tx.Env.Now.Add(tx.Env.Settings.WatchUnknown)
		if w.State == task.Unknown {
			w.Reason = "The guard cannot tell whether it took effect. " + last.Reason
		}
	}
	lookSlowly(tx, w, op, last.RetryAfter)
}

// maxWatchInterval is the longest gap between slow lookups.
const maxWatchInterval = 15 * time.Minute

func lookSlowly(tx *task.Tx, w *task.Write, op *connector.Operation, retryAfter time.Duration) {
	if op == nil || op.Lookup == nil || !tx.Env.Now.Before(w.WatchUntil) {
		Schedule(tx, w, task.Idle, time.Time{})
		return
	}
	interval := max(op.Retry.MaxDelay, min(tx.Env.Now.Sub(w.WatchFrom)/4, maxWatchInterval))
	Schedule(tx, w, task.ToLookUp, tx.Env.Now.Add(max(jitter(tx.View, interval), min(retryAfter, maxRetryAfter))))
}

// Watch keeps looking up a write that somebody's word has settled, since they may be wrong.
func Watch(tx *task.Tx, w *task.Write, span time.Duration) {
	op, _ := Definition(tx.View, w)
	w.Unaccounted, w.WatchFrom, w.WatchUntil = true, tx.Env.Now, tx.Env.Now.Add(span)
	lookSlowly(tx, w, op, 0)
}
