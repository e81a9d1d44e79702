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

func control(c *guardtest.Caller, what string) guardtest.Response {
	return c.Do(http.MethodPost, "/v1/batches/batch/"+what, nil)
}

func (w *world) tell(c *guardtest.Caller, what string, want model.BatchControl) {
	w.t.Helper()
	equal(w.t, "the control after "+what, guardtest.Read[model.BatchProgress](control(c, what), http.StatusOK).Control, want)
}

// awaitNoRunner waits until no replica works on the batch or is due to, so that what has not begun will not.
func (w *world) awaitNoRunner() {
	w.t.Helper()
	db := w.session()
	guardtest.Eventually(w.t, "the batch's rest", func() bool { return db.count("batches WHERE due IS NOT NULL") == 0 })
}

func (w *world) batchEvents() (lines []string) {
	for _, kind := range []string{"paused", "resumed", "stopped"} {
		events, _ := feed(w.Admin, "type=batch."+kind, "")
		lines = append(lines, each(events, func(e model.Event) string { return kind + " " + e.Actor + " " + e.Reason })...)
	}
	return lines
}

func TestAPausedBatchFinishesWhatHasBegunAndWaitsOnEveryReplica(t *testing.T) {
	w := start(t, slots(4))
	objects := w.incident(10)
	job := w.preview()
	gate := w.Inventory.HoldBefore(always(patches))
	w.beginBatch(job)
	w.awaitHits(gate, 3)
	second := w.Replica()

	for range 2 {
		w.tell(w.Owner.At(second.URL()), "pause", model.BatchControlPaused)
	}
	gate.Release()
	w.awaitNoRunner()
	w.restart()

	got := w.progress()
	equal(t, "the paused batch", []any{got.State, got.Control, got.Counts}, []any{model.BatchStateRunning, model.BatchControlPaused, map[string]int{"undone": 3, "standing": 7}})
	equal(t, "what the system has undone", []int{w.cancelled(objects[:7]), w.cancelled(objects[7:])}, []int{0, 3})

	for range 2 {
		w.tell(w.As("owner-2", "owners"), "resume", "")
	}

	w.awaitBatch(model.BatchStateDone, map[string]int{"undone": 10})
	equal(t, "effects", len(w.inventory.effects()), 20)
	w.tell(w.Owner, "pause", "")
	w.tell(w.Owner, "stop", "")
	equal(t, "the events", w.batchEvents(), []string{"paused owner-1 batch", "resumed owner-2 batch"})
}

func TestAStoppedBatchLeavesTheRestStandingForGood(t *testing.T) {
	w := start(t, slots(4))
	objects := w.incident(10)
	job := w.preview()
	gate := w.Inventory.HoldBefore(always(patches))
	w.beginBatch(job)
	w.awaitHits(gate, 3)

	for range 2 {
		w.tell(w.Owner.At(w.Replica().URL()), "stop", model.BatchControlStopped)
	}
	equal(t, "the batch while its undos finish", []any{w.progress().State, w.progress().Counts}, []any{model.BatchStateRunning, map[string]int{"undoing": 3, "standing": 7}})
	gate.Release()
	w.awaitBatch(model.BatchStatePartial, map[string]int{"undone": 3, "standing": 7})
	w.restart()

	for _, what := range []string{"resume", "pause"} {
		control(w.Owner, what).Problem(http.StatusConflict, "batch_stopped")
	}
	w.awaitNoRunner()
	equal(t, "what the system has undone", w.cancelled(objects), 3)
	equal(t, "the account", w.accountOf(w.Owner, "result", "detail")[0], "standing|The batch was stopped before it got to it.")
	equal(t, "the events", w.batchEvents(), []string{"stopped owner-1 batch"})
	equal(t, "handoffs", len(w.handoffs("")), 0)

	again := w.preview()
	equal(t, "a new preview", again.Counts, map[string]int{"done": 3, "undo": 7})
	guardtest.Read[model.Batch](w.Owner.Post("/v1/batches", "rest", asPreviewed(again), "Prefer", "wait=60"), http.StatusCreated)
	w.awaitBatch(model.BatchStateDone, map[string]int{"undone": 10})
}

