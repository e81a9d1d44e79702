package chaos

import (
	"slices"

	"example.com/guard/model"
)

// noWriteIsStranded requires each write to be settled, or with a person, or waiting for one that is.
func noWriteIsStranded(x index, violation report) {
	intents := x.intentsByAction()
	// waitsForPerson follows the waiting; seen keeps intents that wait for each other from excusing each other.
	var waitsForPerson func(w Write, seen []string) bool
	waitsForPerson = func(w Write, seen []string) bool {
		if _, open := x.Handoffs[w.Handoff]; open {
			return true
		}
		return w.State == model.StatePending && slices.ContainsFunc(w.WaitingFor, func(action string) bool {
			return !slices.Contains(seen, action) && slices.ContainsFunc(append(slices.Clip(intents[action]), x.Actions[action]), func(next Write) bool {
				return waitsForPerson(next, append(seen, action))
			})
		})
	}
	for id, action := range x.Actions {
		if live(action.State) && !waitsForPerson(action, nil) {
			violation("action %s is %s, with no handoff", id, action.State)
		}
	}
	for id, intent := range x.Intents {
		unresolved := !slices.ContainsFunc(intents[intent.Action], func(other Write) bool {
			return other.State == model.StateSucceeded || other.State == model.StateSkipped || waitsForPerson(other, nil)
		})
		if unresolved || live(intent.State) && !waitsForPerson(intent, nil) {
			violation("intent %s is %s, with no handoff", id, intent.State)
		}
	}
}

// noTaskIsStranded relies on every agent ending its task, by completing it or undoing all of it.
func noTaskIsStranded(x index, violation report) {
	handedOff := map[string]bool{}
	for id, h := range x.Handoffs {
		if handedOff[h.Task] = true; h.Owner == "" || !h.Scheduled {
			violation("handoff %s has no owner or no next check", id)
		}
	}
	for id, state := range x.Tasks {
		if state == model.TaskStateOpen || state == model.TaskStateCompensating || state == model.TaskStatePartial && !handedOff[id] {
			violation("task %s is %s, and not with a person", id, state)
		}
	}
}
