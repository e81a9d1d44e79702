package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

const openCircuits = `guard_open_circuits{system="inventory"}`

func askedToWait(seconds string) faults.Response {
	return faults.Response{Status: http.StatusTooManyRequests, Header: map[string]string{"Retry-After": seconds}}
}

// reserveEach makes a reservation in each of n tasks, which are named like their actions.
func (w *world) reserveEach(n int) (ids []string) {
	w.t.Helper()
	for i := range n {
		ids = append(ids, w.Agent.Act(fmt.Sprint("r-", i), guardtest.Reserve(fmt.Sprint("r-", i), 1)).ID)
	}
	return ids
}

func (w *world) awaitHeld(n int) {
	w.t.Helper()
	db := w.session()
	guardtest.Eventually(w.t, fmt.Sprint(n, " held writes"), func() bool { return db.holds(fmt.Sprint(`count(*) >= `, n, ` FROM writes WHERE held`)) })
}

func TestRetryAfterPausesEveryReplicaAndOnlyThatSystem(t *testing.T) {
	const writes = 20
	w := start(t, namesake)
	stranger, _ := w.stranger()
	first := w.URL
	w.Use(w.Replica())
	w.Inventory.Answer(creates, askedToWait("3000"))
	guardtest.Read[model.Action](w.Agent.At(first).Post("/v1/actions", "limited", reservation(1), guardtest.Async...), http.StatusAccepted)
	guardtest.Eventually(t, "the other replica to hear of it", func() bool { return w.metric(openCircuits) == 1 })

	for i := range writes {
		w.begin(fmt.Sprint(i), guardtest.Reserve(fmt.Sprint(i), 1))
	}

	stranger.Act("theirs", reservation(1))
	w.Agent.Act("elsewhere", inWarehouse(guardtest.Reserve("elsewhere", 1)))
	w.inventory.wantSent(anything, 1)
	mentions(t, w.Agent.Action("0").Reason, "paused", "429")
	undone := guardtest.Read[model.Task](w.Agent.UndoTask("undo", "0"), http.StatusCreated)
	equal(t, "a task whose write was held", undone.State, model.TaskStateCompensated)

	w.session().exec(`UPDATE outages SET retry_at = now(), probe_at = now()`) // the time has passed
	for i := 1; i < writes; i++ {
		equal(t, "attempts", outcomes(w.awaitAction(fmt.Sprint(i), model.StateSucceeded).Attempts), []string{"applied"})
	}
	w.awaitAction("limited", model.StateSucceeded)
	equal(t, "effects", len(w.inventory.effects()), writes)
	equal(t, "open circuits", w.metric(openCircuits), 0)
}

func TestAnOutageSpendsNoTriesAndGivesOneHandoff(t *testing.T) {
	const undos = 30
	for name, c := range map[string]struct {
		down   faults.Match
		status int
	}{
		"all is down":                   {anything, http.StatusServiceUnavailable},
		"only writes are down":          {patches, http.StatusServiceUnavailable},
		"a gateway loses writes unseen": {patches, http.StatusBadGateway},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, connectorKey("circuit_breaker: { handoff_after: 1s }"), connector("first_delay: 20ms, max_delay: 100ms", "first_delay: 200ms, max_delay: 2s"))
			w.Replica()
			ids := w.reserveEach(undos)
			gate := w.Inventory.Answer(always(c.down), status(c.status))

			together(t, undos, func(i int) (guardtest.Response, error) {
				return w.Agent.Try(t.Context(), http.MethodPost, "/v1/intents", undoOf(ids[i]), "Idempotency-Key", "undo-"+ids[i], "Prefer", "respond-async")
			})
			w.awaitHeld(undos - 1)
			calls := gate.Hits()
			guardtest.Eventually(t, "probes", func() bool { return gate.Hits() >= calls+4 }) // more than a write has tries

			h := await(t, "the outage's handoff", func() []model.Handoff { return w.handoffs("") }, func(hs []model.Handoff) bool { return len(hs) > 0 })
			equal(t, "the handoffs", each(h, func(h model.Handoff) string { return fmt.Sprint(h.Kind, " ", h.System, " ", h.Owner) }), []string{"outage inventory reservations"})
			if calls > 2*undos {
				t.Errorf("%d undos made %d calls", undos, calls)
			}

			gate.Release()
			for _, id := range ids {
				w.inventory.wantRecord(w.awaitIntent("undo-"+id, model.StateSucceeded).Condition.Object, 1, inventory.Cancelled)
			}
			guardtest.Eventually(t, "the handoff to close", func() bool { return len(w.handoffs("state=open")) == 0 })
			equal(t, "handoffs", len(w.handoffs("")), 1)
		})
	}
}

