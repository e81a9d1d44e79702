package simulation

import (
	"math/rand/v2"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// theme is a few honest actions in quick succession, under the faults that matter most to them. Free draws rarely
// bring such things together.
type theme struct {
	types  []wire.ActionType
	faults Faults
}

var themes = []theme{
	// An undo is lost, and its lookup lags.
	{[]wire.ActionType{"books.amend"}, Faults{Lose: 40, Lag: 90}},
	// Updates follow each other faster than reads catch up, and no exact version stops them.
	{[]wire.ActionType{"wiki.amend", "wiki.amend", "desk.amend"}, Faults{Lag: 70, Decide: 100}},
	// Records are amended and then deleted.
	{[]wire.ActionType{"erp.amend", "erp.remove"}, Faults{Lose: 20, Decide: 100}},
	{[]wire.ActionType{"books.tag", "books.remove"}, Faults{Lag: 50, RacingEdit: 20, Decide: 50}},
	// An undo that passes over an edit, or falls short, comes before one that needs the record as it was.
	{[]wire.ActionType{"books.amend", "books.tag"}, Faults{RacingEdit: 30, Ignore: 30, Decide: 100}},
	// Systems take back or ignore what they have confirmed.
	{[]wire.ActionType{"bank.create", "erp.create"}, Faults{Lag: 50, Ignore: 40, Reverse: 60}},
	// Owners guess which record a create made.
	{[]wire.ActionType{"crm.create"}, Faults{Lose: 40, FailLookup: 100, Decide: 100, Err: 100}},
	// Connectors change while writes are unknown or wait for another try.
	{[]wire.ActionType{"crm.create", "stock.create"}, Faults{Refuse: 30, Lose: 40, Delay: 20, Reconfigure: 20}},
}

func themed(rng *rand.Rand, s Schedule) Schedule {
	chosen := pick(rng, themes...)
	d := draft{rng: rng, types: chosen.types, tasks: pick(rng, 1, 1, 2)}
	for range 1 + rng.IntN(3) {
		d.add(Act, rng.IntN(d.tasks))
	}
	d.end()
	for i := range d.events {
		event := &d.events[i]
		event.Pause, event.Mode, event.Flaw, event.UndoAfter = pick(rng, Pauses[:3]...), task.Execute, Honest, nil
	}
	s.Events, s.Faults = d.events, chosen.faults
	return s
}
