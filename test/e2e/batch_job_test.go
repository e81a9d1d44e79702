package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// slots limits the calls to a system. Up to 16, a batch has all but one.
func slots(n int) option { return configure(func(c *config.Config) { c.Limits.SendsPerSystem = n }) }

// incident has the agent reserve in n tasks, and returns the records, oldest first.
func (w *world) incident(n int) (objects []string) {
	w.t.Helper()
	for i := range n {
		objects = append(objects, w.Agent.Act(fmt.Sprint("a-", i), guardtest.Reserve(fmt.Sprint("t-", i), 1)).Evidence.Object)
	}
	w.Inventory.ClearRequests()
	return objects
}

func lastHour() model.PreviewJobRequest {
	return model.PreviewJobRequest{Agent: "agent-1", Since: time.Now().Add(-time.Hour)}
}

func (w *world) beginPreview() model.PreviewJob {
	w.t.Helper()
	return guardtest.Read[model.PreviewJob](w.Owner.Do(http.MethodPost, "/v1/batch-previews", lastHour(), guardtest.Async...), http.StatusAccepted)
}

func (w *world) previewJob(id string) model.PreviewJob {
	w.t.Helper()
	return guardtest.Get[model.PreviewJob](w.Owner, "/v1/batch-previews/"+id)
}

func (w *world) awaitPreview(id string) model.PreviewJob {
	w.t.Helper()
	return await(w.t, "the preview's end", func() model.PreviewJob { return w.previewJob(id) }, func(p model.PreviewJob) bool { return p.State != model.PreviewJobStateRunning })
}

func (w *world) preview() model.PreviewJob {
	w.t.Helper()
	return guardtest.Read[model.PreviewJob](w.Owner.Do(http.MethodPost, "/v1/batch-previews", lastHour(), "Prefer", "wait=60"), http.StatusCreated)
}

func asPreviewed(p model.PreviewJob) model.BatchRequest {
	return model.BatchRequest{Agent: p.Agent, Since: p.Since, Until: p.Until, Digest: p.Digest, Reason: "It ran away."}
}

// beginBatch starts the batch "batch".
func (w *world) beginBatch(p model.PreviewJob) {
	w.t.Helper()
	if answer := w.Owner.Post("/v1/batches", "batch", asPreviewed(p), guardtest.Async...); answer.Status >= http.StatusMultipleChoices {
		w.t.Fatalf("the batch was refused: %s", answer.Body)
	}
}

func (w *world) progress() model.BatchProgress {
	w.t.Helper()
	return guardtest.Get[model.BatchProgress](w.Owner, "/v1/batches/batch/progress")
}

func (w *world) awaitBatch(state model.BatchState, counts map[string]int) {
	w.t.Helper()
	got := await(w.t, "the batch's end", w.progress, func(b model.BatchProgress) bool { return b.State != model.BatchStateRunning })
	equal(w.t, "the batch", []any{got.State, got.Counts}, []any{state, counts})
}

func (w *world) awaitHits(gate *faults.Gate, n int) {
	w.t.Helper()
	await(w.t, fmt.Sprint(n, " calls at once"), gate.Hits, func(hits int) bool { return hits >= n })
}

// cancelled counts the records that the system has as undone.
func (w *world) cancelled(objects []string) (n int) {
	w.t.Helper()
	for _, object := range objects {
		if w.inventory.record(object).State == inventory.Cancelled {
			n++
		}
	}
	return n
}

func TestALargeBatchRunsInParallelAndOutlivesAnEdit(t *testing.T) {
	const tasks, share = 150, 60
	w := start(t, stock(1000))
	objects := w.incident(tasks)

	gate := w.Inventory.HoldBefore(always(reads))
	job := w.beginPreview()
	w.awaitHits(gate, share)
	w.Owner.Do(http.MethodGet, "/v1/batch-previews/"+job.ID+"/tasks", nil).Problem(http.StatusConflict, "preview_running")
	equal(t, "the reads at once", gate.Hits(), share)
	gate.Release()
	job = w.awaitPreview(job.ID)
	equal(t, "the preview", []any{job.Total, job.Tasks, job.Previewed, job.Counts}, []any{tasks, tasks, tasks, map[string]int{"undo": tasks}})
	w.inventory.wantSent(reads, tasks)

	w.inventory.editQty(objects[7], 3)
	gate = w.Inventory.HoldBefore(always(faults.Match{}))
	w.beginBatch(job) // it answers although the system does not
	w.awaitHits(gate, share)
	equal(t, "undone while the system holds every call", w.progress().Counts["undone"], 0)
	equal(t, "the calls at once", gate.Hits(), share)
	gate.Release()

	w.awaitBatch(model.BatchStatePartial, map[string]int{"undone": tasks - 1, "attention": 1})
	w.inventory.wantRecord(objects[7], 3, inventory.Reserved)
	equal(t, "what the system has undone", w.cancelled(objects), tasks-1)
}

