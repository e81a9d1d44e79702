package engine

import (
	"cmp"
	"container/list"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Handle is this process's handle on one task. Its changes happen one at a time.
type Handle struct {
	engine *Engine
	key    task.Key

	// The cache's lock guards these.
	users       int
	idleElement *list.Element

	// lock guards these.
	lock  chan struct{}
	state *task.Task
	// policy is the one that state was last read or committed with; nil if state is only a guess.
	policy     *access.Policy
	unredacted map[wire.WriteID]*task.Unredacted
	changed    chan struct{}

	queueMu sync.Mutex
	queue   []*queuedUpdate
}

// Rule changes a task, or reads it. It may run more than once, so it does no I/O, and what it returns to its
// caller through variables it sets anew each time. It keeps no pointer into the task.
type Rule func(*task.Tx) error

func (t *Handle) acquire(ctx context.Context) error {
	select {
	case t.lock <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *Handle) unlock() { <-t.lock }

// invalidate drops the task from memory, because memory holds something that the database does not.
func (t *Handle) invalidate() { t.state, t.policy = task.New(t.key), nil }

// refresh reads what is new, takes back the unstored changes if any, and reports whether the task or policy changed.
func (t *Handle) refresh(ctx context.Context, known *access.Policy, unstored *task.Changes) (bool, error) {
	e, revision := t.engine, t.state.Revision
	policy, err := e.store.Refresh(ctx, t.state, known, unstored)
	if err != nil {
		t.invalidate()
		return false, err
	}
	if t.policy = policy; policy != known {
		e.policies.Add(t.key.Tenant, policy)
	}
	for id, held := range t.unredacted {
		if w := t.state.Writes[id]; w != nil && w.State != task.Succeeded {
			w.Unredacted = held
		}
	}
	if t.state.Revision != revision {
		t.signal()
	}
	return t.state.Revision != revision || policy != known || unstored != nil, nil
}

func (t *Handle) signal() {
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}

// maxRuns bounds how often a rule is run again because others keep changing its task.
const maxRuns = 100

// Change runs the rule, draws its consequences, commits them and starts their calls. It first trusts what is in
// memory, so the usual change costs one round trip; an answer that commits nothing is checked by a read.
func (t *Handle) Change(ctx context.Context, actor access.Identity, rule Rule) error {
	if err := t.acquire(ctx); err != nil {
		return err
	}
	defer t.unlock()
	return t.change(ctx, actor, rule)
}

func (t *Handle) change(ctx context.Context, actor access.Identity, rule Rule) (err error) {
	defer func() { // a fault in one task must neither end the process nor leave half a change in memory
		if p := recover(); p != nil {
			t.invalidate()
			err = fmt.Errorf("changing task %q failed: %v\n%s", t.key.ID, p, debug.Stack())
		}
	}()
	var taken []task.Claim
	policy := t.engine.policy(t.key.Tenant)
	for run := range maxRuns {
		began := time.Now()
		tx := task.Begin(t.state, t.engine.env(ctx, actor, policy))
		tx.TakenClaims = taken
		if err = rule(tx); err == nil {
			lifecycle.Advance(tx)
		}
		var unstored *task.Changes
		switch {
		case err == nil && !tx.Changed.Empty():
			if err = t.engine.store.Commit(tx); err == nil {
				t.committed(ctx, tx, began)
				return nil
			}
			if claim, ok := errors.AsType[*store.ClaimTakenError](err); ok {
				taken = append(taken, claim.Claim)
			} else if !errors.Is(err, store.ErrStale) {
				t.invalidate()
				return err
			}
			unstored = &tx.Changed
		case !tx.Changed.Empty(): // the rule failed half-way
			t.invalidate()
		}
		if unstored == nil && run > 0 {
			return err
		}
		news, readErr := t.refresh(ctx, policy, unstored)
		if readErr != nil || !news {
			return cmp.Or(readErr, err)
		}
		policy = t.policy
	}
	return fmt.Errorf("%w: task %q is changing too fast", store.ErrUnavailable, t.key.ID)
}

func (t *Handle) committed(ctx context.Context, tx *task.Tx, began time.Time) {
	e := t.engine
	t.policy = tx.Policy
	for _, w := range tx.Changed.Writes {
		if delete(t.unredacted, w.ID); w.Unredacted != nil {
			if t.unredacted == nil {
				t.unredacted = map[wire.WriteID]*task.Unredacted{}
			}
			t.unredacted[w.ID] = w.Unredacted
		}
		if w.CreatedAt.Equal(tx.Now) && (tx.Saga == nil || w.Step == task.Awaiting) {
			e.taskOfWrite.Add(writeKey{tx.Tenant, w.ID}, tx.ID)
		}
		if w.Step == task.ToStart || w.Step == task.ToLookUp {
			e.alarm.set(w.Due.Sub(tx.Now))
		}
	}
	if e.opts.Committed != nil {
		e.opts.Committed(ctx, tx)
	}
	t.signal()
	for _, call := range tx.Changed.Calls {
		e.start(call, began)
	}
}

// View runs a rule that changes nothing, on the task and policy as the database has them now.
func (t *Handle) View(ctx context.Context, actor access.Identity, rule Rule) error {
	_, err := t.inspect(ctx, actor, true, nil, rule)
	return err
}

// inspect runs the rule if ready is nil or says so. Otherwise it returns a channel that closes on the next change.
func (t *Handle) inspect(ctx context.Context, actor access.Identity, fresh bool, ready func(*task.Tx) bool, rule Rule) (<-chan struct{}, error) {
	if err := t.acquire(ctx); err != nil {
		return nil, err
	}
	defer t.unlock()
	if fresh || t.policy == nil {
		if _, err := t.refresh(ctx, t.engine.policy(t.key.Tenant), nil); err != nil {
			return nil, err
		}
	}
	tx := task.Begin(t.state, t.engine.env(ctx, actor, t.policy))
	if ready == nil || ready(tx) {
		return nil, rule(tx)
	}
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	return t.changed, nil
}

// recheck is how often a waiting request looks for another replica's commits.
const recheck = 200 * time.Millisecond

// Await follows a Change or a View. It runs the rule, which changes nothing, as soon as the task is ready or the
// wait is over.
func (t *Handle) Await(ctx context.Context, actor access.Identity, wait time.Duration, ready func(*task.Tx) bool, rule Rule) error {
	end := time.Now().Add(wait)
	var timer *time.Timer
	for fresh := false; ; {
		left := time.Until(end)
		if left <= 0 || t.engine.calls.draining.Load() && fresh {
			ready = nil
		}
		changed, err := t.inspect(ctx, actor, fresh, ready, rule)
		if changed == nil {
			return err
		}
		if timer == nil {
			timer = time.NewTimer(min(left, recheck))
			defer timer.Stop()
		} else {
			timer.Reset(min(left, recheck))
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
