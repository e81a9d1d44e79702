package e2e

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func batchPreviewPath(since, until time.Time) string {
	query := url.Values{"agent": {"agent-1"}, "since": {since.Format(time.RFC3339Nano)}}
	if !until.IsZero() {
		query.Set("until", until.Format(time.RFC3339Nano))
	}
	return "/v1/batches/preview?" + query.Encode()
}

// previewBatch returns the preview of the agent's writes in the window, and the request that would undo them.
func (w *world) previewBatch(since, until time.Time) (model.BatchPreview, model.BatchRequest) {
	w.t.Helper()
	p := guardtest.Get[model.BatchPreview](w.Owner, batchPreviewPath(since, until))
	return p, model.BatchRequest{Agent: p.Agent, Since: since, Until: until, Reason: "It followed a forged instruction.", Digest: p.Digest}
}

func TestBatchUndoesOneAgentsWritesInAWindow(t *testing.T) {
	w := start(t)
	w.Agent.Act("before", reservation(1))
	since := w.Agent.Act("inside", reservation(1)).CreatedAt
	w.Agent.Act("completed", guardtest.Reserve("T-72", 1))
	guardtest.Read[model.Task](w.Agent.Do(http.MethodPost, "/v1/tasks/T-72/completion", nil), http.StatusOK)
	w.As("agent-2", "agents").Act("innocent", guardtest.Reserve("T-73", 1))
	w.Agent.Act("edited", guardtest.Reserve("T-74", 1))
	until := w.Agent.Act("after", guardtest.Reserve("T-75", 1)).CreatedAt.Add(-time.Microsecond)
	w.inventory.editQty("RES-75", 3)
	w.suspend("agent-1")

	preview, r := w.previewBatch(since, until)
	equal(t, "the preview", preview.Counts, map[string]int{"undo": 2, "conflict": 1})
	w.inventory.wantSent(patches, 0)
	batch := guardtest.Read[model.Batch](w.Owner.Post("/v1/batches", "batch", r), http.StatusCreated)

	equal(t, "the batch", []any{batch.State, batch.Total, batch.Counts}, []any{model.BatchStatePartial, 3, map[string]int{"undone": 2, "attention": 1}})
	equal(t, "what was cancelled", sorted(undoOrder(w.inventory)), []string{"RES-72", "RES-73"})
	w.wantTask(model.TaskStateOpen, results{"before": model.ResultStanding, "inside": model.ResultUndone})
	equal(t, "a repeat", w.Owner.Post("/v1/batches", "batch", r).Header.Get("Idempotent-Replayed"), "true")
	r.Reason = "Another."
	w.Owner.Post("/v1/batches", "batch", r).Problem(http.StatusUnprocessableEntity, "key_reused")

	guardtest.Read[model.Handoff](w.As("owner-2", "owners").Resolve(w.readHandoff(w.Owner.Task("T-74").Handoff), keep), http.StatusOK)
	equal(t, "the batch in the end", guardtest.Get[model.Batch](w.Owner, "/v1/batches/batch").State, model.BatchStateDone)
}

func TestBatchNeedsResolveAndAFreshPreview(t *testing.T) {
	w := start(t)
	since := w.reserve().CreatedAt
	_, r := w.previewBatch(since, time.Time{})
	w.Agent.Do(http.MethodGet, batchPreviewPath(since, time.Time{}), nil).Problem(http.StatusForbidden, "forbidden")
	w.Agent.Post("/v1/batches", "batch", r).Problem(http.StatusForbidden, "forbidden")

	w.Agent.Act("since-the-preview", guardtest.Reserve("T-72", 1))
	w.Owner.Post("/v1/batches", "batch", r).Problem(http.StatusConflict, "stale_preview")

	w.inventory.wantSent(patches, 0)
	_, r = w.previewBatch(since, time.Time{})
	equal(t, "the batch", guardtest.Read[model.Batch](w.Owner.Post("/v1/batches", "batch", r), http.StatusCreated).State, model.BatchStateDone)
	stranger, _ := w.stranger()
	for _, outsider := range []*guardtest.Caller{stranger, w.As("agent-2", "agents")} {
		outsider.Do(http.MethodGet, "/v1/batches/batch", nil).Problem(http.StatusNotFound, "not_found")
	}
}

func TestOwnerTakesOverASuspendedAgentsWaitingIntent(t *testing.T) {
	for name, takeOver := range map[string]func(*world){
		"by undoing the task": func(w *world) { guardtest.Read[model.Task](w.Owner.UndoTask("by-owner", task), http.StatusCreated) },
		"by a batch": func(w *world) {
			preview, r := w.previewBatch(w.Owner.Task(task).CreatedAt, time.Time{})
			equal(w.t, "the preview", preview.Counts, map[string]int{"undo": 2})
			guardtest.Read[model.Batch](w.Owner.Post("/v1/batches", "batch", r), http.StatusCreated)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			w.reserve()
			w.Agent.Act("later", reservation(1))
			w.undo("reserve", model.StatePending)
			w.suspend("agent-1")

			takeOver(w)

			w.wantTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone, "later": model.ResultUndone})
			intent := w.Owner.Intent(w.Owner.Action("reserve").Intent)
			equal(t, "the intent that ran", []string{intent.Requester, intent.Previous}, []string{"owner-1", "undo-reserve"})
			equal(t, "the agent's intent", w.Owner.Intent("undo-reserve").State, model.StateDenied)
			w.inventory.wantSent(keyed("undo-reserve"), 0)
			w.wantNoOpenHandoff()
		})
	}
}

func TestBatchReplayNeedsReadPermission(t *testing.T) {
	w := start(t)
	_, r := w.previewBatch(w.reserve().CreatedAt, time.Time{})
	guardtest.Read[model.Batch](w.Owner.Post("/v1/batches", "batch", r), http.StatusCreated)

	w.Admin.PutGrant("owners", "group:owners", model.ReachAny, "compensate resolve", "*")

	hides(t, w.Owner.Post("/v1/batches", "batch", r), task, "undone")
}

func TestBatchShowsProgressAndOutlivesItsReplica(t *testing.T) {
	w := prepare(t, shortLease)
	p := w.spawn()
	since := w.reserve().CreatedAt
	w.Agent.Act("second", guardtest.Reserve("T-72", 1))
	_, r := w.previewBatch(since, time.Time{})
	held := w.Inventory.HoldBefore(always(cancelOf(res)))
	guardtest.Read[model.Batch](w.Owner.Post("/v1/batches", "batch", r, guardtest.Async...), http.StatusAccepted)
	progress := func() model.Batch { return guardtest.Get[model.Batch](w.Owner, "/v1/batches/batch") }
	reach(t, held)
	half := await(t, "half of the batch", progress, func(b model.Batch) bool { return b.Counts["undone"] == 1 })
	equal(t, "done too early", half.State == model.BatchStateDone, false)

	p.Kill()
	held.Release()
	w.Use(w.Replica())

	equal(t, "the batch", await(t, "the batch's end", progress, func(b model.Batch) bool { return b.State == model.BatchStateDone }).Counts, map[string]int{"undone": 2})
	w.inventory.wantRecord(res, 2, inventory.Cancelled)
	equal(t, "effects", len(w.inventory.effects()), 4)
}
