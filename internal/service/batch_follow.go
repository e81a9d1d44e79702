package service

import (
	"context"
	"errors"
	"time"

	"example.com/guard/internal/intent"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
)

// follow asks for the undos of a part that was taken, waits until they need no slot, and counts the results. A large
// part that is paused or stopped on the way goes back to waiting. note is told how many calls are under way.
func (t taskHandle) follow(ctx context.Context, b *task.Batch, p *store.Part, note func(calls int)) error {
	for p.Turn == task.TurnTaken {
		if err := t.askForPart(ctx, b, p); err != nil {
			return err
		}
		if p.Turn == task.TurnAsked {
			break
		}
		if err := t.watch(ctx, note, intent.WantsSlice); err != nil {
			return err
		}
		now, err := t.service.store.Batch(ctx, b.Tenant, b.ID)
		if err != nil {
			return err
		}
		if now.Control != task.BatchGoesOn {
			p.Turn = task.TurnWaiting
			return t.count(ctx, p)
		}
	}
	if err := t.watch(ctx, note, func(task.View) bool { return false }); err != nil {
		return err
	}
	return t.count(ctx, p)
}

// watch waits until the task has no call under way, or enough holds.
func (t taskHandle) watch(ctx context.Context, note func(calls int), enough func(task.View) bool) error {
	over := false
	ready := func(v task.View) bool {
		calls := intent.UnderWay(v)
		note(calls)
		over = calls == 0 || enough(v)
		return over
	}
	for !over && ctx.Err() == nil {
		err := t.Await(ctx, t.caller, time.Minute, ready, func(v task.View) error {
			ready(v)
			return nil
		})
		if _, damaged := store.AsDamaged(err); damaged || errors.Is(err, store.ErrNewerFormat) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// askForPart asks for the part's next undos, and ends its turn with the last. Asking again after a crash is harmless.
func (t taskHandle) askForPart(ctx context.Context, b *task.Batch, p *store.Part) error {
	key := task.RequestKey("batch\n" + jsonvalue.Digest([]string{string(b.ID), string(p.Task)})) // cannot collide: a caller's key has no line break
	var all bool
	err := t.change(ctx, func(tx *task.Tx) (err error) {
		if _, all = tx.Task.Requests[key]; all {
			return nil
		}
		if err = lifecycle.Readable(tx.View); err == nil {
			all, p.Refusal, err = intent.AskForBatch(tx, b, p.Actions, p.Shown)
		}
		if err == nil && all {
			tx.RememberRequest(key, "")
		}
		return err
	})
	if refused := refusal.As(err); refused != nil && refused.Kind != refusal.Unavailable {
		all, p.Refusal, err = true, refused.Detail, nil
	}
	if all && err == nil {
		p.Turn = task.TurnAsked
	}
	return err
}
