// Package chaos tests that the guard's promises hold while replicas, PostgreSQL and the network fail. Its tests run a
// cluster under faults and collect a [History], which [Check] then verifies. The checker shares no code with the
// guard's lifecycle package: it compares the API's answers with the business system's own log. It excuses only
// what follows from the commits that a promoted standby lacked: see [Excuse].
package chaos

import (
	"cmp"
	"time"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/model"
)

// History is all that is known of a run once its work has settled.
type History struct {
	// Log is the business system's, oldest first. An undo names its forward write in ForwardID.
	Log []inventory.Effect
	// Acks are the guard's 2xx answers during the run.
	Acks []Ack
	// Refusals are its other answers, except those that ask for a repeat.
	Refusals []Refusal
	// Promotions are in order. The first ends epoch 0.
	Promotions []Promotion
	// Alarms counts the log lines that tell of a rollback, from so many Replicas.
	Alarms, Replicas int
	Feed             Feed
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
	// Unverified says that the evidence is only an agent's word.
	Unverified bool
	Reason     string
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
	EvidencePut       AckKind = "evidence"
	// TaskRead is only ever refused: a reading promises nothing.
	TaskRead AckKind = "reading"
)

// Route is the way in which a request reaches the guard.
type Route string

// The routes. Announce and Report are REST too, in those modes.
const (
	REST     Route = "REST"
	MCP      Route = "MCP"
	Proxy    Route = "proxy"
	Announce Route = "announce"
	Report   Route = "report"
)

// Routes lists them in the order of a report.
var Routes = []Route{REST, MCP, Proxy, Announce, Report}

// Epoch counts the primaries that have been killed for a promotion.
type Epoch int

// Exchange is the circumstances of an answer.
type Exchange struct {
	Task    string
	Route   Route
	Replica int
	// Asked is when the request was first sent, and Answered when this answer came.
	Asked, Answered time.Time
}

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
	// Epoch is the one in which the answered try was sent. No earlier primary can have served it.
	Epoch Epoch
	Exchange
}

// Refusal is a request that the guard refused, or failed on.
type Refusal struct {
	Kind AckKind
	// ID is as in an Ack. Action is the one that an intent was to undo.
	ID, Action   string
	Code, Detail string
	// Epoch is the one in which the answer came. No later promotion can have caused it.
	Epoch Epoch
	Exchange
}

// Event is one line of the guard's history. It has no position, since two primaries may give one to different events.
type Event struct {
	Type, Task, Action, Intent, Handoff, Outcome, Reason string
	Attempt                                              int
	// At is in microseconds of Unix time.
	At int64
}

// write returns the action or intent that the event is about, if any.
func (e Event) write() string { return cmp.Or(e.Intent, e.Action) }

// Feed is what a follower of GET /v1/events got, with one cursor for the whole run.
type Feed struct {
	// Stored is what the last primary's table has.
	Stored []Event
	// Followed had come before that was read, and Late came afterwards.
	Followed, Late []Event
}

// index is a History's log, arranged for looking up.
type index struct {
	History
	// written holds the guard's effects by request id, and undone its undos by their forward write's id.
	written, undone map[string][]inventory.Effect
	byObject        map[string][]inventory.Effect
	// undoAcks holds each task's acknowledged requests to undo something.
	undoAcks map[string][]Ack
	// intents holds each action's.
	intents map[string][]Write
	// updates holds the actions that set out to update each object.
	updates map[string][]string
	loss    loss
}

func indexOf(h History) index {
	x := index{
		History: h, written: map[string][]inventory.Effect{}, undone: map[string][]inventory.Effect{}, byObject: map[string][]inventory.Effect{},
		undoAcks: map[string][]Ack{}, intents: h.intentsByAction(), updates: map[string][]string{}, loss: lossOf(h.Promotions),
	}
	for id, action := range h.Actions {
		if action.Target != "" {
			x.updates[action.Target] = append(x.updates[action.Target], id)
		}
	}
	for _, ack := range h.Acks {
		if ack.Kind == TaskUndoRequested || ack.Kind == IntentRecorded {
			x.undoAcks[ack.Task] = append(x.undoAcks[ack.Task], ack)
		}
	}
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
