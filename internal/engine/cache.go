package engine

import (
	"container/list"
	"sync"

	"example.com/guard/internal/task"
)

// cacheRows bounds the tasks that stay in memory while nobody works on them.
const cacheRows = 16_000

// cache holds one Handle per task in use, and the unconcluded ones used last. It is only an optimisation: every
// commit checks the revision that it rests on.
type cache struct {
	mu      sync.Mutex
	entries map[task.Key]*Handle
	idle    list.List
	rows    int
}

// Open returns the handle of a task, which need not exist. The caller must Release it.
func (e *Engine) Open(key task.Key) *Handle {
	c := &e.tasks
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.entries[key]
	if t == nil {
		t = &Handle{engine: e, key: key, lock: make(chan struct{}, 1), state: task.New(key)}
		c.entries[key] = t
	}
	c.leaveIdle(t)
	t.users++
	return t
}

func (c *cache) leaveIdle(t *Handle) {
	if t.idleElement != nil {
		c.idle.Remove(t.idleElement)
		c.rows, t.idleElement = c.rows-t.rows(), nil
	}
}

// Release ends the use of a handle.
func (t *Handle) Release() {
	c := &t.engine.tasks
	c.mu.Lock()
	defer c.mu.Unlock()
	if t.users--; t.users > 0 {
		return
	}
	// A large task stays even when concluded, because reading it again costs more.
	const large = 200
	if len(t.unredacted) == 0 && (!t.state.Exists() || t.state.State.Concluded() && t.rows() < large) {
		delete(c.entries, t.key)
		return
	}
	t.idleElement, c.rows = c.idle.PushFront(t), c.rows+t.rows()
	for c.rows > cacheRows && c.idle.Len() > 1 {
		oldest, _ := c.idle.Back().Value.(*Handle)
		c.leaveIdle(oldest)
		delete(c.entries, oldest.key)
	}
}

// rows is the size of a task, for the cache's bound.
func (t *Handle) rows() int { return 1 + len(t.state.Writes) + len(t.state.Handoffs) }
