package task

import "example.com/guard/internal/task/phase"

// State is what callers are told of a write's phase.
type State string

// The states.
const (
	Pending    State = "pending"
	Unknown    State = "unknown"
	Succeeded  State = "succeeded"
	Conflict   State = "conflict"
	Denied     State = "denied"
	Failed     State = "failed"
	Manual     State = "manual"
	Skipped    State = "skipped"
	Incomplete State = "incomplete"
	Held       State = "held"
)

// StateOf returns the state of a write in the phase.
func StateOf(p phase.Phase) State {
	switch p {
	case phase.New, phase.Waiting, phase.Deferred, phase.Queued, phase.Scheduled, phase.Recovering, phase.Reading, phase.Sending, phase.Announced,
		phase.Accepted, phase.ReadingBack, phase.Checking:
		return Pending
	case phase.LookupScheduled, phase.LookingUp, phase.Rereading, phase.Resending, phase.Unresolved:
		return Unknown
	case phase.Verifying, phase.AssumedApplied, phase.Rechecking, phase.Succeeded:
		return Succeeded
	case phase.AssumedNotApplied, phase.Failed, phase.Invalid:
		return Failed
	case phase.AwaitingApproval, phase.Held:
		return Held
	case phase.Conflict:
		return Conflict
	case phase.Denied:
		return Denied
	case phase.Manual:
		return Manual
	case phase.Skipped:
		return Skipped
	case phase.Incomplete:
		return Incomplete
	}
	return Unknown // a phase that this release lacks must never read as "nothing was written"
}

// Live reports that the write may still take effect.
func (s State) Live() bool { return s == Pending || s == Unknown || s == Held }

// MayBeWritten reports that the write has taken effect, or is on its way to.
func (s State) MayBeWritten() bool { return s != Held && !s.NotWritten() }

// NotWritten reports that the write is settled and had no effect.
func (s State) NotWritten() bool { return !s.Live() && !s.Written() }

// Written reports that the write is settled and had an effect.
func (s State) Written() bool { return s == Succeeded || s == Incomplete }
