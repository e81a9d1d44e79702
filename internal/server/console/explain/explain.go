// Package explain says what a handoff means and what each decision would do. It works from the handoff's fields, not
// from the guard's English messages, so that every language gets the same explanation.
//
// [CauseOf] classifies a handoff. [Headline], [Describe] and [Options] return messages for package i18n to translate.
package explain

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/server/console/i18n"
	"example.com/guard/model"
)

// Cause is why a handoff exists. It is more specific than the handoff's kind.
type Cause string

// The causes.
const (
	Edited        Cause = "edited"
	LaterWrite    Cause = "later_write"
	Incomplete    Cause = "incomplete"
	Refused       Cause = "refused"
	UndoUnknown   Cause = "undo_unknown"
	WriteUnknown  Cause = "write_unknown"
	NoGrant       Cause = "no_grant"
	SystemDenied  Cause = "system_denied"
	Rejected      Cause = "rejected"
	Undelivered   Cause = "undelivered"
	NotConfirmed  Cause = "not_confirmed"
	StepStopped   Cause = "step_stopped"
	Irreversible  Cause = "irreversible"
	Unproven      Cause = "unproven"
	NeedsOwner    Cause = "needs_owner"
	Contradiction Cause = "contradiction"
	Idle          Cause = "idle"
	Unauthorized  Cause = "unauthorized"
	DeadLetter    Cause = "dead_letter"
	Outage        Cause = "outage"
	Unreadable    Cause = "unreadable"
	Partial       Cause = "partial"
	Approval      Cause = "approval"
	HeldFailed    Cause = "held_failed"
	Uncontrolled  Cause = "uncontrolled"
)

// CauseOf returns the handoff's cause.
func CauseOf(h model.Handoff) Cause {
	switch {
	case h.Kind == model.HandoffKindPartial:
		return Partial
	case h.Kind == model.HandoffKindOutage:
		return Outage
	case h.Kind == model.HandoffKindUnreadable:
		return Unreadable
	case h.DeadLetter != nil:
		return DeadLetter
	case h.Action == nil && h.Kind == model.HandoffKindDenied:
		return Unauthorized
	case h.Action == nil:
		return Idle
	case h.Kind == model.HandoffKindApproval:
		return Approval
	case heldFailed(h):
		return HeldFailed
	case uncontrolled(h):
		return Uncontrolled
	case h.Kind == model.HandoffKindUnknown && h.Intent != nil:
		return UndoUnknown
	case h.Kind == model.HandoffKindUnknown:
		return WriteUnknown
	case h.Kind == model.HandoffKindIncomplete:
		return Incomplete
	case h.Kind == model.HandoffKindManual:
		return manualCause(h)
	case h.Intent == nil:
		return StepStopped
	}
	return undoCause(h)
}

func undoCause(h model.Handoff) Cause {
	answered := func(outcome string) bool {
		return slices.ContainsFunc(h.Intent.Attempts, func(a model.Attempt) bool { return a.Outcome == outcome })
	}
	switch {
	case h.Kind == model.HandoffKindConflict && h.Intent.LaterWrite != nil:
		return LaterWrite
	case h.Kind == model.HandoffKindConflict && (versionChanged(h) || len(Changed(h)) > 0):
		return Edited
	case h.Kind == model.HandoffKindConflict:
		return Refused
	case h.Kind == model.HandoffKindDenied && answered("denied"):
		return SystemDenied
	case h.Kind == model.HandoffKindDenied:
		return NoGrant
	case answered("rejected"):
		return Rejected
	case answered("unknown") || answered("accepted"):
		return NotConfirmed
	}
	return Undelivered
}

func manualCause(h model.Handoff) Cause {
	e := h.Action.Evidence
	switch {
	case h.Intent == nil && h.Action.State == model.StateManual:
		return Unproven
	case h.Intent == nil || h.Intent.State == model.StateSucceeded:
		return Contradiction
	case h.Intent.Compensation == "" && len(h.Compensations) == 0:
		return Irreversible
	case e == nil || e.Doubt != "" || e.Source == model.SourceReported || e.Source == model.SourceOwner:
		return Unproven
	}
	return NeedsOwner
}

// versionChanged reports that the record is no longer at the version that the undo expected.
func versionChanged(h model.Handoff) bool {
	if h.Intent == nil || h.Intent.Condition == nil {
		return false
	}
	expected := h.Intent.Condition.Version
	return expected != "" && h.CurrentVersion != "" && expected != h.CurrentVersion
}

// Changed returns the fields that are not as the agent left them, or in an approval those that it would change.
func Changed(h model.Handoff) []model.FieldDiff {
	return slices.DeleteFunc(slices.Clone(h.Diff), func(d model.FieldDiff) bool { return !IsChanged(h, d) })
}

