package sagas

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/demo/faults"

	"example.com/guard/internal/demo/shop"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
	"example.com/guard/participant/natswire"
)

func TestDrill27RepliesTwiceLateAndOutOfOrder(t *testing.T) {
	t.Parallel()
	r := prepare(t, setup{timeout: shortTimeout})
	r.serveAll()
	replicas := []*guardtest.Process{r.spawnGuard(), r.spawnGuard(), r.spawnGuard()}
	for _, system := range []string{"payment", "stock"} {
		must(t, natswire.Results(system).Ensure(t.Context(), r.js))
	}
	results := r.tap("guard.results.*")
	// echo publishes every result so far again, newest first, once for each replica to compete over.
	echo := func(seen int) {
		for _, msg := range slices.Backward(results.messages()[:seen]) {
			for range replicas {
				r.reply(shop.Name(strings.TrimPrefix(msg.Subject, "guard.results.")), msg.Data)
			}
		}
	}
	// Three charges are overtaken by their own resends, and three results come only when their sagas have ended.
	overtaken, late := shop.Charges, shop.Reserves
	overtaken.Times, late.Times = 3, 3
	gates := []*faults.Gate{r.payment.HoldBefore(overtaken), r.stock.HoldAfter(late)}
	deliveries := r.delivery.HoldBefore(always(shop.Schedules))

	const orders = 8
	inputs := []shop.Input{good, undeliverable}
	var starts sync.WaitGroup
	for i := range orders {
		for _, replica := range replicas {
			task := fmt.Sprint("O-", i)
			starts.Go(func() {
				got, err := r.Agent.At(replica.URL).Try(t.Context(), http.MethodPost, "/v1/sagas", sagaRequest("order", task, inputs[i%2]),
					"Idempotency-Key", "start-"+task, "Prefer", "respond-async")
				if err != nil || got.Status != http.StatusAccepted {
					t.Errorf("start %s: %d %s %v", task, got.Status, got.Body, err)
				}
			})
		}
	}
	starts.Wait()
	awaitGate(t, "a delivery", deliveries)
	echo(len(results.messages()))
	deliveries.Release()
	for i := range orders {
		r.awaitTask(fmt.Sprint("O-", i), "concluded", concluded)
	}
	seen := len(results.messages())
	for _, gate := range gates {
		gate.Release()
		<-gate.Done()
	}
	echo(seen)
	r.awaitDrained(shop.Payment, shop.Stock)

	for i := range orders {
		task, state, effects := fmt.Sprint("O-", i), model.TaskStateCompleted, fulfilled
		if i%2 == 1 {
			state, effects = model.TaskStateCompensated, unwound
		}
		r.expectEnd(task, state, effects...)
		r.awaitEvent(task, "task."+string(state), "")
		count := map[string]int{}
		for _, e := range r.events(task) {
			count[e.Type]++
		}
		if count["action.recorded"] != 3 || count["action.succeeded"]+count["intent.succeeded"] != len(effects) || count["task."+string(state)] != 1 {
			t.Errorf("%s did not advance once for each step: %v", task, count)
		}
	}
	if letters := r.openHandoffs(); len(letters) > 0 {
		t.Errorf("a repeated reply was handed off: %+v", letters)
	}
}

// A refusal of an attempt that has been given up says nothing about the attempt after it.
func TestDrill27StaleRefusalSettlesNothing(t *testing.T) {
	t.Parallel()
	r := open(t, setup{timeout: shortTimeout})
	slow := r.payment.HoldBefore(always(shop.Charges))
	r.startSaga("order", "O-1", good)
	guardtest.Eventually(t, "a resend", func() bool { return slow.Hits() > 1 })
	r.reply(shop.Payment, result(shop.Tenant, r.Agent.Task("O-1").Items[0].Action, 1, http.StatusForbidden, ""))
	r.awaitDrained(shop.Payment)
	r.expectUndecided("O-1")
	slow.Release()
	r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...)
}

func result(tenant, id string, attempt, status int, body string) []byte {
	return jsonvalue.Must(natswire.Result{Tenant: tenant, ID: id, Attempt: attempt, Status: status, Headers: map[string]string{"etag": `"v1"`}, Body: body})
}

func (r *fixture) openHandoffs() []model.Handoff {
	r.t.Helper()
	return guardtest.Get[model.HandoffList](r.Owner, "/v1/handoffs?state=open").Items
}

// deadLetter publishes a message twice, and returns the one handoff that it must become.
func (r *fixture) deadLetter(system shop.Name, data []byte) model.Handoff {
	r.t.Helper()
	r.reply(system, data)
	r.reply(system, data)
	r.awaitDrained(system)
	letters := r.openHandoffs()
	if len(letters) != 1 {
		r.t.Fatalf("%q became %d handoffs", data, len(letters))
	}
	h := r.Owner.Handoff(letters[0].ID)
	if h.Kind != model.HandoffKindFailed || h.System != string(system) || h.DeadLetter == nil || h.DeadLetter.Size != len(data) {
		r.t.Fatalf("%q became %s", data, jsonvalue.Must(h))
	}
	return h
}

