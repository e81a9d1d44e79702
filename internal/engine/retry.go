package engine

import (
	"context"
	"errors"
	"time"

	"example.com/guard/internal/evidence"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
)

// lockPatience is how long a change waits for another transaction to let go of its task.
const lockPatience = 10 * time.Second

// retry repeats a change that something outside its task has stopped. In between it holds neither a connection nor the
// task's lock.
func (e *Engine) retry(ctx context.Context, change func() error) error {
	var end time.Time
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		err := change()
		if contest, ok := errors.AsType[*contestedError](err); ok {
			if err = e.contest(ctx, contest.Claimant); err == nil {
				continue
			}
		}
		if !errors.Is(err, store.ErrLocked) {
			return err
		}
		if end.IsZero() {
			end = time.Now().Add(lockPatience)
		}
		if time.Now().After(end) || !sleep(ctx, pause) {
			return err
		}
	}
}

// contestedError stops a change with the system's own evidence, whose claim somebody's mere word holds.
type contestedError struct{ store.Claimant }

func (*contestedError) Error() string { return "an unverified report claims the write" }

// contested returns a contestedError if the claim is to be taken from its holder, and nil if that keeps it.
func (e *Engine) contested(ctx context.Context, key task.Key, taken *store.ClaimTakenError) error {
	if !taken.Source.FromSystem() {
		return nil
	}
	holder, err := e.store.Claimant(ctx, key.Tenant, taken.Claim)
	if err != nil || holder.Source.FromSystem() || e.keptClaims.Contains(holder) {
		return err
	}
	return &contestedError{holder}
}

// contest has the holder give up its claim. It is a change of its own, because no commit spans two tasks.
func (e *Engine) contest(ctx context.Context, holder store.Claimant) error {
	if holder.Write == "" {
		return nil // it has done so meanwhile
	}
	yielded := false
	err := e.changeOwn(ctx, holder.Task, func(tx *task.Tx) { yielded = evidence.Yield(tx, holder.Write, holder.Claim) })
	if errors.Is(err, store.ErrUnavailable) || ctx.Err() != nil {
		return err
	}
	if err != nil || !yielded {
		e.keptClaims.Add(holder, struct{}{})
	}
	return nil
}
