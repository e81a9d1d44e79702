// Package chaos tests that the guard's promises hold while replicas, PostgreSQL and the network fail. Its tests run a
// cluster under faults and collect a [History], which [Check] then verifies. The checker shares no code with the
// guard's lifecycle package: it compares the API's answers with the business system's own log.
package chaos

import (
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/model"
)

// History is all that is known of a run once its work has settled.
type History struct {
	// Log is the business system's, oldest first. An undo names its forward write in ForwardID.
	Log []inventory.Effect
	// Acks are the guard's 2xx answers during the run.
	Acks []Ack
	Records
}

// Records are what the guard says at the end, by id.
type Records struct {
	Actions, Intents map[string]Write
	Tasks            map[string]model.TaskState
	// Handoffs are the open ones.
	Handoffs map[string]Handoff
}

// Write is an action or an intent.
type Write struct {
	Task    string
	State   model.State
	Handoff string
	// Object and Version are an action's evidence. For an intent, Version is the version after the undo.
	Object, Version string
	// Step is an action's, and unique in its task. Target is the object that it set out to update.
	Step, Target string
	// Action is the one that an intent undoes, and WaitingFor the actions that hold it back.
	Action     string
	WaitingFor []string
}

// Handoff is an open handoff.
type Handoff struct {
	Task, Owner string
	Scheduled   bool
}

// AckKind is the kind of request that the guard acknowledged.
type AckKind string

// The kinds of acknowledgement.
const (
	ActionRecorded    AckKind = "action"
	IntentRecorded    AckKind = "intent"
	SagaStarted       AckKind = "saga"
	TaskCompleted     AckKind = "completion"
	TaskUndoRequested AckKind = "compensation"
)

// Ack is one acknowledged request.
type Ack struct {
	Kind AckKind
	// ID is the action's, the intent's or the task's.
	ID string
	// State and Version are what the answer said of an action or intent.
	State   model.State
	Version string
	// Expected is the `expected_version` that an action was asked with.
	Expected string
}

// index is a History's log, arranged for looking up.
type index struct {
	History
	// written holds the guard's effects by request id, and undone its undos by their forward write's id.
	written, undone map[string][]inventory.Effect
	byObject        map[string][]inventory.Effect
}

func indexOf(h History) index {
	x := index{h, map[string][]inventory.Effect{}, map[string][]inventory.Effect{}, map[string][]inventory.Effect{}}
	for _, e := range h.Log {
		x.byObject[e.Object] = append(x.byObject[e.Object], e)
		if e.Who == inventory.Person {
			continue
		}
		x.written[e.RequestID] = append(x.written[e.RequestID], e)
		if e.ForwardID != "" {
			x.undone[e.ForwardID] = append(x.undone[e.ForwardID], e)
		}
	}
	return x
}

// intentsByAction returns each action's intents.
func (r Records) intentsByAction() map[string][]Write {
	intents := map[string][]Write{}
	for _, intent := range r.Intents {
		intents[intent.Action] = append(intents[intent.Action], intent)
	}
	return intents
}

func live(s model.State) bool { return s == model.StatePending || s == model.StateUnknown }
