package chaos

import (
	"cmp"
	"slices"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/model"
)

func effectsAreRecorded(x index, violation report) {
	for id, effects := range x.written {
		writes := x.Actions
		if effects[0].ForwardID != "" {
			writes = x.Intents
		}
		if _, found := writes[id]; !found {
			violation(x.unrecorded(id), id, "request %s took effect, and the guard has no record of it", id)
		}
	}
}

func writesMatchTheLog(x index, violation report) {
	for id, action := range x.Actions {
		x.matchState(id, action, violation)
		if effects := x.written[id]; action.State == model.StateSucceeded && len(effects) > 0 && action.Object != effects[0].Object {
			violation(never, id, "%s wrote %s, and its evidence says %s", id, effects[0].Object, action.Object)
		}
		if action.State == model.StateConflict && !x.editedAfter(action.Target, 0) && !x.sharedWith(action) {
			violation(x.movedUnseen(action.Target, 0), id, "%s is a conflict, and nobody edited %s", id, action.Target)
		}
	}
	for id, intent := range x.Intents {
		x.matchState(id, intent, violation)
		switch forward, undo := x.written[intent.Action], x.written[id]; {
		case len(undo) > 0 && undo[0].ForwardID != intent.Action:
			violation(never, id, "%s is for %s, and undid %s", id, intent.Action, undo[0].ForwardID)
		case intent.State == model.StateSkipped && len(forward) > 0:
			violation(x.takenForUnsent(intent.Action), id, "%s is skipped, and %s took effect", id, intent.Action)
		case intent.State == model.StateConflict && len(forward) == 0:
			violation(never, id, "%s is a conflict, and %s wrote nothing", id, intent.Action)
		case intent.State == model.StateConflict && !x.editedAfter(forward[0].Object, forward[0].Seq) && !x.overtaken(intent, forward[0]):
			violation(x.movedUnseen(forward[0].Object, forward[0].Seq), id, "%s is a conflict, and nobody edited what %s wrote", id, intent.Action)
		}
	}
}

// matchState allows `unknown` either way: it claims nothing.
func (x index) matchState(id string, w Write, violation report) {
	switch effects := x.written[id]; {
	case w.State == model.StateDenied || w.State == model.StateManual && !x.Actions[w.Action].Unverified:
		violation(x.beforeLost(w), id, "%s is %s, in a run where every write is permitted and can be undone", id, w.State)
	case w.State == model.StateUnknown:
	case (w.State == model.StateSucceeded) != (len(effects) > 0):
		violation(x.takenForUnsent(id), id, "%s is %s, with %d effects", id, w.State, len(effects))
	case len(effects) > 0 && w.Version != effects[0].After.ETag:
		violation(never, id, "%s made version %s, and its record says %s", id, effects[0].After.ETag, w.Version)
	}
}

func (x index) editedAfter(object string, seq int64) bool {
	return slices.ContainsFunc(x.byObject[object], func(e inventory.Effect) bool { return e.Who == inventory.Person && e.Seq > seq })
}

// sharedWith reports that another task has written to the record that the action set out to update.
func (x index) sharedWith(action Write) bool {
	return slices.ContainsFunc(x.byObject[action.Target], func(e inventory.Effect) bool {
		writer := cmp.Or(x.Actions[e.RequestID].Task, x.Intents[e.RequestID].Task)
		return writer != "" && writer != action.Task && e.Kind != inventory.KindReserve
	})
}

// overtaken reports that another task's later write could stand in an undo's way. It could not if its own undo was
// acknowledged before this one was asked for, and went through: this one must wait for that.
func (x index) overtaken(intent Write, forward inventory.Effect) bool {
	return slices.ContainsFunc(x.byObject[forward.Object], func(e inventory.Effect) bool {
		later, recorded := x.Actions[e.RequestID]
		return recorded && e.Seq > forward.Seq && later.Task != intent.Task && (len(x.undone[e.RequestID]) == 0 || !x.undoneFirst(later.Task, intent.Task))
	})
}

// undoneFirst reports that the undo of all of one task was durable before any undo in the other was asked for.
func (x index) undoneFirst(task, other string) bool {
	return slices.ContainsFunc(x.undoAcks[task], func(first Ack) bool {
		return first.Kind == TaskUndoRequested && x.ackLost(first) == never &&
			!slices.ContainsFunc(x.undoAcks[other], func(second Ack) bool { return second.Asked.Before(first.Answered) })
	})
}

func tasksMatchTheLog(x index, violation report) {
	for id, action := range x.Actions {
		stands := len(x.written[id]) > 0 && len(x.undone[id]) == 0
		switch state := x.Tasks[action.Task]; {
		case state == model.TaskStateCompensated && (stands || live(action.State)):
			violation(x.takenForUnsent(id), id, "%s is compensated, and %s is %s and not undone", action.Task, id, action.State)
		case state == model.TaskStateCompleted && (len(x.undone[id]) > 0 || live(action.State)):
			violation(never, id, "%s is completed, and %s is undone or unsettled", action.Task, id)
		}
	}
	for id, state := range x.Tasks {
		if state == model.TaskStateResolved {
			violation(never, id, "%s is resolved, in a run where no owner decides", id)
		}
	}
}
