// Package webhook delivers committed notices to the configured targets, at least once each.
//
// A commit writes its notices to a table. drain turns each into one job for every target that wants it, and
// deliveryWorker posts those, with retries. Register puts both on a jobs.Runner.
package webhook

import (
	"context"
	"log/slog"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/jobs"
)

const workersPerTarget = 4

// Options say where notices go.
type Options struct {
	Webhooks []config.Webhook
	// PublicURL is the base of console links. Without it, notifications carry none.
	PublicURL string
	Log       *slog.Logger
}

// Register adds webhook delivery to a runner. Call it even without targets: deliveries to removed ones must expire.
func Register(runner *jobs.Runner, pool *pgxpool.Pool, options Options) error {
	targets, err := newTargets(options.Webhooks)
	if err != nil {
		return err
	}
	jobs.AddWorker(runner, newDeliveryWorker(targets, options.PublicURL, options.Log))
	runner.AddPeriodic(expireRemovedTargets(pool, targets, options.Log))
	for _, t := range targets {
		runner.AddQueue(t.queue, workersPerTarget) // With a queue each, a target that hangs delays no other.
	}
	if len(targets) > 0 { // Otherwise any notices are for a replica that has targets.
		runner.AddProducer(func(ctx context.Context, client *jobs.Client) { drain(ctx, pool, client, targets, options.Log) })
	}
	return nil
}
