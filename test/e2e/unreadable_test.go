package e2e

import (
	"bytes"
	"encoding/json"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"example.com/guard/internal/cli"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// export runs `guard export`, and counts its lines by kind.
func (w *world) export() map[string]int {
	w.t.Helper()
	var out, problems bytes.Buffer
	env := func(name string) (string, bool) {
		if name == "GUARD_DATABASE_URL" {
			return w.Config.DatabaseURL, true
		}
		return w.Lookup(name)
	}
	args := []string{"export", "--config", filepath.Join(w.Dir, "guard.yaml"), "--tenant", inventory.Tenant}
	if code := cli.Run(w.t.Context(), args, &cli.Process{Stdout: &out, Stderr: &problems, Env: env}); code != 0 {
		w.t.Fatalf("the export ended with %d: %s", code, &problems)
	}
	kinds := map[string]int{}
	for text := range bytes.Lines(out.Bytes()) {
		var line struct{ Record string }
		must(w.t, json.Unmarshal(text, &line))
		kinds[line.Record]++
	}
	return kinds
}

// restart leaves nothing in memory.
func (w *world) restart() {
	w.App.Stop()
	w.Use(w.Replica())
}

var damages = map[string]string{
	"a header of the wrong shape": `UPDATE tasks SET body = '{"state": 5}' WHERE id = 'T-71'`,
	"a write of the wrong shape":  `UPDATE writes SET body = '{"seq": "one"}' WHERE id = 'second'`,
	"an empty write":              `UPDATE writes SET body = '{}' WHERE id = 'second'`,
	"a missing write":             `DELETE FROM writes WHERE id = 'reserve'`,
	"an intent without an action": `DELETE FROM writes WHERE id = 'third'`,
}

func TestAnUnreadableTaskGetsOneHandoffAndBreaksNothingElse(t *testing.T) {
	for name, damage := range damages {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			w.reserve()
			w.Agent.Act("second", reservation(1))
			w.Agent.Act("third", reservation(1))
			w.undo("third", model.StateSucceeded)
			w.Agent.Act("sound", guardtest.Reserve("T-72", 1))
			w.session().exec(damage)
			w.restart()

			actions := guardtest.Get[model.ActionList](w.Owner, "/v1/actions")
			refused := w.Agent.UndoTask("undo", task).Problem(http.StatusConflict, "task_unreadable")

			equal(t, "the listed actions", each(actions.Items, func(a model.Action) string { return a.ID }), []string{"sound"})
			equal(t, "what the list could not read", actions.Unreadable, []string{task})
			equal(t, "a listed task", guardtest.Get[model.TaskList](w.Agent, "/v1/tasks").Items[0].ID, "T-72")
			open := w.handoffs("state=open&search=" + task)
			equal(t, "the handoffs", each(open, func(h model.Handoff) string { return string(h.Kind) + h.Owner + h.ID }), []string{"unreadablereservations" + refused.Handoff})
			kinds := w.export()
			equal(t, "the export", []int{kinds["unreadable_task"], kinds["action"], kinds["end"]}, []int{1, 1, 1})
			w.As("agent-2", "agents").Do(http.MethodGet, "/v1/tasks/"+task, nil).Problem(http.StatusNotFound, "not_found")

			w.decide(open[0], model.ResolutionRequest{Decision: model.DecisionHandledOutside, Reference: "OPS-1"})
			w.Owner.Do(http.MethodGet, "/v1/tasks/"+task, nil).Problem(http.StatusConflict, "task_unreadable")
			equal(t, "open handoffs after the decision", len(w.handoffs("state=open")), 0)
		})
	}
}

func TestDueWorkInAnUnreadableTaskIsHandedOffAndPutAside(t *testing.T) {
	w := start(t)
	w.announce("reserve", announced(reservation(2)))
	w.App.Stop()
	db := w.session()
	db.exec(`UPDATE writes SET body = '{"seq": "one"}', due = now()`)

	w.Use(w.Replica())

	guardtest.Eventually(t, "the handoff", func() bool { return len(w.handoffs("kind=unreadable")) == 1 })
	guardtest.Eventually(t, "the work to be put aside", func() bool { return db.holds(`(SELECT due > now() + '30s' FROM writes WHERE id = 'reserve')`) })
	w.Inventory.Answer(creates, status(http.StatusServiceUnavailable))
	w.Agent.Act("retried", guardtest.Reserve("T-72", 1))
}

func TestAnUnreadableTaskDoesNotStopOthersUndos(t *testing.T) {
	w := start(t)
	since := time.Now().Add(-time.Minute)
	w.Agent.Act("create", guardtest.Reserve("damaged", 2))
	w.Agent.Act("amend", amendment(5))
	w.session().exec(`UPDATE writes SET body = '{"seq": "one"}' WHERE id = 'create'`)
	w.restart()

	preview, request := w.previewBatch(since, time.Now().Add(time.Minute))
	batch := guardtest.Read[model.Batch](w.Owner.Post("/v1/batches", "batch", request), http.StatusCreated)

	equal(t, "the batch", batch.State, model.BatchStatePartial)
	equal(t, "what the preview could not read", preview.Unreadable, []string{"damaged"})
	w.inventory.wantRecord(res, 2, inventory.Reserved)
}

func TestATaskInANewerFormatIsLeftOutOfListsWithoutAHandoff(t *testing.T) {
	w := start(t)
	w.reserve()
	w.session().exec(`UPDATE tasks SET body = '[99,{}]'`)
	w.restart()

	equal(t, "what the list could not read", guardtest.Get[model.TaskList](w.Owner, "/v1/tasks").Unreadable, []string{task})
	w.Owner.Do(http.MethodGet, "/v1/tasks/"+task, nil).Problem(http.StatusServiceUnavailable, "newer_format")
	equal(t, "handoffs", len(w.handoffs("")), 0)
}
