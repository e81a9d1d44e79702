package lifecycle_test

import (
	"encoding/json"
	"slices"
	"testing"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// Edits of the inventory connector.
var (
	keylessReserve    = []string{"headers: { Idempotency-Key: \"{{ request.id }}\" }\n      body: { task:", "body: { task:"}
	cancelUsesCurrent = []string{"action: cancel,", `action: cancel, qty: "{{ current.qty }}",`}
	noWindow          = []string{"  dedupe_window: 24h\n", ""}
)

func cancelGuarantee(guarantee string) []string {
	return []string{"cancel:\n        guarantee: version", "cancel:\n        guarantee: " + guarantee}
}

// asFormat1 takes away what a release without contracts did not store.
func (s *fixture) asFormat1(w *task.Write) {
	s.change(access.Identity{}, func(tx *task.Tx) error {
		tx.UpdateWrite(w, func(w *task.Write) {
			if w.Contract = w.Contract.Summary(); w.Phase == phase.AssumedApplied {
				w.Request = nil
			}
			if w.Intent != nil {
				w.Contract.Conditional = w.Contract.Guarantee.Versioned()
			}
		})
		return nil
	})
}

func TestAFenceCoversOnlyARequestThatHadItsKey(t *testing.T) {
	fence := []string{"\nactions:", `  fence:
    request: { method: POST, path: "/fences/{{ request.id }}" }
    outcomes: [{ when: response.status == 200, is: applied }, { when: response.status == 422, is: rejected }]
actions:`}
	for name, c := range map[string]struct {
		sent    []string
		format1 bool
		want    string
	}{
		"it had a fence":       {fence, false, "fence"},
		"it had no key":        {keylessReserve, false, "lookup"},
		"format 1, with a key": {fence, true, "fence"},
		"format 1, no key":     {keylessReserve, true, "handoff"},
	} {
		s := newFixture(t, c.sent...)
		w := s.act(reserve("a"))
		if s.answer(w, observation(wire.Unknown)); c.format1 {
			s.asFormat1(w)
		}
		s.undo()

		s.reload(inventoryWith(t, fence...))
		s.wait(w)

		var got string
		switch call := s.call(w); {
		case w.Phase == phase.Unresolved && w.Due.IsZero():
			got = "handoff"
		case call.Lookup != nil && call.Lookup == call.Operation.Fence:
			got = "fence"
		case call.Lookup != nil:
			got = "lookup"
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %s", name, got, c.want)
		}
	}
}

func TestAnUnconditionalUndoIsNotRepeatedOnceTheConnectorAsksForAVersion(t *testing.T) {
	for _, format1 := range []bool{false, true} {
		for _, body := range [][]string{nil, cancelUsesCurrent} {
			s := newFixture(t, slices.Concat(serverRule, body)...)
			action := succeeded(s)
			s.undo()
			cancel := s.task.IntentOf(action)
			if s.answer(cancel, applied("RES-71", "v18"), observation(wire.Retry)); format1 {
				s.asFormat1(cancel)
			}

			s.reload(inventoryWith(t, body...))
			s.wait(cancel)

			s.expect(cancel, "manual, handoff manual")
		}
	}
}

func TestAResendGoesByTheWindowOfTheRequestThatWasSent(t *testing.T) {
	const resent, notResent = "unknown, send now", "unknown, lookup later"
	for name, c := range map[string]struct {
		sent, now []string
		// stored is what follows with a stored contract, and released for a write of a release that stored none.
		stored, released string
	}{
		"nothing changes":               {nil, nil, resent, resent},
		"a key and a window are gained": {keylessReserve, nil, notResent, "unknown, handoff unknown"},
		"a window is gained":            {noWindow, nil, notResent, resent},
		"the window is dropped":         {nil, noWindow, notResent, notResent},
	} {
		t.Run(name, func(t *testing.T) {
			for hasContract, want := range map[bool]string{true: c.stored, false: c.released} {
				s := newFixture(t, c.sent...)
				w := s.act(reserve("a"))
				s.answer(w, observation(wire.Unknown))
				if !hasContract {
					s.asFormat1(w)
				}

				s.reload(inventoryWith(t, c.now...))
				if s.wait(w); w.Phase == phase.LookingUp {
					s.answer(w, observation(wire.Absent))
				}

				s.expect(w, want)
			}
		})
	}
}

func TestWithdrawingAGuaranteeStopsRetriesAndResends(t *testing.T) {
	for name, c := range map[string]struct {
		first wire.Outcome
		want  string
	}{"a retry": {wire.Retry, "manual, handoff manual"}, "a resend": {wire.Unknown, "unknown, lookup later"}} {
		t.Run(name, func(t *testing.T) {
			s := newFixture(t)
			action := succeeded(s)
			s.undo()
			cancel := s.task.IntentOf(action)
			s.answer(cancel, applied("RES-71", "v18"), observation(c.first))

			s.reload(inventoryWith(t, cancelGuarantee("none")...))
			if s.wait(cancel); c.first == wire.Unknown {
				s.answer(cancel, observation(wire.Absent))
			}

			s.expect(cancel, c.want)
			if len(cancel.Attempts) != 1 || cancel.Contract.Guarantee != connector.GuaranteeVersion {
				t.Errorf("it has %d attempts under guarantee %s, want the one that it was sent with", len(cancel.Attempts), cancel.Contract.Guarantee)
			}
		})
	}
}

func TestAnUndoIsSentAndRecordedUnderOneVersionOfItsConnector(t *testing.T) {
	s := newFixture(t)
	action := succeeded(s)
	s.undo()
	cancel := s.task.IntentOf(action)

	s.reload(inventoryWith(t, cancelGuarantee("coarse\n        accept_risk: Edits are rare.")...))
	s.answer(cancel, applied("RES-71", "v18"))

	s.expect(cancel, "pending, send now")
	if c := cancel.Contract; c.Guarantee != connector.GuaranteeCoarse || c.AcceptedRisk == "" {
		t.Errorf("its receipt would claim %s, with the risk %q", c.Guarantee, c.AcceptedRisk)
	}
}

func TestAnUndoThatBecomesOwnerOnlyIsNotSentForAnAgent(t *testing.T) {
	s := newFixture(t)
	action := succeeded(s)
	s.undo()

	s.reload(inventoryWith(t, cancelGuarantee("version\n        owner_only: true")...))
	s.answer(s.task.IntentOf(action), applied("RES-71", "v18"))

	s.expect(s.task.IntentOf(action), "manual, handoff manual")
}

func TestAnUndoOfAnEarlierReleaseThatUsesItsReadGoesOn(t *testing.T) {
	for name, c := range map[string]struct {
		qty   string
		first wire.Outcome
		want  string
	}{
		"the evidence renders it again":   {"2", wire.Unknown, "unknown, send now"},
		"it does not, so it is looked up": {"3", wire.Unknown, "unknown, lookup later"},
		"a retry is no resend":            {"3", wire.Retry, "pending, read now"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newFixture(t, slices.Concat(cancelGuarantee("server_rule"), cancelUsesCurrent)...)
			action := succeeded(s)
			s.undo()
			cancel, record := s.task.IntentOf(action), applied("RES-71", "v18")
			record.Fields["qty"] = json.RawMessage(c.qty)
			s.answer(cancel, record, observation(c.first))
			s.asFormat1(cancel)

			if s.wait(cancel); cancel.Phase == phase.LookingUp {
				s.answer(cancel, observation(wire.Absent))
			}

			s.expect(cancel, c.want)
		})
	}
}
