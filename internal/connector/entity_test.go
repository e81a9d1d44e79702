package connector_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/connector/templates"
	"example.com/guard/internal/wire"
)

const (
	header = "system: crm\ntenants: [acme]\nowner: ops\nbase_url: https://crm.example\n"
	// order ends on line 8.
	order = header + "entities:\n  order:\n    path: /orders\n    fields: { quantity: { type: integer }, note: { type: string } }\n"
)

// files saves pairs of name and text in a new folder, and returns the first one's path.
func files(tb testing.TB, pairs ...string) string {
	tb.Helper()
	dir := tb.TempDir()
	for i := 0; i < len(pairs); i += 2 {
		path := filepath.Join(dir, pairs[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pairs[i+1]), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	return filepath.Join(dir, pairs[0])
}

// promises lists each action with its undo, as `guard check` would.
func promises(all []*connector.Action) string {
	var out []string
	for _, a := range all {
		line := a.Name
		for _, c := range a.Compensations {
			automatic, _ := c.Automatic()
			line += fmt.Sprintf("/%s/%s/%t", c.Name, c.Guarantee, automatic)
		}
		out = append(out, line)
	}
	return strings.Join(out, " ")
}

func TestWhatAnEntityPromises(t *testing.T) {
	const create, update, remove = "create_order/delete/version/true", "update_order/restore/version/true", "delete_order/recreate/server_rule/true"
	for lines, want := range map[string][]string{
		"":                                           {create, update, remove},
		"verbs: [update]":                            {update},
		"verbs: []":                                  nil,
		"cancel: { state: void }":                    {"create_order/cancel/version/true", update, remove},
		"delete: { undo: null }":                     {create, update, "delete_order"},
		"delete: { lookup: null }":                   {"create_order/delete/version/false", update, remove},
		"create: { undo: { name: drop } }":           {"create_order/drop/version/true", update, remove},
		"create: { result: { version: null } }":      {"create_order/delete/version/false", update, remove},
		"guarantee: coarse":                          {"create_order/delete/coarse/false", "update_order/restore/coarse/false", remove},
		"guarantee: coarse\n    accept_risk: Rare.":  {"create_order/delete/coarse/true", "update_order/restore/coarse/true", remove},
		"guarantee: none\n    accept_risk: Ignored.": {"create_order/delete/none/false", "update_order/restore/none/false", "delete_order/recreate/none/false"},
		"read: { version: null }":                    {"create_order/delete/none/false", "update_order/restore/none/false", "delete_order/recreate/server_rule/false"},
		"delete: { request: { method: DELETE, path: \"/version/{{ object }}/{{ 'version' }}\" } }": {"create_order/delete/none/false", update, "delete_order/recreate/server_rule/false"},
	} {
		if got := promises(actions(t, order+"    "+lines)); got != strings.Join(want, " ") {
			t.Errorf("%s:\n got %s\nwant %s", lines, got, strings.Join(want, " "))
		}
	}
}

func TestEntityErrors(t *testing.T) {
	for _, c := range []struct {
		text, want string
		line       int
	}{
		{order + "    stampd: [a]", `did you mean "stamped"?`, 9},
		{order + "    verbs: [creat]", `did you mean "create"?`, 9},
		{order + "    required: [quantty]", `did you mean "quantity"?`, 9},
		{order + "    cancel: cancelled", "expected fields and their values", 9},
		{order + "    link: https://crm.example/$(mdel)", `did you mean "model"?`, 9},
		{order + "    link: https://crm.example/$(model)", "the entity order has no `model`", 9},
		{order + "    vars: { a: $(b), b: x$(a) }\n    link: $(a)", "is made from itself", 9},
		{order + "    vars: { path: /x }", "has a meaning already", 9},
		{order + "    read: { version: respons.x }", `did you mean "response"?`, 9},
		{order + "    update: { request: { method: PATCH, pth: /x } }", `did you mean "path"?`, 9},
		{order + "    parts: { lines: { entity: ordr, by: note } }", `did you mean "order"?`, 9},
		{order + "    parts: { lines: { entity: order, by: nte } }", `did you mean "note"?`, 9},
		{order + "    search: null\n    create: { marker: note }", "give `search` a `request`", 9},
		{order + "    required: [note]\n    create: { marker: note }", "fills note with its marker", 9},
		{order + "    actions: { bump: { verb: update, values: input } }", "names its record in `target`", 9},
		{order + "    actions: { bump: { verb: update, target: input.id, values: input } }\n    update: { request: { method: PUT, path: /x, text: x } }", "list them in `scope`", 9},
		{order + "    tolerate: { fields: [score] }", "`why`", 9},
		{order + "  line: { path: /lines }", "`fields` is missing", 9},
		{order + "  line: { fields: [a] }", "the entity line has no `path`", 9},
		{order + "  line: { path: /lines, fields: { a: string } }", "expected the field's JSON Schema", 9},
		{order + "  line: { path: /lines, fields: { a: { type: text } } }", "not valid JSON Schema", 9},
		{order + "  line:", "expected a map", 9},
		{order + "objects: { order: {} }", "c.yaml:6 already", 9},
		{order + "actions: { update_order: {} }", "c.yaml:6 already", 9},
		{order + "entity_defaults: { udpate: {} }", `did you mean "update"?`, 9},
		{order + "reads: [{ method: POST, path: /orders, when: body.a == 1 }]", "through unrecorded", 9},
		{header + "entities: [order]", "expected a map", 5},
	} {
		_, err := load(t, c.text)
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), fmt.Sprintf("c.yaml:%d:", c.line)) {
			t.Errorf("%s\ngave %v, want %q on line %d", strings.TrimPrefix(c.text, order), err, c.want, c.line)
		}
	}
}

