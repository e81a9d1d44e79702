package engine

import (
	"context"
	"testing"

	"example.com/guard/internal/task/phase"
)

func TestCloseWaitsForCallsInFlightAndRecordsThem(t *testing.T) {
	f := newFixture(t)
	r := f.replica(t)
	gate := f.inventory.HoldBefore(sends)
	must(t, r.change("T", reserve("a")))
	receive(t, gate.Reached())

	closed := async(func() error { r.Close(t.Context()); return nil })
	waitFor(t, "Close has begun", r.calls.draining.Load)
	must(t, r.change("U", reserve("b")))

	select {
	case <-closed:
		t.Fatal("Close returned during a call")
	default:
	}
	gate.Release()
	must(t, receive(t, closed))
	f.wantPhase("T", "a", phase.Succeeded)
	f.wantPhase("U", "b", phase.Scheduled) // left for another engine
	f.wantSends("a")
}

func TestCloseAbortsCallsWhenItsContextEnds(t *testing.T) {
	f := newFixture(t)
	r := f.replica(t)
	gate := f.inventory.HoldAfter(sends)
	defer gate.Release()
	must(t, r.change("T", reserve("a")))
	receive(t, gate.Reached())
	ctx, cancel := context.WithCancel(t.Context())

	closed := async(func() error { r.Close(ctx); return nil })
	cancel()

	must(t, receive(t, closed))
	f.wantPhase("T", "a", phase.LookupScheduled) // the write was applied, so it must not count as failed
}
