package task

// Disposition is what has become of an action's effect, given the action, its intent and any decision.
type Disposition int

// The dispositions.
const (
	// Standing is written or maybe written, and nobody with permission has asked to undo it.
	Standing Disposition = iota
	// UndoRequested has an undo that has not concluded.
	UndoRequested
	// NeverWritten is settled with no effect.
	NeverWritten
	// Undone has an undo that succeeded.
	Undone
	// Adjusted has an owner's own compensation that succeeded.
	Adjusted
	// Kept was kept by an owner, or dealt with by hand.
	Kept
)

// Concluded reports that nothing more will be done about the action.
func (d Disposition) Concluded() bool { return d >= NeverWritten }

// Disposition tells what has become of the action.
func (t *Task) Disposition(action *Write) Disposition {
	return dispositionOf(action, t.IntentOf(action))
}

func dispositionOf(action, intent *Write) Disposition {
	wrongObject := action.Evidence.NamesWrongObject()
	succeeded := intent != nil && intent.State() == Succeeded
	switch {
	case action.KeptByOwner() && (intent == nil || intent.State().NotWritten() || wrongObject && !intent.State().Live()):
		return Kept
	case succeeded && wrongObject:
		return UndoRequested // it undid some other record
	case succeeded && intent.Contract.OwnerOnly:
		return Adjusted
	case succeeded:
		return Undone
	case intent != nil && intent.KeptByOwner():
		return Kept
	case action.State().NotWritten() && action.Decision != HandledOutside:
		return NeverWritten
	case intent != nil && intent.Intent.Admission == Permitted:
		return UndoRequested
	default:
		return Standing
	}
}
