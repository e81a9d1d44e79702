package store

import (
	"context"
	"errors"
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

// Tasks calls each with every task in the order of their ids, or with why it cannot be read.
func (s *Snapshot) Tasks(ctx context.Context, each func(*task.Task, *UnreadableError) error) error {
	reader, policy := &Store{reader: s.tx, values: newByteCache[whole](cachedValueBytes), fetching: make(chan struct{}, 1), definitions: newDefinitions()}, &access.Policy{}
	for after := ""; ; {
		var ids []wire.TaskID
		const sql = `SELECT ARRAY(SELECT id FROM tasks WHERE tenant = $1 AND id > $2 ORDER BY id LIMIT 1000)`
		if err := s.tx.QueryRow(ctx, sql, string(s.Tenant), after).Scan(&ids); err != nil || len(ids) == 0 {
			return err
		}
		for _, id := range ids {
			t := task.New(task.Key{Tenant: s.Tenant, ID: id})
			err := Guarded(func() error {
				current, err := reader.Refresh(ctx, t, policy)
				if err != nil {
					return err
				}
				policy = current
				return each(t, nil)
			})
			if unreadable, ok := errors.AsType[*UnreadableError](err); ok {
				err = each(t, unreadable)
			}
			if after = string(id); err != nil {
				return err
			}
		}
	}
}

// Events calls each with every event, in the order of the feed.
func (s *Snapshot) Events(ctx context.Context, each func(Entry) error) error {
	return s.History().EachRow(ctx, func(row *EventRow) error {
		err := row.Damage
		for i := 0; err == nil && i < len(row.Events); i++ {
			err = each(row.Entry(i))
		}
		return err
	})
}

// History returns what is sealed, and the seals.
func (s *Snapshot) History() History { return History{tenant: s.Tenant, tx: s.tx} }
