package mcpserver_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

const notify = `{"task":%q,"input":{"text":"Hello"}}`

func expectNotices(t *testing.T, w *guardtest.World, want int) {
	t.Helper()
	if got := w.Inventory.Count(faults.Match{Path: "/notices"}); got != want {
		t.Fatalf("%d notices were sent, not %d", got, want)
	}
}

var holdNotices = guardtest.Options{Edits: []string{"    lookup: null", "    lookup: null\n    hold: until_complete"}}

func TestAHeldWriteIsSentByCompletionAndDroppedByAnUndo(t *testing.T) {
	w := start(t, holdNotices)
	if _, tools := list(w.Agent); !strings.Contains(tools["inventory_notify"].Description, "only when the task completes") || strings.Contains(tools["inventory_notify"].Description, "do it last") {
		t.Error(tools["inventory_notify"].Description)
	}
	for _, task := range []string{"T-1", "T-1", "T-2"} {
		r := call(t, w.Agent, "inventory_notify", notify, task)
		r.must(t, r.State == "held" && r.HeldFor == "completion" && !r.IsError)
		r.says(t, "Nothing is sent until")
	}
	call(t, w.Agent, "get_task", `{"task":"T-1"}`).says(t, `"result":"held"`, `"held_for":"completion"`)
	call(t, w.Agent, "undo_task", `{"task":"T-2","reason":"Failed."}`).says(t, `"state":"compensated"`)
	expectNotices(t, w, 0)
	done := call(t, w.Agent, "complete_task", `{"task":"T-1"}`)
	done.must(t, done.State == "completed" && !done.Completing && !done.Replayed && done.EndedAt != "")
	call(t, w.Agent, "inventory_notify", notify, "T-1").refused(t, "task_ended").says(t, "state is succeeded")
	expectNotices(t, w, 1)
}

func TestACompletionThatCouldNotSendSaysSo(t *testing.T) {
	w := start(t, holdNotices)
	w.Inventory.Answer(faults.Match{Path: "/notices"}, faults.Response{Status: http.StatusUnprocessableEntity})
	call(t, w.Agent, "inventory_notify", notify, "T-1")
	r := call(t, w.Agent, "complete_task", `{"task":"T-1"}`)
	r.must(t, r.State == "partial" && r.Completing && r.Handoff != "" && r.EndedAt == "")
}

func TestAModelReadsWhyAWriteWasNotApproved(t *testing.T) {
	w := start(t, guardtest.Options{Edits: []string{"    scope: [qty, state]", "    scope: [qty, state]\n    approval: { when: input.qty > 1, by: owners }"}})
	if _, tools := list(w.Agent); !strings.Contains(tools["inventory_reserve"].Description, "If `input.qty > 1`, it is held until owners approves") {
		t.Error(tools["inventory_reserve"].Description)
	}
	held := call(t, w.Agent, "inventory_reserve", reserveTwo)
	held.must(t, held.State == "held" && held.HeldFor == "approval" && !held.IsError && !strings.Contains(held.Next, "read this"))
	call(t, w.Agent, "complete_task", `{"task":"T-1"}`).refused(t, "task_unsettled")
	guardtest.Read[model.Handoff](w.Owner.Resolve(w.Owner.Handoff(held.Handoff), model.ResolutionRequest{Decision: model.DecisionReject, Reason: "Too many."}), http.StatusOK)
	call(t, w.Agent, "get_task", `{"task":"T-1"}`).says(t, `"resolution":{"decision":"reject","reason":"Too many."`)
	again := call(t, w.Agent, "inventory_reserve", reserveTwo)
	again.must(t, again.State == "denied" && again.IsError && effects(t, w) == "")
}

func TestAGrantNarrowsTheToolsAndItsLimitSaysToStop(t *testing.T) {
	w := start(t, guardtest.Options{})
	guardtest.Read[model.Grant](w.Admin.Do(http.MethodPut, "/v1/grants/agents", `{"principal":"group:agents","permissions":["read","act"],"systems":["*"],"tasks":"own",
		"actions":["inventory.res*"],"limits":[{"writes":1,"per":"1h"}]}`), http.StatusOK)
	if _, tools := list(w.Agent); tools["inventory_reserve"].Name == "" || tools["inventory_notify"].Name != "" {
		t.Error("the list does not follow the grant's actions")
	}
	call(t, w.Agent, "inventory_notify", notify, "T-1").refused(t, "forbidden")
	call(t, w.Agent, "inventory_reserve", reserveTwo)
	call(t, w.Agent, "inventory_reserve", `{"task":"T-2","input":{"qty":2}}`).refused(t, "limit_exceeded").says(t, "tell the user; do not retry")
	retry := call(t, w.Agent, "inventory_reserve", reserveTwo)
	retry.must(t, retry.Replayed && effects(t, w) == "reserve")
}

