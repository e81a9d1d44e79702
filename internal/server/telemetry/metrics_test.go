package telemetry_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
)

func TestMetricsFollowTheWork(t *testing.T) {
	t.Parallel()
	hook := httptest.NewServer(http.NotFoundHandler())
	defer hook.Close()
	w := guardtest.Start(t, withLongTimeouts(guardtest.Options{
		ConfigEdits: []string{"auth:", "webhooks: [{ secret: whsec_c2VjcmV0, url: '" + hook.URL + "', events: [handoff.opened] }]\nauth:"},
		Configure:   func(c *config.Config) { c.Handoffs.CheckAfter = time.Millisecond },
	}))
	w.Agent.Act("private-a", guardtest.Reserve("private-undone", 1))
	w.Agent.UndoTask("private-ua", "private-undone")

	edited := w.Agent.Act("private-b", guardtest.Reserve("private-edited", 2))
	if _, err := w.Inventory.EditQty(t.Context(), edited.Evidence.Object, 3); err != nil {
		t.Fatal(err)
	}
	w.Agent.Undo("private-ub", "private-b")

	w.Agent.Act("private-c", guardtest.Reserve("private-failing", 1))
	w.Inventory.Answer(faults.Match{Key: "private-uc", Times: faults.Always}, faults.Response{Status: http.StatusServiceUnavailable})
	w.Agent.Undo("private-uc", "private-c")

	lookups := w.Inventory.LookupsDown()
	w.Inventory.DropReply(faults.Match{Key: "private-d"})
	w.Agent.Post("/v1/actions", "private-d", guardtest.Reserve("private-lost", 1))
	w.Agent.Do("PRIVATE", "/private-path", nil)
	w.Agent.Task("private-lost")

	got := expect(t, w, map[string]float64{
		`guard_write_outcomes_total{kind="action",state="succeeded",system="inventory"}`: 3,
		`guard_write_outcomes_total{kind="action",state="unknown",system="inventory"}`:   1,
		`guard_write_outcomes_total{kind="intent",state="succeeded",system="inventory"}`: 1,
		`guard_write_duration_seconds_count{kind="intent",system="inventory"}`:           3,
		`guard_calls_total{call="send",outcome="retry",system="inventory"}`:              2,
		`guard_call_duration_seconds_count{call="send",system="inventory"}`:              7,
		`guard_http_requests_total{method="GET",route="/v1/tasks/{id}",status="200"}`:    1,
		`guard_http_request_duration_seconds_count{method="POST",route="/v1/actions"}`:   4,
		`guard_http_request_duration_seconds_count{method="other",route="unmatched"}`:    1,

		`guard_failed_compensations_total{state="conflict"}`: 1,
		`guard_failed_compensations_total{state="failed"}`:   1,
		`guard_failed_compensations_total{state="denied"}`:   0,
		`guard_retries_total{system="inventory"}`:            1,
		`guard_task_outcomes_total{state="compensated"}`:     1,
		`guard_handoffs_opened_total{kind="unknown"}`:        1,
		`guard_open_handoffs{kind="conflict"}`:               1,
		`guard_dead_letters{source="write"}`:                 1,
		`guard_dead_letters{source="message"}`:               0,

		"guard_overdue_handoffs": 3, "guard_unknown_writes": 1, "guard_stalled_tasks": 0, "guard_notification_backlog": 3,
		"guard_database_up": 1, "guard_http_requests_in_flight": 1,
	})
	for _, name := range []string{"guard_oldest_unknown_age_seconds", "guard_transitions_total", "guard_commits_total", "guard_reads_total"} {
		if got[name] <= 0 {
			t.Errorf("%s is %v", name, got[name])
		}
	}
	guardtest.Eventually(t, "a notification is late", func() bool { return scrape(t, w)["guard_oldest_notification_age_seconds"] > 0 })

	text := scrapeText(w)
	if leak := regexp.MustCompile(`(?i).*(private|tenant-demo|agent-1).*`).FindString(text); leak != "" {
		t.Errorf("a caller's text is in the metrics: %s", leak)
	}
	if problems, err := promlint.New(strings.NewReader(text)).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("lint: %v %v", problems, err)
	}
	checkRulesAndDocs(t, text)

	lookups.Release()
	expect(t, w, map[string]float64{"guard_unknown_writes": 0, "guard_oldest_unknown_age_seconds": 0, `guard_open_handoffs{kind="unknown"}`: 0})
}

