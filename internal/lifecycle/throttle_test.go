package lifecycle_test

import (
	"testing"
	"time"

	"example.com/guard/internal/handoff"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// throttle holds back every try of the write until it settles or the time is up, and returns how long that took.
func (s *fixture) throttle(w *task.Write, limit time.Duration) time.Duration {
	began := s.env.Now
	for w.State().Live() && s.env.Now.Sub(began) < limit {
		s.answer(w, wire.Observation{Outcome: wire.Retry, Throttled: true})
		s.wait(w)
	}
	return s.env.Now.Sub(began)
}

func TestAnUndoThatWaitedForHoursMayStillBeThrottled(t *testing.T) {
	s := newFixture(t)
	first, second := s.act(reserve("a")), s.act(reserve("b"))
	s.answer(first, applied("RES-71", "v1"))
	s.answer(second, applied("RES-72", "v1"))
	s.undo()
	s.answer(s.task.IntentOf(second), applied("RES-72", "v2"))
	paused := s.task.IntentOf(first)
	s.expect(paused, "pending, waiting")

	s.env.Now = s.env.Now.Add(2 * time.Hour)
	s.decide(s.task.IntentOf(second), handoff.Request{Decision: task.Keep, Remaining: task.Continue})
	s.throttle(paused, 50*time.Minute)

	s.answer(paused, applied("RES-71", "v1"), applied("RES-71", "v2"))
	s.expect(paused, "succeeded")
}

func TestThrottlingIsBoundedAndARedriveRenewsTheAllowance(t *testing.T) {
	s := newFixture(t)
	action := s.act(reserve("a"))
	s.answer(action, applied("RES-71", "v1"))
	s.undo()
	cancel := s.task.IntentOf(action)

	for range 2 {
		if lasted := s.throttle(cancel, 24*time.Hour); lasted < time.Hour || lasted > 70*time.Minute {
			t.Errorf("it was throttled for %s, want an hour and its tries", lasted)
		}
		s.expect(cancel, "failed, handoff failed")
		s.decide(cancel, handoff.Request{Decision: task.Redrive})
	}
}

func TestTheGuardsOwnDowntimeIsNotThrottling(t *testing.T) {
	s := newFixture(t)
	w := s.act(reserve("a"))
	s.throttle(w, time.Second)

	s.env.Now = s.env.Now.Add(2 * time.Hour)
	s.throttle(w, 50*time.Minute)

	s.expect(w, "pending, send now")
}
