package mcpsystems

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"testing"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/mcptest"
	"example.com/guard/model"
)

func TestMain(m *testing.M) {
	mcptest.Child()
	guardtest.Main(m)
}

const connector = `
system: notes
tenants: [tenant-demo]
owner: reservations
read_lag: 0s
retry: { attempts: 3, first_delay: 10ms, max_delay: 50ms }
objects:
  note: { read: &get { tool: get, arguments: { id: "{{ object }}" } } }
actions:
  put:
    request: &put { tool: put, arguments: { id: "{{ input.id }}", text: "{{ input.text }}", key: "${NOTES_TOKEN}" } }
  put_and_look:
    object: note
    target: input.id
    scope: [text]
    request: *put
    lookup:
      returns: current
      request: *get
      outcomes:
        - { when: "!response.is_error && response.body.text == input.text", is: applied }
        - { when: "!response.is_error", is: absent }
  shout:
    object: note
    target: input.id
    scope: [text]
    request: { tool: shout, arguments: { id: "{{ input.id }}" } }
    compensations:
      restore:
        guarantee: none
        restores: true
        request: { tool: put, arguments: { id: "{{ object }}", text: "{{ forward.before.text }}", key: "${NOTES_TOKEN}" } }
mcp:
  command: `

const token = "a-token-for-notes"

// world is a guard and one note, which outlives the server's processes.
type world struct {
	*guardtest.World
	t *testing.T

	mu   sync.Mutex
	text string
	// writers are the processes that got a write, and dieAfter makes the next of them die once it has written.
	writers  []int
	dieAfter bool
}

func prepare(t *testing.T) *world {
	t.Parallel()
	w := &world{t: t, text: "first"}
	command := jsonvalue.Must(mcptest.Server{Handle: w.handle}.Command(t))
	w.World = guardtest.Prepare(t, guardtest.Options{Connectors: []string{connector + string(command)}, Env: map[string]string{"NOTES_TOKEN": token}})
	return w
}

func start(t *testing.T) *world {
	w := prepare(t)
	w.Use(w.Replica())
	w.Grant()
	return w
}

func (w *world) handle(_ context.Context, call mcptest.Call) (a mcptest.Answer) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var in struct{ ID, Text, Key string }
	_ = json.Unmarshal(call.Arguments, &in)
	switch {
	case call.Tool == "get":
		return mcptest.Answer{Structured: jsonvalue.Must(map[string]string{"id": in.ID, "text": w.text})}
	case call.Tool == "shout":
		w.text = strings.ToUpper(w.text)
	case in.Key != token:
		return mcptest.Answer{IsError: true, Text: "wrong key"}
	default:
		w.text = in.Text
	}
	a = mcptest.Answer{Text: "done with " + in.Key, Die: w.dieAfter}
	w.writers, w.dieAfter = append(w.writers, call.PID), false
	return a
}

func (w *world) with(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *world) note() (text string, writers []int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.text, w.writers
}

func request(id, action, text string) model.ActionRequest {
	return model.ActionRequest{Task: id, Step: id, Type: "notes." + action, Input: jsonvalue.Must(map[string]string{"id": "n", "text": text})}
}

func TestADeathMidCallIsUnknownAndTheServerIsRestarted(t *testing.T) {
	w := start(t)
	w.with(func() { w.dieAfter = true })

	w.Agent.Post("/v1/actions", "lost", request("lost", "put", "second"), guardtest.Async...)

	guardtest.Eventually(t, "a handoff", func() bool { return w.Agent.Action("lost").Handoff != "" })
	if lost := w.Agent.Action("lost"); lost.State != model.StateUnknown {
		t.Errorf("the write is %s: %s", lost.State, lost.Reason)
	}
	w.Agent.Act("next", request("next", "put", "third"))
	if text, writers := w.note(); text != "third" || len(writers) != 2 || writers[0] == writers[1] {
		t.Errorf("the note is %q, written by %v", text, writers)
	}
	if shown := w.Agent.Do(http.MethodGet, "/v1/actions/next", nil).Body; !strings.Contains(string(shown), "done with [redacted]") || strings.Contains(string(shown), token) {
		t.Errorf("the action is %s", shown)
	}
}

