package engine

import (
	"sync"
	"sync/atomic"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// callCounter counts the remote calls in flight, by connector, so that a slow system takes only its own share of the
// process. A tenant may always have one, so that it never waits behind another's backlog on a connector that they share.
type callCounter struct {
	limit    int
	draining atomic.Bool

	mu      sync.Mutex
	running map[task.SystemKey]*calls
}

// calls are the slots that one connector's calls take.
type calls struct {
	all      int
	byTenant map[wire.Tenant]int
	forBatch int
	batchQueue
}

func (l *callCounter) drain() { l.draining.Store(true) }

// slots are some of a connector's, taken for a task.
type slots struct {
	system *connector.System
	task   task.Key
	task.Load
}

func slotsOf(call task.Call) slots {
	return slots{call.Operation.System, call.Task, call.Load}
}

// reserve takes the slots unless the tenant is at its limit.
func (l *callCounter) reserve(s slots) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	c := l.callsTo(s.system)
	if s.ForBatch && l.batchRoom(c, s) == 0 {
		c.crowdOut(s)
		return false
	}
	if l.full(c, s.task.Tenant) || l.draining.Load() {
		return false
	}
	if l.add(s, +1); s.ForBatch {
		c.coming = max(0, c.coming-1)
	}
	return true
}

// take takes the slots whatever the limit, for a call that has been recorded.
func (l *callCounter) take(s slots) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.add(s, +1)
}

// release reports that due work which was passed over can now be taken up.
func (l *callCounter) release(s slots) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	c := l.callsTo(s.system)
	wasFull := l.full(c, s.task.Tenant)
	l.add(s, -1)
	l.admitReaders(c)
	return wasFull && !l.full(c, s.task.Tenant) || l.roomForCrowded(c) > 0
}

func (l *callCounter) callsTo(system *connector.System) *calls {
	key := connectorKey(system)
	if l.running[key] == nil {
		l.running[key] = &calls{byTenant: map[wire.Tenant]int{}}
	}
	return l.running[key]
}

func (l *callCounter) add(s slots, sign int) {
	c := l.callsTo(s.system)
	if c.all += sign * s.Slots; s.ForBatch {
		c.forBatch += sign * s.Slots
	}
	if c.byTenant[s.task.Tenant] += sign * s.Slots; c.byTenant[s.task.Tenant] == 0 {
		delete(c.byTenant, s.task.Tenant)
	}
}

func (l *callCounter) full(c *calls, tenant wire.Tenant) bool {
	return c.all >= l.limit && c.byTenant[tenant] > 0
}

func (l *callCounter) systemsAtLimit() (systems []task.SystemKey) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for key, c := range l.running {
		for tenant := range c.byTenant {
			if l.full(c, tenant) {
				systems = append(systems, task.SystemKey{Tenant: tenant, Name: key.Name})
			}
		}
	}
	return systems
}

func (e *Engine) release(s slots) {
	if e.calls.release(s) {
		e.alarm.set(0)
	}
}
