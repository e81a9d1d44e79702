package lifecycle_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/evidence"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// confirmed returns a reservation that stayed unknown until an owner said that it was applied.
func confirmed(s *fixture, report *evidence.Report) *task.Write {
	w := s.act(reserve("a"))
	s.answer(w, wire.Observation{Outcome: wire.Unknown})
	windowEnds(s, w)
	s.answer(w, wire.Observation{Outcome: wire.Absent})
	s.decide(w, handoff.Request{Decision: task.ConfirmApplied, Evidence: report})
	return w
}

func (s *fixture) expectTask(want task.TaskState) {
	s.Helper()
	if s.task.State != want {
		s.Fatalf("the task is %s, want %s", s.task.State, want)
	}
}

func TestAnActionHandledOutsideConcludesThoughItsUndoWasSkipped(t *testing.T) {
	s := newFixture(t)
	w := confirmed(s, nil)
	s.undo()
	s.wait(w)
	s.answer(w, wire.Observation{Outcome: wire.Rejected})
	s.expect(w, "failed, handoff failed")
	s.expect(s.task.IntentOf(w), "skipped")

	s.decide(w, handoff.Request{Decision: task.HandledOutside})
	s.expectTask(task.TaskResolved)
}

func TestAHandoffFollowsNewEvidence(t *testing.T) {
	s := newFixture(t)
	w := confirmed(s, &evidence.Report{Object: "RES-17"})
	s.undo()
	s.expect(s.task.IntentOf(w), "manual, handoff manual")

	s.wait(w)
	s.answer(w, applied("RES-71", "v18"))
	for _, h := range s.task.OpenHandoffs() {
		if h.Object != "RES-71" {
			t.Errorf("the owner is shown %s, and an undo would go to RES-71", h.Object)
		}
	}
	if s.task.State.Concluded() {
		t.Errorf("the task is %s while RES-71 stands", s.task.State)
	}
}

func TestTheSystemNamingAnotherObjectReopensTheTask(t *testing.T) {
	s := newFixture(t)
	w := confirmed(s, &evidence.Report{Object: "RES-17", Version: "v1"})
	s.undo()
	s.answer(s.task.IntentOf(w), applied("RES-17", "v1"), applied("RES-17", "v2"))
	s.expectTask(task.TaskCompensated)

	s.wait(w)
	s.answer(w, applied("RES-71", "v18"))
	s.expectTask(task.TaskPartial)
	s.decide(w, handoff.Request{Decision: task.Keep})
	s.expectTask(task.TaskResolved)
}

func TestAnUndoThatTookEffectIsNeverSkipped(t *testing.T) {
	s := newFixture(t)
	w := confirmed(s, &evidence.Report{Object: "RES-17", Version: "v1"})
	s.undo()
	cancel := s.task.IntentOf(w)
	s.answer(cancel, applied("RES-17", "v1"), wire.Observation{Outcome: wire.Unknown})
	windowEnds(s, cancel)
	s.answer(cancel, wire.Observation{Outcome: wire.Unknown})
	s.expect(cancel, "unknown, handoff unknown, lookup later")
	s.wait(w)
	s.answer(w, wire.Observation{Outcome: wire.Rejected})

	s.wait(cancel)
	s.answer(cancel, applied("RES-17", "v2"))
	s.expect(cancel, "succeeded")
	s.expect(w, "failed, handoff failed")
}

func TestAMisaimedUndoReleasesNothing(t *testing.T) {
	s := newFixture(t)
	earlier := s.act(reserve("earlier"))
	s.answer(earlier, applied("RES-70", "v1"))
	w := confirmed(s, &evidence.Report{Object: "RES-17", Version: "v1"})
	s.undo()
	cancel := s.task.IntentOf(w)
	s.answer(cancel, applied("RES-17", "v1"))
	s.wait(w)
	s.answer(w, applied("RES-71", "v18"))

	s.answer(cancel, applied("RES-17", "v2"))
	s.expect(s.task.IntentOf(earlier), "pending, waiting")
	s.decide(w, handoff.Request{Decision: task.Keep, Remaining: task.Continue})
	s.expect(s.task.IntentOf(earlier), "pending, read now")
}

