package e2e

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// startWithClock starts a guard whose database's clock the returned function sets off from the true time.
func startWithClock(t *testing.T, options ...option) (w *world, set func(time.Duration)) {
	t.Helper()
	w = prepare(t, append(options, connector("dedupe_window: 24h", "dedupe_window: 1h"))...)
	db := w.session()
	db.exec(`
		CREATE TABLE skew AS SELECT interval '0' AS by;
		CREATE FUNCTION public.clock_timestamp() RETURNS timestamptz LANGUAGE sql AS 'SELECT pg_catalog.clock_timestamp() + by FROM skew'`)
	address, err := url.Parse(w.Config.DatabaseURL)
	must(t, err)
	query := address.Query()
	query.Set("search_path", "public,pg_catalog")
	address.RawQuery = query.Encode()
	w.Config.DatabaseURL = address.String()
	w.Use(w.Replica())
	w.Grant()
	return w, func(by time.Duration) { db.exec(fmt.Sprintf(`UPDATE skew SET by = '%f seconds'`, by.Seconds())) }
}

func TestAStepBackOfTheDatabasesClockReopensNoDedupeWindow(t *testing.T) {
	const step = 2 * time.Hour
	for name, stepBack := range map[string]func(*world, func(time.Duration)){
		"under a running replica": func(w *world, set func(time.Duration)) {
			set(0)
			guardtest.Eventually(w.t, "the step to be seen", func() bool { return w.metric("guard_clock_ahead_seconds") > 0 })
		},
		"on a replica that starts later": func(w *world, set func(time.Duration)) {
			set(0)
			guardtest.Eventually(w.t, "the step to be seen", func() bool { return w.metric("guard_clock_ahead_seconds") > 0 })
			w.restart()
		},
		"while no replica runs": func(w *world, set func(time.Duration)) {
			w.App.Stop()
			set(-step)
			w.Use(w.Replica())
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, set := startWithClock(t)
			h := w.loseReservation()
			sends := w.Inventory.Count(creates)
			set(step)
			guardtest.Eventually(t, "the window's end", func() bool { return time.Until(w.App.Store().Now()) > time.Hour })

			stepBack(w, set)

			w.decide(w.readHandoff(h.ID), model.ResolutionRequest{Decision: model.DecisionRedrive})
			w.awaitHandoff(model.HandoffKindUnknown)
			w.inventory.wantSent(creates, sends)
		})
	}
}

func TestTheGuardsTimeRejoinsAClockThatIsSetRight(t *testing.T) {
	w, set := startWithClock(t)
	set(-time.Hour)
	guardtest.Eventually(t, "the step to be seen", func() bool { return w.metric("guard_clock_ahead_seconds") > 3000 })
	equal(t, "the guard's time is true", time.Since(w.reserve().CreatedAt).Abs() < 30*time.Minute, true)

	set(0)

	guardtest.Eventually(t, "the lead to go", func() bool { return w.metric("guard_clock_ahead_seconds") < 600 })
	equal(t, "the guard's time is true", time.Since(w.App.Store().Now()).Abs() < 30*time.Minute, true)
}
