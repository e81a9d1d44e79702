package store

import (
	"context"
	"time"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

const addBatchSQL = `
WITH stored AS (
    INSERT INTO batches (tenant, id, due, body) VALUES ($1, $4, $2, $5) ON CONFLICT DO NOTHING RETURNING true)
` + auditSQL

// AddBatch stores a new batch, due at once, with the event that tells of it. It reports whether the id was free.
func (s *Store) AddBatch(ctx context.Context, b *task.Batch, e task.Event) (added bool, err error) {
	return s.audited(ctx, addBatchSQL, b.Tenant, e, string(b.ID), encodeAs(batchFormat, b))
}

func (s *Store) oneBatch(ctx context.Context, sql string, args ...any) (b *task.Batch, err error) {
	var body []byte
	err = s.query(ctx, sql, args, []any{&body}, func() error { return decodeAs(batchFormat, body, &b) })
	return b, err
}

// Batch returns a batch, or nil.
func (s *Store) Batch(ctx context.Context, tenant wire.Tenant, id task.BatchID) (*task.Batch, error) {
	return s.oneBatch(ctx, `SELECT body FROM batches WHERE tenant = $1 AND id = $2`, string(tenant), string(id))
}

// ClaimBatch leases a batch that has parts to start, or returns nil.
func (s *Store) ClaimBatch(ctx context.Context, lease time.Duration) (*task.Batch, error) {
	now := s.Now()
	return s.oneBatch(ctx, `
UPDATE batches SET due = $2 WHERE (tenant, id) = (SELECT tenant, id FROM batches WHERE due <= $1 ORDER BY due LIMIT 1 FOR UPDATE SKIP LOCKED)
RETURNING body`, now, now.Add(lease))
}

// SaveBatch stores a batch's progress. If it has parts left, it is due again at once.
func (s *Store) SaveBatch(ctx context.Context, b *task.Batch) error {
	var due time.Time
	if b.Started < len(b.Parts) {
		due = s.Now()
	}
	return s.query(ctx, `UPDATE batches SET due = $3, body = $4 WHERE tenant = $1 AND id = $2 AND due IS NOT NULL`,
		[]any{string(b.Tenant), string(b.ID), nullable(due), encodeAs(batchFormat, b)}, nil, nil)
}
