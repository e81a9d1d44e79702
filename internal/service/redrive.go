package service

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"example.com/guard/internal/access"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// Redrive is what became of one handoff of a bulk redrive.
type Redrive struct {
	Handoff task.HandoffID
	// Task is empty unless the caller could read the handoff.
	Task    wire.TaskID
	Outcome model.RedriveOutcome
	// Err is why it was refused.
	Err error
}

// redriveTarget is a handoff that a request has selected.
type redriveTarget struct {
	Redrive
	// inTask is where the store has it, whoever may read it; empty if there is no such handoff.
	inTask wire.TaskID
	// etag is empty if the handoff is to be taken as it is.
	etag string
	// letterETag is set for a dead letter whose message must be processed before the decision.
	letterETag      string
	letterProcessed bool
	// audit is set for a denial that the task's own history does not record.
	audit bool
}

func (t *redriveTarget) refuse(err error) { t.Outcome, t.Err = model.RedriveOutcomeRefused, err }

// tasksAtOnce lets a request's commits share statements without taking every database connection.
const tasksAtOnce = 8

// RedriveHandoffs decides `redrive` on the handoffs named, or on one page of those that match a filter. It does not
// wait for the sends. A repeat is safe without a key: a decision closes its handoff, and a request cannot select one
// that opens after it.
func (s *Service) RedriveHandoffs(ctx context.Context, caller access.Identity, r model.RedriveRequest) (out []Redrive, next *string, err error) {
	if err := checkText("reason", r.Reason); err != nil {
		return nil, nil, err
	}
	targets, next, err := s.selectRedrives(ctx, caller, r)
	if err != nil {
		return nil, nil, err
	}
	tasks := map[wire.TaskID][]*redriveTarget{}
	for _, target := range targets {
		tasks[target.inTask] = append(tasks[target.inTask], target)
	}
	request := handoff.Request{Decision: task.Redrive, Reason: r.Reason}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(tasksAtOnce)
	for id, targets := range tasks {
		group.Go(func() error {
			if id != "" {
				t := s.open(caller, id)
				defer t.Release()
				t.redrive(groupCtx, targets, request)
			}
			return s.auditRedrives(groupCtx, caller, targets)
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return nil, nil, err
	}
	for _, target := range targets {
		if r.Filter == nil || !refusal.Is(target.Err, refusal.NotFound) { // else it was retired, or a grant withdrawn, meanwhile
			out = append(out, target.Redrive)
		}
	}
	return out, next, nil
}

// auditRedrives records the denials that are not in a task's history. It fails only without a database, where the
// other tasks would fare no better.
func (s *Service) auditRedrives(ctx context.Context, caller access.Identity, targets []*redriveTarget) error {
	for _, target := range targets {
		if target.audit {
			target.Err = s.toRefusal(ctx, caller, target.Err)
		}
		if refused := refusal.As(target.Err); refused != nil && refused.Code == "database_unavailable" {
			return refused
		}
	}
	return nil
}

// redrive decides the targets of one task. They share a commit, except for dead letters.
func (t taskHandle) redrive(ctx context.Context, targets []*redriveTarget, r handoff.Request) {
	t.decideRedrives(ctx, targets, r)
	for i, target := range targets {
		if target.Err != nil || target.letterETag == "" {
			continue
		}
		target.etag = target.letterETag
		if err := (handoffHandle{t, target.Handoff}).redriveDeadLetter(ctx, target.etag, r); err != nil {
			target.refuse(err)
			continue
		}
		target.letterProcessed = true
		t.decideRedrives(ctx, targets[i:i+1], r)
	}
}

func (t taskHandle) decideRedrives(ctx context.Context, targets []*redriveTarget, r handoff.Request) {
	err := t.change(ctx, func(tx *task.Tx) error {
		for _, target := range targets {
			if err := target.decide(tx, r); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		for _, target := range targets {
			target.refuse(err)
			target.audit = false // change has seen to it
		}
	}
}

// decide is a rule. It keeps a refusal in the target, so that the task's other decisions still commit.
func (t *redriveTarget) decide(tx *task.Tx, r handoff.Request) error {
	t.Redrive, t.letterETag, t.audit = Redrive{Handoff: t.Handoff}, "", false
	h, err := handoff.Find(tx.View, t.Handoff)
	if err != nil {
		t.refuse(err)
		t.audit = true
		return nil //nolint:nilerr // The target has it.
	}
	t.Task = tx.Task.ID
	switch err := handoff.Check(tx.View, h, cmp.Or(t.etag, handoff.ETag(h)), r); {
	case refusal.Is(err, refusal.Forbidden):
		t.refuse(err)
		if t.audit = !tx.MayAll(access.Read); !t.audit {
			tx.Log(nil, denial(tx.Env.Actor, err))
		}
	case h.Resolution != nil && h.Resolution.Decision == task.Redrive:
		t.Outcome = model.RedriveOutcomeAlreadyRedriven
	case err != nil:
		t.refuse(err)
	case h.DeadLetter != nil && !t.letterProcessed:
		t.letterETag = handoff.ETag(h)
	default:
		t.Outcome = model.RedriveOutcomeRedriven
		return handoff.Decide(tx, h, r)
	}
	return nil
}
