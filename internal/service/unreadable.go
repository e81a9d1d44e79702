package service

import (
	"context"

	"example.com/guard/internal/access"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/store"
)

// The codes of the refusals for a task that this replica cannot read.
const (
	taskUnreadable = "task_unreadable"
	newerFormat    = "newer_format"
)

// isUnreadable reports that the refusal is about one task alone, so that work on others can go on.
func isUnreadable(err error) bool {
	r := refusal.As(err)
	return r != nil && (r.Code == taskUnreadable || r.Code == newerFormat)
}

// refuseUnreadable hands the task off, and tells a caller who may read it so.
func (s *Service) refuseUnreadable(ctx context.Context, caller access.Identity, e *store.UnreadableError) error {
	label, handoff, err := s.engine.HandOffUnreadable(context.WithoutCancel(ctx), e.Task, e.Cause)
	if err != nil {
		return err
	}
	policy, err := s.store.Policy(ctx, caller.Tenant)
	if err != nil {
		return err
	}
	if !policy.Scope(caller, access.Read).CoversSome(label.Systems, label.Owner) {
		return refusal.New(refusal.NotFound, "not_found", "There is no such record.").Try("Check the id, and that your grants cover it.")
	}
	refused := refusal.New(refusal.Conflict, taskUnreadable, "The stored records of task %q cannot be read, and a person has been told. Nothing was done.", e.Task.ID).
		Try("Stop and tell the user. Its writes may stand, so do not repeat them.")
	refused.Handoff = string(handoff)
	return refused
}
