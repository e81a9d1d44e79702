package delivery

import (
	"fmt"
	"slices"
	"time"

	"example.com/guard/internal/history"
	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// The table's effects.

func immediately(tx *task.Tx, t *transition) {
	dueNow(tx, t)
	t.dueAtOnce = true
}

func dueNow(tx *task.Tx, t *transition) { dueAt(tx, t, t.Env.Now) }

func dueAt(tx *task.Tx, t *transition, at time.Time) {
	tx.UpdateWrite(t.write, func(w *task.Write) { w.Due = at })
}

func awaitEvidence(tx *task.Tx, t *transition) {
	dueAt(tx, t, t.Env.Now.Add(t.Env.Settings.AnnounceTimeout))
}

// awaitConnector leaves the write due, and tells callers why it has not started.
func awaitConnector(tx *task.Tx, t *transition) { retryAt(tx, t, t.Env.Now) }

func clearReason(tx *task.Tx, t *transition) {
	tx.UpdateWrite(t.write, func(w *task.Write) { w.Reason = "" })
}

func awaitAnswer(tx *task.Tx, t *transition) {
	timeout := t.Env.Settings.Lease
	if t.op != nil {
		timeout = t.op.Timeout
	}
	dueAt(tx, t, t.Env.Now.Add(timeout))
}

// aim fixes an undo's target and condition. One that has been sent keeps those that it was sent with.
func aim(tx *task.Tx, t *transition) {
	tx.UpdateWrite(t.write, func(w *task.Write) {
		if w.Past = t.plan.Past; len(w.Attempts) == 0 {
			w.Object, w.Expected, w.Intent.Basis, w.Intent.Baseline = t.plan.Object, t.plan.Expected, t.plan.Basis, t.plan.Baseline
			w.Intent.Earlier = t.plan.Earlier
		}
	})
	summarizeContract(tx, t)
}

func pin(tx *task.Tx, t *transition) {
	aim(tx, t)
	released := task.Event{Type: task.EventIntentReleased}
	if w := t.write; !w.Expected.IsZero() {
		released.Reason = fmt.Sprintf("It expects version %s, from the %s.", w.Expected.Text, w.Intent.Basis)
	}
	tx.Log(t.write, released)
}

// summarizeContract notes the guarantee that an undo is heading for, so that callers see it and checkUndo can tell
// when the connector weakens it.
func summarizeContract(tx *task.Tx, t *transition) {
	if t.compensation != nil && len(t.write.Attempts) == 0 {
		tx.UpdateWrite(t.write, func(w *task.Write) {
			w.Contract, w.Intent.Compensation = t.contract.Summary(), t.compensation.Name
		})
	}
}

func freezeContract(tx *task.Tx, t *transition) {
	summarizeContract(tx, t)
	tx.UpdateWrite(t.write, func(w *task.Write) { w.Contract = t.contract })
}

func read(tx *task.Tx, t *transition) {
	summarizeContract(tx, t)
	call := task.Call{Kind: task.ReadCall}
	switch {
	case t.write.Action != nil:
		call.History = new(history.Recent(t.write.Record(), t.Env.Now))
	case t.op.Object.HasParts():
		call.History, call.Parts = new(history.ForUndo(t.View, t.Task.ActionOf(t.write))), record.Join(wire.Fields{}, expectedParts(t.View, t.write))
	}
	start(tx, t, call)
}

// send records an attempt and queues it. The first freezes the request and its contract for all later ones.
func send(tx *task.Tx, t *transition) {
	if len(t.write.Attempts) == 0 {
		freezeContract(tx, t)
		tx.UpdateWrite(t.write, func(w *task.Write) {
			switch {
			case w.Redacted:
				*w = holding(t.View, *w, task.Unredacted{Input: unredacted(t.View, w).Input, Request: t.rendered})
			case t.sendsUnkept():
				*w = holding(t.View, *w, task.Unredacted{Input: w.Values().Input, Request: t.rendered})
			default:
				w.SetValues(func(v *task.Values) { v.Request = t.rendered })
			}
		})
	}
	tx.UpdateWrite(t.write, func(w *task.Write) { w.Attempts = append(w.Attempts, task.Attempt{At: t.Env.Now}) })
	command := wire.Command{Tenant: t.Task.Tenant, ID: t.write.ID, Attempt: len(t.write.Attempts), Request: *storedRequest(t.View, t.write)}
	tx.Log(t.write, task.Event{Type: task.EventAttemptStarted, Attempt: command.Attempt})
	start(tx, t, task.Call{Kind: task.SendCall, Command: command})
}

func lookUp(tx *task.Tx, t *transition) {
	tx.UpdateWrite(t.write, func(w *task.Write) { w.Lookups++ })
	start(tx, t, task.Call{Kind: task.LookupCall, Lookup: t.lookup()})
}

// start queues a call, and makes the write due when the call's lease ends.
func start(tx *task.Tx, t *transition, call task.Call) {
	w := t.write
	call.Write, call.FencingToken, call.Trace = w.ID, w.FencingToken, w.Trace
	call.Digest, call.At, call.Load = w.Digest, t.Env.Now, t.Task.Load(w)
	call.Operation, call.Vars, call.Lease = t.op, Vars(t.View, w), Lease(t.View, t.op)
	switch {
	case w.Phase == phase.ReadingBack:
		call.Vars.Object = w.Answer.Object
	case call.Kind == task.CheckCall:
		call.Vars.Object = t.Task.RecordOf(w)
	}
	tx.UpdateWrite(w, func(w *task.Write) {
		if w.Due = t.Env.Now.Add(call.Lease); !w.ParkedSince.IsZero() && t.Env.Outage(t.op.System) == nil {
			w.ParkedSince = time.Time{}
		}
	})
	tx.QueueCall(call)
}

func noteNoRecord(tx *task.Tx, t *transition) {
	if t.write.Action != nil {
		tx.UpdateWrite(t.write, func(w *task.Write) { w.Action.NoRecord = true })
	}
}

func storeReceipt(tx *task.Tx, t *transition) {
	if t.write.Intent != nil || t.trigger != applied { // an applied action's is in its evidence
		tx.UpdateWrite(t.write, func(w *task.Write) { w.SetValues(func(v *task.Values) { v.Receipt = t.answer.Receipt }) })
	}
}

func spendTry(tx *task.Tx, t *transition) {
	tx.UpdateWrite(t.write, func(w *task.Write) { w.Tries++ })
}

func refundTry(tx *task.Tx, t *transition) {
	tx.UpdateWrite(t.write, func(w *task.Write) { w.Tries-- })
}

func spendRefresh(tx *task.Tx, t *transition) {
	tx.UpdateWrite(t.write, func(w *task.Write) { w.CredentialRefreshes++ })
}

func resetBudget(tx *task.Tx, t *transition) {
	tx.UpdateWrite(t.write, func(w *task.Write) { w.Budget = task.Budget{} })
}

// restart lifts what had stopped a write that an owner redrives. Permission is still checked before the send.
func restart(tx *task.Tx, t *transition) {
	resetBudget(tx, t)
	tx.ClearEscalation(t.write)
	tx.UpdateWrite(t.write, func(w *task.Write) {
		if w.NotAfter = (time.Time{}); w.Intent != nil {
			w.Intent.Admission = task.Permitted
		}
	})
}

func noteWithdrawn(tx *task.Tx, t *transition) {
	tx.UpdateWrite(t.write, func(w *task.Write) { w.Intent.Admission = task.Withdrawn })
	tx.Log(t.write, task.Event{Type: task.EventIntentWithdrawn, Reason: t.reason})
}

func backOff(tx *task.Tx, t *transition) {
	retryAt(tx, t, t.backoff(t.write.Tries))
	if !t.answer.Throttled {
		tx.UpdateWrite(t.write, func(w *task.Write) { w.ThrottledFor = 0 })
	}
}

// waitOutThrottling spends no try. It waits longer as the throttling lasts, so that an outage costs few attempts.
func waitOutThrottling(tx *task.Tx, t *transition) {
	at := t.backoff(t.write.Tries).Add(t.jitter(t.write.ThrottledFor / 8))
	retryAt(tx, t, at)
	refundTry(tx, t)
	tx.UpdateWrite(t.write, func(w *task.Write) { w.ThrottledFor += at.Sub(t.Env.Now) })
}

func retryAt(tx *task.Tx, t *transition, at time.Time) {
	if deadline := t.write.NotAfter; !deadline.IsZero() && at.After(deadline) {
		at = deadline
	}
	tx.UpdateWrite(t.write, func(w *task.Write) { w.Due, w.Reason = at, t.reason })
}

func lookUpLater(tx *task.Tx, t *transition) {
	at := t.backoff(max(t.write.Tries, t.write.Lookups+1))
	if t.trigger == lookupFailed {
		at = slices.MaxFunc([]time.Time{at, lookupsLagUntil(t.View, t.write)}, time.Time.Compare)
	}
	tx.UpdateWrite(t.write, func(w *task.Write) {
		if w.Due = at; t.trigger == sendUnknown && t.answer.Job != "" {
			w.Job = t.answer.Job
		}
	})
}

func verifyLater(tx *task.Tx, t *transition) { dueAt(tx, t, t.backoff(t.write.Lookups)) }

func logVerification(tx *task.Tx, t *transition) {
	tx.Log(t.write, task.Event{Type: task.EventEvidence, Outcome: string(t.write.Evidence.Source), Reason: t.reason})
}

func startWatch(tx *task.Tx, t *transition) { watchFor(tx, t, t.Env.Settings.WatchUnknown) }

func startShortWatch(tx *task.Tx, t *transition) { watchFor(tx, t, t.Env.Settings.AnnounceTimeout) }

func watchFor(tx *task.Tx, t *transition, period time.Duration) {
	tx.UpdateWrite(t.write, func(w *task.Write) { w.WatchFrom, w.WatchUntil = t.Env.Now, t.Env.Now.Add(period) })
	continueWatch(tx, t)
}

// continueWatch schedules the next slow lookup, the last of them at the end of the watch. A missing connector does
// not end the watch, because it may come back.
func continueWatch(tx *task.Tx, t *transition) {
	until := t.write.WatchUntil
	if t.op != nil && t.op.Lookup == nil || !t.Env.Now.Before(until) {
		return
	}
	at := t.nextSlowLookup()
	if at.After(until) {
		at = until
	}
	dueAt(tx, t, at)
}

func reopenAsRefused(tx *task.Tx, t *transition) {
	tx.Reopen(t.write, task.Cause{Code: task.RefusedAfterAll, Text: "An owner confirmed that it was applied, but the system now says that it was refused."})
}

func reopenAsApplied(tx *task.Tx, t *transition) {
	text := "It was recorded as not applied, but the system now says that it was."
	switch {
	case t.trigger == report:
		text = "It was recorded as not applied, but the agent now reports that it was."
	case t.write.Intent != nil:
		text = "The undo was recorded as not applied, but the system now says that it was."
	}
	tx.Reopen(t.write, task.Cause{Code: task.AppliedAfterAll, Text: text})
}
