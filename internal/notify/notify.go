// Package notify does the work that may lag behind a commit: it delivers committed notices to
// webhooks and runs periodic chores, both on River.
package notify

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"example.com/guard/internal/platform/config"
)

const (
	workersPerTarget = 4
	jobTimeout       = config.MaxWebhookTimeout + 5*time.Second
	// rescueAfter is how long a delivery that a dead replica had begun waits for another.
	rescueAfter = jobTimeout + 25*time.Second
	// stopGrace lets deliveries in flight finish. One that is cut off is sent again under the same id.
	stopGrace    = 3 * time.Second
	pollInterval = 2 * time.Second
)

// Options say what Run does.
type Options struct {
	Webhooks []config.Webhook
	// PublicURL is the base of console links. Without it, notifications carry none.
	PublicURL string
	Chores    []Chore
	Log       *slog.Logger
}

// Run works until ctx ends, and waits out any database outage. It fails only on unusable options.
func Run(ctx context.Context, pool *pgxpool.Pool, options Options) error {
	log := cmp.Or(options.Log, slog.Default())
	targets, err := newTargets(options.Webhooks)
	if err != nil {
		return err
	}
	chores := append([]Chore{forgetRemovedTargets(pool, targets, log)}, options.Chores...)
	periodic, err := schedule(chores)
	if err != nil {
		return err
	}
	// With a queue each, a target that hangs holds up no other.
	queues := map[string]river.QueueConfig{choreQueue: {MaxWorkers: len(chores)}}
	for _, t := range targets {
		queues[t.queue] = river.QueueConfig{MaxWorkers: workersPerTarget, FetchCooldown: 10 * time.Millisecond}
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, newCourier(targets, options.PublicURL, log))
	river.AddWorker(workers, &choreWorker{chores: chores, log: log})
	client, err := river.NewClient(riverpgxv5.New(pool), &river.Config{
		Queues: queues, Workers: workers, PeriodicJobs: periodic,
		Logger:        slog.New(warningsOnly{log.Handler()}),
		FetchCooldown: 10 * time.Millisecond, FetchPollInterval: pollInterval,
		JobTimeout: jobTimeout, RescueStuckJobsAfter: rescueAfter, SoftStopTimeout: stopGrace,
		CompletedJobRetentionPeriod: time.Hour, CancelledJobRetentionPeriod: keepUndelivered, DiscardedJobRetentionPeriod: keepUndelivered,
	})
	if err != nil {
		return err
	}
	if start(ctx, client, log) {
		drain(ctx, pool, client, targets, log)
		// With the database down, River would go on trying to record results.
		select {
		case <-client.Stopped():
		case <-time.After(2 * stopGrace):
		}
	}
	return nil
}

// start reports false if ctx ended before the database could be reached.
func start(ctx context.Context, client *river.Client[pgx.Tx], log *slog.Logger) bool {
	for first := true; ; first = false {
		err := client.Start(ctx)
		if err == nil {
			return true
		}
		if first && ctx.Err() == nil {
			log.WarnContext(ctx, "notifications and chores wait for the database", "error", err)
		}
		if !pause(ctx, time.Second) {
			return false
		}
	}
}

// pause reports false if ctx ended first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// warningsOnly drops River's running commentary.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

func (h warningsOnly) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warningsOnly{h.Handler.WithAttrs(attrs)}
}

func (h warningsOnly) WithGroup(name string) slog.Handler {
	return warningsOnly{h.Handler.WithGroup(name)}
}
