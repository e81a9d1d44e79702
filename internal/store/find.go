package store

import (
	"context"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// What can be told of a task without loading it.

// TaskOfWrite returns the task that holds the action or intent, or "".
func (s *Store) TaskOfWrite(ctx context.Context, tenant wire.Tenant, id wire.WriteID) (task wire.TaskID, err error) {
	err = s.read(ctx, `SELECT task FROM writes WHERE tenant = $1 AND id = $2`, []any{string(tenant), string(id)}, []any{&task}, nil)
	return task, err
}

// KeyUsed reports that a write or a request has the key.
func (s *Store) KeyUsed(ctx context.Context, tenant wire.Tenant, key string) (used bool, err error) {
	const sql = `SELECT EXISTS (SELECT FROM writes WHERE tenant = $1 AND id = $2) OR EXISTS (SELECT FROM requests WHERE tenant = $1 AND key = $2)`
	err = s.read(ctx, sql, []any{string(tenant), key}, []any{&used}, nil)
	return used, err
}

// TaskOfHandoff returns the task that holds the handoff, or "".
func (s *Store) TaskOfHandoff(ctx context.Context, tenant wire.Tenant, id task.HandoffID) (task wire.TaskID, err error) {
	err = s.read(ctx, `SELECT task FROM handoffs WHERE tenant = $1 AND id = $2`, []any{string(tenant), string(id)}, []any{&task}, nil)
	return task, err
}

// Label is what a task's columns say of it, even if its documents cannot be read.
type Label struct {
	Owner     access.Owner
	Systems   []wire.SystemName
	CreatedAt time.Time
}

// LabelOf returns the task's label, which is zero if it does not exist.
func (s *Store) LabelOf(ctx context.Context, key task.Key) (l Label, err error) {
	err = s.read(ctx, `SELECT owner, owner_groups, systems, created_at FROM tasks WHERE tenant = $1 AND id = $2`, []any{string(key.Tenant), string(key.ID)}, []any{&l.Owner.Subject, &l.Owner.Groups, &l.Systems, &l.CreatedAt}, nil)
	return l, err
}

// Claimant is the action that holds a claim.
type Claimant struct {
	Task   task.Key
	Write  wire.WriteID
	Claim  task.Claim
	Source task.Source
}

// Claimant returns the claim's holder. Its Write is empty if there is none.
func (s *Store) Claimant(ctx context.Context, tenant wire.Tenant, claim task.Claim) (Claimant, error) {
	c := Claimant{Task: task.Key{Tenant: tenant}, Claim: claim}
	const sql = `SELECT task, id, coalesce(source, 'observed') FROM writes WHERE tenant = $1 AND claim = $2` // a retired one has no source, and keeps its claim
	err := s.read(ctx, sql, []any{string(tenant), string(claim)}, []any{&c.Task.ID, &c.Write, &c.Source}, nil)
	return c, err
}

// Headers returns the headers of those of the tasks that have a summary.
func (s *Store) Headers(ctx context.Context, tenant wire.Tenant, ids []wire.TaskID) (map[wire.TaskID]task.Header, error) {
	headers := map[wire.TaskID]task.Header{}
	var id wire.TaskID
	var body []byte
	err := s.read(ctx, `SELECT id, body FROM tasks WHERE tenant = $1 AND id = ANY ($2)`, []any{string(tenant), strs(ids)}, []any{&id, &body}, func() error {
		var h task.Header
		if decodeAs(taskFormat, body, &h) != nil || h.Summary == nil {
			return nil
		}
		if h.Requests = nil; h.Saga != nil { // a page of those could be large
			h.Saga.Definition, h.Saga.Input = nil, nil
		}
		headers[id] = h
		return nil
	})
	return headers, err
}

// Revisions returns those of the tasks that exist.
func (s *Store) Revisions(ctx context.Context, keys []task.Key) (map[task.Key]int64, error) {
	tenants, ids := make([]string, len(keys)), make([]string, len(keys))
	for i, key := range keys {
		tenants[i], ids[i] = string(key.Tenant), string(key.ID)
	}
	const sql = `SELECT k.tenant, k.id, t.revision FROM unnest((SELECT $1::text[]), $2::text[]) k (tenant, id), LATERAL (
    SELECT revision FROM tasks WHERE tenant = k.tenant AND id = k.id OFFSET 0) t`
	revisions := make(map[task.Key]int64, len(keys))
	var key task.Key
	var revision int64
	return revisions, s.query(ctx, sql, []any{tenants, ids}, []any{&key.Tenant, &key.ID, &revision}, func() error {
		revisions[key] = revision
		return nil
	})
}
