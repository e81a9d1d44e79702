package mcpserver_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/mcptest"
	"example.com/guard/model"
)

const deskToken = "desk-token-0123456789"

// desk is a system that answers most requests with what it was sent.
type desk struct {
	*guardtest.World
	calls atomic.Int64
}

func startDesk(t *testing.T, keys string, more ...string) *desk {
	t.Helper()
	d := &desk{}
	system := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d.calls.Add(1)
		body, _ := io.ReadAll(r.Body)
		answer := map[string]any{
			"uri": r.RequestURI, "body": string(body), "type": r.Header.Get("Content-Type"), "user": r.Header.Get("X-User"),
			"iban": "DE-SECRET", "echo": r.Header.Get("Authorization"), "account": "tenant-demo", "big": json.Number("9007199254740993"),
		}
		switch last := r.URL.Path[strings.LastIndex(r.URL.Path, "/")+1:]; last {
		case "missing":
			w.WriteHeader(http.StatusNotFound)
		case "broken":
			answer["why"] = "no such column" + strings.Repeat("!", 1e5)
			w.WriteHeader(http.StatusBadRequest)
		case "foreign":
			answer["account"] = "another"
		case "long":
			answer["essay"] = strings.Repeat("é", 1e5)
		case "many", "lines":
			var items []any
			for i := range 500 {
				items = append(items, map[string]any{"n": i, "text": strings.Repeat("x", 200), "iban": "DE-SECRET"})
			}
			answer = map[string]any{"items": items, "total": len(items)}
		}
		w.Header().Set("ETag", `"v1"`)
		_ = json.NewEncoder(w).Encode(answer)
	}))
	t.Cleanup(system.Close)
	head := "system: desk\ntenants: [tenant-demo]\nowner: ops\nredact: [iban]\nauth: { bearer: " + deskToken + " }\nbase_url: " + system.URL + "\n"
	d.World = start(t, guardtest.Options{NoInventory: true, Connectors: append(more, head+keys), Configure: func(c *config.Config) {
		c.Auth.TemplateClaims = []string{"iss"}
	}})
	return d
}

// read calls a tool, and fails if the result has a secret or is too long for a model.
func (d *desk) read(t *testing.T, name, arguments string) outcome {
	t.Helper()
	r := call(t, d.Agent, name, "%s", arguments)
	if strings.Contains(r.raw, "SECRET") || strings.Contains(r.raw, deskToken) || len(r.raw) > 36<<10 {
		t.Fatalf("%s gave %d bytes: %.2000s", name, len(r.raw), r.raw)
	}
	return r
}

func (o outcome) holds(t *testing.T, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.ReplaceAll(o.raw, `\u0026`, "&"), part) {
			t.Errorf("%s is not in %.1000s", part, o.raw)
		}
	}
}

// refuses checks that each call is refused before anything is sent.
func (d *desk) refuses(t *testing.T, name string, arguments ...string) {
	t.Helper()
	for _, given := range arguments {
		before := d.calls.Load()
		if r := d.read(t, name, given); !r.IsError || d.calls.Load() != before {
			t.Errorf("%s %s gave %s", name, given, r.raw)
		}
	}
}

func TestAReadsVersionIsAnUpdatesCondition(t *testing.T) {
	w := start(t, guardtest.Options{})
	id := call(t, w.Agent, "inventory_reserve", reserveTwo).Object
	got := call(t, w.Agent, "inventory_get_reservation", `{"id":%q}`, id)
	got.holds(t, `"qty":2`, `"object":"`+id)
	for i, want := range []string{"succeeded", "conflict"} {
		r := call(t, w.Agent, "inventory_amend", `{"task":"T-%d","expected_version":%q,"input":{"reservation":%q,"qty":%d}}`, i+2, got.Version, id, i+3)
		r.must(t, r.State == want)
	}
	w.Admin.PutGrant("agents", "group:agents", model.ReachOwn, "read", "other")
	if r := rpc(w.Agent, "tools/call", fmt.Sprintf(`{"name":"inventory_get_reservation","arguments":{"id":%q}}`, id)); r.Error == nil {
		t.Errorf("it read without the permission: %s", r.Result.StructuredContent)
	}
}