// refutedUndo returns an undo that an owner confirmed as applied, and that a slow lookup then found refused.
func refutedUndo(s *fixture, format1 bool) *task.Write {
	action := succeeded(s)
	s.undo()
	cancel := s.task.IntentOf(action)
	s.answer(cancel, applied("RES-71", "v18"), observation(wire.Unknown))
	windowEnds(s, cancel)
	s.answer(cancel, observation(wire.Absent))
	if s.decide(cancel, handoff.Request{Decision: task.ConfirmApplied}); format1 {
		s.asFormat1(cancel)
	}
	s.wait(cancel)
	s.answer(cancel, observation(wire.Rejected))
	s.expect(cancel, "failed, handoff manual")
	return cancel
}

func TestARefutedUndoCanBeRedriven(t *testing.T) {
	s := newFixture(t)
	cancel := refutedUndo(s, false)

	s.decide(cancel, handoff.Request{Decision: task.Redrive})
	s.answer(cancel, applied("RES-71", "v18"))

	s.expect(cancel, "pending, send now")
}

func TestARedriveWithoutTheRequestGoesBackToItsOwner(t *testing.T) {
	s := newFixture(t)
	cancel := refutedUndo(s, true)

	s.decide(cancel, handoff.Request{Decision: task.Redrive})

	s.expect(cancel, "failed, handoff failed")
}

func TestANewIntentClosesTheHandoffOfARefutedOne(t *testing.T) {
	s := newFixture(t)
	first := refutedUndo(s, false)

	s.undo()
	s.answer(s.task.IntentOf(s.task.ActionOf(first)), applied("RES-71", "v18"), applied("RES-71", "v19"))

	s.expect(first, "failed")
	s.expectTask(task.TaskCompensated)
}

func TestAnOwnersUndoConflictsWithAnEditThatTheyDidNotSee(t *testing.T) {
	for name, c := range map[string]struct {
		edits []string
		named string
	}{
		"the request carries the version": {nil, "v19"},
		"the guard compares it":           {serverRule, "v19"},
		"the owner does not name it":      {serverRule, ""},
	} {
		for now, want := range map[string]string{"v19": "pending, send now", "v20": "conflict, handoff conflict"} {
			t.Run(name+" at "+now, func(t *testing.T) {
				s := newFixture(t, c.edits...)
				action := succeeded(s)
				s.undo()
				first := s.task.IntentOf(action)
				s.answer(first, applied("RES-71", "v19"))

				s.decide(first, handoff.Request{Decision: task.NewIntent, Reviewed: c.named})
				s.answer(s.task.IntentOf(action), applied("RES-71", now))

				s.expect(s.task.IntentOf(action), want)
			})
		}
	}
}

func TestAnOwnersUndoNeedsWhatTheyReviewedToHaveBeenShown(t *testing.T) {
	for want, c := range map[string]struct {
		shown wire.Observation
		named string
	}{"shows no record": {observation(wire.Retry), ""}, "does not show version v19": {applied("RES-71", ""), "v19"}} {
		s := newFixture(t, serverRule...)
		action := succeeded(s)
		s.undo()
		first := s.task.IntentOf(action)
		s.answer(first, observation(wire.Denied), c.shown) // the undo's read, and then the handoff's

		env := s.env
		env.Actor = owner
		err := handoff.Decide(task.Begin(s.task, &env), s.task.OpenHandoff(first), handoff.Request{Decision: task.NewIntent, Input: delivery.NoInput, Reviewed: c.named})

		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}

func TestAnOwnersUndoIsNotRetriedOnceNothingComparesItsVersion(t *testing.T) {
	s := newFixture(t, serverRule...)
	action := succeeded(s)
	s.undo()
	s.answer(s.task.IntentOf(action), applied("RES-71", "v19"))
	s.decide(s.task.IntentOf(action), handoff.Request{Decision: task.NewIntent, Reviewed: "v19"})
	reviewed := s.task.IntentOf(action)
	s.answer(reviewed, applied("RES-71", "v19"), observation(wire.Retry))

	s.reload(inventoryWith(t, slices.Concat(serverRule, noRequire)...))
	s.wait(reviewed)

	s.expect(reviewed, "manual, handoff manual")
}
