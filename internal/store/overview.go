package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// CountOpenHandoffs counts the open handoffs that pass each filter, up to limit each.
func (s *Store) CountOpenHandoffs(ctx context.Context, tenant wire.Tenant, scope access.Scope, filters []HandoffFilter, limit int) ([]int, error) {
	q := newSelect(`SELECT '{}'::bigint[]`)
	for _, f := range filters {
		q.add(` || (SELECT count(*) FROM (SELECT FROM handoffs r WHERE tenant = ? AND r.state = 'open'`, string(tenant))
		s.filterHandoffs(q, scope, f)
		q.add(` LIMIT ?) capped)`, limit)
	}
	var counts []int
	err := s.read(ctx, q.sql, q.planned(), []any{&counts}, nil)
	return counts, err
}

// planned returns the arguments of a statement that is planned afresh, because its best index depends on them.
func (q *selection) planned() []any { return append([]any{pgx.QueryExecModeCacheDescribe}, q.args...) }

// Cell is one count of a table.
type Cell[Row, Column any] struct {
	Row    Row
	Column Column
	Count  int
}

func cells[Row, Column any](ctx context.Context, s *Store, q *selection) (all []Cell[Row, Column], err error) {
	var c Cell[Row, Column]
	err = s.read(ctx, q.sql, q.planned(), []any{&c.Row, &c.Column, &c.Count}, func() error {
		all = append(all, c)
		return nil
	})
	return all, err
}

// UndosBySpan counts, up to limit each, the intents in each state that were made between neighbouring edges.
// Rows count from 0.
func (s *Store) UndosBySpan(ctx context.Context, tenant wire.Tenant, scope access.Scope, edges []time.Time, limit int) ([]Cell[int, task.State], error) {
	q := newSelect(`SELECT span.n - 1, wanted.state, counted.n
FROM unnest(?::timestamptz[], ?::timestamptz[]) WITH ORDINALITY span (since, until, n), unnest(?::text[]) wanted (state), LATERAL (
    SELECT count(*) AS n FROM (SELECT FROM writes r
    WHERE tenant = ? AND kind = 'intent' AND r.state = wanted.state AND created_at >= span.since AND created_at < span.until`,
		edges[:len(edges)-1], edges[1:], writeStates, string(tenant))
	q.within(scope, scopedWrites)
	q.add(` ORDER BY created_at LIMIT ?) capped) counted WHERE counted.n > 0`, limit)
	return cells[int, task.State](ctx, s, q)
}

// OpenByOwner counts each team's open handoffs by age. The column is how many of the rising edges had passed
// when the handoff opened.
func (s *Store) OpenByOwner(ctx context.Context, tenant wire.Tenant, scope access.Scope, edges []time.Time) ([]Cell[wire.Team, int], error) {
	q := newSelect(`SELECT owner, width_bucket(created_at, ?::timestamptz[]), count(*) FROM handoffs r WHERE tenant = ? AND state = 'open'`, edges, string(tenant))
	q.within(scope, scopedHandoffs)
	q.add(` GROUP BY 1, 2`)
	return cells[wire.Team, int](ctx, s, q)
}

// HandoffsBySystem counts the newest handoffs since a time that are about one system: at most limit open ones, and
// as many closed.
func (s *Store) HandoffsBySystem(ctx context.Context, tenant wire.Tenant, scope access.Scope, since time.Time, limit int) ([]Cell[wire.SystemName, task.HandoffKind], error) {
	q := newSelect(`SELECT system, kind, count(*) FROM unnest('{open,closed}'::text[]) wanted (state), LATERAL (
    SELECT system, kind FROM handoffs r WHERE tenant = ? AND r.state = wanted.state AND created_at >= ? AND system <> ''`, string(tenant), since)
	q.within(scope, scopedHandoffs)
	q.add(` ORDER BY created_at DESC LIMIT ?) newest GROUP BY 1, 2`, limit)
	return cells[wire.SystemName, task.HandoffKind](ctx, s, q)
}
