package service

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// A batch takes its next task whenever the undos under way would not fill its share of the system's slots. An undo that is
// queued behind another task's takes no slot, so it does not count, and the task that it waits for is taken next. Nothing
// then waits for a task that cannot get in.
const (
	// followedActions bounds the memory of the tasks that a batch has under way.
	followedActions = 10_000
	// openPerSlot bounds the tasks that have begun and wait for others, which a pause could no longer hold back.
	openPerSlot = 8
	// stepGap lets a burst of endings share one commit, and lookEvery is how often the database is asked what has moved.
	stepGap   = 4 * time.Millisecond
	lookEvery = 100 * time.Millisecond
)

// batchRun is one replica's turn at a batch.
type batchRun struct {
	*Service
	job   *store.Job
	batch *store.Batch
	// line has the next parts, and lineEnd is the number of the last that was read in order.
	line    []store.Part
	lineEnd int
	// awaited are the parts that some undo waits for.
	awaited   []store.Part
	followers sync.WaitGroup
	changed   chan struct{}

	mu        sync.Mutex
	following map[int]*follower
}

// follower is the state of one part that is under way.
type follower struct {
	actions, calls int
	// ended is the part once it needs no slot. It is stored by the next step.
	ended *store.Part
	err   error
}

// runBatch asks for a batch's undos until there are no more, or it is paused or stopped.
func (s *Service) runBatch(ctx context.Context, job *store.Job) error {
	b, err := s.store.Batch(ctx, job.Tenant, task.BatchID(job.ID))
	if err != nil {
		return err
	}
	r := &batchRun{Service: s, job: job, batch: b, changed: make(chan struct{}, 1), following: map[int]*follower{}}
	defer r.followers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for looked := (time.Time{}); ; time.Sleep(stepGap) {
		if time.Since(looked) >= lookEvery {
			if looked, err = time.Now(), r.look(ctx); err != nil {
				return err
			}
		}
		if more, err := r.step(ctx); err != nil || !more {
			if err == nil && b.Control == task.BatchStopped {
				err = s.stopParts(ctx, b)
			}
			return err
		}
		select {
		case <-r.changed:
		case <-time.After(lookEvery):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// look follows the parts that have gone on by themselves, or that another replica took, and finds those that are waited for.
func (r *batchRun) look(ctx context.Context) error {
	ns, err := r.store.BegunParts(ctx, r.batch)
	if err != nil {
		return err
	}
	r.mu.Lock()
	ns = slices.DeleteFunc(ns, func(n int) bool { return r.following[n] != nil })
	r.mu.Unlock()
	begun, err := r.store.Parts(ctx, r.batch, ns[:min(len(ns), partsAtOnce)])
	for _, p := range begun {
		r.start(ctx, p)
	}
	if r.awaited = nil; err != nil || r.batch.Tally.Moving == 0 && len(r.following) == 0 {
		return err
	}
	if ns, _, err = r.store.AwaitedParts(ctx, r.batch); err == nil {
		r.awaited, err = r.store.Parts(ctx, r.batch, ns[:min(len(ns), partsAtOnce)])
	}
	return err
}

// step stores what has ended and takes what there is room for, in one commit. It reports whether there is more to do.
func (r *batchRun) step(ctx context.Context) (more bool, err error) {
	ended, load, err := r.collect()
	if err == nil && len(r.line) == 0 {
		r.line, err = r.store.WaitingParts(ctx, r.batch, store.PartPage{After: store.PartCursor{Other: r.lineEnd}, Limit: partsAtOnce, Actions: actionsAtOnce})
		if len(r.line) > 0 {
			r.lineEnd = r.line[len(r.line)-1].N
		}
	}
	if err != nil {
		return false, err
	}
	more = len(r.line) > 0
	next := map[int]store.Part{}
	if r.batch.Control == task.BatchGoesOn {
		r.awaited = r.admit(r.awaited, &load, next, true)
		r.line = r.admit(r.line, &load, next, false)
	}
	ns := slices.Collect(maps.Keys(next))
	if len(ended)+len(ns) > 0 || len(r.following) == 0 {
		if ns, err = r.store.AdvanceBatch(ctx, r.job, r.batch, ended, ns); err != nil {
			return false, err
		}
	}
	for _, n := range slices.Sorted(slices.Values(ns)) {
		p := next[n]
		p.Turn = task.TurnTaken
		r.start(ctx, p)
	}
	return len(r.following) > 0 || more && r.batch.Control == task.BatchGoesOn, nil
}

// load is what a batch has under way.
type load struct{ tasks, actions, calls int }

// collect returns the parts that have ended, which it forgets, and the load of the others.
func (r *batchRun) collect() (ended []store.Part, l load, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for n, f := range r.following {
		switch {
		case f.err != nil:
			return nil, l, f.err
		case f.ended != nil:
			ended = append(ended, *f.ended)
			delete(r.following, n)
		default:
			l = load{l.tasks + 1, l.actions + f.actions, l.calls + f.calls}
		}
	}
	return ended, l, nil
}

// admit moves as many of the first parts to next as there is room for, and returns the rest.
func (r *batchRun) admit(parts []store.Part, l *load, next map[int]store.Part, awaited bool) []store.Part {
	for ; len(parts) > 0; parts = parts[1:] {
		p := parts[0]
		share := r.share(p.Tally.Systems)
		tooLarge, tooOpen := l.tasks > 0 && l.actions+len(p.Actions) > followedActions, r.batch.Tally.Moving >= openPerSlot*share
		if l.calls >= share || tooLarge || tooOpen && !awaited {
			break
		}
		next[p.N], *l = p, load{l.tasks + 1, l.actions + len(p.Actions), l.calls + firstCalls(p)}
	}
	return parts
}

// firstCalls guesses high how many calls a part begins with, until it has asked.
func firstCalls(p store.Part) int { return min(len(p.Actions), 8) }

// share returns how many calls the batch may have under way in the most generous of the systems.
func (r *batchRun) share(systems []wire.SystemName) int {
	share := 0
	for _, name := range systems {
		if system, ok := r.engine.Connectors().System(r.batch.Tenant, name); ok {
			share = max(share, r.engine.BatchCalls(system))
		}
	}
	if share == 0 { // a connector is missing, or the part has not been counted yet
		return r.cfg.Limits.SendsPerSystem
	}
	return share
}

func (r *batchRun) start(ctx context.Context, p store.Part) {
	f := &follower{actions: len(p.Actions)}
	if p.Turn == task.TurnTaken {
		f.calls = firstCalls(p)
	}
	r.mu.Lock()
	r.following[p.N] = f
	r.mu.Unlock()
	update := func(change func()) {
		r.mu.Lock()
		defer r.mu.Unlock()
		change()
		select {
		case r.changed <- struct{}{}:
		default:
		}
	}
	b := &r.batch.Batch
	r.followers.Go(func() {
		t := r.open(r.requester(b.Tenant, b.Requester), p.Task)
		defer t.Release()
		last := -1
		err := t.follow(ctx, b, &p, func(calls int) {
			if calls != last {
				last = calls
				update(func() { f.calls = calls })
			}
		})
		update(func() { f.ended, f.err = &p, err })
	})
}

func (s *Service) requester(tenant wire.Tenant, r access.Requester) access.Identity {
	return r.Identity(tenant, s.store.Now(), s.cfg.Auth.GroupsMaxAge)
}
