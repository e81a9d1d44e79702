package chaos

import (
	"slices"

	"example.com/guard/model"
)

// waitsForPerson follows the waiting; seen keeps intents that wait for each other from excusing each other.
func (x index) waitsForPerson(w Write, seen ...string) bool {
	if _, open := x.Handoffs[w.Handoff]; open {
		return true
	}
	return w.State == model.StatePending && slices.ContainsFunc(x.awaited(w), func(action string) bool {
		return !slices.Contains(seen, action) && slices.ContainsFunc(append(slices.Clip(x.intents[action]), x.Actions[action]), func(next Write) bool {
			return x.waitsForPerson(next, append(slices.Clip(seen), action)...)
		})
	})
}

// awaited returns the actions that hold an intent back. The API names those in its own task. If it names none, they
// may be other tasks' updates of the same record that are being undone, and were not applied before its own action.
func (x index) awaited(w Write) []string {
	forward := x.written[w.Action]
	if len(w.WaitingFor) > 0 || len(forward) == 0 {
		return w.WaitingFor
	}
	return slices.DeleteFunc(slices.Clone(x.updates[forward[0].Object]), func(id string) bool {
		earlier := len(x.written[id]) > 0 && x.written[id][0].Seq < forward[0].Seq
		return x.Actions[id].Task == w.Task || earlier || !slices.ContainsFunc(x.intents[id], func(undo Write) bool { return live(undo.State) })
	})
}

// noWriteIsStranded requires each write to be settled, or with a person, or waiting for one that is.
func noWriteIsStranded(x index, violation report) {
	for id, action := range x.Actions {
		if live(action.State) && !x.waitsForPerson(action) {
			violation(never, id, "action %s is %s, with no handoff", id, action.State)
		}
	}
	for id, intent := range x.Intents {
		unresolved := !slices.ContainsFunc(x.intents[intent.Action], func(other Write) bool {
			return other.State == model.StateSucceeded || other.State == model.StateSkipped || x.waitsForPerson(other)
		})
		if unresolved || live(intent.State) && !x.waitsForPerson(intent) {
			violation(never, id, "intent %s is %s, with no handoff", id, intent.State)
		}
	}
}

// noTaskIsStranded relies on every agent ending its task, by completing it or undoing all of it.
func noTaskIsStranded(x index, violation report) {
	handedOff := map[string]bool{}
	for id, h := range x.Handoffs {
		if handedOff[h.Task] = true; h.Owner == "" || !h.Scheduled {
			violation(never, h.Task, "handoff %s has no owner or no next check", id)
		}
	}
	behindAnother := map[string]bool{}
	for _, intent := range x.Intents {
		if _, own := x.Handoffs[intent.Handoff]; !own && len(intent.WaitingFor) == 0 && x.waitsForPerson(intent) {
			behindAnother[intent.Task] = true
		}
	}
	for id, state := range x.Tasks {
		if state == model.TaskStateOpen || state == model.TaskStateCompensating && !behindAnother[id] || state == model.TaskStatePartial && !handedOff[id] {
			violation(never, id, "task %s is %s, and not with a person", id, state)
		}
	}
}
