package simulation

import (
	"slices"

	"example.com/guard/internal/task"
)

// Situations that a short sweep may miss, and in which the rules or the checkers are easy to get wrong.
const (
	IntentAfterKeptDenial   = "an intent for what was kept after a denial"
	TaskUndoAfterKeptDenial = "a task's undo over what was kept after a denial"
	ReleaseSharesCommit     = "an undo and the answer for a later write share a commit"
	HandoffGainsRecord      = "evidence comes while the undo's handoff shows no record"
)

func (r *taskRun) keptAfterDenial() bool {
	t := r.task()
	return slices.ContainsFunc(t.Actions, func(action *task.Write) bool {
		intent := t.IntentOf(action)
		return intent != nil && intent.Intent.Admission == task.Refused && intent.KeptByOwner()
	})
}

// noteRare counts the rare situations that a commit shows.
func (r *taskRun) noteRare(tx *task.Tx) {
	changes := tx.Changes()
	for _, e := range changes.Events {
		switch intent := tx.Task.Writes[e.Intent]; {
		case e.Type == task.EventCompensation && tx.Task.Undo != nil && r.keptAfterDenial():
			r.count(TaskUndoAfterKeptDenial)
		case e.Type == task.EventHandoffOpened && intent != nil && changes.NewEvidence[tx.Task.ActionOf(intent)] &&
			slices.ContainsFunc(changes.Handoffs, func(h *task.Handoff) bool { return h.Write == e.Intent && h.Object == "" && !h.Open() }):
			r.count(HandoffGainsRecord)
		}
	}
}
