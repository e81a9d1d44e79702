// Package explain says what a handoff means and what each decision would do. It works from the handoff's fields, not
// from the guard's English messages, so that every language gets the same explanation.
//
// [CauseOf] classifies a handoff. [Headline], [Describe], [Options] and [SettlementOf] return messages for package i18n to translate.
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
	var step, agent, requester, reason, operation, approver, compensation string
	if a := h.Action; a != nil {
		step, operation, agent = cmp.Or(a.Step, a.Type), a.Type, a.Requester
		if a.Approval != nil {
			approver = a.Approval.By
		}
	}
	if i := h.Intent; i != nil {
		requester, reason, compensation = i.Requester, i.Reason, i.Compensation
	}
	return []string{
		"object", cmp.Or(h.Object, step), "system", h.System, "task", h.Task, "step", step, "agent", agent,
		"person", requester, "compensation", compensation, "reason", reason, "version", h.CurrentVersion, "operation", operation, "team", approver,
	}
}

func message(h model.Handoff, key string, more ...string) i18n.Message {
	return i18n.Msg(key, append(more, placeholders(h)...)...)
}

// aboutAnUndo are the causes whose texts speak of the undo.
var aboutAnUndo = []Cause{Edited, Incomplete, Refused, UndoUnknown, NoGrant, SystemDenied, Rejected, Undelivered, NotConfirmed, NeedsOwner}

// wording returns the last part of the keys of a handoff's headline and of why it exists.
func wording(h model.Handoff) string {
	switch cause := CauseOf(h); {
	case byOwner(h) && slices.Contains(aboutAnUndo, cause):
		return string(cause) + ".correction"
	case h.State == model.HandoffStateClosed && (cause == Approval || cause == Outage || cause == Partial):
		return string(cause) + ".closed"
	default:
		return string(cause)
	}
}

// Headline says in one line what the handoff is about.
func Headline(h model.Handoff) i18n.Message { return message(h, "headline."+wording(h)) }

// Explanation answers an owner's first questions.
type Explanation struct {
	// Did is what the agent did, Asked who wanted it undone, and Why why the guard stopped. Only Why is always set.
	Did, Asked, Why i18n.Message
	// Differs names the fields that the system stored otherwise than asked, if there are any.
	Differs i18n.Message
	// Since is what has changed since.
	Since []i18n.Message
	// Details go on from Why.
	Details []i18n.Message
	// Unattended is what happens if nobody acts. A closed handoff has none.
	Unattended []i18n.Message
	// Warning is something that has happened since, and that a decision must take into account.
	Warning i18n.Message
	// Waiting is set for an open outage.
	Waiting *Waiting
	// ByOwner is set when the handoff's intent is a person's correction, which need not be an undo.
	ByOwner bool
	// Quote is set where the facts do not give the whole cause, so that the guard's own sentence should be shown.
	Quote bool
	// Input is set where no record shows what the agent wrote, so that what it asked for should be shown.
	Input bool
}

// Describe returns the handoff's explanation. readable says whether the connector has a way to read the record.
func Describe(h model.Handoff, readable bool) Explanation {
	s := describe(h, readable)
	if h.Action != nil && !h.Action.ErasedAt.IsZero() {
		s.Since, s.Input = []i18n.Message{message(h, "since.erased")}, false
	}
	return s
}

func describe(h model.Handoff, readable bool) Explanation {
	cause := CauseOf(h)
	s := Explanation{
		Why: message(h, "why."+wording(h)), Details: details(h), Unattended: unattended(h), ByOwner: byOwner(h),
		Quote: slices.Contains([]Cause{Incomplete, Refused, NoGrant, Rejected, StepStopped, Unproven, NeedsOwner, Contradiction, DeadLetter, Outage, Unreadable, Approval, HeldFailed, Uncontrolled}, cause),
	}
	if h.Action == nil {
		return s
	}
	if cause == Approval {
		s.Did, s.Since, s.Input = message(h, "did.asks"), proposal(h), true
		if h.State == model.HandoffStateClosed {
			s.Did = message(h, "did.asked")
		}
		return s
	}
	s.Did, s.Since = message(h, didKey(h)), since(h, readable)
	s.Input = h.Action.Evidence == nil || len(h.Diff) == 0
	if len(h.Action.Differs) > 0 {
		s.Differs = message(h, "did.differs", "fields", strings.Join(h.Action.Differs, ", "))
	}
	if s.ByOwner {
		s.Asked = message(h, "did.correction_asked")
	} else if h.Intent != nil {
		s.Asked = message(h, "did.undo_asked")
	}
	return s
}

// details say which of a cause's several forms this is.
func details(h model.Handoff) []i18n.Message {
	switch cause := CauseOf(h); {
	case cause == HeldFailed && h.Kind != model.HandoffKindManual:
		return []i18n.Message{message(h, "why.held_failed."+string(h.Kind))}
	case h.AfterKept && h.Kind == model.HandoffKindManual:
		return []i18n.Message{message(h, "why.after_kept")}
	case cause == Edited && len(changedParts(h)) > 0:
		return []i18n.Message{message(h, "why.parts")}
	}
	return nil
}

func unattended(h model.Handoff) []i18n.Message {
	if h.State == model.HandoffStateClosed {
		return nil
	}
	key := "record"
	switch cause := CauseOf(h); cause { //nolint:exhaustive // the others leave a record as it is
	case UndoUnknown, WriteUnknown:
		key = "unknown"
	case Incomplete, StepStopped, Idle, Unauthorized, DeadLetter, Outage, Unreadable, Partial, Approval, HeldFailed, Uncontrolled, Irreversible:
		key = string(cause)
	case Contradiction, Unproven:
		key = "review"
	}
	return []i18n.Message{message(h, "unattended."+key)}
}

// PartOf returns the part that a row of the diff shows, or "". A part that shares its name with a field is listed as parts.NAME.
func PartOf(h model.Handoff, row string) string {
	name, prefixed := strings.CutPrefix(row, "parts.")
	shared := slices.ContainsFunc(h.Diff, func(d model.FieldDiff) bool { return d.Field == "parts."+name })
	if h.Action == nil || h.Action.Evidence == nil || h.Action.Evidence.Parts[name] == nil || shared != prefixed {
		return ""
	}
	return name
}

func changedParts(h model.Handoff) (names []string) {
	for _, d := range Changed(h) {
		if name := PartOf(h, d.Field); name != "" {
			names = append(names, name)
		}
	}
	return names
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
	parts := changedParts(h)
	switch changed := len(Changed(h)); {
	case h.Kind == model.HandoffKindIncomplete:
		messages = unrestored(h)
	case h.CurrentReadAt.IsZero() && readable:
		return []i18n.Message{message(h, "since.unread")}
	case h.CurrentReadAt.IsZero():
		return []i18n.Message{message(h, "since.unreadable")}
	case h.State == model.HandoffStateClosed:
		messages = append(messages, message(h, "since.closed"))
	case changed > 0:
		if fields := changed - len(parts); fields > 0 {
			messages = append(messages, message(h, "since.changed", "n", strconv.Itoa(fields)))
		}
		if len(parts) > 0 {
			messages = append(messages, message(h, "since.parts", "n", strconv.Itoa(len(parts)), "parts", strings.Join(parts, ", ")))
		}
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
