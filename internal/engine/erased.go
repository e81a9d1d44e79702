package engine

import (
	"context"
	"maps"
	"slices"

	"example.com/guard/internal/task"
)

// dropErased rids this process's memory of what an erasure, here or elsewhere, has removed from the database. No commit or
// answer could rest on such a copy, but it might stay cached for long.
func (e *Engine) dropErased(ctx context.Context) error {
	e.store.DropCaches()
	e.tasks.mu.Lock()
	keys := slices.Collect(maps.Keys(e.tasks.entries))
	e.tasks.mu.Unlock()
	revisions, err := e.store.Revisions(ctx, keys)
	for i := 0; err == nil && i < len(keys); i++ {
		err = e.catchUp(ctx, keys[i], revisions[keys[i]])
	}
	return err
}

func (e *Engine) catchUp(ctx context.Context, key task.Key, revision int64) error {
	t := e.Open(key)
	defer t.Release()
	if err := t.acquire(ctx); err != nil {
		return err
	}
	defer t.unlock()
	if t.state.Revision != revision && (t.state.Revision > 0 || len(t.unredacted) > 0) {
		_, _ = t.refresh(ctx, e.policy(key.Tenant)) // an error drops the task from memory too
	}
	for id := range t.unredacted {
		if w := t.state.Writes[id]; w != nil && w.Erased() {
			delete(t.unredacted, id)
		}
	}
	return nil
}
