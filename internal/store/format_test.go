package store_test

import (
	"net/http"
	"testing"
	"time"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

const (
	newerDocument = `[99,{"added_later":true}]`
	// storeNewer is what a later release's commit does to a row.
	storeNewer   = ` SET revision = revision + 1, body = '` + newerDocument + `'`
	stillIsNewer = ` WHERE body::text = '` + newerDocument + `'`
)

func TestATaskInANewerFormatIsNeitherReadNorRewritten(t *testing.T) {
	w := start(t, nil)
	w.Agent.Act("a", guardtest.Reserve("T", 1)) // the replica now has the task in memory
	w.exec(`UPDATE tasks` + storeNewer)
	w.Inventory.ClearRequests()

	for _, answer := range []guardtest.Response{
		w.Agent.Post("/v1/actions", "b", guardtest.Reserve("T", 1)),
		w.Agent.UndoTask("undo", "T"),
		w.Agent.Do(http.MethodGet, "/v1/tasks/T", nil),
	} {
		answer.Problem(http.StatusServiceUnavailable, "newer_format")
	}

	if tasks, writes, sent := w.count(`tasks`+stillIsNewer), w.count(`writes`), w.Inventory.Count(faults.Match{}); tasks != 1 || writes != 1 || sent != 0 {
		t.Errorf("%d newer tasks and %d writes are stored, and %d requests were sent; want 1, 1 and 0", tasks, writes, sent)
	}
	w.Agent.Act("other", guardtest.Reserve("U", 1))
}

func TestAPolicyInANewerFormatPermitsNothingAndIsNotRewritten(t *testing.T) {
	w := start(t, nil)
	w.Agent.Act("a", guardtest.Reserve("T", 1))
	w.exec(`UPDATE policies` + storeNewer)

	w.Agent.Post("/v1/actions", "b", guardtest.Reserve("T", 1)).Problem(http.StatusServiceUnavailable, "newer_format")
	w.Admin.Do(http.MethodDelete, "/v1/grants/agents", nil).Problem(http.StatusServiceUnavailable, "newer_format")

	if n := w.count(`policies` + stillIsNewer); n != 1 {
		t.Error("the policy was rewritten")
	}
}

func TestRetentionPassesOverNewerFormats(t *testing.T) {
	w := start(t, nil)
	for _, id := range []string{"newer", "ours"} {
		w.Agent.Act(id, guardtest.Reserve(id, 1))
		w.complete(id)
	}
	w.exec(`UPDATE tasks` + storeNewer + ` WHERE id = 'newer'`)
	w.exec(`INSERT INTO batches (tenant, id, body) SELECT tenant, 'newer', body FROM tasks WHERE id = 'newer'`)

	w.retire(w.now().Add(time.Hour), 1, 0)

	if tasks, batches := w.count(`tasks`+stillIsNewer), w.count(`batches`+stillIsNewer); tasks != 1 || batches != 1 {
		t.Errorf("%d tasks and %d batches are as the newer release left them; want 1 of each", tasks, batches)
	}
	w.Owner.Do(http.MethodGet, "/v1/batches/newer", nil).Problem(http.StatusServiceUnavailable, "newer_format")
	guardtest.Read[model.Problem](w.Owner.Do(http.MethodGet, "/v1/tasks/ours", nil), http.StatusGone)
}
