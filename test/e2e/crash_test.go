package e2e

import (
	"net/http"
	"syscall"
	"testing"
	"time"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// spawn starts a guard in a process of its own, and points the callers at it.
func (w *world) spawn() *guardtest.Process {
	w.t.Helper()
	p := w.Spawn()
	w.URL = p.URL
	w.Grant()
	return p
}

func TestKilledGuardResumes(t *testing.T) {
	for name, c := range map[string]struct {
		fault faults.Fault
		at    faults.Match
	}{
		"during the undo's read":   {faults.HoldBefore, reads},
		"before the undo applies":  {faults.HoldBefore, patches},
		"after the undo applied":   {faults.HoldAfter, patches},
		"between the task's undos": {faults.HoldAfter, faults.Match{Method: http.MethodPatch, Body: "cancel"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := prepare(t, shortLease)
			p := w.spawn()
			w.reserve()
			w.Agent.Act("amend", amendment(5))
			gate := w.Inventory.Arm(faults.Rule{Fault: c.fault, Match: c.at})
			w.beginUndoTask()
			reach(t, gate)

			p.Kill()
			w.Use(w.Replica())

			w.awaitTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone, "amend": model.ResultUndone})
			gate.Release() // the dead guard's request lands after all
			receive(t, "the held request's end", gate.Done())
			w.inventory.wantEffects("reserve RES-71", "amend RES-71", "amend RES-71", "cancel RES-71")
		})
	}
}

func TestKilledGuardRecoversItsForwardWrite(t *testing.T) {
	w := prepare(t, shortLease)
	p := w.spawn()
	reply := w.Inventory.HoldAfter(creates)
	w.begin("reserve", reservation(2))
	reach(t, reply)

	p.Kill()
	w.Use(w.Replica())

	action := w.act("reserve", reservation(2), model.StateSucceeded)
	equal(t, "the evidence", []string{action.Evidence.Object, action.Evidence.Version}, []string{res, v18})
	equal(t, "the attempts", outcomes(action.Attempts), []string{"unknown"})
	w.inventory.wantSent(creates, 1)
}

func TestPausedReplicaSendsNothingOnItsOldRead(t *testing.T) {
	w := prepare(t, shortLease)
	p := w.spawn()
	w.reserve()
	read := w.Inventory.HoldAfter(reads)
	w.beginUndo("reserve")
	reach(t, read)
	p.Signal(syscall.SIGSTOP)
	read.Release()
	w.Use(w.Replica())
	done := w.awaitIntent("undo-reserve", model.StateSucceeded)
	sent := w.Inventory.Count(patches)

	wakeAndStop(t, p)

	equal(t, "the intent", w.Agent.Intent("undo-reserve"), done)
	w.inventory.wantSent(patches, sent)
}

// wakeAndStop lets a paused replica record all that it has in hand.
func wakeAndStop(t *testing.T, p *guardtest.Process) {
	t.Helper()
	p.Signal(syscall.SIGCONT)
	p.Signal(syscall.SIGTERM)
	must(t, p.Wait())
}

func TestPausedReplicaCannotSettleANewerAttempt(t *testing.T) {
	w := prepare(t, shortLease)
	p := w.spawn()
	w.reserve()
	first := w.Inventory.HoldBefore(patches)
	w.beginUndo("reserve")
	reach(t, first)
	p.Signal(syscall.SIGSTOP)
	w.Use(w.Replica())
	done := w.awaitIntent("undo-reserve", model.StateSucceeded)
	sent := w.Inventory.Count(patches)

	wakeAndStop(t, p) // it finds that its attempt has timed out

	after := w.Agent.Intent("undo-reserve")
	equal(t, "the intent", after.State, model.StateSucceeded)
	equal(t, "the receipt", after.Receipt, done.Receipt)
	w.wantTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone})
	w.inventory.wantSent(patches, sent)
	w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
}

func TestAnswerThatIsRecordedAfterItsLease(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(*world)
		status    int
		want      model.State
	}{
		"settles the write if it is applied": {func(*world) {}, http.StatusOK, model.StateSucceeded},
		"is fenced off if it is a refusal":   {func(w *world) { w.inventory.editQty(res, 3) }, http.StatusPreconditionFailed, model.StateUnknown},
	} {
		t.Run(name, func(t *testing.T) {
			// The answer must arrive in time, so this lease is longer than shortLease.
			w := prepare(t, connector(longTimeout, "timeout: 5s"), configure(func(c *config.Config) { c.Lease = 10500 * time.Millisecond }))
			database := w.Config.DatabaseURL
			first := w.startRelayed()
			w.reserve()
			w.Inventory.LookupsDown()
			send := w.Inventory.HoldBefore(patches)
			w.beginUndo("reserve")
			reach(t, send)
			c.meanwhile(w)
			first.down.Store(true)
			send.Release()
			direct := *w.Config
			direct.DatabaseURL, w.Config = database, &direct
			w.Use(w.Replica())
			w.awaitIntent("undo-reserve", model.StateUnknown)

			first.down.Store(false)

			intent := await(t, "the late answer", func() model.Intent { return w.Agent.Intent("undo-reserve") },
				func(i model.Intent) bool { return i.Attempts[0].Status == c.status })
			equal(t, "the intent", intent.State, c.want)
			w.inventory.wantSent(patches, 1)
		})
	}
}

func TestShutdownRecordsTheCallUnderWayAndLeavesTheRest(t *testing.T) {
	w := prepare(t, func(o *guardtest.Options) {
		o.ConfigEdits = append(o.ConfigEdits, "shutdown_timeout: 5s", "shutdown_timeout: 1m")
	})
	p := w.spawn()
	w.reserve()
	w.Agent.Act("amend", amendment(5))
	restore := w.Inventory.HoldAfter(patches)
	caller := w.Agent.At(p.URL)
	answer := background(t, func() (guardtest.Response, error) {
		return post(t, caller, compensationPath, "undo-task", model.CompensationRequest{Reason: "A later step failed."})
	})
	reach(t, restore)

	p.Signal(syscall.SIGTERM)

	equal(t, "the waiting caller's answer", guardtest.Read[model.Task](answer(), http.StatusAccepted).State, model.TaskStateCompensating)
	restore.Release()
	must(t, p.Wait())
	w.inventory.wantEffects("reserve RES-71", "amend RES-71", "amend RES-71")

	w.Use(w.Replica()) // the lease is far longer than a drill waits
	w.awaitTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone, "amend": model.ResultUndone})
	w.inventory.wantSent(lookups, 0)
}

func TestShutdownDoesNotWaitForeverForASystem(t *testing.T) {
	w := prepare(t, func(o *guardtest.Options) {
		o.ConfigEdits = append(o.ConfigEdits, "shutdown_timeout: 5s", "shutdown_timeout: 300ms")
	})
	p := w.spawn()
	hung := w.Inventory.HoldBefore(creates)
	w.begin("reserve", reservation(2))
	reach(t, hung)

	p.Signal(syscall.SIGTERM)

	ended := make(chan error, 1)
	go func() { ended <- p.Wait() }()
	must(t, receive(t, "the end of the process", ended))
	w.Use(w.Replica())
	if action := w.Agent.Action("reserve"); action.State == model.StateFailed || len(action.Attempts) == 0 {
		t.Fatalf("a send that was cut off is %+v", action)
	}
}
