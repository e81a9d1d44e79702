//go:build record

package migrations_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"example.com/guard/internal/access"
	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

type recording struct {
	t *testing.T
	deployment
	requests []keyedRequest
}

// scene brings one task to the state in which it is dumped. Scenes run one at a time, so that the inventory's
// log has its writes in the order in which they applied.
type scene struct {
	*recording
	task  string
	agent access.Subject
}

func (r *recording) scene(task string) scene { return scene{r, task, "agent-1"} }

func (s scene) key(name string) string { return s.task + "." + name }

func (s scene) post(by access.Subject, path, name string, body any, headers ...string) guardtest.Response {
	s.t.Helper()
	answer := s.caller(by).Post(path, s.key(name), body, headers...)
	if refusal(answer.Status) != 0 {
		s.t.Fatalf("%s: %d %s", s.key(name), answer.Status, answer.Body)
	}
	id := guardtest.Read[struct{ ID string }](answer, answer.Status).ID
	s.requests = append(s.requests, keyedRequest{by, path, s.key(name), encode(s.t, body), id})
	return answer
}

func (s scene) act(name string, r model.ActionRequest, headers ...string) *model.Evidence {
	s.t.Helper()
	answer := s.post(s.agent, "/v1/actions", name, r, headers...)
	return guardtest.Read[model.Action](answer, answer.Status).Evidence
}

func (s scene) reserve(name string) *model.Evidence { return s.act(name, guardtest.Reserve(s.task, 2)) }

func (s scene) request(kind, input string) model.ActionRequest {
	return model.ActionRequest{Task: s.task, Step: "step", Type: kind, Input: []byte(input)}
}

// undo asks to undo action a.
func (s scene) undo(name string, headers ...string) {
	s.post(s.agent, "/v1/intents", name, model.IntentRequest{Action: s.key("a"), Reason: "A later step failed."}, headers...)
}

func (s scene) undoTask(headers ...string) {
	s.post(s.agent, "/v1/tasks/"+s.task+"/compensation", "undo", model.CompensationRequest{Reason: "A later step failed."}, headers...)
}

func (s scene) complete() {
	guardtest.Read[model.Task](s.caller(s.agent).Do(http.MethodPost, "/v1/tasks/"+s.task+"/completion", nil), http.StatusOK)
}

// writeDirectly reserves past the guard, as an agent that announces or reports does.
func (s scene) writeDirectly(name string) *model.EvidenceReport {
	answer := inventoryWrite{Method: http.MethodPost, Path: "/teaching/reservations", Key: s.key(name), Body: fmt.Sprintf(`{"task":%q,"qty":2}`, s.task)}.apply(s.t, s.World)
	var made struct{ ID string }
	check(s.t, json.Unmarshal(answer.Body.Bytes(), &made))
	return &model.EvidenceReport{Object: made.ID, Version: answer.Header().Get("ETag")}
}

// edit is a person's change to a reservation. It returns the new version.
func (s scene) edit(reservation string) string {
	write := inventoryWrite{Method: http.MethodPatch, Path: "/teaching/reservations/" + reservation, Key: s.key("edit-" + reservation), Body: `{"action":"edit","qty":3}`}
	return write.apply(s.t, s.World).Header().Get("ETag")
}

// handoff waits for the task's open handoff of that kind.
func (s scene) handoff(kind model.HandoffKind) model.Handoff {
	s.t.Helper()
	var open []model.Handoff
	guardtest.Eventually(s.t, fmt.Sprintf("%s has a %s handoff", s.task, kind), func() bool {
		open = guardtest.Get[model.HandoffList](s.Owner, fmt.Sprintf("/v1/handoffs?state=open&task=%s&kind=%s", s.task, kind)).Items
		return len(open) > 0
	})
	return s.Owner.Handoff(open[0].ID)
}

func (s scene) decide(kind model.HandoffKind, r model.ResolutionRequest, headers ...string) {
	s.t.Helper()
	h := s.handoff(kind)
	r.Reason = "Reviewed."
	if !slices.Contains([]model.Decision{model.DecisionKeep, model.DecisionNewIntent, model.DecisionRedrive}, r.Decision) {
		r.Reference = "TICKET-1"
	}
	s.post("owner-1", "/v1/handoffs/"+h.ID+"/resolution", string(r.Decision), r, append(headers, "If-Match", h.Etag)...)
}

// await waits until the task has committed n events of that type.
func (s scene) await(n int, event string) {
	s.t.Helper()
	guardtest.Eventually(s.t, fmt.Sprintf("%s has %d of %s", s.task, n, event), func() bool {
		events := guardtest.Get[model.EventList](s.Owner, "/v1/events?limit=200&task="+s.task).Items
		return len(slices.DeleteFunc(events, func(e model.Event) bool { return e.Type != event })) >= n
	})
}

func (s scene) reach(g *faults.Gate) {
	s.t.Helper()
	guardtest.Eventually(s.t, s.task+" reaches its gate", func() bool {
		select {
		case <-g.Reached():
			return true
		default:
			return false
		}
	})
}

var (
	unavailable = faults.Response{Status: http.StatusServiceUnavailable}
	// comeBackLater freezes a write between two steps: its next one is due long after the dump.
	comeBackLater = faults.Response{Status: http.StatusServiceUnavailable, Header: map[string]string{"Retry-After": "1200"}}
)

func (s scene) send(name string) faults.Match { return faults.Match{Key: s.key(name)} }

func (s scene) lookup(name string) faults.Match {
	return faults.Match{Path: "/requests/" + s.key(name)}
}

func record(method, reservation string) faults.Match {
	return faults.Match{Method: method, Path: "/reservations/" + reservation}
}

func twice(m faults.Match) faults.Match {
	m.Times = 2
	return m
}

// answerLookups gives the write's next lookups these answers, in turn.
func (s scene) answerLookups(name string, responses ...faults.Response) {
	for _, response := range responses {
		s.Inventory.Answer(s.lookup(name), response)
	}
}
