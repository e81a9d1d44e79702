package proxy_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func start(t *testing.T, opts guardtest.Options) *guardtest.World {
	t.Helper()
	t.Parallel()
	opts.Edits, opts.ConfigEdits = append(opts.Edits, "timeout: 1s", "timeout: 20s"), []string{"lease: 4s", "lease: 60s"}
	return guardtest.Start(t, opts)
}

const reservations = "/v1/proxy/inventory/teaching/reservations"

func send(c *guardtest.Caller, method, path, body string, headers ...string) guardtest.Response {
	return c.Do(method, path, body, append([]string{"Guard-Task", "T-1", "Prefer", "wait=60"}, headers...)...)
}

func reserve(c *guardtest.Caller, qty int, headers ...string) guardtest.Response {
	return send(c, http.MethodPost, reservations, fmt.Sprintf(`{"task":"T-1","qty":%d}`, qty), headers...)
}

func amend(c *guardtest.Caller, id string, qty int, headers ...string) guardtest.Response {
	return send(c, http.MethodPatch, reservations+"/"+id, fmt.Sprintf(`{"action":"amend","qty":%d}`, qty), headers...)
}

func created(r guardtest.Response) string {
	return guardtest.Read[inventory.Reservation](r, http.StatusCreated).ID
}

func expectWrites(t *testing.T, w *guardtest.World, want int) {
	t.Helper()
	if got := w.Inventory.Count(faults.Match{}) - w.Inventory.Count(faults.Match{Method: http.MethodGet}); got != want {
		t.Fatalf("the system got %d writes, want %d", got, want)
	}
}

func expectHeaders(t *testing.T, r guardtest.Response, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := r.Header.Get(pairs[i]); got != pairs[i+1] {
			t.Errorf("%s is %q, want %q", pairs[i], got, pairs[i+1])
		}
	}
}

func TestAWriteGetsTheSystemsAnswerAndCanBeUndone(t *testing.T) {
	w := start(t, guardtest.Options{Stock: 5})
	first := reserve(w.Agent, 2)
	stored, err := w.Inventory.Reservation(t.Context(), created(first))
	if err != nil {
		t.Fatal(err)
	}
	expectHeaders(t, first, "ETag", stored.ETag, "Guard-Answer", "system", "Guard-State", "succeeded", "Guard-Object", stored.ID, "Idempotent-Replayed", "")
	again := reserve(w.Agent.At(w.Replica().URL()), 2)
	expectHeaders(t, again, "ETag", stored.ETag, "Guard-Action", first.Header.Get("Guard-Action"), "Idempotent-Replayed", "true")
	if again.Status != first.Status || string(again.Body) != string(first.Body) {
		t.Errorf("the replay is %d %s, the answer was %s", again.Status, again.Body, first.Body)
	}
	for range 2 {
		truncatePath := reserve(w.Agent, 9)
		if expectHeaders(t, truncatePath, "Guard-Answer", "system", "Guard-State", "failed"); truncatePath.Status != http.StatusUnprocessableEntity {
			t.Errorf("a shortage gave %d %s", truncatePath.Status, truncatePath.Body)
		}
	}
	expectWrites(t, w, 2)
	if task := guardtest.Read[model.Task](w.Agent.UndoTask("undo", "T-1"), http.StatusCreated); task.State != model.TaskStateCompensated {
		t.Errorf("the task is %s", task.State)
	}
	reserve(w.Agent, 2).Problem(http.StatusConflict, "repeat_ambiguous")
}

func TestASecondIdenticalWriteNeedsAStepOrAKey(t *testing.T) {
	w := start(t, guardtest.Options{})
	var retries sync.WaitGroup
	for range 4 {
		retries.Go(func() { reserve(w.Agent, 2) })
	}
	retries.Wait()
	expectWrites(t, w, 1)
	for range 2 {
		created(reserve(w.Agent, 2, "Guard-Step", "second"))
		expectHeaders(t, reserve(w.Agent, 2, "Idempotency-Key", `"third"`), "Guard-Action", "third")
	}
	reserve(w.Agent, 3, "Idempotency-Key", "third").Problem(http.StatusUnprocessableEntity, "key_reused")
	expectWrites(t, w, 3)
}

func TestGoingBackToAnEarlierValueIsNotMistakenForARetry(t *testing.T) {
	w := start(t, guardtest.Options{})
	id := created(reserve(w.Agent, 1))
	amend(w.Agent, id, 3)
	amend(w.Agent, id, 2)
	amend(w.Agent, id, 3).Problem(http.StatusConflict, "repeat_ambiguous")
	expectWrites(t, w, 3)
	if r := guardtest.Read[inventory.Reservation](amend(w.Agent, id, 3, "Guard-Step", "back"), http.StatusOK); r.Qty != 3 {
		t.Errorf("the quantity is %d", r.Qty)
	}
}

