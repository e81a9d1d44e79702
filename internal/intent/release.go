package intent

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Follow draws the consequences of a changed write for its action's undo.
func Follow(tx *task.Tx, w *task.Write) {
	action := tx.Task.ActionOf(w)
	intent := tx.Task.IntentOf(action)
	switch {
	case intent == nil && tx.Task.Undo != nil && !action.KeptByOwner():
		action.Escalation = ""
		add(tx, action, *tx.Task.Undo)
	case intent != nil && intent.State == task.Skipped && action.State == task.Succeeded:
		action.Escalation = "" // it landed after all, and its undo was already asked for
		tx.Touch(action)
		add(tx, action, undoOf(intent))
	case intent != nil && intent.Waiting() && action.State == task.Pending && action.Step == task.ToStart:
		delivery.Start(tx, action) // it is withdrawn, so it fails now instead of when its next try is due
	case intent != nil && intent.Waiting() && !action.Unsettled():
		if state, why := assess(tx.View, action, intent); state != task.Pending {
			delivery.Settle(tx, intent, state, why)
		}
	case intent != nil && action.State.NotWritten() && tx.Task.OpenHandoff(intent) != nil && intent.State.NotWritten() && intent.Escalation == "" && !intent.Intent.Refused:
		delivery.Settle(tx, intent, task.Skipped, neverWritten)
	}
	if o, ok := tx.Task.Order.(*Order); ok {
		if n := o.nodes[action.ID]; n.concluded && !concluded(tx.View, action) {
			tx.Task.Order = nil
		} else {
			o.update(tx.View, n)
		}
	}
}

// maxParallelUndos is how many of one task's undos run at once in one system, so that a big task starves nobody.
const maxParallelUndos = 32

// Release starts the intents whose turn has come.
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
				release(tx, n, intent)
				o.update(tx.View, n)
			}
		}
	}
}

func release(tx *task.Tx, n *node, intent *task.Write) {
	state, why := assess(tx.View, n.action, intent)
	if state == task.Pending && n.blockedByKept() != nil && !intent.Intent.Reviewed() {
		state, why = task.Manual, blockedReason
	}
	if state != task.Pending {
		delivery.Settle(tx, intent, state, why)
		return
	}
	if len(intent.Attempts) == 0 { // once sent, it keeps the condition that it was sent with
		pin(tx, n, intent)
	}
	tx.Log(intent, task.Event{Type: task.EventIntentReleased, Reason: condition(intent)})
	delivery.Start(tx, intent)
}

const blockedReason = "An owner kept a write that had to be undone first, and did not let the rest continue."

// pin fixes the undo's target and condition. Nothing here comes from a fresh read or from an agent's intent.
func pin(tx *task.Tx, n *node, intent *task.Write) {
	c, _ := compensationOf(tx.View, intent)
	i := intent.Intent
	intent.Object = n.action.Evidence.Object
	if !i.Reviewed() {
		intent.Expected, i.Basis = expected(tx.View, n)
	}
	i.Guarantee, i.AcceptedRisk, i.Restores, i.OwnerOnly = c.Guarantee, c.AcceptRisk, c.Restores, c.OwnerOnly
}

// expected follows the chain from the action's own version through the task's later writes to the object.
// At a gap it stops, and the stale version that it returns makes the system refuse.
func expected(v task.View, n *node) (wire.Version, task.Basis) {
	version, basis := n.action.Evidence.Version, task.FromEvidence
	for later := n.next; later != nil; later = later.next {
		if !builtOn(later.action, version) {
			continue
		}
		undo := v.Task.IntentOf(later.action)
		if undo != nil && undo.State == task.Succeeded && restored(undo.Intent) {
			version, basis = undo.Intent.VersionAfterUndo, task.FromChain
		}
	}
	return version, basis
}

// builtOn reports that the guard itself saw the action replace that version.
func builtOn(action *task.Write, version wire.Version) bool {
	e := action.Evidence
	return e != nil && e.BeforeSource == task.Observed && e.BeforeVersion.Same(version)
}

func restored(i *task.Intent) bool {
	return i.Restores && !i.Reviewed() && !i.VersionAfterUndo.IsZero()
}

func condition(intent *task.Write) string {
	if intent.Expected.IsZero() {
		return ""
	}
	return fmt.Sprintf("It expects version %s, from the %s.", intent.Expected.Text, intent.Intent.Basis)
}

// Applied handles the system's word that an undo took effect, whenever it comes.
func Applied(tx *task.Tx, intent *task.Write, answer wire.Observation) {
	if intent.State == task.Succeeded && !intent.Unaccounted {
		return
	}
	if intent.State.NotWritten() {
		const why = "The undo was taken for not applied, but the system now says that it was."
		tx.Log(intent, task.Event{Type: task.EventTaskReopened, Reason: why})
		intent.Decision, intent.Remaining, intent.Escalation = "", "", why
	}
	delivery.Succeed(tx, intent, "")
	intent.Unaccounted, intent.Receipt = false, answer.Receipt
	if cmp.Or(answer.Object, intent.Object) == intent.Object {
		intent.Intent.VersionAfterUndo = answer.Version
	}
	for _, other := range tx.Task.Intents(tx.Task.ActionOf(intent)) {
		if other.State == task.Pending && other.Step != task.Sending && other.Step != task.Awaiting {
			delivery.Settle(tx, other, task.Failed, "An earlier intent turned out to have undone the action.")
		}
		tx.Touch(other)
	}
}
