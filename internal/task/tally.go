package task

// Disposition is what has become of an action's effect.
type Disposition int

// The fates.
const (
	// Standing: written or maybe written, and nobody asked to undo it.
	Standing Disposition = iota
	// UndoRequested: its undo was asked for and has not concluded.
	UndoRequested
	// NeverWritten: provably never written.
	NeverWritten
	Undone
	// Adjusted: an owner's own compensation succeeded.
	Adjusted
	// Kept: an owner kept it or dealt with it by hand.
	Kept
)

// Concluded reports that nothing more will be done about the action.
func (f Disposition) Concluded() bool { return f >= NeverWritten }

// Disposition tells what has become of the action.
func (t *Task) Disposition(action *Write) Disposition {
	intent := t.IntentOf(action)
	switch {
	case action.KeptByOwner() && (intent == nil || intent.State.NotWritten() || action.Action.Mistaken && !intent.State.Live()):
		return Kept
	case intent != nil && intent.State == Succeeded && action.Action.Mistaken:
		return UndoRequested // it undid some other record
	case intent != nil && intent.State == Succeeded && intent.Intent.OwnerOnly:
		return Adjusted
	case intent != nil && intent.State == Succeeded:
		return Undone
	case intent != nil && intent.KeptByOwner():
		return Kept
	case action.State.NotWritten() && action.Decision != HandledOutside:
		return NeverWritten
	case intent != nil:
		return UndoRequested
	default:
		return Standing
	}
}

// Tally counts what a task's state is derived from, so that a change costs the same in any size of task.
type Tally struct {
	// Running writes are in the guard's hands; Waiting ones are intents whose turn has not come.
	Running, Waiting, Announced int
	// Undoing counts the Running intents.
	Undoing, LiveIntents, Intents int
	Unknown, Unresolved           int
	Standing, UndoRequested, Kept int
	// Handoffs are the open ones but the group; Reads are those whose record is still being read.
	Handoffs, Reads int
}

// Unsettled reports that some write may still change by itself.
func (c Tally) Unsettled() bool { return c.Running+c.Waiting+c.Announced+c.Unknown > 0 }

// AtRest reports that the guard has done all it can do soon.
func (c Tally) AtRest() bool { return c.Running == 0 && c.Unknown == c.Unresolved && c.Reads == 0 }

func (c *Tally) add(d Tally, sign int) {
	c.Running += sign * d.Running
	c.Waiting += sign * d.Waiting
	c.Announced += sign * d.Announced
	c.Undoing += sign * d.Undoing
	c.LiveIntents += sign * d.LiveIntents
	c.Intents += sign * d.Intents
	c.Unknown += sign * d.Unknown
	c.Unresolved += sign * d.Unresolved
	c.Standing += sign * d.Standing
	c.UndoRequested += sign * d.UndoRequested
	c.Kept += sign * d.Kept
	c.Handoffs += sign * d.Handoffs
	c.Reads += sign * d.Reads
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

// Recount brings the tally up to date with a changed write.
func (t *Task) Recount(w *Write) {
	announced := w.State == Pending && w.Action != nil && w.Action.Mode == Announce
	now := Tally{
		Running:    one(w.State == Pending && !w.Waiting() && !announced || w.Verifying()),
		Waiting:    one(w.Waiting()),
		Announced:  one(announced),
		Unknown:    one(w.State == Unknown),
		Unresolved: one(w.Stuck()),
	}
	if w.Intent != nil {
		now.Intents, now.LiveIntents, now.Undoing = 1, one(w.State.Live()), now.Running
		t.Recount(t.ActionOf(w))
	} else {
		fate := t.Disposition(w)
		now.Standing, now.UndoRequested, now.Kept = one(fate == Standing), one(fate == UndoRequested), one(fate == Kept || fate == Adjusted)
	}
	t.Tally.replace(&w.counted, now)
}

func (t *Task) recountHandoff(h *Handoff) {
	t.Tally.replace(&h.counted, Tally{
		Handoffs: one(h.Open() && h.Kind != KindPartial),
		Reads:    one(h.Open() && !h.ReadDue.IsZero()),
	})
}
