package store

import (
	"context"
	"time"

	"example.com/guard/internal/task"
)

// Gauges is the work that waits, in all tenants together.
type Gauges struct {
	// Unknown counts the writes in that state; OldestUnknown is how long ago the first of them was recorded, or released
	// if it was held.
	Unknown       int64
	OldestUnknown time.Duration
	// Backlog counts the writes that have work due which no replica has claimed; Lag is the longest that one has been due.
	Backlog int64
	Lag     time.Duration
	Stalled int64
	// Held counts the actions in that state.
	Held int64
	// Handoffs are the open ones.
	Handoffs map[task.HandoffKind]int64
	// Overdue leaves out approvals, which end by themselves.
	Overdue int64
	// DeadWrites and DeadMessages divide the open `failed` handoffs.
	DeadWrites, DeadMessages int64
}

// tenantsOf is the table expression `tenants`. It takes one index probe for each tenant, and ends with a null.
func tenantsOf(table string) string {
	return `WITH RECURSIVE tenants (tenant) AS (
    SELECT min(tenant) FROM ` + table + `
    UNION ALL SELECT (SELECT min(tenant) FROM ` + table + ` WHERE tenant > t.tenant) FROM tenants t WHERE tenant IS NOT NULL)`
}

// gaugesSQL reads only the index ranges of waiting work, so settled history costs it nothing.
// OFFSET 0 keeps each subquery a probe for one tenant.
var gaugesSQL = tenantsOf("tasks") + `
SELECT 'unknown', '', count(*), min(since) FROM tenants t, LATERAL (
    SELECT coalesce(released_at, created_at) AS since FROM writes WHERE tenant = t.tenant AND kind IN ('action', 'intent') AND state = 'unknown' OFFSET 0) w
UNION ALL SELECT 'held', '', count(*), NULL FROM tenants t, LATERAL (
    SELECT FROM writes WHERE tenant = t.tenant AND kind = 'action' AND state = 'held' OFFSET 0) w
UNION ALL SELECT 'backlog', '', count(*), min(due) FROM writes WHERE due <= $1
UNION ALL SELECT 'stalled', '', count(*), NULL FROM tenants t, LATERAL (
    SELECT task FROM writes WHERE tenant = t.tenant AND kind IN ('action', 'intent') AND state = 'pending' AND created_at < $2 AND due IS NOT NULL
        AND (released_at IS NULL OR released_at < $2)
    UNION SELECT id FROM tasks WHERE tenant = t.tenant AND state = 'compensating' AND created_at < $2 AND updated_at < $2) s
UNION ALL SELECT 'handoffs', kind, sum(n)::bigint, NULL FROM tenants t, LATERAL (
    SELECT kind, count(*) AS n FROM handoffs WHERE tenant = t.tenant AND state = 'open' GROUP BY kind) h GROUP BY kind
UNION ALL SELECT 'overdue', '', count(*), NULL FROM handoffs WHERE state = 'open' AND next_check_at <= $1 AND kind <> 'approval'
UNION ALL SELECT 'messages', '', count(*), NULL FROM tenants t, LATERAL (
    SELECT FROM handoffs WHERE tenant = t.tenant AND state = 'open' AND kind = 'failed' AND dead_letter OFFSET 0) h`

// Gauges counts the waiting work. A task is stalled if the guard has been trying one of its writes for longer
// than stalledAfter, or if it is being compensated and has not changed for that long.
func (s *Store) Gauges(ctx context.Context, stalledAfter time.Duration) (Gauges, error) {
	g, now := Gauges{Handoffs: map[task.HandoffKind]int64{}}, s.Now()
	var name string
	var kind task.HandoffKind
	var n int64
	var oldest *time.Time
	err := s.query(ctx, gaugesSQL, []any{now, now.Add(-stalledAfter)}, []any{&name, &kind, &n, &oldest}, func() error {
		var age time.Duration
		if oldest != nil {
			age = max(now.Sub(*oldest), 0)
		}
		switch name {
		case "unknown":
			g.Unknown, g.OldestUnknown = n, age
		case "backlog":
			g.Backlog, g.Lag = n, age
		case "held":
			g.Held = n
		case "stalled":
			g.Stalled = n
		case "handoffs":
			g.Handoffs[kind] = n
		case "overdue":
			g.Overdue = n
		case "messages":
			g.DeadMessages = n
		}
		return nil
	})
	g.DeadWrites = g.Handoffs[task.KindFailed] - g.DeadMessages
	return g, err
}
