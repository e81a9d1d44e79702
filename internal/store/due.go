package store

import (
	"context"
	"time"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Due is what has fallen due in one task.
type Due struct {
	Writes   []wire.WriteID
	Handoffs []task.HandoffID
}

// claimHold is how long other replicas leave claimed work alone. It only spares them the effort: a step counts
// when its commit does.
const claimHold = 2 * time.Second

const claimSQL = `
WITH w AS (
    UPDATE writes SET due = $2 WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM writes WHERE due <= $1 AND system <> ALL ($4) ORDER BY due LIMIT $3 FOR UPDATE SKIP LOCKED))
    RETURNING tenant, task, id),
h AS (
    UPDATE handoffs SET due = $2 WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM handoffs WHERE due <= $1 AND system <> ALL ($4) ORDER BY due LIMIT $3 FOR UPDATE SKIP LOCKED))
    RETURNING tenant, task, id),
t AS (
    UPDATE tasks SET due = $2 WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM tasks WHERE due <= $1 ORDER BY due LIMIT $3 FOR UPDATE SKIP LOCKED))
    RETURNING tenant, id)
SELECT tenant, task, id, '' FROM w
UNION ALL SELECT tenant, task, '', id FROM h
UNION ALL SELECT tenant, id, '', '' FROM t`

// Claim takes up to limit each of the writes, handoffs and tasks that are due, except in the crowded systems.
// It reports whether there may be more.
func (s *Store) Claim(ctx context.Context, limit int, crowded []wire.SystemName) (due map[task.Key]*Due, more bool, err error) {
	due = map[task.Key]*Due{}
	var tenant, id string
	var write wire.WriteID
	var handoff task.HandoffID
	now, n := s.Now(), 0
	err = s.query(ctx, claimSQL, []any{now, now.Add(claimHold), limit, strs(crowded)}, []any{&tenant, &id, &write, &handoff}, func() error {
		key := keyOf(tenant, id)
		if n++; due[key] == nil {
			due[key] = &Due{}
		}
		if write != "" {
			due[key].Writes = append(due[key].Writes, write)
		}
		if handoff != "" {
			due[key].Handoffs = append(due[key].Handoffs, handoff)
		}
		return nil
	})
	return due, n >= limit, err
}
