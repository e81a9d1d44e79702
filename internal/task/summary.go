package task

import (
	"cmp"
	"slices"

	"example.com/guard/internal/wire"
)

// Result is what callers are told has become of an action.
type Result string

// The results.
const (
	ResultInProgress     Result = "in_progress"
	ResultHeld           Result = "held"
	ResultStanding       Result = "standing"
	ResultUndoing        Result = "undoing"
	ResultPaused         Result = "paused"
	ResultUnknown        Result = "unknown"
	ResultAttention      Result = "attention"
	ResultUndone         Result = "undone"
	ResultAdjusted       Result = "adjusted"
	ResultKept           Result = "kept"
	ResultHandledOutside Result = "handled_outside"
	ResultNotWritten     Result = "not_written"
)

// Result returns the action's result. paused is set if its undo waits behind something that waits for a person.
func (t *Task) Result(action *Write, paused bool) Result {
	return t.ownResult(action).within(t, paused)
}

// ownResult is the result as far as the action and its intent decide it.
func (t *Task) ownResult(action *Write) Result {
	undo := t.IntentOf(action)
	switch disposition := dispositionOf(action, undo); {
	case action.State() == Unknown || undo != nil && undo.State() == Unknown:
		return ResultUnknown
	case action.State() == Held && t.OpenHandoff(undo) == nil:
		return ResultHeld
	case t.OpenHandoff(action) != nil || t.OpenHandoff(undo) != nil:
		return ResultAttention
	case disposition == Undone:
		return ResultUndone
	case disposition == Adjusted:
		return ResultAdjusted
	case disposition == Kept && cmp.Or(undo, action).Decision == HandledOutside:
		return ResultHandledOutside
	case disposition == Kept && action.State() == Succeeded:
		return ResultKept
	case disposition.Concluded():
		return ResultNotWritten
	case undo != nil:
		return ResultUndoing
	case action.State() == Pending:
		return ResultInProgress
	default:
		return ResultStanding
	}
}

func (r Result) within(t *Task, paused bool) Result {
	switch {
	case r == ResultUndoing && paused:
		return ResultPaused
	case r == ResultStanding && t.KeptByOwner:
		return ResultKept
	}
	return r
}

// Count is how many of a task's actions in one system have one result.
type Count struct {
	System wire.SystemName `json:"system"`
	Result Result          `json:"result"`
	N      int             `json:"n"`
}

func addCount(counts []Count, system wire.SystemName, r Result, n int) []Count {
	i := slices.IndexFunc(counts, func(c Count) bool { return c.System == system && c.Result == r })
	if i < 0 {
		return append(counts, Count{system, r, n})
	}
	if counts[i].N += n; counts[i].N == 0 {
		return slices.Delete(counts, i, i+1)
	}
	return counts
}

// Summary is what a list shows of a task beyond the rest of its header. It is replaced, never changed.
type Summary struct {
	Counts []Count `json:"counts,omitempty"`
	// Handoffs has the open group, or else each open handoff, oldest first; and then each system's oldest approval.
	Handoffs []HandoffRef `json:"handoffs,omitempty"`
	// Blocked is set when the work waits for a person.
	Blocked        bool `json:"blocked,omitempty"`
	AtRest         bool `json:"at_rest,omitempty"`
	AwaitsApproval bool `json:"awaits_approval,omitempty"`
	// Unsent is set when some action that was held has ended unwritten.
	Unsent bool `json:"unsent,omitempty"`
	// Step and StepSystem are those of a saga's current action.
	Step       string          `json:"step,omitempty"`
	StepSystem wire.SystemName `json:"step_system,omitempty"`
}

// HandoffRef names a handoff, and its system if it has one.
type HandoffRef struct {
	ID     HandoffID       `json:"id"`
	System wire.SystemName `json:"system,omitempty"`
}

// Summarize returns the task's summary, given the actions whose undo is paused.
func (t *Task) Summarize(paused map[*Write]bool) *Summary {
	s := &Summary{Blocked: t.Blockers() > 0, AtRest: t.AtRest(), AwaitsApproval: t.Tally.Approvals > 0, Unsent: t.Tally.Unsent > 0}
	for _, c := range t.counts {
		s.Counts = addCount(s.Counts, c.System, c.Result.within(t, false), c.N)
	}
	for action := range paused {
		s.Counts = addCount(addCount(s.Counts, action.System, t.Result(action, true), 1), action.System, t.Result(action, false), -1)
	}
	slices.SortFunc(s.Counts, func(a, b Count) int { return cmp.Or(cmp.Compare(a.System, b.System), cmp.Compare(a.Result, b.Result)) })
	if t.Handoffs[t.GroupHandoff].Open() {
		s.Handoffs = []HandoffRef{{ID: t.GroupHandoff}}
	} else if t.Tally.Handoffs > 0 {
		for _, h := range t.OpenHandoffs() {
			s.Handoffs = append(s.Handoffs, HandoffRef{h.ID, h.System})
		}
	}
	if s.AwaitsApproval {
		s.Handoffs = append(s.Handoffs, t.oldestApprovals()...)
	}
	if t.Saga != nil {
		current := t.Writes[t.Saga.Current]
		s.Step, s.StepSystem = current.Action.Step, current.System
	}
	return s
}

func (t *Task) oldestApprovals() (refs []HandoffRef) {
	for _, h := range t.openHandoffs(func(k HandoffKind) bool { return k == KindApproval }) {
		if !slices.ContainsFunc(refs, func(r HandoffRef) bool { return r.System == h.System }) {
			refs = append(refs, HandoffRef{h.ID, h.System})
		}
	}
	return refs
}
