package engine

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"example.com/guard/internal/access"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// start makes a committed job's remote call and records how it went. Neither depends on the request that
// caused it, so a caller who hangs up loses nothing.
func (e *Engine) start(job task.Job, leased time.Time) {
	t, system := e.Task(job.Task), job.Operation.System.Name
	e.load.add(system)
	e.working.run(func() {
		defer t.Release()
		traced := withTrace(e.alive, job.Trace)
		ctx, cancel := context.WithDeadline(traced, leased.Add(job.Lease))
		began := time.Now()
		result := e.call(ctx, job)
		cancel()
		if e.load.remove(system) {
			e.alarm.set(0)
		}
		if e.opts.Finished != nil {
			e.opts.Finished(job, result.Answer, time.Since(began))
		}
		e.record(traced, t, job, result)
	})
}

func (e *Engine) call(ctx context.Context, job task.Job) (r lifecycle.Result) {
	switch job.Kind {
	case task.SendJob:
		r.Answer = e.client.Send(ctx, job.Operation, job.Command, job.Vars)
		if r.Answer.Outcome == wire.Conflict && job.Vars.Forward != nil && job.Operation.Object.Readable() {
			r.Read = e.readWithin(ctx, job)
		}
	case task.LookupJob:
		r.Answer = e.client.Lookup(ctx, job.Operation, job.Lookup, job.Vars)
	case task.ReadJob, task.ReviewJob:
		r.Answer = e.client.Read(ctx, job.Operation, job.Vars)
	}
	return r
}

// readWithin reads the job's record in half of what is left of its lease, so that the answer in hand is not lost.
func (e *Engine) readWithin(ctx context.Context, job task.Job) wire.Observation {
	end, _ := ctx.Deadline()
	ctx, cancel := context.WithTimeout(ctx, time.Until(end)/2)
	defer cancel()
	return e.client.Read(ctx, job.Operation, job.Vars)
}

// keepResult is how long a result waits in memory for the database to return. After that, a lookup must find it.
const keepResult = 10 * time.Minute

func (e *Engine) record(ctx context.Context, t *Task, job task.Job, result lifecycle.Result) {
	end := time.Now().Add(keepResult)
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		err := t.post(ctx, func(tx *task.Tx) { lifecycle.Observe(tx, job, result) })
		if err == nil {
			return
		}
		if !errors.Is(err, store.ErrUnavailable) || time.Now().After(end) || !sleep(ctx, pause) {
			e.opts.Log.ErrorContext(ctx, "a result could not be recorded; its lease will run out", "tenant", job.Task.Tenant, "task", job.Task.ID, "write", job.Write, "error", err)
			return
		}
	}
}

// letter is news for a task that waits for the task's lock.
type letter struct {
	apply func(*task.Tx)
	done  bool
	err   error
}

// post records news. Whoever gets the lock commits all that is waiting, so one task's branches share commits.
func (t *Task) post(ctx context.Context, apply func(*task.Tx)) error {
	mine := &letter{apply: apply}
	t.inboxMu.Lock()
	t.inbox = append(t.inbox, mine)
	t.inboxMu.Unlock()
	t.lock <- struct{}{}
	defer t.unlock()
	if mine.done {
		return mine.err
	}
	t.inboxMu.Lock()
	letters := t.inbox
	t.inbox = nil
	t.inboxMu.Unlock()
	t.deliver(ctx, letters)
	return mine.err
}

func (t *Task) deliver(ctx context.Context, letters []*letter) {
	err := t.change(ctx, access.Identity{}, func(tx *task.Tx) error {
		for _, l := range letters {
			l.apply(tx)
			lifecycle.Advance(tx)
		}
		return nil
	})
	for _, l := range letters {
		l.done, l.err = true, err
		if err != nil && len(letters) > 1 && !errors.Is(err, store.ErrUnavailable) {
			t.deliver(ctx, []*letter{l})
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

const traceHeader = "traceparent"

// traceOf returns the trace that ctx is in, as it is stored with a write.
func traceOf(ctx context.Context) string {
	if !trace.SpanContextFromContext(ctx).IsValid() {
		return ""
	}
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[traceHeader]
}

func withTrace(ctx context.Context, stored string) context.Context {
	if stored == "" {
		return ctx
	}
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{traceHeader: stored})
}
