package jobs_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/platform/jobs"
	"example.com/guard/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T) *pgxpool.Pool {
	pool, err := pgxpool.New(t.Context(), pgtest.URL(t))
	must(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func TestAPeriodicJobIsStoredAsEarlierReleasesStoreIt(t *testing.T) {
	t.Parallel()
	pool := connect(t)
	must(t, jobs.Migrate(t.Context(), pool))
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var stored string
	runner := jobs.NewRunner(pool, slog.New(slog.NewTextHandler(t.Output(), nil)))
	runner.AddPeriodic(jobs.Periodic{Name: "retention", Every: time.Hour, Run: func(ctx context.Context) error {
		defer stop()
		return pool.QueryRow(ctx, `select concat_ws(' ', kind, queue, args) from river_job`).Scan(&stored)
	}})
	must(t, runner.Run(ctx))
	if want := `chore chores {"name": "retention"}`; stored != want {
		t.Errorf("stored %q, want %q", stored, want)
	}
}

func TestMigrateWaitsForTheLockOfEarlierReleases(t *testing.T) {
	t.Parallel()
	pool := connect(t)
	_, err := pool.Exec(t.Context(), `select pg_advisory_lock(hashtext('guard.notify.migrate'))`)
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if err := jobs.Migrate(ctx, pool); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v while the lock was held", err)
	}
}

func TestUnusablePeriodicJobsAreRefused(t *testing.T) {
	run := func(context.Context) error { return nil }
	for name, added := range map[string][]jobs.Periodic{
		"no interval": {{Name: "a", Run: run}},
		"no function": {{Name: "a", Every: time.Hour}},
		"same name":   {{Name: "a", Every: time.Hour, Run: run}, {Name: "a", Every: time.Minute, Run: run}},
	} {
		runner := jobs.NewRunner(nil, slog.Default())
		for _, job := range added {
			runner.AddPeriodic(job)
		}
		if err := runner.Run(t.Context()); err == nil || !strings.Contains(err.Error(), `periodic job "a"`) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
