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

// Rule changes a task. It may run more than once, so it does no I/O, and it assigns its caller's variables on
// every run. It keeps no pointer into the task.
type Rule func(*task.Tx) error

// Query reads a task. Like a Rule, it does no I/O and keeps no pointer into the task.
type Query func(task.View) error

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
		tx.Env.TakenClaims = taken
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
	t.policy = tx.Env.Policy
	for _, w := range tx.Changed.Writes {
		if delete(t.unredacted, w.ID); w.Unredacted != nil {
			if t.unredacted == nil {
				t.unredacted = map[wire.WriteID]*task.Unredacted{}
			}
			t.unredacted[w.ID] = w.Unredacted
		}
		if w.CreatedAt.Equal(tx.Env.Now) && (tx.Task.Saga == nil || w.Step == task.Awaiting) {
			e.taskOfWrite.Add(writeKey{tx.Task.Tenant, w.ID}, tx.Task.ID)
		}
		if w.Step == task.ToStart || w.Step == task.ToLookUp {
			e.alarm.set(w.Due.Sub(tx.Env.Now))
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
