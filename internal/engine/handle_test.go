package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/guard/internal/access"
	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/evidence"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

func TestARuleRunsAgainOnAStaleTask(t *testing.T) {
	f := newFixture(t)
	first, second := f.replica(t), f.replica(t)
	must(t, first.change("T", announce("a")))
	must(t, second.change("T", announce("b")))
	runs := 0

	must(t, first.change("T", counted(&runs, func(tx *task.Tx) error { return reserve(wire.WriteID(fmt.Sprint("run-", runs)))(tx) })))

	first.finishCalls()
	wantActions(t, actionsOf(f.stored("T")), "a", "b", "run-2")
	wantActions(t, first.view("T"), "a", "b", "run-2")
	f.wantSends("run-2")
	if events := f.column(`SELECT body::text FROM events WHERE body::text LIKE '%run-1%'`); len(events) > 0 {
		t.Errorf("the first run left events: %s", events)
	}
}

func TestARuleRunsAgainOnAStalePolicy(t *testing.T) {
	f := newFixture(t)
	r := f.replica(t)
	must(t, r.change("T", announce("a")))
	f.grant(access.Read)
	var permitted []bool

	err := r.change("T", func(tx *task.Tx) error {
		permitted = append(permitted, tx.May(access.Act, "inventory"))
		return reserve("b")(tx)
	})

	if err == nil || !slices.Equal(permitted, []bool{true, false}) {
		t.Errorf("got %v after runs that were permitted %v, want the second run's refusal", err, permitted)
	}
	r.finishCalls()
	wantActions(t, r.view("T"), "a")
	f.wantSends()
}

func TestARuleThatStopsHalfWayChangesNothing(t *testing.T) {
	for name, stop := range map[string]func() error{
		"error": func() error { return errors.New("half-way") },
		"panic": func() error { panic("half-way") },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			r := f.replica(t)
			r.open("T") // keeps the task in the cache
			must(t, r.change("T", announce("a")))

			err := r.change("T", func(tx *task.Tx) error {
				must(t, reserve("b")(tx))
				tx.UpdateWrite(tx.Task.Writes["a"], func(w *task.Write) { w.Reason = "changed" })
				tx.UpdateHeader(func(h *task.Header) { h.Completed = true })
				return stop()
			})

			if err == nil || !strings.Contains(err.Error(), "half-way") {
				t.Errorf("got %v, want the rule's failure", err)
			}
			must(t, r.change("T", func(tx *task.Tx) error {
				if a := tx.Task.Writes["a"]; a != nil {
					tx.UpdateWrite(a, func(*task.Write) {}) // stores whatever is in memory
				}
				return reserve("c")(tx)
			}))
			r.finishCalls()
			wantActions(t, r.view("T"), "a", "c")
			if stored := f.stored("T"); stored.Completed || stored.Writes["a"].Reason == "changed" {
				t.Errorf("part of the failed rule was stored: %+v, %+v", stored.Header, stored.Writes["a"])
			}
			f.wantSends("c")
		})
	}
}

func TestARefusalIsConfirmedByAFreshRead(t *testing.T) {
	missing := errors.New("no action b")
	needsB := func(tx *task.Tx) error {
		if tx.Task.Action("b") == nil {
			return missing
		}
		return announce("c")(tx)
	}
	for name, c := range map[string]struct {
		meanwhile Rule
		want      error
		runs      int
	}{
		"nothing has changed": {func(*task.Tx) error { return nil }, missing, 1},
		"it still holds":      {announce("other"), missing, 2},
		"it no longer holds":  {announce("b"), nil, 2},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			r := f.replica(t)
			must(t, r.change("T", announce("a")))
			must(t, f.replica(t).change("T", c.meanwhile))
			before, runs := r.store.Counts().Reads, 0

			err := r.change("T", counted(&runs, needsB))

			if reads := r.store.Counts().Reads - before; !errors.Is(err, c.want) || runs != c.runs || reads != 1 {
				t.Errorf("got %v after %d runs and %d reads, want %v after %d runs and 1 read", err, runs, reads, c.want, c.runs)
			}
		})
	}
}

func TestARuleRunsAgainWhenItsClaimIsTaken(t *testing.T) {
	f := newFixture(t)
	r := f.replica(t)
	report := func(id wire.WriteID) Rule {
		return act(evidence.Request{
			ID: id, Type: "inventory.reserve", Mode: task.Report, Input: []byte(`{"qty":1}`),
			Report: &evidence.Report{Object: "RES-1", Version: `"v1"`},
		})
	}
	f.inventory.HoldBefore(faults.Lookups()) // the first report stays as it is
	must(t, r.change("T", report("a")))
	var taken [][]task.Claim

	err := r.change("U", func(tx *task.Tx) error {
		taken = append(taken, tx.Env.TakenClaims)
		return report("b")(tx)
	})

	claim := f.stored("T").Writes["a"].Action.Claim
	if !slices.EqualFunc(taken, [][]task.Claim{nil, {claim}}, slices.Equal) {
		t.Errorf("the runs saw taken claims %q, want none and then %q", taken, claim)
	}
	if err == nil || !strings.Contains(err.Error(), "Another action already accounts") || f.stored("U").Exists() {
		t.Errorf("got %v, want the rule's refusal and no task", err)
	}
}