func TestAWrongRecordIdSaysToCheckIt(t *testing.T) {
	w := start(t, guardtest.Options{})
	r := call(t, w.Agent, "inventory_amend", amendTo, "T-1", "RES-404", 2)
	r.must(t, r.IsError && strings.Contains(r.Next, "no record with this id") && !strings.Contains(r.Next, "stop") && !strings.Contains(r.Next, "key"))
}

func TestAReplayOfAnUndoneWriteSaysSo(t *testing.T) {
	w := start(t, guardtest.Options{})
	call(t, w.Agent, "inventory_reserve", `{"task":"T-1","step":"kept","input":{"qty":1}}`)
	undo(t, w, call(t, w.Agent, "inventory_reserve", reserveTwo))
	r := call(t, w.Agent, "inventory_reserve", reserveTwo)
	r.must(t, r.State == "succeeded" && r.Undone && r.IsError && r.EndedAt == "")
	for _, ended := range []bool{false, true} {
		r = call(t, w.Agent, "undo_task", `{"task":"T-1","reason":"Failed, %t."}`, ended)
		r.must(t, r.State == "compensated" && !r.IsError && strings.Contains(r.Next, "Nothing was written now") == ended)
	}
	r = call(t, w.Agent, "inventory_reserve", reserveTwo)
	r.must(t, r.State == "succeeded" && r.Undone && r.IsError && r.EndedAt != "" && effects(t, w) == "reserve reserve cancel cancel")
	r.says(t, "choose a new task id")
}

func TestARetryWithOtherMetadataIsStillARetry(t *testing.T) {
	w := start(t, guardtest.Options{})
	attempt := func(n int, headers ...string) client {
		return host(w.Agent, append(headers, "Guard-Metadata", fmt.Sprintf(`{"attempt": "%d"}`, n), "Guard-On-Behalf-Of", "al")...)
	}
	for _, c := range []struct {
		task, tool, arguments string
		headers               []string
	}{
		{"T-1", "inventory_reserve", reserveTwo, nil},
		{"T-2", "inventory_reserve", `{"input":{"qty":2}}`, []string{"Guard-Task", "T-2"}},
		{"T-3", "start_saga", `{"saga":"reserve-pair","task":"T-3","input":{"first":1,"second":2}}`, nil},
	} {
		call(t, attempt(1, c.headers...), c.tool, "%s", c.arguments)
		for _, retry := range []client{attempt(2, c.headers...), host(w.Agent, c.headers...)} {
			r := call(t, retry, c.tool, "%s", c.arguments)
			r.must(t, r.Replayed && !r.IsError)
		}
		other := call(t, host(w.Agent, append(c.headers, "Guard-On-Behalf-Of", "bo")...), c.tool, "%s", c.arguments)
		other.must(t, other.IsError && other.State == "")
		if a := w.Agent.Action(w.Agent.Task(c.task).Items[0].Action); a.Metadata["attempt"] != "1" || a.OnBehalfOf != "al" {
			t.Errorf("%s has %v for %q", c.task, a.Metadata, a.OnBehalfOf)
		}
	}
	if got := strings.Count(effects(t, w), "reserve"); got != 4 {
		t.Errorf("there are %d reservations", got)
	}
	rpc(host(w.Agent, "Guard-Metadata", `{"run":"r"}`), "tools/call", `{"name":"inventory_reserve","arguments":{"input":{"qty":2}},
		"_meta":{"guard/task":"T-4","guard/metadata":{"run":"other","turn":"3"},"guard/on_behalf_of":"cy"}}`)
	if a := w.Agent.Action(w.Agent.Task("T-4").Items[0].Action); !maps.Equal(a.Metadata, model.Metadata{"run": "r", "turn": "3"}) || a.OnBehalfOf != "cy" {
		t.Errorf("_meta gave %v for %q", a.Metadata, a.OnBehalfOf)
	}
}
