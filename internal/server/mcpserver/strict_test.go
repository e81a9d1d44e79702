package mcpserver_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/guardtest"
)

// crm keeps one record, and the bodies that it was sent.
type crm struct {
	mu     sync.Mutex
	bodies []string
}

func (c *crm) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if body, _ := io.ReadAll(r.Body); r.Method != http.MethodGet {
		c.bodies = append(c.bodies, string(jsonvalue.Canonical(body)))
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("ETag", fmt.Sprintf(`"%d"`, len(c.bodies)))
	if strings.HasSuffix(r.URL.Path, "/404") {
		w.WriteHeader(http.StatusNotFound)
	}
	_, _ = io.WriteString(w, `{"id":"7","qty":1,"note":"Call first"}`)
}

func (c *crm) sent() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.bodies)
}

func startCRM(t *testing.T, connector string) (*guardtest.World, *crm) {
	t.Helper()
	system := &crm{}
	server := httptest.NewServer(system)
	t.Cleanup(server.Close)
	return start(t, guardtest.Options{Connectors: []string{connector}, Env: map[string]string{"CRM_URL": server.URL}}), system
}

// checkStrict reports what OpenAI's API would refuse after a converter has closed each object and required each
// member, and what a model could then not leave out, since Python's converter adds no null.
func checkStrict(t *testing.T, at string, node any) {
	t.Helper()
	const keywords = "type description enum anyOf $ref $defs properties required additionalProperties items " +
		"minLength maxLength pattern format minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems"
	schema, _ := node.(map[string]any)
	for keyword := range schema {
		if !slices.Contains(strings.Fields(keywords), keyword) {
			t.Errorf("%s has %s", at, keyword)
		}
	}
	types := fmt.Sprint(schema["type"])
	properties, _ := schema["properties"].(map[string]any)
	closed := schema["additionalProperties"] == any(false)
	switch {
	case schema["type"] == nil && schema["anyOf"] == nil && schema["$ref"] == nil, schema["$ref"] != nil && len(schema) > 1, schema["anyOf"] != nil && schema["type"] != nil:
		t.Errorf("%s has no one type: %v", at, schema)
	case strings.Contains(types, "object") && !closed && (types != "object" || len(properties) == 0 || schema["additionalProperties"] != nil):
		t.Errorf("%s cannot be closed: %v", at, schema)
	case strings.Contains(types, "array"):
		checkStrict(t, at+"[]", schema["items"])
	}
	required, _ := schema["required"].([]any)
	for name, member := range properties {
		checkStrict(t, at+"."+name, member)
		root := json.RawMessage(`{"$defs":{"any":{}},"allOf":[` + string(jsonvalue.Must(member)) + `]}`)
		if !slices.Contains(required, any(name)) && compile(t, root).Validate(json.RawMessage("null")) != nil {
			t.Errorf("%s.%s cannot be left out", at, name)
		}
	}
	branches, _ := schema["anyOf"].([]any)
	definitions, _ := schema["$defs"].(map[string]any)
	for _, part := range slices.AppendSeq(branches, maps.Values(definitions)) {
		checkStrict(t, at, part)
	}
}

func TestEveryToolIsInTheStrictSubset(t *testing.T) {
	w, _ := startCRM(t, guardtest.AwkwardConnector)
	for _, c := range []client{w.Agent, host(w.Agent, "Guard-Task", "T-1")} {
		_, tools := list(c)
		if tools["crm_label"].Name == "" {
			t.Fatal("the connector's tools are not listed")
		}
		for name, tool := range tools {
			schema, _ := jsonvalue.Decode(tool.InputSchema)
			checkStrict(t, name, schema)
		}
	}
}

