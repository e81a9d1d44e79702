package mcpserver_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func expectQty(t *testing.T, w *guardtest.World, id string, want int) {
	t.Helper()
	if r, err := w.Inventory.Reservation(t.Context(), id); err != nil || r.Qty != want {
		t.Fatalf("the quantity is %d, not %d: %v", r.Qty, want, err)
	}
}

func (o outcome) refused(t *testing.T, code string) outcome {
	t.Helper()
	o.must(t, o.IsError && o.State == "" && o.Error.Code == code)
	return o
}

const amendAs = `{"task":"T-1","step":%s,"input":{"reservation":%q,"qty":%d}}`

func TestGoingBackToAnEarlierValueIsNotMistakenForARetry(t *testing.T) {
	for name, headers := range map[string][]string{"model": nil, "host": {"Guard-Task", "T-1"}} {
		t.Run(name, func(t *testing.T) {
			w := start(t, guardtest.Options{})
			c := host(w.Agent, headers...)
			id := call(t, w.Agent, "inventory_reserve", `{"task":"T-0","input":{"qty":1}}`).Object
			call(t, c, "inventory_amend", amendAs, "null", id, 3)
			call(t, c, "inventory_amend", amendAs, `"2"`, id, 2)
			call(t, c, "inventory_amend", amendAs, "null", id, 3).refused(t, "repeat_ambiguous").says(t, "Nothing was written now", "new `step`")
			retry := call(t, c, "inventory_amend", amendAs, `"2"`, id, 2)
			retry.must(t, retry.State == "succeeded" && retry.Replayed && !retry.Superseded)
			expectQty(t, w, id, 2)
			back := call(t, c, "inventory_amend", amendAs, `"3"`, id, 3)
			named := call(t, c, "inventory_amend", amendAs, `"2"`, id, 2)
			if name == "host" { // one step serves for many writes
				named.refused(t, "repeat_ambiguous")
			} else {
				named.must(t, named.Replayed && named.Superseded && !named.IsError && !strings.Contains(named.Next, "go on"))
			}
			expectQty(t, w, id, 3)
			undo(t, w, back)
			retry = call(t, c, "inventory_amend", amendAs, `"2"`, id, 2)
			retry.must(t, retry.Replayed && !retry.Superseded)
			expectQty(t, w, id, 2)
		})
	}
}

func TestARepeatSeesAnotherTasksLaterWrite(t *testing.T) {
	w := start(t, guardtest.Options{})
	id := call(t, w.Agent, "inventory_reserve", reserveTwo).Object
	call(t, w.Agent, "inventory_amend", amendTo, "T-2", id, 3)
	retry := call(t, w.Agent, "inventory_amend", amendTo, "T-2", id, 3)
	retry.must(t, retry.Replayed && !retry.Superseded) // T-1's write was earlier
	call(t, w.As("agent-2", "agents"), "inventory_amend", amendTo, "T-3", id, 4)
	call(t, w.Agent, "inventory_amend", amendTo, "T-2", id, 3).refused(t, "repeat_ambiguous")
	created := call(t, w.Agent, "inventory_reserve", reserveTwo)
	created.must(t, created.State == "succeeded" && created.Object == id && created.Superseded && effects(t, w) == "reserve amend amend")
	expectQty(t, w, id, 4)
}

func TestARepeatSeesAnEarlierRequestThatWasSentLater(t *testing.T) {
	const amendLater = `  amend_later:
    hold: until_complete
    object: reservation
    target: input.reservation
    scope: [qty]
    matches: result.object == object
    request:
      method: PATCH
      path: "/teaching/reservations/{{ object }}"
      headers: { If-Match: "{{ version }}", Idempotency-Key: "{{ request.id }}" }
      body: { action: amend, qty: "{{ input.qty }}" }
  notify:`
	const keyed = `{"task":%q,"request_id":%q,"input":{"reservation":%q,"qty":%d}}`
	for _, task := range []string{"T-1", "T-2"} {
		t.Run(task, func(t *testing.T) {
			w := start(t, guardtest.Options{Edits: []string{"  notify:", amendLater}})
			id := call(t, w.Agent, "inventory_reserve", `{"task":"T-0","input":{"qty":1}}`).Object
			call(t, w.Agent, "inventory_amend_later", keyed, task, "held", id, 9)
			call(t, w.Agent, "inventory_amend", keyed, "T-1", "direct", id, 3)
			call(t, w.Agent, "complete_task", `{"task":%q}`, task)
			expectQty(t, w, id, 9)
			held, direct := call(t, w.Agent, "inventory_amend_later", keyed, task, "held", id, 9), call(t, w.Agent, "inventory_amend", keyed, "T-1", "direct", id, 3)
			held.must(t, held.State == "succeeded" && !held.Superseded)
			direct.must(t, direct.Superseded)
		})
	}
}

