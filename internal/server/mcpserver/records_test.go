package mcpserver_test

import (
	"net/http"
	"strings"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/testkit/guardtest"
)

func (o outcome) says(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		o.must(t, strings.Contains(o.raw, text))
	}
}

const amendTo = `{"task":%q,"input":{"reservation":%q,"qty":%d}}`

func undo(t *testing.T, w *guardtest.World, write outcome) outcome {
	t.Helper()
	return call(t, w.Agent, "undo_action", `{"action":%q,"reason":"Failed."}`, write.Action)
}

func TestAResultNamesWhatWasStoredOtherwise(t *testing.T) {
	w := start(t, guardtest.Options{})
	w.Inventory.Answer(faults.Match{Method: http.MethodPost}, faults.Response{
		Status: http.StatusCreated, Header: map[string]string{"ETag": `"1"`, "Content-Type": "application/json"}, Body: `{"id":"RES-1","task":"T-1","qty":1}`,
	})
	call(t, w.Agent, "inventory_reserve", reserveTwo).says(t, `"state":"succeeded"`, `"differs":["qty"]`)
	call(t, w.Agent, "get_task", `{"task":"T-1"}`).says(t, `"differs":["qty"]`)
}

func TestAnIncompleteUndoNamesWhatIsLeft(t *testing.T) {
	w := start(t, guardtest.Options{Edits: []string{`qty: "{{ forward.before.qty }}"`, "qty: 7"}})
	amended := call(t, w.Agent, "inventory_amend", amendTo, "T-2", call(t, w.Agent, "inventory_reserve", reserveTwo).Object, 5)
	undo(t, w, amended).says(t, `"state":"incomplete"`, `"unrestored":["qty"]`, `"handoff":`)
	call(t, w.Agent, "get_task", `{"task":"T-2"}`).says(t, `"state":"partial"`, `"undo":"incomplete"`)
}

func TestAnUndoNamesTheLaterWriteThatStopsIt(t *testing.T) {
	w := start(t, guardtest.Options{})
	reserved := call(t, w.Agent, "inventory_reserve", reserveTwo)
	later := call(t, w.Agent, "inventory_amend", amendTo, "T-2", reserved.Object, 5)
	undo(t, w, reserved).says(t, `"state":"conflict"`, `"later_write":{"action":"`+later.Action+`","task":"T-2"}`)
}

func TestAToleratedChangeIsAnnouncedAndReported(t *testing.T) {
	w := start(t, guardtest.Options{Edits: []string{"        restores: true\n", "        restores: true\n        tolerate: { fields: [note], why: A job rewrites notes. }\n"}})
	if _, tools := list(w.Agent); !strings.Contains(tools["inventory_amend"].Description, "A job rewrites notes") {
		t.Error(tools["inventory_amend"].Description)
	}
	amended := call(t, w.Agent, "inventory_amend", amendTo, "T-2", call(t, w.Agent, "inventory_reserve", reserveTwo).Object, 5)
	if _, err := w.Inventory.EditNote(t.Context(), amended.Object, "Seen."); err != nil {
		t.Fatal(err)
	}
	call(t, w.Agent, "preview_undo", `{"task":"T-2"}`).says(t, `"outcome":"undo"`, `"tolerates":`)
	undo(t, w, amended).says(t, `"state":"succeeded"`, `"verified":true`, `"tolerated":["note"]`, `"why":"A job rewrites notes`)
}

// The update is not conditional, so its earlier values may not be the ones that it replaced.
func TestAToolDoesNotPromiseAnUndoThatEndsManual(t *testing.T) {
	w := start(t, guardtest.Options{Edits: []string{"guarantee: version", "guarantee: server_rule", `If-Match: "{{ version }}", `, "", "action: amend", "action: edit"}})
	if _, tools := list(w.Agent); !strings.Contains(tools["inventory_amend"].Description, "It cannot be undone automatically") {
		t.Error(tools["inventory_amend"].Description)
	}
	amended := call(t, w.Agent, "inventory_amend", amendTo, "T-2", call(t, w.Agent, "inventory_reserve", reserveTwo).Object, 5)
	undo(t, w, amended).says(t, `"state":"manual"`)
}
