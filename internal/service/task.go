package service

import (
	"context"
	"slices"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/service/view"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

func showTask(out *Started[model.Task]) func(task.View) error {
	return func(v task.View) error {
		err := lifecycle.Readable(v)
		if err == nil {
			out.Value, out.Settled = view.Of(v).Task(), !v.Task.Unsettled() && (!v.Task.SagaRunning() || v.Task.Tally.Approvals == 0)
		}
		return err
	}
}

func taskAtRest(v task.View) bool { return v.Task.AtRest() }

// GetTask returns a task with a result for each action, and what the caller may do with it.
func (s *Service) GetTask(ctx context.Context, caller access.Identity, id string) (out model.Task, err error) {
	if err := checkName("id", id); err != nil {
		return out, err
	}
	t := s.open(caller, wire.TaskID(id))
	defer t.Release()
	err = t.view(ctx, func(v task.View) error {
		err := lifecycle.Readable(v)
		if err == nil {
			out = view.Of(v).TaskWithChoices()
		}
		return err
	})
	return out, err
}

// CompleteTask marks a task's work as final, and waits that long for its held actions.
func (s *Service) CompleteTask(ctx context.Context, caller access.Identity, id string, wait time.Duration) (model.Task, error) {
	var out Started[model.Task]
	if err := checkName("id", id); err != nil {
		return out.Value, err
	}
	t := s.open(caller, wire.TaskID(id))
	defer t.Release()
	err := t.change(ctx, lifecycle.Complete)
	if err == nil {
		err = t.awaitWork(ctx, wait, func(v task.View) bool { return !v.Task.Completing || v.Task.AtRest() }, showTask(&out))
	}
	return out.Value, s.noteEmpty(ctx, caller, id, err)
}

// noteEmpty tells a task in which the caller never wrote from one whose grant it has lost. Both are not found, but only
// the first needs no undo.
func (s *Service) noteEmpty(ctx context.Context, caller access.Identity, id string, err error) error {
	if refused := refusal.As(err); refused != nil && refused.Kind == refusal.NotFound {
		standing, readErr := s.StandingOf(ctx, caller, id)
		refused.Empty = readErr == nil && standing.Empty
	}
	return err
}

// StartSaga starts a saga as a new task.
func (s *Service) StartSaga(ctx context.Context, meta RequestMeta, r model.SagaRequest) (out Started[model.Task], err error) {
	if err := firstError(s.checkKey(meta), s.checkID("task", r.Task), s.checkID("saga", r.Saga), s.checkOrigin(r.Metadata, r.OnBehalfOf)); err != nil {
		return out, err
	}
	def, _ := s.sagas().Get(r.Saga)
	in := canonicalInput(r.Input)
	t := s.open(meta.Caller, wire.TaskID(r.Task))
	defer t.Release()
	err = t.change(ctx, func(tx *task.Tx) (err error) {
		out.Replayed, err = lifecycle.StartSaga(tx, task.RequestKey(meta.Key), r.Saga, def, in, task.Origin{Metadata: r.Metadata, OnBehalfOf: r.OnBehalfOf})
		return err
	})
	if err == nil {
		err = t.awaitWork(ctx, meta.Wait, taskAtRest, unlessLost(hasRequest(meta.Key), showTask(&out)))
	}
	return out, err
}

// CompensateTask undoes a task, or some of its actions.
func (s *Service) CompensateTask(ctx context.Context, meta RequestMeta, id string, r model.CompensationRequest) (Started[model.Task], error) {
	out, err := s.compensateTask(ctx, meta, id, r)
	return out, s.noteEmpty(ctx, meta.Caller, id, err)
}

func (s *Service) compensateTask(ctx context.Context, meta RequestMeta, id string, r model.CompensationRequest) (out Started[model.Task], err error) {
	if err := firstError(s.checkKey(meta), checkName("id", id), checkText("reason", r.Reason)); err != nil {
		return out, err
	}
	ids := slices.Compact(slices.Sorted(slices.Values(convert[wire.WriteID](r.Actions))))
	key, digest := task.RequestKey(meta.Key), jsonvalue.Digest(append([]string{"compensation", r.Reason, r.Digest}, convert[string](ids)...))
	t := s.open(meta.Caller, wire.TaskID(id))
	defer t.Release()
	var now preview
	if r.Digest != "" {
		if now, err = t.preview(ctx, ids); err != nil {
			return out, err
		}
	}
	var denied string
	err = t.change(ctx, func(tx *task.Tx) (err error) {
		if denied, err = "", lifecycle.Readable(tx.View); err != nil {
			return err
		}
		if out.Replayed, err = lifecycle.IsReplay(tx.View, key, digest); out.Replayed || err != nil {
			return err
		}
		if r.Digest != "" && (r.Digest != now.Digest || !now.isCurrent(tx.View, ids)) {
			return stalePreview()
		}
		if denied, err = intent.Compensate(tx, ids, intent.UndoBy(tx.View, r.Reason, ids)); err == nil && denied == "" {
			tx.RememberRequest(key, digest)
		}
		return err
	})
	switch {
	case err != nil:
		return out, err
	case denied == "":
		err = t.awaitWork(ctx, meta.Wait, taskAtRest, unlessLost(hasRequest(meta.Key), showTask(&out)))
		return out, err
	}
	if err = t.await(ctx, meta.Wait, taskAtRest, showTask(&out)); err == nil {
		refused := refusal.New(refusal.Forbidden, "forbidden", "%s Nothing was undone.", denied).Try("Stop and tell the user. Do not try another way.")
		refused.Handoff = out.Value.Handoff
		return out, withOverage(meta.Caller, refused)
	}
	return out, err
}

func stalePreview() error {
	return refusal.New(refusal.Conflict, "stale_preview", "Something has changed since the preview with this digest.").
		In("digest").Try("Preview again, and check what it shows now.")
}
