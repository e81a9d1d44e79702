package mcpserver_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

const reserveTwo = `{"task":"T-1","input":{"qty":2}}`

func TestARetriedCallIsOneWriteOnAnyReplica(t *testing.T) {
	w := start(t, guardtest.Options{})
	var calls sync.WaitGroup
	other := w.Agent.At(w.Replica().URL())
	for _, c := range []*guardtest.Caller{w.Agent, other, w.Agent, other} {
		calls.Go(func() { rpc(c, "tools/call", `{"name":"inventory_reserve","arguments":`+reserveTwo+`}`) })
	}
	calls.Wait()
	first := call(t, other, "inventory_reserve", `{"input": {"qty": 2}, "step": "reserve", "task": "T-1"}`)
	first.must(t, first.State == "succeeded" && first.Replayed && !first.IsError && first.Object != "")

	changed := call(t, w.Agent, "inventory_reserve", `{"task":"T-1","input":{"qty":3}}`)
	changed.must(t, changed.IsError && changed.Error.Code == "step_reused" && strings.Contains(changed.raw, first.Action))
	if got := effects(t, w); got != "reserve" {
		t.Fatalf("the effects are %q", got)
	}

	second := call(t, w.Agent, "inventory_reserve", `{"task":"T-1","step":"more","input":{"qty":2}}`)
	second.must(t, second.State == "succeeded" && second.Object != first.Object)
	named := call(t, w.Agent, "inventory_reserve", `{"task":"T-1","request_id":"mine","input":{"qty":2}}`)
	named.must(t, named.Action == "mine" && w.Agent.Action("mine").State == model.StateSucceeded)
	done := call(t, w.Agent, "complete_task", `{"task":"T-1"}`)
	done.must(t, done.State == "completed" && len(done.Items) == 3)
}

func TestAnUndoRetriedWithAnotherReasonIsOneUndo(t *testing.T) {
	w := start(t, guardtest.Options{})
	earlier := call(t, w.Agent, "inventory_reserve", reserveTwo)
	dropped := call(t, w.Agent, "inventory_reserve", `{"task":"T-1","step":"more","input":{"qty":1}}`)
	undo := call(t, w.Agent, "undo_action", `{"action":%q,"reason":"Too many."}`, dropped.Action)
	for _, reason := range []string{"Too many.", "There were too many."} {
		again := call(t, w.Agent, "undo_action", `{"action":%q,"reason":%q}`, dropped.Action, reason)
		again.must(t, again.State == "succeeded" && again.Intent == undo.Intent && again.Replayed)
	}
	preview := call(t, w.Agent, "preview_undo", `{"task":"T-1","actions":[%q]}`, earlier.Action)
	preview.must(t, len(preview.Items) == 1 && preview.Items[0].Outcome == "undo")
	preview = call(t, w.Agent, "preview_undo", `{"task":"T-1"}`)
	for _, rest := range []string{fmt.Sprintf(`"Failed.","digest":%q`, preview.Digest), fmt.Sprintf(`"Failed.","digest":%q`, preview.Digest), `"It failed."`} {
		task := call(t, w.Agent, "undo_task", `{"task":"T-1","reason":%s}`, rest)
		task.must(t, task.State == "compensated")
	}
	if got := effects(t, w); got != "reserve reserve cancel cancel" {
		t.Errorf("the effects are %q", got)
	}
}

func TestAConflictSaysToStop(t *testing.T) {
	w := start(t, guardtest.Options{})
	reserved := call(t, w.Agent, "inventory_reserve", reserveTwo)
	if _, err := w.Inventory.EditQty(t.Context(), reserved.Object, 3); err != nil {
		t.Fatal(err)
	}
	undo := call(t, w.Agent, "undo_action", `{"action":%q,"reason":"Failed."}`, reserved.Action)
	undo.must(t, undo.State == "conflict" && strings.Contains(undo.Next, "stop and tell the user") && w.Owner.Handoff(undo.Handoff).Object == reserved.Object)
	stale := call(t, w.Agent, "inventory_amend", `{"task":"T-2","expected_version":%q,"input":{"reservation":%q,"qty":9}}`, reserved.Version, reserved.Object)
	stale.must(t, stale.State == "conflict" && stale.IsError && strings.Contains(stale.Next, "stop and tell the user"))
	if got := effects(t, w); got != "reserve edit" {
		t.Errorf("the effects are %q", got)
	}
}

func TestALostReplyIsUnknownAndItsRetrySendsNothing(t *testing.T) {
	w := start(t, guardtest.Options{Edits: []string{"    lookup: null", "    lookup: null\n    dedupe_window: null"}})
	w.Inventory.DropReply(faults.Match{Path: "/notices"})
	for range 2 {
		r := call(t, w.Agent, "inventory_notify", `{"task":"T-1","input":{"text":"Hello"}}`)
		r.must(t, r.State == "unknown" && !r.IsError && strings.Contains(r.Next, "do not send it"))
	}
	if sent := w.Inventory.Count(faults.Match{}); sent != 1 {
		t.Errorf("%d requests were sent", sent)
	}
}

