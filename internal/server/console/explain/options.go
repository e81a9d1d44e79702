package explain

import (
	"slices"

	"example.com/guard/internal/server/console/form"
	"example.com/guard/internal/server/console/words"
	"example.com/guard/model"
)

// Option is one thing that an owner can do: a decision, or `new_intent` with one compensation.
type Option struct {
	// ID tells it from the handoff's other options.
	ID           string
	Decision     model.Decision
	Compensation string
	// Effects say what will happen once it is confirmed.
	Title, Summary, Confirm words.Phrase
	Effects                 []words.Phrase
	// Description is the connector's, for a compensation.
	Description string
	Fields      []form.Field

	NeedsReference, NeedsRemaining, TakesEvidence bool
}

// Options returns what the reader may do about the handoff, with what leaves the record alone first.
// sagaWaits is what SagaWaits says of it.
func Options(h model.Handoff, sagaWaits bool) (options []Option) {
	for _, d := range []model.Decision{
		model.DecisionKeep, model.DecisionNewIntent, model.DecisionConfirmApplied, model.DecisionConfirmNotApplied, model.DecisionRedrive, model.DecisionHandledOutside,
	} {
		switch {
		case !slices.Contains(h.Decisions, d):
		case d == model.DecisionNewIntent && len(h.Compensations) > 0:
			for _, c := range h.Compensations {
				options = append(options, compensation(h, c))
			}
		default:
			options = append(options, decision(h, d, sagaWaits))
		}
	}
	return options
}

func option(h model.Handoff, d model.Decision, name string, values ...string) Option {
	say := func(part string) words.Phrase { return about(h, "option."+name+"."+part, values...) }
	return Option{ID: string(d), Decision: d, Title: say("title"), Summary: say("summary"), Confirm: say("confirm"), Effects: []words.Phrase{say("effect")}}
}

// SagaWaits reports that the task's saga stands at the handoff's step, so that the decision says how it goes on.
func SagaWaits(h model.Handoff, task model.Task) bool {
	if cause := CauseOf(h); task.Saga == nil || cause != StepStopped && cause != WriteUnknown {
		return false
	}
	return task.Saga.Step == h.Action.Step && !slices.ContainsFunc(task.Items, func(i model.Item) bool { return i.Action == h.Action.ID && i.Intent != "" })
}

func decision(h model.Handoff, d model.Decision, sagaWaits bool) Option {
	o := option(h, d, wording(CauseOf(h), d))
	if sagaWaits && d != model.DecisionNewIntent && d != model.DecisionConfirmApplied { // their own words cover it
		o.Effects = append(o.Effects, about(h, "effect.saga."+string(d)))
	}
	keeps := d == model.DecisionKeep || d == model.DecisionHandledOutside
	o.NeedsRemaining = keeps && h.NeedsRemaining
	o.NeedsReference = d == model.DecisionHandledOutside || d == model.DecisionConfirmApplied || d == model.DecisionConfirmNotApplied
	o.TakesEvidence = d == model.DecisionConfirmApplied && h.Intent == nil
	return o
}

// wording names the texts of a decision, which means something else for some causes.
func wording(cause Cause, d model.Decision) string {
	switch {
	case d == model.DecisionNewIntent:
		return "undo_task"
	case d == model.DecisionKeep && cause == DeadLetter:
		return "drop_message"
	case d == model.DecisionKeep && (cause == Partial || cause == Idle || cause == StepStopped):
		return "keep_task"
	case d == model.DecisionRedrive && cause == DeadLetter:
		return "reread_message"
	case d == model.DecisionRedrive && (cause == UndoUnknown || cause == WriteUnknown):
		return "ask_again"
	case d == model.DecisionConfirmApplied && cause == UndoUnknown:
		return "undo_applied"
	case d == model.DecisionConfirmNotApplied && cause == UndoUnknown:
		return "undo_not_applied"
	}
	return string(d)
}

func compensation(h model.Handoff, c model.CompensationOption) Option {
	name := "undo"
	if c.OwnerOnly {
		name = "adjust"
	}
	o := option(h, model.DecisionNewIntent, name, "name", c.Name)
	o.ID, o.Compensation, o.Description, o.Fields = o.ID+":"+c.Name, c.Name, c.Description, form.Fields(c.InputSchema)
	if len(Changed(h)) > 0 {
		o.Effects = append(o.Effects, about(h, "effect.overrides"))
	}
	if h.CurrentVersion != "" {
		o.Effects = append(o.Effects, about(h, "effect.pinned"))
	}
	if h.NeedsRemaining {
		o.Effects = append(o.Effects, about(h, "effect.releases"))
	}
	return o
}
