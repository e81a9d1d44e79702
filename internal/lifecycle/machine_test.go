package lifecycle_test

import (
	"testing"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// happening is something that befalls a write.
type happening func(*scene, *task.Write)

func hears(outcome wire.Outcome) happening {
	return func(s *scene, w *task.Write) { s.answer(w, observation(outcome)) }
}

// hearsLate is the first send's worker coming back.
func hearsLate(outcome wire.Outcome) happening {
	return func(s *scene, _ *task.Write) { s.finish(s.calls[0], observation(outcome)) }
}

func observation(outcome wire.Outcome) wire.Observation {
	if outcome == wire.Applied {
		return applied("RES-71", "v18")
	}
	return wire.Observation{Outcome: outcome}
}

func decides(d task.Decision) happening {
	return func(s *scene, w *task.Write) { s.decide(w, handoff.Request{Decision: d}) }
}

func timePasses(s *scene, w *task.Write) { s.wait(w) }

func windowEnds(s *scene, w *task.Write) {
	s.env.Now = s.env.Now.Add(24 * time.Hour)
	s.wait(w)
}

func taskIsUndone(s *scene, _ *task.Write) { s.undo() }

func suspended(then happening) happening {
	return func(s *scene, w *task.Write) {
		s.env.Policy.Suspensions = []access.Suspension{{Subject: agent.Subject}}
		then(s, w)
	}
}

func staleCredential(s *scene, w *task.Write) {
	s.answer(w, wire.Observation{Outcome: wire.Denied, StaleCredential: true})
}

// Each scenario begins with a reservation whose first send has left.
func TestWhatFollowsEachObservation(t *testing.T) {
	type turn struct {
		when happening
		then string
	}
	silence := []turn{{hears(wire.Unknown), "unknown, lookup later"}, {timePasses, "unknown, lookup now"}}
	stuck := []turn{silence[0], {windowEnds, "unknown, lookup now"}, {hears(wire.Absent), "unknown, handoff unknown, lookup later"}}
	after := func(start []turn, more ...turn) []turn { return append(start[:len(start):len(start)], more...) }

	for name, turns := range map[string][]turn{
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

		"a lookup finds it":             after(silence, turn{hears(wire.Applied), "succeeded"}),
		"a lookup finds it refused":     after(silence, turn{hears(wire.Rejected), "failed"}),
		"a lookup's 403 proves nothing": after(silence, turn{hears(wire.Denied), "unknown, lookup later"}),
		"a resend's 412 may be our own success": after(silence,
			turn{hears(wire.Absent), "unknown, send now"},
			turn{hears(wire.Conflict), "unknown, lookup later"}),
		"a revoked grant stops the resend and ends nothing": after(silence,
			turn{suspended(hears(wire.Absent)), "unknown, lookup later"}),
		"a write whose task is being undone is not resent": after(silence,
			turn{taskIsUndone, "unknown"},
			turn{hears(wire.Absent), "unknown, lookup later"}),

		"a slow lookup closes the handoff": after(stuck,
			turn{timePasses, "unknown, handoff unknown, lookup now"},
			turn{hears(wire.Applied), "succeeded"}),
		"a redrive does not reopen the window": after(stuck,
			turn{decides(task.Redrive), "unknown, lookup now"},
			turn{hears(wire.Absent), "unknown, handoff unknown, lookup later"}),
		"the system overrules an owner": after(stuck,
			turn{decides(task.ConfirmNotApplied), "failed, lookup later"},
			turn{hearsLate(wire.Applied), "succeeded, handoff manual"}),
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			w := s.act(reserve("a"))
			s.expect(w, "pending, send now")
			for _, turn := range turns {
				turn.when(s, w)
				s.expect(w, turn.then)
			}
		})
	}
}
