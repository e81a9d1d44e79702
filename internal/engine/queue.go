package engine

import (
	"context"
	"errors"

	"example.com/guard/internal/access"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
)

// queuedUpdate is a change that is waiting for the task's lock.
type queuedUpdate struct {
	apply func(*task.Tx)
	done  bool
	err   error
}

// enqueue commits a change that no caller asked for. Whoever gets the lock commits all that is waiting, so one task's branches share commits.
func (t *Handle) enqueue(ctx context.Context, apply func(*task.Tx)) error {
	return t.engine.retry(ctx, func() error { return t.enqueueOnce(ctx, apply) })
}

func (t *Handle) enqueueOnce(ctx context.Context, apply func(*task.Tx)) error {
	mine := &queuedUpdate{apply: apply}
	t.queueMu.Lock()
	t.queue = append(t.queue, mine)
	t.queueMu.Unlock()
	t.lock <- struct{}{}
	defer t.unlock()
	if mine.done {
		return mine.err
	}
	t.queueMu.Lock()
	updates := t.queue
	t.queue = nil
	t.queueMu.Unlock()
	t.commitQueued(ctx, updates)
	return mine.err
}

func (t *Handle) commitQueued(ctx context.Context, updates []*queuedUpdate) {
	err := t.change(ctx, access.Identity{}, func(tx *task.Tx) error {
		for _, u := range updates {
			u.apply(tx)
			lifecycle.Advance(tx)
		}
		return nil
	})
	for _, u := range updates {
		u.done, u.err = true, err
		if err != nil && len(updates) > 1 && !errors.Is(err, store.ErrUnavailable) {
			t.commitQueued(ctx, []*queuedUpdate{u})
		}
	}
}
