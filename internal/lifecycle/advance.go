// Package lifecycle joins the rules of actions, intents, handoffs and sagas into the three things that can happen to
// a task: a request (request.go), an observation (observe.go) or time (wake.go). Each changes a task.Tx, and Advance
// then draws the consequences. The engine and the simulation both drive the rules this way.
package lifecycle

import (
	"fmt"
	"time"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/hold"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/saga"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Finish draws every consequence of what the transaction has changed. It runs last, before the commit. The rules do no
// I/O, so when they want the histories of records it reads those, and lets them go on.
func Finish(tx *task.Tx, read func([]task.HistoryQuery) (task.Histories, error)) error {
	for Advance(tx); len(tx.WantedHistories()) > 0; Advance(tx) {
		histories, err := read(tx.WantedHistories())
		if err != nil {
			return err
		}
		if tx.Env.Histories == nil {
			tx.Env.Histories = task.Histories{}
		}
		for _, q := range tx.WantedHistories() {
			tx.Env.Histories[q.RecordKey] = histories[q.RecordKey]
		}
	}
	return nil
}

// Advance draws the consequences as far as it can without a history that it lacks.
func Advance(tx *task.Tx) {
	if tx.Changes().Empty() {
		return
	}
	for changed := true; changed; {
		changed = drain(tx)
		saga.Advance(tx)
		changed = drain(tx) || changed
		intent.DropHeld(tx)
		hold.Advance(tx)
		changed = drain(tx) || changed
		intent.Release(tx)
		changed = drain(tx) || changed
	}
	if len(tx.WantedHistories()) > 0 {
		return // the task's state would be wrong for a moment
	}
	if delivery.DropInputs(tx) {
		drain(tx)
	}
	handoff.SyncTask(tx)
	enter(tx, stateOf(tx.Task))
	tx.UpdateHeader(func(h *task.Header) {
		h.UpdatedAt, h.Resting = tx.Env.Now, tx.Task.Tally.LiveIntents > 0 && tx.Task.AtRest()
		h.Summary = summaryOf(tx.View)
		switch {
		case h.State.Concluded():
			h.Due = time.Time{}
		case h.Due.IsZero() && tx.Task.Tally.Running == 0:
			h.Due = h.ActiveAt.Add(tx.Env.Settings.TaskDeadline) // WakeTask moves it on if there is activity meanwhile
		}
	})
}

// summaryOf returns nil while it would take a walk of the whole task for each of many commits.
func summaryOf(v task.View) *task.Summary {
	switch c := v.Task.Tally; {
	case c.Waiting == 0 || c.Standing+c.Handoffs+c.Unknown+c.Paused == 0:
		return v.Task.Summarize(nil)
	case v.Task.AtRest():
		return v.Task.Summarize(intent.Paused(v))
	}
	return nil
}

func drain(tx *task.Tx) (drained bool) {
	for w := tx.NextToRevisit(); w != nil; w = tx.NextToRevisit() {
		delivery.WakeQueued(tx, w)
		intent.Follow(tx, w)
		hold.Follow(tx, w)
		handoff.Sync(tx, w)
		drained = true
	}
	return drained
}

func stateOf(t *task.Task) task.TaskState {
	c := t.Tally
	asked := t.Undo != nil || c.Intents > 0 || c.Kept > 0
	switch {
	case c.LiveIntents > 0 && c.Running > 0:
		return task.TaskCompensating
	case c.Unknown+c.Approvals > 0 || t.Blockers() > 0 || c.Handoffs > 0 && !t.Completed:
		return task.TaskPartial
	case c.LiveIntents > 0:
		return task.TaskCompensating
	case asked && c.Standing+c.UndoRequested+c.Held == 0 && !t.Unsettled() && !t.SagaRunning():
		if c.Kept > 0 {
			return task.TaskResolved
		}
		return task.TaskCompensated
	case t.Completed && t.Unsent:
		return task.TaskResolved
	case t.Completed:
		return task.TaskCompleted
	case t.KeptByOwner && !t.Unsettled():
		return task.TaskResolved
	default:
		return task.TaskOpen
	}
}

func enter(tx *task.Tx, state task.TaskState) {
	if state == tx.Task.State {
		return
	}
	tx.UpdateHeader(func(h *task.Header) {
		if h.State, h.EndedAt = state, (time.Time{}); state.Concluded() {
			h.EndedAt = tx.Env.Now
		}
	})
	tx.Log(nil, task.Event{Type: task.EventType("task." + string(state))})
	if state.Concluded() && tx.Env.Settings.Notify {
		var teams []wire.Team
		for _, system := range tx.Task.Systems {
			teams = append(teams, tx.Team(system))
		}
		tx.Notify(task.EventTaskConcluded, task.NoticeData{State: string(state), Summary: fmt.Sprintf("Task %s is %s.", tx.Task.ID, state)}, teams...)
	}
}
