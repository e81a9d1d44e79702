package service

import (
	"context"
	"time"

	"example.com/guard/internal/intent"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
)

const (
	batchLease = 30 * time.Second
	// batchCheckpointSize is how many parts are started between two saves. A crash repeats them, which is harmless because
	// each has an idempotency key.
	batchCheckpointSize = 100
)

// RunBatches starts the compensations of stored batches until ctx ends. It passes errors to report and continues.
func (s *Service) RunBatches(ctx context.Context, report func(error)) {
	for ctx.Err() == nil {
		b, _ := s.store.ClaimBatch(ctx, min(batchLease, s.cfg.Lease)) // the engine's poll reports a database that is down
		if b != nil {
			err := s.advanceBatch(ctx, b)
			if err == nil {
				continue
			}
			report(err)
		}
		select {
		case <-s.batchAdded:
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
	}
}

func (s *Service) advanceBatch(ctx context.Context, b *task.Batch) error {
	caller := b.Requester.Identity(b.Tenant, s.store.Now(), s.cfg.Auth.GroupsMaxAge)
	for end := min(b.Started+batchCheckpointSize, len(b.Parts)); b.Started < end; b.Started++ {
		part := &b.Parts[b.Started]
		if len(part.Actions) == 0 {
			continue // nobody has seen a preview of it
		}
		key := task.RequestKey("batch\n" + jsonvalue.Digest([]string{string(b.ID), string(part.Task)})) // cannot collide: a caller's key has no line break
		t := s.open(caller, part.Task)
		err := t.change(ctx, func(tx *task.Tx) (err error) {
			if _, done := tx.Task.Requests[key]; done {
				return nil
			}
			ids := part.Actions
			if len(ids) == len(tx.Task.Actions) {
				ids = nil // undo the whole task, which also closes it to new writes
			}
			if err = lifecycle.Readable(tx.View); err == nil {
				part.Refusal, err = intent.Compensate(tx, ids, task.Undo{Requester: b.Requester, Why: b.Why, NeedsResolve: true, ByBatch: true})
			}
			if err == nil {
				tx.RememberRequest(key, "")
			}
			return err
		})
		t.Release()
		if refused := refusal.As(err); refused != nil && refused.Kind != refusal.Unavailable {
			part.Refusal = refused.Detail
		} else if err != nil {
			return err
		}
	}
	return s.store.SaveBatch(ctx, b)
}
