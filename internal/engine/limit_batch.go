package engine

import (
	"context"
	"slices"
	"time"

	"example.com/guard/internal/conditional"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// A batch's call starts only while a sixteenth of its system's slots would stay free, so other work takes slots from the
// batch as fast as its calls end. The batch keeps a quarter of its share, so that a busy system cannot starve it.
const (
	keptFreeOneIn = 16
	keptOneIn     = 4
)

// BatchCalls returns how many calls to the system this replica's batches and their previews have under way at most.
func (e *Engine) BatchCalls(system *connector.System) int { return e.calls.batchShare(system) }

func (l *callCounter) batchShare(system *connector.System) int {
	limit := l.limit
	if own := system.Limits.Concurrency; own > 0 {
		limit = min(limit, own)
	}
	limit -= max(1, limit/keptFreeOneIn)
	if rate := system.Limits.Rate; rate > 0 { // more would wait for the rate until they time out
		limit = int(min(float64(limit), rate*system.Timeout.Seconds()/2))
	}
	return max(1, limit)
}

// batchRoom returns how many more of a batch's calls may start.
func (l *callCounter) batchRoom(c *calls, s slots) int {
	share := l.batchShare(s.system)
	switch {
	case c.byTenant[s.task.Tenant] == 0:
		return max(1, share-c.all)
	case c.all >= l.limit:
		return 0
	}
	return max(0, share-c.all, max(1, share/keptOneIn)-c.forBatch)
}

// batchQueue is the work of batches that waits for a connector's slots, oldest first.
type batchQueue struct {
	// crowded are the tasks that have left an undo due. The poll passes over them, or it would claim them again and again.
	crowded []slots
	// coming counts those that were left to the poll at comingSince, and have not taken their slot yet.
	coming      int
	comingSince time.Time
	readers     []*reader
}

// reader is a preview's read. Its channel closes once it has its slot.
type reader struct {
	slots
	admitted chan struct{}
}

func (q *batchQueue) crowdOut(s slots) {
	if !slices.ContainsFunc(q.crowded, func(other slots) bool { return other.task == s.task }) {
		q.crowded = append(q.crowded, s)
	}
}

func (l *callCounter) roomForCrowded(c *calls) int {
	if len(c.crowded) == 0 {
		return 0
	}
	return min(len(c.crowded), l.batchRoom(c, c.crowded[0]))
}

// crowdedOut lets the poll have as many of the crowded tasks as there is room for, and returns the rest.
func (l *callCounter) crowdedOut() (tasks []task.Key) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, c := range l.running {
		if time.Since(c.comingSince) > wakePatience { // another replica has had them
			c.coming = 0
			l.admitReaders(c)
		}
		if n := l.roomForCrowded(c); n > 0 {
			c.crowded, c.coming, c.comingSince = slices.Delete(c.crowded, 0, n), n, time.Now()
		}
		for _, s := range c.crowded {
			tasks = append(tasks, s.task)
		}
	}
	return tasks
}

// admitReaders gives previews the slots that no undo waits for.
func (l *callCounter) admitReaders(c *calls) {
	for len(c.readers) > 0 && l.batchRoom(c, c.readers[0].slots) > len(c.crowded)+c.coming {
		l.add(c.readers[0].slots, +1)
		close(c.readers[0].admitted)
		c.readers = slices.Delete(c.readers, 0, 1)
	}
}

// await takes the slots once a batch may have them.
func (l *callCounter) await(ctx context.Context, s slots) error {
	r := &reader{s, make(chan struct{})}
	l.mu.Lock()
	c := l.callsTo(s.system)
	c.readers = append(c.readers, r)
	l.admitReaders(c)
	l.mu.Unlock()
	select {
	case <-r.admitted:
		return nil
	case <-ctx.Done():
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	at := slices.Index(c.readers, r)
	if at < 0 {
		return nil // it was admitted meanwhile
	}
	c.readers = slices.Delete(c.readers, at, at+1)
	return ctx.Err()
}

// throttledReads is how often a preview tries a read that the guard's own limits hold back.
const throttledReads = 5

// ReadForBatch reads a record for a batch's preview, within the batches' share of its system.
func (e *Engine) ReadForBatch(ctx context.Context, key task.Key, op *connector.Operation, vars wire.Vars) (wire.Observation, error) {
	s := slots{op.System, key, task.Load{Slots: 1, ForBatch: true}}
	if err := e.calls.await(ctx, s); err != nil {
		return wire.Observation{}, err
	}
	defer e.release(s)
	for try := 1; ; try++ {
		answer := e.client.Read(conditional.GivingWay(ctx, true), op, vars)
		if !answer.Throttled || try == throttledReads || !sleep(ctx, time.Second) {
			return answer, ctx.Err()
		}
	}
}

// Nudge has the undos that are queued behind the actions look again, now that a batch will not ask for those.
func (e *Engine) Nudge(tenant wire.Tenant, actions []wire.WriteID) { e.nudge(tenant, actions) }