func TestUnknownWritesWaitOutAnOutage(t *testing.T) {
	const writes = 8
	w := start(t, connector(longTimeout, "timeout: 3s", "first_delay: 20ms, max_delay: 100ms", "first_delay: 200ms, max_delay: 2s"))
	replies, down := w.Inventory.HoldAfter(always(creates)), w.Inventory.LookupsDown()
	for i := range writes {
		w.begin(fmt.Sprint(i), guardtest.Reserve(fmt.Sprint(i), 1))
	}
	w.awaitHeld(writes - 1)
	calls := down.Hits()
	guardtest.Eventually(t, "probes", func() bool { return down.Hits() >= calls+4 })

	replies.Release()
	down.Release()

	for i := range writes {
		w.awaitAction(fmt.Sprint(i), model.StateSucceeded)
	}
	equal(t, "effects", len(w.inventory.effects()), writes)
	equal(t, "handoffs", len(w.handoffs("")), 0)
}

func TestWritesThatFailForTheirOwnReasonsDoNotStopTheRest(t *testing.T) {
	const bad = 6
	w := start(t)
	w.Inventory.Answer(always(faults.Match{Method: http.MethodPost, Body: "bad-"}), status(http.StatusServiceUnavailable))
	together(t, bad, func(i int) (guardtest.Response, error) {
		id := fmt.Sprint("bad-", i)
		return w.Agent.Try(t.Context(), http.MethodPost, "/v1/actions", guardtest.Reserve(id, 1), "Idempotency-Key", id, "Prefer", "respond-async")
	})
	guardtest.Eventually(t, "the circuit to open", func() bool { return w.metric(openCircuits) == 1 })

	w.reserve()

	w.inventory.wantEffects("reserve RES-71")
}

func TestAWriteIsHeldNoLongerThanTheTaskDeadline(t *testing.T) {
	w := start(t, func(o *guardtest.Options) { o.ConfigEdits = append(o.ConfigEdits, "auth:", "task_deadline: 2s\nauth:") })
	w.reserve()
	w.Inventory.Answer(anything, askedToWait("3000"))

	undo := w.undo("reserve", model.StateFailed)

	mentions(t, undo.StateReason, "has been unavailable since")
	equal(t, "its handoff", w.Owner.Handoff(undo.Handoff).Kind, model.HandoffKindFailed)
	equal(t, "open handoffs", len(w.handoffs("state=open")), 1)
}

func TestASagaTakesItsAlternativeWhileASystemIsPaused(t *testing.T) {
	w := start(t, twoSystems, connector("first_delay: 20ms, max_delay: 100ms", "first_delay: 20ms, max_delay: 1s"), func(o *guardtest.Options) {
		o.Sagas = append(o.Sagas, `
saga: either
steps:
  - name: reserve
    type: inventory.reserve
    input: { qty: 1 }
    otherwise: { name: elsewhere, type: warehouse.reserve, input: { qty: 1 } }`)
	})
	w.Inventory.Answer(always(anything), status(http.StatusServiceUnavailable))
	together(t, 6, func(i int) (guardtest.Response, error) {
		return w.Agent.Try(t.Context(), http.MethodPost, "/v1/actions", guardtest.Reserve(fmt.Sprint(i), 1), "Idempotency-Key", fmt.Sprint(i), "Prefer", "respond-async")
	})
	guardtest.Eventually(t, "the circuit to open", func() bool { return w.metric(openCircuits) == 1 })

	saga := guardtest.Read[model.Task](w.Agent.Post("/v1/sagas", "saga", `{"saga":"either","task":"T-71","input":{}}`), http.StatusCreated)

	equal(t, "the saga", saga.State, model.TaskStateCompleted)
	w.warehouse.wantEffects("reserve RES-71")
}

func TestACircuitWithNothingToProbeWithClosesByItself(t *testing.T) {
	w := start(t)
	w.Inventory.Answer(creates, askedToWait("3000"))
	w.begin("reserve", reservation(2))
	w.awaitHeld(1)
	w.undoTask(model.TaskStateCompensated)

	w.session().exec(`UPDATE outages SET retry_at = now(), probe_at = now()`)

	guardtest.Eventually(t, "the circuit to close", func() bool { return w.metric(openCircuits) == 0 })
}

func TestAStepWithOneAttemptCanStillProbe(t *testing.T) {
	w := start(t, func(o *guardtest.Options) {
		o.Sagas = append(o.Sagas, "saga: once\nsteps: [{ name: reserve, type: inventory.reserve, input: { qty: 1 }, retry: { attempts: 1 } }]")
	})
	w.session().exec(`INSERT INTO outages VALUES ('tenant-demo', 'inventory', 'It was down.', now() - interval '1m', true, now() - interval '1m', now() + interval '1h')`)
	guardtest.Eventually(t, "the circuit to open", func() bool { return w.metric(openCircuits) == 1 })
	w.session().exec(`UPDATE outages SET probe_at = now()`)

	saga := guardtest.Read[model.Task](w.Agent.Post("/v1/sagas", "saga", `{"saga":"once","task":"T-71","input":{}}`), http.StatusCreated)

	equal(t, "the saga", saga.State, model.TaskStateCompleted)
}

func TestACircuitBreakerCanBeTurnedOff(t *testing.T) {
	w := start(t, connectorKey("circuit_breaker: { failures: 0 }"))
	w.Inventory.Answer(creates, askedToWait("3000"))
	w.begin("limited", guardtest.Reserve("limited", 1))
	guardtest.Eventually(t, "the 429", func() bool { return w.Agent.Action("limited").Reason != "" })

	w.reserve()
}
