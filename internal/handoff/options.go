package handoff

import (
	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
)

// Applicable returns the decisions that make sense for the handoff, whoever asks.
func Applicable(tx *task.Tx, h *task.Handoff) []task.Decision {
	w := tx.Writes[h.Write]
	decisions := []task.Decision{task.Keep, task.HandledOutside}
	switch {
	case !h.Open():
		return nil
	case h.Kind == task.KindUnknown:
		return []task.Decision{task.ConfirmApplied, task.ConfirmNotApplied, task.Redrive}
	case h.Kind == task.KindPartial:
		for _, member := range tx.OpenHandoffs() {
			if member.Kind == task.KindUnknown {
				return nil // what may not have happened cannot be kept
			}
		}
		return decisions
	case h.DeadLetter != nil:
		return append(decisions, task.Redrive)
	}
	if UndoesTask(tx, h) || len(Compensations(tx, h)) > 0 {
		decisions = append(decisions, task.NewIntent)
	}
	if w != nil && (w.State == task.Failed || w.State == task.Denied) && redrivable(tx, w) {
		decisions = append(decisions, task.Redrive)
	}
	return decisions
}

func redrivable(tx *task.Tx, w *task.Write) bool {
	if w.Intent != nil {
		return !tx.ActionOf(w).Action.Mistaken
	}
	return w.Action.Mode == task.Execute && !w.Action.Unfit && w.Evidence == nil && tx.Undo == nil
}

// UndoesTask reports that `new_intent` means "compensate the whole task": it is idle, or its saga has stopped.
func UndoesTask(tx *task.Tx, h *task.Handoff) bool {
	return h.ID == tx.IdleHandoff || stoppedSaga(tx, h)
}

func stoppedSaga(tx *task.Tx, h *task.Handoff) bool {
	return tx.SagaRunning() && h.Write == tx.Saga.Current && tx.Writes[h.Write].State.NotWritten()
}

// Compensations returns what an owner's `new_intent` may run on the handoff's action.
func Compensations(tx *task.Tx, h *task.Handoff) []*connector.Compensation {
	w := tx.Writes[h.Write]
	if w == nil || !h.Open() || h.Kind == task.KindUnknown {
		return nil
	}
	action := tx.ActionOf(w)
	def, ok := tx.Connectors.Action(tx.Tenant, action.Type)
	current := tx.IntentOf(action)
	if !ok || action.State != task.Succeeded || action.Evidence.Object == "" || action.Action.Mistaken || current != nil && !current.State.NotWritten() {
		return nil
	}
	var usable []*connector.Compensation
	for _, c := range def.Compensations {
		if c.Guarantee != connector.GuaranteeNone && (!c.UsesBefore || action.Evidence.Before != nil) {
			usable = append(usable, c)
		}
	}
	return usable
}

// CheckPermission refuses a caller who may not take the decision.
func CheckPermission(tx *task.Tx, h *task.Handoff, d task.Decision) error {
	if err := CheckWorkable(tx, h); err != nil {
		return err
	}
	w := tx.Writes[h.Write]
	switch {
	case h.Kind == task.KindPartial:
		for _, member := range tx.OpenHandoffs() {
			if !Visible(tx, member) {
				return refusal.NoPermission(access.Resolve, "all of its handoffs")
			}
			if err := CheckPermission(tx, member, d); err != nil {
				return err
			}
		}
	case h.System == "" && !tx.MayAll(access.Resolve):
		return refusal.NoPermission(access.Resolve, "all of its systems")
	case w != nil && w.Intent != nil && !w.Intent.ByOwner && w.Requester.Subject == tx.Actor.Subject && !tx.Settings.AllowSelfResolve:
		return refusal.New(refusal.Forbidden, "self_resolve", "You asked for this undo, so somebody else must decide its handoff.").Try("Leave it to team %s.", h.Owner)
	case d == task.NewIntent && UndoesTask(tx, h) && (!tx.MayAll(access.Compensate) || !tx.MayAll(access.Resolve)):
		return refusal.NoPermission(access.Compensate, "all of its systems")
	case d == task.NewIntent && h.System != "" && !tx.May(access.Compensate, h.System):
		return refusal.NoPermission(access.Compensate, h.System)
	}
	return nil
}

// Behind returns the undos that a `keep` of this handoff leaves to `remaining`.
func Behind(tx *task.Tx, h *task.Handoff) []*task.Write {
	if w := tx.Writes[h.Write]; w != nil && tx.Disposition(tx.ActionOf(w)) != task.Undone {
		return intent.Behind(tx, tx.ActionOf(w))
	}
	if h.Kind != task.KindPartial || tx.Tally.Waiting == 0 {
		return nil
	}
	var behind []*task.Write
	for action := range intent.Paused(tx) {
		behind = append(behind, tx.IntentOf(action))
	}
	return behind
}
