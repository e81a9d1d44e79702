package task

import (
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/wire"
)

type (
	// HandoffID names a handoff in its tenant.
	HandoffID string
	// HandoffKind is why a handoff exists: a write's state, or one of the last four.
	HandoffKind string
	// Decision is an owner's answer to a handoff.
	Decision string
	// Remaining says what becomes of the undos that are paused behind a kept item.
	Remaining string
)

// The handoff kinds, decisions and values of `remaining`.
const (
	KindConflict   HandoffKind = "conflict"
	KindUnknown    HandoffKind = "unknown"
	KindDenied     HandoffKind = "denied"
	KindFailed     HandoffKind = "failed"
	KindManual     HandoffKind = "manual"
	KindIncomplete HandoffKind = "incomplete"
	KindPartial    HandoffKind = "partial"
	KindOutage     HandoffKind = "outage"
	KindUnreadable HandoffKind = "unreadable"
	KindApproval   HandoffKind = "approval"

	Keep              Decision = "keep"
	HandledOutside    Decision = "handled_outside"
	NewIntent         Decision = "new_intent"
	ConfirmApplied    Decision = "confirm_applied"
	ConfirmNotApplied Decision = "confirm_not_applied"
	Redrive           Decision = "redrive"
	Approve           Decision = "approve"
	Reject            Decision = "reject"

	Continue Remaining = "continue"
	KeepRest Remaining = "keep"
)

// Grouped reports that the `partial` handoff takes in those of this kind. An approval is no trouble, and is decided alone.
func (k HandoffKind) Grouped() bool { return k != KindPartial && k != KindApproval }

// Handoff is a piece of work for a person. It is about one write, the whole task, or something for which the task was made.
type Handoff struct {
	ID         HandoffID    `json:"id"`
	Kind       HandoffKind  `json:"kind"`
	Write      wire.WriteID `json:"write,omitempty"`
	DeadLetter *DeadLetter  `json:"letter,omitempty"`
	// Actions are those that a refused request named. It is empty if that was for the whole task.
	Actions []wire.WriteID  `json:"actions,omitempty"`
	System  wire.SystemName `json:"system,omitempty"`
	Object  wire.ObjectID   `json:"object,omitempty"`
	Reason  string          `json:"reason"`
	// Cause is that of its write's escalation, if that is what opened it.
	Cause CauseCode `json:"cause,omitempty"`
	// Revision is the ETag. It rises whenever something that a decision rests on changes.
	Revision  int64     `json:"revision"`
	CreatedAt time.Time `json:"created_at"`

	Owner       wire.Team      `json:"owner"`
	Assignee    access.Subject `json:"assignee,omitempty"`
	EscalatedTo wire.Team      `json:"escalated_to,omitempty"`
	NextCheckAt time.Time      `json:"next_check_at"`
	RemindAt    time.Time      `json:"remind_at"`
	Reminders   int            `json:"reminders,omitempty"`
	Notes       []Note         `json:"notes,omitempty"`

	Current     *Snapshot `json:"current,omitempty"`
	ReadProblem string    `json:"read_problem,omitempty"`
	// Gone is set when the last read found no record.
	Gone bool `json:"gone,omitempty"`
	// ReadDue is set while the first read of the record is outstanding.
	ReadDue time.Time `json:"read_due,omitzero"`
	Reads   int       `json:"reads,omitempty"`

	ClosedAt     time.Time   `json:"closed_at,omitzero"`
	ClosedReason string      `json:"closed_reason,omitempty"`
	Resolution   *Resolution `json:"resolution,omitempty"`

	Row     Row `json:"-"`
	counted Tally
}

// DeadLetter is a broker message that the guard could not use.
type DeadLetter struct {
	Data []byte `json:"data,omitempty"`
	Size int    `json:"size"`
	// Private is set when the message may hold another tenant's data.
	Private bool `json:"private,omitempty"`
}

// Note is a person's remark on a handoff.
type Note struct {
	By   access.Subject `json:"by"`
	At   time.Time      `json:"at"`
	Text string         `json:"text"`
}

// Resolution is the decision that closed a handoff.
type Resolution struct {
	Decision  Decision       `json:"decision"`
	Reason    string         `json:"reason"`
	Reference string         `json:"reference,omitempty"`
	Remaining Remaining      `json:"remaining,omitempty"`
	Intent    wire.WriteID   `json:"intent,omitempty"`
	By        access.Subject `json:"by"`
	At        time.Time      `json:"at"`
}

// Open reports that the handoff exists and waits for a person.
func (h *Handoff) Open() bool { return h != nil && h.ClosedAt.IsZero() }

// Due returns when the guard next has something to do for the handoff; zero for never.
func (h *Handoff) Due() time.Time {
	switch {
	case !h.Open():
		return time.Time{}
	case !h.ReadDue.IsZero():
		return h.ReadDue
	default:
		return h.RemindAt
	}
}
