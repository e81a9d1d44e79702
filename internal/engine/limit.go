package engine

import (
	"sync"
	"sync/atomic"

	"example.com/guard/internal/wire"
)

// callCounter counts the remote calls in flight, by system, so that a slow one takes only its own share of the process.
type callCounter struct {
	limit    int
	draining atomic.Bool

	mu      sync.Mutex
	running map[wire.SystemName]int
}

func (l *callCounter) drain() { l.draining.Store(true) }

func (l *callCounter) add(system wire.SystemName) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.running[system]++
}

// remove reports that the system has just dropped below its limit.
func (l *callCounter) remove(system wire.SystemName) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.running[system]--
	return l.running[system] == l.limit-1
}

func (l *callCounter) atLimit(system wire.SystemName) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.running[system] >= l.limit || l.draining.Load()
}

func (l *callCounter) systemsAtLimit() []wire.SystemName {
	l.mu.Lock()
	defer l.mu.Unlock()
	var systems []wire.SystemName
	for system, n := range l.running {
		if n >= l.limit {
			systems = append(systems, system)
		}
	}
	return systems
}
