package service

import (
	"cmp"
	"context"

	"example.com/guard/internal/access"
	"example.com/guard/internal/evidence"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/service/view"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// CreateAction executes, announces or reports a write. Its id is the call's key.
func (s *Service) CreateAction(ctx context.Context, call Call, r model.ActionRequest) (out Started[model.Action], err error) {
	if err := first(s.checkKey(call), s.checkID("task", r.Task), s.checkID("step", r.Step), s.checkID("type", r.Type)); err != nil {
		return out, err
	}
	request := evidence.Request{
		ID: wire.WriteID(call.Key), Step: r.Step, Type: wire.ActionType(r.Type), Mode: task.Mode(cmp.Or(r.Mode, model.ModeExecute)),
		Input: input(r.Input), Report: report(r.Evidence), ExpectedVersion: r.ExpectedVersion, UndoAfter: convert[wire.WriteID](r.UndoAfter),
	}
	if r.DependsOn != nil {
		request.DependsOn = append([]wire.WriteID{}, convert[wire.WriteID](*r.DependsOn)...)
	}
	t := s.open(call.Caller, wire.TaskID(r.Task))
	defer t.Release()
	err = t.change(ctx, func(tx *task.Tx) (err error) {
		_, out.Replayed, err = lifecycle.Act(tx, request)
		return err
	})
	if err != nil {
		return out, err
	}
	out.Value, err = t.awaitAction(ctx, call, request.ID)
	out.Settled = !task.State(out.Value.State).Live()
	return out, err
}

func (t session) awaitAction(ctx context.Context, call Call, id wire.WriteID) (out model.Action, err error) {
	err = t.await(ctx, call.Wait, func(v task.View) bool { return atRest(v, v.Task.Writes[id]) }, showAction(id, &out))
	return out, err
}

// atRest reports that waiting longer for the write is pointless: it has its result, or that is up to others.
func atRest(v task.View, w *task.Write) bool {
	switch {
	case w == nil:
		return true
	case w.Waiting():
		return v.Task.AtRest()
	case w.State() == task.Pending:
		return w.Phase == phase.Announced
	case w.Unsettled() && w.Phase != phase.Unresolved:
		return false
	}
	h := v.Task.OpenHandoff(w)
	return h == nil || h.ReadDue.IsZero()
}

// find returns a write of the kind that the caller may read.
func find(v task.View, kind task.Kind, id wire.WriteID) (*task.Write, error) {
	w := v.Task.Writes[id]
	switch {
	case v.Task.Retired && v.MayAll(access.Read):
		return nil, refusal.Retired(v.Task.ID)
	case w == nil || w.Kind() != kind || !v.May(access.Read, w.System):
		return nil, refusal.Missing(string(kind), id)
	}
	return w, nil
}

func showAction(id wire.WriteID, out *model.Action) func(task.View) error {
	return func(v task.View) error {
		w, err := find(v, task.KindAction, id)
		if err == nil {
			*out = view.Of(v).Action(w)
		}
		return err
	}
}

// openWrite opens the task that holds a write. If there is none, rules find an empty task and refuse as usual.
func (s *Service) openWrite(ctx context.Context, caller access.Identity, field, id string) (session, error) {
	if err := checkName(field, id); err != nil {
		return session{}, err
	}
	task, err := s.engine.TaskOf(ctx, caller.Tenant, wire.WriteID(id))
	if err != nil {
		return session{}, s.refuse(ctx, caller, err)
	}
	return s.open(caller, task), nil
}

// GetAction returns an action.
func (s *Service) GetAction(ctx context.Context, caller access.Identity, id string) (out model.Action, err error) {
	t, err := s.openWrite(ctx, caller, "id", id)
	if err != nil {
		return out, err
	}
	defer t.Release()
	err = t.view(ctx, showAction(wire.WriteID(id), &out))
	return out, err
}

// PutEvidence takes an agent's account of the write that it announced.
func (s *Service) PutEvidence(ctx context.Context, call Call, id string, r model.EvidenceReport) (model.Action, error) {
	t, err := s.openWrite(ctx, call.Caller, "id", id)
	if err != nil {
		return model.Action{}, err
	}
	defer t.Release()
	err = t.change(ctx, func(tx *task.Tx) error {
		action, err := find(tx.View, task.KindAction, wire.WriteID(id))
		if err != nil {
			return err
		}
		return evidence.Put(tx, action, report(&r))
	})
	if err != nil {
		return model.Action{}, err
	}
	return t.awaitAction(ctx, call, wire.WriteID(id))
}
