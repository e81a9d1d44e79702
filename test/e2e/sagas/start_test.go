package sagas

import (
	"net/http"
	"testing"

	"example.com/guard/internal/demo/shop"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestReplayedStart(t *testing.T) {
	t.Parallel()
	r := open(t, setup{})
	slow := r.stock.HoldBefore(shop.Reserves)
	r.startSaga("order", "O-1", good)
	awaitGate(t, "the reservation", slow)
	replay := func(status int, headers ...string) {
		t.Helper()
		const reordered = `{"task": "O-1", "input": {"qty": 2, "sku": "widget", "address": "1 Main Street", "amount": 500, "customer": "c-1"}, "saga": "order"}`
		got := r.Agent.Post("/v1/sagas", "start-O-1", reordered, headers...)
		if task := guardtest.Read[model.Task](got, status); task.ID != "O-1" || got.Header.Get("Idempotent-Replayed") != "true" {
			t.Errorf("a repeat got %v %s", got.Header, got.Body)
		}
	}
	replay(http.StatusAccepted, guardtest.Async...)
	slow.Release()
	replay(http.StatusCreated)

	r.Agent.Post("/v1/sagas", "start-O-1", sagaRequest("order", "O-1", outOfStock)).Problem(http.StatusUnprocessableEntity, "key_reused")
	r.Agent.Post("/v1/sagas", "start-O-1", sagaRequest("order", "O-2", good)).Problem(http.StatusUnprocessableEntity, "key_reused")
	r.Agent.Post("/v1/sagas", "another", sagaRequest("order", "O-1", good)).Problem(http.StatusConflict, "task_exists")
	r.As("agent-2", "agents").Post("/v1/sagas", "start-O-1", sagaRequest("order", "O-1", good)).Problem(http.StatusNotFound, "not_found")
	r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...)
	if n := r.payment.Count(shop.Charges); n != 1 {
		t.Errorf("%d charges were sent", n)
	}
}

func TestRefusedStartWritesNothing(t *testing.T) {
	t.Parallel()
	r := open(t, setup{})
	r.Admin.PutGrant("cashier", "sub:cashier", model.ReachOwn, "read act compensate", "payment", "stock")
	free := good
	free.Amount = 0
	for _, c := range []struct {
		caller  *guardtest.Caller
		request model.SagaRequest
		status  int
		field   string
	}{
		{r.Agent, sagaRequest("ordre", "O-1", good), http.StatusUnprocessableEntity, "saga"},
		{r.Agent, sagaRequest("order", "O-1", free), http.StatusUnprocessableEntity, "input.amount"},
		{r.AsIn("tenant-other", "agent-1", "agents"), sagaRequest("order", "O-1", good), http.StatusUnprocessableEntity, "saga"},
		{r.As("cashier"), sagaRequest("order", "O-1", good), http.StatusForbidden, ""},
	} {
		if p := guardtest.Read[model.Problem](c.caller.Post("/v1/sagas", "start-O-1", c.request), c.status); p.Field != c.field {
			t.Errorf("want a refusal of %q: %+v", c.field, p)
		}
	}
	r.startSaga("order", "O-1", good) // the key and the task are still free
	r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...)
	if n := r.payment.Count(shop.Charges); n != 1 {
		t.Errorf("%d charges were sent", n)
	}
}

// Only the coordinator picks a saga's steps, and nobody declares it finished.
func TestRunningSagaTakesNoOtherWork(t *testing.T) {
	t.Parallel()
	r := open(t, setup{})
	slow := r.stock.HoldBefore(shop.Reserves)
	r.startSaga("order", "O-1", good)
	awaitGate(t, "the reservation", slow)
	charge := r.Agent.Task("O-1").Items[0].Action
	r.Agent.Post("/v1/actions", "extra", guardtest.Reserve("O-1", 1)).Problem(http.StatusConflict, "task_is_saga")
	r.Agent.Undo("refund", charge).Problem(http.StatusConflict, "saga_running")
	r.Agent.Post("/v1/tasks/O-1/completion", "done", nil).Problem(http.StatusConflict, "task_unsettled")
	slow.Release()
	r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...)
}