func TestOneLargeTaskCanBePausedAndStopped(t *testing.T) {
	const writes, slice = 200, 64
	w := start(t, stock(1000))
	var objects []string
	for i := range writes {
		objects = append(objects, w.Agent.Act(fmt.Sprint("a-", i), reservation(1)).Evidence.Object)
	}
	job := w.preview()
	gate := w.Inventory.HoldBefore(patches)
	w.beginBatch(job)
	reach(t, gate)
	rest := func(undone int) {
		gate.Release()
		w.awaitNoRunner()
		got := await(t, "the slice's end", w.progress, func(b model.BatchProgress) bool { return b.Counts["undoing"] == 0 })
		equal(t, "the counts", got.Counts, map[string]int{"undone": undone, "standing": writes - undone})
		equal(t, "what the system has undone", []int{w.cancelled(objects[:writes-undone]), w.cancelled(objects[writes-undone:])}, []int{0, undone})
	}

	w.tell(w.Owner, "pause", model.BatchControlPaused)
	rest(slice)
	gate = w.Inventory.HoldBefore(patches)
	w.tell(w.Owner, "resume", "")
	reach(t, gate)
	w.tell(w.Owner, "stop", model.BatchControlStopped)
	rest(2 * slice)

	w.awaitBatch(model.BatchStatePartial, map[string]int{"undone": 2 * slice, "standing": writes - 2*slice})
	guardtest.Read[model.Batch](w.Owner.Post("/v1/batches", "rest", asPreviewed(w.preview()), "Prefer", "wait=60"), http.StatusCreated)
	equal(t, "the task in the end", w.Owner.Task(task).State, model.TaskStateCompensated)
	equal(t, "effects", len(w.inventory.effects()), 2*writes)
}

func TestAStopHandsOffAnUndoThatWaitsForWhatItLeaves(t *testing.T) {
	w := start(t, slots(2))
	object := w.Agent.Act("made", guardtest.Reserve("maker", 1)).Evidence.Object
	w.Agent.Act("amended", guardtest.Amend("amender", object, 2))
	last := w.Agent.Act("last", guardtest.Reserve("maker", 1)).Evidence.Object
	job := w.preview()
	gate := w.Inventory.HoldBefore(faults.Match{Method: http.MethodPatch, Path: last})
	w.beginBatch(job)
	reach(t, gate)
	w.tell(w.Owner, "pause", model.BatchControlPaused)
	gate.Release()
	w.awaitNoRunner()
	equal(t, "while paused", []any{w.progress().Counts, len(w.handoffs(""))}, []any{map[string]int{"undone": 1, "undoing": 1, "standing": 1}, 0})

	w.tell(w.Owner, "stop", model.BatchControlStopped)

	w.awaitBatch(model.BatchStatePartial, map[string]int{"undone": 1, "attention": 1, "standing": 1})
	w.inventory.wantRecord(object, 2, inventory.Reserved)
}

func TestControllingABatchTakesResolveOnAllOfIt(t *testing.T) {
	w := start(t, twoSystems, slots(2))
	w.Admin.PutGrant("readers", "group:readers", model.ReachAny, "read", "*")
	w.Agent.Act("stored", inWarehouse(guardtest.Reserve("stored", 1)))
	w.incident(3)
	job := w.preview()
	gate := w.Inventory.HoldBefore(patches)
	w.beginBatch(job)
	reach(t, gate)
	stranger, _ := w.stranger()

	for _, what := range []string{"pause", "resume", "stop"} {
		for _, partly := range []*guardtest.Caller{w.Agent, w.As("reader", "readers"), w.warehouseKeeper()} {
			control(partly, what).Problem(http.StatusForbidden, "forbidden")
		}
		for _, outsider := range []*guardtest.Caller{stranger, w.As("agent-2", "agents")} {
			control(outsider, what).Problem(http.StatusNotFound, "not_found")
		}
	}

	gate.Release()
	w.awaitBatch(model.BatchStateDone, map[string]int{"undone": 4})
	equal(t, "one system's counts", guardtest.Get[model.BatchProgress](w.warehouseKeeper(), "/v1/batches/batch/progress").Counts, map[string]int{"undone": 1})
}

func TestAHalfRunBatchOfAnEarlierReleaseOpensAndFinishes(t *testing.T) {
	w := start(t)
	objects := w.incident(3)
	guardtest.Read[model.Task](w.Owner.UndoTask("begun", "t-2"), http.StatusCreated)
	w.session().exec(`INSERT INTO batches (tenant, id, due, agent, created_at, body) VALUES ('tenant-demo', 'batch', now() + '1 hour', 'agent-1', now(),
format('[2,{"tenant":"tenant-demo","id":"batch","agent":"agent-1","why":"Old.","requester":{"subject":"owner-1","groups":["owners"],"at":%1$s},"created_at":%1$s,"started":1,
"parts":[{"task":"t-2","actions":["a-2"]},{"task":"t-1","actions":["a-1"]},{"task":"t-0","actions":["a-0"]}]}]', to_json(now()))::json)`)

	equal(t, "a colleague's list", len(guardtest.Get[model.BatchList](w.As("owner-2", "owners"), "/v1/batches?agent=agent-1").Items), 1)
	equal(t, "the batch", []any{w.progress().State, w.progress().Counts}, []any{model.BatchStateRunning, map[string]int{"undone": 1, "standing": 2}})
	w.session().exec(`UPDATE batches SET due = now()`)

	w.awaitBatch(model.BatchStateDone, map[string]int{"undone": 3})
	equal(t, "what the system has undone", w.cancelled(objects), 3)
}
