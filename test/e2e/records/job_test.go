package records

import (
	"net/http"
	"testing"

	"example.com/guard/model"
)

const tries = 3

var pollsJobs = keys{
	"retry.attempts":    "3",
	"defaults.outcomes": "[{when: response.status == 202, is: accepted, job: response.headers.location}]",
	"defaults.lookup": `{returns: original, request: {path: "{{ job }}"}, outcomes: [
  {when: response.status == 202, is: accepted}, {when: "response.status in [200, 201, 204]", is: applied},
  {when: response.status == 412, is: conflict}, {when: response.status == 422, is: rejected}]}`,
}

// outlastRetries waits until a running job has been polled more often than a write is ever tried.
func (w *world) outlastRetries() {
	w.t.Helper()
	enough := w.crm.Count(polls) + 2*tries
	await(w.t, "further polls, or a handoff", func() int { return w.crm.Count(polls) }, func(n int) bool { return n >= enough || len(w.handoffs("")) > 0 })
	equal(w.t, "handoffs", len(w.handoffs("")), 0)
}

func running(t *testing.T, more ...keys) *world {
	t.Helper()
	w := start(t, traits{jobs: true}, append([]keys{pollsJobs}, more...)...)
	w.crm.add(rec, `{"a":1}`)
	w.begin("set", updating(task, rec, `{"a":2}`))
	return w
}

func TestHealthyJobIsPendingForAsLongAsItRuns(t *testing.T) {
	w := running(t)
	w.outlastRetries()
	equal(t, "the action", w.Owner.Action("set").State, model.StatePending)
	w.crm.finishJobs()
	equal(t, "the action in the end", w.settled("set").State, model.StateSucceeded)

	w.beginUndo(task)
	w.outlastRetries()
	w.wantIntent("set", model.StatePending)
	w.crm.finishJobs()
	w.atRest(task)

	w.crm.want(rec, `{"a":1}`)
	w.crm.wantSent(patches, 2)
	w.wantUndone(task)
	w.wantVerified("set", true)
}

func TestJobSurvivesFailedPolls(t *testing.T) {
	w := running(t)

	for range tries + 1 {
		reach(t, w.crm.Answer(polls, status(http.StatusServiceUnavailable)))
		w.crm.awaitSent(polls, w.crm.Count(polls)+1)
	}
	w.crm.finishJobs()

	equal(t, "the action", w.settled("set").State, model.StateSucceeded)
	w.crm.wantSent(patches, 1)
	equal(t, "handoffs", len(w.handoffs("")), 0)
}

func TestJobThatFailsIsFailed(t *testing.T) {
	w := running(t)
	w.outlastRetries()

	w.crm.failJobs()

	equal(t, "the action", w.settled("set").State, model.StateFailed)
	w.crm.want(rec, `{"a":1}`)
}

func TestJobPastItsDeadlineIsUnknown(t *testing.T) {
	w := running(t, keys{"defaults.job_deadline": "200ms"})

	w.atRest(task)

	action := w.Owner.Action("set")
	equal(t, "the action", []any{action.State, w.Owner.Handoff(action.Handoff).Kind}, []any{model.StateUnknown, model.HandoffKindUnknown})
	w.crm.wantSent(patches, 1)
	w.crm.finishJobs()
	equal(t, "the action in the end", w.settled("set").State, model.StateSucceeded)
}

func TestUndoWaitsForARunningJob(t *testing.T) {
	w := running(t)
	w.crm.awaitSent(polls, 1)
	w.beginUndo(task)
	w.outlastRetries()
	w.wantTask(task, model.TaskStateCompensating)

	w.crm.finishJobs()
	w.crm.awaitSent(patches, 2)
	w.crm.edit(rec, `{"a":7}`)
	w.crm.finishJobs()
	w.atRest(task)

	w.crm.want(rec, `{"a":7}`)
	w.wantHandoff("set", model.StateConflict)
}
