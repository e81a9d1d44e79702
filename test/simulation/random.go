package simulation

import (
	"math/rand/v2"
	"time"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// What schedules are drawn from. A value that is listed twice is drawn twice as often.
var (
	// Mixes are the action types that one schedule combines. The first is the sagas' systems.
	Mixes = [][]wire.ActionType{
		{
			"stock.create", "stock.create", "stock.create", "stock.amend", "stock.amend", "stock.amend", "stock.amend",
			"crm.create", "crm.amend", "pay.create", "pay.create", "stock.notify",
		},
		{"erp.create", "erp.amend", "erp.amend", "erp.amend", "erp.remove"},
		{"books.create", "books.amend", "books.amend", "books.amend", "books.tag", "books.tag", "books.remove"},
		{"desk.create", "desk.amend", "desk.amend", "desk.amend", "wiki.amend", "wiki.amend"},
		{"bank.create", "bank.create", "erp.amend", "books.amend", "stock.amend"},
	}
	Modes = []task.Mode{task.Execute, task.Execute, task.Execute, task.Execute, task.Announce, task.Report}
	Flaws = map[task.Mode][]Flaw{
		task.Execute:  {Honest, Honest, Honest, Honest, Honest, Honest, Honest, Refusable, KeyTaken, Redacted},
		task.Announce: {Honest, Honest, Honest, Refusable, Vanishes, NeverWrites, Withdraws, Denies, WritesLate, WrongVersion},
		task.Report:   {Honest, Honest, Honest, Honest, OtherKey, WrongObject, WrongVersion, WrongBefore, Borrows},
	}
	Interruptions = []Move{
		Edit, Edit, EditNote, EditRevert, EditNested, EditLine, Score, Revoke, Revoke, Repeat, Repeat,
		UndoOne, UndoOne, UndoSome, Complete, Act, ReuseKey, RemoveConnector,
	}
	Endings = []Move{UndoAll, UndoAll, UndoAll, UndoAll, UndoAll, UndoSome, UndoOne, Complete}
	Pauses  = []time.Duration{time.Millisecond, 60 * time.Millisecond, time.Second, time.Second, time.Second, 4 * time.Second, 15 * time.Second}
)

// Random returns the schedule that a seed stands for.
func Random(seed uint64) Schedule {
	rng := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // it must replay
	s := Schedule{Seed: seed, Audit: rng.IntN(16) == 0, Discounted: rng.IntN(3) == 0}
	if seed%4 == 3 {
		return controlled(rng, s)
	}
	switch rng.IntN(10) {
	case 0:
		return calm(rng, s, calmMixes)
	case 1, 2:
		return themed(rng, s)
	}
	s.Faults, s.Illegible = randomFaults(rng), rng.IntN(12) == 0
	d := draft{rng: rng, types: Mixes[pick(rng, 0, 0, 0, 0, 0, 1, 1, 2, 2, 3, 3, 4)], tasks: pick(rng, 1, 1, 2, 3)}
	// Some schedules keep to one record and to the guard's own writes, since long chains are otherwise rare.
	d.chain = rng.IntN(3) == 0
	if rng.IntN(12) == 0 {
		d.types, d.tasks = Mixes[0], 1
		d.add(StartSaga, 0)
	} else {
		for range pick(rng, 1, 1, 2, 2, 2, 3, 3, 4, 6) {
			d.add(Act, rng.IntN(d.tasks))
			d.interrupt(15)
		}
	}
	d.interrupt(30)
	d.end()
	s.Events = d.events
	return s
}

func randomFaults(rng *rand.Rand) Faults {
	// Each fault is off in half of the schedules, so that no one of them hides what the others lead to.
	f := DrawFaults(func(_ string, most int) int { return rng.IntN(2) * rng.IntN(most+1) })
	f.Decide = pick(rng, 0, 50, 100)
	switch rng.IntN(6) {
	case 0: // much goes to owners, who err, and the systems put them right late
		f.Lose, f.Stall, f.FailLookup, f.Decide, f.Err = 40, 30, 80, 100, 60
	case 1: // the calls get through, and the records are what goes wrong
		f = Faults{RacingEdit: 2 * f.RacingEdit, Lag: f.Lag, Ignore: f.Ignore, Reverse: f.Reverse, Decide: f.Decide, Share: f.Share}
	}
	return f
}

// draft is a list of events that is being drawn.
type draft struct {
	rng    *rand.Rand
	types  []wire.ActionType
	tasks  int
	chain  bool
	events []Event
}

func (d *draft) add(move Move, taskNumber int) {
	rng := d.rng
	event := Event{Pause: pick(rng, Pauses...), Move: move, Task: taskNumber, Of: rng.IntN(12)}
	if move == Act {
		event.Type, event.Mode = pick(rng, d.types...), pick(rng, Modes...)
		event.Flaw = pick(rng, Flaws[event.Mode]...)
		event.DependsOn = pick(rng, nil, nil, []int{}, []int{rng.IntN(12)}, []int{rng.IntN(12), rng.IntN(12)})
		if rng.IntN(8) == 0 {
			event.UndoAfter = []int{rng.IntN(12)}
		}
	}
	if d.chain && move == Act {
		event.Mode, event.Flaw, event.Of = task.Execute, Honest, 0
		if d.types[0] == "stock.create" {
			event.Type = "stock.amend"
		}
		if len(d.events) == 0 && rng.IntN(2) == 0 {
			event.Type = d.types[0]
		}
	}
	d.events = append(d.events, event)
}

func (d *draft) interrupt(percent int) {
	for d.rng.IntN(100) < percent {
		d.add(pick(d.rng, Interruptions...), d.rng.IntN(d.tasks))
	}
}

// end has a batch undo all the tasks, or ends them one by one in any order.
func (d *draft) end() {
	if d.tasks > 1 && d.rng.IntN(3) == 0 {
		d.add(UndoBatch, 0)
	} else {
		for _, n := range d.rng.Perm(d.tasks) {
			if d.rng.IntN(8) > 0 {
				d.add(pick(d.rng, Endings...), n)
			}
		}
	}
	d.interrupt(45)
	if d.rng.IntN(6) == 0 {
		d.add(UndoAll, d.rng.IntN(d.tasks))
	}
}
