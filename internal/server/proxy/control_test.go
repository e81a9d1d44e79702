package proxy_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

type heldBody struct {
	State, Detail, Handoff string
	HeldFor                string `json:"held_for"`
}

func TestAHeldWriteIsAcceptedAndItsRepeatGetsTheOutcome(t *testing.T) {
	w := start(t, guardtest.Options{Edits: []string{"    lookup: null", "    lookup: null\n    hold: until_complete"}})
	notify := func(task string) guardtest.Response {
		return send(w.Agent, http.MethodPost, "/v1/proxy/inventory/teaching/notices", `{"text":"Hello"}`, "Guard-Task", task)
	}
	for _, task := range []string{"T-1", "T-1", "T-2"} {
		r := notify(task)
		expectHeaders(t, r, "Guard-Answer", "guard", "Guard-State", "held")
		if body := guardtest.Read[heldBody](r, http.StatusAccepted); body.HeldFor != "completion" || !strings.Contains(body.Detail, "Nothing was sent") {
			t.Errorf("the body is %s", r.Body)
		}
	}
	guardtest.Read[model.Task](w.Agent.UndoTask("undo", "T-2"), http.StatusCreated)
	notify("T-2").Problem(http.StatusConflict, "skipped")
	expectWrites(t, w, 0)
	complete(w)
	sent := notify("T-1")
	if expectHeaders(t, sent, "Guard-Answer", "system", "Guard-State", "succeeded"); sent.Status != http.StatusCreated || sent.Header.Get("Guard-Task-Ended") == "" {
		t.Errorf("the repeat got %d with %v", sent.Status, sent.Header)
	}
	expectWrites(t, w, 1)
}

func TestAnApprovedWritesRepeatGetsTheSystemsAnswer(t *testing.T) {
	w := start(t, guardtest.Options{Edits: []string{"    scope: [qty, state]", "    scope: [qty, state]\n    approval: { by: owners }"}})
	held := guardtest.Read[heldBody](reserve(w.Agent, 2), http.StatusAccepted)
	expectWrites(t, w, 0)
	w.Owner.Resolve(w.Owner.Handoff(held.Handoff), model.ResolutionRequest{Decision: model.DecisionApprove})
	created(reserve(w.Agent, 2))
	expectWrites(t, w, 1)
}

func TestAWriteOverALimitSaysHowLongToWait(t *testing.T) {
	w := start(t, guardtest.Options{})
	guardtest.Read[model.Grant](w.Admin.Do(http.MethodPut, "/v1/grants/agents",
		`{"principal":"group:agents","permissions":["read","act"],"systems":["*"],"tasks":"own","limits":[{"writes":1,"per":"1h"}]}`), http.StatusOK)
	created(reserve(w.Agent, 2))
	over := reserve(w.Agent, 3)
	over.Problem(http.StatusTooManyRequests, "limit_exceeded")
	if seconds, _ := strconv.Atoi(over.Header.Get("Retry-After")); seconds < 1800 {
		t.Errorf("Retry-After is %q", over.Header.Get("Retry-After"))
	}
	created(reserve(w.Agent, 2))
	expectWrites(t, w, 1)
}
