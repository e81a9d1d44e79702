package task

import (
	"example.com/guard/internal/access"
	"example.com/guard/internal/record"
	"example.com/guard/internal/wire"
)

// Basis says where an undo's expected version came from.
type Basis string

// The bases. An agent's intent is never one.
const (
	FromEvidence Basis = "evidence"
	FromChain    Basis = "chain"
	FromReview   Basis = "review"
	// Compared is the version of a read whose fields were as the action left them, but for tolerated changes.
	Compared Basis = "compared"
)

// Admission says whether an intent counts as a request to undo.
type Admission string

// The admissions.
const (
	Permitted Admission = ""
	// Refused is an intent that was recorded as denied, and handed off.
	Refused Admission = "refused"
	// AuditOnly is a refused intent that gets no handoff, because an earlier intent, a decision or another refusal's handoff covers it.
	AuditOnly Admission = "audit_only"
	// Withdrawn is a permitted intent that was taken back while it waited.
	Withdrawn Admission = "withdrawn"
)

// Intent is the part of a Write that only compensations have. What its pointers lead to is replaced, never changed.
type Intent struct {
	Action       wire.WriteID `json:"action"`
	Compensation string       `json:"compensation,omitempty"`
	// Why is the requester's reason.
	Why       string       `json:"why"`
	Previous  wire.WriteID `json:"previous,omitempty"`
	Admission Admission    `json:"admission,omitempty"`
	// ByOwner is set when a resolution made the intent, and ByBatch when a batch did.
	ByOwner bool `json:"by_owner,omitempty"`
	ByBatch bool `json:"by_batch,omitempty"`
	// Unshown is set when its batch's preview did not show it going through. It is never sent, so a person gets it.
	Unshown Unshown `json:"unshown,omitempty"`
	// NeedsResolve is set when sending it takes `resolve` as well as `compensate`.
	NeedsResolve bool `json:"needs_resolve,omitempty"`
	// Shared is set when somebody else has asked for the same undo, so that its requester alone cannot withdraw it.
	Shared bool `json:"shared,omitempty"`
	// Recomparisons counts the intents before it whose record moved between their comparison and their send.
	Recomparisons int `json:"recomparisons,omitempty"`
	// Unchecked is set when its owner was told that the system checks nothing.
	Unchecked bool `json:"unchecked,omitempty"`

	// Basis is empty until the intent is released, unless an owner reviewed it.
	Basis Basis `json:"basis,omitempty"`
	// Baseline is the record as the undo before it in the chain left it.
	Baseline *Snapshot `json:"baseline,omitempty"`
	// Earlier replaces the action's earlier record, where that has values of a write which has been undone out of turn.
	Earlier wire.Fields `json:"earlier,omitempty"`
	// Seen is the record as an owner reviewed it, or as the guard compared it.
	Seen         *Snapshot      `json:"seen,omitempty"`
	Tolerated    record.Changes `json:"tolerated,omitempty"`
	ToleratedWhy string         `json:"tolerated_why,omitempty"`
	// Anchored is set once a read has shown the action's write, so that a later read cannot be from before it.
	Anchored bool `json:"anchored,omitempty"`
	// LaterWrite is the write that made it a conflict, if that was another task's.
	LaterWrite *LaterWrite `json:"later_write,omitempty"`

	// VersionAfterUndo is the record's version in the guard's own receipt or read-back.
	VersionAfterUndo wire.Version `json:"version_after_undo,omitzero"`
	// NewObject is the id under which a deleted record came back, if that is another.
	NewObject wire.ObjectID `json:"new_object,omitempty"`
	// Result is the record as the undo left it. It is kept only where a later comparison may need it.
	Result *Snapshot `json:"result,omitempty"`
	// Verified is nil if the compensation promises nothing that can be checked.
	Verified   *bool        `json:"verified,omitempty"`
	Unrestored record.Names `json:"unrestored,omitempty"`
}

// LaterWrite names an action of another task, and says who may be told of it.
type LaterWrite struct {
	Task   wire.TaskID    `json:"task"`
	Owner  access.Subject `json:"owner"`
	Action wire.WriteID   `json:"action"`
}

// Reviewed reports that an owner looked at the record and asked for this very undo.
func (i *Intent) Reviewed() bool { return i.Basis == FromReview }

// WasRefused reports that its requester was not permitted to make it.
func (i *Intent) WasRefused() bool { return i.Admission == Refused || i.Admission == AuditOnly }
