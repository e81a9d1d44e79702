// Package delivery is the state machine that drives every write, whether action, intent or saga step. Given a
// write's phase and a trigger, the table in table.go decides the next phase and the next piece of work. It does no
// I/O: a remote call is queued on the transaction, and the engine makes it after the commit.
//
// Start with table.go. Other packages fire a trigger through the functions in triggers.go, and cannot set a phase
// themselves. A preview walks the same table without running its effects: see Predict.
package delivery

import (
	"fmt"
	"strings"
	"time"

	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// transition is one firing of a trigger: all that conditions and effects see.
type transition struct {
	task.View
	definition
	write   *task.Write
	trigger trigger
	// reason explains the trigger to a person, unless the condition that holds gives its own.
	reason string
	answer wire.Observation
	plan   Plan
	// histories came with a read, and age, staleUntil and respelled are what afterRead has found of it.
	histories  task.Histories
	age        record.Age
	staleUntil time.Time
	respelled  bool
	// compared is set by the condition recordChanged, when `tolerate` lets an undo take the read's version.
	compared *comparison
	verdict  verdict
	// probe is set when the write may call a system whose circuit breaker is open.
	probe bool
	// rendered and renderError are what the condition writesDamage has built.
	rendered    *wire.Request
	renderError error
	// requireHolds is what the condition requireUnevaluable has found.
	requireHolds bool
	// dueAtOnce is set by the effect immediately.
	dueAtOnce bool
}

// condition reports whether a row applies, and may give the reason. It does not change the task.
type condition func(*transition) (reason string, holds bool)

// effect is the work that follows a change of phase.
type effect func(*task.Tx, *transition)

type rowKind int

const (
	moves rowKind = iota
	stays
	ignores
)

// row is one line of the table. A nil condition always holds.
type row struct {
	phases    []phase.Phase
	triggers  []trigger
	condition condition
	kind      rowKind
	target    phase.Phase
	effects   []effect
}

func from(phases ...phase.Phase) row { return row{phases: phases} }

func (r row) on(triggers ...trigger) row {
	r.triggers = triggers
	return r
}

func (r row) when(c condition) row {
	r.condition = c
	return r
}

func (r row) to(target phase.Phase, effects ...effect) row {
	r.kind, r.target, r.effects = moves, target, effects
	return r
}

func (r row) stay(effects ...effect) row {
	r.kind, r.effects = stays, effects
	return r
}

func (r row) ignore() row {
	r.kind = ignores
	return r
}

// next returns the phase that the row gives a write in the current one.
func (r *row) next(current phase.Phase) phase.Phase {
	if r.kind == moves {
		return r.target
	}
	return current
}

type cell struct {
	phase   phase.Phase
	trigger trigger
}

// rowsOf indexes the table.
var rowsOf = func() map[cell][]*row {
	index := map[cell][]*row{}
	for i, r := range table {
		for _, p := range r.phases {
			for _, t := range r.triggers {
				index[cell{p, t}] = append(index[cell{p, t}], &table[i])
			}
		}
	}
	return index
}()

// choose returns the row that applies. Having none is a fault in the rules: the engine recovers and commits nothing.
func (t *transition) choose() *row {
	for _, r := range rowsOf[cell{t.write.Phase, t.trigger}] {
		if r.condition == nil {
			return r
		}
		if reason, holds := r.condition(t); holds {
			if reason != "" {
				t.reason = t.withoutQuotes(reason)
			}
			return r
		}
	}
	panic(fmt.Sprintf("%s %q is in phase %q, which has no transition on %q", t.write.Kind(), t.write.ID, t.write.Phase, t.trigger))
}

// fire is the only place where a write's phase changes.
func fire(tx *task.Tx, w *task.Write, t transition) {
	t.View, t.write, t.definition = tx.View, w, define(tx.View, w)
	r := t.choose()
	if r.kind == ignores {
		return
	}
	enter(tx, &t, r.next(w.Phase))
	for _, run := range r.effects {
		run(tx, &t)
	}
	if t.dueAtOnce {
		fire(tx, w, transition{trigger: due})
	}
}

// enter does what every transition does: it fences off the call in flight, and logs a change of state.
func enter(tx *task.Tx, t *transition, next phase.Phase) {
	previous, was, state := t.write.Phase, t.write.State(), task.StateOf(next)
	tx.UpdateWrite(t.write, func(w *task.Write) {
		w.Phase, w.Due, w.Parked, w.FencingToken = next, time.Time{}, false, t.Env.Next(w.FencingToken)
		w.Fingerprints = withAnswered(w.Fingerprints, t.answer.Fingerprints)
		if t.adopted {
			w.Contract = t.contract
		}
		if next == previous {
			return
		}
		settledAt := w.SettledAt
		w.SettledAt, w.WatchFrom, w.WatchUntil = time.Time{}, time.Time{}, time.Time{}
		switch {
		case previous == phase.Rechecking && next == phase.Succeeded:
			w.Delivery = settled(w.Delivery, w.Reason, settledAt)
		case !state.Live():
			w.Delivery = settled(w.Delivery, t.reason, t.Env.Now)
			w.SetValues(func(v *task.Values) { *v = neededValues(w, *v) })
		case next == phase.Unresolved:
			w.Reason = "The guard cannot tell whether it took effect. " + t.reason + lastSend(w, t.reason)
		case state != was, state == task.Held:
			w.Reason = t.reason
		}
	})
	if state != was {
		tx.Log(t.write, task.Event{Type: task.EventType(string(t.write.Kind()) + "." + string(state)), Reason: t.reason})
	}
}

// lastSend returns a sentence on how the write's last attempt ended, unless the reason has that already.
func lastSend(w *task.Write, reason string) string {
	if n := len(w.Attempts); n > 0 && !strings.Contains(reason, w.Attempts[n-1].Reason) {
		return " Its last send: " + w.Attempts[n-1].Reason
	}
	return ""
}

// settled drops what a write that has just settled can no longer need.
func settled(d task.Delivery, reason string, now time.Time) task.Delivery {
	if d.Reason, d.SettledAt, d.Queue, d.Answer = reason, now, nil, nil; d.Phase != phase.Rechecking && !d.Phase.Unaccounted() {
		d.Past = nil
	}
	if !keepsRequest(d.Phase) {
		d.Holder, d.Unredacted = "", nil
	}
	if d.Phase == phase.Succeeded { // in any other, the contract interprets a late answer
		d.Contract = d.Contract.Summary()
	}
	return d
}

// keepsRequest holds where a redrive would send the same bytes, or a lookup may need the whole input.
func keepsRequest(p phase.Phase) bool {
	return p == phase.Failed || p == phase.Denied || p == phase.AssumedNotApplied || p == phase.Verifying || p == phase.AssumedApplied
}

// neededValues does for a settled write's values what settled does for the rest.
func neededValues(w *task.Write, v task.Values) task.Values {
	if !keepsRequest(w.Phase) {
		v.Request, v.Encrypted = nil, nil
	}
	if w.Phase == phase.Verifying || w.Phase == phase.AssumedApplied || w.Phase == phase.Succeeded && w.Action != nil { // that one's is in the evidence
		v.Receipt = nil
	}
	return v
}
