package task

import (
	"slices"

	"example.com/guard/internal/access"
	"example.com/guard/internal/wire"
)

// Stage says who, if anybody, is still to deal with one of a batch's writes.
type Stage string

// The stages.
const (
	// StageUnasked stands, and the batch has not got to it.
	StageUnasked Stage = "unasked"
	StageWorking Stage = "working"
	// StageHandedOff and StageLeft need a person, with a handoff and without.
	StageHandedOff Stage = "handed_off"
	StageLeft      Stage = "left"
	// StageUnconfirmed is undone, but the check of the result has not passed.
	StageUndone      Stage = "undone"
	StageUnconfirmed Stage = "unconfirmed"
	StageOtherwise   Stage = "otherwise"
)

// Stage returns that of an action with the result, in a part that has had that turn.
func (t *Task) Stage(action *Write, result Result, turn Turn) Stage {
	undo := t.IntentOf(action)
	switch stands := result == ResultStanding || result == ResultHeld; {
	case stands && turn != TurnAsked:
		return StageUnasked
	case t.OpenHandoff(action) != nil || t.OpenHandoff(undo) != nil:
		return StageHandedOff
	case stands, result == ResultPaused:
		return StageLeft
	case result == ResultUndoing, result == ResultInProgress, result == ResultUnknown:
		return StageWorking
	case result != ResultUndone:
		return StageOtherwise
	case undo.Intent.Verified != nil && !*undo.Intent.Verified:
		return StageUnconfirmed
	}
	return StageUndone
}

// Under returns the stage in a batch with the control: what a stopped batch has not asked for is left.
func (s Stage) Under(control BatchControl) Stage {
	if s == StageUnasked && control == BatchStopped {
		return StageLeft
	}
	return s
}

// BatchCount is how many of a batch's actions stand alike, and may be read by the same callers.
type BatchCount struct {
	System    wire.SystemName `json:"system"`
	Owner     access.Subject  `json:"owner"`
	Groups    []string        `json:"groups,omitempty"`
	Result    Result          `json:"result"`
	Stage     Stage           `json:"stage"`
	Concluded bool            `json:"concluded,omitempty"`
	N         int             `json:"n"`
}

// OwnedBy returns the owner of the counted actions' tasks.
func (c BatchCount) OwnedBy() access.Owner { return access.Owner{Subject: c.Owner, Groups: c.Groups} }

// In reports whether the scope covers the counted actions.
func (c BatchCount) In(scope access.Scope) bool { return scope.Covers(c.System, c.OwnedBy()) }

// BatchTally sums up one part or all of them, so that a batch's progress costs the same at any size.
type BatchTally struct {
	Counts []BatchCount `json:"counts,omitempty"`
	// Moving counts the tasks that are not at rest, Unreadable those whose writes are not known, and Retired those that are gone.
	Moving     int `json:"moving,omitempty"`
	Unreadable int `json:"unreadable,omitempty"`
	Retired    int `json:"retired,omitempty"`
}

// Count adds to one count.
func (t *BatchTally) Count(c BatchCount) {
	i := slices.IndexFunc(t.Counts, func(o BatchCount) bool {
		return o.System == c.System && o.Result == c.Result && o.Stage == c.Stage && o.Concluded == c.Concluded && o.Owner == c.Owner && slices.Equal(o.Groups, c.Groups)
	})
	if i < 0 {
		t.Counts = append(t.Counts, c)
	} else if t.Counts[i].N += c.N; t.Counts[i].N == 0 {
		t.Counts = slices.Delete(t.Counts, i, i+1)
	}
}

// Add adds another tally, or with a sign of -1 takes it away.
func (t *BatchTally) Add(other BatchTally, sign int) {
	for _, c := range other.Counts {
		c.N *= sign
		t.Count(c)
	}
	t.Moving, t.Unreadable, t.Retired = t.Moving+sign*other.Moving, t.Unreadable+sign*other.Unreadable, t.Retired+sign*other.Retired
}

// Actions returns how many are counted.
func (t BatchTally) Actions() (n int) {
	for _, c := range t.Counts {
		n += c.N
	}
	return n
}

// Any reports that some action is in one of the stages.
func (t BatchTally) Any(stages ...Stage) bool {
	return slices.ContainsFunc(t.Counts, func(c BatchCount) bool { return slices.Contains(stages, c.Stage) })
}

// Final reports that all is undone. That changes only together with a new handoff.
func (t BatchTally) Final() bool {
	return t.Moving+t.Unreadable == 0 && !slices.ContainsFunc(t.Counts, func(c BatchCount) bool { return c.Stage != StageUndone })
}

// PartTally is a part's tally, with what a list shows of its task.
type PartTally struct {
	BatchTally
	State    TaskState    `json:"state,omitempty"`
	Handoffs []HandoffRef `json:"handoffs,omitempty"`
	// Systems are those that its undos may call.
	Systems []wire.SystemName `json:"systems,omitempty"`
}

// UnreadablePart is the tally of a part whose writes are not known.
func UnreadablePart() PartTally { return PartTally{BatchTally: BatchTally{Unreadable: 1}} }
