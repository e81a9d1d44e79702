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

// inspect runs the query if ready is nil or says so. Otherwise it returns a waiter for the next change.
func (t *Handle) inspect(ctx context.Context, actor access.Identity, fresh bool, ready func(task.View) bool, query Query) (*waiter, error) {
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
	return &waiter{key: t.key, revision: t.state.Revision, changed: t.changed, moved: make(chan struct{})}, nil
}

// Await follows a Change or a View. It runs the query as soon as the task is ready or the
// wait is over.
func (t *Handle) Await(ctx context.Context, actor access.Identity, wait time.Duration, ready func(task.View) bool, query Query) error {
	end := time.Now().Add(wait)
	var over <-chan time.Time
	for fresh := false; ; {
		if !time.Now().Before(end) || t.engine.calls.draining.Load() && fresh {
			ready = nil
		}
		w, err := t.inspect(ctx, actor, fresh, ready, query)
		if w == nil {
			return err
		}
		if over == nil {
			over = time.After(time.Until(end))
		}
		t.engine.addWaiter(w)
		select {
		case <-w.changed:
			fresh = false
		case <-w.moved:
			fresh = true
		case <-over:
			fresh = true
		case <-ctx.Done():
			err = ctx.Err()
		}
		if t.engine.removeWaiter(w); err != nil {
			return err
		}
	}
}
