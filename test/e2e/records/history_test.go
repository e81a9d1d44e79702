package records

import (
	"fmt"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// amend sets the quantity `a` of the usual record, from 2, in tasks T1 to Tn. Their actions are a1 to an.
func (w *world) amend(from, to int) {
	w.t.Helper()
	for i := from; i <= to; i++ {
		w.Agent.Act(fmt.Sprint("a", i), updating(fmt.Sprint("T", i), rec, fmt.Sprintf(`{"a":%d}`, 99+i)))
	}
}

func amended(t *testing.T, tasks int, changes ...keys) *world {
	t.Helper()
	w := start(t, traits{}, changes...)
	w.crm.add(rec, `{"a":2}`)
	w.amend(1, tasks)
	return w
}

// secondReplica returns the address of another guard on the same database.
func (w *world) secondReplica() string { return w.Replica().URL() }

func TestTasksAreUndoneNewestFirstWithoutAPerson(t *testing.T) {
	w := amended(t, 3)

	for _, task := range []string{"T3", "T2", "T1"} {
		equal(t, "the preview of "+task, w.preview(task)[0].Outcome, model.OutlookUndo)
		w.undo(task)
		w.wantUndone(task)
	}

	w.crm.want(rec, `{"a":2}`)
	equal(t, "the basis", w.intent("a1").Basis, "chain")
}

func TestHistoryIsSharedByReplicas(t *testing.T) {
	w := start(t, traits{})
	w.crm.add(rec, `{"a":2}`)
	replicas := []*guardtest.Caller{w.Agent, w.Agent.At(w.secondReplica())}
	for i := 1; i <= 4; i++ {
		w.Agent = replicas[i%2]
		w.amend(i, i)
	}

	for i := 4; i >= 1; i-- {
		w.Agent = replicas[i/2%2]
		w.undo(fmt.Sprint("T", i))
		w.wantUndone(fmt.Sprint("T", i))
	}

	w.crm.want(rec, `{"a":2}`)
}

func TestAnotherReplicaKnowsThatAReadIsStale(t *testing.T) {
	w := start(t, traits{})
	w.crm.add(rec, `{"a":2}`)
	w.crm.freeze()
	w.amend(1, 1)
	w.crm.catchUp(2)

	w.Agent.At(w.secondReplica()).Act("second", updating("T2", rec, `{"a":3}`))

	w.crm.want(rec, `{"a":3}`)
}

func TestPersonsEditBetweenTwoTasksEndsTheChain(t *testing.T) {
	w := amended(t, 1)
	w.crm.edit(rec, `{"a":7}`)
	w.amend(2, 2)

	w.undo("T2")
	w.undo("T1")

	w.crm.want(rec, `{"a":7}`)
	w.wantUndone("T2")
	equal(t, "the later write", w.wantHandoff("a1", model.StateConflict).Intent.LaterWrite, nil)
}

func TestPersonsEditBetweenTwoUndosEndsTheChain(t *testing.T) {
	w := amended(t, 2)
	w.undo("T2")
	w.crm.edit(rec, `{"note":"checked"}`)

	w.undo("T1")

	w.crm.want(rec, `{"a":100,"note":"checked"}`)
	w.wantHandoff("a1", model.StateConflict)
}

func TestChainGoesOnThroughWritesThatFollowedAnUndo(t *testing.T) {
	w := amended(t, 2)
	w.undo("T2")
	w.amend(3, 4)
	w.undo("T4")
	w.undo("T3")

	w.undo("T1")

	w.crm.want(rec, `{"a":2}`)
	w.wantUndone("T1")
}

func TestIncompleteUndoInAnotherTaskEndsTheChain(t *testing.T) {
	w := amended(t, 1)
	w.Agent.Act("a2", updating("T2", rec, `{"a":101,"discount":90}`))
	w.crm.ignore("discount")
	w.undo("T2")

	w.undo("T1")

	w.crm.want(rec, `{"a":100,"discount":90}`)
	w.wantHandoff("a1", model.StateConflict)
}

func TestRecordsOfTwoKindsWithOneIDShareNoHistory(t *testing.T) {
	each(t, map[string]string{"in one task": "T1", "in two tasks": "T2"}, func(t *testing.T, other string) {
		w := amended(t, 1, keys{
			"objects.note": `{read: {path: "/notes/{{ object }}"}, version: response.headers.etag}`,
			"actions.annotate": `{object: note, target: input.id, scope: [text],
  request: {method: PATCH, path: "/notes/{{ object }}", headers: {Idempotency-Key: "{{ request.id }}", If-Match: "{{ version }}"}, body: "{{ input.fields }}"},
  compensations: {restore: {guarantee: version, restores: true,
    request: {method: PATCH, path: "/notes/{{ object }}", headers: {Idempotency-Key: "{{ request.id }}", If-Match: "{{ version }}"}, body: "{{ restore }}"}}}}`,
		})
		w.crm.add(notePrefix+rec, `{"text":"old"}`)
		w.Agent.Act("annotate", request(other, "crm.annotate", `{"id":"R","fields":{"text":"new"}}`))

		w.undo("T1")

		w.crm.want(rec, `{"a":2}`)
		w.wantUndone("T1")
	})
}
