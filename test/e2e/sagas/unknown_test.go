package sagas

import (
	"net/http"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/shop"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// expectUndecided checks that the order rests on its unknown charge, with nothing begun and nothing undone.
func (r *fixture) expectUndecided(task string) {
	r.t.Helper()
	got := r.Agent.Task(task)
	hasSteps(r.t, got, "payment payment.charge unknown")
	if got.State != model.TaskStatePartial || got.Items[0].Intent != "" || r.payment.Count(shop.Refunds)+r.stock.Count(shop.Reserves) > 0 {
		r.t.Fatalf("an unknown charge moved the saga: %+v", got)
	}
}

func TestDrill23UnknownPaymentIsRetriedUnderItsID(t *testing.T) {
	t.Parallel()
	r := open(t, setup{timeout: shortTimeout})
	lost := r.payment.DropBefore(always(shop.Charges))
	r.startSaga("order", "O-1", good)
	guardtest.Eventually(t, "a resend", func() bool { return lost.Hits() > 1 })
	r.expectUndecided("O-1")
	lost.Release()
	id := r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...).Items[0].Action
	sameRequest(t, r.payment.Requests(shop.Charges), id)
	if r.payment.Count(faults.Match{Method: http.MethodGet, Path: "/requests/" + id}) == 0 {
		t.Error("it was resent without a lookup")
	}
}

func TestDrill23UndecidablePaymentGoesToAPerson(t *testing.T) {
	t.Parallel()
	// stuck returns an order whose charge met the fault, with lookups down.
	stuck := func(t *testing.T, fault faults.Fault) (*fixture, model.Handoff) {
		t.Parallel()
		r := open(t, setup{sagas: []string{edited(t, "impatient", "type: payment.charge", "type: payment.charge\n    timeout: 1s\n    retry: { attempts: 2 }")}})
		r.payment.LookupsDown()
		gate := r.payment.Arm(faults.Rule{Fault: fault, Match: always(shop.Charges)})
		r.startSaga("impatient", "O-1", good)
		awaitGate(t, "the charge", gate)
		h := r.awaitHandoff("O-1", model.HandoffKindUnknown)
		r.expectUndecided("O-1")
		return r, h
	}
	t.Run("confirm_applied resumes it", func(t *testing.T) {
		r, h := stuck(t, faults.DropReply)
		r.decide(h, model.ResolutionRequest{Decision: model.DecisionConfirmApplied, Reference: "statement 12"})
		r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...)
	})
	t.Run("a late answer resumes it", func(t *testing.T) {
		r, h := stuck(t, faults.DropReply)
		r.payment.ReleaseAll()
		r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...)
		if got := r.Owner.Handoff(h.ID); got.State != model.HandoffStateClosed {
			t.Errorf("the handoff is %s", got.State)
		}
	})
	t.Run("redrive resumes it", func(t *testing.T) {
		r, h := stuck(t, faults.DropBefore)
		r.payment.ReleaseAll()
		r.decide(h, model.ResolutionRequest{Decision: model.DecisionRedrive})
		r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...)
		sameRequest(t, r.payment.Requests(shop.Charges), h.Action.ID)
	})
	t.Run("a charge that lands after confirm_not_applied is refunded", func(t *testing.T) {
		r, h := stuck(t, faults.HoldBefore)
		r.decide(h, model.ResolutionRequest{Decision: model.DecisionConfirmNotApplied, Reference: "statement 12"})
		r.expectEnd("O-1", model.TaskStateCompensated)
		r.payment.ReleaseAll()
		r.awaitTask("O-1", "undone", func(task model.Task) bool { return task.Items[0].Result == model.ResultUndone })
		r.expectEnd("O-1", model.TaskStateCompensated, refunded...)
	})
}

func TestUndoingASagaFencesItsUnknownStep(t *testing.T) {
	t.Parallel()
	r := open(t, setup{timeout: shortTimeout})
	slow := r.stock.HoldBefore(always(shop.Reserves))
	r.startSaga("order", "O-1", good)
	awaitGate(t, "the reservation", slow)
	r.Agent.UndoTask("undo-1", "O-1", guardtest.Async...)
	r.expectEnd("O-1", model.TaskStateCompensated, refunded...)
	slow.Release()
	<-slow.Done()
	r.awaitDrained(shop.Stock)
	hasSteps(t, r.expectEnd("O-1", model.TaskStateCompensated, refunded...), "payment payment.charge undone", "stock stock.reserve not_written")
}

func TestDrill24LostResultIsReconciled(t *testing.T) {
	t.Parallel()
	r := open(t, setup{timeout: shortTimeout})
	r.payment.DropReply(always(shop.Charges))
	r.startSaga("order", "O-1", good)
	task := r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...)
	r.awaitEvent("O-1", "lookup.finished", "applied")
	if e := r.Agent.Action(task.Items[0].Action).Evidence; e.Object != "CHG-1" || e.Version != `"chg-v1"` {
		t.Errorf("the recovered evidence is %+v", e)
	}
}

func TestDrill24LostRefusalIsReconciled(t *testing.T) {
	t.Parallel()
	r := open(t, setup{timeout: shortTimeout})
	r.stock.DropReply(always(shop.Reserves))
	r.startSaga("order", "O-1", outOfStock)
	r.expectEnd("O-1", model.TaskStateCompensated, refunded...)
	r.awaitEvent("O-1", "lookup.finished", "rejected")
}
