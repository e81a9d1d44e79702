package engine

import (
	"strings"
	"testing"

	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// queueResults sends the actions and takes the task's lock, so that their results wait until unlock.
func queueResults(f *fixture, r *replica, h *Handle, actions ...wire.WriteID) {
	f.t.Helper()
	gate := f.inventory.HoldBefore(sends)
	for _, id := range actions {
		must(f.t, r.change(h.key.ID, reserve(id)))
	}
	must(f.t, h.acquire(f.t.Context()))
	gate.Release()
	waitUntilQueued(f.t, h, len(actions))
}

func waitUntilQueued(t *testing.T, h *Handle, n int) {
	t.Helper()
	defer func() {
		if t.Failed() {
			h.unlock() // or the engine could not close
		}
	}()
	waitFor(t, "the updates are queued", func() bool {
		h.queueMu.Lock()
		defer h.queueMu.Unlock()
		return len(h.queue) == n
	})
}

func TestResultsQueuedForOneTaskShareACommit(t *testing.T) {
	f := newFixture(t)
	r := f.replica(t)
	h, actions := r.open("T"), []wire.WriteID{"a", "b", "c"}
	queueResults(f, r, h, actions...)
	before := r.store.Counts().Transitions

	h.unlock()
	r.finishCalls()

	if n := r.store.Counts().Transitions - before; n != 1 {
		t.Errorf("the results took %d commits, want 1", n)
	}
	for _, id := range actions {
		f.wantPhase("T", id, phase.Succeeded)
	}
}

func TestOneBadUpdateDoesNotFailTheOthers(t *testing.T) {
	for want, bad := range map[string]func(*task.Tx){
		"a panic": func(*task.Tx) { panic("a panic") },
		"the key belongs to another request": func(tx *task.Tx) {
			if tx.Task.Exists() {
				tx.RememberRequest("taken", "digest")
			}
		},
	} {
		t.Run(want, func(t *testing.T) {
			f := newFixture(t)
			r := f.replica(t)
			must(t, r.change("U", func(tx *task.Tx) error {
				err := announce("other")(tx)
				tx.RememberRequest("taken", "digest")
				return err
			}))
			h := r.open("T")
			queueResults(f, r, h, "a", "b")
			failed := async(func() error { return h.enqueue(t.Context(), bad) })
			waitUntilQueued(t, h, 3)

			h.unlock()
			r.finishCalls()

			if err := receive(t, failed); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("the bad update got %v, want %q", err, want)
			}
			f.wantPhase("T", "a", phase.Succeeded)
			f.wantPhase("T", "b", phase.Succeeded)
		})
	}
}
