package simulation

import (
	"math/rand/v2"
	"slices"
	"time"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// calmMixes have only actions whose undo can be automatic and whole.
var calmMixes = [][]wire.ActionType{
	{"stock.create", "stock.amend", "stock.amend", "crm.amend", "pay.create", "bank.create"},
	{"erp.amend"},
	{"erp.create", "erp.amend", "erp.amend"},
	{"books.create", "books.amend", "books.amend", "books.tag", "books.remove"},
	{"desk.create", "desk.amend", "desk.amend"},
}

// calm draws tasks that amend the same records, and undoes them all. Reads lag, and on a system whose undos all
// tolerate it the background job runs. Nothing else goes wrong.
func calm(rng *rand.Rand, s Schedule, mixes [][]wire.ActionType) Schedule {
	s.Calm, s.Faults = true, Faults{Lag: pick(rng, 0, 50, 90), Share: pick(rng, 0, 30), Reload: pick(rng, 0, 30)}
	types, tasks, batch := pick(rng, mixes...), 1+rng.IntN(3), rng.IntN(2) == 0
	s.JobRaces = len(types) == 1 && rng.IntN(2) == 0
	add := func(move Move, n int) {
		s.Events = append(s.Events, Event{Pause: pick(rng, Pauses[:5]...), Move: move, Task: n, Of: rng.IntN(3), Type: pick(rng, types...), Mode: task.Execute})
	}
	turns := []int{0, 1, 2}[:tasks]
	if batch { // it needs no order among the tasks, so they may take turns
		turns = append(turns, rng.IntN(tasks))
	}
	for _, n := range turns {
		for range 1 + rng.IntN(2) {
			add(Act, n)
		}
		if add(Settle, n); len(types) == 1 && rng.IntN(2) == 0 {
			add(Score, n)
		}
	}
	if batch {
		add(UndoBatch, 0)
		return s
	}
	for _, n := range slices.Backward(turns) {
		add(UndoAll, n)
	}
	return s
}

// checkCalm requires that a calm schedule needs no person, and that the guard never gets in its own way.
func (r *taskRun) checkCalm(e task.Event) {
	switch {
	case !r.schedule.Calm, e.Outcome == string(task.KindApproval):
	case e.Type == task.EventHandoffOpened && r.faultsEnded.IsZero(), e.Type == task.EventHandoffOpened && e.Action != "":
		r.fail(Calm, "a %s handoff opens for %s: %s", e.Outcome, e.Action, e.Reason)
	case e.Type == "action.unknown" && e.System != pay, e.Type == "action.failed":
		r.fail(Calm, "%s: %s: %s", e.Action, e.Type, e.Reason)
	case e.Type == "action.conflict" && !r.mayConflict(r.task().Writes[e.Action]):
		r.fail(Calm, "%s conflicts with the guard's own writes: %s", e.Action, e.Reason)
	}
}

// mayConflict reports that the update's record was deleted, or that the job may have changed it behind a lagging read.
func (r *run) mayConflict(action *task.Write) bool {
	return slices.ContainsFunc(r.business.log, func(e *effect) bool {
		return e.after.id == action.Object && (e.Op == opRemove || e.Op == opEdit && r.now.Sub(e.at) < 2*time.Second)
	})
}

// checkCalmEnd requires every old record as it was at first, but for the job's field, and every new one cancelled.
func (r *run) checkCalmEnd() {
	r.count("a calm schedule")
	for _, e := range r.business.log {
		now := r.business.items[e.after.id]
		switch old := now.id == oldRecord(now.system); {
		case old && (now.state != active || now.values.differences(r.schedule.firstValues())&^(1<<score|1<<lines) != 0):
			r.fail(Calm, "%v is not as it was at first", now)
		case !old && now.state != cancelled:
			r.fail(Calm, "%v is not cancelled", now)
		}
	}
}
