package rest

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/server/admission"
	"example.com/guard/model"
)

// validated returns every route behind the validator alone. A request that passes gets 204.
func validated(t testing.TB) http.Handler {
	v, err := newValidator(admission.New(nil, config.Limits{BodyBytes: 1 << 20, JSONDepth: 32}, slog.Default()))
	if err != nil {
		t.Fatal(err)
	}
	router := chi.NewRouter()
	for r := range v.operations {
		router.With(v.middleware).MethodFunc(r.method, r.pattern, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	}
	return router
}

// send takes a request as "METHOD TARGET" or "METHOD TARGET BODY".
func send(h http.Handler, request string) *httptest.ResponseRecorder {
	method, rest, _ := strings.Cut(request, " ")
	target, body, _ := strings.Cut(rest, " ")
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequest(method, target, strings.NewReader(body)))
	return w
}

// refused checks the problem, and that it repeats neither of the values that the cases use as secrets.
func refused(t *testing.T, h http.Handler, request string, status int, code, field string) {
	t.Helper()
	w := send(h, request)
	var p model.Problem
	if err := json.Unmarshal(w.Body.Bytes(), &p); err != nil || w.Code != status || p.Code != code || p.Field != field {
		t.Errorf("%.200s: got %d %s, want %d %s in %q", request, w.Code, w.Body, status, code, field)
	}
	if strings.Contains(w.Body.String(), "HUSH") || strings.Contains(w.Body.String(), "7777") {
		t.Errorf("%.200s: the problem repeats a value: %s", request, w.Body)
	}
}

const (
	action = `POST /v1/actions {"task": "T", "step": "s", "type": "a.b", `
	grant  = `PUT /v1/grants/g {"principal": "sub:a", "permissions": ["read"], "systems": ["*"], "tasks": "own", `
	update = `PATCH /v1/handoffs/h `
	note   = `POST /v1/handoffs/h/notes `
)

func TestValidRequestsPass(t *testing.T) {
	h := validated(t)
	for _, request := range []string{
		action + `"mode": null, "input": null, "depends_on": [], "evidence": {"object": null, "receipt": null}}`,
		action + `"input": {"a": null, "b": 1e999}, "evidence": {"receipt": [null, 1e999]}}`,
		update + `{"assignee": ""}`,
		update + `{"next_check_at": "2028-02-29T14:00:00.123+08:00"}`,
		note + `{"text": "` + strings.Repeat("😀", 4000) + `"}`,
		"GET /v1/handoffs?state=&limit=0&overdue=1&owner=a&owner=b&blank=",
		"GET /v1/batches/preview?agent=a&since=2026-01-05T14:00:00Z",
		"GET /v1/grants?takes=none",
	} {
		if w := send(h, request); w.Code != http.StatusNoContent {
			t.Errorf("%.200s: got %d %s", request, w.Code, w.Body)
		}
	}
}

func TestAnInvalidBodyNamesItsField(t *testing.T) {
	h := validated(t)
	for _, c := range []struct{ request, field string }{
		{note + `null`, ""},
		{note + `["HUSH"]`, ""},
		{note + `{}`, "text"},
		{note + `{"text": null}`, "text"},
		{note + `{"text": ""}`, "text"},
		{note + `{"text": 7777}`, "text"},
		{note + `{"text": 1e999999999}`, "text"},
		{note + `{"text": "` + strings.Repeat("HUSH", 1001) + `"}`, "text"},
		{update + `{"owner": null}`, ""},
		{update + `{"next_check_at": "HUSH"}`, "next_check_at"},
		{update + `{"next_check_at": "2026-01-05t14:00:00z"}`, "next_check_at"},
		{update + `{"next_check_at": "2026-02-30T14:00:00Z"}`, "next_check_at"},
		{update + `{"next_check_at": "2026-01-05T14:00:00"}`, "next_check_at"},
		{action + `"mode": "HUSH"}`, "mode"},
		{action + `"input": "HUSH"}`, "input"},
		{action + `"depends_on": ["a", null]}`, "depends_on.1"},
		{action + `"evidence": {"not_sent": "HUSH"}}`, "evidence.not_sent"},
		{action + `"evidence": {"receipt": 7777e999}}`, "evidence.receipt"},
		{grant + `"principal": "HUSH"}`, "principal"},
		{grant + `"permissions": []}`, "permissions"},
		{grant + `"systems": [` + strings.Repeat(`"",`, 200) + `""]}`, "systems"},

		// Unknown fields.
		{action + `"extra": null}`, "extra"},
		{action + `"it's/a~b": "HUSH"}`, "it's/a~b"},
		{action + `"evidence": {"extra": "HUSH"}}`, "evidence.extra"},
		{action + `"evidence": {"a\nb": 1}}`, "evidence"},

		// Several violations.
		{`POST /v1/actions {}`, "task"},
		{note + `{"txet": "HUSH"}`, "txet"},
		{action + `"zz": 1, "mode": 1, "bb": 1, "cc": 1}`, "bb"},
		{action + `"zz": 1, "mode": 1}`, "mode"},
		{action + `"depends_on": ["a", "b", 2, 3, 4, 5, 6, 7, 8, 9, 10]}`, "depends_on.2"},
	} {
		refused(t, h, c.request, http.StatusUnprocessableEntity, "invalid_field", c.field)
	}
}

func TestAnInvalidQueryNamesItsParameter(t *testing.T) {
	h := validated(t)
	for target, field := range map[string]string{
		"actions?limit=-7777":                         "limit",
		"actions?limit=HUSH":                          "limit",
		"actions?limit=1.0":                           "limit",
		"actions?limit=9999999999999999999":           "limit",
		"actions?state=&state=HUSH":                   "state",
		"actions?stat=HUSH":                           "stat",
		"actions?task=%zz":                            "",
		"handoffs?overdue=HUSH":                       "overdue",
		"batches/preview?since=2026-01-05T14:00:00Z":  "agent",
		"batches/preview?agent=a&since=":              "since",
		"batches/preview?agent=a&since=7777-01-05T14": "since",
	} {
		refused(t, h, "GET /v1/"+target, http.StatusBadRequest, "invalid_parameter", field)
	}
}

func TestALongInvalidListYieldsOneError(t *testing.T) {
	const items = 10_000
	h, request := validated(t), action+`"depends_on": [`+strings.Repeat("null,", items)+`null]}`
	if allocations := testing.AllocsPerRun(3, func() { send(h, request) }); allocations > items {
		t.Errorf("%.0f allocations for %d items", allocations, items)
	}
}
