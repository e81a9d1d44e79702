package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/guard/internal/evidence"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// CreateActions records many actions of one task in one commit. Each is then an action like any other.
func (s *Service) CreateActions(ctx context.Context, meta RequestMeta, r model.BulkRequest) (out Started[model.BulkResult], err error) {
	if err := firstError(s.checkKey(meta), s.checkID("task", r.Task), s.checkOrigin(r.Metadata, r.OnBehalfOf)); err != nil {
		return out, err
	}
	requests, err := s.bulkRequests(meta.Key, r)
	if err != nil {
		return out, err
	}
	t := s.open(meta.Caller, wire.TaskID(r.Task))
	defer t.Release()
	err = t.change(ctx, func(tx *task.Tx) (err error) {
		out.Replayed, err = lifecycle.ActInBulk(tx, task.RequestKey(meta.Key), requests)
		return err
	})
	if err != nil {
		return out, err
	}
	ready := func(v task.View) bool {
		return !slices.ContainsFunc(requests, func(r evidence.Request) bool { return !atRest(v, v.Task.Writes[r.ID]) })
	}
	out.Value = model.BulkResult{Task: r.Task, Items: make([]model.Action, len(requests))}
	err = t.awaitWork(ctx, meta.Wait, ready, unlessLost(hasRequest(meta.Key), func(v task.View) (err error) {
		for i := 0; i < len(requests) && err == nil; i++ {
			err = showAction(requests[i].ID, &out.Value.Items[i])(v)
		}
		return err
	}))
	out.Settled = !slices.ContainsFunc(out.Value.Items, func(a model.Action) bool { return task.State(a.State).Live() })
	return out, err
}

func (s *Service) bulkRequests(key string, r model.BulkRequest) ([]evidence.Request, error) {
	requests, taken := make([]evidence.Request, len(r.Actions)), map[string]bool{}
	for i, a := range r.Actions {
		id := cmp.Or(a.ID, fmt.Sprintf("%s-%d", key, i+1))
		if a.OnBehalfOf = cmp.Or(a.OnBehalfOf, r.OnBehalfOf); a.Metadata == nil {
			a.Metadata = r.Metadata
		}
		err := firstError(s.checkID("id", id), s.checkID("step", a.Step), s.checkID("type", a.Type), s.checkOrigin(a.Metadata, a.OnBehalfOf))
		if taken[id] {
			err = refusal.Field("id", "An earlier action of this request has the id %q too.", id)
		}
		if taken[id] = true; err != nil {
			return nil, refusal.Within(err, fmt.Sprintf("actions[%d]", i))
		}
		requests[i] = actionRequest(id, model.ActionRequest{
			Step: a.Step, Type: a.Type, Input: a.Input, Mode: a.Mode, Evidence: a.Evidence, ExpectedVersion: a.ExpectedVersion,
			DependsOn: cmp.Or(a.DependsOn, r.DependsOn), UndoAfter: a.UndoAfter, Metadata: a.Metadata, OnBehalfOf: a.OnBehalfOf,
		})
	}
	return requests, nil
}
