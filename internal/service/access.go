package service

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/guard/internal/access"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/model"
)

// IsAdmin reports whether the caller manages their tenant's grants. That gives no other permission.
func (s *Service) IsAdmin(caller access.Identity) bool {
	return s.cfg.Auth.AdminGroup != "" && slices.Contains(caller.Groups, s.cfg.Auth.AdminGroup)
}

func (s *Service) adminPolicy(ctx context.Context, caller access.Identity) (*access.Policy, error) {
	if !s.IsAdmin(caller) {
		return nil, s.toRefusal(ctx, caller, refusal.New(refusal.Forbidden, "not_admin", "Only members of the admin group manage grants and suspensions."))
	}
	return s.policy(ctx, caller)
}

// editPolicy applies an edit to the current policy and stores it with the event that the edit returns.
func (s *Service) editPolicy(ctx context.Context, caller access.Identity, edit func(*access.Policy) (task.Event, error)) error {
	for {
		policy, err := s.adminPolicy(ctx, caller)
		if err != nil {
			return err
		}
		event, err := edit(policy)
		if event.Actor = caller.Subject; err == nil {
			err = s.store.PutPolicy(ctx, caller.Tenant, policy, event, task.Notice{})
		}
		if !errors.Is(err, store.ErrStale) { // ErrStale means that another edit committed, so every retry follows progress
			return s.toRefusal(ctx, caller, err)
		}
	}
}

func showSuspension(x access.Suspension) model.Suspension {
	return model.Suspension{Subject: string(x.Subject), Reason: x.Reason, By: string(x.By), At: x.At}
}

// ListSuspensions returns the tenant's suspended subjects.
func (s *Service) ListSuspensions(ctx context.Context, caller access.Identity) (model.SuspensionList, error) {
	out := model.SuspensionList{Items: []model.Suspension{}}
	policy, err := s.adminPolicy(ctx, caller)
	if err != nil {
		return out, err
	}
	for _, x := range policy.Suspensions {
		out.Items = append(out.Items, showSuspension(x))
	}
	return out, nil
}

func withoutSubject(suspensions []access.Suspension, subject access.Subject) []access.Suspension {
	return slices.DeleteFunc(suspensions, func(x access.Suspension) bool { return x.Subject == subject })
}

// PutSuspension takes every permission from a subject, at once.
func (s *Service) PutSuspension(ctx context.Context, caller access.Identity, subject, reason string) (model.Suspension, error) {
	x := access.Suspension{Subject: access.Subject(subject), Reason: reason, By: caller.Subject, At: s.store.Now()}
	if err := firstError(s.checkID("id", subject), checkText("reason", reason)); err != nil {
		return model.Suspension{}, err
	}
	return showSuspension(x), s.editPolicy(ctx, caller, func(policy *access.Policy) (task.Event, error) {
		if x.Subject == caller.Subject {
			return task.Event{}, refusal.Field("id", "You could not lift your own suspension.").Try("Have another administrator suspend you.")
		}
		policy.Suspensions = append(withoutSubject(policy.Suspensions, x.Subject), x)
		return task.Event{Type: task.EventSubjectSuspended, Reason: fmt.Sprintf("%s: %s", subject, reason)}, nil
	})
}

// DeleteSuspension lifts a suspension.
func (s *Service) DeleteSuspension(ctx context.Context, caller access.Identity, subject string) error {
	if err := checkName("id", subject); err != nil {
		return err
	}
	return s.editPolicy(ctx, caller, func(policy *access.Policy) (task.Event, error) {
		if !policy.Suspended(access.Subject(subject)) {
			return task.Event{}, refusal.Missing("suspension of", subject)
		}
		policy.Suspensions = withoutSubject(policy.Suspensions, access.Subject(subject))
		return task.Event{Type: task.EventSubjectRestored, Reason: subject}, nil
	})
}
