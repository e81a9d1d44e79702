package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// An event's position is its transaction's id plus the feed's shift. A server that has been promoted, restored or
// replaced may give out lower ids, so the shift holds for one run of one server. On any other it is null, which the
// table refuses, until adoptServer has moved it past every position that a reader can have seen.

const (
	shiftSQL    = `(SELECT shift FROM feed WHERE server_started_at = pg_postmaster_start_time())`
	positionSQL = `pg_current_xact_id()::text::bigint + ` + shiftSQL
)

// adoptSQL starts a server's positions at the time in microseconds, which rises faster than transaction ids do. That
// puts them past those of events that a failover has lost, too.
var adoptSQL = tenantsOf("events") + `
UPDATE feed SET server_started_at = pg_postmaster_start_time(), switched_at = coalesce($2, switched_at), shift = greatest($1::bigint, (
    SELECT max((SELECT max(position) FROM events WHERE tenant = t.tenant)) + 1 FROM tenants t)) - pg_current_xact_id()::text::bigint
WHERE server_started_at IS DISTINCT FROM pg_postmaster_start_time()`

// adoptServer takes a zero switchedAt from a replica that is starting.
func (s *Store) adoptServer(ctx context.Context, switchedAt time.Time) error {
	if err := s.query(ctx, adoptSQL, []any{s.Now().UnixMicro(), nullable(switchedAt)}, nil, nil); err != nil {
		return err
	}
	return s.SyncClock(ctx)
}

// addingEvents runs a statement that adds events, again if the server is a new one.
func (s *Store) addingEvents(ctx context.Context, run func() error) error {
	err := run()
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok && pg.Code == notNullViolation && pg.ColumnName == "position" {
		if err = s.adoptServer(ctx, s.Now()); err == nil {
			return s.addingEvents(ctx, run)
		}
	}
	return err
}

// horizonSQL passes over the transactions that cannot add events, so that one which locks a task holds up no feed.
// A statement locks its tables before it gets a transaction id.
const horizonSQL = `
WITH locks AS (SELECT virtualtransaction, transactionid, database, relation, mode FROM pg_locks WHERE granted)
SELECT coalesce((
    SELECT min(running) FROM pg_snapshot_xip(s) xip, CAST(xip::text AS bigint) running WHERE xip::xid IN (
        SELECT own.transactionid FROM locks own JOIN locks held USING (virtualtransaction)
        WHERE own.mode = 'ExclusiveLock' AND held.relation = 'events'::regclass AND held.mode = 'RowExclusiveLock'
            AND held.database = (SELECT oid FROM pg_database WHERE datname = current_database()))), next) + shift, next + shift
FROM pg_current_snapshot() s, CAST(pg_snapshot_xmax(s)::text AS bigint) next, feed WHERE server_started_at = pg_postmaster_start_time()`

// horizon returns the position below which no event can commit any more. It waits a moment for those under
// way, so that a caller sees its own last change.
func (s *Store) horizon(ctx context.Context) (int64, error) {
	var wanted int64
	for pause := time.Millisecond; ; pause *= 2 {
		var ended, begun int64
		err := s.read(ctx, horizonSQL, nil, []any{&ended, &begun}, nil)
		if err == nil && begun == 0 {
			err = s.adoptServer(ctx, s.Now())
		}
		if err != nil {
			return 0, err
		}
		if wanted == 0 {
			wanted = begun
		}
		if begun > 0 && ended >= wanted || pause > 256*time.Millisecond {
			return ended, nil
		}
		time.Sleep(pause)
	}
}

var newestEventSQL = tenantsOf("events") + `
SELECT max((SELECT at FROM events WHERE tenant = t.tenant AND at < coalesce($1::timestamptz, 'infinity') ORDER BY position DESC LIMIT 1)) FROM tenants t`

// newestEvent returns the time of the last event, or of the last before a time that is not zero. It is zero for none.
func (s *Store) newestEvent(ctx context.Context, before time.Time) (time.Time, error) {
	var at *time.Time
	if err := s.query(ctx, newestEventSQL, []any{nullable(before)}, []any{&at}, nil); err != nil || at == nil {
		return time.Time{}, err
	}
	return at.UTC(), nil
}
