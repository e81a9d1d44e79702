package lifecycle_test

import (
	"testing"

	"example.com/guard/internal/evidence"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

func TestAnUndoWaitsForAnUnsettledAction(t *testing.T) {
	s := newFixture(t)
	reservation := s.act(reserve("a"))
	s.undo()
	cancel := s.task.IntentOf(reservation)
	s.expect(cancel, "pending, waiting")

	s.answer(reservation, applied("RES-71", "v18"))
	s.expect(cancel, "pending, read now")
}

func TestAChainCarriesTheVersionOnlyWhileUnbroken(t *testing.T) {
	for name, c := range map[string]struct{ amendedFrom, cancelExpects string }{
		"unbroken":                   {"v18", "v21"},
		"a person edited in between": {"v19", "v18"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newFixture(t)
			reservation := s.act(reserve("a"))
			s.answer(reservation, applied("RES-71", "v18"))
			amendment := s.act(amend("b", "RES-71"))
			s.answer(amendment, applied("RES-71", c.amendedFrom), applied("RES-71", "v20"))

			s.undo()
			cancel := s.task.IntentOf(reservation)
			s.expect(cancel, "pending, waiting")
			s.answer(s.task.IntentOf(amendment), applied("RES-71", "v21"))
			if cancel.Expected.Text != c.cancelExpects {
				t.Errorf("the cancel expects %s, want %s", cancel.Expected.Text, c.cancelExpects)
			}
		})
	}
}

func TestAReviewedUndoDoesNotReleaseWhatAKeptWriteHolds(t *testing.T) {
	s := newFixture(t)
	first, second, third := s.act(reserve("a")), s.act(reserve("b")), s.act(reserve("c"))
	for _, w := range []*task.Write{first, second, third} {
		s.answer(w, applied(wire.ObjectID("RES-"+w.ID), "v1"))
	}
	s.undo(third.ID)
	s.answer(s.task.IntentOf(third), applied("RES-c", "v2"))
	s.decide(s.task.IntentOf(third), handoff.Request{Decision: task.Keep})

	s.undo()
	held := s.task.IntentOf(second)
	s.expect(held, "manual, handoff manual")
	s.answer(held, applied("RES-b", "v1"))
	s.decide(held, handoff.Request{Decision: task.NewIntent, Reviewed: "v1"})
	s.answer(s.task.IntentOf(second), applied("RES-b", "v1"), applied("RES-b", "v2"))
	s.expect(s.task.IntentOf(second), "succeeded")

	s.expect(s.task.IntentOf(first), "manual, handoff manual")
}

// The amendment is to be undone after the reservation, which then stages out to be of the same record.
func TestALateCycleCostsOnlyItsOwnLink(t *testing.T) {
	s := newFixture(t)
	reservation := s.act(reserve("a"))
	r := amend("b", "RES-71")
	r.UndoAfter = []wire.WriteID{"a"}
	amendment := s.act(r)
	r = reserve("c")
	r.UndoAfter = []wire.WriteID{"b"}
	bystander := s.act(r)
	s.answer(reservation, applied("RES-71", "v18"))
	s.answer(amendment, applied("RES-71", "v18"), applied("RES-71", "v19"))
	s.answer(bystander, applied("RES-72", "v1"))

	s.undo()
	s.expect(s.task.IntentOf(amendment), "pending, send now")
	s.expect(s.task.IntentOf(reservation), "pending, waiting")
	s.expect(s.task.IntentOf(bystander), "pending, waiting")
}

func TestAnUpdateWaitsForItsTasksEarlierOneUntilThatIsWithAPerson(t *testing.T) {
	s := newFixture(t)
	first, second := s.act(amend("a", "RES-71")), s.act(amend("b", "RES-71"))
	s.expect(second, "pending")

	s.answer(first, applied("RES-71", "v18"), observation(wire.Unknown))
	for first.Phase != phase.Unresolved {
		s.expect(second, "pending")
		s.wait(first)
		s.answer(first, observation(wire.Unknown))
	}

	s.expect(second, "pending, read now")
}

func TestAnUndoWaitsForAnUnsettledUpdateThatOvertookItsAction(t *testing.T) {
	s := newFixture(t, "\nobjects:", "\ntrust_reported: true\nobjects:")
	slow := s.act(amend("a", "RES-71"))
	r := amend("b", "RES-71")
	r.Mode, r.Report = task.Report, &evidence.Report{Object: "RES-71", Version: "v19", Before: applied("RES-71", "v18").Fields}
	quick := s.act(r)
	s.answer(quick, applied("RES-71", "v19"))
	intent.OrderOf(task.View{Task: s.task, Env: &s.env}) // a preview leaves the order cached
	s.answer(slow, applied("RES-71", "v19"), observation(wire.Unknown))

	s.undo(quick.ID)

	s.expect(s.task.IntentOf(quick), "pending, waiting")
}

func TestAnUndoIsNotPausedBehindAKeptActionThatIsStillBeingSent(t *testing.T) {
	s := newFixture(t)
	first := succeeded(s)
	second := s.act(reserve("b"))
	grants := s.env.Policy.Grants
	s.env.Policy.Grants = nil
	s.undo()
	s.env.Policy.Grants = grants

	s.decide(s.task.IntentOf(first), handoff.Request{Decision: task.Redrive})
	s.decide(s.task.IntentOf(second), handoff.Request{Decision: task.Keep, Remaining: task.Continue})

	s.expect(s.task.IntentOf(first), "pending, waiting")
	if intent.Paused(task.View{Task: s.task, Env: &s.env})[first] {
		t.Error("the undo reads paused, and nothing waits for a person")
	}
	s.answer(second, applied("RES-72", "v1"))
	s.expect(s.task.IntentOf(first), "pending, read now")
}
