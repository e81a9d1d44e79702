// Package task holds what the guard stores: a task with its actions, intents and handoffs. A task is the unit of
// change, so one commit covers a write, the undos that it releases and the handoffs that it opens.
//
// A rule that reads takes a View. A rule that changes takes a Tx, and goes through its methods:
//
//	tx := task.Begin(t, env)
//	tx.UpdateHeader(func(h *task.Header) { h.Completed = true })
//	if err := store.Commit(tx); err != nil {
//		tx.Rollback()
//	}
package task

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/wire"
)

// TaskState is where a task stands.
type TaskState string

// The task states.
const (
	TaskOpen         TaskState = "open"
	TaskCompleted    TaskState = "completed"
	TaskCompensating TaskState = "compensating"
	TaskPartial      TaskState = "partial"
	TaskCompensated  TaskState = "compensated"
	TaskResolved     TaskState = "resolved"
)

// Concluded reports that nothing in the task waits for the guard, an agent or a person.
func (s TaskState) Concluded() bool {
	return s == TaskCompleted || s == TaskCompensated || s == TaskResolved
}

// Key names a task across tenants.
type Key struct {
	Tenant wire.Tenant
	ID     wire.TaskID
}

// Header is a task's own row.
type Header struct {
	Owner access.Subject `json:"owner"`
	// OwnerGroups are the owner's when it made the task.
	OwnerGroups []string          `json:"owner_groups,omitempty"`
	State       TaskState         `json:"state"`
	Systems     []wire.SystemName `json:"systems"`
	CreatedAt   time.Time         `json:"created_at"`
	// ActiveAt is the last time that an agent or an owner did something; the idle deadline counts from it.
	ActiveAt  time.Time `json:"active_at"`
	UpdatedAt time.Time `json:"updated_at"`
	Due       time.Time `json:"due,omitzero"`
	// EndedAt is when it reached its state, if that is a concluded one.
	EndedAt time.Time `json:"ended_at,omitzero"`

	// Seed is secret. The ids that the guard gives its own writes derive from it.
	Seed string `json:"seed,omitempty"`

	// Resting is AtRest as of the last commit, for the undos in other tasks that wait for this one.
	Resting bool `json:"resting,omitempty"`
	// Completing is set from the request to complete it until its held actions are sent, and Completed from then on.
	Completing  bool      `json:"completing,omitempty"`
	Completed   bool      `json:"completed,omitempty"`
	CompletedAt time.Time `json:"completed_at,omitzero"`
	// Unsent is set when owners let it complete without some held action.
	Unsent bool `json:"unsent,omitempty"`
	// KeptByOwner is set when an owner let everything that was left stand.
	KeptByOwner bool `json:"kept,omitempty"`
	// Undo is set once the whole task is to be compensated.
	Undo *Undo `json:"undo,omitempty"`
	// UndoPlanned is set once one request has asked for several undos.
	UndoPlanned bool  `json:"planned,omitempty"`
	Saga        *Saga `json:"saga,omitempty"`
	// GroupHandoff and IdleHandoff are the task's open `partial` and idle handoffs.
	GroupHandoff HandoffID `json:"group,omitempty"`
	IdleHandoff  HandoffID `json:"deadline,omitempty"`
	// RefusalHandoff is the one for a request to undo several actions that its caller may not make. It stays when closed.
	RefusalHandoff HandoffID `json:"refusal,omitempty"`
	// Summary is nil if the task must be loaded to tell.
	Summary *Summary `json:"summary,omitempty"`
	// Requests maps each idempotency key to the digest of its parameters.
	Requests map[RequestKey]string `json:"requests,omitempty"`
	// Retired is set when retention has removed everything but the ids.
	Retired bool `json:"retired,omitempty"`
}

// OwnedBy returns the owner as grants see it.
func (h *Header) OwnedBy() access.Owner { return access.Owner{Subject: h.Owner, Groups: h.OwnerGroups} }

