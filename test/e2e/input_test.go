package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// noise returns text that does not compress, so that no index can shrink it.
func noise(length int) string {
	var text strings.Builder
	for text.Len() < length {
		text.WriteString(rand.Text())
	}
	return text.String()[:length]
}

func TestBadBodiesNameTheirCause(t *testing.T) {
	w := start(t)
	with := func(rest string) string { return `{"task":"T","step":"s","type":"inventory.reserve",` + rest + `}` }
	for name, c := range map[string]struct {
		body        string
		status      int
		code, field string
	}{
		"empty":               {"", 400, "malformed_json", ""},
		"cut short":           {`{"task":`, 400, "malformed_json", ""},
		"two values":          {with(`"input":{"qty":1}`) + "{}", 400, "malformed_json", ""},
		"not UTF-8":           {with("\"input\":{\"qty\":\"\xff\"}"), 400, "malformed_json", ""},
		"deep":                {with(`"input":{"qty":` + strings.Repeat("[", 100_000) + `}`), 400, "json_too_deep", ""},
		"oversize":            {with(`"input":{"qty":"` + strings.Repeat("x", 1<<20) + `"}`), 413, "body_too_large", ""},
		"null":                {"null", 422, "invalid_field", ""},
		"a list":              {"[]", 422, "invalid_field", ""},
		"no task":             {`{"step":"s","type":"inventory.reserve"}`, 422, "invalid_field", "task"},
		"a number for a task": {`{"task":71,"step":"s","type":"inventory.reserve"}`, 422, "invalid_field", "task"},
		"a blank task":        {`{"task":" ","step":"s","type":"inventory.reserve"}`, 422, "invalid_id", "task"},
		"NUL in the task":     {`{"task":"a\u0000","step":"s","type":"inventory.reserve"}`, 422, "invalid_id", "task"},
		"a long task":         {`{"task":"` + strings.Repeat("é", 128) + `","step":"s","type":"inventory.reserve"}`, 422, "invalid_id", "task"},
		"an unknown type":     {`{"task":"T","step":"s","type":"inventory.steal"}`, 422, "invalid_field", "type"},
		"a URL":               {with(`"url":"/elsewhere"`), 422, "invalid_field", "url"},
		"an unknown mode":     {with(`"mode":"force"`), 422, "invalid_field", "mode"},
		"a bare report":       {with(`"mode":"report"`), 422, "invalid_field", "evidence"},
		"a list for an input": {with(`"input":[]`), 422, "invalid_field", "input"},
		"too few":             {with(`"input":{"qty":0}`), 422, "invalid_field", "input.qty"},
		"text for a number":   {with(`"input":{"qty":"2"}`), 422, "invalid_field", "input.qty"},
		"a second qty":        {with(`"input":{"qty":1,"qty":-1}`), 422, "invalid_field", "input.qty"},
		"a needless version":  {with(`"input":{"qty":1},"expected_version":"v"`), 422, "invalid_field", "expected_version"},
	} {
		t.Log(name)
		p := w.Agent.Post("/v1/actions", "bad", c.body).Problem(c.status, c.code)
		if p.Field != c.field || len(p.Detail) > 500 {
			t.Errorf("%s: %+v, want field %q", name, p, c.field)
		}
	}
	for _, number := range []string{"1e999999999", "1e-999999999", "1e99999999999999999999", "0." + strings.Repeat("1", 500_000)} {
		guardtest.Read[model.Problem](w.Agent.Post("/v1/actions", "bad", with(`"input":{"qty":`+number+`}`)), http.StatusUnprocessableEntity)
	}
	w.inventory.wantSent(anything, 0)
	w.Agent.Act("bad", reservation(1)) // no refusal has used up the key
}

func TestBadQueriesAndRoutes(t *testing.T) {
	w := start(t)
	for _, list := range []string{"actions", "intents", "tasks", "handoffs", "events"} {
		for _, query := range []string{
			"cursor=nonsense", "cursor=%00", "cursor=LTEgYQ", "cursor=99999999999999999999-0-0", "cursor=1-99999999999-0",
			"limit=-1", "limit=201", "limit=many", "limit=99999999999999999999", "task=%00", "task=%ff",
		} {
			name, _, _ := strings.Cut(query, "=")
			equal(t, list+"?"+query, guardtest.Read[model.Problem](w.Owner.Do(http.MethodGet, "/v1/"+list+"?"+query, nil), http.StatusBadRequest).Field, name)
		}
	}
	for _, path := range []string{"/v1/tasks?state=nope", "/v1/tasks?task=%zz", "/v1/handoffs?overdue=maybe", "/v1/batches/preview?agent=a", "/v1/batches/preview?agent=a&since=yesterday"} {
		guardtest.Read[model.Problem](w.Owner.Do(http.MethodGet, path, nil), http.StatusBadRequest)
	}
	w.Owner.Do(http.MethodGet, "/v1/nothing", nil).Problem(http.StatusNotFound, "no_route")
	w.Owner.Do(http.MethodDelete, "/v1/actions/a", nil).Problem(http.StatusMethodNotAllowed, "method_not_allowed")
}

