package connector_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/wire"
)

// write loads a connector with one action, which has the given keys.
func write(tb testing.TB, keys string) *connector.Action {
	tb.Helper()
	return actions(tb, `
system: s
tenants: [t]
owner: o
base_url: https://s.test/api
defaults:
  outcomes: [{ when: response.status == 200, is: applied }]
actions:
  a: { `+keys+` }`)[0]
}

func withInput(value string) wire.Vars {
	return wire.Vars{
		Tenant: "t", RequestID: "k", FirstSent: time.Date(2030, 1, 31, 9, 0, 0, 5, time.UTC),
		Input: json.RawMessage(`{"price":10.10,"v":` + string(jsonvalue.Must(value)) + `}`),
	}
}

func TestValuesAreEscapedForTheirContext(t *testing.T) {
	for _, c := range []struct{ request, value, want string }{
		{`path: "/a b/{{ input.v }}"`, "x/y?z#%", "/a%20b/x%2Fy%3Fz%23%25"},
		{`path: "/a/{{ raw(input.v) }}"`, "x/y z", "/a/x/y%20z"},
		{`path: "/T(K='{{ input.v }}',N={{ input.price }})"`, "O'B')", "/T(K='O''B''%29',N=10.10)"},
		{`path: "/T({{ odata(input.v) }})"`, "O'B", "/T('O''B')"},
		{`path: "/a?x={{ input.v }}", query: { y: "{{ input.v }}", z: "{{ input.?no }}" }`, "1&b=2 +", "/a?x=1%26b%3D2%20%2B&y=1%26b%3D2%20%2B"},
		{`path: /a, query: { $filter: "n eq '{{ input.v }}'" }`, "'", "/a?$filter=n%20eq%20%27%27%27%27"},
		{`path: "/a?$filter=n eq '{{ input.v }}'"`, "'", "/a?$filter=n%20eq%20'%27%27'"},
		{`path: /a, query: { q: "n={{ soql(input.v) }}" }`, "'", "/a?q=n%3D%27%5C%27%27"},
		{`path: /a, body: { v: "<{{ input.v }}", p: "{{ input.price }}", n: "{{ input.?no }}" }`, `"`, `/a application/json {"v":"\u003c\"","p":10.10}`},
		{`path: /a, form: { p: "{{ input.price }}", m: { k: "{{ input.v }}" }, l: [true] }`, "&=", "/a application/x-www-form-urlencoded l%5B0%5D=true&m%5Bk%5D=%26%3D&p=10.10"},
		{`path: /a, headers: { content-type: text/calendar }, text: "S:{{ input.v }}\nE\n"`, "a;\nEND", "/a text/calendar S:a\\;\\nEND\r\nE\r\n"},
		{`path: /a, headers: { Content-Type: text/calendar }, text: "{{ input.v }}"`, "A;\r\nB", "/a text/calendar A;\r\nB"},
		{`path: /a, headers: { Content-Type: application/xml }, text: "<a>{{ input.v }}{{ xml(input.v) }}</a>"`, "<", "/a application/xml <a>&lt;&lt;</a>"},
		{`path: /a, headers: { X: "{{ http_date(request.first_sent) }}" }`, "", "/a Thu, 31 Jan 2030 09:00:00 GMT"},
		{`path: /a, headers: { X: "{{ input.?no }}" }`, "", "/a"},
		// Systems hold keys that were made this way, so this value must never change.
		{`path: "/{{ request.uuid }}"`, "", "/241d0bc9-9230-505a-b42a-006405de332d"},
	} {
		r, err := write(t, "request: { method: post, "+c.request+" }").Render(withInput(c.value))
		got := r.Path
		for _, value := range r.Header {
			got += " " + value
		}
		if len(r.Body) > 0 {
			got += " " + string(r.Body)
		}
		if err != nil || got != c.want || r.Method != http.MethodPost {
			t.Errorf("%s gave %q, %v; want %q", c.request, got, err, c.want)
		}
	}
}

