package store

import (
	"context"
	"time"

	"example.com/guard/internal/task"
)

// Retired counts what retention has removed.
type Retired struct{ Tasks, Batches, AuditEvents int }

// Retire removes the history that has not changed since the cutoff, and keeps its ids. Each page is small and
// commits by itself, so ctx may end at any time; the count is then of what was done.
func (s *Store) Retire(ctx context.Context, cutoff time.Time) (done Retired, err error) {
	if err := s.query(ctx, `UPDATE feed SET retained_since = $1 WHERE retained_since < $1`, []any{cutoff}, nil, nil); err != nil {
		return done, err
	}
	err = s.eachTenant(ctx, "tasks", func(tenant string) error {
		for _, state := range []task.TaskState{task.TaskCompleted, task.TaskCompensated, task.TaskResolved} {
			if err := s.retireTasks(ctx, tenant, state, cutoff, &done); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = s.eachTenant(ctx, "batches", func(tenant string) error { return s.retireBatches(ctx, tenant, cutoff, &done) })
	}
	if err == nil {
		err = s.eachTenant(ctx, "events", func(tenant string) error { return s.dropAudit(ctx, tenant, cutoff, &done) })
	}
	if err == nil {
		err = s.dropCharges(ctx, cutoff)
	}
	return done, err
}

func (s *Store) eachTenant(ctx context.Context, table string, each func(tenant string) error) error {
	var tenants []string
	err := s.query(ctx, tenantsOf(table)+` SELECT array_remove(array_agg(tenant), NULL) FROM tenants`, nil, []any{&tenants}, nil)
	for i := 0; err == nil && i < len(tenants); i++ {
		err = each(tenants[i])
	}
	return err
}

// A page has at most pageTasks, and takes no further task once it has pageWrites.
const (
	pageTasks  = 100
	pageWrites = 1000
)

// oldTasksSQL pages through the tasks that are old enough, and says of each whether anything still waits in it.
const oldTasksSQL = `
SELECT id, created_at, revision, body, w.count,
    w.waiting > 0 OR EXISTS (SELECT FROM handoffs WHERE tenant = $1 AND task = t.id AND state = 'open' OFFSET 0)
FROM (
    SELECT id, created_at, revision, body FROM tasks
    WHERE tenant = $1 AND state = $2 AND created_at < $3 AND updated_at < $3 AND created_at >= $4 AND (created_at, id) > ($4, $5)
        AND NOT EXISTS (SELECT FROM batches WHERE tenant = $1 AND due IS NOT NULL AND tally IS NULL)
        AND NOT EXISTS (SELECT FROM (SELECT tenant, turn FROM batch_parts WHERE task = tasks.id OFFSET 0) p WHERE p.tenant = $1 AND p.turn IN ('waiting', 'taken'))
    ORDER BY created_at, id LIMIT $6) t,
LATERAL (
    SELECT count(*), count(*) FILTER (WHERE due IS NOT NULL OR state IN ('pending', 'unknown', 'held')) AS waiting
    FROM writes WHERE tenant = $1 AND task = t.id) w
ORDER BY created_at, id`

// retiring calls one of the database's functions that remove history, and returns how much went. They check for themselves
// what may go and add the event that says so, because the serving role can delete nothing.
func (s *Store) retiring(ctx context.Context, sql string, args ...any) (n int, err error) {
	err = s.addingEvents(ctx, func() error { return s.query(ctx, sql, args, []any{&n}, nil) })
	return n, err
}

func (s *Store) retireTasks(ctx context.Context, tenant string, state task.TaskState, cutoff time.Time, done *Retired) error {
	for after, more := (Hit{}), true; more; {
		var ids, headers []string
		var revisions []int64
		var row Hit
		var revision int64
		var body []byte
		var writes, taken int
		var waiting bool
		more = false
		err := s.query(ctx, oldTasksSQL, []any{tenant, string(state), cutoff, after.CreatedAt, after.ID, pageTasks},
			[]any{&row.ID, &row.CreatedAt, &revision, &body, &writes, &waiting}, func() error {
				if more = true; taken >= pageWrites {
					return nil
				}
				if after = row; waiting {
					return nil
				}
				var h task.Header
				if decodeAs(taskFormat, body, &h) == nil { // else it is for a newer replica, or for a person
					ids, revisions, headers, taken = append(ids, row.ID), append(revisions, revision), append(headers, encodeAs(taskFormat, tombstone(h))), taken+writes
				}
				return nil
			})
		var n int
		if err == nil && len(ids) > 0 {
			n, err = s.retiring(ctx, `SELECT retire_tasks($1, $2, $3, $4, $5)`, tenant, cutoff, ids, revisions, headers)
		}
		if err != nil {
			return err
		}
		done.Tasks += n
	}
	return nil
}

// tombstone keeps what decides who is told that the task is gone, and the keys that stay used.
func tombstone(h task.Header) task.Header {
	return task.Header{
		Owner: h.Owner, OwnerGroups: h.OwnerGroups, State: h.State, Systems: h.Systems, CreatedAt: h.CreatedAt, ActiveAt: h.ActiveAt, UpdatedAt: h.UpdatedAt,
		Requests: h.Requests, Retired: true,
	}
}

// dropAudit removes the old events that belong to no task.
func (s *Store) dropAudit(ctx context.Context, tenant string, cutoff time.Time, done *Retired) error {
	const page = 1000
	for {
		n, err := s.retiring(ctx, `SELECT retire_audit($1, $2, $3)`, tenant, cutoff, page)
		if done.AuditEvents += n; err != nil || n < page {
			return err
		}
	}
}
