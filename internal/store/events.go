package store

import (
	"context"
	"math"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// auditSQL ends a statement whose first part, `stored`, gives a row if it took effect. It adds an event that belongs to
// no task, from $1 to $3.
const auditSQL = `
INSERT INTO events (tenant, position, seq, task, task_owner, systems, at, body)
SELECT $1, ` + positionSQL + `, 0, '', '', '{}', $2, $3 FROM stored RETURNING position`

// audited runs a statement that ends with auditSQL, and reports whether it took effect. args are those from $4 on.
func (s *Store) audited(ctx context.Context, sql string, tenant wire.Tenant, e task.Event, args ...any) (stored bool, err error) {
	event := witness{tenant: tenant, at: s.Now()}
	args = append([]any{string(tenant), event.at, text([]task.Event{e})}, args...)
	err = s.addingEvents(ctx, func() error { return s.query(ctx, sql, args, []any{&event.position}, nil) })
	if stored = err == nil && event.position != 0; stored {
		s.rollbacks.committed(event)
	}
	return stored, err
}

// Audit adds an event to the tenant's history that belongs to no task.
func (s *Store) Audit(ctx context.Context, tenant wire.Tenant, e task.Event) error {
	_, err := s.audited(ctx, `WITH stored AS (SELECT)`+auditSQL, tenant, e)
	return err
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
	TaskOwner access.Owner
	Systems   []wire.SystemName
}

// Feed selects events.
type Feed struct {
	Tenant wire.Tenant
	Task   wire.TaskID
	Type   task.EventType
	After  Position
	// OwnerGroups asks for the groups of each task's owner, which costs a lookup a row.
	OwnerGroups bool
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
		q := newSelect(`SELECT position, seq, task, task_owner, CASE WHEN ? THEN `+groupsOfTask+` END, systems, at, body FROM events r WHERE tenant = ?`, f.OwnerGroups, string(f.Tenant))
		q.and(`(position, seq) >= (?, ?) AND position < ?`, from.Commit, from.Row, horizon)
		q.andIf(f.Task != "", `task = ?`, string(f.Task))
		q.andIf(f.Type != "", `strpos(body::text, ?) > 0`, `"type":`+text(f.Type))
		q.add(` ORDER BY position, seq LIMIT ?`, rowsAtOnce)
		var row Entry
		var at time.Time
		var body []byte
		n := 0
		err := s.read(ctx, q.sql, q.args, []any{&from.Commit, &from.Row, &row.Task, &row.TaskOwner.Subject, &row.TaskOwner.Groups, &row.Systems, &at, &body}, func() error {
			var events []task.Event
			if n++; !wanted {
				return nil
			}
			err := unmarshal(body, &events)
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