// Undo is the standing request to compensate a whole task. Writes that are applied later are undone under it.
type Undo struct {
	Requester    access.Requester `json:"requester"`
	Why          string           `json:"why"`
	NeedsResolve bool             `json:"needs_resolve,omitempty"`
	// ByOwner is set when a resolution asked for it. Unlike a reviewed undo, it does not mean that the owner saw the record.
	ByOwner bool `json:"by_owner,omitempty"`
	// ByBatch is set when a batch asked for it.
	ByBatch bool `json:"by_batch,omitempty"`
	// Unshown is passed on to its intents. A batch leaves it set in the header, for the writes that come later.
	Unshown Unshown `json:"unshown,omitempty"`
}

// Saga is the coordinator's state.
type Saga struct {
	Name       string           `json:"name"`
	Definition json.RawMessage  `json:"definition,omitempty"`
	Input      json.RawMessage  `json:"input,omitempty"`
	Starter    access.Requester `json:"starter"`
	Deadline   time.Time        `json:"deadline,omitzero"`
	Origin
	// Step and Alternative say which action Current is.
	Step        int          `json:"step"`
	Alternative int          `json:"alternative,omitempty"`
	Current     wire.WriteID `json:"current"`
	// WaitingSince is set while the next step waits for a replica that has its connector.
	WaitingSince time.Time `json:"waiting_since,omitzero"`
	// Erased is set once an erasure has removed its input, and its origin from every step.
	Erased bool `json:"erased,omitempty"`
}

// RequestKey is the idempotency key of a request that is neither an action nor an intent.
type RequestKey string

// Cache is something that rules derive from a whole task and keep up to date, to avoid a walk per change.
type Cache interface{ Cache() }

// Task is a task with everything in it.
type Task struct {
	Key
	// Revision rises with each of the task's commits. It is 0 for a task that does not exist.
	Revision int64
	Header
	// Bytes estimates the memory that the stored task takes, and HeaderBytes its header's part of that.
	Bytes, HeaderBytes int

	Writes   map[wire.WriteID]*Write
	Handoffs map[HandoffID]*Handoff

	// The rest is derived.

	// Actions are in the order they were recorded.
	Actions []*Write
	Tally   Tally
	// UndoOrder caches the order that package intent works out. It is dropped when something that shapes it changes.
	UndoOrder Cache
	counts    []Count
	intents   map[wire.WriteID][]*Write
	records   map[RecordKey][]*Write
}

// New returns a task that does not exist yet.
func New(key Key) *Task {
	return &Task{
		Key:      key,
		Writes:   map[wire.WriteID]*Write{},
		Handoffs: map[HandoffID]*Handoff{},
		intents:  map[wire.WriteID][]*Write{},
	}
}

// Exists reports whether the task has been made.
func (t *Task) Exists() bool { return t.State != "" }

// Reindex rebuilds all that is derived, after rows were loaded.
func (t *Task) Reindex() {
	t.Actions, t.Tally, t.UndoOrder, t.records, t.counts = nil, Tally{}, nil, nil, nil
	clear(t.intents)
	writes := slices.SortedFunc(maps.Values(t.Writes), func(a, b *Write) int { return cmp.Compare(a.Seq, b.Seq) })
	for _, w := range writes {
		w.counted, w.result = Tally{}, ""
		t.index(w)
	}
	for _, w := range writes {
		t.recount(w)
	}
	for _, h := range t.Handoffs {
		h.counted = Tally{}
		t.recountHandoff(h)
	}
}

func (t *Task) index(w *Write) {
	if w.Intent != nil {
		t.intents[w.Intent.Action] = append(t.intents[w.Intent.Action], w)
		return
	}
	t.Actions, t.UndoOrder = append(t.Actions, w), nil
	t.indexRecord(w)
}

// Action returns the task's action of that id, or nil.
func (t *Task) Action(id wire.WriteID) *Write {
	if w := t.Writes[id]; w != nil && w.Action != nil {
		return w
	}
	return nil
}

// ActionOf returns w if it is an action, and else the action that it compensates.
func (t *Task) ActionOf(w *Write) *Write {
	if w.Intent != nil {
		return t.Writes[w.Intent.Action]
	}
	return w
}

