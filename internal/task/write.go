package task

import (
	"encoding/json"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/wire"
)

// State is where an action or an intent stands.
type State string

// The states.
const (
	Pending   State = "pending"
	Unknown   State = "unknown"
	Succeeded State = "succeeded"
	Conflict  State = "conflict"
	Denied    State = "denied"
	Failed    State = "failed"
	Manual    State = "manual"
	Skipped   State = "skipped"
)

// Live reports that the write may still take effect.
func (s State) Live() bool { return s == Pending || s == Unknown }

// NotWritten reports that the write is settled and had no effect.
func (s State) NotWritten() bool { return !s.Live() && s != Succeeded }

// Step is what a write is doing, or will do when it is due.
type Step string

// The steps. Reading, Sending and Looking hold a lease until the write is due.
const (
	Idle     Step = ""
	ToStart  Step = "start"
	Reading  Step = "reading"
	Sending  Step = "sending"
	Awaiting Step = "awaiting" // a broker reply, or an announcing agent's evidence
	ToLookUp Step = "lookup"
	Looking  Step = "looking"
)

// Kind tells actions from intents.
type Kind string

// The kinds of write.
const (
	KindAction Kind = "action"
	KindIntent Kind = "intent"
)

// Write is an action or an intent: a write with a stable id. Exactly one of Action and Intent is set.
type Write struct {
	ID wire.WriteID `json:"id"`
	// Seq is the write's place in its task.
	Seq       int              `json:"seq"`
	System    wire.SystemName  `json:"system"`
	Type      wire.ActionType  `json:"type"`
	Digest    string           `json:"digest,omitempty"`
	Requester access.Requester `json:"requester"`
	Input     json.RawMessage  `json:"input,omitempty"`
	Trace     string           `json:"trace,omitempty"`
	CreatedAt time.Time        `json:"created_at"`

	State     State     `json:"state"`
	Reason    string    `json:"reason,omitempty"`
	SettledAt time.Time `json:"settled_at,omitzero"`
	// Object and Expected are the record that the write targets and the version it is pinned to.
	Object   wire.ObjectID `json:"object,omitempty"`
	Expected wire.Version  `json:"expected,omitzero"`
	// Receipt is the latest definite answer. A succeeded action's is in its evidence.
	Receipt *wire.Receipt `json:"receipt,omitempty"`

	Delivery

	// Handoff is the latest one, open or closed.
	Handoff HandoffID `json:"handoff,omitempty"`
	// Escalation is why a person must look at a write whose state alone would not call for one.
	Escalation string `json:"escalation,omitempty"`
	// Decision is an owner's last word: keep, handled_outside or new_intent.
	Decision  Decision  `json:"decision,omitempty"`
	Remaining Remaining `json:"remaining,omitempty"`

	Action *Action `json:"action,omitempty"`
	Intent *Intent `json:"intent,omitempty"`

	// Evidence has a column of its own, which the database keeps immutable.
	Evidence *Evidence `json:"-"`
	// Unredacted is what redaction keeps out of the database. It exists only in the process that accepted it.
	Unredacted *Unredacted `json:"-"`

	counted Tally
}

// Delivery is the state machine's bookkeeping for one write.
type Delivery struct {
	Step Step      `json:"step,omitempty"`
	Due  time.Time `json:"due,omitzero"`
	// FencingToken is the fence. It rises with every change of step, and a job's result counts only in its own turn.
	FencingToken int       `json:"turn,omitempty"`
	Attempts     []Attempt `json:"attempts,omitempty"`
	// Tries and Lookups are what has been spent since the write began or was redriven.
	Tries     int  `json:"tries,omitempty"`
	Lookups   int  `json:"lookups,omitempty"`
	Refreshed bool `json:"refreshed,omitempty"`
	// Request is the bytes of the first send, kept while a resend or redrive is possible.
	Request *wire.Request `json:"request,omitempty"`
	// Redacted is set when Input is not the whole input; the rest is in Held.
	Redacted bool   `json:"redacted,omitempty"`
	Job      string `json:"job,omitempty"`
	// Unaccounted is set while some send has neither a lookup's nor a receipt's answer.
	Unaccounted bool `json:"unaccounted,omitempty"`
	// WatchFrom is when the quick rounds ran out, or when a person's word settled the write.
	// Slow lookups go on from then until WatchUntil.
	WatchFrom  time.Time `json:"watch_from,omitzero"`
	WatchUntil time.Time `json:"watch_until,omitzero"`

	// A saga step's own limits.
	Timeout  time.Duration    `json:"timeout,omitempty"`
	Retry    *connector.Retry `json:"retry,omitempty"`
	NotAfter time.Time        `json:"not_after,omitzero"`
}

// Attempt is one recorded send.
type Attempt struct {
	At      time.Time    `json:"at"`
	Outcome wire.Outcome `json:"outcome,omitempty"`
	Status  int          `json:"status,omitempty"`
	Reason  string       `json:"reason,omitempty"`
}

// Unredacted is the unredacted input of a write, and the request rendered from it.
type Unredacted struct {
	Input   json.RawMessage
	Request *wire.Request
}

// Mode says who makes a forward write.
type Mode string

// The modes.
const (
	Execute  Mode = "execute"
	Announce Mode = "announce"
	Report   Mode = "report"
)

