package store

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// byteCache keeps the rows that were used last, up to a total size. They are shared, and never changed.
type byteCache[V any] struct {
	mu           sync.Mutex
	entries      *simplelru.LRU[rowKey, sized[V]]
	bytes, limit int
}

type sized[V any] struct {
	value V
	bytes int
}

func newByteCache[V any](limit int) *byteCache[V] {
	c := &byteCache[V]{limit: limit}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ rowKey, e sized[V]) { c.bytes -= e.bytes }) // it fails only for a size below 1
	return c
}

func (c *byteCache[V]) get(key rowKey) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.entries.Get(key)
	return e.value, ok
}

func (c *byteCache[V]) add(key rowKey, value V, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, sized[V]{value, bytes})
	for c.bytes += bytes; c.bytes > c.limit && c.entries.Len() > 1; {
		c.entries.RemoveOldest()
	}
}

func (c *byteCache[V]) purge() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Purge()
}
