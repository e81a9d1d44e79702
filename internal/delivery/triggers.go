package delivery

import (
	"cmp"
	"fmt"

	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// Execute makes the first try of a new action that the guard sends itself.
func Execute(tx *task.Tx, action *task.Write) { fire(tx, action, transition{trigger: execute}) }

// Announce waits for the evidence of a new action that the agent sends itself.
func Announce(tx *task.Tx, action *task.Write) { fire(tx, action, transition{trigger: announce}) }

// Report settles an action that has just been given the agent's evidence, and starts to verify it.
func Report(tx *task.Tx, action *task.Write) { fire(tx, action, transition{trigger: report}) }

// NotSent settles an unsettled, announced action that its agent says was never sent.
func NotSent(tx *task.Tx, action *task.Write) {
	fire(tx, action, transition{trigger: notSent, reason: "The agent declared that it never sent the write."})
}

// Invalidate fails a new saga step that can never be sent.
func Invalidate(tx *task.Tx, action *task.Write, reason string) {
	fire(tx, action, transition{trigger: invalidate, reason: reason})
}

// Enqueue has a new intent wait until it is released.
func Enqueue(tx *task.Tx, intent *task.Write) { fire(tx, intent, transition{trigger: enqueue}) }

// Recheck ends an undo that its settled action has made pointless or unsafe. The undo is not in flight.
func Recheck(tx *task.Tx, intent *task.Write) { fire(tx, intent, transition{trigger: recheck}) }

// Plan is what the undo order says about an intent that has nothing more to wait for.
type Plan struct {
	Object   wire.ObjectID
	Expected wire.Version
	Basis    task.Basis
	// BlockedByKeptWrite is set when an owner kept a write that had to be undone first.
	BlockedByKeptWrite bool
	// Behind is another task's later write to the record, if its undo must end first. Standing is one that will not be undone.
	Behind, Standing *task.Entry
	// Lost is set when the record was created again, and no version of it is known to be as the action left it.
	Lost     bool
	Baseline *task.Snapshot
	Earlier  wire.Fields
	Past     *record.Past
}

// Release pins a waiting intent to its plan and makes its first try. Its action has settled.
func Release(tx *task.Tx, intent *task.Write, plan Plan) {
	fire(tx, intent, transition{trigger: release, plan: plan})
}

// Deny ends a waiting intent whose requester lacks permission.
func Deny(tx *task.Tx, intent *task.Write, reason string) {
	fire(tx, intent, transition{trigger: deny, reason: reason})
}

// Keep ends a waiting intent because the calling owner wants its record to stay as it is.
func Keep(tx *task.Tx, intent *task.Write) {
	fire(tx, intent, transition{trigger: keep, reason: fmt.Sprintf("%s chose to keep what was still waiting to be undone.", tx.Env.Actor.Subject)})
}

// HandBack gives a waiting intent to its system's owner, because a write that it waits for has been kept.
func HandBack(tx *task.Tx, intent *task.Write) {
	fire(tx, intent, transition{trigger: keep, reason: keptFirst})
}

// WithdrawUndo ends a waiting intent as if nobody had asked for it.
func WithdrawUndo(tx *task.Tx, intent *task.Write, why string) {
	fire(tx, intent, transition{trigger: takeBack, reason: fmt.Sprintf("%s withdrew it: %s", tx.Env.Actor.Subject, why)})
}

// Supersede ends an intent that is not in flight, because an earlier one was applied after all.
func Supersede(tx *task.Tx, intent *task.Write) {
	fire(tx, intent, transition{trigger: supersede, reason: "An earlier intent turned out to have undone the action."})
}

// ConfirmApplied settles an unresolved write as an owner says. An action has been given its evidence.
func ConfirmApplied(tx *task.Tx, w *task.Write, reason string) {
	fire(tx, w, transition{trigger: confirmApplied, reason: reason})
}

// ConfirmNotApplied settles an unresolved write as an owner says.
func ConfirmNotApplied(tx *task.Tx, w *task.Write, reason string) {
	fire(tx, w, transition{trigger: confirmNotApplied, reason: reason})
}

// CanRedrive reports whether the write's phase allows Redrive, and it still has what would be sent.
func CanRedrive(w *task.Write) bool { return !w.Erased() && len(rowsOf[cell{w.Phase, redrive}]) > 0 }

// Redrive gives a write a fresh budget, under the same id, request and contract.
func Redrive(tx *task.Tx, w *task.Write) {
	t := transition{trigger: redrive}
	if w.Phase.Unaccounted() {
		t.reason = "Redriven; an earlier send is still unaccounted for."
	}
	fire(tx, w, t)
}

// LostRead stands for a read whose lease has run out.
var LostRead = wire.Observation{Outcome: wire.Retry, Reason: "The read did not finish within its lease."}

// Wake does what has come due. In a phase that waits for one call, that call's lease has run out.
func Wake(tx *task.Tx, w *task.Write) {
	silence := func(reason string) wire.Observation { return wire.Observation{Outcome: wire.Unknown, Reason: reason} }
	switch {
	case w.Phase == phase.Reading, w.Phase == phase.Rereading:
		ReadDone(tx, w, LostRead, nil)
	case w.Phase == phase.Checking && checksSpent(tx.View, w):
		CheckDone(tx, w, wire.Observation{}, LostRead)
	case w.Phase.AwaitsAnswer() && w.Attempts[len(w.Attempts)-1].Outcome == wire.Accepted:
		SendDone(tx, w, silence("No reply came in time."))
	case w.Phase.AwaitsAnswer():
		SendDone(tx, w, silence("The send did not finish within its lease."))
	case w.Phase == phase.LookingUp, w.Phase == phase.Recovering:
		LookupDone(tx, w, silence("The lookup did not finish within its lease."))
	case w.Phase == phase.AwaitingApproval:
		fire(tx, w, transition{trigger: due, reason: approvalLapsed(w)})
	case w.Phase == phase.Announced:
		fire(tx, w, transition{trigger: due, reason: "The agent announced the write and sent no evidence in time."})
	default:
		fire(tx, w, transition{trigger: due})
	}
}

// Applied settles a write that the system says took effect. An action has been given its evidence. An undo is
// first judged by its record.
func Applied(tx *task.Tx, w *task.Write, answer wire.Observation, reason string) {
	t := transition{View: tx.View, write: w, trigger: applied, answer: answer, reason: reason}
	if w.Intent != nil && !w.Phase.Applied() {
		t.definition = define(tx.View, w)
		t.verdict = t.judgeAnswer(held(answer, tx.Env.Now))
		t.reason = t.verdict.doubt
	}
	fire(tx, w, t)
}

// ReadDone handles the answer to the read that comes before a send or a resend.
func ReadDone(tx *task.Tx, w *task.Write, answer wire.Observation, histories task.Histories) {
	t := afterRead(tx.View, w, answer, histories)
	if t.trigger == readStale {
		tx.Log(w, task.Event{Type: task.EventRead, Outcome: "stale", Reason: t.reason})
	} else {
		tx.Log(w, task.Event{Type: task.EventRead, Outcome: string(answer.Outcome), Reason: answer.Reason})
		tx.NoteRead(w, answer)
	}
	fire(tx, w, t)
}

// SendDone handles any answer to the latest attempt but `applied`.
func SendDone(tx *task.Tx, w *task.Write, answer wire.Observation) {
	RecordAnswer(tx, w, len(w.Attempts), answer)
	t := transition{trigger: cmp.Or(sendTriggers[answer.Outcome], sendUnknown), answer: answer, reason: answer.Reason}
	switch {
	case answer.Queued:
		t.trigger = sendQueued
	case answer.Foreign:
		t.trigger = sendForeign
	}
	fire(tx, w, t)
}

// RecordAnswer stores how an attempt ended. By itself it settles nothing.
func RecordAnswer(tx *task.Tx, w *task.Write, attempt int, answer wire.Observation) {
	tx.UpdateWrite(w, func(w *task.Write) {
		w.Attempts[attempt-1].Outcome, w.Attempts[attempt-1].Reason = answer.Outcome, answer.Reason
		if answer.Receipt != nil {
			w.Attempts[attempt-1].Status = answer.Receipt.Status
		}
	})
	tx.Log(w, task.Event{Type: task.EventAttemptFinished, Attempt: attempt, Outcome: string(answer.Outcome), Reason: answer.Reason})
}

// LookupDone handles any answer to the lookup in flight but `applied`.
func LookupDone(tx *task.Tx, w *task.Write, answer wire.Observation) {
	tx.Log(w, task.Event{Type: task.EventLookup, Outcome: string(answer.Outcome), Reason: answer.Reason})
	t := transition{trigger: cmp.Or(lookupTriggers[answer.Outcome], lookupFailed), answer: answer, reason: answer.Reason}
	if answer.Foreign {
		t.trigger = lookupForeign
	}
	switch {
	case w.Phase == phase.Verifying && w.Evidence.Doubt != nil:
		t.reason = w.Evidence.Doubt.Text
	case w.Phase == phase.Verifying && t.trigger == lookupAbsent:
		t.reason = "The system's lookup does not know this id."
	case t.trigger == lookupFailed && answer.Outcome != wire.Accepted:
		t.reason = "The lookup gave no answer. " + answer.Reason
	}
	fire(tx, w, t)
}