func TestOddIDsWorkEverywhere(t *testing.T) {
	w := start(t)
	for _, id := range []string{"a/b", "a%2Fb", "100%", "/v1//grants/", "a b?c=d#e&f+g;h", `it's "quoted" \`, "订单-😀", "e\u0301\u202e", "{a,b}", "NULL", noise(255 - len("undo-"))} {
		action := w.Agent.Act(id, guardtest.Reserve(id, 1))
		equal(t, "the action", []string{action.ID, action.Task, w.inventory.record(action.Evidence.Object).Task}, []string{id, id, id})
		equal(t, "read by id", w.Agent.Action(id), action)
		equal(t, "listed by task", guardtest.Get[model.ActionList](w.Agent, "/v1/actions?task="+url.QueryEscape(id)).Items, []model.Action{action})
		equal(t, "previewed", guardtest.Get[model.Preview](w.Agent, "/v1/tasks/"+url.PathEscape(id)+"/compensation/preview?actions="+url.QueryEscape(id)).Task, id)
		w.Inventory.DropReply(patches) // so that the id goes through a lookup's path too
		w.undo(id, model.StateSucceeded)
		equal(t, "the intent", w.Agent.Intent("undo-"+id).Action, id)
		equal(t, "the task", guardtest.Read[model.Task](w.Agent.UndoTask("t"+id, id), http.StatusCreated).State, model.TaskStateCompensated)
		w.inventory.wantSent(keyed("undo-"+id), 1)
	}
}

func TestIDCannotSteerARequestToAnotherPath(t *testing.T) {
	w := start(t)
	w.Inventory.DropReply(creates)

	w.act("../reservations/RES-71", reservation(1), model.StateUnknown)
	refused := w.Agent.Post("/v1/actions", "amend", guardtest.Amend("T-72", "../notices", 1)).Problem(http.StatusUnprocessableEntity, "invalid_field")

	equal(t, "the field", refused.Field, "input")
	w.awaitHandoff(model.HandoffKindUnknown)
	w.inventory.wantSent(anything, 1)
}

func TestOddTextIsKeptAsItCame(t *testing.T) {
	const text = "NUL \x00, \u202e, 😀, \u2028, <b>&amp;</b>, '; --, \\u0000, \r\n"
	w := start(t)
	w.inventory.editQty(w.reserve().Evidence.Object, 3)
	intent := guardtest.Read[model.Intent](w.Agent.Post("/v1/intents", "undo", model.IntentRequest{Action: "reserve", Reason: text}), http.StatusCreated)
	h := guardtest.Read[model.Handoff](onHandoff(w.Owner, w.readHandoff(intent.Handoff), "notes", model.NoteRequest{Text: text}), http.StatusOK)
	w.decide(h, model.ResolutionRequest{Decision: model.DecisionHandledOutside, Reason: text, Reference: text})

	h = w.Owner.At(w.Replica().URL()).Handoff(h.ID)

	equal(t, "the texts", []string{h.Intent.Reason, h.Notes[0].Text, h.Resolution.Reason, h.Resolution.Reference, w.history("intent.recorded")[0].Reason},
		[]string{text, text, text, text, text})
}

// Each @ takes every odd value in turn. The guard may accept or refuse it, but must not fail or get stuck.
func TestNoFieldGivesA500(t *testing.T) {
	w := start(t, trusting)
	w.Admin.PutGrant("all", "group:guard-admins", model.ReachAny, "read act compensate resolve", "*")
	handoff := "/v1/handoffs/" + w.conflict().ID
	action := func(rest string) string { return `{"task":"#","step":"s",` + rest + `}` }
	report := func(evidence string) string {
		return action(`"type":"inventory.reserve","mode":"report","evidence":` + evidence)
	}
	asks := []struct{ route, body string }{
		{"POST /v1/actions", `{"task":"@","step":"@","type":"inventory.reserve","input":{"qty":1}}`},
		{"POST /v1/actions", action(`"type":"@"`)},
		{"POST /v1/actions", action(`"type":"inventory.notify","input":{"text":"@","@":1}`)},
		{"POST /v1/actions", action(`"type":"inventory.amend","input":{"reservation":"@","qty":1}`)},
		{"POST /v1/actions", action(`"type":"inventory.amend","mode":"announce","input":{"reservation":"@","qty":1}`)},
		{"POST /v1/actions", action(`"type":"inventory.amend","input":{"reservation":"RES-71","qty":1},"expected_version":"@"`)},
		{"POST /v1/actions", action(`"type":"inventory.reserve","input":{"qty":1},"depends_on":["@"]`)},
		{"POST /v1/actions", report(`{"object":"@","version":"#"}`)},
		{"POST /v1/actions", report(`{"object":"#","version":"@"}`)},
		{"POST /v1/actions", report(`{"object":"#","before_version":"@","written":{"@":"@"},"before":{"@":"@"},"receipt":"@"}`)},
		{"POST /v1/intents", `{"action":"@","reason":"r"}`},
		{"POST /v1/intents", `{"action":"reserve","reason":"@","compensation":"@","input":{"@":1}}`},
		{"POST " + compensationPath, `{"reason":"r","actions":["@"],"digest":"@"}`},
		{"POST /v1/sagas", `{"saga":"@","task":"#"}`},
		{"POST /v1/batches", `{"agent":"@","since":"2000-01-01T00:00:00Z","reason":"@","digest":"@"}`},
		{"POST /v1/batches", `{"agent":"a","since":"@","until":"@","reason":"r","digest":"d"}`},
		{"PATCH " + handoff, `{"owner":"@"}`}, {"PATCH " + handoff, `{"assignee":"@"}`}, {"PATCH " + handoff, `{"next_check_at":"@"}`},
		{"PUT /v1/grants/#", `{"principal":"sub:@","permissions":["read"],"systems":["@"],"tasks":"own"}`},
		{"PUT /v1/suspensions/#", `{"reason":"@"}`}, {"PUT /v1/suspensions/@", `{"reason":"r"}`}, {"DELETE /v1/grants/@", ""},
		{"GET /v1/actions/@", ""}, {"GET /v1/intents/@", ""}, {"GET /v1/tasks/@", ""}, {"GET /v1/handoffs/@", ""}, {"GET /v1/batches/@", ""},
		{"GET /v1/handoffs?owner=@&assignee=@&system=@&search=@", ""}, {"GET /v1/events?type=@", ""}, {"GET " + previewPath + "?actions=@", ""},
		{"GET /v1/batches/preview?agent=a&since=@&until=@", ""}, {"POST /v1/batch-previews", `{"agent":"@","since":"@","until":"@"}`},
		{"GET /v1/batch-previews/@/tasks?cursor=@", ""}, {"DELETE /v1/batch-previews/@", ""}, {"GET /v1/batches/@/tasks?cursor=@", ""}, {"POST /v1/batches/@/pause", ""},
	}
	for i, odd := range []struct{ json, url string }{
		{`a\u0000b`, "a%00b"}, {`\ud800`, "%ed%a0%80"}, {"..", "%2e%2e"}, {noise(2000), noise(2000)}, {noise(3900), noise(3900)},
		{"0000-01-01T00:00:00+14:00", "0000-01-01T00:00:00%2B14:00"}, {"9999-12-31T23:59:59-12:00", "9999-12-31T23:59:59-12:00"},
	} {
		for j, a := range asks {
			key := fmt.Sprint("odd-", i, "-", j)
			method, path, _ := strings.Cut(strings.NewReplacer("@", odd.url, "#", key).Replace(a.route), " ")
			r := w.Admin.Do(method, path, strings.NewReplacer("@", odd.json, "#", key).Replace(a.body), "Idempotency-Key", key, "Prefer", "wait=30")
			if r.Status == http.StatusCreated && strings.Contains(a.body, `"task":"#"`) {
				r = w.Admin.UndoTask("undo-"+key, key, "Prefer", "wait=30")
			}
			if r.Status >= http.StatusInternalServerError || r.Status == http.StatusAccepted && !strings.Contains(a.body, "announce") {
				t.Errorf("%s %s with %.20s: %d %.300s", a.route, a.body, odd.json, r.Status, r.Body)
			}
		}
	}
	w.Owner.At(w.Replica().URL()).Task(task) // it can still be loaded
}
