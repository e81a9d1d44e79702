package records

import (
	"bytes"
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"example.com/guard/internal/cli"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// check runs `guard check` on a world's files, and reports whether it found them valid.
func check(t *testing.T, w *guardtest.World, flags ...string) (output string, valid bool) {
	var out bytes.Buffer
	args := append([]string{"check", "--config", filepath.Join(w.Dir, "guard.yaml")}, flags...)
	code := cli.Run(t.Context(), args, &cli.Process{Stdout: &out, Stderr: &out, Env: w.Lookup})
	// The folder is named after the test, so it could mention anything.
	return strings.ReplaceAll(out.String(), w.Dir, ""), code == 0
}

func (w *world) checkSaysAutomatic(actionType string) bool {
	w.t.Helper()
	var report struct {
		Actions []struct {
			Type      string
			Automatic bool
		}
	}
	output, _ := check(w.t, w.World, "--json")
	must(w.t, json.Unmarshal([]byte(output), &report))
	for _, action := range report.Actions {
		if action.Type == actionType {
			return action.Automatic
		}
	}
	w.t.Fatalf("guard check does not list %s", actionType)
	return false
}

func (w *world) toolSaysAutomatic(actionType string) bool {
	w.t.Helper()
	type listing struct {
		Result struct {
			Tools []struct{ Title, Description string }
		}
	}
	r := w.Agent.Do(http.MethodPost, "/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, "Accept", "application/json, text/event-stream")
	for _, tool := range guardtest.Read[listing](r, http.StatusOK).Result.Tools {
		if tool.Title == actionType {
			return strings.Contains(tool.Description, "It can be undone with")
		}
	}
	w.t.Fatalf("there is no tool for %s", actionType)
	return false
}

func TestCheckAndTheToolSayWhatTheEngineDoes(t *testing.T) {
	type claim struct {
		setup
		automatic bool
	}
	serverRule := keys{restore + "guarantee": "server_rule", restore + "request.headers.If-Match": ""}
	each(t, map[string]claim{
		"a version": {setup{}, true},
		"earlier values of an unconditional update": {setup{traits{}, []keys{serverRule, {update + "request.headers.If-Match": ""}}}, false},
		"restore after an unconditional update":     {setup{traits{}, []keys{serverRule, sendsRestore, {update + "request.headers.If-Match": ""}}}, false},
		"no version in the answer":                  {setup{traits{answers: withNothing}, []keys{{update + "result": "{object: object}"}}}, false},
		"read_back":                                 {silent, true},
		"tolerate":                                  {setup{traits{}, []keys{tolerates("others")}}, true},
		"no guarantee":                              {setup{traits{versions: unversioned}, []keys{unconditional}}, false},
		"a timestamp and no accepted risk":          {setup{traits{versions: coarse}, []keys{{restore + "guarantee": "coarse"}}}, false},
	}, func(t *testing.T, c claim) {
		w := c.start(t)
		w.crm.add(rec, `{"a":1}`)
		w.update("set", `{"a":2}`)
		previewed := w.preview(task)[0].Outcome

		w.undo(task)

		got := map[string]bool{
			"the record": w.crm.has(rec, `{"a":1}`), "the preview": previewed == model.OutlookUndo,
			"guard check": w.checkSaysAutomatic("crm.update"), "the tool": w.toolSaysAutomatic("crm.update"),
		}
		for source, automatic := range got {
			equal(t, "automatic, by "+source, automatic, c.automatic)
		}
	})
}

func TestCheckShowsWhatIsTolerated(t *testing.T) {
	w := start(t, traits{}, tolerates("[last_viewed]"))

	output, _ := check(t, w.World)

	mentions(t, output, "last_viewed")
}

func TestUnsafeRulesDoNotLoad(t *testing.T) {
	type mistake struct {
		connector keys
		mention   string
	}
	each(t, map[string]mistake{
		"a create is read back at no accepted risk": {readsBackCreate, "accept_risk"},
		"the action's own field is tolerated":       {tolerates("[a]"), "tolerate"},
		"others are tolerated by a create's undo":   {keys{remove + "tolerate": "{fields: others, why: Harmless.}"}, "tolerate"},
		"fields are tolerated for no reason":        {keys{restore + "tolerate": "{fields: [score]}"}, "why"},
	}, func(t *testing.T, c mistake) {
		t.Parallel()
		w := guardtest.Prepare(t, guardtest.Options{
			NoInventory: true, DatabaseURL: "postgres://unused.invalid/guard",
			Connectors: []string{crmConnector(t, c.connector)}, Env: map[string]string{"GUARD_TENANT": "acme", "SYSTEM_URL": "http://unused.invalid"},
		})

		output, valid := check(t, w)

		equal(t, "valid", valid, false)
		mentions(t, output, c.mention)
	})
}
