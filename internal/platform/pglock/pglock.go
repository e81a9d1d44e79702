// Package pglock lets replicas take turns to migrate, by PostgreSQL's advisory locks.
package pglock

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/pressly/goose/v3/lock"
)

const (
	retryEvery = 50 * time.Millisecond
	// Earlier releases take one lock for the guard's tables and another for River's. Both are taken together here, because
	// two holders would leave a small pooler no connection to work on.
	schemaLock = lock.DefaultLockID
	riverLock  = "guard.notify.migrate"
)

// With runs work while it holds the locks. It holds them in a transaction, which a pooler keeps on one session, and on a
// connection of its own, which a small pool could not spare.
func With(ctx context.Context, pool *pgxpool.Pool, work func() error) error {
	conn, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	for {
		locked := false
		err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
			// Waiting for the lock, or leaving a portal open, would hold a snapshot that an index built concurrently waits for.
			const sql = `SELECT pg_try_advisory_xact_lock($1) AND pg_try_advisory_xact_lock(hashtext($2)), set_config('idle_in_transaction_session_timeout', '0', true)`
			if err := tx.QueryRow(ctx, sql, pgx.QueryExecModeSimpleProtocol, schemaLock, riverLock).Scan(&locked, nil); err != nil || !locked {
				return err
			}
			return work()
		})
		if err != nil || locked {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(retryEvery):
		}
	}
}