// Action is the part of a Write that only forward writes have.
type Action struct {
	Step string `json:"name"`
	Mode Mode   `json:"mode"`
	// ObjectKind and VersionsRepeat are the connector's word at the time, so that no reload changes a claim or the undo order.
	ObjectKind     string `json:"object_kind,omitempty"`
	VersionsRepeat bool   `json:"versions_repeat,omitempty"`
	// DependsOn is nil when omitted, which differs from empty.
	DependsOn []wire.WriteID `json:"depends_on,omitzero"`
	UndoAfter []wire.WriteID `json:"undo_after,omitempty"`
	// ExpectedVersion is the agent's `expected_version`.
	ExpectedVersion wire.Version `json:"wanted,omitzero"`
	// Read is the one read of an update, held here until the evidence takes it over.
	Read *Snapshot `json:"read,omitempty"`
	// Pinned is set when the request, as it was first sent, is conditional on the version of that read.
	Pinned bool `json:"pinned,omitempty"`
	// Verifying is set while an agent's evidence is checked against the lookup.
	Verifying bool `json:"verifying,omitempty"`
	// Claim stands for the evidence's object and version; the database keeps it unique in the tenant.
	Claim Claim `json:"claim,omitempty"`
	// Unfit marks a saga step whose input could not be made. It can never be sent.
	Unfit bool `json:"unfit,omitempty"`
	// Superseded marks a saga step that the saga went on without. If it lands late, nothing is built on it.
	Superseded bool `json:"superseded,omitempty"`
	// Mistaken is set when the system has named another object than the evidence does. Nothing is sent for it.
	Mistaken bool `json:"mistaken,omitempty"`
}

// Claim is the fingerprint of one write in one system.
type Claim string

// Basis says where an undo's expected version came from.
type Basis string

// The bases. There is none for a fresh read or an agent's word.
const (
	FromEvidence Basis = "evidence"
	FromChain    Basis = "chain"
	FromReview   Basis = "review"
)

// Intent is the part of a Write that only compensations have.
type Intent struct {
	Action       wire.WriteID `json:"action"`
	Compensation string       `json:"compensation,omitempty"`
	Why          string       `json:"why"`
	Previous     wire.WriteID `json:"previous,omitempty"`
	// ByOwner is set when a resolution made the intent.
	ByOwner bool `json:"by_owner,omitempty"`
	// NeedsResolve is set when sending it takes `resolve` as well as `compensate`.
	NeedsResolve bool `json:"needs_resolve,omitempty"`
	// Refused marks a request that its caller had no permission to make.
	Refused bool `json:"refused,omitempty"`
	// AuditOnly marks a refused request that leaves an earlier intent's handoff in charge.
	AuditOnly bool `json:"aside,omitempty"`

	Basis        Basis               `json:"basis,omitempty"`
	Guarantee    connector.Guarantee `json:"guarantee,omitempty"`
	AcceptedRisk string              `json:"accepted_risk,omitempty"`
	Restores     bool                `json:"restores,omitempty"`
	OwnerOnly    bool                `json:"owner_only,omitempty"`
	// VersionAfterUndo is the record's version after the undo, from the guard's own receipt.
	VersionAfterUndo wire.Version `json:"left,omitzero"`
}

// Source says how the guard knows a piece of evidence.
type Source string

// The sources.
const (
	Observed  Source = "observed"
	Verified  Source = "verified"
	Reported  Source = "reported"
	FromOwner Source = "owner"
	// Unpinned is a `before` that was read, but that the write was not conditional on.
	Unpinned Source = "unpinned"
)

// Evidence is what an action provably wrote. Only somebody's word can change, when the system gives its own.
type Evidence struct {
	Object        wire.ObjectID `json:"object,omitempty"`
	Version       wire.Version  `json:"version,omitzero"`
	Written       wire.Fields   `json:"written,omitempty"`
	Before        wire.Fields   `json:"before,omitempty"`
	BeforeVersion wire.Version  `json:"before_version,omitzero"`
	BeforeSource  Source        `json:"before_source,omitempty"`
	// OutOfScope and RestBefore are the fields outside the scope. No undo may use them; a handoff's diff does.
	OutOfScope       wire.Fields   `json:"rest,omitempty"`
	OutOfScopeBefore wire.Fields   `json:"rest_before,omitempty"`
	Receipt          *wire.Receipt `json:"receipt,omitempty"`
	Source           Source        `json:"source"`
	NoVersion        string        `json:"no_version,omitempty"`
	// Doubt, when set, rules out any automatic undo.
	Doubt string `json:"doubt,omitempty"`
}

// Snapshot is a record as one read found it.
type Snapshot struct {
	Version wire.Version `json:"version,omitzero"`
	Fields  wire.Fields  `json:"fields,omitempty"`
	At      time.Time    `json:"at"`
}

// Reviewed reports that an owner looked at the record and asked for this very undo.
func (i *Intent) Reviewed() bool { return i.Basis == FromReview }

// Kind tells whether w is an action or an intent.
func (w *Write) Kind() Kind {
	if w.Intent != nil {
		return KindIntent
	}
	return KindAction
}

// Stuck reports that the write is unknown and the guard's own means have run out.
func (w *Write) Stuck() bool { return w.State == Unknown && !w.WatchFrom.IsZero() }

// Waiting reports that the write is an intent whose turn has not come.
func (w *Write) Waiting() bool { return w.Intent != nil && w.State == Pending && w.Step == Idle }

// Verifying reports that the write's reported evidence is being checked.
func (w *Write) Verifying() bool { return w.Action != nil && w.Action.Verifying }

// Unsettled reports that the write's outcome or evidence may yet change without anybody's help.
func (w *Write) Unsettled() bool { return w.State.Live() || w.Verifying() }

// KeptByOwner reports that an owner ended the matter without the guard.
func (w *Write) KeptByOwner() bool { return w.Decision == Keep || w.Decision == HandledOutside }

// Target returns the record that the write concerns, as far as it is known.
func (w *Write) Target() wire.ObjectID {
	if w.Evidence != nil && w.Evidence.Object != "" {
		return w.Evidence.Object
	}
	return w.Object
}
