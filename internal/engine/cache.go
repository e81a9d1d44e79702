package engine

import (
	"container/list"
	"sync"

	"example.com/guard/internal/task"
)

// idleBytes bounds each list of the tasks that stay in memory while nobody works on them.
const idleBytes = 32 << 20

type idleList struct {
	list.List
	bytes int
}

// cache holds one Handle per task in use, and the unconcluded ones used last. It is only an optimisation: every
// commit checks the revision that it rests on.
type cache struct {
	mu      sync.Mutex
	entries map[task.Key]*Handle
	// Those with redacted input are apart, so that no number of the others can push out what cannot be read again.
	idle, redacted idleList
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
		t.idleIn.Remove(t.idleElement)
		t.idleIn.bytes, t.idleElement = t.idleIn.bytes-t.idleBytes, nil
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
	if len(t.unredacted) == 0 && (!t.state.Exists() || t.state.State.Concluded() && len(t.state.Writes) < large) {
		delete(c.entries, t.key)
		return
	}
	idle := &c.idle
	t.idleBytes = handleBytes + t.state.Bytes
	for _, u := range t.unredacted {
		if idle, t.idleBytes = &c.redacted, t.idleBytes+len(u.Input); u.Request != nil {
			t.idleBytes += len(u.Request.Body)
		}
	}
	t.idleElement, t.idleIn, idle.bytes = idle.PushFront(t), idle, idle.bytes+t.idleBytes
	for idle.bytes > idleBytes && idle.Len() > 1 {
		oldest, _ := idle.Back().Value.(*Handle)
		c.leaveIdle(oldest)
		delete(c.entries, oldest.key)
	}
}

// handleBytes is about what a handle takes with an empty task.
const handleBytes = 1 << 10
