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
	Redacted bool `json:"redacted,omitempty"`
	// Fingerprints let a later answer be cleared of the redacted values. The list is replaced and never changed.
	Fingerprints []wire.Fingerprint `json:"fingerprints,omitempty"`
	Trace        string             `json:"trace,omitempty"`
	CreatedAt    time.Time          `json:"created_at"`
	// ErasedAt is when its record's values were removed from it.
	ErasedAt time.Time `json:"erased_at,omitzero"`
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

	// Large is the size of the Values if the stored document leaves them out. They then have a column of their own.
	Large         int `json:"large,omitempty"`
	Row           Row `json:"-"`
	fetch         func() Values
	outlinedBytes int
	counted       Tally
	result        Result
}

// Row is what the store notes of a write or a handoff: the task's revision that last changed it, and the size of what
// is in memory of it.
type Row struct {
	Revision             int64
	Bytes, EvidenceBytes int
}

// Size estimates the memory that the row takes. It is zero for one that has not been stored.
func (r Row) Size() int {
	const overhead = 1 << 10
	if r.Revision == 0 {
		return 0
	}
	return overhead + r.Bytes + r.EvidenceBytes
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
	// Keep is nil if the whole record is stored.
	Keep *wire.Keep `json:"keep,omitempty"`
	// DependsOn is nil when omitted, which differs from empty.
	DependsOn []wire.WriteID `json:"depends_on,omitzero"`
	UndoAfter []wire.WriteID `json:"undo_after,omitempty"`
	// ExpectedVersion is the agent's `expected_version`.
	ExpectedVersion wire.Version `json:"expected_version,omitzero"`
	// Read is the one read of an update. It moves into the evidence when the system confirms the write.
	Read *Snapshot `json:"read,omitempty"`
	// Claim stands for the evidence's object and version; the database keeps it unique in the tenant.
	Claim Claim `json:"claim,omitempty"`
	// Bulk is the key of the bulk request that it came in. Its actions do not wait for each other's undo.
	Bulk RequestKey `json:"bulk,omitempty"`
	// Bypassed marks a saga step that the saga went on without. If it is applied late, nothing depends on it.
	Bypassed bool `json:"superseded,omitempty"`
	// NoRecord is set when an update's read found no such record.
	NoRecord bool `json:"no_record,omitempty"`
	// ErasedWith is the record with which it was erased, if that was an item in its own record's parts.
	ErasedWith wire.ObjectID `json:"erased_with,omitempty"`

	Control
	Origin
}

// Claim is the fingerprint of one write in one system.
type Claim string

// Kind tells whether w is an action or an intent.
func (w *Write) Kind() Kind {
	if w.Intent != nil {
		return KindIntent
	}
	return KindAction
}

// State returns the write's public state.
func (w *Write) State() State { return StateOf(w.Phase) }

// Erased reports that the write has lost its values, so that nothing can be sent or compared for it.
func (w *Write) Erased() bool { return !w.ErasedAt.IsZero() }

// Waiting reports that the write is an intent that has not been released. It may be called on nil.
func (w *Write) Waiting() bool { return w != nil && w.Phase == phase.Waiting }

// QueuedBehind returns the action that a queued write waits for, or "".
func (w *Write) QueuedBehind() wire.WriteID {
	if w.Phase != phase.Queued || w.Queue == nil {
		return ""
	}
	return w.Queue.Behind
}

// Paused reports that the write is queued behind something that waits for a person. It may be called on nil.
func (w *Write) Paused() bool { return w != nil && w.QueuedBehind() != "" && w.Queue.Paused }

// SentAt returns when the guard first sent the write, or else when it was recorded.
func (w *Write) SentAt() time.Time {
	if len(w.Attempts) > 0 {
		return w.Attempts[0].At
	}
	return w.CreatedAt
}

// Unsettled reports that the write's outcome or evidence may yet change.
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

// AwaitsTurn reports that the write is an undo that waits for another, in its task or elsewhere. It may be called on nil.
func (w *Write) AwaitsTurn() bool {
	return w.Waiting() || w != nil && w.Intent != nil && w.QueuedBehind() != ""
}
