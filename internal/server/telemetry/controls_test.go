package telemetry_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestApprovalsAndLimitsAreCounted(t *testing.T) {
	t.Parallel()
	w := guardtest.Start(t, withLongTimeouts(guardtest.Options{
		Edits: []string{
			"    scope: [qty, state]", "    approval: { by: reservations, expires: 4h }\n    scope: [qty, state]",
			"    description: Tell the customer.", "    approval: { by: reservations, expires: 1s }\n    description: Tell the customer.",
		},
		Configure: func(c *config.Config) { c.Handoffs.CheckAfter = time.Millisecond },
	}))
	counts := func(n float64) map[string]float64 {
		want := map[string]float64{"guard_held_actions": 0, `guard_open_handoffs{kind="approval"}`: 0, `guard_handoffs_opened_total{kind="approval"}`: 4 * n}
		for _, result := range []string{"approved", "rejected", "expired", "dropped"} {
			want[`guard_approvals_total{result="`+result+`"}`] = n
		}
		return want
	}
	expect(t, w, counts(0))
	handoffs := map[string]string{}
	for _, task := range []string{"approve", "reject", "undone"} {
		handoffs[task] = guardtest.Read[model.Action](w.Agent.Post("/v1/actions", task, guardtest.Reserve(task, 1)), http.StatusAccepted).Handoff
	}
	expect(t, w, map[string]float64{"guard_held_actions": 3, `guard_open_handoffs{kind="approval"}`: 3, "guard_overdue_handoffs": 0, "guard_outbox_backlog": 0})
	for _, d := range []model.Decision{model.DecisionApprove, model.DecisionReject} {
		w.Owner.Resolve(w.Owner.Handoff(handoffs[string(d)]), model.ResolutionRequest{Decision: d, Reason: "So."})
	}
	w.Agent.UndoTask("undo", "undone")
	w.Agent.Post("/v1/actions", "late", model.ActionRequest{Task: "late", Step: "notify", Type: "inventory.notify", Input: []byte(`{"text":"Hello."}`)})
	expect(t, w, counts(1))
	expect(t, w, map[string]float64{`guard_write_duration_seconds_count{kind="action",system="inventory"}`: 1, "guard_limit_refusals_total": 0, "guard_automatic_suspensions_total": 0})

	grant := guardtest.Get[model.Grant](w.Admin, "/v1/grants/agents")
	for i, onExceed := range []model.OnExceed{model.OnExceedRefuse, model.OnExceedSuspend} {
		grant.Limits, grant.OnExceed = []model.WriteLimit{{Writes: new(int64(0)), Per: "1h"}}, onExceed
		guardtest.Read[model.Grant](w.Admin.Do(http.MethodPut, "/v1/grants/agents", grant), http.StatusOK)
		w.Agent.Post("/v1/actions", "over", guardtest.Reserve("over", 1)).Problem(http.StatusTooManyRequests, "limit_exceeded")
		expect(t, w, map[string]float64{"guard_limit_refusals_total": float64(i + 1), "guard_automatic_suspensions_total": float64(i)})
	}
}

func TestAHeldActionAgesFromItsRelease(t *testing.T) {
	t.Parallel()
	w := guardtest.Start(t, withLongTimeouts(guardtest.Options{}))
	db, err := pgx.Connect(t.Context(), w.Config.DatabaseURL)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close(t.Context())
	age := func(column string) {
		if _, err := db.Exec(t.Context(), `UPDATE writes SET `+column+` = `+column+` - interval '3 hours'`); err != nil {
			t.Fatal(err)
		}
	}
	holdLong := func(task string) {
		w.Agent.Post("/v1/actions", task, model.ActionRequest{Task: task, Step: "email", Type: "inventory.email", Input: []byte(`{"message":"Hello."}`)})
		age("created_at")
		expect(t, w, map[string]float64{"guard_held_actions": 1, "guard_stalled_tasks": 0})
		guardtest.Read[model.Task](w.Agent.Do(http.MethodPost, "/v1/tasks/"+task+"/completion", nil, guardtest.Async...), http.StatusAccepted)
	}
	send := w.Inventory.HoldBefore(faults.Match{Key: "slow"})
	holdLong("slow")
	expect(t, w, map[string]float64{"guard_held_actions": 0, "guard_stalled_tasks": 0})
	age("released_at")
	expect(t, w, map[string]float64{"guard_stalled_tasks": 1})
	send.Release()

	w.Inventory.LookupsDown()
	w.Inventory.DropReply(faults.Match{Key: "lost", Times: faults.Always})
	holdLong("lost")
	if got := expect(t, w, map[string]float64{"guard_unknown_writes": 1})["guard_oldest_unknown_age_seconds"]; got > time.Hour.Seconds() {
		t.Errorf("it has been unknown for %v s", got)
	}
}
