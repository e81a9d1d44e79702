package migrations_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"example.com/guard/internal/access"
	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// keyedRequest is a POST that the guard accepted, and the id that it answered with.
type keyedRequest struct {
	Subject   access.Subject
	Path, Key string
	Body      json.RawMessage
	ID        string
}

// caller returns a subject such as agent-2, in the group that its name implies.
func (d deployment) caller(subject access.Subject) *guardtest.Caller {
	role, _, _ := strings.Cut(string(subject), "-")
	return d.As(subject, role+"s")
}

func TestSchema3KeysReplay(t *testing.T) {
	t.Parallel()
	d, _ := restorePaused(t, 3)
	d.Use(d.Replica())
	for _, r := range readPart[[]keyedRequest](t, 3, "requests") {
		answer := d.caller(r.Subject).Post(r.Path, r.Key, r.Body, guardtest.Async...)
		var resource struct{ ID string }
		check(t, json.Unmarshal(answer.Body, &resource))
		// A resolution has no such header, but only a repeat succeeds on a closed handoff.
		replayed := answer.Header.Get("Idempotent-Replayed") == "true" || strings.HasSuffix(r.Path, "/resolution")
		if refusal(answer.Status) != 0 || !replayed || resource.ID != r.ID {
			t.Errorf("the repeat of %s gave %d %v %s", r.Key, answer.Status, answer.Header, answer.Body)
		}
	}
	if sent := d.Inventory.Requests(faults.Match{}); len(sent) > 0 {
		t.Errorf("the repeats reached the inventory: %+v", sent)
	}

	d.Agent.Post("/v1/actions", "retired.a", guardtest.Reserve("retired", 2)).Problem(http.StatusGone, "retired")
	d.Agent.Post("/v1/actions", "open.a", guardtest.Reserve("open", 9)).Problem(http.StatusUnprocessableEntity, "key_reused")
	d.Agent.Post("/v1/tasks/compensated/compensation", "compensated.undo", model.CompensationRequest{Reason: "Another reason."}).
		Problem(http.StatusUnprocessableEntity, "key_reused")
}
