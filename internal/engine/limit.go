package engine

import (
	"sync"
	"sync/atomic"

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
}

func (l *callCounter) drain() { l.draining.Store(true) }

// slots are some of a connector's, taken for a tenant.
type slots struct {
	connector task.SystemKey
	tenant    wire.Tenant
	n         int
}

func slotsOf(call task.Call) slots {
	return slots{connectorKey(call.Operation.System), call.Task.Tenant, call.Slots}
}

// reserve takes the slots unless the tenant is at its limit.
func (l *callCounter) reserve(s slots) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.full(l.running[s.connector], s.tenant) || l.draining.Load() {
		return false
	}
	l.add(s, +1)
	return true
}

// take takes the slots whatever the limit, for a call that has been recorded.
func (l *callCounter) take(s slots) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.add(s, +1)
}

// release reports that the tenant has just dropped below its limit.
func (l *callCounter) release(s slots) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	c := l.running[s.connector]
	wasFull := l.full(c, s.tenant)
	l.add(s, -1)
	return wasFull && !l.full(c, s.tenant)
}

func (l *callCounter) add(s slots, sign int) {
	c := l.running[s.connector]
	if c == nil {
		c = &calls{byTenant: map[wire.Tenant]int{}}
		l.running[s.connector] = c
	}
	c.all += sign * s.n
	if c.byTenant[s.tenant] += sign * s.n; c.byTenant[s.tenant] == 0 {
		delete(c.byTenant, s.tenant)
	}
}

func (l *callCounter) full(c *calls, tenant wire.Tenant) bool {
	return c != nil && c.all >= l.limit && c.byTenant[tenant] > 0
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
