package service

import (
	"context"
	"slices"

	"example.com/guard/internal/access"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/model"
)

var controlEvents = map[task.BatchControl]task.EventType{
	task.BatchPaused: task.EventBatchPaused, task.BatchGoesOn: task.EventBatchResumed, task.BatchStopped: task.EventBatchStopped,
}

// ControlBatch pauses, resumes or stops a batch. The undos that it has asked for go on. A repeat changes nothing, and
// neither does pausing or stopping one that has nothing left to ask for.
func (s *Service) ControlBatch(ctx context.Context, caller access.Identity, id string, control task.BatchControl) (model.BatchProgress, error) {
	b, err := s.currentBatch(ctx, caller, id)
	if err != nil {
		return model.BatchProgress{}, err
	}
	if err = b.checkControl(); err == nil {
		err = s.store.ControlBatch(ctx, b.Tenant, b.ID, control, task.Event{Type: controlEvents[control], Actor: caller.Subject, Reason: id})
	}
	if err != nil {
		return model.BatchProgress{}, s.toRefusal(ctx, caller, err)
	}
	s.announceJob()
	if b, err = s.batch(ctx, caller, id); err != nil {
		return model.BatchProgress{}, err
	}
	if b.Control == task.BatchStopped {
		if err = s.stopParts(ctx, b.Batch); control != task.BatchStopped {
			err = refusal.New(refusal.Conflict, "batch_stopped", "Batch %q has been stopped for good.", id).Try("Preview the window again, and start a new batch for the rest.")
		}
	}
	if err != nil {
		return model.BatchProgress{}, s.toRefusal(ctx, caller, err)
	}
	return s.GetBatchProgress(ctx, caller, id)
}

// checkControl admits whoever has `resolve` and asked for the batch, or has it on all of the batch's writes.
func (b *seenBatch) checkControl() error {
	scope := b.policy.Scope(b.caller, access.Resolve)
	covered := !slices.ContainsFunc(b.Tally.Counts, func(c task.BatchCount) bool { return !c.In(scope) })
	if len(scope.Own) > 0 && (covered || b.caller.Subject == b.Requester.Subject) {
		return nil
	}
	return refusal.NoPermission(access.Resolve, "all of the batch's systems")
}

// stopParts gives up a stopped batch's waiting parts, and tells the undos that were queued behind their writes.
func (s *Service) stopParts(ctx context.Context, b *store.Batch) error {
	_, awaited, err := s.store.AwaitedParts(ctx, b)
	if err == nil {
		err = s.store.StopParts(ctx, b)
	}
	if err == nil && len(awaited) > 0 {
		s.engine.Nudge(b.Tenant, awaited)
	}
	return err
}