func TestUndoingItsOnlyWriteDoesNotEndATask(t *testing.T) {
	w := start(t, guardtest.Options{})
	undo(t, w, call(t, w.Agent, "inventory_reserve", reserveTwo))
	call(t, w.Agent, "inventory_reserve", reserveTwo).says(t, `"undone":true`, "call with a new step")
	done := call(t, w.Agent, "complete_task", `{"task":"T-1"}`)
	done.must(t, done.State == "compensated" && !done.IsError && strings.Contains(done.Next, "nothing to complete"))
	r := call(t, w.Agent, "inventory_reserve", `{"task":"T-1","step":"again","input":{"qty":2}}`)
	r.must(t, r.State == "succeeded" && effects(t, w) == "reserve cancel reserve")
}

func TestYesterdaysTaskGivesNoResultAsNew(t *testing.T) {
	w := start(t, guardtest.Options{})
	const named, keyed = `{"task":"T-1","step":"a","input":{"qty":2}}`, `{"task":"T-1","request_id":"mine","input":{"qty":2}}`
	for _, arguments := range []string{reserveTwo, named, keyed} {
		call(t, w.Agent, "inventory_reserve", "%s", arguments)
	}
	done := call(t, w.Agent, "complete_task", `{"task":"T-1"}`)
	done.must(t, done.State == "completed" && !done.Replayed)
	told := []string{"Nothing was written now", "ended at 20", `"ended_at":"20`, "choose a new task id"}
	call(t, w.Agent, "inventory_reserve", reserveTwo).refused(t, "task_ended").says(t, told...)
	call(t, w.Agent, "inventory_reserve", named).refused(t, "task_ended").says(t, told...)
	for tool, arguments := range map[string]string{"inventory_reserve": keyed, "complete_task": `{"task":"T-1"}`} {
		r := call(t, w.Agent, tool, "%s", arguments)
		r.must(t, r.Replayed && !r.IsError && r.State != "")
		r.says(t, told...)
	}
	const saga = `{"saga":"reserve-pair","task":"T-2","input":{"first":1,"second":2}}`
	first := call(t, w.Agent, "start_saga", saga)
	first.must(t, !strings.Contains(first.Next, "Nothing was written"))
	again := call(t, w.Agent, "start_saga", saga)
	again.must(t, again.State == "completed" && !again.IsError && strings.Count(effects(t, w), "reserve") == 5)
	again.says(t, told...)
}

func TestEachSubjectInATaskGetsItsOwnWrite(t *testing.T) {
	w := start(t, guardtest.Options{})
	w.Admin.PutGrant("agents", "group:agents", model.ReachAny, "read act compensate", "inventory")
	subjects := []*guardtest.Caller{w.Agent, w.As("agent-2", "agents").At(w.Replica().URL()), w.As("agent-3", "agents")}
	var calls sync.WaitGroup
	for i := range 9 {
		calls.Go(func() { rpc(subjects[i%3], "tools/call", `{"name":"inventory_reserve","arguments":`+reserveTwo+`}`) })
	}
	calls.Wait()
	objects := map[string]bool{}
	for _, c := range subjects {
		r := call(t, c, "inventory_reserve", reserveTwo)
		r.must(t, r.Replayed && r.State == "succeeded" && !objects[r.Object])
		objects[r.Object] = true
	}
	const saga = `{"saga":"reserve-pair","task":"T-2","input":{"first":1,"second":2}}`
	call(t, subjects[0], "start_saga", saga)
	call(t, subjects[1], "start_saga", saga).refused(t, "task_exists")
	if got := strings.Count(effects(t, w), "reserve"); got != 5 {
		t.Errorf("there are %d reservations", got)
	}
}

