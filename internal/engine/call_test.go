package engine

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

func oneCallPerSystem(o *Options) { o.CallsPerSystem = 1 }

func TestNoCallStartsBeforeItsCommit(t *testing.T) {
	f := newFixture(t)
	r := f.replica(t, oneCallPerSystem)
	gate := f.inventory.HoldBefore(sends)
	lock, err := f.db.Begin(t.Context())
	must(t, err)
	defer lock.Rollback(t.Context())
	_, err = lock.Exec(t.Context(), `LOCK public.tasks`)
	must(t, err)

	changed := async(func() error { return r.change("T", reserve("a")) })
	waitFor(t, "the commit waits for the lock", func() bool {
		return len(f.column(`SELECT pid::text FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`)) > 0
	})

	r.calls.mu.Lock()
	taken := r.calls.running[connectorKey(f.connectors.Systems()[0])].all
	if r.calls.mu.Unlock(); taken != 1 { // one slot is reserved, and a call takes another before its goroutine starts
		t.Error("a call started before its commit")
	}
	f.wantSends()
	must(t, lock.Rollback(t.Context()))
	must(t, receive(t, changed))
	receive(t, gate.Reached())
	if w := f.wantPhase("T", "a", phase.Sending); len(w.Attempts) != 1 {
		t.Errorf("%d attempts are stored during the send, want 1", len(w.Attempts))
	}
}

func TestARefusedCommitStartsNoCall(t *testing.T) {
	f := newFixture(t)
	r := f.replica(t)
	must(t, r.change("T", announce("taken")))

	err := r.change("U", reserve("taken"))

	if !errors.Is(err, store.ErrKeyTaken) {
		t.Errorf("got %v, want %v", err, store.ErrKeyTaken)
	}
	r.finishCalls()
	f.wantSends()
	wantActions(t, r.view("U"))
}

func TestAnExpiredLeaseIsTakenOverAndTheLateResultIsFencedOff(t *testing.T) {
	f := newFixture(t)
	answered, resume := make(chan struct{}), make(chan struct{})
	slow := f.replica(t, func(o *Options) {
		o.Finished = func(task.Call, wire.Observation, time.Duration) {
			close(answered)
			select {
			case <-resume:
			case <-t.Context().Done():
			}
		}
	})
	other := f.replica(t)
	f.inventory.Answer(faults.Match{Method: http.MethodPost}, faults.Response{Status: http.StatusUnprocessableEntity})
	resend := f.inventory.HoldBefore(sends)
	must(t, slow.change("T", reserve("a")))
	receive(t, answered)
	if w := f.wantPhase("T", "a", phase.Sending); w.Due.Sub(w.CreatedAt) != slow.opts.Settings.Lease {
		t.Fatalf("the write is due %s after its send, want the lease", w.Due.Sub(w.CreatedAt))
	}

	must(t, other.change("T", func(tx *task.Tx) error { // ends the lease, so that the test need not wait for it
		if w := tx.Task.Writes["a"]; w != nil {
			tx.UpdateWrite(w, func(w *task.Write) { w.Due = tx.Env.Now })
		}
		return nil
	}))
	other.run()
	receive(t, resend.Reached())
	token := f.wantPhase("T", "a", phase.Resending).FencingToken
	close(resume)
	slow.finishCalls()

	w := f.wantPhase("T", "a", phase.Resending)
	if w.FencingToken != token || w.Attempts[0].Status != http.StatusUnprocessableEntity {
		t.Errorf("got token %d and attempts %+v, want token %d and the late answer as history only", w.FencingToken, w.Attempts, token)
	}
	resend.Release()
	f.waitForPhase("T", "a", phase.Succeeded)
	f.wantSends("a", "a")
}

func TestTheCallLimitLeavesWorkDue(t *testing.T) {
	f := newFixture(t)
	r := f.replica(t, oneCallPerSystem)
	gate := f.inventory.HoldBefore(sends)
	must(t, r.change("T", reserve("a")))
	receive(t, gate.Reached())

	must(t, r.change("U", reserve("b")))
	_, err := r.wakeDue(t.Context())
	must(t, err)

	f.wantPhase("U", "b", phase.Scheduled)
	if due := f.column(`SELECT id FROM writes WHERE due = created_at`); len(due) != 1 || due[0] != "b" {
		t.Errorf("writes %q are due and unclaimed, want b", due)
	}
	f.wantSends("a")
	r.run()
	gate.Release()
	f.waitForPhase("U", "b", phase.Succeeded)
	f.wantSends("a", "b")
}

func TestAReadKeepsItsSlotUntilItsSendHasOne(t *testing.T) {
	f := newFixture(t)
	f.grant(access.Read, access.Act, access.Compensate)
	r := f.replica(t, oneCallPerSystem)
	must(t, r.change("T", reserve("a")))
	r.finishCalls()
	gate := f.inventory.HoldAfter(faults.Match{Method: http.MethodGet})
	must(t, r.change("T", func(tx *task.Tx) error {
		_, err := intent.Compensate(tx, nil, task.Undo{Requester: tx.Env.Actor.Stored(tx.Env.Now), Why: "A mistake."})
		return err
	}))
	receive(t, gate.Reached())
	h := r.Open(task.Key{Tenant: inventory.Tenant, ID: "T"})
	defer h.Release()
	h.lock <- struct{}{}
	defer h.unlock()

	gate.Release()
	waitFor(t, "the read's result waits for its commit", func() bool {
		h.queueMu.Lock()
		defer h.queueMu.Unlock()
		return len(h.queue) > 0
	})
	must(t, r.change("U", reserve("b")))

	f.wantPhase("U", "b", phase.Scheduled)
}

func TestAResultIsKeptUntilTheDatabaseReturns(t *testing.T) {
	f := newFixture(t)
	r := f.replica(t)
	gate := f.inventory.HoldAfter(sends)
	must(t, r.change("T", reserve("a")))
	receive(t, gate.Reached())
	r.offline.Store(true)
	r.pool.Reset()
	before := r.store.Counts().Reads

	gate.Release()
	// The first try fails at its commit and the next at its read. A third shows that both have failed.
	waitFor(t, "the engine keeps trying", func() bool { return r.store.Counts().Reads >= before+2 })
	f.wantPhase("T", "a", phase.Sending)
	r.offline.Store(false)
	r.finishCalls()

	f.wantPhase("T", "a", phase.Succeeded)
	f.wantSends("a")
	if n := f.inventory.Count(faults.Lookups()); n > 0 {
		t.Errorf("the result was recovered by %d lookups, want none", n)
	}
}
