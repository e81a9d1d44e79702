package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Snapshot is one tenant as it was at one instant. It streams, holding one task at a time, and locks no row.
type Snapshot struct {
	Tenant wire.Tenant
	At     time.Time
	tx     pgx.Tx
}

// ReadSnapshot calls read with a snapshot of the tenant. It writes nothing, so a standby can serve it.
func ReadSnapshot(ctx context.Context, pool *pgxpool.Pool, tenant wire.Tenant, read func(*Snapshot) error) error {
	return pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		s := &Snapshot{Tenant: tenant, tx: tx}
		if err := tx.QueryRow(ctx, `SELECT clock_timestamp()`).Scan(&s.At); err != nil {
			return err
		}
		s.At = s.At.UTC()
		return read(s)
	})
}

func (s *Snapshot) each(ctx context.Context, sql string, dest []any, each func() error) error {
	rows, _ := s.tx.Query(ctx, sql, string(s.Tenant)) // ForEachRow reports the error
	_, err := pgx.ForEachRow(rows, dest, each)
	return err
}

// Policy returns the grants and suspensions.
func (s *Snapshot) Policy(ctx context.Context) (policy access.Policy, err error) {
	var body []byte
	err = s.each(ctx, `SELECT body FROM policies WHERE tenant = $1`, []any{&body}, func() error { return decodeAs(policyFormat, body, &policy) })
	return policy, err
}

// allTasksSQL gives each task's writes and handoffs, and then its own row.
const allTasksSQL = `
SELECT t.id, r.* FROM (SELECT id, body FROM tasks WHERE tenant = $1 ORDER BY id) t, LATERAL (
    SELECT 'write' AS kind, body, evidence FROM writes WHERE tenant = $1 AND task = t.id AND state <> 'retired'
    UNION ALL SELECT 'handoff', body, NULL FROM handoffs WHERE tenant = $1 AND task = t.id
    UNION ALL SELECT 'task', t.body, NULL) r
ORDER BY t.id, r.kind = 'task'`

// Tasks calls each with every task, whole, in the order of their ids.
func (s *Snapshot) Tasks(ctx context.Context, each func(*task.Task) error) error {
	var id wire.TaskID
	var kind string
	var body, evidence []byte
	var t *task.Task
	return s.each(ctx, allTasksSQL, []any{&id, &kind, &body, &evidence}, func() error {
		if t == nil || t.ID != id {
			t = task.New(task.Key{Tenant: s.Tenant, ID: id})
		}
		if err := loadRow(t, kind, 0, body, evidence); err != nil || kind != "task" {
			return err
		}
		t.Reindex()
		return each(t)
	})
}

// Batches calls each with every batch.
func (s *Snapshot) Batches(ctx context.Context, each func(*task.Batch) error) error {
	var body []byte
	return s.each(ctx, `SELECT body FROM batches WHERE tenant = $1 ORDER BY id`, []any{&body}, func() error {
		b := &task.Batch{}
		if err := decodeAs(batchFormat, body, b); err != nil {
			return err
		}
		return each(b)
	})
}

// Events calls each with every event, in the order of the feed.
func (s *Snapshot) Events(ctx context.Context, each func(Entry) error) error {
	var row Entry
	var at time.Time
	var body []byte
	const sql = `SELECT position, seq, task, at, body FROM events WHERE tenant = $1 ORDER BY position, seq`
	return s.each(ctx, sql, []any{&row.Position.Commit, &row.Position.Row, &row.Task, &at, &body}, func() error {
		var events []task.Event
		err := json.Unmarshal(body, &events)
		for i := 0; err == nil && i < len(events); i++ {
			row.Event, row.Position.Index = events[i], i+1
			row.At = at.UTC()
			err = each(row)
		}
		return err
	})
}
