package cli_test

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/guard/internal/connector/probe"
	"example.com/guard/internal/connector/templates"
	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/server"
	"example.com/guard/internal/testkit/pgtest"
)

func saved(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestInitGivesFilesThatCheckAndAProbeCommandThatFits(t *testing.T) {
	t.Parallel()
	for _, name := range templates.Names() {
		dir := filepath.Join(t.TempDir(), "new")
		said := run(t, nil, "init", name, "--dir", dir).exits(0, name+".yaml", "schemas/connector.schema.json").stdout
		run(t, nil, "check", "-c", filepath.Join(dir, "guard.yaml")).exits(0, "is valid", "Not set, so their defaults apply")
		if strings.HasPrefix(name, "mcp-") {
			run(t, nil, "probe", filepath.Join(dir, name+".yaml"), "--action", "any").exits(1, "is an MCP server")
			continue
		}

		command, input, _ := strings.Cut(templates.ProbeCommand(said), " --input ")
		words := strings.Fields(command)
		run(t, nil, "probe", filepath.Join(dir, words[2]), words[3], words[4], "--input", strings.Trim(input, "'")).exits(2, ".invalid", "add --yes")
	}
}

func TestCheckPrintsWhatEntitiesStandFor(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run(t, nil, "init", "--dir", dir).exits(0)
	config := filepath.Join(dir, "guard.yaml")

	long := run(t, variables{"CRM_TOKEN": "a-secret-token"}, "check", "-c", config, "--expand").exits(0, "update_order:", "restores: true").stdout

	if strings.Contains(long, "a-secret-token") || strings.Contains(long, "$(") {
		t.Errorf("it shows a secret or a placeholder:\n%s", long)
	}
	run(t, nil, "check", "-c", config, "--expand", "--json").exits(2, "--expand")
}

func TestInitGivesAGuardThatRuns(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run(t, nil, "init", "--dir", dir).exits(0, "rest.yaml")
	path, env := filepath.Join(dir, "guard.yaml"), variables{"GUARD_LISTEN": "127.0.0.1:0", "GUARD_DATABASE_URL": pgtest.URL(t)}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the file with the secret is %v, %v", info, err)
	}
	cfg, err := config.Load(path, env.lookup)
	if err != nil {
		t.Fatal(err)
	}
	guard, err := server.Start(t.Context(), server.Options{Config: cfg, Env: env.lookup, Log: server.NewLogger(t.Output(), cfg.Log)})
	if err != nil {
		t.Fatal(err)
	}
	defer guard.Stop()
	token := run(t, env, "token", "-c", path, "--sub", "admin", "--tenant", "acme", "--groups", "guard-admins").exits(0).stdout
	run(t, variables{"GUARD_URL": guard.URL(), "GUARD_TOKEN": strings.TrimSpace(token)}, "grant", "list").exits(0)
}

func TestInitReplacesNothing(t *testing.T) {
	dir := t.TempDir()
	mine := saved(t, dir, "guard.yaml", "mine")
	run(t, nil, "init", "caldav", "--dir", dir).exits(0, "Add caldav.yaml to its `connectors`")
	edited := saved(t, dir, "caldav.yaml", "mine")
	run(t, nil, "init", "caldav", "--dir", dir).exits(1, "caldav.yaml exists")
	for _, path := range []string{mine, edited} {
		if text, _ := os.ReadFile(path); string(text) != "mine" {
			t.Errorf("%s now holds %q", path, text)
		}
	}
	run(t, nil, "init", "salesfroce", "--dir", dir).exits(1, `did you mean "salesforce"`)
}

func TestCheckSaysWhichUndosAreAutomatic(t *testing.T) {
	dir, env := t.TempDir(), variables{"GUARD_JWT_SECRET": "secret", "INVENTORY_URL": "https://inventory.invalid", "INVENTORY_TOKEN": "token"}
	path := saved(t, dir, "guard.yaml", string(inventory.Config)+"sagas: [pair.yaml]\n")
	saved(t, dir, "pair.yaml", string(inventory.Saga))
	check := func(edits ...string) outcome {
		saved(t, dir, "inventory.yaml", strings.NewReplacer(edits...).Replace(string(inventory.Connector)))
		return run(t, env, "check", "-c", path)
	}
	check().exits(0, "inventory.reserve cancel version automatic", "inventory.reserve adjust version manual Only an owner",
		"inventory.notify - - manual", "Saga reserve-pair: every step")
	check("guarantee: version", "guarantee: coarse").exits(0, "cancel coarse manual The version is a timestamp", "needs a person: first, second")
	check("guarantee: version", "guarantee: versions").exits(1, "inventory.yaml:", `did you mean "version"`)

	check("      cancel:\n", "      cancel:\n        owner_only: true\n")
	type action struct {
		Automatic bool
		Why       string
	}
	got := decoded[struct{ Actions []action }](run(t, env, "check", "-c", path, "--json").exits(0)).Actions
	if got[0].Automatic || !strings.Contains(got[0].Why, "Only an owner") || !got[1].Automatic {
		t.Errorf("got %+v", got)
	}
}

func TestProbe(t *testing.T) {
	t.Parallel()
	system, err := inventory.New(t.Context(), inventory.Options{DatabaseURL: pgtest.URL(t), Schema: "inventory", Token: "the-right-token"})
	if err != nil {
		t.Fatal(err)
	}
	defer system.Close()
	server := httptest.NewServer(system)
	defer server.Close()
	env := variables{"INVENTORY_URL": server.URL, "INVENTORY_TOKEN": "the-right-token"}
	path := saved(t, t.TempDir(), "inventory.yaml", strings.Replace(string(inventory.Connector), "timeout: 1s", "timeout: 1m", 1))
	args := []string{"probe", path, "--action", "reserve", "--input", `{"qty":2}`, "--rounds", "1", "--racers", "4"}

	run(t, env, args...).exits(2, "Nothing was sent")
	if n := system.Count(faults.Match{}); n != 0 {
		t.Fatalf("%d requests were sent without --yes", n)
	}
	run(t, env, append(args, "--yes")...).exits(0, "reserve/cancel version version met", "amend/restore race passed",
		"reserve repeated key passed", "reserve/adjust right version not run", "left behind", "undone")

	env["INVENTORY_TOKEN"] = "a-wrong-token"
	if report := decoded[probe.Report](run(t, env, append(args, "--yes", "--json")...).exits(1)); report.Met || report.Verdicts[0].Conclusion != probe.Unproven {
		t.Errorf("got %+v", report)
	}
}
