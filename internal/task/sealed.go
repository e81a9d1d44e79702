package task

import "example.com/guard/internal/wire"

// Evidence is sealed when an event tells of it, so every commit that changes evidence adds one of these. The simulation checks that.

// GivesEvidence reports that the event's action may have evidence that is new altogether.
func (e *Event) GivesEvidence() bool { return e.Type == "action."+EventType(Succeeded) }

// AmendsEvidence reports that the event's action may have the system's evidence now, or a doubt about the evidence that it had.
func (e *Event) AmendsEvidence() bool {
	if e.Action == "" || e.Intent != "" {
		return false
	}
	return e.Type == EventEvidence || e.Type == EventLookup || (e.Type == EventRead || e.Type == EventAttemptFinished) && e.Outcome == string(wire.Applied)
}
