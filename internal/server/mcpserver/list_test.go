package mcpserver_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestToolsFollowGrants(t *testing.T) {
	w := start(t, guardtest.Options{Warehouse: true})
	expect := func(c *guardtest.Caller, want string) {
		t.Helper()
		if got, _ := list(c); got != want {
			t.Fatalf("got %s\nwant %s", got, want)
		}
	}
	const inventory = "inventory_reserve inventory_amend inventory_email inventory_notify "
	expect(w.Agent, inventory+"warehouse_reserve warehouse_amend warehouse_email warehouse_notify inventory_get_reservation warehouse_get_reservation get_task preview_undo undo_task undo_action complete_task start_saga")
	expect(w.Owner, "inventory_get_reservation warehouse_get_reservation get_task preview_undo undo_task undo_action complete_task")
	expect(w.Admin, "")
	expect(w.AsIn("other", "agent-1", "agents"), "")
	reserved := call(t, w.Agent, "inventory_reserve", reserveTwo)
	r := call(t, w.As("agent-2", "agents"), "inventory_reserve", reserveTwo)
	r.must(t, r.Error.Code == "not_found" && r.Object == "")

	w.Admin.PutGrant("agents", "group:agents", model.ReachOwn, "read act", "inventory")
	expect(w.Agent, inventory+"inventory_get_reservation get_task preview_undo complete_task start_saga")
	hidden, absent := rpc(w.Agent, "tools/call", `{"name":"warehouse_reserve"}`), rpc(w.Agent, "tools/call", `{"name":"warehouse_nothing"}`)
	if hidden.Error == nil || strings.Replace(hidden.Error.Message, "reserve", "nothing", 1) != absent.Error.Message {
		t.Errorf("a hidden tool gives %v, and one that does not exist %v", hidden.Error, absent.Error)
	}
	r = call(t, w.Agent, "undo_action", `{"action":%q,"reason":"Failed."}`, reserved.Action)
	r.must(t, r.Error.Code == "forbidden" && w.Owner.Handoff(r.Handoff).Kind == "denied")

	w.Admin.PutGrant("agents", "group:agents", model.ReachOwn, "read", "inventory")
	r = call(t, w.Agent, "inventory_reserve", `{"task":"T-2","input":{"qty":2}}`)
	r.must(t, r.Error.Code == "forbidden")
	guardtest.Read[model.Suspension](w.Admin.Do(http.MethodPut, "/v1/suspensions/agent-1", model.SuspensionRequest{Reason: "Misled."}), http.StatusOK)
	r = call(t, w.Agent, "inventory_reserve", reserveTwo)
	r.must(t, r.Error.Code == "suspended" && effects(t, w) == "reserve")
}

func TestToolsSayWhetherTheyCanBeUndone(t *testing.T) {
	w := start(t, guardtest.Options{Edits: []string{"guarantee: version\n        restores: true", "guarantee: coarse"}})
	_, tools := list(w.Agent)
	for name, want := range map[string]string{"inventory_reserve": "It can be undone with", "inventory_amend": "a person has to review", "inventory_notify": "It cannot be undone,"} {
		if tool := tools[name]; !strings.Contains(tool.Description, want) || *tool.Annotations.DestructiveHint != (name != "inventory_reserve") {
			t.Errorf("%s: %s %+v", name, tool.Description, tool.Annotations)
		}
	}
	if about := tools["inventory_reserve"].Description; strings.Contains(about, "adjust") {
		t.Errorf("an undo for owners is on offer: %s", about)
	}
	for name, tool := range tools {
		compile(t, tool.InputSchema)
		if tool.Annotations.ReadOnlyHint != (strings.Contains(name, "get_") || name == "preview_undo") {
			t.Errorf("%s: %+v", name, tool.Annotations)
		}
	}
}

func TestToolsNameTheUndosThatAnAgentMayChoose(t *testing.T) {
	w := start(t, guardtest.Options{Edits: []string{
		"        owner_only: true # only through a handoff's resolution\n", "",
		"        restores: true\n", "        input_schema: { type: object, required: [why] }\n",
	}})
	_, tools := list(w.Agent)
	if about := tools["inventory_reserve"].Description; !strings.Contains(about, "- cancel\n- adjust: Leave the quantity") || !strings.Contains(about, `"required":["qty"]`) {
		t.Error(about)
	}
	if about := tools["inventory_amend"].Description; !strings.Contains(about, "undo_task leaves it to a person") || !strings.Contains(about, `"required":["why"]`) {
		t.Error(about)
	}
}

func TestAnInputSchemaKeepsItsReferences(t *testing.T) {
	w := start(t, guardtest.Options{Edits: []string{"        text: { type: string }", "        text: { $ref: '#/$defs/text' }\n      $defs: { text: { type: string } }"}})
	_, tools := list(w.Agent)
	schema := compile(t, tools["inventory_notify"].InputSchema)
	for arguments, valid := range map[string]bool{`{"task":"T","input":{"text":"x"}}`: true, `{"task":"T","input":{"text":1}}`: false, `{"task":"T"}`: false} {
		if err := schema.Validate(json.RawMessage(arguments)); (err == nil) != valid {
			t.Errorf("%s: %v", arguments, err)
		}
	}
}

func renamed(system, action string) string {
	return strings.NewReplacer("system: inventory", "system: "+system, "  reserve:", "  "+action+":").Replace(string(inventory.Connector))
}

func TestNamesThatWouldCollideAreToldApart(t *testing.T) {
	long := strings.Repeat("x", 70)
	w := start(t, guardtest.Options{Connectors: []string{renamed("a_b", "c"), renamed("a", "b_c"), renamed("undo", "task"), renamed(long, "c")}})
	_, tools := list(w.Agent)
	if len(tools) != 5*5+6 || tools["a_b_c"].Name != "" || tools["undo_task"].Title != "Undo a task" {
		t.Fatalf("there are %d tools, and undo_task is %q", len(tools), tools["undo_task"].Title)
	}
	for name, tool := range tools {
		if len(name) > 64 {
			t.Errorf("%s is too long", name)
		}
		if strings.HasPrefix(tool.Description, "Reserve") {
			if got := w.Agent.Action(call(t, w.Agent, name, reserveTwo).Action).Type; got != tool.Title {
				t.Errorf("%s ran %s, not %s", name, got, tool.Title)
			}
		}
	}
}

func TestToolsFollowAReload(t *testing.T) {
	w := start(t, guardtest.Options{Connectors: []string{renamed("crm", "open")}})
	if err := os.WriteFile(filepath.Join(w.Dir, "connector-b.yaml"), []byte(renamed("crm", "create")), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := w.App.Reload(); err != nil {
		t.Fatal(err)
	}
	if _, tools := list(w.Agent); tools["crm_open"].Name != "" || tools["crm_create"].Name == "" {
		t.Error("the list is the old one")
	}
}
