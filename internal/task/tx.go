package task

import (
	"slices"

	"example.com/guard/internal/access"
	"example.com/guard/internal/wire"
)

// Changes is what one transaction did to a task.
type Changes struct {
	HeaderChanged bool
	Writes        []*Write
	// NewEvidence marks the writes whose evidence is to be stored.
	NewEvidence map[*Write]bool
	Handoffs    []*Handoff
	Requests    []RequestKey
	Events      []Event
	Notices     []Notice
	Calls       []Call
}

// Empty reports that there is nothing to commit.
func (c *Changes) Empty() bool {
	return !c.HeaderChanged && len(c.Writes)+len(c.Handoffs)+len(c.Requests)+len(c.Events) == 0
}

// Tx is one change to one task.
type Tx struct {
	View
	Changed Changes
	// Seen is the record as the observation that this transaction handles found it, if it did.
	Seen map[*Write]*Snapshot

	// queued has a key for every changed write; the value says whether it awaits its consequences.
	queued   map[*Write]bool
	queue    []*Write
	handoffs map[*Handoff]bool
}

// Begin starts a change.
func Begin(t *Task, env *Env) *Tx { return &Tx{View: View{Task: t, Env: env}} }

func set[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// Open makes the task if it does not exist, and notes activity on the system.
func (tx *Tx) Open(owner access.Subject, system wire.SystemName) {
	if !tx.Task.Exists() {
		tx.Task.Header = Header{Owner: owner, State: TaskOpen, CreatedAt: tx.Env.Now, Seed: tx.Env.NewID()}
	}
	if !slices.Contains(tx.Task.Systems, system) {
		tx.Task.Systems = append(tx.Task.Systems, system)
	}
	tx.MarkActive()
}

// MarkActive restarts the idle deadline.
func (tx *Tx) MarkActive() { tx.Task.ActiveAt, tx.Changed.HeaderChanged = tx.Env.Now, true }

// Add puts a new, pending write in the task.
func (tx *Tx) Add(w *Write) {
	w.Seq, w.State, w.CreatedAt, w.Trace = len(tx.Task.Writes)+1, Pending, tx.Env.Now, tx.Env.Trace
	if w.Trace == "" && tx.Env.Actor.Subject == "" && len(tx.Task.Actions) > 0 { // the guard carries on what an earlier request began
		w.Trace = tx.Task.Actions[len(tx.Task.Actions)-1].Trace
	}
	tx.Task.Writes[w.ID] = w
	tx.Task.index(w)
	tx.Touch(w)
}

// Touch marks a write as changed: it is stored, and its consequences are drawn before the commit.
func (tx *Tx) Touch(w *Write) {
	waiting, known := tx.queued[w]
	if !known {
		tx.Changed.Writes = append(tx.Changed.Writes, w)
	}
	if !waiting {
		set(&tx.queued, w, true)
		tx.queue = append(tx.queue, w)
	}
	tx.Task.Recount(w)
}

// NextTouched returns a changed write whose consequences have not been drawn, or nil.
func (tx *Tx) NextTouched() *Write {
	if len(tx.queue) == 0 {
		return nil
	}
	w := tx.queue[0]
	tx.queue, tx.queued[w] = tx.queue[1:], false
	tx.Task.Recount(w)
	return w
}

// SetEvidence gives an action its evidence.
func (tx *Tx) SetEvidence(action *Write, e *Evidence) {
	action.Evidence, tx.Task.Order = e, nil
	set(&tx.Changed.NewEvidence, action, true)
	tx.Touch(action)
	for _, intent := range tx.Task.Intents(action) {
		tx.Touch(intent) // its handoff may show another record, or none
	}
}

// NoteRead notes what a read found, for a handoff that opens in this transaction.
func (tx *Tx) NoteRead(w *Write, read wire.Observation) {
	if read.Outcome == wire.Applied {
		set(&tx.Seen, w, &Snapshot{Version: read.Version, Fields: read.Fields, At: tx.Env.Now})
	}
}

// PutHandoff adds a handoff or marks it as changed.
func (tx *Tx) PutHandoff(h *Handoff) {
	tx.Task.Handoffs[h.ID] = h
	tx.Task.recountHandoff(h)
	if !tx.handoffs[h] {
		set(&tx.handoffs, h, true)
		tx.Changed.Handoffs = append(tx.Changed.Handoffs, h)
	}
}

// RememberRequest stores a request's key with the digest of its parameters.
func (tx *Tx) RememberRequest(key RequestKey, digest string) {
	set(&tx.Task.Requests, key, digest)
	tx.Changed.Requests = append(tx.Changed.Requests, key)
}

// Log adds an event to the history; w, if not nil, is the write that it is about.
func (tx *Tx) Log(w *Write, e Event) {
	e.At, e.Actor = tx.Env.Now, tx.Env.Actor.Subject
	if w != nil {
		e.System, e.Action = w.System, tx.Task.ActionOf(w).ID
		if w.Intent != nil {
			e.Intent = w.ID
		}
	}
	tx.Changed.Events = append(tx.Changed.Events, e)
}

// Notify queues a webhook notice for the teams.
func (tx *Tx) Notify(kind EventType, data NoticeData, teams ...wire.Team) {
	if tx.Env.Settings.Notify {
		data.Tenant, data.Task = tx.Task.Tenant, tx.Task.ID
		tx.Changed.Notices = append(tx.Changed.Notices, Notice{Type: kind, Timestamp: tx.Env.Now, Data: data, Teams: teams})
	}
}

// QueueCall queues a call for after the commit.
func (tx *Tx) QueueCall(call Call) {
	call.Task = tx.Task.Key
	tx.Changed.Calls = append(tx.Changed.Calls, call)
}
