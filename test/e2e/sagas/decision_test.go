package sagas

import (
	"net/http"
	"testing"

	"example.com/guard/internal/demo/shop"
	"example.com/guard/model"
)

func TestOnFailureHandoff(t *testing.T) {
	t.Parallel()
	r := open(t, setup{attempts: 2, sagas: []string{edited(t, "attended", "on_failure: compensate", "on_failure: handoff")}})
	stop := func(task string, input shop.Input, effects ...shop.Kind) model.Handoff {
		t.Helper()
		r.startSaga("attended", task, input)
		h := r.awaitHandoff(task, model.HandoffKindFailed)
		r.hasEffects(task, effects...)
		if got := r.Agent.Task(task); got.State != model.TaskStatePartial || got.Saga.Step != h.Action.Step {
			t.Fatalf("%s stopped as %+v", task, got)
		}
		return h
	}

	down := r.delivery.Answer(always(shop.Schedules), unavailable)
	h := stop("redriven", good, shop.Charged, shop.Reserved)
	down.Release()
	r.decide(h, model.ResolutionRequest{Decision: model.DecisionRedrive})
	r.expectEnd("redriven", model.TaskStateCompleted, fulfilled...)
	sameRequest(t, r.delivery.Requests(shop.Schedules), h.Action.ID)

	r.decide(stop("by-hand", outOfStock, shop.Charged), model.ResolutionRequest{Decision: model.DecisionRedrive})
	again := r.awaitHandoff("by-hand", model.HandoffKindFailed) // the service remembers its refusal
	r.decide(again, model.ResolutionRequest{Decision: model.DecisionHandledOutside, Reference: "purchase order 7"})
	hasSteps(t, r.expectEnd("by-hand", model.TaskStateCompleted, shop.Charged, shop.Scheduled),
		"payment payment.charge standing", "stock stock.reserve handled_outside", "delivery delivery.schedule standing")

	r.decide(stop("undone", undeliverable, shop.Charged, shop.Reserved), model.ResolutionRequest{Decision: model.DecisionNewIntent})
	r.expectEnd("undone", model.TaskStateCompensated, unwound...)

	r.decide(stop("kept", outOfStock, shop.Charged), model.ResolutionRequest{Decision: model.DecisionKeep})
	hasSteps(t, r.expectEnd("kept", model.TaskStateResolved, shop.Charged), "payment payment.charge kept", "stock stock.reserve not_written")

	h = stop("withdrawn", outOfStock, shop.Charged)
	r.Agent.UndoTask("undo-1", "withdrawn")
	r.expectEnd("withdrawn", model.TaskStateCompensated, refunded...)

	if left := r.openHandoffs(); len(left) > 0 || r.Owner.Handoff(h.ID).State != model.HandoffStateClosed {
		t.Errorf("still open: %+v", left)
	}
}

// A saga acts as its starter, so without their permission it neither goes on nor undoes.
func TestRevokedStarter(t *testing.T) {
	t.Parallel()
	r := open(t, setup{})
	slow := r.payment.HoldBefore(always(shop.Charges))
	for _, task := range []string{"O-1", "O-2"} {
		r.startSaga("order", task, good)
		r.awaitEvent(task, "attempt.finished", "accepted")
	}
	if got := r.Admin.Do(http.MethodDelete, "/v1/grants/agents", nil); got.Status != http.StatusNoContent {
		t.Fatalf("revoke: %d %s", got.Status, got.Body)
	}
	slow.Release()
	first, second := r.awaitHandoff("O-1", model.HandoffKindDenied), r.awaitHandoff("O-2", model.HandoffKindDenied)
	if n := r.stock.Count(shop.Reserves) + r.payment.Count(shop.Refunds); n > 0 {
		t.Fatalf("%d writes were sent for a revoked starter", n)
	}
	if got := r.Agent.Post("/v1/sagas", "start-O-1", sagaRequest("order", "O-1", good)); got.Status != http.StatusNotFound {
		t.Errorf("a repeat of the start got %d: %s", got.Status, got.Body)
	}

	r.decide(first, model.ResolutionRequest{Decision: model.DecisionNewIntent, Compensation: "refund"})
	task := r.expectEnd("O-1", model.TaskStateCompensated, refunded...)
	if by := r.Owner.Intent(task.Items[0].Intent).Requester; by != "owner-1" {
		t.Errorf("the refund ran as %s", by)
	}

	r.Grant()
	r.decide(second, model.ResolutionRequest{Decision: model.DecisionRedrive})
	r.expectEnd("O-2", model.TaskStateCompensated, refunded...)
}
