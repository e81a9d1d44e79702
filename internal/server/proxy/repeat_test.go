package proxy_test

import (
	"net/http"
	"strings"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func complete(w *guardtest.World) {
	guardtest.Read[model.Task](w.Agent.Do(http.MethodPost, "/v1/tasks/T-1/completion", nil), http.StatusOK)
}

func TestARepeatInATaskThatHasEndedIsRefusedUnlessItHasAKey(t *testing.T) {
	w := start(t, guardtest.Options{})
	created(reserve(w.Agent, 2))
	id := created(reserve(w.Agent, 2, "Idempotency-Key", "mine"))
	complete(w)
	reserve(w.Agent, 2).Problem(http.StatusConflict, "task_ended")
	if retry := reserve(w.Agent, 2, "Idempotency-Key", "mine"); created(retry) != id || retry.Header.Get("Guard-Task-Ended") == "" {
		t.Errorf("the retry got %s with %v", retry.Body, retry.Header)
	}
	expectWrites(t, w, 2)
}

func TestEachSubjectInATaskGetsItsOwnWrite(t *testing.T) {
	w := start(t, guardtest.Options{})
	first, other := created(reserve(w.Agent, 2)), w.As("agent-2", "agents")
	if p := reserve(other, 2).Problem(http.StatusNotFound, "not_found"); p.Remedy != "Choose another id, unlike any earlier one." {
		t.Errorf("the remedy is %q", p.Remedy)
	}
	w.Admin.PutGrant("agents", "group:agents", model.ReachAny, "read act", "*")
	if second := created(reserve(other, 2)); second == first || created(reserve(other, 2)) != second || created(reserve(w.Agent, 2)) != first {
		t.Errorf("the subjects got %s and %s, or their retries did not", first, second)
	}
	expectWrites(t, w, 2)
}

func TestARepeatSeesAnotherTasksLaterWrite(t *testing.T) {
	w := start(t, guardtest.Options{})
	id := created(reserve(w.Agent, 1))
	amend(w.Agent, id, 3, "Guard-Task", "T-2")
	w.Agent.Act("later", guardtest.Amend("T-3", id, 2))
	amend(w.Agent, id, 3, "Guard-Task", "T-2").Problem(http.StatusConflict, "repeat_ambiguous")
	expectHeaders(t, reserve(w.Agent, 1), "Guard-Answer", "system", "Guard-Object", id, "Guard-Superseded", "true")
	expectWrites(t, w, 3)
}

func TestAReplayOfAnUndoneWriteSaysSo(t *testing.T) {
	w := start(t, guardtest.Options{})
	expectHeaders(t, reserve(w.Agent, 2, "Idempotency-Key", "mine"), "Guard-Undone", "")
	guardtest.Read[model.Intent](w.Agent.Undo("undo", "mine"), http.StatusCreated)
	expectHeaders(t, reserve(w.Agent, 2, "Idempotency-Key", "mine"), "Guard-State", "succeeded", "Guard-Undone", "true")
	expectWrites(t, w, 2)
}

func TestARetryWithOtherMetadataIsStillARetry(t *testing.T) {
	w := start(t, guardtest.Options{})
	first := reserve(w.Agent, 2, "Guard-Metadata", `{"attempt":"1"}`, "Guard-On-Behalf-Of", "al")
	expectHeaders(t, reserve(w.Agent, 2, "Guard-Metadata", `{"attempt":"2"}`, "Guard-On-Behalf-Of", "al"), "Idempotent-Replayed", "true", "Guard-Object", created(first))
	reserve(w.Agent, 2, "Guard-On-Behalf-Of", "bo").Problem(http.StatusUnprocessableEntity, "key_reused")
	reserve(w.Agent, 3, "Guard-Metadata", "attempt=1").Problem(http.StatusBadRequest, "invalid_parameter")
	if a := w.Agent.Action(first.Header.Get("Guard-Action")); a.Metadata["attempt"] != "1" || a.OnBehalfOf != "al" {
		t.Errorf("the action has %v for %q", a.Metadata, a.OnBehalfOf)
	}
	expectWrites(t, w, 1)
}

func TestARepeatWithoutARecordIsRefusedAfterALaterWrite(t *testing.T) {
	w := start(t, guardtest.Options{Edits: []string{"    result: { object: response.body.id }\n    lookup: null", "    result: null\n    lookup: null\n    route: { path: /notices, input: \"{{ body }}\" }"}})
	notify := func(text string, headers ...string) guardtest.Response {
		return send(w.Agent, http.MethodPost, "/v1/proxy/inventory/notices", `{"text":"`+text+`"}`, headers...)
	}
	notify("keyed", "Idempotency-Key", "mine")
	notify("on")
	if retry := notify("on"); retry.Status/100 != 2 || !strings.HasPrefix(retry.Header.Get("Guard-Next"), "Nothing was written now") {
		t.Errorf("the retry got %d with %v", retry.Status, retry.Header)
	}
	notify("off")
	notify("on").Problem(http.StatusConflict, "repeat_ambiguous")
	expectHeaders(t, notify("keyed", "Idempotency-Key", "mine"), "Guard-Answer", "system", "Guard-Superseded", "")
	expectWrites(t, w, 3)
}
