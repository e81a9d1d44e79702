package task

import (
	"slices"
	"strconv"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/wire"
)

// Settings are the configured values that rules use.
type Settings struct {
	Lease, TaskDeadline, AnnounceTimeout, WatchUnknown, GroupsMaxAge time.Duration
	CheckAfter, RemindEvery                                          time.Duration
	EscalateTo                                                       wire.Team
	EscalateAfter                                                    int
	AllowSelfResolve                                                 bool
	ActionsPerTask                                                   int
	// Notify is set when some webhook wants notices.
	Notify bool
}

// Env is everything outside the task that a rule may depend on. Rules do no I/O and read no clock.
type Env struct {
	Now        time.Time
	Policy     *access.Policy
	Connectors *connector.Set
	Settings   *Settings
	// NewID returns an id that nobody can guess or has used.
	NewID func() string
	// Jitter returns a number in [0, 1).
	Jitter func() float64
	// AtConcurrencyLimit reports that this process takes no further call for the system; the work is left due.
	AtConcurrencyLimit func(wire.SystemName) bool
	// TakenClaims lists the claims that the database has refused in this transaction.
	TakenClaims []Claim
	// Actor is the caller. It is zero when the guard acts by itself.
	Actor access.Identity
	Trace string
}

// CallKind is the remote call that a Call makes.
type CallKind string

// The calls.
const (
	ReadCall   CallKind = "read"
	SendCall   CallKind = "send"
	LookupCall CallKind = "lookup"
	// ReviewCall reads a record for a handoff's diff.
	ReviewCall CallKind = "review"
)

// Call is a remote call that may be made once the commit that records it has succeeded.
type Call struct {
	Kind         CallKind
	Task         Key
	Write        wire.WriteID
	Handoff      HandoffID
	FencingToken int
	Operation    *connector.Operation
	Lookup       *connector.Lookup
	Command      wire.Command
	Vars         wire.Vars
	// Lease is how long the call may run.
	Lease time.Duration
	Trace string
}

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
	*Task
	Env
	Changed Changes
	// Seen is the record as the observation that this transaction handles found it, if it did.
	Seen map[*Write]*Snapshot

	// queued has a key for every changed write; the value says whether it awaits its consequences.
	queued   map[*Write]bool
	queue    []*Write
	handoffs map[*Handoff]bool
}

// Begin starts a change.
func Begin(t *Task, env Env) *Tx { return &Tx{Task: t, Env: env} }

