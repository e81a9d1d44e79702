package task

import "example.com/guard/internal/task/phase"

// Tally counts what a task's state is derived from, so that a change costs the same in any size of task.
type Tally struct {
	// Running counts the pending writes that the guard is working on, and those being verified.
	Running int
	// Waiting, Announced and Unresolved count the writes in those phases, and Unknown those in that state.
	Waiting, Announced, Unresolved, Unknown int
	// Queued counts the actions in that phase. A queued undo counts as running, and Behind, or as waiting and Paused.
	Queued, Behind, Paused int
	// Held counts the actions in that state, and Approvals those of them that await one. Unsent counts those
	// that were held, and have ended unwritten.
	Held, Approvals, Unsent int
	// Intents leaves out those that were refused or withdrawn.
	Intents, LiveIntents int
	// Standing, UndoRequested and Kept count the actions by disposition. Kept includes Adjusted.
	Standing, UndoRequested, Kept int
	// Handoffs counts the open handoffs that a group takes in. Reads counts those whose record is
	// still being read, and Refusals those that are about a refused request.
	Handoffs, Reads, Refusals int
	// Redacted counts the writes that have fingerprints.
	Redacted int
}

func (c *Tally) add(d Tally, sign int) {
	c.Running += sign * d.Running
	c.Waiting += sign * d.Waiting
	c.Queued += sign * d.Queued
	c.Announced += sign * d.Announced
	c.LiveIntents += sign * d.LiveIntents
	c.Intents += sign * d.Intents
	c.Unknown += sign * d.Unknown
	c.Unresolved += sign * d.Unresolved
	c.Standing += sign * d.Standing
	c.UndoRequested += sign * d.UndoRequested
	c.Kept += sign * d.Kept
	c.Handoffs += sign * d.Handoffs
	c.Reads += sign * d.Reads
	c.Refusals += sign * d.Refusals
	c.Behind += sign * d.Behind
	c.Paused += sign * d.Paused
	c.Unsent += sign * d.Unsent
	c.Redacted += sign * d.Redacted
	c.Held += sign * d.Held
	c.Approvals += sign * d.Approvals
}

func (c *Tally) replace(counted *Tally, now Tally) {
	c.add(*counted, -1)
	c.add(now, +1)
	*counted = now
}

func one(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// recount brings the tally up to date with a changed write.
func (t *Task) recount(w *Write) {
	state, waits := w.State(), w.Phase == phase.Waiting || w.Paused()
	now := Tally{
		Running:    one(state == Pending && !waits && w.Phase != phase.Announced || w.Phase == phase.Verifying),
		Waiting:    one(waits),
		Queued:     one(w.Phase == phase.Queued && w.Action != nil),
		Behind:     one(w.Phase == phase.Queued && w.Intent != nil && !waits),
		Paused:     one(w.Paused()),
		Announced:  one(w.Phase == phase.Announced),
		Unknown:    one(state == Unknown),
		Held:       one(state == Held),
		Redacted:   one(w.Fingerprints != nil),
		Approvals:  one(w.Phase == phase.AwaitingApproval),
		Unresolved: one(w.Phase == phase.Unresolved),
	}
	if w.Intent != nil {
		now.Intents, now.LiveIntents = one(w.Intent.Admission == Permitted), one(state.Live())
		t.recount(t.ActionOf(w))
	} else {
		d := t.Disposition(w)
		now.Standing, now.UndoRequested, now.Kept = one(d == Standing), one(d == UndoRequested), one(d == Kept || d == Adjusted)
		now.Unsent = one(w.Action.Controlled() && state.NotWritten())
		t.recountResult(w)
	}
	t.Tally.replace(&w.counted, now)
}

func (t *Task) recountResult(action *Write) {
	result := t.ownResult(action)
	if result == action.result {
		return
	}
	if action.result != "" {
		t.counts = addCount(t.counts, action.System, action.result, -1)
	}
	t.counts, action.result = addCount(t.counts, action.System, result, 1), result
}

func (t *Task) recountHandoff(h *Handoff) {
	w := t.Writes[h.Write]
	t.Tally.replace(&h.counted, Tally{
		Handoffs: one(h.Open() && h.Kind.Grouped()),
		Reads:    one(h.Open() && !h.ReadDue.IsZero()),
		Refusals: one(h.Open() && h.Kind == KindDenied && (w == nil || w.Intent != nil && w.Intent.Admission == Refused)),
	})
	if w != nil {
		t.recountResult(t.ActionOf(w))
	}
}
