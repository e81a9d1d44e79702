package engine

import (
	"context"
	"errors"
	"time"

	"example.com/guard/internal/conditional"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// start makes a call that a commit has recorded, and records how it went. Neither depends on the request that
// caused it, so a caller who hangs up loses nothing.
func (e *Engine) start(call task.Call, leased time.Time) {
	t := e.Open(call.Task)
	e.calls.take(slotsOf(call))
	e.workers.run(func() {
		defer t.Release()
		traced := withTrace(e.hardStop, call.Trace)
		ctx, cancel := context.WithDeadline(traced, leased.Add(call.Lease))
		began := time.Now()
		result := e.perform(conditional.GivingWay(ctx, call.ForBatch), call)
		cancel()
		answer := result.Answer
		if answer.Outcome == "" { // a check that only read
			answer = result.Read
		}
		if e.opts.Finished != nil {
			e.opts.Finished(call, answer, time.Since(began))
		}
		if call.Write != "" {
			e.noteHealth(traced, call.Operation.System, store.Probe{Task: call.Task, Write: call.Write}, call.Kind == task.SendCall, answer)
		}
		if call.Kind == task.ReadCall { // the send that follows asks for no slot, so none may take this one meanwhile
			defer e.release(slotsOf(call))
		} else {
			e.release(slotsOf(call))
		}
		e.recordResult(traced, t, call, result)
	})
}

func (e *Engine) perform(ctx context.Context, call task.Call) (r lifecycle.Result) {
	switch call.Kind {
	case task.SendCall:
		r.Answer = e.client.Send(ctx, call.Operation, call.Command, call.Vars)
		if r.Answer.Outcome == wire.Conflict && call.Vars.Forward != nil && call.Operation.Object.Readable() {
			r.Read = e.readWithin(ctx, call)
		}
	case task.LookupCall:
		r.Answer = e.client.Lookup(ctx, call.Operation, call.Lookup, call.Vars)
	case task.ReadCall, task.ReviewCall:
		r.Answer = e.client.Read(ctx, call.Operation, call.Vars)
		var err error
		if r.Histories, err = e.store.Histories(ctx, call.Task, lifecycle.HistoriesFor(call, r.Answer)); err != nil {
			r.Answer = wire.Observation{Outcome: wire.Retry, Throttled: true, Reason: "The guard could not read the record's history."}
		}
	case task.CheckCall:
		if call.Read {
			r.Read = e.client.Read(ctx, call.Operation, call.Vars)
		}
		if call.Lookup != nil {
			r.Answer = e.client.Lookup(ctx, call.Operation, call.Lookup, call.Vars)
		}
	}
	return r
}

// readWithin reads the call's record in half of what is left of its lease, so that the answer in hand is not lost.
func (e *Engine) readWithin(ctx context.Context, call task.Call) wire.Observation {
	end, _ := ctx.Deadline()
	ctx, cancel := context.WithTimeout(ctx, time.Until(end)/2)
	defer cancel()
	return e.client.Read(ctx, call.Operation, call.Vars)
}

// resultRetention is how long a result waits in memory for the database to return. After that, a lookup must find it.
const resultRetention = 10 * time.Minute

func (e *Engine) recordResult(ctx context.Context, t *Handle, call task.Call, result lifecycle.Result) {
	end := time.Now().Add(resultRetention)
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		err := t.enqueue(ctx, func(tx *task.Tx) { lifecycle.Observe(tx, call, result) })
		if err == nil {
			return
		}
		if !errors.Is(err, store.ErrUnavailable) || time.Now().After(end) || !sleep(ctx, pause) {
			e.opts.Log.ErrorContext(ctx, "a result could not be recorded; its lease will run out", "tenant", call.Task.Tenant, "task", call.Task.ID, "write", call.Write, "error", err)
			return
		}
	}
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
