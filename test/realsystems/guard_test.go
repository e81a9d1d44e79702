//go:build external

package realsystems

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"example.com/guard/internal/connector/templates"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// guard is a running guard with one template.
type guard struct {
	*guardtest.World
	t *testing.T
}

// serve runs a guard with the template, after pairs of old and new text.
func serve(t *testing.T, template string, env map[string]string, edits ...string) guard {
	t.Helper()
	text, err := templates.Connector(template)
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(text, edits[i]) {
			t.Fatalf("%s has no %q", template, edits[i])
		}
		text = strings.ReplaceAll(text, edits[i], edits[i+1])
	}
	env["GUARD_TENANT"] = string(inventory.Tenant)
	return guard{t: t, World: guardtest.Start(t, guardtest.Options{
		Connectors: []string{text}, Env: env, ConfigEdits: []string{"lease: 4s", "lease: 90s"},
	})}
}

// act executes an action that must succeed. Its input is a format with arguments.
func (g guard) act(task, id, actionType, input string, args ...any) model.Action {
	g.t.Helper()
	return g.Agent.Act(id, model.ActionRequest{Task: task, Step: id, Type: actionType, Input: json.RawMessage(fmt.Sprintf(input, args...))})
}

func (g guard) undo(action string, want model.State) model.Intent {
	g.t.Helper()
	intent := guardtest.Read[model.Intent](g.Agent.Undo("undo-"+action, action), http.StatusCreated)
	if intent.State != want {
		g.t.Fatalf("the undo of %s is %s, want %s: %s", action, intent.State, want, intent.StateReason)
	}
	return intent
}

func (g guard) undoTask(task string, want model.TaskState) {
	g.t.Helper()
	g.Agent.UndoTask("undo-"+task, task, guardtest.Async...)
	g.awaitTask(task, want)
}

func (g guard) awaitTask(task string, want model.TaskState) {
	g.t.Helper()
	var got model.Task
	defer func() {
		if got.State != want {
			g.t.Logf("%s is %s: %+v", task, got.State, got.Items)
		}
	}()
	guardtest.Eventually(g.t, task+" is "+string(want), func() bool {
		got = g.Agent.Task(task)
		return got.State == want
	})
}

// intentOf returns the newest intent for one of a task's actions.
func (g guard) intentOf(task, action string) model.Intent {
	g.t.Helper()
	for _, item := range g.Agent.Task(task).Items {
		if item.Action == action {
			return g.Agent.Intent(item.Intent)
		}
	}
	g.t.Fatalf("%s has no action %s", task, action)
	return model.Intent{}
}

// review returns an intent's handoff, once the guard has read the record for it.
func (g guard) review(intent model.Intent) (h model.Handoff) {
	g.t.Helper()
	guardtest.Eventually(g.t, "the handoff's read", func() bool {
		h = g.Owner.Handoff(intent.Handoff)
		return !h.CurrentReadAt.IsZero()
	})
	return h
}

func (g guard) decide(h model.Handoff, r model.ResolutionRequest) {
	g.t.Helper()
	if answer := g.Owner.Resolve(h, r); answer.Status/100 != 2 {
		g.t.Fatalf("the decision got %d: %s", answer.Status, answer.Body)
	}
}

// shown returns what a handoff says that a field or a part is now, as JSON.
func shown(h model.Handoff, field string) string {
	for _, d := range h.Diff {
		if d.Field == field {
			return string(d.Current)
		}
	}
	return ""
}

func verified(i model.Intent) bool { return i.Verified != nil && *i.Verified }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
