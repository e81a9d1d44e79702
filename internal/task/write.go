package task

import (
	"encoding/json"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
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
	// Seq numbers the task's writes in the order they were recorded.
	Seq       int              `json:"seq"`
	System    wire.SystemName  `json:"system"`
	Type      wire.ActionType  `json:"type"`
	Digest    string           `json:"digest,omitempty"`
	Requester access.Requester `json:"requester"`
	Input     json.RawMessage  `json:"input,omitempty"`
	// Redacted is set when Input is not the whole input.
	Redacted  bool      `json:"redacted,omitempty"`
	Trace     string    `json:"trace,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	StepLimits

	// Object and Expected are the record that the write targets and the version it is pinned to.
	Object   wire.ObjectID `json:"object,omitempty"`
	Expected wire.Version  `json:"expected,omitzero"`

	Delivery
	Review

	Action *Action `json:"action,omitempty"`
	Intent *Intent `json:"intent,omitempty"`

	// Evidence has a column of its own, which the database keeps immutable.
	Evidence *Evidence `json:"-"`

	counted Tally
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
	Step string `json:"step"`
	Mode Mode   `json:"mode"`
	// ObjectKind and VersionsRepeat are copied from the connector, so that no reload changes a claim or the undo order.
	ObjectKind     string `json:"object_kind,omitempty"`
	VersionsRepeat bool   `json:"versions_repeat,omitempty"`
	// DependsOn is nil when omitted, which differs from empty.
	DependsOn []wire.WriteID `json:"depends_on,omitzero"`
	UndoAfter []wire.WriteID `json:"undo_after,omitempty"`
	// ExpectedVersion is the agent's `expected_version`.
	ExpectedVersion wire.Version `json:"expected_version,omitzero"`
	// Read is the one read of an update. It moves into the evidence when the system confirms the write.
	Read *Snapshot `json:"read,omitempty"`
	// Claim stands for the evidence's object and version; the database keeps it unique in the tenant.
	Claim Claim `json:"claim,omitempty"`
	// Bypassed marks a saga step that the saga went on without. If it is applied late, nothing depends on it.
	Bypassed bool `json:"superseded,omitempty"`
}

// Claim is the fingerprint of one write in one system.
type Claim string

// Basis says where an undo's expected version came from.
type Basis string

// The bases. A fresh read and an agent's intent are never one.
const (
	FromEvidence Basis = "evidence"
	FromChain    Basis = "chain"
	FromReview   Basis = "review"
)

// Admission says whether an intent's requester was permitted to make it.
type Admission string

// The admissions.
const (
	Permitted Admission = ""
	// Refused is an intent that was recorded as denied, and handed off.
	Refused Admission = "refused"
	// AuditOnly is a refused intent that gets no handoff, because an earlier intent or a decision covers its action.
	AuditOnly Admission = "audit_only"
)

// Intent is the part of a Write that only compensations have.
type Intent struct {
	Action       wire.WriteID `json:"action"`
	Compensation string       `json:"compensation,omitempty"`
	// Why is the requester's reason.
	Why       string       `json:"why"`
	Previous  wire.WriteID `json:"previous,omitempty"`
	Admission Admission    `json:"admission,omitempty"`
	// ByOwner is set when a resolution made the intent.
	ByOwner bool `json:"by_owner,omitempty"`
	// NeedsResolve is set when sending it takes `resolve` as well as `compensate`.
	NeedsResolve bool `json:"needs_resolve,omitempty"`
	// Basis is empty until the intent is released, unless an owner reviewed it.
	Basis Basis `json:"basis,omitempty"`
	// VersionAfterUndo is the record's version in the guard's own receipt.
	VersionAfterUndo wire.Version `json:"version_after_undo,omitzero"`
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

// State returns the write's public state.
func (w *Write) State() State { return StateOf(w.Phase) }

// Waiting reports that the write is an intent that has not been released. It may be called on nil.
func (w *Write) Waiting() bool { return w != nil && w.Phase == phase.Waiting }

// Unsettled reports that the write's outcome or evidence may yet change without anybody's help.
func (w *Write) Unsettled() bool { return w.State().Live() || w.Phase == phase.Verifying }

// Replaces returns the version that an update was conditional on, if it took effect or still may. Otherwise it is zero.
func (w *Write) Replaces() wire.Version {
	switch e := w.Evidence; {
	case e != nil && e.BeforeSource == Observed:
		return e.BeforeVersion
	case e == nil && w.Action != nil && w.Action.Read != nil && w.Contract.Conditional && w.State().Live():
		return w.Action.Read.Version
	}
	return wire.Version{}
}

// Target returns the record that the write concerns, as far as it is known.
func (w *Write) Target() wire.ObjectID {
	if w.Evidence != nil && w.Evidence.Object != "" {
		return w.Evidence.Object
	}
	return w.Object
}
