package task

import (
	"slices"

	"example.com/guard/internal/access"
	"example.com/guard/internal/wire"
)

// Changes is what one transaction did to a task: what the store commits, and the calls that follow.
type Changes struct {
	// Header is set when the header was updated. Every commit stores it anyway.
	Header bool
	Writes []*Write
	// NewEvidence marks the writes whose evidence is to be stored.
	NewEvidence map[*Write]bool
	Handoffs    []*Handoff
	Requests    []RequestKey
	Events      []Event
	Notices     []Notice
	Calls       []Call
	Charges     []Charge
	// Settled lists the actions whose undo has ended, and for which another task's undo may be queued.
	Settled []wire.WriteID
}

// Empty reports that there is nothing to commit.
func (c Changes) Empty() bool {
	return !c.Header && len(c.Writes)+len(c.Handoffs)+len(c.Requests)+len(c.Events) == 0
}

// Tx is one change to one task. It changes the task in memory at once, so rules see their own changes; after it,
// either the store commits Changes or Rollback takes them back.
//
// A stored field is assigned only inside the function that an Update method runs, which is what records the change.
// The test in test/architecture fails on any other assignment.
type Tx struct {
	View
	changes Changes
	before  beforeImages
	// revisit lists the writes whose consequences are yet to be drawn, and queued is the same as a set.
	revisit []*Write
	queued  map[*Write]bool
	// reads holds the records as this transaction's observations found them.
	reads   map[*Write]*Snapshot
	wanted  []HistoryQuery
	refusal *Handoff
}

// Begin starts a change.
func Begin(t *Task, env *Env) *Tx { return &Tx{View: View{Task: t, Env: env}} }

// Changes returns what the transaction has done so far.
func (tx *Tx) Changes() Changes { return tx.changes }