func rendered(t *testing.T, a *connector.Action, input string) wire.Request {
	t.Helper()
	if err := a.ValidateInput(json.RawMessage(input)); err != nil {
		t.Fatal(err)
	}
	vars := wire.Vars{Tenant: "acme", RequestID: "r", Input: json.RawMessage(input), Version: wire.Version{Text: "1"}}
	if a.IsUpdate() {
		vars.Object, _ = a.Target(vars)
	}
	r, err := a.Render(vars)
	if err == nil {
		r, err = a.System.Fill(vars.RequestID, r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestNamesAndValuesStayTextInAnEntitysExpressions(t *testing.T) {
	all := actions(t, order+`    create: { marker: "it's", defaults: { "a'b\\": { c: "}} {{ \" $$(path) $${X}" }, token: "${CRM_TOKEN}" } }`)
	want := fmt.Sprintf(`{"a'b\\":{"c":"}} {{ \" $(path) ${X}"},"it's":%q,"quantity":1,"token":"t"}`, connector.RequestUUID("acme", "r"))
	if got := rendered(t, all[0], `{"fields":{"quantity":1}}`); string(got.Body) != want {
		t.Errorf("got %s, want %s", got.Body, want)
	}
}

func TestAnUpdateTakesNoStampedOrReadOnlyField(t *testing.T) {
	update := actions(t, header+`entities:
  order:
    path: /orders
    verbs: [update]
    vars: { locked: { readOnly: true }, money: $(locked), flag: true }
    fields: { name: {}, total: {}, chained: $(money), flagged: { readOnly: $(flag) } }
    stamped: [total]`)[0]
	for field, want := range map[string]bool{"name": true, "total": false, "chained": false, "flagged": false} {
		if err := update.ValidateInput(json.RawMessage(`{"id":1,"fields":{"` + field + `":1}}`)); (err == nil) != want {
			t.Errorf("%s: %v", field, err)
		}
	}
}

func TestAnActionOfTheVerbsNameTakesEitherInput(t *testing.T) {
	update := actions(t, order+`    actions:
      update_order: { verb: update, target: input.order, values: "{'quantity': input.n}", input_schema: { required: [order, n] } }`)[1]
	for _, input := range []string{`{"id":7,"fields":{"quantity":2}}`, `{"order":"7","n":2}`} {
		if got := rendered(t, update, input); got.Path != "/orders/7" || string(got.Body) != `{"quantity":2}` {
			t.Errorf("%s gave %s %s", input, got.Path, got.Body)
		}
	}
	// The other schema is open, so this fits it, and must not pass for the verb's own input.
	if smuggled := `{"order":"7","n":2,"id":8,"fields":{"price":0}}`; update.ValidateInput(json.RawMessage(smuggled)) == nil {
		t.Errorf("%s is accepted", smuggled)
	}
}

func TestAnEntityTakesNothingFromDefaultsThatDescribesOtherRequests(t *testing.T) {
	create := actions(t, order+`defaults:
  dedupe_window: 1h
  timeout: 3s
  outcomes: [{ when: response.status == 299, is: applied }]
  result: { object: response.body.other }
  lookup: { returns: current, request: { path: /other }, outcomes: [{ when: "true", is: applied }] }`)[0]
	seen := create.Interpret(wire.Vars{}, wire.Response{Status: 299, Body: []byte(`{"id":1,"other":2}`)})
	if create.DedupeWindow != 0 || create.Lookup != nil || seen.Object != "1" || create.Timeout.Seconds() != 3 {
		t.Errorf("the window is %s, the lookup %v, the answer %+v and the timeout %s", create.DedupeWindow, create.Lookup, seen, create.Timeout)
	}
}

func TestTheLongFormOfEveryTemplateIsTheSameConnector(t *testing.T) {
	for _, name := range templates.Names() {
		text, _ := templates.Connector(name)
		long, err := connector.Expand(files(t, "c.yaml", text), env)
		if err != nil {
			t.Fatal(err)
		}
		if strings.HasPrefix(name, "mcp-") {
			continue // it has no entities, and its requests do not fit the header's base_url
		}
		short, again := actions(t, text), actions(t, header+long)
		if promises(short) != promises(again) {
			t.Fatalf("%s:\n got %s\nwant %s", name, promises(again), promises(short))
		}
		for i, a := range short {
			if b := again[i]; string(a.Contract.Answers) != string(b.Contract.Answers) || string(a.InputSchema) != string(b.InputSchema) || a.NoRoute != b.NoRoute {
				t.Errorf("%s differs:\n%s\n%s", a.Type, a.Contract.Answers, b.Contract.Answers)
			}
		}
	}
}

func TestNoVariablesValueIsInTheLongFormOrAContract(t *testing.T) {
	text := order + `    vars: { token: "${INVENTORY_TOKEN}" }
    read: { request: { path: "/orders/{{ object }}", query: { key: $(token), also: "key $(token)" } } }
auth: { bearer: a-literal-secret }`
	long, err := connector.Expand(files(t, "c.yaml", text), env)
	if stored := long + string(actions(t, text)[1].Contract.Answers); err != nil || strings.Contains(stored, "secret") || strings.Contains(stored, "s3cret") {
		t.Errorf("%v: %s", err, stored)
	}
	if !strings.Contains(long, "key ${INVENTORY_TOKEN}") {
		t.Error(long)
	}
}

func TestTheEntitiesInTheDocsLoad(t *testing.T) {
	blocks := strings.Split(read(t, "../../docs/entities.md"), "```yaml\n")
	first, _, _ := strings.Cut(blocks[1], "```")
	defaults, _, _ := strings.Cut(blocks[2], "```")
	const want = "create_order/cancel/version/true update_order/restore/version/true delete_order/recreate/server_rule/true"
	if got := promises(actions(t, first+defaults)); got != want {
		t.Error(got)
	}
}

func BenchmarkLoadEntities(b *testing.B) {
	var text strings.Builder
	for i := range 100 {
		fmt.Fprintf(&text, "  kind%d: { path: /kinds%[1]d, fields: [a, b, c, d, e, f, g, h] }\n", i)
	}
	for b.Loop() {
		actions(b, order+text.String())
	}
}
