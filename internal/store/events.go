package store

import (
	"context"
	"encoding/json"
	"math"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// auditSQL adds an event that belongs to no task. $1 to $3 are auditArgs.
const auditSQL = `
INSERT INTO events (tenant, position, seq, task, task_owner, systems, at, body)
SELECT $1, pg_current_xact_id()::text::bigint + shift, 0, '', '', '{}', $2, $3 FROM feed`

func (s *Store) auditArgs(tenant wire.Tenant, e task.Event) []any {
	return []any{string(tenant), s.Now(), text([]task.Event{e})}
}

// Audit adds an event to the tenant's history that belongs to no task.
func (s *Store) Audit(ctx context.Context, tenant wire.Tenant, e task.Event) error {
	return s.query(ctx, auditSQL, s.auditArgs(tenant, e), nil, nil)
}

// Position is an event's place in its tenant's feed. The zero value is before the first.
type Position struct {
	Commit     int64
	Row, Index int
}

// Entry is an event in the feed, with what decides who may read it.
type Entry struct {
	task.Event
	Position  Position
	Task      wire.TaskID
	TaskOwner access.Subject
	Systems   []wire.SystemName
}

// Feed selects events.
type Feed struct {
	Tenant wire.Tenant
	Task   wire.TaskID
	Type   task.EventType
	After  Position
}

// Events calls each with the feed's events, oldest first, until it returns false or there are no more.
// An event that commits late is never behind one that was already given.
func (s *Store) Events(ctx context.Context, f Feed, each func(Entry) bool) error {
	horizon := int64(math.MaxInt64) // one task's commits follow one another, so none can be late
	if f.Task == "" {
		var err error
		if horizon, err = s.horizon(ctx); err != nil {
			return err
		}
	}
	const rowsAtOnce = 200
	for from, full, wanted := f.After, true, true; full && wanted; from.Row, from.Index = from.Row+1, 0 {
		q := newSelect(`SELECT position, seq, task, task_owner, systems, at, body FROM events WHERE tenant = ?`, string(f.Tenant))
		q.and(`(position, seq) >= (?, ?) AND position < ?`, from.Commit, from.Row, horizon)
		q.andIf(f.Task != "", `task = ?`, string(f.Task))
		q.andIf(f.Type != "", `strpos(body::text, ?) > 0`, `"type":`+text(f.Type))
		q.add(` ORDER BY position, seq LIMIT ?`, rowsAtOnce)
		var row Entry
		var at time.Time
		var body []byte
		n := 0
		err := s.read(ctx, q.sql, q.args, []any{&from.Commit, &from.Row, &row.Task, &row.TaskOwner, &row.Systems, &at, &body}, func() error {
			var events []task.Event
			if n++; !wanted {
				return nil
			}
			err := json.Unmarshal(body, &events)
			for i, e := range events {
				row.Event, row.Position = e, Position{from.Commit, from.Row, i + 1}
				row.At = at.UTC()
				given := from.Commit == f.After.Commit && from.Row == f.After.Row && i < f.After.Index
				if wanted && !given && (f.Type == "" || e.Type == f.Type) {
					wanted = each(row)
				}
			}
			return err
		})
		if err != nil {
			return err
		}
		full = n == rowsAtOnce
	}
	return nil
}

// horizon returns the position below which every transaction has ended. It waits a moment for those under
// way, so that a caller sees its own last change.
func (s *Store) horizon(ctx context.Context) (int64, error) {
	const sql = `SELECT pg_snapshot_xmin(s)::text::bigint + shift, pg_snapshot_xmax(s)::text::bigint + shift FROM pg_current_snapshot() s, feed`
	var ended, begun, wanted int64
	for pause := time.Millisecond; ; pause *= 2 {
		if err := s.read(ctx, sql, nil, []any{&ended, &begun}, nil); err != nil {
			return 0, err
		}
		if wanted == 0 {
			wanted = begun
		}
		if ended >= wanted || pause > 256*time.Millisecond {
			return ended, nil
		}
		time.Sleep(pause)
	}
}

// shiftFeed keeps positions rising after a dump was restored into a cluster with lower transaction ids.
func (s *Store) shiftFeed(ctx context.Context) error {
	return s.query(ctx, `
WITH RECURSIVE newest AS (
    (SELECT tenant, position FROM events ORDER BY tenant DESC, position DESC LIMIT 1)
    UNION ALL
    SELECT e.* FROM newest, LATERAL (
        SELECT tenant, position FROM events WHERE tenant < newest.tenant ORDER BY tenant DESC, position DESC LIMIT 1) e),
gap AS (SELECT max(position) + 1 - pg_snapshot_xmax(pg_current_snapshot())::text::bigint AS needed FROM newest)
UPDATE feed SET shift = needed FROM gap WHERE needed > shift`, nil, nil, nil)
}
