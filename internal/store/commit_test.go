package store

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

func TestChangesThatArriveDuringACommitShareTheNextStatement(t *testing.T) {
	t.Parallel()
	url := newDatabase(t)
	// The fake clock stands still during network I/O, so the first commit never counts as stalled.
	synctest.Test(t, func(t *testing.T) {
		f := openFixture(t, url)
		unlock := f.lock(`LOCK tasks`)
		first := f.commitAsync(create("A", "a"))
		f.waitUntilBlocked()

		later := f.commitAsync(create("B", "b"), create("C", "c"), create("D", "d"))
		f.waitUntilQueued(3)
		unlock()

		f.wantResults(append(first, later...), nil, nil, nil, nil)
		f.wantCounts(4, 2)
		f.wantColumn(`SELECT task || id FROM writes`, "Aa", "Bb", "Cc", "Dd")
	})
}

func TestAStaleChangeStoresNothingWhileItsGroupCommits(t *testing.T) {
	for name, overtake := range map[string]func(fixture) error{
		"task": func(f fixture) error { return f.Commit(begin(f.load("B"))) },
		"policy": func(f fixture) error {
			return f.PutPolicy(f.t.Context(), testTenant, &access.Policy{}, task.Event{Type: task.EventGrantPut}, task.Notice{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			must(t, f.Commit(create("B")))
			stale := begin(f.load("B"), "b")
			stale.RememberRequest("key", "digest")
			stale.AddHandoff(&task.Handoff{ID: "h", Owner: "team", NextCheckAt: past, RemindAt: past, CreatedAt: past})
			must(t, overtake(f))
			before, after := create("A", "a"), create("C", "c")
			policy, err := f.Policy(t.Context(), testTenant)
			must(t, err)
			before.Env.Policy, after.Env.Policy = policy, policy
			const rowsOfB = `SELECT t::text FROM tasks t WHERE id = 'B' UNION ALL SELECT e::text FROM events e WHERE task = 'B'
				UNION ALL SELECT n::text FROM notices n WHERE body->'data'->>'task' = 'B'`
			stored, counts, revision := f.column(rowsOfB), f.Counts(), stale.Task.Revision

			results := f.commitAsGroup(before, stale, after)

			f.wantResults(results, nil, ErrStale, nil)
			f.wantCounts(counts.Transitions+3, counts.Commits+1)
			f.wantColumn(rowsOfB, stored...)
			f.wantColumn(`SELECT id FROM writes UNION ALL SELECT id FROM handoffs UNION ALL SELECT key FROM requests`, "a", "c")
			f.wantColumn(`SELECT revision::text FROM tasks WHERE id = 'C'`, fmt.Sprint(after.Task.Revision))
			if stale.Task.Revision != revision {
				t.Errorf("the stale task has revision %d, want %d as before", stale.Task.Revision, revision)
			}
		})
	}
}

func TestARefusedChangeFailsAlone(t *testing.T) {
	keyTaken := func(err error) bool { return errors.Is(err, ErrKeyTaken) }
	for name, c := range map[string]struct {
		take    func(*task.Tx)
		refused func(error) bool
	}{
		"write id":    {func(tx *task.Tx) { addAction(tx, "taken", "inventory", time.Time{}) }, keyTaken},
		"request key": {func(tx *task.Tx) { tx.RememberRequest("taken", "digest") }, keyTaken},
		"claim": {
			func(tx *task.Tx) {
				tx.SetEvidence(addAction(tx, wire.WriteID(tx.Task.ID), "inventory", time.Time{}), task.Evidence{Source: task.Observed}, "claim-1")
			},
			func(err error) bool {
				taken, ok := errors.AsType[*ClaimTakenError](err)
				return ok && taken.Claim == "claim-1"
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			holder, refused := create("holder"), create("C", "c")
			c.take(holder)
			c.take(refused)
			must(t, f.Commit(holder))

			results := f.commitAsGroup(refused, create("A", "a"), create("B", "b"), create("D", "d"))

			if err := f.result(results[0]); !c.refused(err) {
				t.Errorf("got %v, want a refusal of the %s", err, name)
			}
			f.wantResults(results[1:], nil, nil, nil)
			f.wantCounts(5, 6) // holder, ABCD, AB, CD, C, D
			f.wantColumn(`SELECT id FROM tasks`, "holder", "A", "B", "D")
			f.wantColumn(`SELECT id FROM writes WHERE task <> 'holder'`, "a", "b", "d")
		})
	}
}

func TestALargeChangeCommitsByItself(t *testing.T) {
	f := newFixture(t)
	ofSize := func(id wire.TaskID, actions int) *task.Tx {
		tx := create(id)
		for i := range actions {
			addAction(tx, wire.WriteID(fmt.Sprint(id, i)), "inventory", time.Time{})
		}
		return tx
	}
	long := create("long", "text")
	long.UpdateWrite(long.Task.Writes["text"], func(w *task.Write) { w.Reason = strings.Repeat("x", groupBytes) })
	resume := f.pauseQueue()
	smaller := f.commitAsync(ofSize("smaller", groupRows/2))
	f.waitUntilQueued(1)

	large := f.commitAsync(ofSize("large", groupRows), long)

	f.wantResults(large, nil, nil)
	f.wantColumn(`SELECT task || ' ' || count(*) FROM writes GROUP BY task`, fmt.Sprint("large ", groupRows), "long 1")
	resume()
	f.wantResults(smaller, nil)
	f.wantCounts(3, 3)
}

func TestALockedTaskFailsAloneAndThenJoinsNoGroup(t *testing.T) {
	for name, lock := range map[string]string{"its own row": `SELECT FROM tasks WHERE id = 'B' FOR UPDATE`, "a write's row": `SELECT FROM writes FOR UPDATE`} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			must(t, f.Commit(create("B", "b")))
			change := func() *task.Tx {
				tx := begin(f.load("B"))
				tx.UpdateWrite(tx.Task.Writes["b"], func(w *task.Write) { w.Reason = "changed" })
				return tx
			}
			unlock := f.lock(lock)

			f.wantResults(f.commitAsGroup(create("A", "a"), change(), create("C", "c")), nil, ErrLocked, nil)

			resume := f.pauseQueue()
			f.wantResults(f.commitAsync(change()), ErrLocked)
			unlock()
			f.wantResults(f.commitAsync(change()), nil)
			resume()
			f.wantColumn(`SELECT id FROM writes WHERE body::text LIKE '%changed%'`, "b")
		})
	}
}

