package webhook

import (
	"context"
	"crypto/rand"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"example.com/guard/internal/platform/jobs"
	"example.com/guard/internal/wire"
)

const (
	// drainEvery is the polling interval. NOTIFY is not used, because its global lock would serialise the commits that
	// write notices.
	drainEvery   = 500 * time.Millisecond
	drainBatch   = 200
	drainTimeout = 30 * time.Second
)

const takeNotices = `
with taken as (
	delete from notices
	where id = any (array (select id from notices order by id limit $1 for update skip locked))
	returning id, tenant, type, teams, body
)
select tenant, type, teams, body::text from taken order by id`

// notice is a row of the notices table.
type notice struct {
	Tenant wire.Tenant
	Type   string
	Teams  []wire.Team
	Body   string
}

// drain turns notices into deliveries until ctx ends.
func drain(ctx context.Context, pool *pgxpool.Pool, client *jobs.Client, targets []*target, log *slog.Logger) {
	failing := false
	for {
		taken, err := drainOnce(ctx, pool, client, targets)
		if err != nil && !failing && ctx.Err() == nil {
			log.WarnContext(ctx, "notices cannot be queued for now", "error", err)
		}
		failing = err != nil
		if !failing && taken == drainBatch {
			continue
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(drainEvery):
		}
	}
}

// drainOnce moves a batch in one transaction, so a notice is neither lost nor queued twice.
func drainOnce(ctx context.Context, pool *pgxpool.Pool, client *jobs.Client, targets []*target) (taken int, err error) {
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	var waiting bool
	if err := pool.QueryRow(ctx, `select min(id) is not null from notices`).Scan(&waiting); err != nil || !waiting {
		return 0, err
	}
	err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, takeNotices, drainBatch) // CollectRows reports the error.
		notices, err := pgx.CollectRows(rows, pgx.RowToStructByPos[notice])
		taken = len(notices)
		if deliveries := route(notices, targets); err == nil && len(deliveries) > 0 {
			_, err = client.InsertManyTx(ctx, tx, deliveries)
		}
		return err
	})
	return taken, err
}

func route(notices []notice, targets []*target) (deliveries []river.InsertManyParams) {
	for _, n := range notices {
		for _, t := range targets {
			if t.matches(n) {
				deliveries = append(deliveries, river.InsertManyParams{
					Args:       delivery{ID: "msg_" + rand.Text(), Notice: n.Body},
					InsertOpts: &river.InsertOpts{Queue: t.queue, MaxAttempts: t.Attempts},
				})
			}
		}
	}
	return deliveries
}
