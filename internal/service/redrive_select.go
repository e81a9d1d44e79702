package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// selectRedrives finds the handoffs that a bulk redrive is about.
func (s *Service) selectRedrives(ctx context.Context, caller access.Identity, r model.RedriveRequest) (targets []*redriveTarget, next *string, err error) {
	switch {
	case (r.Filter == nil) == (len(r.Handoffs) == 0):
		return nil, nil, refusal.Field("handoffs", "Give either `handoffs` or `filter`.")
	case r.Filter != nil:
		return s.matchingHandoffs(ctx, caller, r)
	case r.Cursor != "":
		return nil, nil, refusal.Field("cursor", "`cursor` goes only with `filter`.")
	case r.Limit != 0:
		return nil, nil, refusal.Field("limit", "`limit` goes only with `filter`.")
	}
	targets, err = s.namedHandoffs(ctx, caller, r.Handoffs)
	return targets, nil, err
}

func (s *Service) namedHandoffs(ctx context.Context, caller access.Identity, refs []model.HandoffRef) ([]*redriveTarget, error) {
	targets, named := make([]*redriveTarget, len(refs)), map[string]bool{}
	for i, ref := range refs {
		field := fmt.Sprintf("handoffs[%d].id", i)
		if err := checkName(field, ref.ID); err != nil {
			return nil, err
		}
		if named[ref.ID] {
			return nil, refusal.Field(field, "Handoff %q is named twice.", ref.ID)
		}
		targets[i], named[ref.ID] = &redriveTarget{Redrive: Redrive{Handoff: task.HandoffID(ref.ID)}, etag: ref.Etag}, true
	}
	if _, err := s.policy(ctx, caller); err != nil {
		return nil, err
	}
	for _, target := range targets {
		var err error
		if target.inTask, err = s.store.TaskOfHandoff(ctx, caller.Tenant, target.Handoff); err != nil {
			return nil, s.toRefusal(ctx, caller, err)
		}
		if target.inTask == "" {
			target.refuse(refusal.Missing("handoff", target.Handoff))
			target.audit = true
		}
	}
	return targets, nil
}

func (s *Service) matchingHandoffs(ctx context.Context, caller access.Identity, r model.RedriveRequest) (targets []*redriveTarget, next *string, err error) {
	f := r.Filter
	size, sizeErr := s.pageSize(r.Limit)
	after, startErr := s.redriveStart(f.Until, r.Cursor)
	filter, filterErr := handoffFilter(model.ListHandoffsParams{Kind: f.Kind, Owner: f.Owner, System: f.System})
	if err := firstError(sizeErr, startErr, filterErr, checkName("task", f.Task)); err != nil {
		return nil, nil, err
	}
	scope, err := s.Scope(ctx, caller, access.Read)
	if err != nil || len(scope.Own) == 0 {
		return nil, nil, err
	}
	kinds := []task.HandoffKind{task.KindFailed, task.KindDenied, task.KindUnknown}
	if filter.Kind != "" {
		kinds = []task.HandoffKind{filter.Kind}
	}
	page := store.Page{Tenant: caller.Tenant, Scope: scope, Task: wire.TaskID(f.Task), State: string(model.HandoffStateOpen), After: after, Limit: size + 1}
	var hits []store.Hit
	for _, filter.Kind = range kinds {
		ofKind, err := s.store.Handoffs(ctx, filter, page)
		if err != nil {
			return nil, nil, s.toRefusal(ctx, caller, err)
		}
		hits = append(hits, ofKind...)
	}
	slices.SortFunc(hits, func(a, b store.Hit) int { return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(b.ID, a.ID)) })
	if len(hits) > size {
		hits, next = hits[:size], cursorOf(hits[size-1])
	}
	for _, hit := range hits {
		targets = append(targets, &redriveTarget{Redrive: Redrive{Handoff: task.HandoffID(hit.ID)}, inTask: hit.Task})
	}
	return targets, next, nil
}

// redriveStart returns the place in the list after which a page starts: its cursor, but never later than until.
func (s *Service) redriveStart(until time.Time, cursor string) (store.Hit, error) {
	if now := s.store.Now(); until.After(now) {
		return store.Hit{}, refusal.Field("filter.until", "`until` is in the future: the guard's time is %s.", now.Format(time.RFC3339Nano)).
			Try("Give the newest `created_at` of the handoffs that you reviewed.")
	}
	after, err := parseCursor(cursor)
	if err != nil || cursor != "" && !after.CreatedAt.After(until) {
		return after, err
	}
	const beforeAnyID = "0"
	return store.Hit{ID: beforeAnyID, CreatedAt: until.Truncate(time.Microsecond).Add(time.Microsecond)}, nil
}