func TestNumbersKeepEveryDigit(t *testing.T) {
	const big = "12345678901234567890123"
	w := start(t, guardtest.Options{Edits: []string{"minimum: 1 }", "minimum: 1, maximum: " + big + " }"}})
	w.Inventory.Answer(faults.Match{Method: http.MethodPost}, faults.Response{
		Status: http.StatusCreated, Header: map[string]string{"ETag": `"v1"`}, Body: `{"id":"R","task":"T-1","qty":` + big + `,"state":10.10}`,
	})
	r := call(t, w.Agent, "inventory_reserve", `{"task":"T-1","input":{"qty":%s}}`, big)
	r.must(t, strings.Contains(r.raw, `"written":{"qty":`+big+`,"state":10.10}`))
	if _, tools := list(w.Agent); w.Inventory.Count(faults.Match{Body: big}) != 1 || !strings.Contains(string(tools["inventory_reserve"].InputSchema), big) {
		t.Errorf("the number changed on its way to the system, or in %s", tools["inventory_reserve"].InputSchema)
	}
}

func TestBadArgumentsNameTheField(t *testing.T) {
	w := start(t, guardtest.Options{})
	for _, c := range []struct{ tool, arguments, field string }{
		{"inventory_reserve", `{"task":"T-1","qty":2}`, "qty"},
		{"inventory_reserve", `{"task":"T-1","input":{"qty":0}}`, "input.qty"},
		{"inventory_reserve", `{"task":"T-1","input":"{}"}`, "input"},
		{"inventory_reserve", `{"task":7,"input":{"qty":2}}`, "task"},
		{"inventory_reserve", `{"task":"T-1","request_id":"a\u0000","input":{"qty":2}}`, "request_id"},
		{"inventory_reserve", `null`, "task"},
		{"inventory_reserve", `[]`, ""},
		{"undo_task", `{"task":"T-1"}`, "reason"},
		{"undo_task", `{"task":"T-1","reason":"x","actions":[]}`, "actions"},
		{"undo_action", `{"reason":"x"}`, "action"},
		{"get_task", `{}`, "task"},
		{"get_task", `{"task":7}`, "task"},
		{"get_task", `{"task":"T-1","offset":-1}`, "offset"},
	} {
		if r := call(t, w.Agent, c.tool, "%s", c.arguments); !r.IsError || r.Error.Code == "" || r.Error.Field != c.field {
			t.Errorf("%s %s: got %s", c.tool, c.arguments, r.raw)
		}
	}
	if w.Inventory.Count(faults.Match{}) != 0 {
		t.Error("something was sent")
	}
}

func TestASagaRunsOnce(t *testing.T) {
	w := start(t, guardtest.Options{})
	for _, replayed := range []bool{false, true} {
		r := call(t, w.Agent, "start_saga", `{"saga":"reserve-pair","task":"T-1","input":{"first":1,"second":2}}`)
		r.must(t, r.State == "completed" && r.Replayed == replayed)
	}
	r := call(t, w.Agent, "start_saga", `{"saga":"reserve-pair","task":"T-1","input":{"first":1,"second":3}}`)
	r.must(t, r.Error.Code == "task_exists" && effects(t, w) == "reserve reserve")
}

func TestALongTaskListsItemsThatNeedAttentionFirst(t *testing.T) {
	w := start(t, guardtest.Options{})
	var last model.Action
	for i := range 23 {
		last = w.Agent.Act(fmt.Sprint("a", i), guardtest.Reserve("T-1", 1))
	}
	if _, err := w.Inventory.EditQty(t.Context(), last.Evidence.Object, 3); err != nil {
		t.Fatal(err)
	}
	r := call(t, w.Agent, "undo_task", `{"task":"T-1","reason":"Failed."}`)
	r.must(t, r.State == "partial" && len(r.Items) == 20 && r.More == 3 && r.Items[0].Action == last.ID && r.Items[0].Handoff != "")
	r = call(t, w.Agent, "get_task", `{"task":"T-1","offset":20}`)
	r.must(t, len(r.Items) == 3 && r.More == 0)
}

func TestAPreviewAsksForAnUndoOnlyWhileOneIsLeft(t *testing.T) {
	w := start(t, guardtest.Options{})
	call(t, w.Agent, "inventory_reserve", reserveTwo)
	preview := call(t, w.Agent, "preview_undo", `{"task":"T-1"}`)
	preview.must(t, strings.Contains(preview.Next, "call undo_task with this digest"))
	call(t, w.Agent, "undo_task", `{"task":"T-1","reason":"Failed."}`)
	preview = call(t, w.Agent, "preview_undo", `{"task":"T-1"}`)
	preview.must(t, strings.Contains(preview.Next, "no write is left to undo"))
}
