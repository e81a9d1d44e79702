package intent

import (
	"maps"
	"slices"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/history"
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
			clearOvertaken(tx, action)
			AddDefault(tx, action, *tx.Task.Undo)
		}
	case intent.Phase == phase.Skipped && action.State() == task.Succeeded: // it was applied after all
		tx.ClearEscalation(action)
		AddDefault(tx, action, undoOf(intent))
	case intent.Waiting() && (action.Phase == phase.Scheduled || action.Phase == phase.Queued):
		// It will not be sent, so it fails now instead of when its next try is due. One that may stay as it is gets woken once.
		if w == intent || action.Phase == phase.Scheduled && !delivery.AwaitsRecovery(tx.View, action) {
			delivery.Wake(tx, action)
		}
	case action.Unsettled():
	case w == intent && comparesAgain(tx, intent):
		recompare(tx, action, intent)
	case intent.Waiting(), intent.Phase.BeforeSend() && w == action, awaitsOwner(tx.View, intent):
		delivery.Recheck(tx, intent)
	}
	if w.Intent != nil && !w.State().Live() {
		noteEnded(tx, action, w)
	}
	if o, ok := tx.Task.UndoOrder.(*Order); ok {
		if n := o.nodes[action.ID]; n.concluded && !concluded(tx.View, action) {
			tx.Task.UndoOrder = nil
		} else {
			o.update(tx.View, n)
		}
	}
}

// clearOvertaken withdraws the action's escalation, unless it is one that no undo answers.
func clearOvertaken(tx *task.Tx, action *task.Write) {
	if action.Escalation != nil && action.Escalation.Code != task.Uncontrolled {
		tx.ClearEscalation(action)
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
			if lacksHistory(tx.View, n.action) {
				wantHistories(tx, o.ready[system][:min(len(o.ready[system]), maxParallelUndos-o.running[system])])
				break
			}
			n.queued, o.ready[system] = false, o.ready[system][1:]
			if intent := tx.Task.IntentOf(n.action); intent.Waiting() && !n.action.Unsettled() {
				delivery.Release(tx, intent, planFor(tx.View, n, intent, func(e task.Entry) bool { return intent.Intent.ByBatch && e.InBatch }))
				o.update(tx.View, n)
			}
		}
	}
}

func lacksHistory(v task.View, action *task.Write) bool {
	_, read := v.Env.Histories[action.Record()]
	intent := v.Task.IntentOf(action)
	return !read && intent.Waiting() && !action.Unsettled() && followsHistory(v, action, intent)
}

func wantHistories(tx *task.Tx, nodes []*node) {
	for _, n := range nodes {
		if lacksHistory(tx.View, n.action) {
			tx.WantHistory(history.ForUndo(tx.View, n.action))
		}
	}
}

// noteEnded tells those who wait on an undo that has ended: other tasks' undos, and handoffs on a record that has moved.
func noteEnded(tx *task.Tx, action, intent *task.Write) {
	if def, ok := tx.Env.Connectors.Action(tx.Task.Tenant, action.Type); action.Object != "" || ok && def.System.ComparesRecords {
		tx.NoteSettled(action)
	}
	if intent.Intent.NewObject == "" {
		return
	}
	for _, earlier := range tx.Task.ActionsOn(action.Record()) {
		if other := tx.Task.IntentOf(earlier); earlier.Seq < action.Seq && tx.Task.OpenHandoff(other) != nil {
			tx.Revisit(other)
		}
	}
}

// Applied handles the system's answer that an undo took effect, whenever it comes.
func Applied(tx *task.Tx, intent *task.Write, answer wire.Observation) {
	if intent.Phase.Applied() {
		return
	}
	delivery.Applied(tx, intent, answer, "")
	for _, other := range tx.Task.Intents(tx.Task.ActionOf(intent)) {
		if other.Phase.BeforeSend() {
			delivery.Supersede(tx, other)
		}
		tx.Revisit(other)
	}
}