func TestUnusableMessagesBecomeDeadLetters(t *testing.T) {
	t.Parallel()
	r := open(t, setup{})
	slow := r.payment.HoldBefore(shop.Charges)
	r.startSaga("order", "O-1", good)
	awaitGate(t, "the charge", slow)
	id, body := r.Agent.Task("O-1").Items[0].Action, `{"id":"CHG-9","order":"O-1","amount":500,"state":"charged"}`

	for _, c := range []struct {
		name   string
		system shop.Name
		data   []byte
	}{
		{"not JSON", shop.Payment, []byte("<html>Bad Gateway</html>")},
		{"empty", shop.Payment, nil},
		{"binary", shop.Payment, []byte{0, 0xff, 0xfe, 0}},
		{"too large to keep", shop.Payment, []byte(strings.Repeat("x", 600<<10))},
		{"no status", shop.Payment, result(shop.Tenant, id, 1, 0, body)},
		{"unknown operation", shop.Payment, result(shop.Tenant, "nobody-sent-this", 1, http.StatusCreated, body)},
		{"attempt never made", shop.Payment, result(shop.Tenant, id, 9, http.StatusCreated, body)},
		{"another tenant", shop.Payment, result("tenant-other", id, 1, http.StatusCreated, body)},
		{"another system's success", shop.Stock, result(shop.Tenant, id, 1, http.StatusCreated, body)},
		{"another system's refusal", shop.Stock, result(shop.Tenant, id, 1, http.StatusUnprocessableEntity, "{}")},
	} {
		t.Log(c.name)
		h := r.deadLetter(c.system, c.data)
		if json.Valid(c.data) && h.DeadLetter.Text != string(c.data) {
			t.Errorf("the handoff shows %q", h.DeadLetter.Text)
		}
		r.Owner.Resolve(h, model.ResolutionRequest{Decision: model.DecisionRedrive}).Problem(http.StatusConflict, "still_unusable")
		r.decide(h, model.ResolutionRequest{Decision: model.DecisionKeep})
		hasSteps(t, r.Agent.Task("O-1"), "payment payment.charge in_progress")
	}
	slow.Release()
	if task := r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...); task.Items[0].Object != "CHG-1" {
		t.Errorf("the charge is %s", task.Items[0].Object)
	}
}

func TestAReplyIsReadByItsContractWhileTheConnectorIsFaulty(t *testing.T) {
	t.Parallel()
	r := open(t, setup{})
	slow := r.payment.HoldBefore(shop.Charges)
	r.startSaga("order", "O-1", good)
	awaitGate(t, "the charge", slow)
	r.renameCharge()

	slow.Release()

	r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...)
	if open := r.openHandoffs(); len(open) > 0 {
		t.Errorf("these are open: %+v", open)
	}
}

// dropContracts makes the writes in flight like those of a release that stored no contracts.
func (r *fixture) dropContracts() {
	r.t.Helper()
	db, err := pgx.Connect(r.t.Context(), r.Config.DatabaseURL)
	must(r.t, err)
	defer db.Close(r.t.Context())
	_, err = db.Exec(r.t.Context(), `
WITH t AS (UPDATE tasks SET revision = revision + 1 RETURNING id, revision)
UPDATE writes SET revision = t.revision, body = (body::jsonb #- '{1,contract,answers}')::json FROM t WHERE task = t.id`)
	must(r.t, err)
	r.Agent.Task("O-1") // so that the replica reads it
}

// holdChargeWithoutContract starts order O-1, and returns the gate that holds back the reply to its charge.
func (r *fixture) holdChargeWithoutContract() *faults.Gate {
	slow := r.payment.HoldBefore(shop.Charges)
	r.startSaga("order", "O-1", good)
	awaitGate(r.t, "the charge", slow)
	r.awaitEvent("O-1", "attempt.finished", "accepted")
	r.dropContracts()
	return slow
}

func (r *fixture) renameCharge() {
	r.reload("  charge:\n    description", "  debit:\n    description", "payment.charge", "payment.debit")
}

func (r *fixture) restoreCharge() {
	r.reload("  debit:\n    description", "  charge:\n    description", "payment.debit", "payment.charge")
}

// The reply to a write without a contract comes while a faulty connector file is in force, and becomes usable once
// the file is fixed.
func TestDeadLetterIsRedriven(t *testing.T) {
	t.Parallel()
	r := open(t, setup{})
	slow := r.holdChargeWithoutContract()
	r.renameCharge()
	slow.Release()
	guardtest.Eventually(t, "a dead letter", func() bool { return len(r.openHandoffs()) > 0 })
	h := r.Owner.Handoff(r.openHandoffs()[0].ID)
	r.Owner.Resolve(h, model.ResolutionRequest{Decision: model.DecisionRedrive}).Problem(http.StatusConflict, "still_unusable")

	r.restoreCharge()
	r.decide(h, model.ResolutionRequest{Decision: model.DecisionRedrive})
	r.expectEnd("O-1", model.TaskStateCompleted, fulfilled...)
	if left := r.openHandoffs(); len(left) > 0 {
		t.Errorf("still open: %+v", left)
	}
}
