package webhook

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/platform/jobs"
)

const undeliveredTTL = 7 * 24 * time.Hour

// expireRemovedTargets deletes deliveries whose target is no longer configured, once they are undeliveredTTL overdue.
// Until then, adding the target back resumes them.
func expireRemovedTargets(pool *pgxpool.Pool, targets []*target, log *slog.Logger) jobs.Periodic {
	queues := []string{}
	for _, t := range targets {
		queues = append(queues, t.queue)
	}
	return jobs.Periodic{Name: "forget-removed-webhooks", Every: time.Hour, Run: func(ctx context.Context) error {
		dropped, err := pool.Exec(ctx, `
			delete from river_job
			where kind = $1 and finalized_at is null and queue <> all ($2) and scheduled_at < now() - $3::interval`,
			delivery{}.Kind(), queues, undeliveredTTL)
		if dropped.RowsAffected() > 0 {
			log.WarnContext(ctx, "dropped notifications for webhooks that are no longer configured", "count", dropped.RowsAffected())
		}
		return err
	}}
}