// RecordOf returns the record that a write concerns now. An undo may have followed its record to a new id.
func (t *Task) RecordOf(w *Write) wire.ObjectID {
	action := t.ActionOf(w)
	if w.Intent == nil || action.Evidence.NamesWrongObject() {
		return action.Target()
	}
	return cmp.Or(w.Intent.NewObject, w.Object, action.Target())
}

// Intents returns every intent for the action, oldest first.
func (t *Task) Intents(action *Write) []*Write { return t.intents[action.ID] }

// IntentOf returns the intent that counts for the action, or nil: the latest, unless that one wrote
// nothing and an earlier one turned out to have succeeded.
func (t *Task) IntentOf(action *Write) *Write { return currentIntent(t.intents[action.ID]) }

func currentIntent(intents []*Write) (current *Write) {
	for _, w := range intents {
		if counts := w.Intent.Admission == Permitted || w.Intent.Admission == Refused; counts && (current == nil || current.State() != Succeeded || !w.State().NotWritten()) {
			current = w
		}
	}
	return current
}

// OpenHandoff returns the write's open handoff, or nil.
func (t *Task) OpenHandoff(w *Write) *Handoff {
	if w != nil && t.Handoffs[w.Handoff].Open() {
		return t.Handoffs[w.Handoff]
	}
	return nil
}

// OpenHandoffs returns the open handoffs that a group takes in, oldest first.
func (t *Task) OpenHandoffs() []*Handoff { return t.openHandoffs(HandoffKind.Grouped) }

func (t *Task) openHandoffs(wanted func(HandoffKind) bool) []*Handoff {
	var open []*Handoff
	for _, h := range t.Handoffs {
		if h.Open() && wanted(h.Kind) {
			open = append(open, h)
		}
	}
	slices.SortFunc(open, func(a, b *Handoff) int { return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID)) })
	return open
}

// SagaRunning reports that the coordinator still picks this task's next step.
func (t *Task) SagaRunning() bool {
	return t.Saga != nil && !t.Completing && !t.Completed && !t.KeptByOwner && t.Undo == nil
}

// SagaWaiting reports that the saga's next step waits for a replica that has its connector.
func (t *Task) SagaWaiting() bool { return t.SagaRunning() && !t.Saga.WaitingSince.IsZero() }

// Unsettled reports that some write may still change or begin by itself.
func (t *Task) Unsettled() bool {
	c := t.Tally
	return c.Running+c.Waiting+c.Announced+c.Unknown > 0 || t.SagaWaiting()
}

// AtRest reports that the guard has done all it can do soon.
func (t *Task) AtRest() bool {
	c := t.Tally
	return c.Running == 0 && c.Unknown == c.Unresolved && c.Reads == 0 && !t.SagaWaiting()
}

// Blockers counts the open handoffs that the task's work waits for. A refused request holds up nothing, unless the
// task is to be undone.
func (t *Task) Blockers() int {
	if t.Undo != nil {
		return t.Tally.Handoffs
	}
	return t.Tally.Handoffs - t.Tally.Refusals
}

// ReadyToComplete reports that nothing but held actions stands between the task and its completion.
func (t *Task) ReadyToComplete() bool {
	idle := one(t.Handoffs[t.IdleHandoff].Open()) // completing is what that one waits for
	return !t.Unsettled() && t.Blockers() == idle && t.Tally.Approvals == 0 && !t.SagaRunning()
}

// HeldActions returns the actions in that state, as they were recorded.
func (t *Task) HeldActions() (held []*Write) {
	for i := 0; len(held) < t.Tally.Held; i++ {
		if t.Actions[i].State() == Held {
			held = append(held, t.Actions[i])
		}
	}
	return held
}

// AttachUnredacted gives a write that was read from the database what this process remembers of it.
func (t *Task) AttachUnredacted(id wire.WriteID, digest string, u *Unredacted) {
	if w := t.Writes[id]; w != nil && w.Digest == digest && w.Holder != "" {
		w.Unredacted = u
	}
}

// BeingCompensated reports that the task takes no new forward write.
func (t *Task) BeingCompensated() bool { return t.Undo != nil || t.Tally.LiveIntents > 0 }
