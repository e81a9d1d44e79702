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
}

func (l *callCounter) drain() { l.draining.Store(true) }

// add takes slots, or gives them back. It reports that the tenant has just dropped below its limit.
func (l *callCounter) add(call task.Call, slots int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := connectorKey(call.Operation.System)
	c := l.running[key]
	if c == nil {
		c = &calls{byTenant: map[wire.Tenant]int{}}
		l.running[key] = c
	}
	wasFull := c.all >= l.limit
	c.all += slots
	if c.byTenant[call.Task.Tenant] += slots; c.byTenant[call.Task.Tenant] == 0 {
		delete(c.byTenant, call.Task.Tenant)
	}
	return wasFull && !l.full(c, call.Task.Tenant)
}

func (l *callCounter) full(c *calls, tenant wire.Tenant) bool {
	return c != nil && c.all >= l.limit && c.byTenant[tenant] > 0
}

func (l *callCounter) atLimit(tenant wire.Tenant, system *connector.System) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.full(l.running[connectorKey(system)], tenant) || l.draining.Load()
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
