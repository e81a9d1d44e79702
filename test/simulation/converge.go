package simulation

import (
	"slices"
	"time"

	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
)

// rounds bounds the decisions that one task may take to conclude. The owner grows tired after the first few.
const (
	rounds      = 60
	eagerRounds = 6
)

// converge ends the faults. By itself the guard must then bring all work to an end or to a person, and with an
// honest owner's decisions every task must conclude.
func (r *run) converge() {
	r.tracef("the faults end")
	r.faultsEnded = r.now
	r.faults, r.grants = Faults{}, grants{policy: fullPolicy}
	r.schedule.CrashBefore, r.schedule.CrashAfter = 0, 0
	for round := 0; r.runUntilIdle(); round++ {
		unconcluded := slices.DeleteFunc(slices.Clone(r.tasks), func(t *taskRun) bool { return !t.task().Exists() || t.task().State.Concluded() })
		switch {
		case len(unconcluded) == 0:
			r.checkEnd()
			return
		case round == rounds*len(r.tasks):
			r.fail(P7, "%s is still %s after %d decisions", unconcluded[0].key.ID, unconcluded[0].task().State, round)
		default:
			r.helpOne(unconcluded, round >= eagerRounds*len(r.tasks))
		}
	}
}

// helpOne has an owner decide a handoff, if there is one.
func (r *run) helpOne(unconcluded []*taskRun, tired bool) {
	handedOff := slices.DeleteFunc(slices.Clone(unconcluded), func(t *taskRun) bool { return len(t.task().OpenHandoffs()) == 0 })
	if len(handedOff) == 0 {
		r.awaitDeadline(unconcluded)
		return
	}
	t := pick(r.rand, handedOff...)
	open := t.task().OpenHandoffs()
	if group := t.task().Handoffs[t.task().GroupHandoff]; group.Open() && !tired {
		open = append(open, group)
	}
	if q, ok := t.chooseDecision(pick(r.rand, open...).ID, tired); ok {
		t.call(q)
	}
}

// checkEnd runs once every task has concluded.
func (r *run) checkEnd() {
	for _, t := range r.tasks {
		if t.task().Exists() {
			r.count("ends " + string(t.task().State))
			t.audit()
		}
	}
	if r.checkUncontrolled(); r.schedule.Calm {
		r.checkCalmEnd()
	}
}

// runUntilIdle runs until nothing is under way, and checks that nothing is stranded. It reports whether all is well.
func (r *run) runUntilIdle() bool {
	busy := func(t *taskRun) bool { return t.db.busy() }
	for end := r.now.Add(time.Hour); r.ok() && (len(r.timers) > 0 || slices.ContainsFunc(r.tasks, busy)); {
		if !r.tick(end) {
			r.fail(P7, "the guard is still busy an hour after the faults ended")
		}
	}
	for _, t := range r.tasks {
		t.checkStranded()
		t.checkReversals()
	}
	return r.ok()
}

func (r *taskRun) checkStranded() {
	t := r.task()
	for _, row := range r.db.writes {
		w := t.Writes[row.id]
		action := t.ActionOf(w)
		handed := t.OpenHandoff(w).Open()
		switch {
		case w.Phase == phase.Held:
			r.checkWaits(r.observed.controlled[w.ID])
		case w.Unsettled() && !w.Waiting() && w.Phase != phase.Queued && !handed:
			r.fail(P7, "%s stays %s with no handoff", w.ID, w.State())
		case w.Intent != nil && w == t.IntentOf(action) && w.State().NotWritten() && w.Decision == "" && !handed && r.stands(action.ID) && !t.OpenHandoff(action).Open():
			r.fail(P7, "the undo of %s ended %s, and nobody has the write that stands", action.ID, w.State())
		case w.Action != nil && r.told.withdrawn && t.IntentOf(w) == nil && !w.KeptByOwner() && r.stands(w.ID):
			r.fail(P7, "%s stands in a compensated task and has no intent", w.ID)
		}
	}
}

// maxQueuePoll is the longest that a queued undo waits before it looks for itself.
const maxQueuePoll = time.Minute

// awaitDeadline waits for a queued undo to find its way clear, or for a task that nobody finishes to be handed off.
func (r *run) awaitDeadline(unconcluded []*taskRun) {
	if slices.ContainsFunc(unconcluded, func(t *taskRun) bool { return t.db.queued() }) {
		r.wait(maxQueuePoll + time.Second)
		return
	}
	t := unconcluded[0]
	if t.task().State != task.TaskOpen && t.task().Undo != nil {
		r.fail(P7, "%s stays %s with nothing under way and no handoff", t.key.ID, t.task().State)
	}
	r.count("an idle task")
	if r.wait(settings.TaskDeadline + time.Second); len(t.task().OpenHandoffs()) == 0 {
		r.fail(P7, "%s stays %s past its deadline with no handoff", t.key.ID, t.task().State)
	}
}
