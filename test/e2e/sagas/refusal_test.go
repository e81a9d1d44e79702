package sagas

import (
	"strings"
	"testing"

	"example.com/guard/internal/demo/shop"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
	"example.com/guard/participant/natswire"
)

func TestDrill25RefusalRefundsOnce(t *testing.T) {
	t.Parallel()
	r := open(t, setup{timeout: shortTimeout})
	lost := r.payment.DropReply(always(shop.Refunds))
	r.startSaga("order", "O-1", outOfStock)
	awaitGate(t, "the refund", lost)
	must(t, r.broker.Restart())
	r.startSaga("order", "O-1", outOfStock)
	r.Agent.UndoTask("undo-again", "O-1")

	task := r.expectEnd("O-1", model.TaskStateCompensated, refunded...)
	hasSteps(t, task, "payment payment.charge undone", "stock stock.reserve not_written")
	if reason := r.Agent.Action(task.Items[1].Action).Reason; !strings.Contains(reason, "in stock") {
		t.Errorf("the refusal lacks the service's own words: %s", reason)
	}
	sameRequest(t, r.payment.Requests(shop.Refunds), task.Items[0].Intent)
	refund := r.Agent.Intent(task.Items[0].Intent)
	if refund.Action != task.Items[0].Action || refund.Receipt == nil || refund.Requester != "agent-1" || !strings.Contains(refund.Reason, "stock") {
		t.Errorf("the refund's receipt is %+v", refund)
	}
	if till, deliveries := r.books().Money.Till, r.delivery.Count(shop.Schedules); till != 0 || deliveries != 0 {
		t.Errorf("%d cents in the till, and %d deliveries asked for", till, deliveries)
	}
}

func TestDrill26FailingCompensationIsRedriven(t *testing.T) {
	t.Parallel()
	r := open(t, setup{attempts: 3})
	failing := r.payment.Arm(shop.FailRefunds())
	r.startSaga("order", "O-1", undeliverable)
	h := r.awaitHandoff("O-1", model.HandoffKindFailed)
	r.hasEffects("O-1", shop.Charged, shop.Reserved, shop.Released)
	if state := r.Agent.Task("O-1").State; state != model.TaskStatePartial || h.Owner != "finance" || failing.Hits() != 3 {
		t.Fatalf("the task is %s, with %s, after %d tries", state, h.Owner, failing.Hits())
	}

	r.decide(h, model.ResolutionRequest{Decision: model.DecisionRedrive})
	again := r.awaitHandoff("O-1", model.HandoffKindFailed)
	if again.ID == h.ID || again.Intent.ID != h.Intent.ID || failing.Hits() != 6 {
		t.Fatalf("a redrive that fails must come back after its own 3 tries: %d in all, %+v", failing.Hits(), again)
	}

	failing.Release()
	r.decide(again, model.ResolutionRequest{Decision: model.DecisionRedrive})
	r.expectEnd("O-1", model.TaskStateCompensated, unwound...)
	sameRequest(t, r.payment.Requests(shop.Refunds), h.Intent.ID)
}

func TestExpectedVersionTravelsInTheCommand(t *testing.T) {
	t.Parallel()
	r := open(t, setup{})
	must(t, natswire.Commands("stock").Ensure(t.Context(), r.js))
	commands := r.tap(natswire.Commands("stock").Subject)
	r.startSaga("order", "O-1", undeliverable)
	hold := r.expectEnd("O-1", model.TaskStateCompensated, unwound...).Items[1]
	guardtest.Eventually(t, "both commands", func() bool { return len(commands.messages()) == 2 })
	release, err := natswire.ParseCommand(commands.messages()[1].Data)
	must(t, err)
	version := r.Agent.Action(hold.Action).Evidence.Version
	if release.ID != hold.Intent || version == "" || release.Headers["If-Match"] != version {
		t.Errorf("the release of version %s is %+v", version, release)
	}
}

// A shipped delivery must not release the stock or the refund by itself.
func TestUndoingACompletedOrder(t *testing.T) {
	t.Parallel()
	r := open(t, setup{})
	for _, task := range []string{"O-1", "O-2"} {
		r.startSaga("order", task, good)
		r.expectEnd(task, model.TaskStateCompleted, fulfilled...)
	}
	r.Owner.UndoTask("undo-1", "O-1")
	r.expectEnd("O-1", model.TaskStateCompensated, shop.Charged, shop.Reserved, shop.Scheduled, shop.Cancelled, shop.Released, shop.Refunded)

	must(t, r.delivery.Ship(t.Context(), "O-2"))
	r.As("owner-2", "owners").UndoTask("undo-2", "O-2")
	h := r.awaitHandoff("O-2", model.HandoffKindConflict)
	hasSteps(t, r.Owner.Task("O-2"), "payment payment.charge paused", "stock stock.reserve paused", "delivery delivery.schedule attention")
	r.decide(h, model.ResolutionRequest{Decision: model.DecisionKeep, Remaining: model.RemainingKeep})
	r.expectEnd("O-2", model.TaskStateResolved, shop.Charged, shop.Reserved, shop.Scheduled, shop.Shipped)
}
