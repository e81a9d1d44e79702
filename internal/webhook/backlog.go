package webhook

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// Backlog counts the notices and deliveries that wait, and says how long ago the oldest delivery was queued.
func Backlog(ctx context.Context, pool *pgxpool.Pool) (waiting int64, oldest time.Duration, err error) {
	err = pool.QueryRow(ctx, `
		select count(*) + (select count(*) from notices), coalesce(now() - min(created_at), '0') from river_job
		where state in ('available', 'retryable', 'running', 'scheduled') and kind = $1`, delivery{}.Kind()).Scan(&waiting, &oldest)
	return waiting, oldest, err
}
