package engine

import (
	"testing"
	"testing/synctest"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// These tests use a fake clock, which stands still during network I/O. So Await reads the task again only when
// nothing else can happen.

// awaitSecondAction returns once an Await is blocked. The function that it returns waits for the actions that the
// query saw.
func awaitSecondAction(t *testing.T, h *Handle) func() []wire.WriteID {
	var actions []wire.WriteID
	done := async(func() error {
		return h.Await(t.Context(), agent, 5*awaitPollInterval,
			func(v task.View) bool { return len(v.Task.Actions) == 2 },
			func(v task.View) error { actions = actionsOf(v.Task); return nil })
	})
	synctest.Wait()
	return func() []wire.WriteID {
		must(t, receive(t, done))
		return actions
	}
}

func TestAwait(t *testing.T) {
	for name, c := range map[string]struct {
		commit func(local, remote *replica) error
		want   []wire.WriteID
		// rechecks is how often Await reads the task again.
		rechecks int64
	}{
		"wakes on a local commit": {
			func(local, _ *replica) error { return local.change("T", announce("b")) }, []wire.WriteID{"a", "b"}, 0,
		},
		"sees another engine's commit": {
			func(_, remote *replica) error { return remote.change("T", announce("b")) }, []wire.WriteID{"a", "b"}, 1,
		},
		"runs the query when the wait is over": {
			func(_, _ *replica) error { return nil }, []wire.WriteID{"a"}, 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			synctest.Test(t, func(t *testing.T) {
				local, remote := f.replica(t), f.replica(t)
				must(t, local.change("T", announce("a")))
				before := local.store.Counts().Reads
				result := awaitSecondAction(t, local.open("T"))

				must(t, c.commit(local, remote))

				wantActions(t, result(), c.want...)
				if n := local.store.Counts().Reads - before; n != c.rechecks {
					t.Errorf("Await read the task %d times, want %d", n, c.rechecks)
				}
			})
		})
	}
}
