package records

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// A large batch does not look at each of its finished tasks.
func TestALargeBatchNoLongerCountsAnUndoThatARecheckReopens(t *testing.T) {
	const others = 200
	w := start(t, traits{}, cancels, ensuresCancelled, rechecks)
	id := w.create("create", `{"a":1,"state":"open"}`)
	for i := range others {
		other := fmt.Sprint("other-", i)
		w.crm.add(other, `{"a":1}`)
		w.Agent.Act(other, updating(fmt.Sprint("U", i/10), other, `{"a":2}`))
	}
	_, batch := w.undoAll()
	equal(t, "the batch", batch.Counts, map[string]int{"undone": others + 1})

	w.crm.edit(id, `{"state":"open"}`)
	w.awaitIntent("create", model.StateIncomplete)
	guardtest.Read[model.Handoff](w.As("owner-2", "owners").Resolve(w.wantHandoff("create", model.StateIncomplete), keep("")), http.StatusOK)

	equal(t, "the batch later", guardtest.Get[model.BatchProgress](w.Owner, "/v1/batches/batch/progress").Counts, map[string]int{"undone": others, "kept": 1})
}

func TestErasureTakesAPreviewsDetailsAndLeavesItsDigest(t *testing.T) {
	w := start(t, traits{})
	for id, task := range map[string]string{rec: task, "other": "T2"} {
		w.crm.add(id, `{"a":1}`)
		w.Agent.Act("set-"+id, updating(task, id, `{"a":"`+w.secret(id)+`"}`))
	}
	window := model.PreviewJobRequest{Agent: "agent-1", Since: time.Now().Add(-time.Hour)}
	job := guardtest.Read[model.PreviewJob](w.Owner.Do(http.MethodPost, "/v1/batch-previews", window, "Prefer", "wait=60"), http.StatusCreated)

	w.eraseRecord(rec, rec)

	for _, shown := range guardtest.Get[model.PreviewList](w.Owner, "/v1/batch-previews/"+job.ID+"/tasks").Items {
		equal(t, "whether "+shown.Task+" has lost its version", shown.Items[0].ExpectedVersion == "", shown.Task == task)
	}
	r := model.BatchRequest{Agent: job.Agent, Since: job.Since, Until: job.Until, Reason: "It ran away.", Digest: job.Digest}
	batch := guardtest.Read[model.Batch](w.Owner.Post("/v1/batches", "batch", r, "Prefer", "wait=60"), http.StatusCreated)
	equal(t, "the batch", batch.Counts, map[string]int{"undone": 1, "attention": 1})
	w.crm.want("other", `{"a":1}`)
}
