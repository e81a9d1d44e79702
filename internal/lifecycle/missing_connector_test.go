package lifecycle_test

import (
	"encoding/json"
	"testing"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/evidence"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/saga/sagafile"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

func succeeded(s *fixture) *task.Write {
	w := s.act(reserve("a"))
	if s.answer(w, applied("RES-71", "v18")); w.Phase == phase.ReadingBack { // under a weak guarantee
		s.answer(w, applied("RES-71", "v18"))
	}
	return w
}

func TestWorkWaitsForAMissingConnectorButNotForEver(t *testing.T) {
	none := &connector.Set{}
	for name, c := range map[string]struct {
		// arrange removes the connectors at some point, and returns the write that is then left with work to do.
		arrange func(*fixture) *task.Write
		// resumed is the write once the connector is back, and overdue once it has stayed away.
		resumed, overdue string
	}{
		"a retry": {func(s *fixture) *task.Write {
			w := s.act(reserve("a"))
			s.reload(none)
			s.answer(w, observation(wire.Retry))
			return w
		}, "pending, send now", "failed"},
		"a read": {func(s *fixture) *task.Write {
			w := s.act(amend("a", "RES-71"))
			s.reload(none)
			s.answer(w, applied("RES-71", "v18"))
			return w
		}, "pending, read now", "failed"},
		"a lookup": {func(s *fixture) *task.Write {
			w := s.act(reserve("a"))
			s.reload(none)
			s.answer(w, observation(wire.Unknown))
			return w
		}, "unknown, lookup now", "unknown, handoff unknown, lookup later"},
		"a slow lookup": {func(s *fixture) *task.Write {
			w := confirmed(s, nil)
			s.reload(none)
			return w
		}, "succeeded, lookup now", "succeeded, lookup later"},
		"a verification": {func(s *fixture) *task.Write {
			r := reserve("a")
			r.Mode, r.Report = task.Report, &evidence.Report{Object: "RES-71", Version: "v18"}
			w := s.act(r)
			s.reload(none)
			s.answer(w, observation(wire.Unknown))
			return w
		}, "succeeded, lookup now", "succeeded"},
		"an undo": {func(s *fixture) *task.Write {
			w := succeeded(s)
			s.reload(none)
			s.undo()
			return s.task.IntentOf(w)
		}, "pending, read now", "manual, handoff manual"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, comesBack := range []bool{true, false} {
				s := newFixture(t)
				w := c.arrange(s)
				token := w.FencingToken

				s.env.Now = w.Due.Add(missingTimeout - time.Second)
				if s.wait(w); w.FencingToken != token {
					t.Fatalf("a replica without the connector made it %s", w.Phase)
				}

				want := c.overdue
				if comesBack {
					want = c.resumed
					s.reload(inventoryWith(t))
				}
				s.env.Now = s.env.Now.Add(time.Second)
				s.wait(w)
				s.expect(w, want)
				if h := s.task.OpenHandoff(w); h != nil && h.Owner != "reservations" {
					t.Errorf("the handoff went to %s", h.Owner)
				}
			}
		})
	}
}

func TestADeferredUndoSaysWhatItWaitsFor(t *testing.T) {
	s := newFixture(t)
	usual, action := s.env.Connectors, succeeded(s)
	s.reload(&connector.Set{})
	s.undo()
	cancel := s.task.IntentOf(action)
	if cancel.Reason != "The connectors no longer define inventory.reserve." {
		t.Errorf("its reason is %q", cancel.Reason)
	}

	s.reload(usual)
	if s.wait(cancel); cancel.Reason != "" {
		t.Errorf("with its connector back, its reason is %q", cancel.Reason)
	}
}

func TestAReplicaThatHasJustStartedDoesNotEndOverdueWork(t *testing.T) {
	s := newFixture(t)
	w := s.act(reserve("a"))
	s.answer(w, observation(wire.Retry))

	s.env.Now = s.env.Now.Add(24 * time.Hour)
	s.reload(&connector.Set{})
	s.wait(w)

	s.expect(w, "pending, try later")
}

