package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

const (
	// pollEvery is how soon another replica's abandoned work is noticed.
	pollEvery = 250 * time.Millisecond
	// minPollGap is the least time between two polls, so that a burst of alarms shares one.
	minPollGap = 5 * time.Millisecond
	claimLimit = 64
	// wakePatience is how long the poll waits for the tasks that it has claimed, before it goes on without them.
	wakePatience = 100 * time.Millisecond
	// maxWaking is how many such tasks a tenant may have before its other due work waits too.
	maxWaking = 256
)

// alarm brings the next poll forward, for work that this process has scheduled.
type alarm struct{ ring chan struct{} }

func (a *alarm) set(after time.Duration) {
	if after > 8*pollEvery {
		return // an ordinary poll is prompt enough
	}
	time.AfterFunc(after+time.Millisecond, func() {
		select {
		case a.ring <- struct{}{}:
		default:
		}
	})
}

func (e *Engine) poll(ctx context.Context) {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for down := false; ; {
		more, err := e.wakeDue(ctx)
		if err != nil && !down && ctx.Err() == nil {
			e.opts.Log.ErrorContext(ctx, "due work cannot be claimed", "error", err)
		}
		if down = err != nil; more {
			continue
		}
		sleep(ctx, minPollGap)
		select {
		case <-ticker.C:
		case <-e.alarm.ring:
		case <-ctx.Done():
			return
		}
	}
}

// nudge wakes the undos that were queued behind the actions' own. Any that it misses look again when they are due.
func (e *Engine) nudge(tenant wire.Tenant, actions []wire.WriteID) {
	queued, _ := e.store.QueuedBehind(e.hardStop, tenant, actions) // the poll reports a database that is down
	for key, ids := range queued {
		e.workers.run(func() {
			_ = e.changeOwn(e.hardStop, key, func(tx *task.Tx) {
				for _, id := range ids {
					lifecycle.Nudge(tx, id)
				}
			})
		})
	}
}

// waking is the tasks whose due work has been claimed, and not yet committed.
type waking struct {
	mu    sync.Mutex
	tasks map[task.Key]bool
}

// begin reports whether the task was not being woken already.
func (w *waking) begin(key task.Key) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	was := w.tasks[key]
	w.tasks[key] = true
	return !was
}

func (w *waking) end(key task.Key) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.tasks, key)
}

func (w *waking) busy() (keys []task.Key) {
	w.mu.Lock()
	defer w.mu.Unlock()
	byTenant := map[wire.Tenant]int{}
	for key := range w.tasks {
		if byTenant[key.Tenant]++; byTenant[key.Tenant] == maxWaking {
			key.ID = ""
		}
		keys = append(keys, key)
	}
	return keys
}

// wakeDue runs the rules on what is due. It waits a moment for the commits, not for the calls that they start.
func (e *Engine) wakeDue(ctx context.Context) (more bool, err error) {
	env := e.env(ctx, access.Identity{}, noPolicy)
	claimed, more, err := e.store.Claim(ctx, store.ClaimFilter{
		Limit: claimLimit, AtLimit: e.calls.systemsAtLimit(), Busy: append(e.waking.busy(), e.calls.crowdedOut()...), Connected: env.Connectors.Systems(), OverdueBefore: env.ConnectorCutoff(),
		Holders: env.Holders(), HolderPatience: env.Settings.Lease,
	})
	if err != nil || len(claimed) == 0 {
		return false, err
	}
	done := make(chan struct{}, len(claimed))
	for key, due := range claimed {
		e.waking.begin(key)
		e.workers.run(func() {
			began := time.Now()
			e.wake(key, due)
			if e.waking.end(key); time.Since(began) > wakePatience {
				e.alarm.set(0) // polls have passed over it
			}
			done <- struct{}{}
		})
	}
	for late, n := time.After(wakePatience), len(claimed); n > 0; n-- {
		select {
		case <-done:
		case <-late:
			return more, nil
		}
	}
	return more, nil
}

func (e *Engine) wake(key task.Key, due *store.Due) {
	ctx := e.hardStop
	err := e.changeOwn(ctx, key, func(tx *task.Tx) {
		for _, id := range due.Writes {
			lifecycle.WakeWrite(tx, id)
		}
		for _, id := range due.Handoffs {
			lifecycle.WakeHandoff(tx, id)
		}
		lifecycle.WakeTask(tx)
	})
	if err == nil || ctx.Err() != nil {
		return
	}
	e.opts.Log.ErrorContext(ctx, "due work failed and will be claimed again", "tenant", key.Tenant, "task", key.ID, "error", err)
	if errors.Is(err, store.ErrUnavailable) || errors.Is(err, store.ErrNewerFormat) {
		return
	}
	if other, ok := errors.AsType[*store.UnreadableError](err); ok && other.Task != key { // it has written to the same record
		_, _, _ = e.HandOffUnreadable(ctx, other.Task, err) // else the next try does
	}
	if _, _, err := e.HandOffUnreadable(ctx, key, err); err == nil {
		_ = e.store.Postpone(ctx, key, retryUnreadable) // else it is claimed sooner
	}
}