func TestGetARecord(t *testing.T) {
	d := startDesk(t, `
objects:
  case:
    read: { path: "/{{ tenant }}/cases/{{ object }}", headers: { X-User: "{{ subject }}" } }
    version: response.headers.etag
    outcomes: [{ when: "response.status == 200 && response.body.account != tenant", is: denied }]
  order: { read: { path: "/orders/{{ object }}" }, id: { type: integer }, parts: { lines: { read: { path: "/orders/{{ object }}/lines" }, value: response.body.items } } }
  doc: { read: { path: "/docs/{{ object }}" } }
  salary: { read: { path: "/salaries/{{ object }}" }, get: false }
reads: [{ path: "/docs/{id}", when: "!path.id.startsWith('_')" }]
`)
	d.read(t, "desk_get_case", `{"id":123456789012345678901}`).
		holds(t, `"/tenant-demo/cases/123456789012345678901"`, `"user":"agent-1"`, `"version":"\"v1\""`, "9007199254740993")
	d.read(t, "desk_get_case", `{"id":"a/b?c"}`).holds(t, "/cases/a%2Fb%3Fc")
	d.read(t, "desk_get_case", `{"id":"long"}`).holds(t, `"left_out":["fields.essay: all 200002 bytes"]`, `"user"`)
	d.read(t, "desk_get_order", `{"id":"7"}`).holds(t, `"parts":{"lines":[{`, "parts.lines: the last ")
	d.read(t, "desk_get_doc", `{"id":"a"}`).holds(t, "/docs/a")
	r := d.read(t, "desk_get_case", `{"id":"missing"}`)
	r.must(t, !r.IsError && strings.Contains(r.raw, `"found":false`) && strings.Contains(r.Next, "check the id"))
	r = d.read(t, "desk_get_case", `{"id":"foreign"}`)
	r.must(t, r.Error.Code == "read_denied" && !strings.Contains(r.raw, "another"))

	d.refuses(t, "desk_get_case", `{}`, `{"id":null}`, `{"id":1.5}`, `{"id":" "}`, `{"id":".."}`, `{"id":"../../other/cases/1"}`, `{"id":"1","tenant":"other"}`)
	d.refuses(t, "desk_get_order", `{"id":"export"}`)
	d.refuses(t, "desk_get_doc", `{"id":"_all_docs"}`, `{"id":"_design/a"}`)
	if _, tools := list(d.Agent); tools["desk_get_salary"].Name != "" || !tools["desk_get_case"].Annotations.ReadOnlyHint {
		t.Errorf("the tools are %v", tools)
	}
}

func TestAProxysReadWithAName(t *testing.T) {
	d := startDesk(t, `
reads:
  - { name: list, path: "/accounts/{account}/{what}", when: path.account == tenant, query: [$filter, $top, top, what] }
  - { name: row, path: "/Rows('{key}')" }
  - { name: find, method: POST, path: /find, when: body.account == tenant }
`)
	const own = `{"account":"tenant-demo",`
	d.read(t, "desk_list", own+`"what":"a b?","filter":"x eq 'a&b'","$top":5,"top":null,"what_2":true}`).
		holds(t, `"/accounts/tenant-demo/a%20b%3F?$filter=x%20eq%20%27a%26b%27&$top=5&what=true"`)
	d.read(t, "desk_row", `{"key":"O'Brien"}`).holds(t, `/Rows('O''Brien')`)
	for _, body := range []string{`{"account":"tenant-demo"}`, `"{\"account\":\"tenant-demo\"}"`} {
		d.read(t, "desk_find", `{"body":`+body+`}`).holds(t, `"body":"{\"account\":\"tenant-demo\"}"`, `"type":"application/json"`)
	}
	d.read(t, "desk_list", own+`"what":"many"}`).holds(t, `"total":500`, `{"iban":"[redacted]","n":0,`, " of 500 items", "narrower")
	d.read(t, "desk_list", own+`"what":"broken"}`).holds(t, `"read_failed"`, "answered 400", "no such column")
	d.read(t, "desk_list", own+`"what":"missing"}`).holds(t, `"no_such_record"`)

	d.refuses(t, "desk_list", `{"account":"other","what":"x"}`, `{"what":"x"}`, own+`"what":".."}`, own+`"what":"../../other/x"}`, own+`"what":"a%2Fb"}`,
		own+`"what":""}`, own+`"what":["x"]}`, own+`"what":"x","expand":"all"}`, own+`"what":"x","filter":"a","$filter":"b"}`)
	d.refuses(t, "desk_find", `{"body":{"account":"other"}}`, `{}`)
	if _, tools := list(d.Agent); strings.Contains(string(tools["desk_list"].InputSchema), `"$`) {
		t.Errorf("a provider would refuse %s", tools["desk_list"].InputSchema)
	}
}

func TestAReadWithARequest(t *testing.T) {
	d := startDesk(t, `
reads:
  - name: open
    input_schema: { required: [customer], properties: { customer: { type: string }, max: { type: integer } } }
    request: { path: /open, query: { customer: "{{ input.customer }}", max: "{{ input.?max }}", of: "{{ tenant }}" }, headers: { X-User: "{{ subject }} of {{ claims.iss }}" } }
    result: "{'asked': response.body.uri, 'as': response.body.user, 'bank': response.body.iban, 'token': response.body.echo}"
  - { name: page, request: { path: "/pages/{{ input.name }}", query: { n: "{{ input.?n }}" } }, result: response.body.uri }
`)
	d.read(t, "desk_open", `{"customer":"a&of=other","max":null}`).holds(t, `"asked":"/open?customer=a%26of%3Dother&of=tenant-demo"`, `"as":"agent-1 of `+d.Config.Auth.Issuer, `"bank":"[redacted]"`)
	d.read(t, "desk_page", `{"name":"a"}`).holds(t, `"result":"/pages/a"`)
	d.refuses(t, "desk_open", `{}`, `{"customer":null}`, `{"customer":"a","max":"x"}`, `{"customer":"a","state":"closed"}`)
	d.refuses(t, "desk_page", `{"name":".."}`, `{"n":"1"}`)
}