func TestPreviewsAndBatchesArePaged(t *testing.T) {
	const tasks = 210
	w := start(t, stock(1000), configure(func(c *config.Config) { c.Limits.ActionsPerTask = 100 }))
	objects := w.incident(tasks)
	w.Owner.Do(http.MethodGet, batchPreviewPath(lastHour().Since, time.Time{}), nil).Problem(http.StatusUnprocessableEntity, "invalid_field")
	job := w.preview()
	var want, previewed, listed []string
	for i := range tasks {
		want = append(want, fmt.Sprint("t-", tasks-1-i))
	}

	for cursor := new(""); cursor != nil; {
		page := guardtest.Get[model.PreviewList](w.Owner, "/v1/batch-previews/"+job.ID+"/tasks?limit=70&cursor="+*cursor)
		equal(t, "a page's size", len(page.Items), 70)
		previewed, cursor = append(previewed, each(page.Items, func(p model.Preview) string { return p.Task })...), page.NextCursor
	}
	w.beginBatch(job)
	w.awaitBatch(model.BatchStateDone, map[string]int{"undone": tasks})
	first := guardtest.Get[model.Batch](w.Owner, "/v1/batches/batch")
	rest := guardtest.Get[model.BatchTaskList](w.Owner, "/v1/batches/batch/tasks?cursor="+first.TasksCursor)
	listed = each(append(first.Tasks, rest.Items...), func(p model.BatchTask) string { return p.Task })

	equal(t, "the previewed tasks", previewed, want)
	equal(t, "the batch's tasks", []any{listed, len(rest.Items), rest.NextCursor == nil}, []any{want, 10, true})
	equal(t, "the account's writes", len(w.accountOf(w.Owner, "action")), tasks)
	equal(t, "what the system has undone", w.cancelled(objects), tasks)
	for _, path := range []string{"/v1/batches/batch", "/v1/batch-previews/" + job.ID} {
		w.Owner.Do(http.MethodGet, path+"/tasks?cursor=0.99999999999", nil).Problem(http.StatusBadRequest, "invalid_cursor")
	}
}

func TestAPreviewIsItsRequestersAndStartsOnlyItsOwnWindow(t *testing.T) {
	w := start(t, twoSystems)
	w.incident(2)
	job := w.preview()
	path := "/v1/batch-previews/" + job.ID
	stranger, _ := w.stranger()

	w.Agent.Do(http.MethodPost, "/v1/batch-previews", lastHour()).Problem(http.StatusForbidden, "forbidden")
	for _, other := range []*guardtest.Caller{w.As("owner-2", "owners"), stranger} {
		other.Do(http.MethodGet, path+"/tasks", nil).Problem(http.StatusNotFound, "not_found")
		other.Do(http.MethodDelete, path, nil).Problem(http.StatusNotFound, "not_found")
	}
	narrower := asPreviewed(job)
	narrower.Since = w.Owner.Action("a-1").CreatedAt
	w.Owner.Post("/v1/batches", "batch", narrower).Problem(http.StatusConflict, "stale_preview")
	w.warehouseKeeper().Post("/v1/batches", "batch", asPreviewed(job)).Problem(http.StatusConflict, "stale_preview")

	w.Admin.PutGrant("owners", "group:owners", model.ReachAny, "read compensate resolve", "warehouse")
	w.Owner.Do(http.MethodGet, path+"/tasks", nil).Problem(http.StatusNotFound, "not_found")
	w.Grant()
	equal(t, "discarding it", w.Owner.Do(http.MethodDelete, path, nil).Status, http.StatusNoContent)
	w.Owner.Post("/v1/batches", "batch", asPreviewed(job)).Problem(http.StatusConflict, "stale_preview")

	job = w.preview()
	w.session().exec(`UPDATE previews SET created_at = created_at - interval '25 hours'`)
	w.Owner.Post("/v1/batches", "batch", asPreviewed(job)).Problem(http.StatusConflict, "stale_preview")
	w.restart()
	db := w.session()
	guardtest.Eventually(t, "the old preview's removal", func() bool { return db.count("preview_parts") == 0 })
	w.inventory.wantSent(patches, 0)
}

