package store

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/internal/wire"
	"example.com/guard/migrations"
)

const (
	testTenant = "acme"
	// patience ends a wait for something that must happen. No passing test depends on it.
	patience = 30 * time.Second
)

// past is the time of every change, so work that is due then is overdue.
var past = time.Date(2020, 2, 3, 4, 5, 6, 789_000, time.UTC)

// fixture is a store, with helpers that reach its database directly.
type fixture struct {
	*Store
	t *testing.T
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	return openFixture(t, newDatabase(t))
}

func newDatabase(t *testing.T) string {
	return pgtest.FromTemplate(t, "store", func(ctx context.Context, url string) error {
		pool, err := Connect(ctx, url, 0)
		if err != nil {
			return err
		}
		defer pool.Close()
		_, err = migrations.Up(ctx, pool)
		return err
	})
}

func openFixture(t *testing.T, url string) fixture {
	t.Helper()
	pool, err := Connect(t.Context(), url, 8)
	must(t, err)
	t.Cleanup(pool.Close)
	s, err := Open(t.Context(), pool)
	must(t, err)
	return fixture{s, t}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// begin starts a change that adds a row to every table but handoffs, and the actions.
func begin(t *task.Task, actions ...wire.WriteID) *task.Tx {
	tx := task.Begin(t, &task.Env{Now: past, Policy: &access.Policy{}, Settings: &task.Settings{Notify: true}, NewID: func() string { return "seed" }})
	tx.Open(access.Owner{Subject: "agent"}, "inventory")
	tx.UpdateHeader(func(h *task.Header) { h.UpdatedAt = past })
	tx.Log(nil, task.Event{Type: task.EventActionRecorded})
	tx.Notify(task.EventTaskConcluded, task.NoticeData{}, "team")
	for _, id := range actions {
		addAction(tx, id, "inventory", time.Time{})
	}
	return tx
}

// create starts the first change of a task.
func create(id wire.TaskID, actions ...wire.WriteID) *task.Tx {
	return begin(task.New(task.Key{Tenant: testTenant, ID: id}), actions...)
}

func addAction(tx *task.Tx, id wire.WriteID, system wire.SystemName, due time.Time) *task.Write {
	w := &task.Write{ID: id, System: system, Action: &task.Action{}, Delivery: task.Delivery{Phase: phase.Scheduled, Due: due}}
	tx.AddWrite(w)
	return w
}

func (f fixture) load(id wire.TaskID) *task.Task {
	f.t.Helper()
	t := task.New(task.Key{Tenant: testTenant, ID: id})
	_, err := f.Refresh(f.t.Context(), t, &access.Policy{})
	must(f.t, err)
	return t
}

// column returns the query's one column of text.
func (f fixture) column(sql string) []string {
	f.t.Helper()
	rows, _ := f.pool.Query(f.t.Context(), sql) // CollectRows reports the error
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	must(f.t, err)
	return values
}

// wantColumn compares the query's one column with want, in any order.
func (f fixture) wantColumn(sql string, want ...string) {
	f.t.Helper()
	if got := f.column(sql); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		f.t.Errorf("%s: got %q, want %q", sql, got, want)
	}
}

// lock runs the statement in a transaction that stays open until unlock.
func (f fixture) lock(sql string) (unlock func()) {
	f.t.Helper()
	tx, err := f.pool.Begin(f.t.Context())
	must(f.t, err)
	unlock = func() { _ = tx.Rollback(context.Background()) }
	f.t.Cleanup(unlock)
	_, err = tx.Exec(f.t.Context(), sql)
	must(f.t, err)
	return unlock
}

const blockedBackends = ` FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`

// waitFor checks the condition after every round trip to the database, so it also works with a fake clock.
func (f fixture) waitFor(what string, condition func() bool) {
	f.t.Helper()
	for end := f.databaseTime().Add(patience); !condition(); {
		if f.databaseTime().After(end) {
			f.t.Fatalf("never happened: %s", what)
		}
	}
}

func (f fixture) databaseTime() (now time.Time) {
	must(f.t, f.pool.QueryRow(f.t.Context(), `SELECT clock_timestamp()`).Scan(&now))
	return now
}

func (f fixture) waitUntilBlocked() {
	f.t.Helper()
	f.waitFor("a statement waits for the lock", func() bool { return len(f.column(`SELECT pid::text`+blockedBackends)) > 0 })
}

func (f fixture) waitUntilQueued(n int) {
	f.t.Helper()
	f.waitFor("the changes are queued", func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		return len(f.queue) == n
	})
}

// commitAsync starts a Commit for each change.
func (f fixture) commitAsync(changes ...*task.Tx) (results []chan error) {
	for _, tx := range changes {
		result := make(chan error, 1)
		go func() { result <- f.Commit(tx) }()
		results = append(results, result)
	}
	return results
}

// pauseQueue makes the store behave as if a group were under way, until resume.
func (f fixture) pauseQueue() (resume func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.flushing++
	return func() { go f.drain(f.take()) }
}

// commitAsGroup starts to commit fewer than secondGroup changes as one group.
func (f fixture) commitAsGroup(changes ...*task.Tx) []chan error {
	f.t.Helper()
	defer f.pauseQueue()()
	results := f.commitAsync(changes...)
	f.waitUntilQueued(len(changes))
	return results
}

func (f fixture) result(c chan error) error {
	f.t.Helper()
	select {
	case err := <-c:
		return err
	case <-time.After(patience):
		f.t.Fatal("a commit never ended")
		return nil
	}
}

func (f fixture) wantResults(results []chan error, want ...error) {
	f.t.Helper()
	for i, c := range results {
		if err := f.result(c); !errors.Is(err, want[i]) {
			f.t.Errorf("change %d: got %v, want %v", i, err, want[i])
		}
	}
}

func (f fixture) wantCounts(transitions, commits int64) {
	f.t.Helper()
	if got := f.Counts(); got.Transitions != transitions || got.Commits != commits {
		f.t.Errorf("got %+v, want %d transitions in %d commits", got, transitions, commits)
	}
}