func set[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// UpdateHeader changes the task's header.
func (tx *Tx) UpdateHeader(change func(*Header)) {
	if !tx.changes.Header {
		tx.changes.Header, tx.before.header = true, tx.Task.clone()
	}
	undo := tx.Task.Undo
	if change(&tx.Task.Header); tx.Task.Undo != undo {
		tx.Task.UndoOrder = nil
	}
}

// Open makes the task if it does not exist, and notes activity on the system.
func (tx *Tx) Open(owner access.Owner, system wire.SystemName) {
	tx.UpdateHeader(func(h *Header) {
		if !tx.Task.Exists() {
			*h = Header{Owner: owner.Subject, OwnerGroups: owner.Groups, State: TaskOpen, CreatedAt: tx.Env.Now, Seed: tx.Env.NewID()}
		}
		if !slices.Contains(h.Systems, system) {
			h.Systems = append(h.Systems, system)
		}
		h.ActiveAt = tx.Env.Now
	})
}

// MarkActive restarts the idle deadline.
func (tx *Tx) MarkActive() { tx.UpdateHeader(func(h *Header) { h.ActiveAt = tx.Env.Now }) }

// RememberRequest stores a new request's key with the digest of its parameters, keyed.
func (tx *Tx) RememberRequest(key RequestKey, digest string) {
	tx.UpdateHeader(func(h *Header) { set(&h.Requests, key, tx.Env.Keys.Digest(digest)) })
	tx.changes.Requests = append(tx.changes.Requests, key)
}

// AddWrite puts a write in the task, in phase New. Package delivery must move it on before the commit.
func (tx *Tx) AddWrite(w *Write) {
	t := tx.Task
	w.Seq, w.CreatedAt, w.Trace = len(t.Writes)+1, tx.Env.Now, tx.Env.Trace
	if w.Trace == "" && tx.Env.Actor.Subject == "" && len(t.Actions) > 0 { // the guard carries on what an earlier request began
		w.Trace = t.Actions[len(t.Actions)-1].Trace
	}
	t.Writes[w.ID] = w
	t.index(w)
	set(&tx.before.writes, w, nil)
	tx.changes.Writes = append(tx.changes.Writes, w)
	t.recount(w)
	tx.Revisit(w)
}

// UpdateWrite changes a write. It is then stored, and its consequences are drawn before the commit.
func (tx *Tx) UpdateWrite(w *Write, change func(*Write)) {
	if _, known := tx.before.writes[w]; !known {
		set(&tx.before.writes, w, w.clone())
		tx.changes.Writes = append(tx.changes.Writes, w)
	}
	bypassed, replaces, sent := w.Action != nil && w.Action.Bypassed, w.Replaces(), len(w.Attempts) > 0
	if change(w); w.Action != nil && (w.Action.Bypassed != bypassed || w.Replaces().Text != replaces.Text || len(w.Attempts) > 0 != sent) {
		tx.Task.UndoOrder = nil
	}
	tx.Task.recount(w)
	tx.Revisit(w)
}

// SetEvidence gives an action its evidence, and the claim that goes with it.
func (tx *Tx) SetEvidence(action *Write, e Evidence, claim Claim) {
	target := action.Target()
	if tx.UpdateWrite(action, func(w *Write) { w.Evidence, w.Action.Claim = &e, claim }); action.Target() != target {
		tx.Task.indexRecord(action)
	}
	tx.Task.UndoOrder = nil
	set(&tx.changes.NewEvidence, action, true)
	for _, intent := range tx.Task.Intents(action) {
		tx.Revisit(intent) // its handoff may show another record, or none
	}
}

// Revisit has a write's consequences drawn again, because something that they depend on has changed.
func (tx *Tx) Revisit(w *Write) {
	if !tx.queued[w] {
		set(&tx.queued, w, true)
		tx.revisit = append(tx.revisit, w)
	}
}

// Unfinished reports that the consequences of some write are yet to be drawn.
func (tx *Tx) Unfinished() bool { return len(tx.revisit) > 0 }

// NextToRevisit returns a write whose consequences have not been drawn, or nil.
func (tx *Tx) NextToRevisit() *Write {
	if len(tx.revisit) == 0 {
		return nil
	}
	w := tx.revisit[0]
	tx.revisit, tx.queued[w] = tx.revisit[1:], false
	return w
}

// AddHandoff puts a handoff in the task.
func (tx *Tx) AddHandoff(h *Handoff) {
	tx.Task.Handoffs[h.ID] = h
	set(&tx.before.handoffs, h, nil)
	tx.changes.Handoffs = append(tx.changes.Handoffs, h)
	tx.Task.recountHandoff(h)
}

// UpdateHandoff changes a handoff.
func (tx *Tx) UpdateHandoff(h *Handoff, change func(*Handoff)) {
	if _, known := tx.before.handoffs[h]; !known {
		set(&tx.before.handoffs, h, new(*h))
		tx.changes.Handoffs = append(tx.changes.Handoffs, h)
	}
	change(h)
	tx.Task.recountHandoff(h)
}

// NoteRead remembers what a read found, so that a handoff which opens in this transaction need not read again.
func (tx *Tx) NoteRead(w *Write, read wire.Observation) {
	if read.Outcome == wire.Applied {
		set(&tx.reads, w, SnapshotOf(read, tx.Env.Now))
	}
}

// NotedRead returns what NoteRead remembered, or nil.
func (tx *Tx) NotedRead(w *Write) *Snapshot { return tx.reads[w] }

// NoteRefusal asks for the handoff of a refused request that is about several actions.
func (tx *Tx) NoteRefusal(reason string, actions []wire.WriteID) {
	tx.refusal = &Handoff{Kind: KindDenied, Reason: reason, Actions: actions}
}

// TakeRefusal returns the handoff that NoteRefusal asked for, once, or nil.
func (tx *Tx) TakeRefusal() (noted *Handoff) {
	noted, tx.refusal = tx.refusal, nil
	return noted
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
	tx.changes.Events = append(tx.changes.Events, e)
}

// Notify queues a webhook notice for the teams.
func (tx *Tx) Notify(kind EventType, data NoticeData, teams ...wire.Team) {
	if tx.Env.Settings.Notify {
		data.Tenant, data.Task = tx.Task.Tenant, tx.Task.ID
		tx.changes.Notices = append(tx.changes.Notices, Notice{Type: kind, Timestamp: tx.Env.Now, Data: data, Teams: teams})
	}
}

// Charge has the commit count a write against a limit, or fail.
func (tx *Tx) Charge(c Charge) { tx.changes.Charges = append(tx.changes.Charges, c) }

// QueueCall has a remote call made once the commit has succeeded.
func (tx *Tx) QueueCall(call Call) {
	call.Task = tx.Task.Key
	tx.changes.Calls = append(tx.changes.Calls, call)
}

// NoteSettled has the undos that are queued behind the action woken once the commit has succeeded.
func (tx *Tx) NoteSettled(action *Write) { tx.changes.Settled = append(tx.changes.Settled, action.ID) }