func TestReadsOfAnMCPServer(t *testing.T) {
	server := mcptest.Server{Handle: func(_ context.Context, call mcptest.Call) mcptest.Answer {
		switch call.Tool {
		case "fail":
			return mcptest.Answer{IsError: true, Text: "no such folder"}
		case "log":
			return mcptest.Answer{Text: strings.Repeat("a line\n", 1e4)}
		}
		answer := fmt.Sprintf(`{"arguments":%s,"iban":"DE-SECRET"}`, call.Arguments)
		return mcptest.Answer{Text: answer, Structured: json.RawMessage(answer)}
	}}.Serve(t, nil, nil)
	head := "tenants: [tenant-demo]\nowner: ops\nmcp: { url: " + server.URL + "/mcp }\n"
	d := startDesk(t, "reads: [{ path: /x }]", head+"system: files\nreads: [{ tool: fail }, { tool: log }]", head+`system: notes
redact: [iban]
objects: { note: { read: { tool: echo, arguments: { id: "{{ object }}" } } } }
reads:
  - { tool: echo }
  - name: text
    input_schema: { properties: { of: { type: object, properties: { a: { type: string }, b: { type: string } } }, n: { type: [integer, "null"] } } }
    request: { tool: echo, arguments: "{{ merge(input, {'as': subject}) }}" }
    result: from_json(response.text)
`)
	d.read(t, "notes_echo", `{"n":12345678901234567890,"m":null}`).holds(t, `"arguments":{"n":12345678901234567890}`)
	d.read(t, "notes_text", `{"of":{"a":"x","b":null},"n":null}`).holds(t, `"arguments":{"as":"agent-1","of":{"a":"x"}}`)
	d.read(t, "notes_get_note", `{"id":"7"}`).holds(t, `"arguments":{"id":"7"}`)
	d.read(t, "files_fail", `{}`).holds(t, `"read_failed"`, "no such folder")
	d.read(t, "files_log", `{}`).holds(t, `a line\n","left_out":["result: the last `)
}

func TestAnEntityIsSearched(t *testing.T) {
	d := startDesk(t, "entities: { case: { path: /many, fields: { n: { type: integer }, iban: { type: string } } } }")
	d.read(t, "desk_search_case", `{"n":7,"limit":null}`).holds(t, `"result":{"records":[{"iban":"[redacted]","n":7,"text":"`+strings.Repeat("x", 200)+`"}]}`)
	d.read(t, "desk_search_case", `{"n":null,"limit":2}`).holds(t, `"more":true`, `"n":1,`)
	d.refuses(t, "desk_search_case", `{"iban":"DE-"}`, `{"limit":0}`)
}

func TestAReadYieldsItsName(t *testing.T) {
	other := func(system, read string) string {
		return fmt.Sprintf("system: %s\ntenants: [tenant-demo]\nowner: ops\nbase_url: http://127.0.0.1:1\nreads: [{ name: %s, path: /x }]", system, read)
	}
	d := startDesk(t, `
objects: { case: { read: { path: "/cases/{{ object }}" } } }
actions: { get_case: { request: { method: POST, path: /cases }, outcomes: [{ when: "true", is: applied }] } }
`, other("get", "task"), other("a", strings.Repeat("x", 70)))
	_, tools := list(d.Agent)
	if tools["desk_get_case"].Annotations.ReadOnlyHint || tools["get_task"].Title != "Read a task" {
		t.Fatalf("a read has taken a name: %v", tools)
	}
	suffixed := 0
	for name, tool := range tools {
		if tool.Annotations.ReadOnlyHint && strings.Contains(tool.Title, ".") && len(name) <= 64 && name[len(name)-9] == '_' {
			suffixed++
		}
	}
	if suffixed != 3 {
		t.Errorf("%d reads have a suffix: %v", suffixed, tools)
	}
}

func TestWhatIsHiddenIsNotWrittenBack(t *testing.T) {
	d := startDesk(t, `
objects:
  doc: { read: { path: "/docs/{{ object }}" } }
actions: { put: { request: { method: PUT, path: /text, body: "{{ input }}" }, outcomes: [{ when: response.status == 200, is: applied }] } }
reads: [{ name: docs, path: /docs }]`)
	d.read(t, "desk_get_doc", `{"id":"1"}`).says(t, "never write back a field or text")
	d.read(t, "desk_docs", `{}`).says(t, "never write back a field or text")
	const edited = `{"task":"T-1","input":{"text":"Ships to \u005bredacted] only"}}`
	d.refuses(t, "desk_put", edited)
	d.read(t, "desk_put", edited).refused(t, "invalid_field").says(t, "destroy that value")
}
