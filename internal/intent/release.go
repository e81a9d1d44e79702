package intent

import (
	"cmp"
	"maps"
	"slices"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// Follow draws the consequences of a changed write for its action's undo.
func Follow(tx *task.Tx, w *task.Write) {
	action := tx.Task.ActionOf(w)
	switch intent := tx.Task.IntentOf(action); {
	case intent == nil:
		if tx.Task.Undo != nil && !action.KeptByOwner() {
			tx.ClearEscalation(action)
			AddDefault(tx, action, *tx.Task.Undo)
		}
	case intent.Phase == phase.Skipped && action.State() == task.Succeeded: // it was applied after all
		tx.ClearEscalation(action)
		AddDefault(tx, action, undoOf(intent))
	case intent.Waiting() && action.Phase == phase.Scheduled:
		delivery.Wake(tx, action) // it will not be sent, so it fails now instead of when its next try is due
	case action.Unsettled():
	case intent.Waiting(), intent.Phase.BeforeSend() && w == action, awaitsOwner(tx.View, intent):
		delivery.Recheck(tx, intent)
	}
	if o, ok := tx.Task.UndoOrder.(*Order); ok {
		if n := o.nodes[action.ID]; n.concluded && !concluded(tx.View, action) {
			tx.Task.UndoOrder = nil
		} else {
			o.update(tx.View, n)
		}
	}
}

// awaitsOwner reports that a permitted intent wrote nothing, and has an open handoff for that reason alone.
func awaitsOwner(v task.View, intent *task.Write) bool {
	return intent.State().NotWritten() && v.Task.OpenHandoff(intent) != nil && intent.Escalation == nil && intent.Intent.Admission == task.Permitted
}

// maxParallelUndos is how many of one task's undos run at once in one system, so that a big task starves nobody.
const maxParallelUndos = 32

// Release starts the intents that have nothing more to wait for.
func Release(tx *task.Tx) {
	if tx.Task.Tally.Waiting == 0 {
		return
	}
	o := OrderOf(tx.View)
	for _, system := range slices.Sorted(maps.Keys(o.ready)) {
		for len(o.ready[system]) > 0 && o.running[system] < maxParallelUndos {
			n := o.ready[system][0]
			n.queued, o.ready[system] = false, o.ready[system][1:]
			if intent := tx.Task.IntentOf(n.action); intent.Waiting() && !n.action.Unsettled() {
				delivery.Release(tx, intent, planFor(tx.View, n, intent))
				o.update(tx.View, n)
			}
		}
	}
}

// planFor returns an undo's target and condition. Nothing here comes from a fresh read or from an agent's intent.
func planFor(v task.View, n *node, intent *task.Write) delivery.Plan {
	switch e := n.action.Evidence; {
	case e == nil:
		return delivery.Plan{} // the action was never written
	case intent.Intent.Reviewed():
		return delivery.Plan{Object: e.Object, Expected: intent.Expected, Basis: task.FromReview}
	default:
		version, basis := followChain(v, n)
		return delivery.Plan{Object: e.Object, Expected: version, Basis: basis, BlockedByKeptWrite: n.blockedByKept() != nil}
	}
}

// followChain goes from the action's own version through the undos of the task's later writes to the object.
// At a gap it stops, and the stale version that it returns makes the system refuse.
func followChain(v task.View, n *node) (wire.Version, task.Basis) {
	version, basis := n.action.Evidence.Version, task.FromEvidence
	for later := n.next; later != nil && v.Task.Disposition(later.action).Concluded(); later = later.next {
		undo := v.Task.IntentOf(later.action)
		if undo != nil && undo.State() == task.Succeeded && !undo.Intent.VersionAfterUndo.IsZero() &&
			continuesChain(later.action, version, undo.Contract.Restores, undo.Intent.Reviewed()) {
			version, basis = undo.Intent.VersionAfterUndo, task.FromChain
		}
	}
	return version, basis
}

// continuesChain reports that undoing a later write brings back the record as it was at the version: the guard saw
// that write replace the version, its compensation restores, and no owner's review let it pass over an edit.
func continuesChain(later *task.Write, version wire.Version, restores, reviewed bool) bool {
	e := later.Evidence
	return e != nil && e.BeforeSource == task.Observed && e.BeforeVersion.Same(version) && restores && !reviewed
}

// Applied handles the system's answer that an undo took effect, whenever it comes.
func Applied(tx *task.Tx, intent *task.Write, answer wire.Observation) {
	if intent.Phase == phase.Succeeded {
		return
	}
	delivery.Applied(tx, intent, answer, "")
	if cmp.Or(answer.Object, intent.Object) == intent.Object {
		tx.UpdateWrite(intent, func(w *task.Write) { w.Intent.VersionAfterUndo = answer.Version })
	}
	for _, other := range tx.Task.Intents(tx.Task.ActionOf(intent)) {
		if other.Phase.BeforeSend() {
			delivery.Supersede(tx, other)
		}
		tx.Revisit(other)
	}
}
