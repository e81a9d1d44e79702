package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestOverloadIsShedAndNothingOfItIsDone(t *testing.T) {
	const room = 3
	w := start(t, configure(func(c *config.Config) { c.Limits.RequestsInFlight = room }))
	held := w.Inventory.HoldBefore(always(creates))
	var admitted []func() guardtest.Response
	for i := range room {
		admitted = append(admitted, background(t, func() (guardtest.Response, error) {
			return post(t, w.Agent, "/v1/actions", fmt.Sprint(i), reservation(1))
		}))
	}
	guardtest.Eventually(t, "a full house", func() bool { return held.Hits() == room })

	shed := w.Agent.Post("/v1/actions", "shed", reservation(1))

	shed.Problem(http.StatusServiceUnavailable, "overloaded")
	equal(t, "Retry-After", shed.Header.Get("Retry-After"), "1")
	equal(t, "/healthz", w.Agent.Do(http.MethodGet, "/healthz", nil).Status, http.StatusOK)
	held.Release()
	for _, answer := range admitted {
		equal(t, "an admitted request", answer().Status, http.StatusCreated)
	}
	w.inventory.wantSent(keyed("shed"), 0)
	again := w.Agent.Post("/v1/actions", "shed", reservation(1))
	equal(t, "the same request later", []any{again.Status, again.Header.Get("Idempotent-Replayed")}, []any{http.StatusCreated, ""})
}

func TestTenantRateHoldsBackOnlyThatTenant(t *testing.T) {
	const grants = 2 // the requests that start makes
	w := start(t, twoTenants, configure(func(c *config.Config) { c.Limits.TenantRate, c.Limits.TenantBurst = 0.001, grants+1 }))
	w.reserve()

	limited := w.Agent.Post("/v1/actions", "limited", reservation(1))

	limited.Problem(http.StatusTooManyRequests, "rate_limited")
	equal(t, "Retry-After", limited.Header.Get("Retry-After"), "1000")
	w.inventory.wantSent(creates, 1)
	stranger, _ := w.stranger()
	stranger.Act("theirs", reservation(1))
}

func TestHungSystemTakesOnlyItsShare(t *testing.T) {
	const share, writes = 2, 6
	w := start(t, twoSystems, configure(func(c *config.Config) { c.Limits.SendsPerSystem = share }))
	hung := w.Inventory.HoldBefore(always(creates))
	for i := range writes {
		w.begin(fmt.Sprint(i), guardtest.Reserve(fmt.Sprint(i), 1))
	}
	guardtest.Eventually(t, "its share in use", func() bool { return hung.Hits() >= share })

	w.Agent.Act("elsewhere", inWarehouse(reservation(1)))
	w.undo("elsewhere", model.StateSucceeded)

	equal(t, "calls to the hung system", hung.Hits(), share)
	hung.Release()
	for i := range writes {
		equal(t, "attempts", len(w.awaitAction(fmt.Sprint(i), model.StateSucceeded).Attempts), 1)
	}
}