// IsChanged leaves out a field that an incomplete undo did restore.
func IsChanged(h model.Handoff, d model.FieldDiff) bool {
	return d.Changed && (h.Kind != model.HandoffKindIncomplete || !jsonvalue.Equal(d.Before, d.Current))
}

// placeholders are the values that any text about a handoff may name.
func placeholders(h model.Handoff) []string {
	var step, agent, requester, reason, operation, approver string
	if a := h.Action; a != nil {
		step, operation, agent = cmp.Or(a.Step, a.Type), a.Type, a.Requester
		if a.Approval != nil {
			approver = a.Approval.By
		}
	}
	if i := h.Intent; i != nil {
		requester, reason = i.Requester, i.Reason
	}
	return []string{
		"object", cmp.Or(h.Object, step), "system", h.System, "task", h.Task, "step", step, "agent", agent,
		"requester", requester, "reason", reason, "version", h.CurrentVersion, "operation", operation, "team", approver,
	}
}

func message(h model.Handoff, key string, more ...string) i18n.Message {
	return i18n.Msg(key, append(more, placeholders(h)...)...)
}

// Headline says in one line what the handoff is about.
func Headline(h model.Handoff) i18n.Message { return message(h, "headline."+string(CauseOf(h))) }

// Explanation answers an owner's first questions.
type Explanation struct {
	// Did is what the agent did, Asked who wanted it undone, and Why why the guard stopped. Only Why is always set.
	Did, Asked, Why i18n.Message
	// Differs names the fields that the system stored otherwise than asked, if there are any.
	Differs i18n.Message
	// Since is what has changed since.
	Since []i18n.Message
	// Quote is set where the facts do not give the whole cause, so that the guard's own sentence should be shown.
	Quote bool
	// Input is set where no record shows what the agent wrote, so that what it asked for should be shown.
	Input bool
}

// Describe returns the handoff's explanation. readable says whether the connector has a way to read the record.
func Describe(h model.Handoff, readable bool) Explanation {
	cause := CauseOf(h)
	s := Explanation{
		Why:   message(h, "why."+string(cause)),
		Quote: slices.Contains([]Cause{Incomplete, Refused, Rejected, StepStopped, Unproven, NeedsOwner, Contradiction, DeadLetter, Outage, Unreadable, Approval, HeldFailed, Uncontrolled}, cause),
	}
	if h.Action == nil {
		return s
	}
	if cause == Approval {
		s.Did, s.Since, s.Input = message(h, "did.asks"), proposal(h), true
		return s
	}
	s.Did, s.Since = message(h, didKey(h)), since(h, readable)
	s.Input = h.Action.Evidence == nil || len(h.Diff) == 0
	if len(h.Action.Differs) > 0 {
		s.Differs = message(h, "did.differs", "fields", strings.Join(h.Action.Differs, ", "))
	}
	if h.Intent != nil {
		s.Asked = message(h, "did.undo_asked")
	}
	return s
}

func didKey(h model.Handoff) string {
	switch e := h.Action.Evidence; {
	case h.Action.State == model.StateUnknown || h.Action.State == model.StatePending:
		return "did.tried"
	case e == nil:
		return "did.nothing"
	case e.Source == model.SourceReported:
		return "did.reported"
	case e.Object == "":
		return "did.acted"
	case e.Before != nil || e.BeforeVersion != "":
		return "did.changed"
	}
	return "did.wrote"
}

func since(h model.Handoff, readable bool) (messages []i18n.Message) {
	switch changed := len(Changed(h)); {
	case h.Kind == model.HandoffKindIncomplete:
		messages = unrestored(h)
	case h.CurrentReadAt.IsZero() && readable:
		return []i18n.Message{message(h, "since.unread")}
	case h.CurrentReadAt.IsZero():
		return []i18n.Message{message(h, "since.unreadable")}
	case changed > 0:
		messages = append(messages, message(h, "since.changed", "n", strconv.Itoa(changed)))
	case versionChanged(h):
		messages = append(messages, message(h, "since.version_only"))
	case len(h.Diff) > 0 && !slices.ContainsFunc(h.Diff, func(d model.FieldDiff) bool { return d.Before != nil || d.Written != nil }):
		messages = append(messages, message(h, "since.nothing_to_compare"))
	default:
		messages = append(messages, message(h, "since.same"))
	}
	if h.ReadProblem != "" {
		messages = append(messages, message(h, "since.outdated"))
	}
	return messages
}

// unrestored says what an incomplete undo left undone.
func unrestored(h model.Handoff) []i18n.Message {
	messages := []i18n.Message{message(h, "since.undo_taken")}
	if h.Intent == nil {
		return messages
	}
	if len(h.Intent.Unrestored) > 0 {
		messages = append(messages, message(h, "since.unrestored", "fields", strings.Join(h.Intent.Unrestored, ", ")))
	}
	if h.Intent.NewObject != "" {
		messages = append(messages, message(h, "since.new_object", "new", h.Intent.NewObject))
	}
	return messages
}
