package store

import (
	"context"
	"strings"
	"time"

	connector "example.com/guard/internal/connector"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Due is what has fallen due in one task.
type Due struct {
	Writes   []wire.WriteID
	Handoffs []task.HandoffID
}

// claimDuration is how long other replicas leave claimed work alone. It is only an optimisation: the commit
// that follows checks the task's revision.
const claimDuration = 2 * time.Second

// claimSQL is told what to pass over as `tenant`, or as that with a line break and a system or a task.
const claimSQL = `
WITH w AS (
    UPDATE writes SET due = $2 WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM writes WHERE due <= $1 AND tenant || E'\n' || system <> ALL ($4) AND (due <= $6 OR tenant || E'\n' || system = ANY ($5))
            AND NOT ARRAY[tenant, tenant || E'\n' || task] && $7 AND (holder IS NULL OR holder = ANY ($8) OR due <= $9)
        ORDER BY due LIMIT $3 FOR UPDATE SKIP LOCKED))
    RETURNING tenant, task, id),
h AS (
    UPDATE handoffs SET due = $2 WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM handoffs WHERE due <= $1 AND tenant || E'\n' || system <> ALL ($4) AND NOT ARRAY[tenant, tenant || E'\n' || task] && $7
        ORDER BY due LIMIT $3 FOR UPDATE SKIP LOCKED))
    RETURNING tenant, task, id),
t AS (
    UPDATE tasks SET due = $2 WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM tasks WHERE due <= $1 AND NOT ARRAY[tenant, tenant || E'\n' || id] && $7 ORDER BY due LIMIT $3 FOR UPDATE SKIP LOCKED))
    RETURNING tenant, id)
SELECT tenant, task, id, '' FROM w
UNION ALL SELECT tenant, task, '', id FROM h
UNION ALL SELECT tenant, id, '', '' FROM t`

// ClaimFilter says which due work a replica can take.
type ClaimFilter struct {
	// Limit applies to writes, handoffs and tasks each.
	Limit int
	// AtLimit lists the systems to which the replica can make no further call.
	AtLimit []task.SystemKey
	// Busy lists the tasks that it is still waking. One with no ID stands for all of its tenant's.
	Busy []task.Key
	// Connected lists the systems whose connectors it has. It leaves the writes of other systems to other replicas,
	// unless they fell due before OverdueBefore, which may be zero.
	Connected     []*connector.System
	OverdueBefore time.Time
	// Holders are its names. It leaves a write whose redacted input another holds until that is overdue by HolderPatience.
	Holders        []task.Holder
	HolderPatience time.Duration
}

// Claim takes the writes, handoffs and tasks that are due, and reports whether there may be more.
func (s *Store) Claim(ctx context.Context, f ClaimFilter) (due map[task.Key]*Due, more bool, err error) {
	due = map[task.Key]*Due{}
	var tenant, id string
	var write wire.WriteID
	var handoff task.HandoffID
	connected, atLimit, busy := []string{}, []string{}, []string{}
	for _, system := range f.AtLimit {
		atLimit = append(atLimit, string(system.Tenant)+"\n"+string(system.Name))
	}
	for _, key := range f.Busy {
		busy = append(busy, strings.TrimSuffix(string(key.Tenant)+"\n"+string(key.ID), "\n"))
	}
	for _, system := range f.Connected {
		for _, tenant := range system.Tenants {
			connected = append(connected, string(tenant)+"\n"+string(system.Name))
		}
	}
	now, n := s.Now(), 0
	args := []any{now, now.Add(claimDuration), f.Limit, atLimit, connected, nullable(f.OverdueBefore), busy, strs(f.Holders), now.Add(-f.HolderPatience)}
	err = s.query(ctx, claimSQL, args, []any{&tenant, &id, &write, &handoff}, func() error {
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
	return due, n >= f.Limit, err
}

// Postpone keeps what was claimed in a task from being claimed again for a while.
func (s *Store) Postpone(ctx context.Context, key task.Key, by time.Duration) error {
	now := s.Now()
	return s.query(ctx, `
WITH w AS (UPDATE writes SET due = $4, held = false WHERE ctid = ANY (ARRAY(SELECT ctid FROM writes WHERE tenant = $1 AND task = $2 AND due <= $3 FOR UPDATE SKIP LOCKED))),
h AS (UPDATE handoffs SET due = $4 WHERE ctid = ANY (ARRAY(SELECT ctid FROM handoffs WHERE tenant = $1 AND task = $2 AND due <= $3 FOR UPDATE SKIP LOCKED)))
UPDATE tasks SET due = $4 WHERE ctid = ANY (ARRAY(SELECT ctid FROM tasks WHERE tenant = $1 AND id = $2 AND due <= $3 FOR UPDATE SKIP LOCKED))`,
		[]any{string(key.Tenant), string(key.ID), now.Add(claimDuration), now.Add(by)}, nil, nil)
}
