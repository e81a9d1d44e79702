package simulation_test

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/guard/internal/wire"
	"example.com/guard/test/simulation"
)

// A fixed seed makes every run the same. -rapid.seed, which is parsed later, picks another, and 0 a random one.
func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

// TestPromisesHoldOverGraphsEditsAndFaults builds larger tasks than Random does, always undoes them, and lets rapid
// shrink a failure to the fewest actions, links and faults that show it.
func TestPromisesHoldOverGraphsEditsAndFaults(t *testing.T) {
	t.Parallel()
	s := load(t)
	rapid.Check(t, func(t *rapid.T) {
		types := rapid.SampledFrom(slices.Concat(simulation.Mixes, simulation.ControlledMixes)).Draw(t, "types")
		events := rapid.SliceOfN(actions(types), 1, 10).Draw(t, "graph")
		events = append(events, rapid.SliceOfN(moves(types), 0, 4).Draw(t, "before the undo")...)
		events = append(events, simulation.Event{Move: rapid.SampledFrom([]simulation.Move{simulation.UndoAll, simulation.UndoBatch}).Draw(t, "undo"), Pause: rapid.SampledFrom(simulation.Pauses).Draw(t, "pause")})
		events = append(events, rapid.SliceOfN(moves(types), 0, 4).Draw(t, "during the undo")...)
		schedule := simulation.Schedule{Seed: rapid.Uint64().Draw(t, "seed"), Events: events, Faults: faults().Draw(t, "faults"), Audit: true}
		if violation := s.Run(schedule, simulation.Coverage{}, nil).Violation; violation != nil {
			t.Fatalf("%v\n%s", violation, traceOf(s, schedule))
		}
	})
}

func actions(types []wire.ActionType) *rapid.Generator[simulation.Event] {
	place := rapid.IntRange(0, 15)
	return rapid.Custom(func(t *rapid.T) simulation.Event {
		event := simulation.Event{
			Move: simulation.Act, Pause: rapid.SampledFrom(simulation.Pauses).Draw(t, "pause"), Of: place.Draw(t, "of"), Task: rapid.IntRange(0, 2).Draw(t, "task"),
			Type: rapid.SampledFrom(types).Draw(t, "type"), Mode: rapid.SampledFrom(simulation.Modes).Draw(t, "mode"),
		}
		event.Flaw = rapid.SampledFrom(simulation.Flaws[event.Mode]).Draw(t, "flaw")
		if rapid.Bool().Draw(t, "has depends_on") {
			event.DependsOn = append([]int{}, rapid.SliceOfN(place, 0, 3).Draw(t, "depends_on")...)
		}
		if rapid.IntRange(0, 4).Draw(t, "has undo_after") == 4 {
			event.UndoAfter = rapid.SliceOfN(place, 1, 2).Draw(t, "undo_after")
		}
		return event
	})
}

func moves(types []wire.ActionType) *rapid.Generator[simulation.Event] {
	return rapid.Custom(func(t *rapid.T) simulation.Event {
		move := rapid.SampledFrom(simulation.Interruptions).Draw(t, "move")
		if move == simulation.Act {
			return actions(types).Draw(t, "action")
		}
		return simulation.Event{Move: move, Pause: rapid.SampledFrom(simulation.Pauses).Draw(t, "pause"), Of: rapid.IntRange(0, 15).Draw(t, "of")}
	})
}

func faults() *rapid.Generator[simulation.Faults] {
	return rapid.Custom(func(t *rapid.T) simulation.Faults {
		return simulation.DrawFaults(func(name string, most int) int { return rapid.IntRange(0, most).Draw(t, name) })
	})
}
