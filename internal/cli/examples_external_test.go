//go:build external

package cli_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// asDemoAgent starts a demo, and returns a function that runs a command at the repository's root as its agent.
func asDemoAgent(t *testing.T, story string) func(command string) (string, error) {
	t.Helper()
	demo := start(t, nil, "demo", "--story", story, freePort)
	load := find(t, `\n +(\. .*env\.sh.*)`, demo.waitForOutput("Ctrl-C"))
	return func(command string) (string, error) {
		shell := exec.CommandContext(t.Context(), "/bin/sh", "-ec", load+"\nexport GUARD_TOKEN=$AGENT_TOKEN PATH=$PWD/.cache/agents-node/bin:$PATH\n"+command)
		shell.Dir = "../.."
		out, err := shell.CombinedOutput()
		return string(out), err
	}
}

// checkStrict converts every tool, as it is listed with and without a task from the host.
func checkStrict(t *testing.T, shell func(string) (string, error), tool string) {
	t.Helper()
	for _, task := range []string{"", "T-strict"} {
		if out, err := shell("GUARD_TASK=" + task + " node examples/typescript/test/strict.ts"); err != nil || !strings.Contains(out, tool) || !strings.Contains(out, "start_saga") {
			t.Errorf("with task %q: %v\n%s", task, err, out)
		}
	}
}

func TestExternalExamplesRunAgainstTheDemoAsWritten(t *testing.T) {
	t.Parallel()
	readme, err := os.ReadFile("../../examples/README.md")
	if err != nil {
		t.Fatal(err)
	}
	commands := regexp.MustCompile("(?m)^\\| \\[.* \\| `(.* \\S*examples/.*)` \\|$").FindAllSubmatch(readme, -1)
	if len(commands) != 5 {
		t.Fatalf("the README has the commands %q", commands)
	}
	shell := asDemoAgent(t, "undo")
	for _, command := range commands {
		if out, err := shell(string(command[1])); err != nil || !regexp.MustCompile(`reserved RES-.*\n(T-\S+ is completed|compensated: )`).MatchString(out) {
			t.Errorf("%s: %v\n%s", command[1], err, out)
		}
	}
	checkStrict(t, shell, "inventory_email")
}

func TestExternalTheOrderDemosToolsAreStrict(t *testing.T) {
	t.Parallel()
	checkStrict(t, asDemoAgent(t, "order"), "delivery_schedule")
}
