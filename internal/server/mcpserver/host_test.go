package mcpserver_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
)

func TestTheHostNamesTheTask(t *testing.T) {
	w := start(t, guardtest.Options{})
	model := host(w.Agent, "Guard-Task", "T-1")
	_, tools := list(model)
	for name, tool := range tools {
		if strings.Contains(string(tool.InputSchema), `"task"`) {
			t.Errorf("%s takes %s", name, tool.InputSchema)
		}
	}
	empty := call(t, model, "get_task", `{}`)
	empty.must(t, empty.State == "empty" && !empty.IsError)
	first := call(t, model, "inventory_reserve", `{"input":{"qty":2}}`)
	second := call(t, model, "inventory_reserve", `{"input":{"qty":3}}`)
	second.must(t, second.State == "succeeded" && !second.Replayed && w.Agent.Action(second.Action).Task == "T-1")
	for _, retry := range []string{`{"input":{"qty":2}}`, reserveTwo, `{"task":null,"step":null,"depends_on":null,"input":{"qty":2}}`} {
		r := call(t, model, "inventory_reserve", "%s", retry)
		r.must(t, r.Replayed && r.Action == first.Action && !r.IsError)
	}
	twin := call(t, model, "inventory_reserve", `{"step":"twin","input":{"qty":2}}`)
	twin.must(t, !twin.Replayed && effects(t, w) == "reserve reserve reserve")

	other := call(t, w.Agent, "inventory_reserve", `{"task":"T-2","input":{"qty":2}}`)
	for tool, arguments := range map[string]string{
		"inventory_reserve": `{"task":"T-2","input":{"qty":4}}`, "undo_task": `{"task":"T-2","reason":"x"}`, "complete_task": `{"task":"T-2"}`,
		"get_task": `{"task":"T-2"}`, "preview_undo": `{"task":"T-2"}`, "start_saga": `{"task":"T-3","saga":"reserve-pair","input":{"first":1,"second":2}}`,
		"undo_action": fmt.Sprintf(`{"action":%q,"reason":"x"}`, other.Action),
	} {
		r := call(t, model, tool, "%s", arguments)
		r.must(t, r.IsError && r.Error.Code == "task_fixed")
	}
	call(t, model, "undo_action", `{"action":%q,"reason":"x"}`, twin.Action)
	r := call(t, model, "undo_task", `{"reason":"Failed."}`)
	r.must(t, r.State == "compensated" && effects(t, w) == "reserve reserve reserve reserve cancel cancel cancel" && w.Agent.Task("T-2").State == "open")
	call(t, model, "inventory_reserve", `{"input":{"qty":9}}`).says(t, "The program that runs you names the task")
}

func TestAWriteMadeBeforeTheHostNamedItsTaskStillReplays(t *testing.T) {
	w := start(t, guardtest.Options{})
	first := call(t, w.Agent, "inventory_reserve", reserveTwo)
	// This is the id that every release has given the call.
	first.must(t, first.Action == "mcp-6cc5f40258f684663c1cd5d82e740259")
	model := host(w.Agent, "Guard-Task", "T-1")
	again := call(t, model, "inventory_reserve", reserveTwo)
	again.must(t, again.Replayed && again.Action == first.Action)
	next := call(t, model, "inventory_reserve", `{"input":{"qty":3}}`)
	next.must(t, next.State == "succeeded" && effects(t, w) == "reserve reserve")
}

func TestMetaNamesTheTaskButCannotOverruleAHeader(t *testing.T) {
	w := start(t, guardtest.Options{})
	for _, tool := range rpc(w.Agent, "tools/list", `{"_meta":{"guard/task":"T-1"}}`).Result.Tools {
		if strings.Contains(string(tool.InputSchema), `"task"`) {
			t.Errorf("%s takes %s", tool.Name, tool.InputSchema)
		}
	}
	const params = `{"name":"inventory_reserve","arguments":{"input":{"qty":2}},"_meta":%s}`
	for meta, c := range map[string]client{
		`{"guard/task":"T-1"}`: host(w.Agent, "Guard-Task", "T-2"), `{"guard/task":""}`: w.Agent, `{"guard/task":1}`: w.Agent,
		`{"guard/task":"T-1","guard/metadata":{"a":1}}`: w.Agent, `{"guard/task":"T-1","guard/on_behalf_of":"bo"}`: host(w.Agent, "Guard-On-Behalf-Of", "al"),
	} {
		if r := rpc(c, "tools/call", fmt.Sprintf(params, meta)); r.Error == nil || !strings.Contains(r.Error.Message, "guard/") {
			t.Errorf("%s gave %+v", meta, r)
		}
	}
	rpc(w.Agent, "tools/call", fmt.Sprintf(params, `{"guard/task":"T-1"}`))
	if len(w.Agent.Task("T-1").Items) != 1 || effects(t, w) != "reserve" {
		t.Errorf("the effects are %q", effects(t, w))
	}
}

func TestABadHeaderIsNamed(t *testing.T) {
	w := start(t, guardtest.Options{})
	for _, h := range [][2]string{{"Guard-Task", ""}, {"Guard-Tools", ","}, {"Guard-Tools", "inventory.reserve"}, {"Guard-Metadata", "run=1"}} {
		r := w.Agent.Do(http.MethodPost, "/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, "Accept", accept, h[0], h[1])
		if p := r.Problem(http.StatusBadRequest, "invalid_parameter"); p.Field != h[0] {
			t.Errorf("%v gave %+v", h, p)
		}
	}
}

func TestTheHostNarrowsTheTools(t *testing.T) {
	w := start(t, guardtest.Options{Warehouse: true})
	model := host(w.Agent, "Guard-Tools", "*_reserve, get_task")
	if got, _ := list(model); got != "inventory_reserve warehouse_reserve get_task" {
		t.Errorf("got %s", got)
	}
	call(t, model, "inventory_reserve", reserveTwo)
	for _, params := range []string{`{"name":"inventory_notify","arguments":{"task":"T-1","input":{"text":"Hi"}}}`, `{"name":"undo_task","arguments":{"task":"T-1","reason":"x"}}`} {
		if rpc(model, "tools/call", params).Error == nil || effects(t, w) != "reserve" {
			t.Errorf("%s was run: %s", params, effects(t, w))
		}
	}
}
