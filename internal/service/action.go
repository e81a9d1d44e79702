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

// CreateAction executes, announces or reports a write. Its id is the idempotency key.
func (s *Service) CreateAction(ctx context.Context, meta RequestMeta, r model.ActionRequest) (out Started[model.Action], err error) {
	if err := firstError(s.checkKey(meta), s.checkID("task", r.Task), s.checkID("step", r.Step), s.checkID("type", r.Type), s.checkOrigin(r.Metadata, r.OnBehalfOf)); err != nil {
		return out, err
	}
	request := actionRequest(meta.Key, r)
	t := s.open(meta.Caller, wire.TaskID(r.Task))
	defer t.Release()
	err = t.change(ctx, func(tx *task.Tx) (err error) {
		if w := meta.unkeyedAction(tx.Task); w != nil && tx.Task.Writes[request.ID] == nil { // an old replica has taken the request meanwhile
			return refusal.New(refusal.Invalid, "key_reused", "This request is already recorded, as action %q.", w.ID)
		}
		_, out.Replayed, err = lifecycle.Act(tx, request)
		return err
	})
	if err != nil {
		return out, err
	}
	out.Value, err = t.awaitAction(ctx, meta, request.ID)
	out.Settled = !task.State(out.Value.State).Live()
	return out, err
}

func actionRequest(id string, r model.ActionRequest) evidence.Request {
	request := evidence.Request{
		ID: wire.WriteID(id), Step: r.Step, Type: wire.ActionType(r.Type), Mode: task.Mode(cmp.Or(r.Mode, model.ModeExecute)),
		Input: canonicalInput(r.Input), Report: evidenceReport(r.Evidence), ExpectedVersion: r.ExpectedVersion, UndoAfter: convert[wire.WriteID](r.UndoAfter),
		Origin: task.Origin{Metadata: r.Metadata, OnBehalfOf: r.OnBehalfOf},
	}
	if r.DependsOn != nil {
		request.DependsOn = append([]wire.WriteID{}, convert[wire.WriteID](*r.DependsOn)...)
	}
	return request
}

func (t taskHandle) awaitAction(ctx context.Context, meta RequestMeta, id wire.WriteID) (out model.Action, err error) {
	err = t.awaitWork(ctx, meta.Wait, func(v task.View) bool { return atRest(v, v.Task.Writes[id]) }, unlessLost(hasWrite(id), showAction(id, &out)))
	return out, err
}

// atRest reports whether a request should stop waiting for the write: it has its result, or the result depends on a
// person, an agent or another write.
func atRest(v task.View, w *task.Write) bool {
	switch {
	case w == nil:
		return true
	case w.Waiting():
		return v.Task.AtRest()
	case w.State() == task.Pending:
		return w.Phase == phase.Announced || w.Paused()
	case w.Unsettled() && w.Phase != phase.Unresolved && w.State() != task.Held:
		return false
	}
	h := v.Task.OpenHandoff(w)
	return h == nil || h.ReadDue.IsZero()
}

// findWrite returns the write with this id and kind, if the caller may read it.
func findWrite(v task.View, kind task.Kind, id wire.WriteID) (*task.Write, error) {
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
		w, err := findWrite(v, task.KindAction, id)
		if err == nil {
			*out = view.Of(v).Action(w)
		}
		return err
	}
}

// withWrite calls use with the task that holds a write. For an unknown id that is an empty task, so rules refuse as usual.
func (s *Service) withWrite(ctx context.Context, caller access.Identity, field, id string, use func(taskHandle) error) error {
	if err := checkName(field, id); err != nil {
		return err
	}
	var used error
	err := s.engine.WithTaskOf(ctx, caller.Tenant, wire.WriteID(id), func(task wire.TaskID) (found bool) {
		t := s.open(caller, task)
		defer t.Release()
		used = use(t)
		return !refusal.Is(used, refusal.NotFound)
	})
	return firstError(s.toRefusal(ctx, caller, err), used)
}

// GetAction returns an action.
func (s *Service) GetAction(ctx context.Context, caller access.Identity, id string) (out model.Action, err error) {
	err = s.withWrite(ctx, caller, "id", id, func(t taskHandle) error { return t.view(ctx, showAction(wire.WriteID(id), &out)) })
	return out, err
}

// PutEvidence stores an agent's report of the write that it announced.
func (s *Service) PutEvidence(ctx context.Context, meta RequestMeta, id string, r model.EvidenceReport) (out model.Action, err error) {
	err = s.withWrite(ctx, meta.Caller, "id", id, func(t taskHandle) error {
		err := t.change(ctx, func(tx *task.Tx) error {
			action, err := findWrite(tx.View, task.KindAction, wire.WriteID(id))
			if err != nil {
				return err
			}
			return evidence.Put(tx, action, evidenceReport(&r))
		})
		if err == nil {
			out, err = t.awaitAction(ctx, meta, wire.WriteID(id))
		}
		return err
	})
	return out, err
}
