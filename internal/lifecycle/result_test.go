package lifecycle_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

var rechecked = slices.Concat(serverRuleWithoutLookup, []string{"lookup: null\n        require", "lookup: null\n        ensure: current.state == 'cancelled'\n        recheck: 1h\n        require"})

func recheckFindsReversal(s *fixture, cancel *task.Write) {
	s.Helper()
	s.wait(cancel)
	check := s.call(cancel)
	if check.Kind != task.CheckCall {
		s.Fatalf("it is %s, and nothing rechecks it", cancel.Phase)
	}
	s.change(access.Identity{}, func(tx *task.Tx) error {
		lifecycle.Observe(tx, check, lifecycle.Result{Read: applied("RES-71", "v21")})
		return nil
	})
}

func TestARecheckThatAnOutageDelaysPastItsWindowIsStillMade(t *testing.T) {
	s := newFixture(t, rechecked...)
	action := succeeded(s)
	s.undo()
	cancel := s.task.IntentOf(action)
	s.answer(cancel, applied("RES-71", "v18"), withState(applied("RES-71", "v19"), "cancelled"))
	s.env.Outage = func(*connector.System) *task.Outage { return &task.Outage{} }
	for end := cancel.WatchUntil.Add(time.Hour); s.env.Now.Before(end) && !cancel.Due.IsZero(); {
		s.wait(cancel)
	}

	s.env.Outage = func(*connector.System) *task.Outage { return nil }
	recheckFindsReversal(s, cancel)

	s.expect(cancel, "incomplete, handoff incomplete")
}

func TestAnUndoThatTurnsOutToHaveAppliedIsRechecked(t *testing.T) {
	for name, meanwhile := range map[string]func(*fixture, *task.Write){
		"its handoff is open":   func(*fixture, *task.Write) {},
		"its handoff is closed": func(s *fixture, w *task.Write) { s.decide(w, handoff.Request{Decision: task.Keep}) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newFixture(t, rechecked...)
			cancel := lostUndo(s)
			lost := s.calls[slices.IndexFunc(s.calls, func(c task.Call) bool { return c.Write == cancel.ID && c.Kind == task.SendCall })]
			s.answer(cancel, applied("RES-71", "v19"), applied("RES-71", "v19"))
			s.decide(cancel, handoff.Request{Decision: task.ConfirmNotApplied})
			s.finish(lost, withState(applied("RES-71", "v20"), "cancelled"))
			s.answer(cancel, withState(applied("RES-71", "v20"), "cancelled"))
			meanwhile(s, cancel)

			recheckFindsReversal(s, cancel)

			s.expect(cancel, "incomplete, handoff incomplete")
		})
	}
}

var (
	amendReadsBack = []string{"    scope: [qty]\n", "    scope: [qty]\n    read_back: true\n"}
	noContent      = wire.Observation{Outcome: wire.Applied, Object: "RES-71"}
)

func TestAReadBackWithALowerCountThanTheWriteReplacedIsRepeated(t *testing.T) {
	s := newFixture(t, amendReadsBack...)
	amendment := s.act(amend("a", "RES-71"))
	old, fresh := applied("RES-71", "v1"), applied("RES-71", "v6")
	old.Fields["qty"], fresh.Fields["qty"] = json.RawMessage(`3`), json.RawMessage(`3`) // it had the same values once before
	s.answer(amendment, applied("RES-71", "v5"), noContent, old)

	s.wait(amendment)
	s.answer(amendment, fresh)

	if got := amendment.Evidence.Version.Text; got != "v6" {
		t.Errorf("the evidence has version %s, want v6", got)
	}
}

func TestAReadBackDoesNotWaitForSomebodyElseToStoreWhatTheSystemIgnored(t *testing.T) {
	s := newFixture(t, amendReadsBack...)
	amendment := s.act(amend("a", "RES-71"))

	s.answer(amendment, applied("RES-71", "v5"), noContent, applied("RES-71", "v6")) // qty is still 2

	s.expect(amendment, "succeeded")
	if e := amendment.Evidence; !e.Version.IsZero() || !slices.Contains(e.Footprint.Differs, "qty") {
		t.Errorf("the evidence has version %q and differs in %v, want none and qty", e.Version.Text, e.Footprint.Differs)
	}
}

func TestALookupWithALowerCountThanTheUndoExpectsConfirmsNothing(t *testing.T) {
	s := newFixture(t, "        restores: true\n", `        restores: true
        lookup:
          returns: current
          request: { method: GET, path: "/teaching/reservations/{{ object }}" }
          outcomes: [{ when: response.status == 200, is: applied }]
          result: { object: response.body.id, version: response.headers.etag, fields: response.body }
          matches: result.fields.qty == forward.before.qty
`)
	amendment, amended := s.act(amend("a", "RES-71")), applied("RES-71", "v6")
	amended.Fields["qty"] = json.RawMessage(`3`)
	s.answer(amendment, applied("RES-71", "v5"), amended)
	s.env.Now = s.env.Now.Add(time.Minute)
	s.undo()
	restore := s.task.IntentOf(amendment)
	s.answer(restore, observation(wire.Unknown))
	s.wait(restore)
	old := applied("RES-71", "")
	old.Current, old.CurrentVersion = true, wire.Version{Text: "v1"}

	s.answer(restore, old)

	s.expect(restore, "unknown, send now")
}