func TestAPreviewFailsWhenItsRequesterIsSuspended(t *testing.T) {
	w := start(t)
	w.incident(1)
	gate := w.Inventory.HoldBefore(reads)
	job := w.beginPreview()
	reach(t, gate)
	w.suspend("owner-1")
	gate.Release()
	db := w.session()
	guardtest.Eventually(t, "its end", func() bool { return db.count("previews WHERE due IS NULL") == 1 })
	w.Admin.Do(http.MethodDelete, "/v1/suspensions/owner-1", nil)

	job = w.previewJob(job.ID)

	equal(t, "the preview", []any{job.State, job.Failure, job.Digest}, []any{model.PreviewJobStateFailed, "owner-1 is suspended.", ""})
}

func TestAPreviewAndItsBatchGoOnWhereAKilledReplicaLeftOff(t *testing.T) {
	const tasks = 12
	w := prepare(t, shortLease, connector("timeout: 2s", "timeout: 4s"), func(o *guardtest.Options) {
		o.ConfigEdits = append(o.ConfigEdits, "lease: 4500ms", "lease: 9s\nlimits: { sends_per_system: 4 }")
	})
	first := w.spawn()
	objects := w.incident(tasks)
	gate := w.Inventory.HoldBefore(faults.Match{Method: http.MethodGet, Path: objects[3]})
	id := w.beginPreview().ID
	await(t, "the newer tasks", func() int { return w.previewJob(id).Previewed }, func(n int) bool { return n >= 8 })
	first.Kill()
	gate.Release()

	second := w.spawn()
	job := w.awaitPreview(id)
	equal(t, "the preview", job.Counts, map[string]int{"undo": tasks})
	for _, object := range objects[4:] {
		w.inventory.wantSent(faults.Match{Method: http.MethodGet, Path: object}, 1)
	}

	gate = w.Inventory.HoldAfter(faults.Match{Method: http.MethodPatch, Skip: 4, Times: faults.Always})
	w.beginBatch(job)
	w.awaitHits(gate, 3)
	second.Kill()
	gate.Release()
	equal(t, "left to do", w.cancelled(objects) < tasks, true)
	w.Use(w.Replica())

	w.awaitBatch(model.BatchStateDone, map[string]int{"undone": tasks})
	equal(t, "what the system has undone", w.cancelled(objects), tasks)
	equal(t, "effects", len(w.inventory.effects()), 2*tasks)
}

// The oldest task's latest write is the newest of all, so that it is taken first and waits for every other.
func TestOverlappingTasksAreUndoneInOrderThroughANarrowWindow(t *testing.T) {
	const tasks = 30
	w := start(t, slots(2))
	object := w.As("agent-2", "agents").Act("theirs", guardtest.Reserve("theirs", 1)).Evidence.Object
	for i := range tasks {
		w.Agent.Act(fmt.Sprint("amend-", i), guardtest.Amend(fmt.Sprint("t-", i), object, 2+i))
	}
	for i := tasks - 1; i >= 0; i-- {
		w.Agent.Act(fmt.Sprint("last-", i), guardtest.Reserve(fmt.Sprint("t-", i), 1))
	}
	job := w.preview()
	equal(t, "the preview", job.Counts, map[string]int{"undo": 2 * tasks})

	w.beginBatch(job)

	w.awaitBatch(model.BatchStateDone, map[string]int{"undone": 2 * tasks})
	w.inventory.wantRecord(object, 1, inventory.Reserved)
	equal(t, "handoffs", len(w.handoffs("")), 0)
}

func TestAPreviewCarriesAConflictBackThroughOverlappingTasks(t *testing.T) {
	const tasks = 6
	w := start(t)
	object := w.As("agent-2", "agents").Act("theirs", guardtest.Reserve("theirs", 1)).Evidence.Object
	for i := range tasks {
		w.Agent.Act(fmt.Sprint("amend-", i), guardtest.Amend(fmt.Sprint("t-", i), object, 2+i))
	}
	for i := tasks - 1; i >= 0; i-- {
		w.Agent.Act(fmt.Sprint("last-", i), guardtest.Reserve(fmt.Sprint("t-", i), 1))
	}
	w.inventory.editQty(object, 20)

	job := w.preview()
	w.beginBatch(job)

	equal(t, "the preview", job.Counts, map[string]int{"undo": tasks, "conflict": tasks})
	w.awaitBatch(model.BatchStatePartial, map[string]int{"undone": tasks, "attention": tasks})
	w.inventory.wantRecord(object, 20, inventory.Reserved)
}

