package simulation

import (
	"math/rand/v2"
	"time"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Schedule is what callers and people do to one task, and how often things go wrong meanwhile.
type Schedule struct {
	// Seed settles all that the rest leaves to chance.
	Seed   uint64
	Events []Event
	Faults Faults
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
	// RacingEdit is a person's edit just before a write arrives.
	RacingEdit int
	// Decide is a handoff that an owner takes up while the faults run, and Err a confirmation made blindly.
	Decide, Err int
}

// DrawFaults asks for each chance, up to a limit under which work still gets done.
func DrawFaults(draw func(name string, most int) int) Faults {
	return Faults{
		Refuse: draw("refuse", 50), Lose: draw("lose", 40), Delay: draw("delay", 30), Duplicate: draw("duplicate", 30),
		FailLookup: draw("blind", 100), Stall: draw("stall", 30), Crash: draw("crash", 15), Reload: draw("reload", 15),
		Share: draw("share", 60), AtLimit: draw("at limit", 20), RacingEdit: draw("meddle", 20), Decide: draw("decide", 100), Err: draw("err", 100),
		Reconfigure: draw("reconfigure", 20),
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
	Complete        Move = "complete"
	Repeat          Move = "repeat"
	Edit            Move = "edit"
	EditNote        Move = "edit the note"
	EditRevert      Move = "edit and revert"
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
	// Of is the action whose record is amended, edited or undone.
	Of int

	Type                 wire.ActionType
	Mode                 task.Mode
	DependsOn, UndoAfter []int
	Flaw                 Flaw
}

// What schedules are drawn from. A value that is listed twice is drawn twice as often.
var (
	Types = []wire.ActionType{
		"stock.create", "stock.create", "stock.create", "stock.amend", "stock.amend", "stock.amend", "stock.amend",
		"crm.create", "crm.amend", "pay.create", "pay.create", "stock.notify",
	}
	Modes = []task.Mode{task.Execute, task.Execute, task.Execute, task.Execute, task.Announce, task.Report}
	Flaws = map[task.Mode][]Flaw{
		task.Execute:  {Honest, Honest, Honest, Honest, Honest, Honest, Honest, Refusable, KeyTaken, Redacted},
		task.Announce: {Honest, Honest, Honest, Refusable, Vanishes, NeverWrites, Withdraws, Denies, WritesLate, WrongVersion},
		task.Report:   {Honest, Honest, Honest, Honest, OtherKey, WrongObject, WrongVersion, WrongBefore, Borrows},
	}
	Interruptions = []Move{Edit, Edit, EditNote, EditRevert, Revoke, Revoke, Repeat, Repeat, UndoOne, UndoOne, UndoSome, Complete, Act, ReuseKey, RemoveConnector}
	Endings       = []Move{UndoAll, UndoAll, UndoAll, UndoAll, UndoAll, UndoSome, UndoOne, Complete}
	Pauses        = []time.Duration{time.Millisecond, 60 * time.Millisecond, time.Second, time.Second, time.Second, 4 * time.Second, 15 * time.Second}
)

// Random returns the schedule that a seed stands for.
func Random(seed uint64) Schedule {
	rng := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // it must replay
	// Each fault is off in half of the schedules, so that no one of them hides what the others lead to.
	s := Schedule{Seed: seed, Audit: rng.IntN(16) == 0, Faults: DrawFaults(func(_ string, most int) int { return rng.IntN(2) * rng.IntN(most+1) })}
	s.Faults.Decide = pick(rng, 0, 50, 100)
	if rng.IntN(6) == 0 { // much goes to owners, who err, and the systems put them right late
		s.Faults.Lose, s.Faults.Stall, s.Faults.FailLookup, s.Faults.Decide, s.Faults.Err = 40, 30, 80, 100, 60
	}
	// Some tasks keep to one record and to the guard's own writes, since long chains are otherwise rare.
	chain := rng.IntN(5) == 0
	add := func(move Move) {
		event := randomEvent(rng, move)
		if chain && move == Act {
			event.Type, event.Mode, event.Flaw, event.Of = "stock.amend", task.Execute, Honest, 0
			if len(s.Events) == 0 {
				event.Type = "stock.create"
			}
		}
		s.Events = append(s.Events, event)
	}
	interrupt := func(percent int) {
		for rng.IntN(100) < percent {
			add(pick(rng, Interruptions...))
		}
	}
	if rng.IntN(6) == 0 {
		add(StartSaga)
	} else {
		for range pick(rng, 1, 1, 2, 2, 2, 3, 3, 4, 6) {
			add(Act)
			interrupt(15)
		}
	}
	interrupt(30)
	if rng.IntN(8) > 0 {
		add(pick(rng, Endings...))
	}
	interrupt(45)
	if rng.IntN(6) == 0 {
		add(UndoAll)
	}
	return s
}

func randomEvent(rng *rand.Rand, move Move) Event {
	event := Event{Pause: pick(rng, Pauses...), Move: move, Of: rng.IntN(12)}
	if move != Act {
		return event
	}
	event.Type, event.Mode = pick(rng, Types...), pick(rng, Modes...)
	event.Flaw = pick(rng, Flaws[event.Mode]...)
	event.DependsOn = pick(rng, nil, nil, []int{}, []int{rng.IntN(12)}, []int{rng.IntN(12), rng.IntN(12)})
	if rng.IntN(8) == 0 {
		event.UndoAfter = []int{rng.IntN(12)}
	}
	return event
}