func TestIfMatchIsTheExpectedVersion(t *testing.T) {
	w := start(t, guardtest.Options{})
	first := reserve(w.Agent, 2)
	edited, err := w.Inventory.EditQty(t.Context(), created(first), 3)
	if err != nil {
		t.Fatal(err)
	}
	amend(w.Agent, edited.ID, 4, "If-Match", first.Header.Get("ETag")).Problem(http.StatusPreconditionFailed, "conflict")
	expectWrites(t, w, 1)
	guardtest.Read[inventory.Reservation](amend(w.Agent, edited.ID, 4, "If-Match", edited.ETag), http.StatusOK)
	guardtest.Read[inventory.Reservation](amend(w.Agent, edited.ID, 5, "If-Match", "*"), http.StatusOK)
	for _, r := range w.Inventory.Requests(faults.Match{Method: http.MethodPatch}) {
		if !strings.HasPrefix(r.IfMatch, `"`) {
			t.Errorf("a write went out with If-Match: %s", r.IfMatch)
		}
	}
}

func TestALostReplyIsUnknownAndThenRecovered(t *testing.T) {
	w := start(t, guardtest.Options{Edits: []string{"attempts: 6", "attempts: 1000"}})
	lookups := w.Inventory.LookupsDown()
	w.Inventory.DropReply(faults.Match{Method: http.MethodPost})
	id := reserve(w.Agent, 2, guardtest.Async...).Header.Get("Guard-Action")
	<-lookups.Reached()
	lost := reserve(w.Agent, 2, guardtest.Async...)
	lost.Problem(http.StatusGatewayTimeout, "unknown")
	if expectHeaders(t, lost, "Guard-Action", id, "Guard-Answer", "guard"); !strings.Contains(string(lost.Body), `"action":"`+id+`"`) {
		t.Errorf("the problem does not name the action: %s", lost.Body)
	}
	lookups.Release()
	found := reserve(w.Agent, 2)
	stored, err := w.Inventory.Reservation(t.Context(), guardtest.Read[inventory.Reservation](found, http.StatusOK).ID)
	if err != nil {
		t.Fatalf("%v: %s", err, found.Body)
	}
	expectHeaders(t, found, "Guard-Answer", "recovered", "ETag", stored.ETag)
	expectWrites(t, w, 1)
}

func TestAWriteThatACurrentLookupFoundStillNamesItsRecord(t *testing.T) {
	w := start(t, guardtest.Options{Edits: []string{"returns: original", "returns: current"}})
	w.Inventory.DropReply(faults.Match{Method: http.MethodPost})
	found := reserve(w.Agent, 2)
	r := guardtest.Read[inventory.Reservation](found, http.StatusOK)
	if expectHeaders(t, found, "Guard-Answer", "recovered", "Guard-Object", r.ID, "ETag", ""); r.Qty != 2 {
		t.Errorf("the answer is %s", found.Body)
	}
	expectWrites(t, w, 1)
}

func TestNoOtherAnswerPassesForTheWrites(t *testing.T) {
	w := start(t, guardtest.Options{Stock: 1, Edits: []string{"attempts: 6", "attempts: 1"}})
	w.Inventory.DropReply(faults.Match{Method: http.MethodPost})
	reserve(w.Agent, 2).Problem(http.StatusFailedDependency, "failed") // the lookup said 200

	w.Inventory.Answer(faults.Match{Method: http.MethodGet, Path: "/reservations/"}, faults.Response{Status: http.StatusOK})
	amend(w.Agent, "R", 1).Problem(http.StatusFailedDependency, "failed") // so did the read

	w.Inventory.LookupsDown()
	w.Inventory.DropReply(faults.Match{Method: http.MethodPost})
	stuck := reserve(w.Agent, 1)
	stuck.Problem(http.StatusGatewayTimeout, "unknown")
	made, err := w.Inventory.Reservations(t.Context())
	if err != nil || len(made) != 1 {
		t.Fatalf("got %v, %v", made, err)
	}
	guardtest.Read[model.Handoff](w.Owner.Resolve(w.Owner.Handoff(stuck.Header.Get("Guard-Handoff")), model.ResolutionRequest{
		Decision: model.DecisionConfirmApplied, Reference: "ticket 7", Evidence: &model.EvidenceReport{Object: made[0].ID, Receipt: []byte(`{"by":"hand"}`)},
	}), http.StatusOK)
	expectHeaders(t, reserve(w.Agent, 1), "Guard-Answer", "recovered", "Guard-Object", made[0].ID)
}