// unnoticed starts a change that usualCommitSQL can store.
func unnoticed(id wire.TaskID, action wire.WriteID) *task.Tx {
	tx := task.Begin(task.New(task.Key{Tenant: testTenant, ID: id}), create(id).Env)
	tx.Open(access.Owner{Subject: "agent"}, "inventory")
	tx.UpdateHeader(func(h *task.Header) { h.UpdatedAt = past })
	addAction(tx, action, "inventory", time.Time{})
	return tx
}

func TestAStalledGroupDoesNotHoldUpLaterChanges(t *testing.T) {
	f := newFixture(t)
	unlock := f.lock(`LOCK notices`)
	blocked := f.commitAsync(create("A", "a"))
	f.waitUntilBlocked()

	f.wantResults(f.commitAsync(unnoticed("B", "b"), unnoticed("C", "c")), nil, nil)

	f.wantColumn(`SELECT id FROM writes`, "b", "c")
	unlock()
	f.wantResults(blocked, nil)
	f.waitFor("no group is counted as under way", func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		return f.flushing == 0
	})
}

func TestALostConnectionFailsTheWholeGroupWithoutHalving(t *testing.T) {
	f := newFixture(t)
	unlock := f.lock(`LOCK tasks`)
	results := f.commitAsGroup(create("A"), create("B"), create("C"))
	f.waitUntilBlocked()

	f.wantColumn(`SELECT pg_terminate_backend(pid, 30000)::text`+blockedBackends, "true")
	unlock()

	f.wantResults(results, ErrUnavailable, ErrUnavailable, ErrUnavailable)
	f.wantCounts(3, 1)
	f.wantColumn(`SELECT id FROM tasks`)
	must(t, f.Commit(create("A")))
}
