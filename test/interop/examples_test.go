package interop_test

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"example.com/guard/internal/cli"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
)

// TestMain lets an MCP client start this binary as `guard mcp`.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "mcp" {
		os.Exit(cli.Run(context.Background(), os.Args[1:], &cli.Process{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Env: os.LookupEnv}))
	}
	pgtest.Main(m)
}

func start(t *testing.T, opts guardtest.Options) *guardtest.World {
	t.Helper()
	opts.Edits, opts.ConfigEdits = []string{"timeout: 1s", "timeout: 20s"}, []string{"lease: 4s", "lease: 60s"}
	return guardtest.Start(t, opts)
}

// run runs a program as the agent of the guard at url, and returns what it printed.
func run(t *testing.T, w *guardtest.World, url string, command []string, env ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Stderr, cmd.Env = t.Output(), append(append(os.Environ(), "GUARD_URL="+url, "GUARD_TOKEN="+w.Agent.Token), env...)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestTheGoExample(t *testing.T) {
	w := start(t, guardtest.Options{})
	out := run(t, w, w.URL, []string{"go", "run", "../../examples/go"})
	printed := regexp.MustCompile(`reserved (\S+)\ncompensated: `).FindStringSubmatch(out)
	if printed == nil {
		t.Fatalf("the example printed %s", out)
	}
	if r, err := w.Inventory.Reservation(t.Context(), printed[1]); err != nil || r.State != inventory.Cancelled {
		t.Errorf("the reservation is %+v, %v", r, err)
	}
}
