package sagas

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/demo/shop"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// edited returns the order saga under another name, with pairs of old and new text.
func edited(t *testing.T, name string, pairs ...string) string {
	t.Helper()
	return strings.NewReplacer(append(pairs, "saga: order", "saga: "+name)...).Replace(shopFile(t, shop.Saga))
}

// reload replaces pairs of old and new text in the connector and saga files, and has the guard read them.
func (r *fixture) reload(pairs ...string) {
	r.t.Helper()
	for _, path := range slices.Concat(r.Config.Connectors, r.Config.Sagas) {
		text, err := os.ReadFile(path)
		must(r.t, err)
		must(r.t, os.WriteFile(path, []byte(strings.NewReplacer(pairs...).Replace(string(text))), 0o600))
	}
	must(r.t, r.App.Reload())
}

func (r *fixture) reservations(task string) []inventory.Reservation {
	r.t.Helper()
	all, err := r.Inventory.Reservations(r.t.Context())
	must(r.t, err)
	return slices.DeleteFunc(all, func(res inventory.Reservation) bool { return res.Task != task })
}

// No NATS connector is configured here, and no broker runs.
func TestReservePair(t *testing.T) {
	t.Parallel()
	r := &fixture{t: t, World: guardtest.Start(t, guardtest.Options{Stock: 10, Edits: []string{"timeout: 1s", "timeout: 20s"}, ConfigEdits: []string{"lease: 4s", "lease: 1m"}})}
	start := func(task string, first, second int) model.Task {
		input := map[string]int{"first": first, "second": second}
		return guardtest.Read[model.Task](r.Agent.Post("/v1/sagas", task, sagaRequest("reserve-pair", task, input)), http.StatusCreated)
	}
	done, refused, unfit := start("T-1", 2, 3), start("T-2", 4, 4), start("T-3", 1, 0)
	hasSteps(t, done, "first inventory.reserve standing", "second inventory.reserve standing")
	if done.State != model.TaskStateCompleted || done.Saga.Name != "reserve-pair" {
		t.Errorf("T-1 is %+v", done)
	}
	for _, task := range []model.Task{refused, unfit} {
		hasSteps(t, task, "first inventory.reserve undone", "second inventory.reserve not_written")
		if left := r.reservations(task.ID); task.State != model.TaskStateCompensated || len(left) != 1 || left[0].State != inventory.Cancelled {
			t.Errorf("%s is %s, with %+v", task.ID, task.State, left)
		}
	}
	if free, err := r.Inventory.Stock(t.Context()); free != 5 {
		t.Errorf("%d units are free, want 5 (%v)", free, err)
	}
}

func TestRunningSagaKeepsItsDefinition(t *testing.T) {
	t.Parallel()
	r := open(t, setup{})
	slow := r.payment.HoldBefore(shop.Charges)
	r.startSaga("order", "O-1", good)
	awaitGate(t, "the charge", slow)
	r.reload(`qty: "{{ input.qty }}" }
  - name: delivery`, `qty: 7 }
  - name: shipping`)
	r.startSaga("order", "O-2", good)
	hasSteps(t, r.expectEnd("O-2", model.TaskStateCompleted, fulfilled...), "payment payment.charge standing", "stock stock.reserve standing", "shipping delivery.schedule standing")

	// A replica that has never seen the saga finishes it, and still answers a repeat of its start.
	r.reload("saga: order", "saga: purchase")
	r.awaitEvent("O-1", "attempt.finished", "accepted")
	r.App.Stop()
	r.Use(r.Replica())
	r.startSaga("order", "O-1", good)
	slow.Release()
	hasSteps(t, r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...), "payment payment.charge standing", "stock stock.reserve standing", "delivery delivery.schedule standing")
	if orders := r.books().Orders; orders["O-1"].ReservedUnits() != 2 || orders["O-2"].ReservedUnits() != 7 {
		t.Errorf("the orders hold %d and %d units, want 2 and 7", orders["O-1"].ReservedUnits(), orders["O-2"].ReservedUnits())
	}
}

// fallback reserves in the inventory, over HTTP, what the shop's stock refuses over NATS.
const fallback = `saga: fallback
steps:
  - { name: payment, type: payment.charge, input: { customer: "{{ input.customer }}", amount: "{{ input.amount }}" } }
  - name: stock
    type: stock.reserve
    input: { sku: "{{ input.sku }}", qty: "{{ input.qty }}" }
    otherwise: { type: inventory.reserve, input: { qty: "{{ input.qty }}" } }
  - { name: delivery, type: delivery.schedule, input: { address: "{{ input.address }}, {{ steps.stock.object }}" } }
`