func TestSomebodyElsesTaskIsNeitherUsedNorCalledUndone(t *testing.T) {
	w := start(t, guardtest.Options{})
	call(t, w.Agent, "inventory_reserve", reserveTwo)
	other := w.As("agent-2", "agents")
	call(t, other, "inventory_reserve", reserveTwo).refused(t, "not_found").says(t, "Choose another id")
	call(t, other, "start_saga", `{"saga":"reserve-pair","task":"T-1","input":{"first":1,"second":2}}`).refused(t, "not_found").says(t, "Choose another id")
	for tool, arguments := range map[string]string{"undo_task": `{"task":%q,"reason":"Failed."}`, "complete_task": `{"task":%q}`, "preview_undo": `{"task":%q}`} {
		foreign, unused := call(t, other, tool, arguments, "T-1"), call(t, other, tool, arguments, "T-9")
		foreign.must(t, foreign.State == "empty" && !foreign.IsError && strings.Replace(foreign.raw, "T-1", "T-9", 1) == unused.raw)
		foreign.says(t, "Nothing was recorded under this id for you")
	}
	// Its own writes stand, so the caller who has lost sight of them is not told that there are none.
	w.Admin.PutGrant("agents", "group:agents", model.ReachOwn, "read act compensate", "elsewhere")
	call(t, w.Agent, "undo_task", `{"task":"T-1","reason":"Failed."}`).refused(t, "not_found")
	if got := effects(t, w); got != "reserve" {
		t.Errorf("the effects are %q", got)
	}
}

var noNoticeID = []string{"    result: { object: response.body.id }\n    lookup: null", "    result: null\n    lookup: null"}

func TestARepeatWithoutARecordIsRefusedAfterALaterWrite(t *testing.T) {
	w := start(t, guardtest.Options{Warehouse: true, Edits: noNoticeID})
	c := host(w.Agent, "Guard-Task", "T-1")
	const on, off = `{"input":{"text":"on"}}`, `{"input":{"text":"off"}}`
	call(t, c, "inventory_notify", on)
	call(t, c, "warehouse_reserve", `{"input":{"qty":1}}`)
	call(t, c, "inventory_notify", on).says(t, `"replayed":true`)
	call(t, c, "inventory_notify", off)
	call(t, c, "inventory_notify", on).refused(t, "repeat_ambiguous").says(t, "may have reversed", "new `step`")
	call(t, c, "inventory_notify", off).says(t, `"replayed":true`)
	expectNotices(t, w, 2)
}

func TestARetryAfterParallelCallsIsStillARetry(t *testing.T) {
	w := start(t, guardtest.Options{Edits: noNoticeID})
	c := host(w.Agent, "Guard-Task", "T-1")
	const first = `{"input":{"text":"first"}}`
	gate := w.Inventory.HoldBefore(faults.Match{Method: http.MethodPost})
	var calls sync.WaitGroup
	calls.Go(func() { rpc(c, "tools/call", `{"name":"inventory_notify","arguments":`+first+`}`) })
	<-gate.Reached()
	w.Agent.Do(http.MethodPost, "/v1/actions", `{"task":"T-1","step":"b","type":"inventory.notify","input":{"text":"second"}}`, "Idempotency-Key", "b", "Prefer", "wait=0")
	gate.Release()
	calls.Wait()
	guardtest.Eventually(t, "the second write", func() bool { return w.Agent.Action("b").State == model.StateSucceeded })
	call(t, c, "inventory_notify", first).says(t, `"replayed":true`, `"state":"succeeded"`)
}

func TestAReplaySaysThatItIsOne(t *testing.T) {
	w := start(t, guardtest.Options{Stock: 5})
	for arguments, says := range map[string]string{
		reserveTwo:                         "A new write needs a new `step`",
		`{"task":"T-2","input":{"qty":9}}`: "its cause may be gone. A new try needs a new `step`",
		`{"task":"T-3","request_id":"mine","input":{"qty":1}}`: "a new `request_id`",
	} {
		first := call(t, w.Agent, "inventory_reserve", "%s", arguments)
		first.must(t, !strings.Contains(first.Next, "earlier call"))
		call(t, w.Agent, "inventory_reserve", "%s", arguments).says(t, "Nothing was written now: this is the earlier call's result", says)
	}
}

func TestOtherDependenciesMakeNoSecondWrite(t *testing.T) {
	w := start(t, guardtest.Options{})
	c := host(w.Agent, "Guard-Task", "T-1")
	call(t, c, "inventory_notify", `{"input":{"text":"Hi"}}`)
	call(t, c, "inventory_notify", `{"depends_on":[],"input":{"text":"Hi"}}`).refused(t, "step_reused")
	expectNotices(t, w, 1)
}
