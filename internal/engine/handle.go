package engine

import (
	"cmp"
	"container/list"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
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
	idleIn      *idleList
	idleBytes   int

	// lock guards these.
	lock  chan struct{}
	state *task.Task
	// policy is the one that state was last read or committed with; nil if state is only a guess.
	policy     *access.Policy
	unredacted map[wire.WriteID]unredacted
	changed    chan struct{}
	// reserved are the slots that the change under way has kept for its calls.
	reserved []slots

	queueMu sync.Mutex
	queue   []*queuedUpdate
}

// unredacted is what this process remembers of a write. After a failover its id may stand for another.
type unredacted struct {
	*task.Unredacted
	digest string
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

// invalidate drops the task from memory, when it is not known how it differs from the database.
func (t *Handle) invalidate() { t.state, t.policy = task.New(t.key), nil }

// refresh reads what is new, and reports whether the task or the policy has changed.
func (t *Handle) refresh(ctx context.Context, known *access.Policy) (changed bool, err error) {
	e, revision := t.engine, t.state.Revision
	policy, err := e.store.Refresh(ctx, t.state, known)
	if err != nil {
		t.invalidate()
		return false, err
	}
	if t.policy = policy; policy != known {
		e.policies.Add(t.key.Tenant, policy)
	}
	for id, u := range t.unredacted {
		t.state.AttachUnredacted(id, u.digest, u.Unredacted)
	}
	if t.state.Revision != revision {
		t.signal()
	}
	return t.state.Revision != revision || policy != known, nil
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
	return t.engine.retry(ctx, func() error {
		if err := t.acquire(ctx); err != nil {
			return err
		}
		defer t.unlock()
		return t.change(ctx, actor, rule)
	})
}

// guarded runs rules on the task. A fault in one must neither end the process nor leave half a change in memory.
func (t *Handle) guarded(rules func() error) (err error) {
	finished := false
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("the rules failed on task %q: %v\n%s", t.key.ID, p, debug.Stack())
		}
		if !finished {
			t.invalidate()
		}
	}()
	return store.Guarded(func() error {
		err := rules()
		finished = true
		return err
	})
}

func (t *Handle) change(ctx context.Context, actor access.Identity, rule Rule) error {
	return t.guarded(func() error { return t.commit(ctx, actor, rule) })
}

func (t *Handle) commit(ctx context.Context, actor access.Identity, rule Rule) (err error) {
	var taken []task.Claim
	var excesses []task.Excess
	policy := t.engine.policy(t.key.Tenant)
	defer t.unreserve()
	defer func() { t.engine.noteExcesses(ctx, t.key, excesses) }()
	for run := range maxRuns {
		t.unreserve()
		began, env := time.Now(), t.engine.env(ctx, actor, policy)
		env.TakenClaims, env.Excesses, env.Reserve = taken, excesses, t.reserve
		tx := task.Begin(t.state, env)
		if err = rule(tx); err == nil {
			err = lifecycle.Finish(tx, func(queries []task.HistoryQuery) (task.Histories, error) {
				return t.engine.store.Histories(context.WithoutCancel(ctx), t.key, queries)
			})
		}
		commits := err == nil && !tx.Changes().Empty()
		if commits {
			err = t.engine.store.Commit(tx)
			excess, overLimit := errors.AsType[*store.ExcessError](err)
			switch claim, claimTaken := errors.AsType[*store.ClaimTakenError](err); {
			case err == nil:
				t.committed(ctx, tx, began)
				return nil
			case claimTaken:
				if err := t.engine.contested(ctx, t.key, claim); err != nil {
					tx.Rollback()
					return err
				}
				taken = append(taken, claim.Claim)
			case overLimit:
				excesses = append(excesses, excess.Excess)
			case errors.Is(err, store.ErrLocked):
				tx.Rollback()
				return err
			case !errors.Is(err, store.ErrStale):
				t.mayHaveCommitted(tx)
				return err
			}
		}
		if tx.Rollback(); !commits && run > 0 {
			return err // the rule has seen a fresh read
		}
		if changed, readErr := t.refresh(ctx, policy); readErr != nil || !changed && !commits {
			return cmp.Or(readErr, err)
		}
		policy = t.policy
	}
	return fmt.Errorf("%w: task %q is changing too fast", store.ErrUnavailable, t.key.ID)
}

func (t *Handle) reserve(system *connector.System, load task.Load) bool {
	s := slots{system, t.key, load}
	if !t.engine.calls.reserve(s) {
		return false
	}
	t.reserved = append(t.reserved, s)
	return true
}

func (t *Handle) unreserve() {
	for _, s := range t.reserved {
		t.engine.release(s)
	}
	t.reserved = t.reserved[:0]
}

// mayHaveCommitted follows a commit whose outcome is not known. If it was stored, a resend will need the redacted
// request that it rendered; if not, the next first send renders its own.
func (t *Handle) mayHaveCommitted(tx *task.Tx) {
	for _, w := range tx.Changes().Writes {
		if _, held := t.unredacted[w.ID]; held && w.Unredacted != nil {
			t.unredacted[w.ID] = unredacted{w.Unredacted, w.Digest}
		}
	}
	t.invalidate()
}

func (t *Handle) committed(ctx context.Context, tx *task.Tx, began time.Time) {
	e := t.engine
	t.policy = tx.Env.Policy
	for _, w := range tx.Changes().Writes {
		if delete(t.unredacted, w.ID); w.Unredacted != nil {
			if t.unredacted == nil {
				t.unredacted = map[wire.WriteID]unredacted{}
			}
			t.unredacted[w.ID] = unredacted{w.Unredacted, w.Digest}
		}
		if w.CreatedAt.Equal(tx.Env.Now) && tx.Task.Saga == nil { // callers rarely name a saga's steps
			e.taskOfWrite.Add(writeKey{tx.Task.Tenant, w.ID}, tx.Task.ID)
		}
		if !w.Due.IsZero() {
			e.alarm.set(w.Due.Sub(tx.Env.Now))
		}
	}
	if e.opts.Committed != nil {
		e.opts.Committed(ctx, tx)
	}
	t.signal()
	for _, call := range tx.Changes().Calls {
		e.start(call, began)
	}
	if settled := tx.Changes().Settled; len(settled) > 0 {
		inBatch := slices.ContainsFunc(tx.Changes().Writes, func(w *task.Write) bool { return w.Intent != nil && w.Intent.ByBatch })
		e.workers.run(func() {
			// An undo that was being queued at this very moment is missed, and in a long chain that happens.
			if e.nudge(t.key.Tenant, settled); inBatch && sleep(e.hardStop, pollEvery) {
				e.nudge(t.key.Tenant, settled)
			}
		})
	}
}
