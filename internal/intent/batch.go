package intent

import (
	"slices"

	"example.com/guard/internal/access"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// A batch undoes no more than its preview showed. Any other of its writes gets an intent that is never sent, so that
// it reaches a person. Where even asking would do more, the task is left alone.

// ShownBy returns the limit that a preview sets its batch.
func ShownBy(v task.View, forecasts []*Forecast) task.Shown {
	shown := task.Shown{Kept: v.Task.KeptByOwner}
	for _, f := range forecasts {
		switch o := f.Outlook; {
		case f.Dropped:
			shown.Drops = append(shown.Drops, f.Action)
		case o == WouldRefuse:
			shown.Refused = true
		case o == WouldConflict:
			shown.Conflicts = append(shown.Conflicts, f.Action)
		case f.Affected() && v.May(access.Read, f.System) && (o.GoesThrough() || o == WouldPause || o == Unsettled):
			shown.Undos = append(shown.Undos, task.ShownUndo{Action: f.Action, Compensation: f.Compensation})
		}
	}
	return shown
}

// WholeIfAll returns nil for all of a task's actions. A batch then undoes the whole task, which also closes it to new writes.
func WholeIfAll(v task.View, ids []wire.WriteID) []wire.WriteID {
	if len(ids) == len(v.Task.Actions) {
		return nil
	}
	return ids
}

// sliceSize is how many undos a batch asks for at once in a large task, which can then be paused part of the way.
const sliceSize = 2 * maxParallelUndos

// WantsSlice reports that the undos which have been asked for are about to run out.
func WantsSlice(v task.View) bool { return v.Task.Tally.Waiting < maxParallelUndos }

// UnderWay returns how many calls the task has in flight, or would make if it could.
func UnderWay(v task.View) int {
	c := v.Task.Tally
	return c.Running - c.Behind + c.Unknown - c.Unresolved + c.Reads
}

// AskForBatch asks for the next slice of a batch's undos in the task, or for all the rest. shown is nil if an earlier
// release stored the batch. denied is as for Compensate.
func AskForBatch(tx *task.Tx, b *task.Batch, ids []wire.WriteID, shown *task.Shown) (all bool, denied string, err error) {
	undo := task.Undo{Requester: b.Requester, Why: b.Why, NeedsResolve: true, ByBatch: true}
	if shown == nil {
		denied, err = Compensate(tx, WholeIfAll(tx.View, ids), undo)
		return true, denied, err
	}
	if err := checkShown(tx.View, ids, *shown, undo); err != nil {
		return true, "", err
	}
	compensations := make(map[wire.WriteID]string, len(shown.Undos))
	for _, u := range shown.Undos {
		compensations[u.Action] = u.Compensation
	}
	asked := func(action *task.Write) bool {
		return slices.ContainsFunc(tx.Task.Intents(action), func(w *task.Write) bool {
			return w.Intent.ByBatch && w.Requester.Subject == b.Requester.Subject && w.Requester.At.Equal(b.Requester.At)
		})
	}
	undoFor := func(action *task.Write) (task.Undo, bool) {
		own := undo
		switch name, listed := compensations[action.ID]; {
		case !listed && slices.Contains(shown.Conflicts, action.ID):
			own.Unshown = task.ShownAsConflict
		case !listed, name != "" && name != defaultIntent(tx.View, action, undo).Intent.Compensation:
			own.Unshown = task.ShownOtherwise
		}
		return own, !asked(action)
	}
	slice := nextSlice(tx.View, *shown, undo, asked)
	if slice != nil {
		_, err = compensate(tx, slice, undo, undoFor)
		return false, "", err
	}
	later := undo
	if tx.Task.Undo == nil || tx.Task.Undo.Unshown != "" { // an earlier request for the whole task still covers late writes
		later.Unshown = task.ShownOtherwise
	}
	denied, err = compensate(tx, WholeIfAll(tx.View, ids), later, undoFor)
	return true, denied, err
}

// nextSlice returns nil once the rest fits one request.
func nextSlice(v task.View, shown task.Shown, undo task.Undo, asked func(*task.Write) bool) (slice []wire.WriteID) {
	if len(shown.Undos) <= sliceSize || v.Task.SagaRunning() {
		return nil
	}
	for _, u := range shown.Undos {
		action := v.Task.Action(u.Action)
		if action == nil || asked(action) || checkNoIntent(v, action) != nil || exhausted(v, action) {
			continue
		}
		if _, forbidden := forbids(v, action, undo); forbidden {
			continue
		}
		if len(slice) == sliceSize {
			return slice
		}
		slice = append(slice, u.Action)
	}
	return nil
}

// checkShown refuses a request that would have an effect which the preview did not show.
func checkShown(v task.View, ids []wire.WriteID, shown task.Shown, undo task.Undo) error {
	changed := func(detail string) error { return refusal.New(refusal.Conflict, "stale_preview", "%s", detail) }
	actions, err := Select(v, ids)
	switch {
	case err != nil:
		return err
	case shown.Refused && v.Task.SagaRunning():
		return CheckPartialUndo(v)
	case shown.Refused:
		return changed("Its saga was still running at the preview, which showed that nothing in it would be undone.")
	case v.Task.KeptByOwner && !shown.Kept:
		return changed("An owner has kept the task since the preview, so the batch has left it alone.")
	}
	for held := range dropsFor(v, actions, undo) {
		if !slices.Contains(shown.Drops, held.ID) {
			return changed("Its undo would drop a held write that the preview did not show, so the batch has left it alone.")
		}
	}
	return nil
}

// TallyOf counts what has become of a part's actions, whoever may read them.
func TallyOf(v task.View, ids []wire.WriteID, turn task.Turn) task.PartTally {
	t := v.Task
	if !t.Exists() || t.Retired {
		return task.PartTally{BatchTally: task.BatchTally{Retired: 1}}
	}
	tally, paused := task.PartTally{State: t.State, Handoffs: t.Summarize(nil).Handoffs, Systems: t.Systems}, Paused(v)
	begun := turn == task.TurnAsked
	for _, id := range ids {
		action := t.Action(id)
		if action == nil { // the database has gone back in time
			continue
		}
		result, undo := t.Result(action, paused[action]), t.IntentOf(action)
		begun = begun || undo != nil && undo.Intent.ByBatch && undo.State().Live()
		tally.Count(task.BatchCount{
			System: action.System, Owner: t.Owner, Groups: t.OwnerGroups, Result: result, Stage: t.Stage(action, result, turn), Concluded: t.Disposition(action).Concluded(), N: 1,
		})
	}
	if begun && !t.AtRest() {
		tally.Moving = 1
	}
	return tally
}