func TestAMissingConnectorGivesNoExtraTry(t *testing.T) {
	s := newFixture(t, "attempts: 6", "attempts: 1")
	usual, w := s.env.Connectors, s.act(reserve("a"))
	s.reload(&connector.Set{})
	s.answer(w, observation(wire.Retry))

	s.reload(usual)
	s.wait(w)

	s.expect(w, "failed")
}

func TestADeferredUndoWaitsForAWriteThatIsReportedMeanwhile(t *testing.T) {
	s := newFixture(t)
	usual, action := s.env.Connectors, succeeded(s)
	s.reload(&connector.Set{})
	s.undo()
	s.reload(usual)
	late := reserve("late")
	late.Mode, late.Report = task.Report, &evidence.Report{Object: "RES-72", Version: "v1"}
	s.act(late)

	s.wait(s.task.IntentOf(action))

	s.expect(s.task.IntentOf(action), "pending, waiting")
}

func TestLookupsGoOnWhenAConnectorComesBackAfterTheHandoff(t *testing.T) {
	s := newFixture(t)
	w := s.act(reserve("a"))
	s.answer(w, observation(wire.Unknown))
	s.reload(&connector.Set{})
	s.env.Now = w.Due.Add(missingTimeout)
	s.wait(w)
	s.expect(w, "unknown, handoff unknown, lookup later")

	s.reload(inventoryWith(t))
	s.wait(w)
	s.answer(w, applied("RES-71", "v18"))

	s.expect(w, "succeeded")
}

func TestASagasNextStepWaitsForItsConnector(t *testing.T) {
	for comesBack, want := range map[bool]string{true: "pending, send now", false: "failed"} {
		s := newFixture(t)
		sagas, err := sagafile.Load([]string{"../demo/inventory/reserve-pair.yaml"}, nil, s.env.Connectors)
		if err != nil {
			t.Fatal(err)
		}
		s.change(agent, func(tx *task.Tx) error {
			def, _ := sagas.Get("reserve-pair")
			_, err := lifecycle.StartSaga(tx, "key", def.Name, def, json.RawMessage(`{"first":1,"second":2}`), task.Origin{})
			return err
		})
		wakeAfter := func(d time.Duration) {
			s.env.Now = s.env.Now.Add(d)
			s.change(access.Identity{}, func(tx *task.Tx) error {
				lifecycle.WakeTask(tx)
				return nil
			})
		}

		s.reload(&connector.Set{})
		s.answer(s.task.Actions[0], applied("RES-71", "v18"))
		wakeAfter(missingTimeout - time.Second)
		if len(s.task.Actions) != 1 || s.task.AtRest() || !s.task.Unsettled() || s.task.Due.After(s.env.Now) {
			t.Fatalf("the task has %d actions and is due at %s; it must stay due, and must not look finished", len(s.task.Actions), s.task.Due)
		}

		if comesBack {
			s.reload(inventoryWith(t))
		}
		wakeAfter(time.Second)
		s.expect(s.task.Actions[1], want)
	}
}

func TestAHandoffsReadWaitsForItsConnector(t *testing.T) {
	for _, comesBack := range []bool{true, false} {
		s := newFixture(t)
		usual, action := s.env.Connectors, succeeded(s)
		s.undo()
		cancel := s.task.IntentOf(action)
		s.answer(cancel, applied("RES-71", "v18"))
		s.reload(&connector.Set{})
		s.answer(cancel, observation(wire.Conflict))
		h := s.task.OpenHandoff(cancel)

		if s.env.Now = s.env.Now.Add(missingTimeout); comesBack {
			s.reload(usual)
		}
		s.change(access.Identity{}, func(tx *task.Tx) error {
			lifecycle.WakeHandoff(tx, h.ID)
			return nil
		})

		if reading := s.call(cancel).Kind == task.ReviewCall; reading != comesBack || (h.ReadProblem == "") != comesBack {
			t.Errorf("with the connector back: %t, it is being read: %t. %s", comesBack, reading, h.ReadProblem)
		}
	}
}
