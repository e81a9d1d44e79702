package records

import (
	"net/http"
	"testing"

	"example.com/guard/model"
)

var (
	ensuresCancelled = keys{remove + "ensure": "current.state == 'cancelled'"}
	rechecks         = keys{remove + "recheck": "72h"}
	cancelAnswers    = map[string]setup{
		"in the answer": {},
		"in a read":     {traits{answers: withVersion}, []keys{{remove + "result": "{version: response.headers.etag}"}}},
	}
)

func TestEnsureHolds(t *testing.T) {
	each(t, cancelAnswers, func(t *testing.T, c setup) {
		w := c.start(t, cancels, ensuresCancelled)
		id := w.create("create", `{"a":1,"state":"open"}`)

		w.undo(task)

		w.crm.want(id, `{"a":1,"state":"cancelled"}`)
		w.wantUndone(task)
		w.wantVerified("create", true)
	})
}

func TestEnsureFails(t *testing.T) {
	each(t, cancelAnswers, func(t *testing.T, c setup) {
		w := c.start(t, cancels, keys{remove + "ensure": "current.state == 'cancelled' && current.reserved == 0"})
		id := w.create("create", `{"a":1,"state":"open","reserved":2}`)

		w.undo(task)

		w.crm.want(id, `{"a":1,"state":"cancelled","reserved":2}`)
		w.wantHandoff("create", model.StateIncomplete)
	})
}

func TestEnsureOfAMissingFieldIsNoSuccess(t *testing.T) {
	w := start(t, traits{ignores: []string{"state"}}, cancels, ensuresCancelled)
	id := w.create("create", `{"a":1}`)

	w.undo(task)

	w.crm.want(id, `{"a":1}`)
	w.wantHandoff("create", model.StateIncomplete)
}

func TestIgnoredCancelIsIncompleteWithoutEnsure(t *testing.T) {
	w := start(t, traits{}, cancels)
	id := w.create("create", `{"a":1,"state":"open"}`)
	w.crm.ignore("state")

	w.undo(task)

	w.crm.want(id, `{"a":1,"state":"open"}`)
	w.wantHandoff("create", model.StateIncomplete)
}

func TestUndoThatPromisesNothingSaysNothing(t *testing.T) {
	w := start(t, traits{})
	id := w.create("create", `{"a":1}`)

	w.undo(task)

	w.crm.want(id, gone)
	w.wantUndone(task)
	equal(t, "verified", w.intent("create").Verified, nil)
}

// cancelled undoes a create, and waits until two rechecks have passed.
func cancelled(t *testing.T) (w *world, id string) {
	t.Helper()
	w = start(t, traits{}, cancels, ensuresCancelled, rechecks)
	id = w.create("create", `{"a":1,"state":"open"}`)
	w.undo(task)
	w.crm.awaitSent(reads, w.crm.Count(reads)+2)
	w.wantUndone(task)
	return w, id
}

func TestRecheckReopensTheTask(t *testing.T) {
	w, id := cancelled(t)

	w.crm.edit(id, `{"state":"open"}`)

	w.awaitIntent("create", model.StateIncomplete)
	h := w.wantHandoff("create", model.StateIncomplete)
	w.crm.wantSent(patches, 1)

	w.decide(h, reviewed(h))
	w.crm.want(id, `{"a":1,"state":"cancelled"}`)
	w.wantTask(task, model.TaskStateCompensated)
}

func TestRecheckPassesOverAnOutageAndAHarmlessEdit(t *testing.T) {
	w, id := cancelled(t)

	w.crm.Answer(reads, status(http.StatusServiceUnavailable))
	w.crm.edit(id, `{"note":"seen"}`)
	w.crm.awaitSent(reads, w.crm.Count(reads)+3)

	w.wantUndone(task)
}

func TestRecheckIsNotFooledByAReadFromBeforeTheUndo(t *testing.T) {
	w := start(t, traits{}, cancels, ensuresCancelled, rechecks)
	w.create("create", `{"a":1,"state":"open"}`)
	w.crm.freeze()

	w.undo(task)
	w.crm.awaitSent(reads, w.crm.Count(reads)+3)

	w.wantUndone(task)
}