func TestValuesThatCannotBeSent(t *testing.T) {
	for request, values := range map[string][]string{
		`path: "/a/{{ input.v }}"`:                      {"", " ", ".", "..", "../b", `b\..`},
		`path: "/a/{{ raw(input.v) }}"`:                 {"b/../c", "/b", "b//c"},
		`path: /a, headers: { X: "{{ input.v }}" }`:     {"a\r\nB: c", "a\x00", " a"},
		`path: /a, query: { q: "n = '{{ input.v }}'" }`: {"' or 1=1", `\`},
		`path: /a, body: "{{ input.missing }}"`:         {""},
		`path: "/a/{{ input }}"`:                        {""},
	} {
		action := write(t, "request: { method: POST, "+request+" }")
		for _, value := range values {
			if r, err := action.Render(withInput(value)); err == nil {
				t.Errorf("%s with %q gave %+v", request, value, r)
			}
		}
	}
}

func TestVersionsThatWouldTurnTheCheckOff(t *testing.T) {
	vars := func(version wire.Version) wire.Vars {
		return wire.Vars{Object: "R", RequestID: "u", Version: version, Forward: &wire.Forward{ID: "f"}}
	}
	cancel := actions(t, inventory(t, "action: cancel,", `v: "{{ version }}",`))[0].Compensations[0]
	for _, text := range []string{"", " ", "null", "*", " * ", `"*"`, `""`, `W/"1"`, `"1", "2"`, `"1",*`, "1\n"} {
		if r, err := cancel.Render(vars(wire.Version{Text: text})); err == nil {
			t.Errorf("version %q gave %+v", text, r)
		}
	}
	r, err := cancel.Render(vars(wire.Version{Text: "0", Number: true}))
	if err != nil || r.Header["If-Match"] != "0" || string(r.Body) != `{"v":0,"forwardRequestId":"f"}` {
		t.Errorf("version 0 gave %v %s, %v", r.Header, r.Body, err)
	}
	cancel = actions(t, inventory(t, "timeout:", "weak_etags: true\ntimeout:"))[0].Compensations[0]
	for _, text := range []string{`W/"datetime'2030-01-31T09%3A00'"`, `W/"a=1,b=2"`, "Thu, 31 Jan 2030 09:00:00 GMT"} {
		if r, err := cancel.Render(vars(wire.Version{Text: text})); err != nil || r.Header["If-Match"] != text {
			t.Errorf("version %q gave %v, %v", text, r.Header, err)
		}
	}
}

func TestAJobIsFollowedOnlyUnderTheBaseURL(t *testing.T) {
	lookup := write(t, `request: { method: POST, path: /a }, lookup: { returns: original, request: { path: "{{ job }}/result" },
    outcomes: [{ when: "true", is: applied }] }`).Lookup
	for job, want := range map[string]string{
		"https://S.test:443/api/jobs/1?x=1": "/jobs/1/result?x=1", "/api/jobs/1": "/jobs/1/result", "jobs/1": "/jobs/1/result",
		"https://other.test/api/jobs/1": "", "http://s.test/api/jobs/1": "", "//other.test/api/1": "", "https://s.test:8443/api/1": "",
		"/apix/1": "", "/api/../admin": "", "/api/%2e%2e/admin": "", "": "",
	} {
		if r, err := lookup.Render(wire.Vars{Job: job}); r.Path != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v", job, r.Path, err)
		}
	}
}

func TestRedact(t *testing.T) {
	amend := actions(t, inventory(t, "timeout:", "redact: [iban, card.number]\ntimeout:", "forward.before.qty", "forward.before"))[1]
	got, changed := amend.System.Redact([]byte(`{"IBAN":{"a":1},"number":1.10,"x":[{"card":[{"number":4242}]}]}`))
	if !changed || string(got) != `{"IBAN":"[redacted]","number":1.10,"x":[{"card":[{"number":"[redacted]"}]}]}` {
		t.Errorf("got %s", got)
	}
	if _, changed := amend.System.Redact(got); changed {
		t.Error("it changed twice")
	}
	for raw, want := range map[string]string{
		`{"card":{"number":4242},"card":null}`: `{"card":null}`,
		`{"iban":"DE02","iban":"[redacted]"}`:  `{"iban":"[redacted]"}`,
		`{"iban":"DE02"} x`:                    `"[redacted]"`,
	} {
		if got, _ := amend.System.Redact([]byte(raw)); string(got) != want {
			t.Errorf("%s gave %s, want %s", raw, got, want)
		}
	}
	vars := wire.Vars{Object: "R", Version: wire.Version{Text: "1"}, Forward: &wire.Forward{Before: wire.Fields{"iban": []byte(`"[redacted]"`)}}}
	if _, err := amend.Compensations[0].Render(vars); err == nil || !strings.Contains(err.Error(), "redacted") {
		t.Errorf("restoring a redacted value gave %v", err)
	}
}

func FuzzRender(f *testing.F) {
	action := write(f, `request: { method: POST, path: "/a/{{ input.v }}/b", query: { q: "{{ input.v }}" },
    headers: { X: "<{{ input.v }}>" }, form: { v: "{{ input.v }}" } }`)
	for _, seed := range []string{"a", "../", "%2e", "a&b=c#d", "\r\n", "é'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		value = string([]rune(value))
		r, err := action.Render(withInput(value))
		if err != nil {
			return
		}
		u, err := url.Parse("https://s.test" + r.Path)
		if err != nil {
			t.Fatal(err)
		}
		form, _ := url.ParseQuery(string(r.Body))
		if u.Path != "/a/"+value+"/b" || strings.Count(u.EscapedPath(), "/") != 3 || u.Query().Get("q") != value ||
			form.Get("v") != value || strings.ContainsAny(r.Header["X"], "\r\n") {
			t.Fatalf("%q did not stay one value: %+v", value, r)
		}
	})
}

func BenchmarkRender(b *testing.B) {
	reserve := actions(b, inventory(b))[0]
	vars := wire.Vars{Tenant: "t", Task: "T-71", RequestID: "k", Input: []byte(`{"qty":2}`)}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := reserve.Render(vars); err != nil {
			b.Fatal(err)
		}
	}
}
