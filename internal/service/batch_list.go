package service

import (
	"context"
	"slices"

	"example.com/guard/internal/access"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/model"
)

// ListBatches lists, newest first, the batches on an agent's writes that the caller asked for or may read a write of.
func (s *Service) ListBatches(ctx context.Context, caller access.Identity, p model.ListBatchesParams) (model.BatchList, error) {
	out := model.BatchList{Items: []model.ListedBatch{}}
	size, sizeErr := s.pageSize(p.Limit)
	after, cursorErr := parseCursor(p.Cursor)
	if err := firstError(sizeErr, cursorErr, checkName("agent", p.Agent)); err != nil {
		return out, err
	}
	scope, err := s.Scope(ctx, caller, access.Read)
	if err != nil {
		return out, err
	}
	// A cursor names a batch, so a page is filled until it can end on one that the caller sees.
	for page := (store.Page{Tenant: caller.Tenant, After: after, Limit: size + 1}); ; {
		batches, err := s.store.Batches(ctx, access.Subject(p.Agent), page)
		if err != nil {
			return out, s.toRefusal(ctx, caller, err)
		}
		for _, b := range batches {
			page.After = store.Hit{ID: string(b.ID), CreatedAt: b.CreatedAt}
			seen, err := s.listsBatch(ctx, scope, b)
			switch {
			case err != nil:
				return out, s.toRefusal(ctx, caller, err)
			case seen && len(out.Items) == size:
				out.NextCursor = cursorOf(after)
				return out, nil
			case seen:
				after, out.Items = page.After, append(out.Items, model.ListedBatch{
					ID: string(b.ID), Agent: string(b.Agent), Since: b.Since, Until: b.Until, Reason: b.Why, Requester: string(b.Requester.Subject), CreatedAt: b.CreatedAt,
				})
			}
		}
		if len(batches) < page.Limit {
			return out, nil
		}
	}
}

func (s *Service) listsBatch(ctx context.Context, scope access.Scope, b *store.Batch) (_ bool, err error) {
	if b.Retired || b.Requester.Subject == scope.Subject {
		return !b.Retired, nil
	}
	if len(b.Tally.Counts) == 0 { // an earlier release's is counted when it is first read
		if b, err = s.store.Batch(ctx, b.Tenant, b.ID); err == nil {
			err = s.recountChanged(ctx, b)
		}
	}
	return err == nil && slices.ContainsFunc(b.Tally.Counts, func(c task.BatchCount) bool { return c.In(scope) }), err
}