func TestAnUndoThatWaitsForAnotherTaskLeavesItsSlotToOthers(t *testing.T) {
	w := start(t, slots(3))
	others := w.incident(5)
	object := w.Agent.Act("made", guardtest.Reserve("maker", 1)).Evidence.Object
	w.Agent.Act("amended", guardtest.Amend("amender", object, 2))
	job := w.preview()
	gate := w.Inventory.HoldBefore(cancelOf(object))

	w.beginBatch(job)

	await(t, "the other tasks", func() int { return w.cancelled(others) }, func(n int) bool { return n == len(others) })
	gate.Release()
	w.awaitBatch(model.BatchStateDone, map[string]int{"undone": 7})
}

func TestManyTasksThatWaitForOneUndoHoldUpNoOthers(t *testing.T) {
	const waiting = 40 // more than may have begun and wait
	w := start(t, slots(3))
	others := w.incident(5)
	object := w.As("agent-2", "agents").Act("theirs", guardtest.Reserve("theirs", 1)).Evidence.Object
	for i := range waiting {
		w.Agent.Act(fmt.Sprint("amend-", i), guardtest.Amend(fmt.Sprint("amender-", i), object, 2+i))
	}
	job := w.preview()
	stuck := cancelOf(object)
	stuck.Times = faults.Always
	gate := w.Inventory.Answer(stuck, status(http.StatusBadGateway))
	w.Inventory.LookupsDown()

	w.beginBatch(job)

	await(t, "the other tasks", func() int { return w.cancelled(others) }, func(n int) bool { return n == len(others) })
	w.awaitHits(gate, 1)
	w.inventory.wantRecord(object, 1+waiting, inventory.Reserved)
}

func TestASystemThatHangsHoldsUpNoOtherInABatch(t *testing.T) {
	w := start(t, twoSystems, slots(3))
	healthy := w.incident(5)
	for i := range 10 {
		w.Agent.Act(fmt.Sprint("stock-", i), inWarehouse(guardtest.Reserve(fmt.Sprint("newer-", i), 1)))
	}
	job := w.preview()
	gate := w.Warehouse.HoldBefore(faults.Match{Method: http.MethodPatch, Times: faults.Always})

	w.beginBatch(job)

	await(t, "the healthy system's tasks", func() int { return w.cancelled(healthy) }, func(n int) bool { return n == len(healthy) })
	w.awaitHits(gate, 2)
	equal(t, "the calls that hang", gate.Hits(), 2)
	gate.Release()
	w.awaitBatch(model.BatchStateDone, map[string]int{"undone": 15})
}

func TestAConflictThatThePreviewShowedSaysWhy(t *testing.T) {
	w := start(t)
	object := w.As("agent-2", "agents").Act("theirs", guardtest.Reserve("theirs", 1)).Evidence.Object
	w.Agent.Act("amend", guardtest.Amend("amender", object, 2)) // its undo does not read first
	w.inventory.editQty(object, 20)

	w.beginBatch(w.preview())

	w.awaitBatch(model.BatchStatePartial, map[string]int{"attention": 1})
	if reason := w.handoffs("")[0].Reason; !strings.Contains(reason, "no longer as expected") {
		t.Errorf("the handoff says %q", reason)
	}
}

func TestABatchAndItsPreviewLeaveRoomForOtherWork(t *testing.T) {
	for name, limit := range map[string]option{"the guard's limit": slots(4), "the connector's": connectorKey("limits: { concurrency: 4 }")} {
		t.Run(name, func(t *testing.T) {
			w := start(t, limit)
			w.incident(4)
			for i := range 10 { // these can all be undone at once
				r := guardtest.Reserve("wide", 1)
				r.DependsOn = &[]string{}
				w.Agent.Act(fmt.Sprint("wide-", i), r)
			}
			other := w.As("agent-2", "agents")
			passes := func(key string, gate *faults.Gate) {
				w.awaitHits(gate, 3)
				other.Act(key, guardtest.Reserve(key, 1))
				equal(t, "an undo meanwhile", guardtest.Read[model.Intent](other.Undo("undo-"+key, key), http.StatusCreated).State, model.StateSucceeded)
				gate.Release()
			}
			three := faults.Match{Method: http.MethodGet, Times: 3}

			gate := w.Inventory.HoldBefore(three)
			job := w.beginPreview()
			passes("during-preview", gate)
			job = w.awaitPreview(job.ID)
			gate = w.Inventory.HoldBefore(three)
			w.beginBatch(job)
			w.awaitHits(gate, 3)
			w.inventory.wantSent(patches, 1)
			passes("during-batch", gate)

			w.awaitBatch(model.BatchStateDone, map[string]int{"undone": 14})
			w.inventory.wantSent(patches, 16)
		})
	}
}
