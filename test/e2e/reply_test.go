package e2e

import (
	"net/http"
	"strings"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// created is a system's 201, with a version unless that is empty.
func created(version, body string) faults.Response {
	r := faults.Response{Status: http.StatusCreated, Header: map[string]string{"Content-Type": "application/json"}, Body: body}
	if version != "" {
		r.Header["ETag"] = version
	}
	return r
}

func TestReplyThatProvesNothingIsUnknown(t *testing.T) {
	w := start(t)
	redirect := func(code int) faults.Response {
		return faults.Response{Status: code, Header: map[string]string{"Location": "/teaching/elsewhere"}}
	}
	for name, reply := range map[string]faults.Response{
		"a login page": {Body: "<html>Sign in</html>"}, "an empty 200": {}, "an error in a 200": {Body: `{"error":"try later"}`},
		"202": status(202), "204": status(204), "400": status(400), "500": {Status: 500, Body: "\x00\xff"}, "502": status(502), "999": status(999),
		"301": redirect(301), "303": redirect(303), "307": redirect(307),
		"cut short":        created(v18, `{"id":"RES-1","task":`),
		"a null id":        created(v18, `{"id":null,"task":"a null id"}`),
		"an empty id":      created(v18, `{"id":"","task":"an empty id"}`),
		"a map for an id":  created(v18, `{"id":{},"task":"a map for an id"}`),
		"over four MiB":    created(v18, `{"id":"RES-1","task":"over four MiB","note":"`+strings.Repeat("x", 4<<20)+`"}`),
		"endlessly nested": created(v18, strings.Repeat("[", 1<<20)),
	} {
		w.Inventory.Answer(keyed(name), reply)

		action := w.Agent.Act(name, guardtest.Reserve(name, 1))

		equal(t, name, outcomes(action.Attempts), []string{"unknown", "applied"})
		equal(t, "the task of its record", w.inventory.record(action.Evidence.Object).Task, name)
	}
	w.inventory.wantSent(faults.Match{Path: "elsewhere"}, 0)
}

func TestReplyWithoutAUsableVersionNeedsAnOwner(t *testing.T) {
	w := start(t)
	for name, version := range map[string]string{"none": "", "weak": `W/"res-v18"`, "any": "*", "a list": `"a", "b"`} {
		object := w.inventory.reserveDirectly("direct " + name).Object
		w.Inventory.Answer(keyed(name), created(version, `{"id":"`+object+`","task":"`+name+`"}`))
		w.Agent.Act(name, guardtest.Reserve(name, 2))

		equal(t, name, w.readHandoff(w.undo(name, model.StateManual).Handoff).Object, object)

		w.inventory.wantRecord(object, 2, inventory.Reserved)
	}
	w.inventory.wantSent(patches, 0)
}

func TestOddValuesInAReplyLeaveNoWorkStuck(t *testing.T) {
	w := start(t)
	replies := map[string]struct{ version, fields string }{
		"NUL in the id":    {v18, `"id":"a\u0000b"`},
		"a long id":        {v18, `"id":"` + noise(10_000) + `"`},
		"a path for an id": {v18, `"id":"../notices?x=1"`},
		"dots for an id":   {v18, `"id":".."`},
		"a long version":   {`"` + noise(10_000) + `"`, `"id":"X-1"`},
		"a binary version": {"\"\xff\"", `"id":"X-2"`},
		"odd text":         {v18, "\"id\":\"X-3\",\"state\":\"\\u0000\\ud800\xff\",\"\\u0000\":1"},
		"a big record":     {v18, `"id":"X-4","state":"` + strings.Repeat("x", 1<<20) + `"`},
		"a deep record":    {v18, `"id":"X-5","state":` + strings.Repeat("[", 9997) + strings.Repeat("]", 9997)},
	}
	for name, c := range replies {
		w.Inventory.Answer(always(keyed(name)), created(c.version, `{"task":"`+name+`",`+c.fields+`}`))
		accepted[model.Action](w.Agent.Post("/v1/actions", name, guardtest.Reserve(name, 1), "Prefer", "wait=30"))

		got := accepted[model.Task](w.Agent.UndoTask("undo "+name, name, "Prefer", "wait=30"))

		if got.State != model.TaskStatePartial || got.Handoff == "" {
			t.Errorf("%s: the task is %s, with handoff %q", name, got.State, got.Handoff)
		}
	}
	equal(t, "handoffs that another replica can show", len(guardtest.Get[model.HandoffList](w.Owner.At(w.Replica().URL()), "/v1/handoffs").Items), len(replies))
	w.inventory.wantEffects()
}

func TestNumbersKeepEveryDigit(t *testing.T) {
	const id, before, written = "900719925474099312345", "12345678901234567890.10", "98765432109876543210987654321"
	w := start(t)
	record := func(version, qty string) faults.Response {
		r := created(version, `{"id":`+id+`,"qty":`+qty+`}`)
		r.Status = http.StatusOK
		return r
	}
	w.Inventory.Answer(reads, record(`"1"`, before))
	w.Inventory.Answer(patches, record(`"2"`, written))
	w.Inventory.Answer(patches, record(`"3"`, before))
	r := amendment(0)
	r.Input = model.Input(`{"qty":` + written + `,"reservation":"` + id + `"}`)
	w.Agent.Act("amend", r)

	w.Use(w.Replica()) // from here on, all comes from the database
	w.undo("amend", model.StateSucceeded)

	action, sent := w.Agent.Action("amend"), w.Inventory.Requests(patches)
	equal(t, "the action", []string{string(action.Input), action.Evidence.Object, string(action.Evidence.Before["qty"]), string(action.Evidence.Written["qty"])},
		[]string{string(r.Input), id, before, written})
	mentions(t, sent[0].Body, `"qty":`+written)
	mentions(t, sent[1].Path+sent[1].Body, id, `"qty":`+before)
	r.Input = model.Input(strings.Replace(string(r.Input), "321,", "322,", 1))
	w.Agent.Post("/v1/actions", "amend", r).Problem(http.StatusUnprocessableEntity, "key_reused")
}
