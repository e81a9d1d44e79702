package chaos

import (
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
			violation("request %s took effect, and the guard has no record of it", id)
		}
	}
}

func writesMatchTheLog(x index, violation report) {
	for id, action := range x.Actions {
		x.matchState(id, action, violation)
		if effects := x.written[id]; action.State == model.StateSucceeded && len(effects) > 0 && action.Object != effects[0].Object {
			violation("%s wrote %s, and its evidence says %s", id, effects[0].Object, action.Object)
		}
		if action.State == model.StateConflict && !x.editedAfter(action.Target, 0) {
			violation("%s is a conflict, and nobody edited %s", id, action.Target)
		}
	}
	for id, intent := range x.Intents {
		x.matchState(id, intent, violation)
		switch forward, undo := x.written[intent.Action], x.written[id]; {
		case len(undo) > 0 && undo[0].ForwardID != intent.Action:
			violation("%s is for %s, and undid %s", id, intent.Action, undo[0].ForwardID)
		case intent.State == model.StateSkipped && len(forward) > 0:
			violation("%s is skipped, and %s took effect", id, intent.Action)
		case intent.State == model.StateConflict && (len(forward) == 0 || !x.editedAfter(forward[0].Object, forward[0].Seq)):
			violation("%s is a conflict, and nobody edited what %s wrote", id, intent.Action)
		}
	}
}

// matchState allows `unknown` either way: it claims nothing.
func (x index) matchState(id string, w Write, violation report) {
	switch effects := x.written[id]; {
	case w.State == model.StateDenied || w.State == model.StateManual:
		violation("%s is %s, in a run where every write is permitted and can be undone", id, w.State)
	case w.State == model.StateUnknown:
	case (w.State == model.StateSucceeded) != (len(effects) > 0):
		violation("%s is %s, with %d effects", id, w.State, len(effects))
	case len(effects) > 0 && w.Version != effects[0].After.ETag:
		violation("%s made version %s, and its record says %s", id, effects[0].After.ETag, w.Version)
	}
}

func (x index) editedAfter(object string, seq int64) bool {
	return slices.ContainsFunc(x.byObject[object], func(e inventory.Effect) bool { return e.Who == inventory.Person && e.Seq > seq })
}

func tasksMatchTheLog(x index, violation report) {
	for id, action := range x.Actions {
		stands := len(x.written[id]) > 0 && len(x.undone[id]) == 0
		switch state := x.Tasks[action.Task]; {
		case state == model.TaskStateCompensated && (stands || live(action.State)):
			violation("%s is compensated, and %s is %s and not undone", action.Task, id, action.State)
		case state == model.TaskStateCompleted && (len(x.undone[id]) > 0 || live(action.State)):
			violation("%s is completed, and %s is undone or unsettled", action.Task, id)
		}
	}
	for id, state := range x.Tasks {
		if state == model.TaskStateResolved {
			violation("%s is resolved, in a run where no owner decides", id)
		}
	}
}
