package lifecycle_test

import (
	"testing"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// occurrence is something that happens to a write.
type occurrence func(*fixture, *task.Write)

func hears(outcome wire.Outcome) occurrence {
	return func(s *fixture, w *task.Write) { s.answer(w, observation(outcome)) }
}

// hearsLate is the first send's worker coming back.
func hearsLate(outcome wire.Outcome) occurrence {
	return func(s *fixture, _ *task.Write) { s.finish(s.calls[0], observation(outcome)) }
}

func observation(outcome wire.Outcome) wire.Observation {
	if outcome == wire.Applied {
		return applied("RES-71", "v18")
	}
	return wire.Observation{Outcome: outcome}
}

func decides(d task.Decision) occurrence {
	return func(s *fixture, w *task.Write) { s.decide(w, handoff.Request{Decision: d}) }
}

func timePasses(s *fixture, w *task.Write) { s.wait(w) }

func windowEnds(s *fixture, w *task.Write) {
	s.env.Now = s.env.Now.Add(24 * time.Hour)
	s.wait(w)
}

func taskIsUndone(s *fixture, _ *task.Write) { s.undo() }

func suspended(then occurrence) occurrence {
	return func(s *fixture, w *task.Write) {
		s.env.Policy.Suspensions = []access.Suspension{{Subject: agent.Subject}}
		then(s, w)
	}
}

func staleCredential(s *fixture, w *task.Write) {
	s.answer(w, wire.Observation{Outcome: wire.Denied, StaleCredential: true})
}

// Each scenario begins with a reservation whose first send has left.
func TestWhatFollowsEachObservation(t *testing.T) {
	type stage struct {
		when occurrence
		then string
	}
	silence := []stage{{hears(wire.Unknown), "unknown, lookup later"}, {timePasses, "unknown, lookup now"}}
	unresolved := []stage{silence[0], {windowEnds, "unknown, lookup now"}, {hears(wire.Absent), "unknown, handoff unknown, lookup later"}}
	after := func(start []stage, more ...stage) []stage { return append(start[:len(start):len(start)], more...) }

	for name, stages := range map[string][]stage{
		"applied":  {{hears(wire.Applied), "succeeded"}},
		"conflict": {{hears(wire.Conflict), "conflict"}},
		"rejected": {{hears(wire.Rejected), "failed"}},
		"denied":   {{hears(wire.Denied), "denied"}},

		"surely not applied is tried again": {
			{hears(wire.Retry), "pending, try later"},
			{timePasses, "pending, send now"},
		},
		"permission is checked before each try": {
			{hears(wire.Retry), "pending, try later"},
			{suspended(timePasses), "denied"},
		},
		"a credential is renewed once": {
			{staleCredential, "pending, send now"},
			{staleCredential, "denied"},
		},
		"a lease that runs out is unknown, and its worker settles nothing": {
			{timePasses, "unknown, lookup later"},
			{hearsLate(wire.Rejected), "unknown, lookup later"},
		},
		"a late applied settles it": {
			{timePasses, "unknown, lookup later"},
			{hearsLate(wire.Applied), "succeeded"},
		},

		"a lookup finds it":             after(silence, stage{hears(wire.Applied), "succeeded"}),
		"a lookup finds it refused":     after(silence, stage{hears(wire.Rejected), "failed"}),
		"a lookup's 403 proves nothing": after(silence, stage{hears(wire.Denied), "unknown, lookup later"}),
		"a resend's 412 may be our own success": after(silence,
			stage{hears(wire.Absent), "unknown, send now"},
			stage{hears(wire.Conflict), "unknown, lookup later"}),
		"a revoked grant stops the resend and ends nothing": after(silence,
			stage{suspended(hears(wire.Absent)), "unknown, lookup later"}),
		"a write whose task is being undone is not resent": after(silence,
			stage{taskIsUndone, "unknown"},
			stage{hears(wire.Absent), "unknown, lookup later"}),

		"a slow lookup closes the handoff": after(unresolved,
			stage{timePasses, "unknown, handoff unknown, lookup now"},
			stage{hears(wire.Applied), "succeeded"}),
		"a redrive does not reopen the window": after(unresolved,
			stage{decides(task.Redrive), "unknown, lookup now"},
			stage{hears(wire.Absent), "unknown, handoff unknown, lookup later"}),
		"the system overrules an owner": after(unresolved,
			stage{decides(task.ConfirmNotApplied), "failed, lookup later"},
			stage{hearsLate(wire.Applied), "succeeded, handoff manual"}),
	} {
		t.Run(name, func(t *testing.T) {
			s := newFixture(t)
			w := s.act(reserve("a"))
			s.expect(w, "pending, send now")
			for _, stage := range stages {
				stage.when(s, w)
				s.expect(w, stage.then)
			}
		})
	}
}
