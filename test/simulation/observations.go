package simulation

import (
	"slices"
	"time"

	"example.com/guard/internal/evidence"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// observations is what was seen from outside the guard: what left it, and what people told it.
type observations struct {
	sends map[wire.WriteID][]*send
	// requested holds the agent's requests that were stored, and keys every idempotency key that was.
	requested map[wire.WriteID]evidence.Request
	keys      map[string]bool
	// statedByPerson marks a write on which the guard has a person's statement. appliedAt has the commit by which it had the system's `applied`.
	statedByPerson map[wire.WriteID]bool
	appliedAt      map[wire.WriteID]int
	// confirmed is an owner's evidence by action, and reviewed what an owner saw by intent.
	confirmed map[wire.WriteID]pin
	reviewed  map[wire.WriteID]review
	redrives  map[wire.WriteID]int
	// unwanted lists the actions whose undo was asked for by name, and keptActions those that an owner let stand.
	// Past the continued ones, the owner let the other undos go on.
	unwanted, keptActions, continued []wire.WriteID
	// takenBack lists the intents that were withdrawn.
	takenBack []wire.WriteID
	// lastRead is the latest state that a read for the write was served, and toldAt when the guard had its `applied`.
	lastRead map[wire.WriteID]reading
	toldAt   map[wire.WriteID]time.Time
	// results is what the guard was shown of each undo's result, and reversed how the bank took one back.
	results  map[wire.WriteID]resultShown
	reversed map[wire.WriteID]*effect
	// controlled has the actions that were to be held, and uncontrolled those that their agent made by itself instead.
	controlled   map[wire.WriteID]*controlledAction
	uncontrolled []wire.WriteID
	// contradicted marks an undo that an owner was not allowed to confirm.
	contradicted map[wire.WriteID]bool
	// foundUndone marks an undo whose lookup was served a record that somebody had really put back.
	foundUndone map[wire.WriteID]bool
	// unhashed has each read that `keep` has reduced, as it was served.
	unhashed map[string]string
}

// taskObservations is what people told the guard about one whole task.
type taskObservations struct {
	completedAt time.Time
	// withdrawn is set once the whole task's undo was asked for, and kept once an owner has let something stand.
	withdrawn, kept bool
	// deniedAll is set once the whole task's undo was asked for in vain. An owner may redrive its intents.
	deniedAll bool
	// completionAsked is set once the guard has accepted that request, or has reached lastStep, which ends a saga.
	completionAsked bool
	lastStep        string
	// controlled has the actions that were to be held, as they were recorded.
	controlled []*controlledAction
}

// reading is a state of a record that was served to the guard, and when the guard asked.
type reading struct {
	item
	at time.Time
}

// send is a request that left the guard.
type send struct {
	at   time.Time
	body []byte
	// read is the last one before it.
	read reading
	// harmless is set when it was turned away or refused, and free when it spends no try.
	harmless, free bool
}

func newObservations() observations {
	return observations{
		unhashed: map[string]string{},
		sends:    map[wire.WriteID][]*send{}, requested: map[wire.WriteID]evidence.Request{}, keys: map[string]bool{},
		statedByPerson: map[wire.WriteID]bool{}, appliedAt: map[wire.WriteID]int{},
		confirmed: map[wire.WriteID]pin{}, reviewed: map[wire.WriteID]review{}, redrives: map[wire.WriteID]int{},
		lastRead: map[wire.WriteID]reading{}, toldAt: map[wire.WriteID]time.Time{},
		controlled: map[wire.WriteID]*controlledAction{},
		results:    map[wire.WriteID]resultShown{}, reversed: map[wire.WriteID]*effect{}, contradicted: map[wire.WriteID]bool{}, foundUndone: map[wire.WriteID]bool{},
	}
}

// decided notes a decision on a handoff, which was about the actions.
func (r *taskRun) decided(h *task.Handoff, actions []wire.WriteID, d handoff.Request, shown review) {
	w := &r.observed
	switch d.Decision {
	case task.Keep, task.HandledOutside:
		r.told.kept, w.keptActions = true, append(w.keptActions, actions...)
		if d.Remaining == task.Continue {
			w.continued = append(w.continued, actions...)
		}
	case task.ConfirmApplied, task.ConfirmNotApplied:
		w.statedByPerson[h.Write], w.confirmed[h.Write] = true, shown.pin
	case task.NewIntent:
		if id := h.Resolution.Intent; id != "" {
			w.reviewed[id] = shown
		} else {
			r.told.withdrawn = true
		}
	case task.Redrive:
		w.redrives[h.Write]++
	}
}

// excused reports that the guard may be wrong about the write, as it has a person's statement and not the system's answer.
func (w *observations) excused(id wire.WriteID) bool {
	return w.statedByPerson[id] && w.appliedAt[id] == 0
}

func (w *observations) isReviewed(id wire.WriteID) bool {
	_, ok := w.reviewed[id]
	return ok
}

// stands reports that the action's effect is in its system, and that nobody has told the guard otherwise.
func (r *taskRun) stands(action wire.WriteID) bool {
	return r.business.effectOf(action) != nil && r.undoOf(action) == nil &&
		!r.anyOf(action, func(id wire.WriteID) bool { return r.observed.excused(id) || r.observed.foundUndone[id] })
}

// undoOf returns the first effect that took back or adjusted the action's record, or the one that an owner chose. It may be nil.
func (r *run) undoOf(action wire.WriteID) *effect {
	forward := r.business.effectOf(action)
	for _, e := range r.business.log {
		if e.Undoes == action && forward != nil && (e.after.origin == forward.after.origin || r.observed.isReviewed(e.ID)) {
			return e
		}
	}
	return nil
}

// anyOf reports that the test holds for the action or for one of its intents.
func (r *taskRun) anyOf(action wire.WriteID, test func(wire.WriteID) bool) bool {
	return test(action) || slices.ContainsFunc(r.db.writes, func(row *writeRow) bool { return row.action == action && test(row.id) })
}
