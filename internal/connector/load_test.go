package connector_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/wire"
)

func env(name string) (string, bool) {
	value, ok := map[string]string{"INVENTORY_URL": "http://inventory.test/", "INVENTORY_TOKEN": "s3cret-token", "CRM_TOKEN": "t", "EMPTY": ""}[name]
	return value, ok
}

func read(tb testing.TB, path string) string {
	tb.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

func load(tb testing.TB, texts ...string) (*connector.Set, error) {
	tb.Helper()
	var paths []string
	for _, text := range texts {
		path := filepath.Join(tb.TempDir(), "c.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			tb.Fatal(err)
		}
		paths = append(paths, path)
	}
	return connector.Load(paths, env)
}

// inventory returns the sample inventory's connector, with the first of each old text replaced by the new one after it.
func inventory(tb testing.TB, edits ...string) string {
	tb.Helper()
	text := read(tb, "testdata/inventory.yaml")
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(text, edits[i]) {
			tb.Fatalf("the connector has no %q", edits[i])
		}
		text = strings.Replace(text, edits[i], edits[i+1], 1)
	}
	return text
}

func actions(tb testing.TB, text string) []*connector.Action {
	tb.Helper()
	set, err := load(tb, text)
	if err != nil {
		tb.Fatal(err)
	}
	return set.Systems()[0].Actions
}