func TestOtherwise(t *testing.T) {
	t.Parallel()
	r := open(t, setup{widgets: 2, units: 2, sagas: []string{fallback}})
	r.startSaga("fallback", "O-1", good)
	hasSteps(t, r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...), "payment payment.charge standing", "stock stock.reserve standing", "delivery delivery.schedule standing")

	r.startSaga("fallback", "O-2", good)
	hasSteps(t, r.expectEnd("O-2", model.TaskStateCompleted, shop.Charged, shop.Scheduled),
		"payment payment.charge standing", "stock stock.reserve not_written", "stock inventory.reserve standing", "delivery delivery.schedule standing")
	for _, object := range []string{"HOLD-1", "RES-71"} {
		if r.delivery.Count(faults.Match{Body: good.Address + ", " + object}) != 1 {
			t.Errorf("no delivery was given the evidence %s", object)
		}
	}

	r.startSaga("fallback", "O-3", good)
	hasSteps(t, r.expectEnd("O-3", model.TaskStateCompensated, refunded...), "payment payment.charge undone", "stock stock.reserve not_written", "stock inventory.reserve not_written")
}

// The owner was wrong, so the step and its alternative have both taken effect. The task must not go on reading `completed`.
func TestStepLandsAfterItsAlternative(t *testing.T) {
	t.Parallel()
	r := open(t, setup{sagas: []string{strings.Replace(fallback, "    otherwise:", "    timeout: 1s\n    retry: { attempts: 1 }\n    otherwise:", 1)}})
	slow := r.stock.HoldBefore(shop.Reserves)
	r.startSaga("fallback", "O-1", good)
	r.decide(r.awaitHandoff("O-1", model.HandoffKindUnknown), model.ResolutionRequest{Decision: model.DecisionConfirmNotApplied, Reference: "stock count"})
	r.expectEnd("O-1", model.TaskStateCompleted, shop.Charged, shop.Scheduled)
	slow.Release()
	h := r.awaitHandoff("O-1", model.HandoffKindManual)
	if state := r.Owner.Task("O-1").State; state != model.TaskStatePartial || h.Action.Type != "stock.reserve" {
		t.Fatalf("the task is %s, with a handoff for %s", state, h.Action.Type)
	}
	r.decide(h, model.ResolutionRequest{Decision: model.DecisionNewIntent, Compensation: "release", ReviewedVersion: h.CurrentVersion})
	r.expectEnd("O-1", model.TaskStateCompleted, shop.Charged, shop.Scheduled, shop.Reserved, shop.Released)
}

func TestStepTimeoutLeadsToALookup(t *testing.T) {
	t.Parallel()
	r := open(t, setup{sagas: []string{edited(t, "timed", "type: delivery.schedule", "type: delivery.schedule\n    timeout: 1s")}})
	r.delivery.HoldAfter(always(shop.Schedules))
	r.startSaga("timed", "O-1", good)
	r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...)
	r.awaitEvent("O-1", "action.unknown", "")
	r.awaitEvent("O-1", "lookup.finished", "applied")
}

var unavailable = faults.Response{Status: http.StatusServiceUnavailable}

func TestStepRetriesAreBounded(t *testing.T) {
	t.Parallel()
	r := open(t, setup{sagas: []string{edited(t, "thrice", "type: delivery.schedule", "type: delivery.schedule\n    retry: { attempts: 3 }")}})
	twice := shop.Schedules
	twice.Times = 2
	r.delivery.Answer(twice, unavailable)
	r.startSaga("thrice", "O-1", good)
	id := r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...).Items[2].Action
	sameRequest(t, r.delivery.Requests(shop.Schedules), id)

	down := r.delivery.Answer(always(shop.Schedules), unavailable)
	r.startSaga("thrice", "O-2", good)
	r.expectEnd("O-2", model.TaskStateCompensated, unwound...)
	if down.Hits() != 3 {
		t.Errorf("the step was tried %d times, want 3", down.Hits())
	}
}

func TestDeadline(t *testing.T) {
	t.Parallel()
	hurried := edited(t, "hurried", "on_failure:", "deadline: 3s\non_failure:")
	t.Run("ends the retries", func(t *testing.T) {
		t.Parallel()
		r := open(t, setup{sagas: []string{hurried}})
		r.delivery.Answer(always(shop.Schedules), faults.Response{Status: http.StatusServiceUnavailable, Header: map[string]string{"Retry-After": "600"}})
		r.startSaga("hurried", "O-1", good)
		task := r.awaitTask("O-1", "concluded", concluded)
		last := r.Agent.Action(task.Items[len(task.Items)-1].Action)
		if task.State != model.TaskStateCompensated || !strings.Contains(last.Reason, "deadline") || last.SettledAt.Before(task.Saga.Deadline) || !r.books().Orders["O-1"].Undone() {
			t.Errorf("the task is %+v, and its last step %+v", task, last)
		}
	})
	t.Run("never fails a step in flight", func(t *testing.T) {
		t.Parallel()
		r := open(t, setup{sagas: []string{hurried}})
		slow := r.payment.HoldBefore(shop.Charges)
		r.startSaga("hurried", "O-1", good)
		awaitGate(t, "the charge", slow)
		time.Sleep(time.Until(r.Agent.Task("O-1").Saga.Deadline.Add(time.Second / 2)))
		hasSteps(t, r.Agent.Task("O-1"), "payment payment.charge in_progress")
		slow.Release()
		hasSteps(t, r.expectEnd("O-1", model.TaskStateCompensated, refunded...), "payment payment.charge undone", "stock stock.reserve not_written")
		if n := r.stock.Count(shop.Reserves); n > 0 {
			t.Errorf("%d steps were sent after the deadline", n)
		}
	})
}
