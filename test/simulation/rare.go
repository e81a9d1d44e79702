package simulation

import (
	"slices"

	"example.com/guard/internal/task"
)

// Situations that a short sweep may miss, and in which the rules or the checkers are easy to get wrong.
const (
	IntentAfterKeptDenial   = "an intent for what was kept after a denial"
	TaskUndoAfterKeptDenial = "a task's undo over what was kept after a denial"
	OvertakenUnconnected    = "an update that overtook is answered without its connector"
	OvertakenConfirmed      = OvertakenUnconnected + ", after an owner confirmed it"
	OvertakenBothLate       = OvertakenUnconnected + ", as another write was"
	ReleaseSharesCommit     = "an undo and the answer for a later write share a commit"
	ConfirmedUndoConflicts  = "an undo that was wrongly confirmed conflicts, with no edit by a person"
	HandoffGainsRecord      = "evidence comes while the undo's handoff shows no record"
)

func (r *run) keptAfterDenial() bool {
	t := r.task()
	return slices.ContainsFunc(t.Actions, func(action *task.Write) bool {
		intent := t.IntentOf(action)
		return intent != nil && intent.Intent.Admission == task.Refused && intent.KeptByOwner()
	})
}

// noteRare counts the rare situations that a commit shows.
func (r *run) noteRare(tx *task.Tx) {
	changes := tx.Changes()
	for _, w := range changes.Writes {
		if !changes.NewEvidence[w] || w.System != stock || r.guard.connectors != r.reduced || w.Evidence.Source != task.Observed {
			continue
		}
		if r.observed.unconnectedAnswers++; r.overtaken() {
			r.count(OvertakenUnconnected)
			if r.observed.statedByPerson[w.ID] {
				r.count(OvertakenConfirmed)
			}
			if r.observed.unconnectedAnswers > 1 {
				r.count(OvertakenBothLate)
			}
		}
	}
	for _, e := range changes.Events {
		switch intent := tx.Task.Writes[e.Intent]; {
		case e.Type == task.EventCompensation && tx.Task.Undo != nil && r.keptAfterDenial():
			r.count(TaskUndoAfterKeptDenial)
		case e.Type == "intent.conflict" && r.observed.statedByPerson[e.Intent] && !r.observed.statedByPerson[e.Action] && !r.observed.isReviewed(e.Intent) && !r.personEdited():
			r.count(ConfirmedUndoConflicts)
		case e.Type == task.EventHandoffOpened && intent != nil && changes.NewEvidence[tx.Task.ActionOf(intent)] &&
			slices.ContainsFunc(changes.Handoffs, func(h *task.Handoff) bool { return h.Write == e.Intent && h.Object == "" && !h.Open() }):
			r.count(HandoffGainsRecord)
		}
	}
}

func (r *run) personEdited() bool {
	return slices.ContainsFunc(r.business.log, func(e *effect) bool { return e.Op == opEdit })
}
