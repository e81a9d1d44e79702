package service

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// A batch takes its next task whenever the undos under way would not fill its share of the system's slots. Tasks stand in one
// line for each set of systems, so that a system which is slow or down holds up no other. An undo that is queued behind
// another task's takes no slot, so it does not count, and the task that it waits for is taken next. Nothing then waits for
// a task that cannot get in.
const (
	// followedActions bounds the memory of the tasks that one line has under way.
	followedActions = 10_000
	// openPerSlot bounds the tasks that have begun and wait for others, which a pause could no longer hold back. If none of
	// them ends for stuckAfter, they may be waiting for a person, and no longer count.
	openPerSlot = 8
	stuckAfter  = 3 * time.Second
	// stepGap lets a burst of endings share one commit, and lookEvery is how often the database is asked what has moved.
	stepGap   = 4 * time.Millisecond
	lookEvery = 100 * time.Millisecond
)

// batchRun is one replica's turn at a batch.
type batchRun struct {
	*Service
	job   *store.Job
	batch *store.Batch
	lines []*line
	// moving is how many tasks waited for others at the last step, and stuck how many of those do not count. fewerAt is when
	// their number last fell, or was written off.
	moving, stuck int
	fewerAt       time.Time
	// awaited are the parts that some undo waits for.
	awaited   []store.Part
	followers sync.WaitGroup
	changed   chan struct{}

	mu        sync.Mutex
	following map[int]*follower
}

// line is the waiting parts that call the same systems: the next ones, and the numbers of the rest.
type line struct {
	next []store.Part
	rest []int
}

// systemsOf names a part's line.
func systemsOf(p store.Part) string { return fmt.Sprint(p.Tally.Systems) }

// follower is the state of one part that is under way.
type follower struct {
	systems        string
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
	waiting, err := s.store.WaitingParts(ctx, b)
	if err != nil {
		return err
	}
	r := &batchRun{Service: s, job: job, batch: b, fewerAt: time.Now(), changed: make(chan struct{}, 1), following: map[int]*follower{}}
	for _, ns := range waiting {
		r.lines = append(r.lines, &line{rest: ns})
	}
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
	ended, loads, err := r.collect()
	if err == nil {
		err = r.fillLines(ctx)
	}
	if err != nil {
		return false, err
	}
	more = len(r.lines) > 0
	next := map[int]store.Part{}
	if open := r.countOpen(); r.batch.Control == task.BatchGoesOn {
		r.awaited = r.admit(r.awaited, loads, next, 0)
		for _, l := range r.lines {
			l.next = r.admit(l.next, loads, next, open)
		}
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

// fillLines reads the next parts of each line that has run out, and drops those that have none.
func (r *batchRun) fillLines(ctx context.Context) (err error) {
	for _, l := range r.lines {
		if len(l.next) > 0 || len(l.rest) == 0 {
			continue
		}
		if l.next, err = r.store.FirstParts(ctx, r.batch, l.rest, store.PartPage{Limit: partsAtOnce, Actions: actionsAtOnce}); err != nil {
			return err
		}
		l.rest = l.rest[len(l.next):]
	}
	r.lines = slices.DeleteFunc(r.lines, func(l *line) bool { return len(l.next) == 0 })
	return nil
}

// countOpen returns how many tasks wait for others and are not stuck.
func (r *batchRun) countOpen() int {
	switch now := r.batch.Tally.Moving; {
	case now < r.moving || now == 0:
		r.stuck, r.fewerAt = min(r.stuck, now), time.Now()
	case time.Since(r.fewerAt) > stuckAfter:
		r.stuck, r.fewerAt = now, time.Now()
	}
	r.moving = r.batch.Tally.Moving
	return r.moving - r.stuck
}

// load is what a line has under way.
type load struct{ tasks, actions, calls int }

func (l load) plus(actions, calls int) load {
	return load{l.tasks + 1, l.actions + actions, l.calls + calls}
}

// collect returns the parts that have ended, which it forgets, and the load of the others by their systems.
func (r *batchRun) collect() (ended []store.Part, loads map[string]load, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	loads = map[string]load{}
	for n, f := range r.following {
		switch {
		case f.err != nil:
			return nil, nil, f.err
		case f.ended != nil:
			ended = append(ended, *f.ended)
			delete(r.following, n)
		default:
			loads[f.systems] = loads[f.systems].plus(f.actions, f.calls)
		}
	}
	return ended, loads, nil
}

// admit moves as many of the first parts to next as there is room for, and returns the rest.
func (r *batchRun) admit(parts []store.Part, loads map[string]load, next map[int]store.Part, open int) []store.Part {
	for ; len(parts) > 0; parts = parts[1:] {
		p := parts[0]
		l, share := loads[systemsOf(p)], r.share(p.Tally.Systems)
		if l.calls >= share || l.tasks > 0 && l.actions+len(p.Actions) > followedActions || open >= openPerSlot*share {
			break
		}
		next[p.N], loads[systemsOf(p)] = p, l.plus(len(p.Actions), firstCalls(p))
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
	f := &follower{systems: systemsOf(p), actions: len(p.Actions)}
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