func TestAStrictModelWritesOnlyWhatItMeans(t *testing.T) {
	w, system := startCRM(t, guardtest.AwkwardConnector)
	model := host(w.Agent, "Guard-Task", "T-1")
	_, tools := list(model)
	const update = `{"step":null,"expected_version":null,"depends_on":null,"clear":%s,"input":{"id":"7","discount":null,"fields":{"qty":%s,"note":null,"stage":null,"extra":%s,"address":%s,"lines":%s}}}`
	for _, c := range []struct{ tool, arguments, body string }{
		{"crm_update_order", fmt.Sprintf(update, "null", "2", "null", "null", "null"), `{"qty":2}`},
		{"crm_update_order", fmt.Sprintf(update, `["fields.note"]`, "null", "null", "null", "null"), `{"note":null}`},
		{"crm_update_order", fmt.Sprintf(update, "[]", "null", `{"_json":"{\"a\":null}"}`, `{"city":"Oslo","site":null}`, `[{"sku":"a","qty":null}]`), `{"address":{"city":"Oslo"},"extra":{"a":null},"lines":[{"sku":"a"}]}`},
		{"crm_update_order", `{"input":{"id":"7","fields":{"qty":null,"note":null,"stage":"won"}}}`, `{"note":null,"stage":"won"}`},
		{"crm_update_order", `{"clear":["fields.note"],"input":{"id":"7","fields":{"qty":5}}}`, `{"note":null,"qty":5}`},
		{"crm_update_order", `{"clear":null,"input":{"id":"7","fields":null,"discount":5}}`, `{"qty":5}`},
		{"crm_ping", `{"input":{"_json":"{\"n\":12345678901234567890123}"}}`, `{"n":12345678901234567890123}`},
		{"crm_ping", `{"input":{"n":1,"m":null}}`, `{"m":null,"n":1}`},
	} {
		if err := compile(t, tools[c.tool].InputSchema).Validate(json.RawMessage(c.arguments)); err != nil {
			t.Errorf("the listed schema refuses %s: %v", c.arguments, err)
		}
		before := len(system.sent())
		if r := call(t, model, c.tool, "%s", c.arguments); !slices.Equal(system.sent()[before:], []string{c.body}) {
			t.Errorf("%s sent %v, not %s: %s", c.arguments, system.sent()[before:], c.body, r.raw)
		}
	}
	retry := call(t, model, "crm_ping", `{"step":null,"input":{"_json":null,"n":1,"m":null}}`)
	retry.must(t, retry.Replayed)
	call(t, model, "crm_update_order", update, "null", "9", "null", "null", "null").says(t, `"ignored_nulls":["fields.extra","fields.note"]`)

	before := len(system.sent())
	for arguments, field := range map[string]string{
		`{"clear":["fields.qty"],"input":{"id":"7","fields":{"qty":null}}}`:   "clear",
		`{"clear":"fields.note","input":{"id":"7","fields":{"note":null}}}`:   "clear",
		`{"clear":["fields.note"],"input":{"id":"7","fields":{"note":"x"}}}`:  "input.fields.note",
		`{"input":{"id":"7","fields":{"extra":{"_json":"[1]"}}}}`:             "input.fields.extra._json",
		`{"input":{"id":"7","fields":{"extra":{"a":1,"_json":"{\"a\":2}"}}}}`: "input.fields.extra.a",
	} {
		r := call(t, model, "crm_update_order", "%s", arguments)
		r.must(t, r.IsError && r.Error.Field == field && len(system.sent()) == before)
	}
	// What the listed schema leaves to its description is still checked.
	r := call(t, model, "crm_create_order", `{"input":{"fields":{"qty":1,"address":{"site":"no uri"}}}}`)
	r.must(t, r.Error.Field == "input.fields.address.site" && len(system.sent()) == before)
}

func TestAStrictModelStartsASagaAndChoosesAnUndo(t *testing.T) {
	w := start(t, guardtest.Options{
		Edits: []string{"        owner_only: true # only through a handoff's resolution\n", ""},
		Sagas: []string{"saga: one\ninput_schema: { type: object, additionalProperties: false, properties: { qty: { type: integer }, first: { type: string } } }\n" +
			"steps: [{ name: only, type: inventory.reserve, input: { qty: '{{ input.qty }}' } }]"},
	})
	r := call(t, w.Agent, "start_saga", `{"saga":"one","task":"T-0","request_id":null,"input":{"qty":4,"first":null,"second":null}}`)
	r.must(t, r.State == "completed")
	adjusted, cancelled := call(t, w.Agent, "inventory_reserve", reserveTwo), call(t, w.Agent, "inventory_reserve", `{"task":"T-2","input":{"qty":2}}`)
	call(t, w.Agent, "undo_action", `{"action":%q,"reason":"x","compensation":"adjust","request_id":null,"input":{"qty":1,"_json":null}}`, adjusted.Action)
	expectQty(t, w, adjusted.Object, 1)
	for _, reason := range []string{"x", "y"} {
		r = call(t, w.Agent, "undo_action", `{"action":%q,"reason":%q,"compensation":null,"request_id":null,"input":{"qty":null,"_json":null}}`, cancelled.Action, reason)
		r.must(t, r.State == "succeeded" && effects(t, w) == "reserve reserve reserve amend cancel")
	}
}

func TestTheListForThirtyEntitiesIsBounded(t *testing.T) {
	connector := "system: crm\ntenants: [tenant-demo]\nowner: sales\nbase_url: ${CRM_URL}\nentities:\n"
	for i := range 30 {
		connector += fmt.Sprintf("  kind%d: { path: /kind%d, required: [name], fields: { name: { type: string }, qty: { type: integer, minimum: 1 }, "+
			"stage: { enum: [open, won] }, due: { type: string, format: date }, note: { type: [string, 'null'] } } }\n", i, i)
	}
	w, _ := startCRM(t, connector)
	for _, c := range []struct {
		headers []string
		limit   int
	}{{[]string{"Guard-Tools", "crm_*_kind*"}, 160_000}, {[]string{"Guard-Task", "T", "Guard-Tools", "crm_*_kind*"}, 135_000}, {[]string{"Guard-Task", "T", "Guard-Tools", "crm_*_kind1,crm_*_kind2"}, 9_000}} {
		caller, forModel := host(w.Agent, c.headers...), 0
		_, tools := list(caller)
		for _, tool := range tools {
			forModel += len(tool.Name) + len(tool.Description) + len(tool.InputSchema)
		}
		whole := len(caller.Do(http.MethodPost, "/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, "Accept", accept).Body)
		if t.Logf("%v: %d tools, %d bytes, %d of them for the model", c.headers, len(tools), whole, forModel); forModel > c.limit {
			t.Errorf("that is over %d", c.limit)
		}
	}
}
