package simulation

import (
	"time"

	"example.com/guard/internal/task"
)

// rounds bounds the decisions that one task may take to conclude. The owner grows tired after the first few.
const (
	rounds      = 60
	eagerRounds = 6
)

// converge ends the faults. By itself the guard must then bring all work to an end or to a person, and with an
// honest owner's decisions the task must conclude.
func (r *run) converge() {
	r.tracef("the faults end")
	r.faults, r.grants = Faults{}, grants{policy: fullPolicy}
	r.schedule.CrashBefore, r.schedule.CrashAfter = 0, 0
	for round := 0; r.runUntilIdle(); round++ {
		t := r.task()
		open := t.OpenHandoffs()
		switch {
		case !t.Exists():
			return
		case t.State.Concluded():
			r.count("ends " + string(t.State))
			r.audit()
			return
		case round == rounds:
			r.fail(P7, "the task is still %s after %d decisions", t.State, rounds)
		case len(open) == 0:
			r.awaitDeadline()
		default:
			if group := t.Handoffs[t.GroupHandoff]; group.Open() && round < eagerRounds {
				open = append(open, group)
			}
			if q, ok := r.chooseDecision(pick(r.rand, open...).ID, round >= eagerRounds); ok {
				r.call(q)
			}
		}
	}
}

// runUntilIdle runs until nothing is under way, and checks that nothing is stranded. It reports whether all is well.
func (r *run) runUntilIdle() bool {
	for end := r.now.Add(time.Hour); r.ok() && (len(r.timers) > 0 || r.db.busy()); {
		if !r.tick(end) {
			r.fail(P7, "the guard is still busy an hour after the faults ended")
		}
	}
	t := r.task()
	for _, row := range r.db.writes {
		w := t.Writes[row.id]
		action := t.ActionOf(w)
		handed := t.OpenHandoff(w).Open()
		switch {
		case w.Unsettled() && !w.Waiting() && !handed:
			r.fail(P7, "%s stays %s with no handoff", w.ID, w.State())
		case w.Intent != nil && w == t.IntentOf(action) && w.State().NotWritten() && w.Decision == "" && !handed && r.stands(action.ID) && !t.OpenHandoff(action).Open():
			r.fail(P7, "the undo of %s ended %s, and nobody has the write that stands", action.ID, w.State())
		case w.Action != nil && r.observed.withdrawn && t.IntentOf(w) == nil && !w.KeptByOwner() && r.stands(w.ID):
			r.fail(P7, "%s stands in a compensated task and has no intent", w.ID)
		}
	}
	return r.ok()
}

// awaitDeadline waits for a task that nobody finishes to be handed off.
func (r *run) awaitDeadline() {
	if t := r.task(); t.State != task.TaskOpen && t.Undo != nil {
		r.fail(P7, "the task stays %s with nothing under way and no handoff", t.State)
	}
	r.count("an idle task")
	if r.wait(settings.TaskDeadline + time.Second); len(r.task().OpenHandoffs()) == 0 {
		r.fail(P7, "the task stays %s past its deadline with no handoff", r.task().State)
	}
}
