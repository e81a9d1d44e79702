package handoff

import (
	"slices"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Applicable returns the decisions that make sense for the handoff, whoever asks.
func Applicable(v task.View, h *task.Handoff) []task.Decision {
	w := v.Task.Writes[h.Write]
	decisions := []task.Decision{task.Keep, task.HandledOutside}
	switch {
	case !h.Open(), beingUndone(v, h):
		return nil
	case h.Kind == task.KindApproval:
		return approvalDecisions(h)
	case h.Kind == task.KindUnknown:
		return []task.Decision{task.ConfirmApplied, task.ConfirmNotApplied, task.Redrive}
	case h.Kind == task.KindPartial:
		for _, member := range v.Task.OpenHandoffs() {
			if member.Kind == task.KindUnknown || beingUndone(v, member) {
				return nil // what may not have happened cannot be kept
			}
		}
		return decisions
	case h.DeadLetter != nil:
		return append(decisions, task.Redrive)
	}
	if UndoesTask(v, h) || len(Compensations(v, h)) > 0 {
		decisions = append(decisions, task.NewIntent)
	}
	if w != nil && delivery.CanRedrive(w) && redrivable(v, w) {
		decisions = append(decisions, task.Redrive)
	}
	return decisions
}

// Offered returns those of them that are worth taking. A redrive that cannot work is still accepted, since it does no harm
// and the guard may be wrong about a system.
func Offered(v task.View, h *task.Handoff) []task.Decision {
	return slices.DeleteFunc(Applicable(v, h), func(d task.Decision) bool { return d == task.Redrive && RedriveEffect(v, h).Futile() })
}

// RedriveEffect tells what a redrive of the handoff's write would do. It is empty where there is nothing to redrive.
func RedriveEffect(v task.View, h *task.Handoff) delivery.RedriveEffect {
	if w := v.Task.Writes[h.Write]; w != nil && delivery.CanRedrive(w) && (h.Kind == task.KindUnknown || redrivable(v, w)) {
		return delivery.PredictRedrive(v, *w)
	}
	return ""
}

// beingUndone reports that the handoff is about an action whose undo has begun, so that it is too late to keep it.
func beingUndone(v task.View, h *task.Handoff) bool {
	w := v.Task.Writes[h.Write]
	if w == nil || w.Action == nil || w.State() != task.Succeeded {
		return false
	}
	undo := v.Task.IntentOf(w)
	return undo != nil && undo.State().Live() && !undo.AwaitsTurn()
}

func redrivable(v task.View, w *task.Write) bool {
	if w.Intent != nil {
		action := v.Task.ActionOf(w)
		return v.Task.IntentOf(action) == w && !action.Erased() && !action.Evidence.NamesWrongObject()
	}
	return w.Action.Mode == task.Execute && w.Evidence == nil && v.Task.Undo == nil
}

// UndoesTask reports that `new_intent` means "compensate the whole task": it is idle, its saga has stopped, or a
// refused request asked for that.
func UndoesTask(v task.View, h *task.Handoff) bool {
	return h.ID == v.Task.IdleHandoff || h.ID == v.Task.RefusalHandoff && len(h.Actions) == 0 || stoppedSaga(v, h)
}

func stoppedSaga(v task.View, h *task.Handoff) bool {
	return v.Task.SagaRunning() && h.Write == v.Task.Saga.Current && v.Task.Writes[h.Write].State().NotWritten()
}

// Compensations returns what an owner's `new_intent` may run on the handoff's action.
func Compensations(v task.View, h *task.Handoff) []*connector.Compensation {
	w := v.Task.Writes[h.Write]
	if w == nil || !h.Open() || h.Kind == task.KindUnknown {
		return nil
	}
	action := v.Task.ActionOf(w)
	def, ok := v.Env.Connectors.Action(v.Task.Tenant, action.Type)
	current := v.Task.IntentOf(action)
	switch {
	case !ok, action.Erased(), action.State() != task.Succeeded, action.Evidence.Object == "", action.Evidence.NamesWrongObject():
		return nil
	case current != nil && !current.State().NotWritten() && (current.State() != task.Incomplete || def.Removes || current.Intent.NewObject != ""):
		return nil
	case h.Gone && !def.Removes:
		return nil
	}
	if usual, found := def.Compensation(""); found && h.Current != nil && !def.Removes && (h.Kind != task.KindIncomplete || usual.Recheck == 0) && delivery.AlreadyUndone(v, action, usual, h.Current) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(def.Compensations), func(c *connector.Compensation) bool {
		return c.UsesBefore && action.Evidence.Whole().Before == nil || c.Recreates() && h.Current != nil || triedInVain(w, c, h) || delivery.LacksValue(v, action, c, h.Current)
	})
}

// triedInVain reports that an owner's same request has just fallen short, or been refused on the record that the handoff
// still shows.
func triedInVain(w *task.Write, c *connector.Compensation, h *task.Handoff) bool {
	i := w.Intent
	if i == nil || !i.Reviewed() || i.Compensation != c.Name || c.InputSchema != nil || len(w.Attempts) == 0 {
		return false
	}
	refused := w.State() == task.Conflict || w.Attempts[len(w.Attempts)-1].Outcome == wire.Rejected
	return len(i.Unrestored) > 0 || refused && h.Current != nil && sameRecord(i.Seen, h.Current)
}

// CheckPermission refuses a caller who may not take the decision.
func CheckPermission(v task.View, h *task.Handoff, d task.Decision) error {
	if err := CheckWorkable(v, h); err != nil {
		return err
	}
	w := v.Task.Writes[h.Write]
	switch {
	case h.Kind == task.KindPartial:
		for _, member := range v.Task.OpenHandoffs() {
			if !Visible(v, member) {
				return refusal.NoPermission(access.Resolve, "all of its handoffs")
			}
			if err := CheckPermission(v, member, d); err != nil {
				return err
			}
		}
	case h.Kind == task.KindApproval:
		return checkApprover(v, w)
	case h.System == "" && !v.MayAll(access.Resolve):
		return refusal.NoPermission(access.Resolve, "all of its systems")
	case w != nil && w.Intent != nil && !w.Intent.ByOwner && w.Requester.Subject == v.Env.Actor.Subject && !v.Env.Settings.AllowSelfResolve:
		return refusal.New(refusal.Forbidden, "self_resolve", "You asked for this undo, so somebody else must decide its handoff.").Try("Leave it to team %s.", h.Owner)
	case d == task.NewIntent && UndoesTask(v, h) && (!v.MayAll(access.Compensate) || !v.MayAll(access.Resolve)):
		return refusal.NoPermission(access.Compensate, "all of its systems")
	case d == task.NewIntent && h.System != "" && !v.May(access.Compensate, h.System):
		return refusal.NoPermission(access.Compensate, h.System)
	}
	return checkHeldBehind(v, h, d)
}
