package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestWorkNeedsAKey(t *testing.T) {
	w := start(t)
	for _, a := range []ask{
		{"POST", "/v1/actions", reservation(2)}, {"POST", "/v1/intents", undoOf("reserve")}, {"POST", compensationPath, `{"reason":"r"}`},
		{"POST", "/v1/sagas", `{"saga":"reserve-pair","task":"T"}`}, {"POST", "/v1/batches", `{"agent":"a","since":"2026-01-01T00:00:00Z","reason":"r","digest":"d"}`},
	} {
		for _, header := range [][]string{nil, {"Idempotency-Key", ""}, {"Idempotency-Key", `""`}} {
			p := guardtest.Read[model.Problem](w.Agent.Do(a.method, a.path, a.body, header...), http.StatusBadRequest)
			equal(t, "the field at fault", p.Field, "Idempotency-Key")
		}
	}
	w.inventory.wantSent(anything, 0)
}

func TestSameParametersInAnotherSpellingAreARepeat(t *testing.T) {
	w := start(t)
	w.reserve()
	first := w.Agent.Post("/v1/actions", "amend", amendment(5))
	equal(t, "the first answer's Idempotent-Replayed", first.Header.Get("Idempotent-Replayed"), "")

	for key, body := range map[string]string{
		`"amend"`: `{"task":"T-71","step":"amend","type":"inventory.amend","mode":"execute","input":{"reservation":"RES-71","qty":5}}`,
		`amend`:   "\uFEFF {\r\n\t\"input\" : { \"qty\" : 5 , \"reservation\" : \"RES\\u002d71\" },\r\n \"type\":\"inventory.amend\", \"step\":\"amend\", \"task\":\"T-71\" }\r\n",
	} {
		again := w.Agent.Post("/v1/actions", key, body)
		equal(t, "the repeat", string(again.Body), string(first.Body))
		equal(t, "Idempotent-Replayed", again.Header.Get("Idempotent-Replayed"), "true")
	}
	w.inventory.wantSent(patches, 1)
}

func TestKeyReusedWithOtherParameters(t *testing.T) {
	w := start(t)
	w.reserve()
	w.Agent.Act("second", guardtest.Reserve("T-72", 1))
	w.undo("reserve", model.StateSucceeded)
	w.undoTask(model.TaskStateCompensated)
	w.Inventory.ClearRequests()
	renamed := reservation(2)
	renamed.Step = "other"

	for _, c := range []struct {
		path, key string
		body      any
	}{
		{"/v1/actions", "reserve", reservation(3)},
		{"/v1/actions", "reserve", renamed},
		{"/v1/actions", "reserve", announced(reservation(2))},
		{"/v1/actions", "reserve", dependingOn(reservation(2))},
		{"/v1/actions", "reserve", guardtest.Reserve("T-72", 2)},
		{"/v1/actions", "reserve", guardtest.Reserve("T-new", 2)},
		{"/v1/actions", "undo-reserve", guardtest.Reserve("T-72", 2)},
		{"/v1/intents", "second", undoOf("second")},
		{"/v1/intents", "reserve", undoOf("second")},
		{"/v1/intents", "undo-reserve", undoOf("second")},
		{"/v1/intents", "undo-reserve", model.IntentRequest{Action: "reserve", Reason: "Another."}},
		{compensationPath, "undo-task", model.CompensationRequest{Reason: "Another."}},
		{"/v1/tasks/T-72/compensation", "undo-task", model.CompensationRequest{Reason: "A later step failed."}},
	} {
		w.Agent.Post(c.path, c.key, c.body).Problem(http.StatusUnprocessableEntity, "key_reused")
	}

	w.inventory.wantSent(anything, 0)
	equal(t, "the other task", w.Agent.Task("T-72").Counts, map[string]int{"standing": 1})
	w.Agent.Do(http.MethodGet, "/v1/tasks/T-new", nil).Problem(http.StatusNotFound, "not_found")
}

func TestRacingRequestsOnTwoReplicas(t *testing.T) {
	const racers = 12
	w := start(t)
	replicas := []*guardtest.Caller{w.Agent, w.Agent.At(w.Replica().URL())}
	race := func(path string, request func(i int) (string, any)) map[int]int {
		return statuses(together(t, racers, func(i int) (guardtest.Response, error) {
			key, body := request(i)
			return post(t, replicas[i%2], path, key, body)
		}))
	}

	equal(t, "one key in many tasks", race("/v1/actions", func(i int) (string, any) { return "contested", guardtest.Reserve(fmt.Sprint("task-", i), 1) }),
		map[int]int{http.StatusCreated: 1, http.StatusUnprocessableEntity: racers - 1})
	equal(t, "many keys for one undo", race("/v1/intents", func(i int) (string, any) { return fmt.Sprint("undo-", i), undoOf("contested") }),
		map[int]int{http.StatusCreated: 1, http.StatusConflict: racers - 1})
	equal(t, "many writes in one new task", race("/v1/actions", func(i int) (string, any) { return fmt.Sprint("write-", i), reservation(1) }),
		map[int]int{http.StatusCreated: racers})
	equal(t, "many keys for one task's undo", race(compensationPath, func(i int) (string, any) { return fmt.Sprint("all-", i), `{"reason":"r"}` }),
		map[int]int{http.StatusCreated: racers})

	equal(t, "the task", w.Agent.Task(task).Counts, map[string]int{"undone": racers})
	w.inventory.wantSent(creates, 1+racers)
	w.inventory.wantSent(patches, 1+racers)
}

func TestWaitEndsWith202AndAWordOnWhatToDo(t *testing.T) {
	w := start(t)
	w.Inventory.HoldBefore(creates)

	action := guardtest.Read[model.Action](w.Agent.Post("/v1/actions", "reserve", reservation(2), "Prefer", "wait=1"), http.StatusAccepted)

	equal(t, "the action", action.State, model.StatePending)
	mentions(t, action.Next, "not")
}
