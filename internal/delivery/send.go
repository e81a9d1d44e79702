package delivery

import (
	"fmt"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Start makes the next try of a pending write: a read if it needs one, else a send.
func Start(tx *task.Tx, w *task.Write) {
	op, ok := cleared(tx, w)
	switch {
	case !ok:
	case tx.Env.AtConcurrencyLimit(w.System):
		Schedule(tx, w, task.ToStart, tx.Env.Now)
	case needsRead(tx.View, w):
		w.Tries++
		run(tx, w, task.Reading, task.Call{Kind: task.ReadCall, Operation: op})
	default:
		w.Tries++
		send(tx, w, op, nil)
	}
}

// cleared checks all that must hold before a pending write is sent, and settles the write if it does not.
func cleared(tx *task.Tx, w *task.Write) (*connector.Operation, bool) {
	if why := Forbidden(tx.View, w); why != "" {
		Settle(tx, w, task.Denied, why)
		return nil, false
	}
	op, ok := Definition(tx.View, w)
	var why string
	switch {
	case !ok:
		why = fmt.Sprintf("The connectors no longer define this operation of %s.", w.Type)
	case withdrawn(tx.View, w):
		why = "Its undo was asked for before it took effect, so it was not sent."
	case tx.Task.ActionOf(w).Action.Mistaken:
		why = "It is aimed at a record that the action did not write."
	case pastDeadline(tx.View, w):
		why = "The saga's deadline passed before it took effect."
	case w.Redacted && w.Unredacted == nil:
		why = "Its redacted input is never stored, and the process that held it is gone."
	default:
		return op, true
	}
	Settle(tx, w, task.Failed, why)
	return nil, false
}

func withdrawn(v task.View, w *task.Write) bool {
	if w.Action == nil {
		return false
	}
	intent := v.Task.IntentOf(w)
	return v.Task.Undo != nil || intent != nil && intent.State.Live()
}

func pastDeadline(v task.View, w *task.Write) bool {
	return !w.NotAfter.IsZero() && !v.Env.Now.Before(w.NotAfter)
}

func compensation(v task.View, w *task.Write) *connector.Compensation {
	action, _ := v.Env.Connectors.Action(v.Task.Tenant, w.Type)
	c, _ := action.Compensation(w.Intent.Compensation)
	return c
}

func needsRead(v task.View, w *task.Write) bool {
	if w.Intent != nil {
		return compensation(v, w).HasRequire()
	}
	return w.Object != "" && w.Action.Read == nil
}

// ReadDone handles the read that comes before a send.
func ReadDone(tx *task.Tx, w *task.Write, read wire.Observation) {
	op, ok := cleared(tx, w)
	if !ok {
		return
	}
	tx.Log(w, task.Event{Type: task.EventRead, Outcome: string(read.Outcome), Reason: read.Reason})
	switch read.Outcome {
	case wire.Applied:
		tx.NoteRead(w, read)
		if state, why := judgeRead(tx.View, w, op, read); state != task.Pending {
			Settle(tx, w, state, why)
			return
		}
		if w.Action != nil {
			w.Action.Read, w.Expected = tx.Seen[w], read.Version
		}
		send(tx, w, op, read.Fields)
	case wire.Absent:
		Settle(tx, w, task.Conflict, fmt.Sprintf("%s was not found in %s.", w.Object, w.System))
	case wire.Denied:
		Settle(tx, w, task.Denied, read.Reason)
	default:
		retry(tx, w, op, read)
	}
}

// judgeRead returns Pending if the write may go ahead on what was read.
func judgeRead(v task.View, w *task.Write, op *connector.Operation, read wire.Observation) (task.State, string) {
	expected := w.Expected
	if w.Action != nil {
		expected = w.Action.ExpectedVersion
	}
	switch {
	case op.UsesVersion && read.Version.IsZero():
		return task.Manual, fmt.Sprintf("The write cannot be made conditional. %s", read.NoVersion)
	case !expected.IsZero() && !expected.Same(read.Version):
		return task.Conflict, fmt.Sprintf("%s is at version %s, not the expected %s.", w.Object, read.Version.Text, expected.Text)
	case w.Action != nil:
		return task.Pending, ""
	}
	vars := Vars(v, w)
	vars.Current = read.Fields
	switch holds, err := compensation(v, w).Require(vars); {
	case err != nil:
		return task.Manual, fmt.Sprintf("The connector's `require` could not be checked: %v.", err)
	case !holds:
		return task.Conflict, fmt.Sprintf("%s no longer meets the connector's `require`.", w.Object)
	}
	return task.Pending, ""
}

// send records an attempt and queues it. The request is rendered once; every later send repeats its bytes.
func send(tx *task.Tx, w *task.Write, op *connector.Operation, current wire.Fields) {
	stored := &w.Request
	if w.Unredacted != nil {
		stored = &w.Unredacted.Request
	}
	if *stored == nil {
		vars := Vars(tx.View, w)
		if current != nil {
			vars.Current = current
		}
		request, err := op.Render(vars)
		if err != nil {
			Settle(tx, w, task.Failed, fmt.Sprintf("The request could not be built: %v.", err))
			return
		}
		if *stored = &request; w.Action != nil {
			w.Action.Pinned = w.Action.Read != nil && op.UsesVersion
		}
	}
	w.Attempts = append(w.Attempts, task.Attempt{At: tx.Env.Now})
	tx.Log(w, task.Event{Type: task.EventAttemptStarted, Attempt: len(w.Attempts)})
	command := wire.Command{Tenant: tx.Task.Tenant, ID: w.ID, Attempt: len(w.Attempts), Request: **stored}
	run(tx, w, task.Sending, task.Call{Kind: task.SendCall, Operation: op, Command: command})
}

// Account writes down how an attempt ended.
func Account(tx *task.Tx, w *task.Write, attempt int, answer wire.Observation) {
	a := &w.Attempts[attempt-1]
	a.Outcome, a.Reason = answer.Outcome, answer.Reason
	if answer.Receipt != nil {
		a.Status = answer.Receipt.Status
	}
	tx.Touch(w)
	tx.Log(w, task.Event{Type: task.EventAttemptFinished, Attempt: attempt, Outcome: string(answer.Outcome), Reason: answer.Reason})
}

// refusals maps the answers that prove nothing was written to the states they end in.
var refusals = map[wire.Outcome]task.State{
	wire.Conflict: task.Conflict,
	wire.Rejected: task.Failed,
	wire.Denied:   task.Denied,
}

// SendDone handles every answer to the latest attempt but `applied`, which Succeed takes from any attempt.
func SendDone(tx *task.Tx, w *task.Write, answer wire.Observation) {
	Account(tx, w, len(w.Attempts), answer)
	op, defined := Definition(tx.View, w)
	refused, isRefusal := refusals[answer.Outcome]
	switch {
	case !defined && isRefusal && !w.Unaccounted:
		Settle(tx, w, refused, answer.Reason)
	case !defined:
		loseTrack(tx, w, answer.Reason)
		LookUp(tx, w)
	case answer.Outcome == wire.Accepted && op.System.NATS != nil && answer.Receipt == nil:
		Schedule(tx, w, task.Awaiting, tx.Env.Now.Add(op.Timeout))
	case answer.Foreign:
		loseTrack(tx, w, answer.Reason)
		giveUp(tx, w, op, answer)
	case w.Unaccounted || !isRefusal && answer.Outcome != wire.Retry:
		// With a send unaccounted for, even a refusal proves nothing: that 412 may be our own success.
		if answer.Job != "" {
			w.Job = answer.Job
		}
		loseTrack(tx, w, answer.Reason)
		lookLater(tx, w, op, answer)
	case answer.StaleCredential && !w.Refreshed:
		w.Refreshed = true
		Start(tx, w)
	case isRefusal:
		w.Receipt = answer.Receipt
		Settle(tx, w, refused, answer.Reason)
	default:
		retry(tx, w, op, answer)
	}
}

// maxBusy is how long local limits or a broker outage may hold a write back without spending its tries.
const maxBusy = time.Hour

// retry schedules another try of a write that surely has not taken effect.
func retry(tx *task.Tx, w *task.Write, op *connector.Operation, answer wire.Observation) {
	due := Backoff(tx.View, op.Retry, w.Tries, answer.RetryAfter)
	if waited := tx.Env.Now.Sub(w.CreatedAt); answer.Busy && waited < maxBusy {
		w.Tries--
		due = due.Add(jitter(tx.View, waited/8)) // so that a long outage costs few attempts
	}
	if w.Tries >= op.Retry.Attempts {
		w.Receipt = answer.Receipt
		Settle(tx, w, task.Failed, fmt.Sprintf("It could not be delivered in %d tries. %s", w.Tries, answer.Reason))
		return
	}
	if !w.NotAfter.IsZero() && due.After(w.NotAfter) {
		due = w.NotAfter
	}
	w.Reason = answer.Reason
	Schedule(tx, w, task.ToStart, due)
}

// Succeed ends a write that the system, an agent or an owner says has taken effect.
func Succeed(tx *task.Tx, w *task.Write, reason string) {
	w.Request, w.Unredacted, w.Receipt = nil, nil, nil
	Settle(tx, w, task.Succeeded, reason)
}
