package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/demo/inventory"
)

// preparePostgres leaves checkpoints and vacuums to the benchmark, because one that PostgreSQL started by itself would
// fall on whichever server's turn it was. It also gives the new cluster the spare log files that one in service has:
// PostgreSQL would else stop every commit while it makes each file.
func (r *harness) preparePostgres(ctx context.Context) error {
	var durable bool
	if err := r.db.QueryRow(ctx, durableSQL).Scan(&durable); err != nil || !durable {
		return cmp.Or(err, errors.New("PostgreSQL does not sync its commits and log whole pages"))
	}
	const files = 40
	statements := []string{
		"CREATE EXTENSION pg_walinspect", "ALTER SYSTEM SET autovacuum = off", "ALTER SYSTEM SET checkpoint_timeout = '1d'",
		"ALTER SYSTEM SET min_wal_size = '2GB'", "ALTER SYSTEM SET max_wal_size = '64GB'", "SELECT pg_reload_conf()",
	}
	for range files {
		statements = append(statements, "SELECT pg_logical_emit_message(true, 'bench', '')", "SELECT pg_switch_wal()")
	}
	return execAll(ctx, r.db, append(statements, "CHECKPOINT")...)
}

func execAll(ctx context.Context, db *pgx.Conn, statements ...string) error {
	for _, sql := range statements {
		if _, err := db.Exec(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}

const (
	durableSQL = `SELECT current_setting('fsync')::bool AND current_setting('synchronous_commit') = 'on' AND current_setting('full_page_writes')::bool`
	// Commits are counted by transaction ids, which only transactions that write use up.
	positionSQL  = `SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint, (pg_current_wal_flush_lsn() - '0/0')::bigint`
	fullPagesSQL = `SELECT coalesce(sum(fpi_size), 0)::bigint FROM pg_get_wal_stats('0/0'::pg_lsn + $1::bigint, '0/0'::pg_lsn + $2::bigint)`
	unsealedSQL  = `
WITH head AS (SELECT through_position, through_seq FROM seals WHERE tenant = $1 ORDER BY number DESC LIMIT 1),
    last AS (SELECT position, seq FROM events WHERE tenant = $1 ORDER BY position DESC, seq DESC LIMIT 1)
SELECT EXISTS (SELECT FROM last WHERE NOT EXISTS (SELECT FROM head WHERE (through_position, through_seq) >= (position, seq)))`
)

// postgresTime is the processor time of all of PostgreSQL, but for the benchmark's own questions.
func (r *harness) postgresTime(s *server) time.Duration {
	if s.db == nil {
		return 0
	}
	own := []int{int(r.db.PgConn().PID()), int(s.db.PgConn().PID())}
	postmaster, _ := kinOf(own[0])
	if postmaster == 0 {
		return 0
	}
	return familyTime(postmaster, own)
}

// awaitSeals returns once a guard has sealed all its events.
func (s *server) awaitSeals(ctx context.Context) error {
	const patience = 5 * time.Minute
	for end := time.Now().Add(patience); time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		var unsealed bool
		if err := s.db.QueryRow(ctx, unsealedSQL, string(inventory.Tenant)).Scan(&unsealed); err != nil || !unsealed {
			return err
		}
	}
	return errors.New("the history was not sealed")
}
