package records

import (
	"fmt"
	"net/http"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

const bulkPath = "/v1/actions/bulk"

type bulkResult struct{ Items []model.Action }

func bulk(requests ...model.ActionRequest) fields {
	actions := make([]fields, len(requests))
	for i, r := range requests {
		actions[i] = fields{"step": r.Step, "type": r.Type, "input": r.Input}
	}
	return fields{"task": task, "actions": actions}
}

// updatesOf adds the records R0 to Rn-1, and returns a request that updates each.
func (w *world) updatesOf(n int) fields {
	requests := make([]model.ActionRequest, n)
	for i := range requests {
		w.crm.add(fmt.Sprint("R", i), fmt.Sprintf(`{"a":%d}`, i))
		requests[i] = updating(task, fmt.Sprint("R", i), `{"a":-1}`)
	}
	return bulk(requests...)
}

func (w *world) bulk(body fields) []model.Action {
	w.t.Helper()
	return guardtest.Read[bulkResult](w.Agent.Post(bulkPath, "bulk", body), http.StatusCreated).Items
}

func TestBulkGivesEachActionItsOwnEvidenceAndUndo(t *testing.T) {
	const n = 1000
	w := start(t, traits{})

	items := w.bulk(w.updatesOf(n))

	equal(t, "items", len(items), n)
	for i, item := range items {
		w.crm.want(fmt.Sprint("R", i), `{"a":-1}`)
		equal(t, "an item", []string{item.ID, string(item.Evidence.Before["a"])}, []string{fmt.Sprint("bulk-", i+1), fmt.Sprint(i)})
	}
	w.crm.edit("R500", `{"a":7}`)
	w.wantTaken(w.Agent.UndoTask("undo", task))
	counts := w.atRest(task).Counts
	for i := range n {
		if i != 500 {
			w.crm.want(fmt.Sprint("R", i), fmt.Sprintf(`{"a":%d}`, i))
		}
	}
	w.crm.want("R500", `{"a":7}`)
	equal(t, "the task", counts, map[string]int{"undone": n - 1, "attention": 1})
}

func TestBulkItemsHaveTheirOwnResults(t *testing.T) {
	w := start(t, traits{})
	w.crm.add(rec, `{"a":1}`)

	items := w.bulk(bulk(updating(task, rec, `{"a":2}`), updating(task, "missing", `{"a":2}`), creating(task, `{"a":1}`), updating(task, rec, `{"a":3}`)))

	w.crm.want(rec, `{"a":3}`)
	for i, state := range []model.State{model.StateSucceeded, model.StateConflict, model.StateSucceeded, model.StateSucceeded} {
		equal(t, items[i].ID, items[i].State, state)
	}
	w.undo(task)
	w.crm.want(rec, `{"a":1}`)
	w.crm.want("N1", gone)
	w.wantUndone(task)
}

func TestOneBulkItemIsUndoneAlone(t *testing.T) {
	w := start(t, traits{})
	w.bulk(w.updatesOf(3))

	w.wantTaken(w.Agent.Undo("undo", "bulk-1"))

	w.crm.want("R0", `{"a":0}`)
	w.crm.want("R1", `{"a":-1}`)
	w.wantTask(task, model.TaskStateOpen)
}

func TestRepeatedBulkWritesOnce(t *testing.T) {
	w := start(t, traits{})
	body := w.updatesOf(3)
	w.bulk(body)

	repeat := w.Agent.At(w.secondReplica()).Post(bulkPath, "bulk", body)
	other := w.Agent.Post(bulkPath, "bulk", bulk(updating(task, "R0", `{"a":9}`)))

	w.crm.wantSent(patches, 3)
	equal(t, "the repeat", []any{repeat.Status, repeat.Header.Get("Idempotent-Replayed")}, []any{http.StatusCreated, "true"})
	other.Problem(http.StatusUnprocessableEntity, "key_reused")
}

func TestBadBulkWritesNothing(t *testing.T) {
	w := start(t, traits{})

	for name, body := range map[string]fields{
		"too many":        w.updatesOf(1001),
		"one id twice":    named(w.updatesOf(2), "same", "same"),
		"none":            bulk(),
		"an unknown type": bulk(updating(task, "R0", `{"a":2}`), request(task, "crm.explode", `{}`)),
	} {
		if r := w.Agent.Post(bulkPath, slug(name), body); r.Status != http.StatusBadRequest && r.Status != http.StatusUnprocessableEntity {
			t.Fatalf("%s: got %d: %s", name, r.Status, r.Body)
		}
	}

	w.crm.wantSent(patches, 0)
}

// named gives a request's actions their own ids.
func named(body fields, ids ...string) fields {
	for i, id := range ids {
		body["actions"].([]fields)[i]["id"] = id
	}
	return body
}

func TestBulkItemsAreUndoneBeforeWhatTheyDependOn(t *testing.T) {
	w := start(t, traits{})
	id := w.create("create", `{"a":1}`)
	body := named(w.updatesOf(2), "first", "second")
	body["depends_on"] = []string{"create"}
	w.bulk(body)
	w.crm.edit("R1", `{"a":7}`)

	w.undo(task)

	w.crm.want("R0", `{"a":0}`)
	w.crm.want(id, `{"a":1}`)
	w.wantResults(task, map[string]model.Result{"create": model.ResultPaused, "first": model.ResultUndone, "second": model.ResultAttention})
}
