package lifecycle_test

import (
	"slices"
	"testing"

	"example.com/guard/internal/handoff"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

var serverRuleWithoutLookup = slices.Concat(cancelGuarantee("server_rule\n        accept_risk: Losses are rare.\n        lookup: null"), unconditionalCancel)

// lostUndo returns an undo whose first send got no answer, at the point where a resend is next.
func lostUndo(s *fixture) *task.Write {
	action := succeeded(s)
	s.undo()
	cancel := s.task.IntentOf(action)
	s.answer(cancel, applied("RES-71", "v18"), observation(wire.Unknown))
	if s.wait(cancel); cancel.Phase == phase.LookingUp {
		s.answer(cancel, observation(wire.Absent))
	}
	return cancel
}

func TestAResendWithoutAVersionReadsTheRecordAgain(t *testing.T) {
	const resent, later, handedOff = "unknown, send now", "unknown, lookup later", "unknown, handoff unknown"
	for name, c := range map[string]struct {
		record              wire.Observation
		withLookup, without string
	}{
		"untouched":       {applied("RES-71", "v18"), resent, resent},
		"edited":          {applied("RES-71", "v19"), later, handedOff},
		"no longer meets": {withState(applied("RES-71", "v18"), "shipped"), later, handedOff},
		"unevaluable":     {withState(applied("RES-71", "v18"), ""), later, handedOff},
		"no version":      {applied("RES-71", ""), later, handedOff},
		"deleted":         {observation(wire.Absent), later, handedOff},
		"denied":          {observation(wire.Denied), later, handedOff},
		"no answer":       {observation(wire.Retry), later, later},
	} {
		t.Run(name, func(t *testing.T) {
			for i, edits := range [][]string{serverRule, serverRuleWithoutLookup} {
				s := newFixture(t, edits...)
				cancel := lostUndo(s)
				s.expect(cancel, "unknown, read now")

				s.answer(cancel, c.record)

				s.expect(cancel, []string{c.withLookup, c.without}[i])
			}
		})
	}
}

func TestAResendWithAVersionNeedsNoRead(t *testing.T) {
	s := newFixture(t)
	s.expect(lostUndo(s), "unknown, send now")
}

func TestALookupSettlesAnUndoWhoseOwnSendChangedTheRecord(t *testing.T) {
	s := newFixture(t, serverRule...)
	cancel := lostUndo(s)
	cancelled := withState(applied("RES-71", "v19"), "cancelled")
	s.answer(cancel, cancelled)

	s.wait(cancel)
	s.answer(cancel, cancelled)

	s.expect(cancel, "succeeded")
}

func TestRereadsEndInAHandoff(t *testing.T) {
	for name, reread := range map[string]func(*fixture, *task.Write){
		"edited": func(s *fixture, w *task.Write) { s.answer(w, applied("RES-71", "v19")) },
		"lost":   (*fixture).wait,
	} {
		t.Run(name, func(t *testing.T) {
			for _, edits := range [][]string{serverRule, serverRuleWithoutLookup} {
				s := newFixture(t, edits...)
				cancel := lostUndo(s)
				for i := 0; i < 50 && cancel.Phase != phase.Unresolved; i++ {
					switch cancel.Phase {
					case phase.Rereading:
						reread(s, cancel)
					case phase.LookingUp:
						s.answer(cancel, observation(wire.Absent))
					default:
						s.wait(cancel)
					}
				}
				if cancel.Phase != phase.Unresolved || len(cancel.Attempts) != 1 {
					t.Errorf("it is %s after %d sends", cancel.Phase, len(cancel.Attempts))
				}
			}
		})
	}
}

func TestAResendIsCheckedAgainAfterItsRead(t *testing.T) {
	s := newFixture(t, serverRule...)
	cancel := lostUndo(s)

	s.env.Policy.Grants = nil
	s.answer(cancel, applied("RES-71", "v18"))

	s.expect(cancel, "unknown, lookup later")
}

func TestAVersionThatTheGuardWouldCompareMustBeThere(t *testing.T) {
	noResultVersion := []string{"    version: response.headers.etag\n    fields: response.body\n  lookup", "    fields: response.body\n  lookup", "      version: response.body.etag\n", ""}
	for name, c := range map[string]struct {
		edits               []string
		written, read, want string
	}{
		"the evidence lacks it":      {nil, "", "v19", "manual, handoff manual"},
		"the read lacks it":          {nil, "v18", "", "manual, handoff manual"},
		"the action never gives one": {noResultVersion, "", "v19", "pending, send now"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newFixture(t, slices.Concat(serverRule, c.edits)...)
			action := s.act(reserve("a"))
			s.answer(action, applied("RES-71", c.written))

			s.undo()
			cancel := s.task.IntentOf(action)
			if cancel.Phase == phase.Reading {
				s.answer(cancel, applied("RES-71", c.read))
			}

			s.expect(cancel, c.want)
		})
	}
}

func TestASecondUndoIsNotResentOnceTheFirstTurnsOutToHaveApplied(t *testing.T) {
	s := newFixture(t, serverRuleWithoutLookup...)
	first := lostUndo(s)
	lost := s.calls[slices.IndexFunc(s.calls, func(c task.Call) bool { return c.Write == first.ID && c.Kind == task.SendCall })]
	s.answer(first, applied("RES-71", "v19"), applied("RES-71", "v19"))
	s.decide(first, handoff.Request{Decision: task.ConfirmNotApplied})
	s.answer(first, applied("RES-71", "v19"))
	s.decide(first, handoff.Request{Decision: task.NewIntent})
	second := s.task.IntentOf(s.task.ActionOf(first))
	s.answer(second, applied("RES-71", "v19"), observation(wire.Unknown))

	s.finish(lost, applied("RES-71", "v20"))
	s.wait(second)

	s.expect(second, "unknown, handoff unknown")
}