func set[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// Open makes the task if it does not exist, and notes activity on the system.
func (tx *Tx) Open(owner access.Subject, system wire.SystemName) {
	if !tx.Exists() {
		tx.Header = Header{Owner: owner, State: TaskOpen, CreatedAt: tx.Now, Seed: tx.NewID()}
	}
	if !slices.Contains(tx.Systems, system) {
		tx.Systems = append(tx.Systems, system)
	}
	tx.MarkActive()
}

// DeriveID returns the id of a write that the guard issues. No caller can guess it, and a database that is restored
// to an earlier time gives the same write the same id again, so that the system can dedupe it.
func (tx *Tx) DeriveID(prefix string, which ...string) wire.WriteID {
	const digits = 20
	digest := jsonvalue.Digest(append([]string{tx.Seed, prefix}, which...))[:digits]
	return wire.WriteID(prefix + "-" + strconv.FormatInt(tx.CreatedAt.UnixMilli(), 16) + "-" + digest) // the time keeps neighbours together in an index
}

// MarkActive restarts the idle deadline.
func (tx *Tx) MarkActive() { tx.ActiveAt, tx.Changed.HeaderChanged = tx.Now, true }

// Add puts a new, pending write in the task.
func (tx *Tx) Add(w *Write) {
	w.Seq, w.State, w.CreatedAt, w.Trace = len(tx.Writes)+1, Pending, tx.Now, tx.Trace
	if w.Trace == "" && tx.Actor.Subject == "" && len(tx.Actions) > 0 { // the guard carries on what an earlier request began
		w.Trace = tx.Actions[len(tx.Actions)-1].Trace
	}
	tx.Writes[w.ID] = w
	tx.index(w)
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
	tx.Recount(w)
}

// NextTouched returns a changed write whose consequences have not been drawn, or nil.
func (tx *Tx) NextTouched() *Write {
	if len(tx.queue) == 0 {
		return nil
	}
	w := tx.queue[0]
	tx.queue, tx.queued[w] = tx.queue[1:], false
	tx.Recount(w)
	return w
}

// SetEvidence gives an action its evidence.
func (tx *Tx) SetEvidence(action *Write, e *Evidence) {
	action.Evidence, tx.Order = e, nil
	set(&tx.Changed.NewEvidence, action, true)
	tx.Touch(action)
	for _, intent := range tx.Intents(action) {
		tx.Touch(intent) // its handoff may show another record, or none
	}
}

// NoteRead notes what a read found, for a handoff that opens in this transaction.
func (tx *Tx) NoteRead(w *Write, read wire.Observation) {
	if read.Outcome == wire.Applied {
		set(&tx.Seen, w, &Snapshot{Version: read.Version, Fields: read.Fields, At: tx.Now})
	}
}

// PutHandoff adds a handoff or marks it as changed.
func (tx *Tx) PutHandoff(h *Handoff) {
	tx.Handoffs[h.ID] = h
	tx.recountHandoff(h)
	if !tx.handoffs[h] {
		set(&tx.handoffs, h, true)
		tx.Changed.Handoffs = append(tx.Changed.Handoffs, h)
	}
}

// RememberRequest stores a request's key with the digest of its parameters.
func (tx *Tx) RememberRequest(key RequestKey, digest string) {
	set(&tx.Requests, key, digest)
	tx.Changed.Requests = append(tx.Changed.Requests, key)
}

// Log adds an event to the history; w, if not nil, is the write that it is about.
func (tx *Tx) Log(w *Write, e Event) {
	e.At, e.Actor = tx.Now, tx.Actor.Subject
	if w != nil {
		e.System, e.Action = w.System, tx.ActionOf(w).ID
		if w.Intent != nil {
			e.Intent = w.ID
		}
	}
	tx.Changed.Events = append(tx.Changed.Events, e)
}

// Notify queues a webhook notice for the teams.
func (tx *Tx) Notify(kind EventType, data NoticeData, teams ...wire.Team) {
	if tx.Settings.Notify {
		data.Tenant, data.Task = tx.Tenant, tx.ID
		tx.Changed.Notices = append(tx.Changed.Notices, Notice{Type: kind, Timestamp: tx.Now, Data: data, Teams: teams})
	}
}

// QueueCall queues a call for after the commit.
func (tx *Tx) QueueCall(call Call) {
	call.Task = tx.Key
	tx.Changed.Calls = append(tx.Changed.Calls, call)
}

// May reports whether the caller holds the permission on the system in this task.
func (tx *Tx) May(p access.Permission, system wire.SystemName) bool {
	return tx.Policy.Scope(tx.Actor, p).Covers(system, tx.ownerOrActor())
}

// MaySome reports whether the caller holds the permission on any of the task's systems.
func (tx *Tx) MaySome(p access.Permission) bool {
	return tx.Policy.Scope(tx.Actor, p).CoversSome(tx.Systems, tx.Owner)
}

// MayAll reports whether the caller holds the permission on all of the task's systems.
func (tx *Tx) MayAll(p access.Permission) bool {
	return tx.Policy.Scope(tx.Actor, p).CoversAll(tx.Systems, tx.Owner)
}

func (tx *Tx) ownerOrActor() access.Subject {
	if tx.Exists() {
		return tx.Owner
	}
	return tx.Actor.Subject
}

// Team returns who owns the system's handoffs.
func (tx *Tx) Team(system wire.SystemName) wire.Team {
	if s, ok := tx.Connectors.System(tx.Tenant, system); ok {
		return s.Owner
	}
	return wire.Team(system) // its connector is gone, and a handoff still needs an owner
}
