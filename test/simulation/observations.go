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
	confirmed, reviewed map[wire.WriteID]pin
	redrives            map[wire.WriteID]int
	// unwanted lists the actions whose undo was asked for by name, and keptActions those that an owner let stand.
	// Past the continued ones, the owner let the other undos go on.
	unwanted, keptActions, continued []wire.WriteID
	completedAt                      time.Time
	// withdrawn is set once the whole task's undo was asked for, and kept once an owner has let something stand.
	withdrawn, kept bool
	// deniedAll is set once the whole task's undo was asked for in vain. An owner may redrive its intents.
	deniedAll bool
	// unconnectedAnswers counts the actions whose evidence came while their connector was removed.
	unconnectedAnswers int
}

// send is a request that left the guard.
type send struct {
	at   time.Time
	body []byte
	// harmless is set when it was turned away or refused, and free when it spends no try.
	harmless, free bool
}

func newObservations() observations {
	return observations{
		sends: map[wire.WriteID][]*send{}, requested: map[wire.WriteID]evidence.Request{}, keys: map[string]bool{},
		statedByPerson: map[wire.WriteID]bool{}, appliedAt: map[wire.WriteID]int{},
		confirmed: map[wire.WriteID]pin{}, reviewed: map[wire.WriteID]pin{}, redrives: map[wire.WriteID]int{},
	}
}

// decided notes a decision on a handoff, which was about the actions.
func (w *observations) decided(h *task.Handoff, actions []wire.WriteID, d handoff.Request, shown pin) {
	switch d.Decision {
	case task.Keep, task.HandledOutside:
		w.kept, w.keptActions = true, append(w.keptActions, actions...)
		if d.Remaining == task.Continue {
			w.continued = append(w.continued, actions...)
		}
	case task.ConfirmApplied, task.ConfirmNotApplied:
		w.statedByPerson[h.Write], w.confirmed[h.Write] = true, shown
	case task.NewIntent:
		if id := h.Resolution.Intent; id != "" {
			w.reviewed[id] = shown
		} else {
			w.withdrawn = true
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
func (r *run) stands(action wire.WriteID) bool {
	return r.business.effectOf(action) != nil && r.undoOf(action) == nil && !r.anyOf(action, r.observed.excused)
}

// undoOf returns the effect that took back or adjusted the action's record, or the one that an owner chose. It may be nil.
func (r *run) undoOf(action wire.WriteID) *effect {
	forward := r.business.effectOf(action)
	for _, e := range r.business.log {
		if e.Undoes == action && forward != nil && (e.Object == forward.after.id || r.observed.isReviewed(e.ID)) {
			return e
		}
	}
	return nil
}

// anyOf reports that the test holds for the action or for one of its intents.
func (r *run) anyOf(action wire.WriteID, test func(wire.WriteID) bool) bool {
	return test(action) || slices.ContainsFunc(r.db.writes, func(row *writeRow) bool { return row.action == action && test(row.id) })
}
