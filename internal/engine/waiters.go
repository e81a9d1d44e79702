package engine

import (
	"maps"
	"slices"
	"sync"
	"time"

	"example.com/guard/internal/task"
)

// awaitPollInterval is how often the waiting requests' tasks are checked for another replica's commits.
const awaitPollInterval = 200 * time.Millisecond

// waiter is a request that waits for its task to leave a revision.
type waiter struct {
	key      task.Key
	revision int64
	// changed closes on this replica's next commit, and moved when the task must be read again.
	changed <-chan struct{}
	moved   chan struct{}
}

// waiters share one query, so that thousands who wait on a hung system cost the database little.
type waiters struct {
	mu      sync.Mutex
	all     map[*waiter]bool
	polling bool
}

func (e *Engine) addWaiter(w *waiter) {
	e.waiters.mu.Lock()
	defer e.waiters.mu.Unlock()
	if e.waiters.all[w] = true; !e.waiters.polling {
		e.waiters.polling = true
		time.AfterFunc(awaitPollInterval, e.pollWaiters)
	}
}

func (e *Engine) removeWaiter(w *waiter) {
	e.waiters.mu.Lock()
	defer e.waiters.mu.Unlock()
	delete(e.waiters.all, w)
}

func (e *Engine) pollWaiters() {
	e.waiters.mu.Lock()
	all := slices.Collect(maps.Keys(e.waiters.all))
	e.waiters.polling = len(all) > 0
	e.waiters.mu.Unlock()
	if len(all) == 0 {
		return
	}
	keys := make([]task.Key, len(all))
	for i, w := range all {
		keys[i] = w.key
	}
	revisions, err := e.store.Revisions(e.hardStop, keys)
	for _, w := range all {
		if err != nil || revisions[w.key] != w.revision || e.calls.draining.Load() { // its own read reports the error
			e.removeWaiter(w)
			close(w.moved)
		}
	}
	time.AfterFunc(awaitPollInterval, e.pollWaiters)
}
