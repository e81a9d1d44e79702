package engine

import (
	"context"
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
			t := e.Open(key)
			defer t.Release()
			_ = t.enqueue(e.hardStop, func(tx *task.Tx) {
				for _, id := range ids {
					lifecycle.Nudge(tx, id)
				}
			})
		})
	}
}

// wakeDue runs the rules on what is due. It waits for the commits, not for the calls that they start.
func (e *Engine) wakeDue(ctx context.Context) (more bool, err error) {
	env := e.env(ctx, access.Identity{}, noPolicy)
	claimed, more, err := e.store.Claim(ctx, store.ClaimFilter{
		Limit: claimLimit, AtLimit: e.calls.systemsAtLimit(), Connected: env.Connectors.Systems(), OverdueBefore: env.ConnectorCutoff(),
	})
	if err != nil {
		return false, err
	}
	var wg sync.WaitGroup
	for key, due := range claimed {
		wg.Go(func() {
			t := e.Open(key)
			defer t.Release()
			err := t.enqueue(e.hardStop, func(tx *task.Tx) {
				for _, id := range due.Writes {
					lifecycle.WakeWrite(tx, id)
				}
				for _, id := range due.Handoffs {
					lifecycle.WakeHandoff(tx, id)
				}
				lifecycle.WakeTask(tx)
			})
			if err != nil {
				e.opts.Log.ErrorContext(ctx, "due work failed and will be claimed again", "tenant", key.Tenant, "task", key.ID, "error", err)
			}
		})
	}
	wg.Wait()
	return more, nil
}
