package engine

import (
	"testing"

	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// fillCache adds an idle task that takes that many bytes. It is never stored, because the cache only reads its size.
func fillCache(r *replica, bytes int) {
	h := r.Open(key("filler"))
	defer h.Release()
	h.state.State, h.state.Bytes = task.TaskOpen, bytes-handleBytes
}

// cached reports whether a rule's first run sees the task.
func cached(r *replica, id wire.TaskID) bool {
	r.t.Helper()
	var exists []bool
	must(r.t, r.change(id, func(tx *task.Tx) error { exists = append(exists, tx.Task.Exists()); return nil }))
	return exists[0]
}

func TestTheCacheEvictsTheTaskUsedLongestAgoAndReloadsIt(t *testing.T) {
	f := newFixture(t)
	r := f.replica(t)
	r.open("in-use")
	for _, id := range []wire.TaskID{"in-use", "recent", "old"} {
		must(t, r.change(id, announce(wire.WriteID(id))))
	}
	r.view("recent")

	fillCache(r, idleBytes-3*(handleBytes+f.stored("recent").Bytes)/2) // leaves space for one task with one action

	if !cached(r, "in-use") || !cached(r, "recent") {
		t.Error("a task that is in use, or was used last, was evicted")
	}
	before := r.store.Counts().Reads
	must(t, r.change("old", announce("new")))
	if n := r.store.Counts().Reads - before; n != 1 {
		t.Errorf("the evicted task was read %d times, want 1", n)
	}
	wantActions(t, actionsOf(f.stored("old")), "old", "new")
}

func TestTheCacheDropsAConcludedTask(t *testing.T) {
	f := newFixture(t)
	r := f.replica(t)
	must(t, r.change("T", reserve("a")))
	r.finishCalls()
	if !cached(r, "T") {
		t.Fatal("an open task is not cached")
	}

	must(t, r.change("T", lifecycle.Complete))

	if cached(r, "T") {
		t.Error("a completed task is still cached")
	}
	wantActions(t, r.view("T"), "a")
}
