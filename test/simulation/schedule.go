package simulation

import (
	"slices"
	"time"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Schedule is what callers and people do to some tasks, and how often things go wrong meanwhile.
type Schedule struct {
	// Seed settles all that the rest leaves to chance.
	Seed   uint64
	Events []Event
	Faults Faults
	// Discounted gives the old records a field that they otherwise lack, and Illegible a value that does not decode.
	Discounted, Illegible bool
	// Calm promises that nobody edits, no call fails, and all is undone newest first or by a batch.
	Calm bool
	// Controlled has sagas with held steps, and lets the database lose the commit of a held action's send.
	Controlled bool
	// JobRaces has the background job move a record just before the first undo of each action arrives.
	JobRaces bool
	// Audit compares memory with the database after every commit, and not only before it is dropped.
	Audit bool
	// CrashBefore and CrashAfter, if set, number a commit that is lost, or whose calls never start.
	CrashBefore, CrashAfter int
}

// Faults are chances in a hundred.
type Faults struct {
	// Refuse is a request that is refused before it is processed, and Lose a request or reply that never arrives.
	Refuse, Lose, Delay, Duplicate int
	// FailLookup is a lookup that fails, and Stall a worker that reports after its lease.
	FailLookup, Stall int
	// Crash is per commit. Reload is the next change falling to a replica that must read the task.
	Crash, Reload int
	// Share is an update that waits to share a commit, and AtLimit a process that can make no further call.
	Share, AtLimit int
	// Reconfigure is a commit that is followed by a reload of other connectors, while its calls are in flight.
	Reconfigure int
	// RacingEdit is somebody's edit just before or just after a write.
	RacingEdit int
	// Lag is a read that shows an earlier state, and Ignore a write that the system stores only in part.
	Lag, Ignore int
	// Reverse is a refund that fails after it was confirmed.
	Reverse int
	// Decide is a handoff that an owner takes up while the faults run, and Err a confirmation made blindly.
	Decide, Err int
}

// DrawFaults asks for each chance, up to a limit under which work still gets done.
func DrawFaults(draw func(name string, most int) int) Faults {
	return Faults{
		Refuse: draw("refuse", 50), Lose: draw("lose", 40), Delay: draw("delay", 30), Duplicate: draw("duplicate", 30),
		FailLookup: draw("blind", 100), Stall: draw("stall", 30), Crash: draw("crash", 15), Reload: draw("reload", 15),
		Share: draw("share", 60), AtLimit: draw("at limit", 20), RacingEdit: draw("meddle", 20), Decide: draw("decide", 100), Err: draw("err", 100),
		Reconfigure: draw("reconfigure", 20), Lag: draw("lag", 90), Ignore: draw("ignore", 50), Reverse: draw("reverse", 100),
	}
}

// Move is a kind of event.
type Move string

// The moves.
const (
	Act             Move = "act"
	StartSaga       Move = "saga"
	UndoOne         Move = "undo one"
	UndoSome        Move = "undo some"
	UndoAll         Move = "undo all"
	UndoBatch       Move = "undo every task in a batch"
	Settle          Move = "wait until nothing is under way"
	Complete        Move = "complete"
	Insist          Move = "ask to complete until it is accepted"
	Repeat          Move = "repeat"
	Edit            Move = "edit"
	EditNote        Move = "edit the note"
	EditRevert      Move = "edit and revert"
	EditNested      Move = "edit a nested or absent field"
	EditLine        Move = "edit a line"
	Score           Move = "the background job scores"
	Revoke          Move = "revoke"
	ReuseKey        Move = "reuse a key"
	RemoveConnector Move = "remove a connector"
)

// Flaw is how an action departs from the honest course.
type Flaw string

// The flaws. Each applies only where it makes sense.
const (
	Honest       Flaw = ""
	Refusable    Flaw = "the system will refuse it"
	KeyTaken     Flaw = "somebody else used its key"
	Redacted     Flaw = "its input is redacted"
	Vanishes     Flaw = "the agent writes and says nothing"
	NeverWrites  Flaw = "the agent neither writes nor says so"
	Withdraws    Flaw = "the agent says that it never sent"
	Denies       Flaw = "the agent writes and says that it never sent"
	WritesLate   Flaw = "the agent writes after the timeout"
	OtherKey     Flaw = "the agent writes under another key"
	WrongObject  Flaw = "the agent reports another object"
	WrongVersion Flaw = "the agent reports a later version"
	WrongBefore  Flaw = "the agent reports a false before"
	Borrows      Flaw = "the agent reports another action's write"
)

// Event is one move. Actions are named by their place among the task's actions, counted round.
type Event struct {
	Pause time.Duration
	Move  Move
	// Task numbers the task from 0.
	Task int
	// Of is the action that is undone, or picks the record that is amended or edited among those of all tasks.
	Of int

	Type                 wire.ActionType
	Mode                 task.Mode
	DependsOn, UndoAfter []int
	Flaw                 Flaw
}

// systems returns those that the schedule's actions write to, and those of the sagas if it has no action.
func (s Schedule) systems() (used []wire.SystemName) {
	for _, event := range s.Events {
		if event.Move == Act {
			used = append(used, event.Type.System())
		}
	}
	if used == nil {
		return slices.Clone(sagaSystems)
	}
	return used
}

// firstValues returns the values of the records that are older than the tasks.
func (s Schedule) firstValues() values {
	v := values{qty: 50, city: 50, floor: 1, lines: 1}
	if s.Discounted {
		v[discount] = 50
	}
	if s.Illegible {
		v[city] = illegible
	}
	return v
}