func TestWhatIsNotDeclaredIsRefusedByName(t *testing.T) {
	w := start(t, guardtest.Options{Edits: []string{`"{{ input.text }}"`, `"Dear {{ input.text }}"`}})
	const body = `{"task":"T-1","qty":2}`
	for _, c := range []struct {
		r          guardtest.Response
		status     int
		code, says string
	}{
		{send(w.Agent, http.MethodDelete, reservations+"/R", ""), 403, "route_undeclared", "DELETE /teaching/reservations/R"},
		{send(w.Agent, "MERGE", reservations+"/R", ""), 403, "route_undeclared", "MERGE"},
		{send(w.Agent, http.MethodGet, reservations+"/R", ""), 403, "route_undeclared", "`reads`"},
		{send(w.Agent, http.MethodPatch, reservations+"/R", `{"action":"cancel"}`), 403, "route_undeclared", "inventory.amend has this path"},
		{send(w.Agent, http.MethodPost, "/v1/proxy/inventory/teaching/notices", `{"text":"x"}`), 403, "route_undeclared", "inventory.notify has no `route`"},
		{send(w.Agent, http.MethodPost, reservations, `{"task":"T-1","qty":2,"note":"x"}`), 422, "route_mismatch", "body.note"},
		{send(w.Agent, http.MethodPost, reservations, body, "X-HTTP-Method", "DELETE"), 422, "route_mismatch", "x-http-method"},
		{send(w.Agent, http.MethodPost, reservations, `{"task":"T-1","qty":0}`), 422, "invalid_field", "qty"},
		{send(w.Agent, http.MethodPost, reservations, body, "Guard-Task", ""), 400, "header_missing", "Guard-Task"},
		{send(w.Agent, http.MethodPost, reservations, body, "Content-Encoding", "gzip"), 400, "body_compressed", "compression"},
		{send(w.Agent, http.MethodPost, reservations, strings.Repeat("[", 99)+strings.Repeat("]", 99), "Content-Type", ""), 400, "json_too_deep", "64"},
		{amend(w.Agent, "..", 1), 400, "invalid_path", `\"..\"`},
		{amend(w.Agent, "..%2Fnotices", 1), 400, "invalid_path", "encoded slash"},
		{amend(w.Agent, "%252e%252e", 1), 400, "invalid_path", `\"..\"`},
		{send(w.Agent, http.MethodPost, "/v1/proxy/nowhere/x", body), 404, "not_found", "nowhere"},
		{reserve(w.Admin, 1), 404, "not_found", "inventory"},
		{reserve(w.AsIn("other", "agent-1", "agents"), 1), 404, "not_found", "inventory"},
		{reserve(w.Owner, 1), 403, "forbidden", "act"},
		{reserve(w.Agent, 1, "Authorization", ""), 401, "token_missing", "bearer"},
	} {
		expectHeaders(t, c.r, "Guard-Answer", "guard")
		if c.r.Problem(c.status, c.code); !strings.Contains(string(c.r.Body), c.says) {
			t.Errorf("there is no %s in %s", c.says, c.r.Body)
		}
	}
	if sent := w.Inventory.Requests(faults.Match{}); len(sent) > 0 {
		t.Errorf("the system got %+v", sent)
	}
}

func TestARequestThatFitsTwoActionsIsRefused(t *testing.T) {
	const route = "\n    route: { path: /teaching/reservations, input: \"{{ body }}\" }"
	w := start(t, guardtest.Options{Edits: []string{"    lookup: null", "    lookup: null" + route, "    scope: [qty, state]", "    scope: [qty, state]" + route}})
	reserve(w.Agent, 1).Problem(http.StatusForbidden, "route_ambiguous")
	expectWrites(t, w, 0)
}

func TestAnAnswerNamesWhatWasStoredOtherwise(t *testing.T) {
	w := start(t, guardtest.Options{})
	w.Inventory.Answer(faults.Match{Method: http.MethodPost}, faults.Response{
		Status: http.StatusCreated, Header: map[string]string{"ETag": `"1"`, "Content-Type": "application/json"}, Body: `{"id":"RES-1","task":"T-1","qty":1}`,
	})
	expectHeaders(t, reserve(w.Agent, 2), "Guard-State", "succeeded", "Guard-Differs", "qty")
	expectHeaders(t, reserve(w.Agent, 3), "Guard-State", "succeeded", "Guard-Differs", "")
}
