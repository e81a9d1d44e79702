package webhook

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/platform/jobs"
)

const keepUndelivered = 7 * 24 * time.Hour

// forgetRemovedTargets drops deliveries that no replica has worked on for long, since their target
// left the configuration. Until then, putting the target back resumes them.
func forgetRemovedTargets(pool *pgxpool.Pool, targets []*target, log *slog.Logger) jobs.Periodic {
	queues := []string{}
	for _, t := range targets {
		queues = append(queues, t.queue)
	}
	return jobs.Periodic{Name: "forget-removed-webhooks", Every: time.Hour, Run: func(ctx context.Context) error {
		dropped, err := pool.Exec(ctx, `
			delete from river_job
			where kind = $1 and finalized_at is null and queue <> all ($2) and scheduled_at < now() - $3::interval`,
			delivery{}.Kind(), queues, keepUndelivered)
		if dropped.RowsAffected() > 0 {
			log.WarnContext(ctx, "dropped notifications for webhooks that are no longer configured", "count", dropped.RowsAffected())
		}
		return err
	}}
}
