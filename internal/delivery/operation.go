// Package delivery is the state machine that drives every write, action or intent: given the stored state
// and one observation, it decides the next state and the next piece of work. It does no I/O.
package delivery

import (
	"fmt"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Definition returns what the connectors say about the write now.
func Definition(v task.View, w *task.Write) (*connector.Operation, bool) {
	action, ok := v.Env.Connectors.Action(v.Task.Tenant, w.Type)
	if !ok {
		return nil, false
	}
	op := &action.Operation
	if w.Intent != nil {
		c, ok := action.Compensation(w.Intent.Compensation)
		if !ok {
			return nil, false
		}
		op = &c.Operation
	}
	if w.Timeout == 0 && w.Retry == nil {
		return op, true
	}
	own := *op
	if w.Timeout != 0 {
		own.Timeout = w.Timeout
	}
	if w.Retry != nil {
		own.Retry = *w.Retry
	}
	return &own, true
}

// Vars returns the values that the write's expressions see. A compensation sees only evidence.
func Vars(v task.View, w *task.Write) wire.Vars {
	vars := wire.Vars{
		Tenant: v.Task.Tenant, Task: v.Task.ID, Input: w.Input, Object: w.Object, Version: w.Expected,
		RequestID: w.ID, FirstSent: v.Env.Now, Job: w.Job,
	}
	if w.Unredacted != nil {
		vars.Input = w.Unredacted.Input
	}
	if len(w.Attempts) > 0 {
		vars.FirstSent = w.Attempts[0].At
	}
	if w.Action != nil && w.Action.Read != nil {
		vars.Current = w.Action.Read.Fields
	}
	if action := v.Task.ActionOf(w); w.Intent != nil && action.Evidence != nil {
		vars.Forward = Forward(action)
	}
	return vars
}

// Forward returns an action with evidence as a compensation's expressions see it.
func Forward(action *task.Write) *wire.Forward {
	e := action.Evidence
	return &wire.Forward{
		ID: action.ID, Input: action.Input, Object: e.Object, Version: e.Version,
		Written: e.Written, Before: e.Before, BeforeVersion: e.BeforeVersion, Receipt: e.Receipt,
	}
}

// Forbidden returns why the write's requester may not send it now, or "" if they may.
func Forbidden(v task.View, w *task.Write) string {
	id := w.Requester.Identity(v.Task.Tenant, v.Env.Now, v.Env.Settings.GroupsMaxAge)
	needs := []access.Permission{access.Act}
	if w.Intent != nil {
		needs[0] = access.Compensate
		if w.Intent.NeedsResolve {
			needs = append(needs, access.Resolve)
		}
	}
	for _, p := range needs {
		switch {
		case v.Env.Policy.Scope(id, p).Covers(w.System, v.Task.Owner):
		case v.Env.Policy.Suspended(id.Subject):
			return fmt.Sprintf("%s is suspended.", id.Subject)
		case len(id.Groups) < len(w.Requester.Groups):
			return fmt.Sprintf("%s has no %s permission on %s, and the groups stored with the request have expired.", id.Subject, p, w.System)
		default:
			return fmt.Sprintf("%s has no %s permission on %s.", id.Subject, p, w.System)
		}
	}
	return ""
}

// Settle ends a write in a state other than succeeded.
func Settle(tx *task.Tx, w *task.Write, state task.State, reason string) {
	if state != task.Failed && state != task.Denied { // those can be redriven, with the same bytes
		w.Request, w.Unredacted = nil, nil
	}
	w.SettledAt, w.WatchFrom, w.WatchUntil = tx.Env.Now, time.Time{}, time.Time{}
	Schedule(tx, w, task.Idle, time.Time{})
	enter(tx, w, state, reason)
}

func enter(tx *task.Tx, w *task.Write, state task.State, reason string) {
	changed := w.State != state
	w.State, w.Reason = state, reason
	tx.Touch(w)
	if changed {
		tx.Log(w, task.Event{Type: task.EventType(string(w.Kind()) + "." + string(state)), Reason: reason})
	}
}

// Schedule sets the write's next step. Whatever job was running for it is fenced off.
func Schedule(tx *task.Tx, w *task.Write, step task.Step, due time.Time) {
	w.Step, w.Due = step, due
	w.FencingToken++
	tx.Touch(w)
}

// leaseSlack is the time that a lease allows, beyond two exchanges, for the commits around them.
const leaseSlack = 500 * time.Millisecond

// Lease returns how long a job for the operation may run before it counts as lost.
func Lease(v task.View, op *connector.Operation) time.Duration {
	return max(v.Env.Settings.Lease, 2*op.Timeout+leaseSlack)
}

func run(tx *task.Tx, w *task.Write, step task.Step, job task.Call) {
	job.Lease = Lease(tx.View, job.Operation)
	Schedule(tx, w, step, tx.Env.Now.Add(job.Lease))
	job.Write, job.FencingToken, job.Vars, job.Trace = w.ID, w.FencingToken, Vars(tx.View, w), w.Trace
	tx.QueueCall(job)
}

// maxRetryAfter caps how long a system's Retry-After may hold a write before a person hears of it.
const maxRetryAfter = time.Hour

// Backoff returns when to try again after n tries: exponential with jitter, and no sooner than the system asked.
func Backoff(v task.View, retry connector.Retry, n int, retryAfter time.Duration) time.Time {
	delay := retry.FirstDelay
	for i := 1; i < n && delay < retry.MaxDelay; i++ {
		delay *= 2
	}
	return v.Env.Now.Add(max(jitter(v, min(delay, retry.MaxDelay)), min(retryAfter, maxRetryAfter)))
}

func jitter(v task.View, d time.Duration) time.Duration {
	return d/2 + time.Duration(v.Env.Jitter()*float64(d/2))
}

// Wake takes the step that has come due. A lease that ran out is silence, and silence is unknown.
func Wake(tx *task.Tx, w *task.Write) {
	switch w.Step {
	case task.ToStart:
		Start(tx, w)
	case task.Reading:
		// A send needs a commit in the read's own turn, so a lost read has surely sent nothing.
		ReadDone(tx, w, wire.Observation{Outcome: wire.Retry, Reason: "The read did not finish within its lease."})
	case task.Sending:
		SendDone(tx, w, wire.Observation{Outcome: wire.Unknown, Reason: "The send did not finish within its lease."})
	case task.Awaiting:
		if len(w.Attempts) > 0 {
			SendDone(tx, w, wire.Observation{Outcome: wire.Unknown, Reason: "No reply came in time."})
			return
		}
		loseTrack(tx, w, "The agent announced the write and sent no evidence in time.")
		LookUp(tx, w)
	case task.ToLookUp:
		LookUp(tx, w)
	case task.Looking:
		LookupDone(tx, w, LostLookup)
	case task.Idle:
	}
}

// Redrive gives a failed, denied or stuck write a fresh budget, under the same id and parameters.
func Redrive(tx *task.Tx, w *task.Write) {
	w.Tries, w.Lookups, w.Refreshed, w.Escalation = 0, 0, false, ""
	w.SettledAt, w.WatchFrom, w.WatchUntil, w.NotAfter = time.Time{}, time.Time{}, time.Time{}, time.Time{}
	switch {
	case w.Unaccounted: // an owner's word does not make it safe to send outside the dedupe window
		enter(tx, w, task.Unknown, "Redriven; an earlier send is still unaccounted for.")
		LookUp(tx, w)
	case w.Intent != nil: // it waits for its turn again
		Schedule(tx, w, task.Idle, time.Time{})
		enter(tx, w, task.Pending, "")
	default:
		enter(tx, w, task.Pending, "")
		Start(tx, w)
	}
}
