package engine

import (
	"context"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
)

// View runs a query on the task and policy as the database has them now.
func (t *Handle) View(ctx context.Context, actor access.Identity, query Query) error {
	_, err := t.inspect(ctx, actor, true, nil, query)
	return err
}

// inspect runs the query if ready is nil or says so. Otherwise it returns a channel that closes on the next change.
func (t *Handle) inspect(ctx context.Context, actor access.Identity, fresh bool, ready func(task.View) bool, query Query) (<-chan struct{}, error) {
	if err := t.acquire(ctx); err != nil {
		return nil, err
	}
	defer t.unlock()
	if fresh || t.policy == nil {
		if _, err := t.refresh(ctx, t.engine.policy(t.key.Tenant)); err != nil {
			return nil, err
		}
	}
	v := task.View{Task: t.state, Env: t.engine.env(ctx, actor, t.policy)}
	if ready == nil || ready(v) {
		return nil, t.guarded(func() error { return query(v) })
	}
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	return t.changed, nil
}

// awaitPollInterval is how often a waiting request looks for another replica's commits.
const awaitPollInterval = 200 * time.Millisecond

// Await follows a Change or a View. It runs the query as soon as the task is ready or the
// wait is over.
func (t *Handle) Await(ctx context.Context, actor access.Identity, wait time.Duration, ready func(task.View) bool, query Query) error {
	end := time.Now().Add(wait)
	var timer *time.Timer
	for fresh := false; ; {
		left := time.Until(end)
		if left <= 0 || t.engine.calls.draining.Load() && fresh {
			ready = nil
		}
		changed, err := t.inspect(ctx, actor, fresh, ready, query)
		if changed == nil {
			return err
		}
		if timer == nil {
			timer = time.NewTimer(min(left, awaitPollInterval))
			defer timer.Stop()
		} else {
			timer.Reset(min(left, awaitPollInterval))
		}
		select {
		case <-changed:
			fresh = false
		case <-timer.C:
			fresh = true
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
