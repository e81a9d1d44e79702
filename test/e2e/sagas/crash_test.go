package sagas

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/shop"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
	"example.com/guard/participant/natswire"
)

func TestDrill20PaymentDiesAfterConfirming(t *testing.T) {
	t.Parallel()
	r := prepare(t, setup{timeout: shortTimeout})
	payment := r.spawn(shop.Payment)
	r.stock, r.delivery = r.serve(shop.Stock), r.serve(shop.Delivery)
	r.startGuard()
	reserve := r.stock.HoldBefore(always(shop.Reserves))
	r.startSaga("order", "O-1", good)
	awaitGate(t, "the reservation", reserve)
	payment.Kill()
	must(t, r.broker.Restart())
	reserve.Release()

	task := r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...)
	charge := r.Agent.Action(task.Items[0].Action)
	if e := charge.Evidence; e.Source != model.SourceObserved || e.Object != "CHG-1" || string(e.Written["amount"]) != "500" {
		t.Errorf("the charge's evidence is %+v", e)
	}
}

// With no timeout to start a lookup, only the service's outbox can deliver the result.
func TestDrill20PaymentDiesBeforePublishing(t *testing.T) {
	t.Parallel()
	r := prepare(t, setup{})
	payment := r.spawn(shop.Payment)
	r.stock, r.delivery = r.serve(shop.Stock), r.serve(shop.Delivery)
	r.startGuard()
	committed, err := payment.Arm(faults.Rule{Fault: faults.HoldAfter, Match: shop.Charges})
	must(t, err)
	r.startSaga("order", "O-1", good)
	awaitGate(t, "the charge", committed)
	payment.Kill()
	hasSteps(t, r.Agent.Task("O-1"), "payment payment.charge in_progress")
	r.spawn(shop.Payment)
	r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...)
}

// The guard is killed at each commit of an order in turn: with the commit lost, and with it stored but not acted on.
func TestDrill21GuardKilledAtEveryCommit(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		input   shop.Input
		state   model.TaskState
		effects []shop.Kind
	}{
		{good, model.TaskStateCompleted, fulfilled},
		{undeliverable, model.TaskStateCompensated, unwound},
	} {
		t.Run(string(c.state), func(t *testing.T) {
			t.Parallel()
			r := prepare(t, setup{timeout: shortTimeout})
			r.serveAll()
			gate, guard := r.commitGate(), r.spawnGuard()
			var tasks []string
			// killAt reports false if the order concluded in fewer commits.
			killAt := func(commit int, endCommit func()) (stopped bool) {
				task := fmt.Sprint("O-", len(tasks))
				tasks = append(tasks, task)
				gate.hold(task, commit)
				agent, answered := r.Agent.At(guard.URL), make(chan struct{})
				go func() {
					defer close(answered)
					_, _ = agent.Try(t.Context(), http.MethodPost, "/v1/sagas", sagaRequest("order", task, c.input), "Idempotency-Key", "start-"+task)
				}()
				guardtest.Eventually(t, fmt.Sprintf("commit %d of %s", commit, task), func() bool {
					stopped = gate.holding()
					return stopped || gate.state(task) == string(c.state)
				})
				guard.Kill()
				<-answered
				endCommit()
				guard = r.spawnGuard()
				r.startSaga("order", task, c.input) // as a client does that got no answer
				return stopped
			}
			commit := 1
			for ; killAt(commit, gate.rollBack); commit++ {
				killAt(commit, gate.release)
			}
			if commit <= len(c.effects) {
				t.Errorf("only %d commits were caught, for %d effects", commit-1, len(c.effects))
			}
			for _, task := range tasks {
				if got := r.expectEnd(task, c.state, c.effects...); len(got.Items) != 3 {
					t.Errorf("%s has %d steps", task, len(got.Items))
				}
			}
			t.Logf("%d kills", len(tasks))
		})
	}
}

func TestDrill22PublisherDiesBeforeMarking(t *testing.T) {
	t.Parallel()
	r := prepare(t, setup{timeout: shortTimeout})
	r.serveAll()
	gate, guard := r.commitGate(), r.spawnGuard()
	must(t, natswire.Commands("payment").Ensure(t.Context(), r.js))
	commands := r.tap(natswire.Commands("payment").Subject)
	first := r.payment.HoldBefore(shop.Charges)
	gate.hold("O-1", 2)
	r.startSaga("order", "O-1", good)
	awaitGate(t, "the charge", first)
	guardtest.Eventually(t, "the commit that marks it", gate.holding)
	guard.Kill()
	gate.rollBack()
	r.spawnGuard()
	id := r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...).Items[0].Action
	first.Release()
	<-first.Done()
	r.awaitDrained(shop.Payment)

	r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...)
	charges := r.payment.Requests(shop.Charges)
	sameRequest(t, charges, id)
	sent := commands.messages()
	if len(sent) < 2 || len(charges) < 2 || charges[0].Status != http.StatusCreated {
		t.Fatalf("want the command twice, and the late copy answered from the inbox: %d published, received %+v", len(sent), charges)
	}
	for _, msg := range sent {
		if got := msg.Header.Get(jetstream.MsgIDHeader); got != shop.Tenant+"/"+id {
			t.Errorf("a command has the message id %q, for operation %s", got, id)
		}
	}
}

// An outage spends none of a step's tries, and a command or result that the broker has stored survives its restart.
func TestBrokerOutage(t *testing.T) {
	t.Parallel()
	r := prepare(t, setup{attempts: 2})
	r.stock, r.delivery = r.serve(shop.Stock), r.serve(shop.Delivery)
	r.broker.Stop()
	r.startGuard()
	r.startSaga("order", "O-1", good)
	charge := r.Agent.Task("O-1").Items[0].Action
	guardtest.Eventually(t, "more sends than the step has tries", func() bool { return len(r.Agent.Action(charge).Attempts) > 3 })
	hasSteps(t, r.Agent.Task("O-1"), "payment payment.charge in_progress")

	must(t, r.broker.Restart())
	r.awaitEvent("O-1", "attempt.finished", "accepted")
	must(t, r.broker.Restart())
	reserved := r.stock.HoldAfter(shop.Reserves)
	r.payment = r.serve(shop.Payment)
	awaitGate(t, "the reservation", reserved)
	r.broker.Stop()
	reserved.Release()
	<-reserved.Done()
	must(t, r.broker.Restart())
	r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...)
}