func TestALookupOnTheRestartedServerSettlesTheWrite(t *testing.T) {
	w := start(t)
	w.with(func() { w.dieAfter = true })

	w.Agent.Post("/v1/actions", "lost", request("lost", "put_and_look", "second"), guardtest.Async...)

	guardtest.Eventually(t, "the write succeeds", func() bool { return w.Agent.Action("lost").State == model.StateSucceeded })
	if text, writers := w.note(); text != "second" || len(writers) != 1 {
		t.Errorf("the note is %q, written by %v", text, writers)
	}
}

func TestAnOwnerUndoesACallThatNamesOnlyItsRecord(t *testing.T) {
	w := start(t)
	w.Agent.Act("shout", model.ActionRequest{Task: "T", Step: "shout", Type: "notes.shout", Input: json.RawMessage(`{"id":"n"}`)})
	intent := guardtest.Read[model.Intent](w.Agent.Undo("undo", "shout"), http.StatusCreated)
	guardtest.Eventually(t, "the handoff's read", func() bool { return !w.Owner.Handoff(intent.Handoff).CurrentReadAt.IsZero() })

	if answer := w.Owner.Resolve(w.Owner.Handoff(intent.Handoff), model.ResolutionRequest{Decision: model.DecisionNewIntent}); answer.Status/100 != 2 {
		t.Fatalf("the decision got %s", answer.Body)
	}

	guardtest.Eventually(t, "the task is undone", func() bool { return w.Agent.Intent(w.Agent.Task("T").Items[0].Intent).State == model.StateSucceeded })
	if text, _ := w.note(); text != "first" {
		t.Errorf("the undo succeeded, and the note is %q", text)
	}
}

func TestTheServerEndsWithItsConnectorAndWithTheGuard(t *testing.T) {
	w := start(t)
	server := func(id string) int {
		w.Agent.Act(id, request(id, "put", id))
		_, writers := w.note()
		return writers[len(writers)-1]
	}
	first := server("a")
	if err := w.App.Reload(); err != nil {
		t.Fatal(err)
	}
	guardtest.Eventually(t, "the first server ends", func() bool { return !mcptest.Alive(first) })
	second := server("b")
	if w.App.Stop(); mcptest.Alive(second) {
		t.Error("the server has outlived the guard")
	}
}

func TestAKilledGuardLeavesNoServer(t *testing.T) {
	w := prepare(t)
	guard := w.Spawn()
	w.URL = guard.URL
	w.Grant()
	w.Agent.Act("a", request("a", "put", "a"))
	_, writers := w.note()

	guard.Kill()

	guardtest.Eventually(t, "the server ends", func() bool { return !mcptest.Alive(writers[0]) })
}

func TestTheProxyRefusesAnMCPSystem(t *testing.T) {
	w := start(t)
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		problem := w.Agent.Do(method, "/v1/proxy/notes/put", nil, "Guard-Task", "T").Problem(http.StatusForbidden, "route_undeclared")
		if !strings.Contains(problem.Detail, "MCP server") {
			t.Errorf("it says %q", problem.Detail)
		}
	}
}

func TestAToolWithoutARecordMayReverseAnyWrite(t *testing.T) {
	w := start(t)
	call := func(tool, text string) string {
		params := map[string]any{"name": tool, "arguments": map[string]any{"input": map[string]string{"id": "n", "text": text}}}
		body := map[string]any{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
		return string(w.Agent.Do(http.MethodPost, "/mcp", body, "Accept", "application/json, text/event-stream", "Guard-Task", "T-1").Body)
	}
	for _, tool := range []string{"notes_put", "notes_put_and_look"} {
		call(tool, "a")
		call("notes_put", "after "+tool)
		if again := call(tool, "a"); !strings.Contains(again, "repeat_ambiguous") {
			t.Errorf("%s gave %s", tool, again)
		}
	}
	if _, writers := w.note(); len(writers) != 4 {
		t.Errorf("the server got %d writes", len(writers))
	}
}