func TestAnIncompleteUndoCountsAsFailed(t *testing.T) {
	t.Parallel()
	w := guardtest.Start(t, withLongTimeouts(guardtest.Options{Edits: []string{`qty: "{{ forward.before.qty }}"`, "qty: 7"}}))
	counts := func(n float64) map[string]float64 {
		return map[string]float64{
			`guard_failed_compensations_total{state="incomplete"}`: n, `guard_handoffs_opened_total{kind="incomplete"}`: n, `guard_open_handoffs{kind="incomplete"}`: n,
		}
	}
	expect(t, w, counts(0))
	w.Agent.Act("amend", guardtest.Amend("T-2", w.Agent.Act("reserve", guardtest.Reserve("T-1", 2)).Evidence.Object, 5))
	w.Agent.Undo("undo", "amend")
	if got := expect(t, w, counts(1))[`guard_write_outcomes_total{kind="intent",state="succeeded",system="inventory"}`]; got != 0 {
		t.Errorf("%v undos count as succeeded", got)
	}
}

// checkRulesAndDocs checks the alert rules and the docs against a scrape in which every metric has a series.
func checkRulesAndDocs(t *testing.T, scraped string) {
	t.Helper()
	read := func(path string) string {
		text, err := os.ReadFile("../../../" + path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	each := func(text, pattern, what string, holds func(name string) bool) {
		matches := regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
		if len(matches) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
		for _, m := range matches {
			if !holds(m[1]) {
				t.Errorf("%s %s", m[1], what)
			}
		}
	}
	rules, cases, manual := read("deploy/alerts.yaml"), read("deploy/alerts_test.yaml"), read("docs/operations.md")
	documented := func(name string) bool { return strings.Contains(manual, "| `"+name+"` |") }
	each(rules+manual, `\b(guard_[a-z_]+[a-z])\b`, "is no metric", func(name string) bool { return strings.Contains(scraped, "# TYPE "+name+" ") })
	each(scraped, `# TYPE (guard_\w+)`, "is not in the manual", documented)
	each(rules, `alert: (\w+)`, "is not in the manual", documented)
	each(rules, `alert: (\w+)`, "has no test case", func(name string) bool { return strings.Contains(cases, "alertname: "+name+"\n") })
}

func TestGaugesShowWorkThatDoesNotMove(t *testing.T) {
	t.Parallel()
	w := guardtest.Start(t, withLongTimeouts(guardtest.Options{Configure: func(c *config.Config) { c.Limits.SendsPerSystem = 1 }}))
	w.Agent.Act("old", guardtest.Reserve("settled", 1))
	held := w.Inventory.HoldBefore(faults.Match{Key: "first"})
	w.Agent.Post("/v1/actions", "first", guardtest.Reserve("held", 1), guardtest.Async...)
	<-held.Reached()
	w.Agent.Post("/v1/actions", "second", guardtest.Reserve("queued", 1), guardtest.Async...)
	if got := expect(t, w, map[string]float64{"guard_outbox_backlog": 1, "guard_stalled_tasks": 0}); got["guard_outbox_lag_seconds"] <= 0 {
		t.Error("a backlog has no lag")
	}

	db, err := pgx.Connect(t.Context(), w.Config.DatabaseURL)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close(t.Context())
	if _, err := db.Exec(t.Context(), `UPDATE writes SET created_at = created_at - interval '16 minutes'`); err != nil {
		t.Fatal(err)
	}
	expect(t, w, map[string]float64{"guard_stalled_tasks": 2})

	held.Release()
	guardtest.Eventually(t, "the queued write succeeds", func() bool { return w.Agent.Action("second").State == model.StateSucceeded })
	expect(t, w, map[string]float64{"guard_outbox_backlog": 0, "guard_outbox_lag_seconds": 0, "guard_stalled_tasks": 0})
}

func TestMetricsOutlastTheDatabase(t *testing.T) {
	t.Parallel()
	server := pgtest.Server(t)
	w := guardtest.Start(t, withLongTimeouts(guardtest.Options{DatabaseURL: server.URL()}))
	expect(t, w, map[string]float64{"guard_database_up": 1})
	if err := server.Crash(); err != nil {
		t.Fatal(err)
	}
	w.Agent.Post("/v1/actions", "a", guardtest.Reserve("T", 1)).Problem(http.StatusServiceUnavailable, "database_unavailable")
	got := expect(t, w, map[string]float64{"guard_database_up": 0, `guard_http_requests_total{method="POST",route="/v1/actions",status="503"}`: 1})
	if _, shown := got["guard_unknown_writes"]; shown {
		t.Error("a gauge that cannot be read has a value")
	}
	if err := server.Restart(t.Context()); err != nil {
		t.Fatal(err)
	}
	expect(t, w, map[string]float64{"guard_database_up": 1, "guard_unknown_writes": 0})
}