func TestTheInventoryConnector(t *testing.T) {
	set, err := load(t, inventory(t))
	if err != nil {
		t.Fatal(err)
	}
	if _, ok := set.Action("other", "inventory.reserve"); ok {
		t.Error("another tenant has the action")
	}
	var got []string
	system, _ := set.System("tenant-demo", "inventory")
	for _, a := range system.Actions {
		got = append(got, fmt.Sprintf("%s update=%t lookup=%t readable=%t %s %v %s", a.Type, a.IsUpdate(), a.Lookup != nil, a.Object.Readable(), a.Timeout, a.Retry, a.DedupeWindow))
		for _, c := range a.Compensations {
			automatic, _ := c.Automatic()
			got = append(got, fmt.Sprintf("%s automatic=%t require=%t before=%t owner=%t", c.Name, automatic, c.HasRequire(), c.UsesBefore, c.OwnerOnly))
		}
	}
	const want = `inventory.reserve update=false lookup=true readable=true 1s {6 200ms 2s} 24h0m0s
cancel automatic=true require=true before=false owner=false
adjust automatic=true require=false before=false owner=true
inventory.amend update=true lookup=true readable=true 1s {6 200ms 2s} 24h0m0s
restore automatic=true require=false before=true owner=false
inventory.notify update=false lookup=false readable=false 1s {6 200ms 2s} 24h0m0s`
	if strings.Join(got, "\n") != want {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	cancel, _ := system.Actions[0].Compensation("")
	for state, want := range map[string]bool{`"reserved"`: true, `"shipped"`: false} {
		if holds, err := cancel.Require(wire.Vars{Task: "T", Current: wire.Fields{"state": []byte(state), "task": []byte(`"T"`)}}); err != nil || holds != want {
			t.Errorf("require on %s gave %t, %v", state, holds, err)
		}
	}
	if id, err := system.Actions[1].Target(wire.Vars{Input: []byte(`{"reservation":12345678901234567890}`)}); err != nil || id != "12345678901234567890" {
		t.Errorf("target %q, %v", id, err)
	}
	if _, err := system.Actions[1].Target(wire.Vars{Input: []byte(`{"reservation":".."}`)}); err == nil {
		t.Error("a target that cannot be read was taken")
	}
}

func TestTheExampleInTheDocsLoads(t *testing.T) {
	_, example, _ := strings.Cut(read(t, "../../docs/connectors.md"), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	create := actions(t, example)[0]
	if ok, why := create.Compensations[0].Automatic(); !ok {
		t.Error(why)
	}
	if link := create.Object.Link("a/b?c"); link != "https://crm.example/ui/orders/a%2Fb%3Fc" {
		t.Error(link)
	}
}

func TestLoadErrors(t *testing.T) {
	const ifMatch, owner = `If-Match: "{{ version }}", `, "owner: reservations"
	for _, c := range []struct {
		old, edited, want string
		line              int
	}{
		{ifMatch, "", "needs the expected version", 70},
		{ifMatch, `If-Match: "{{ current.etag }}", X: "{{ version }}", `, "must come from {{ version }}", 73},
		{"[tenant-demo]", "[a, b]", "use request.uuid", 64},
		{"[tenant-demo]", "[]", "`tenants` is missing", 9},
		{"guarantee: version", "guarantee: vrsionn", `did you mean "version"?`, 68},
		{"guarantee: version", "description: x", "`guarantee` is missing", 67},
		{"guarantee: version", "guarante: version", `did you mean "guarantee"?`, 68},
		{"is: conflict", "is: absent", "not possible here", 28},
		{"object: reservation", "object: reservaton", `did you mean "reservation"?`, 52},
		{"{{ forward.id }}", "{{ forward.idd }}", `did you mean "id"?`, 74},
		{"{{ task }}", "{{ forward.id }}", `"forward" is not a name`, 65},
		{"response.status == 422", "response.status = 422", "not valid CEL", 30},
		{"target: input.reservation", `target: "{{ input.reservation }}"`, "remove the {{ }}", 93},
		{"returns: original", "returns: both", "original", 37},
		{"method: POST", "method: GET", "cannot carry a write", 62},
		{"path: /teaching/reservations\n", "path: http://elsewhere.test/\n", "must begin with /", 63},
		{"{ Idempotency-Key:", "{ Authorization:", "move it under auth", 64},
		{"${INVENTORY_URL}", "https://me:s3cret@inventory.test", "no password", 10},
		{"${INVENTORY_TOKEN}", "${NOPE}", "NOPE is not set", 12},
		{"${INVENTORY_TOKEN}", "${EMPTY}", "missing or empty", 12},
		{"timeout: 1s", "timeout: 0s", "more than zero", 14},
		{"attempts: 6", "attempts: 0", "at least 1", 15},
		{owner, owner + "\nredact: [qty]", "never stored", 0},
		{owner, owner + "\nnats: { url: x }", "for HTTP systems", 10},
		{owner, owner + "\ntls: { ca_file: none.pem }", "relative to this file", 14},
		{"    fields: response.body\n", "    link: javascript:alert(1)\n", "http(s)", 21},
		{"    object: response.body.id\n", "", "add `object` to `result`", 32},
		{"version: response.headers.etag", "version: response.headers.ETag", `write "etag" for "ETag"`, 20},
		{"{{ input.qty }}", "{{ input.?qtty }}", `allows no field "qtty"; did you mean "qty"?`, 0},
		{"{{ forward.id }}", "{{ forward.input.?qtty }}", `allows no field "qtty"`, 0},
		{"type: integer", "type: intger", "not valid JSON Schema", 60},
	} {
		_, err := load(t, inventory(t, c.old, c.edited))
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "s3cret") ||
			c.line != 0 && !strings.Contains(err.Error(), fmt.Sprintf("c.yaml:%d:", c.line)) {
			t.Errorf("%q gave %v; want %q at line %d", c.edited, err, c.want, c.line)
		}
	}
}

func TestOneSystemNameForEachTenant(t *testing.T) {
	if _, err := load(t, inventory(t), inventory(t)); err == nil || !strings.Contains(err.Error(), "already defines") {
		t.Errorf("got %v", err)
	}
	if _, err := load(t, inventory(t), inventory(t, "tenant-demo", "other")); err != nil {
		t.Error(err)
	}
}

func TestKeysOfSharedSystems(t *testing.T) {
	for _, c := range []struct {
		tenants, key string
		loads        bool
	}{
		{"a, b", "{{ request.uuid }}", true},
		{"a, b", "{{ tenant }}:{{ request.id }}", true},
		{"a, a-b", "{{ tenant }}:{{ request.id }}", true},
		{"a, a-b", "{{ tenant }}-{{ request.id }}", false},
		{"a, ba", "{{ request.id + tenant }}", false},
		{"a, b", "{{ task }}:{{ request.id }}", false},
	} {
		_, err := load(t, strings.ReplaceAll(inventory(t, "tenant-demo", c.tenants), "{{ request.id }}", c.key))
		if (err == nil) != c.loads {
			t.Errorf("%+v gave %v", c, err)
		}
	}
	if connector.RequestUUID("a", "bc") == connector.RequestUUID("ab", "c") {
		t.Error("two tenants share a uuid")
	}
}

func TestAutomatic(t *testing.T) {
	const risk, noLookup = "\n        accept_risk: edits are rare", "\n        lookup: null"
	for guarantee, want := range map[string]bool{
		"version": true, "server_rule": true, "content": false, "coarse": false, "none": false,
		"content" + risk: true, "coarse" + risk: true,
		"version" + noLookup: false, "server_rule" + noLookup: false, "version" + noLookup + risk: true,
	} {
		reserve := actions(t, inventory(t, "guarantee: version", "guarantee: "+guarantee))[0]
		if ok, why := reserve.Compensations[0].Automatic(); ok != want || !strings.HasSuffix(why, ".") {
			t.Errorf("%q gave %t, %q", guarantee, ok, why)
		}
		if reserve.VersionsRepeat != strings.HasPrefix(guarantee, "co") {
			t.Errorf("%q: VersionsRepeat is %t", guarantee, reserve.VersionsRepeat)
		}
	}
}

func TestADefaultDedupeWindowNeedsAKey(t *testing.T) {
	const key = "      headers: { Idempotency-Key: \"{{ request.id }}\" }\n"
	if window := actions(t, inventory(t, key, ""))[0].DedupeWindow; window != 0 {
		t.Errorf("a request with no key may be resent for %s", window)
	}
	if window := actions(t, inventory(t, key, "", "    scope:", "    dedupe_window: 2d\n    scope:"))[0].DedupeWindow; window != 48*time.Hour {
		t.Errorf("its own window became %s", window)
	}
}
