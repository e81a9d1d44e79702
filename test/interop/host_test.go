package interop_test

import (
	"bytes"
	"maps"
	"strings"
	"testing"

	"example.com/guard/internal/cli"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestTheFlagsOfGuardMCPSpeakForTheHost(t *testing.T) {
	w := start(t, guardtest.Options{})
	const calls = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"inventory_reserve","arguments":{"input":{"qty":2}}}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"inventory_notify","arguments":{"input":{"text":"Hello"}}}}
`
	bridge := func(flags ...string) (status int, printed string) {
		var out bytes.Buffer
		process := &cli.Process{Stdin: strings.NewReader(calls), Stdout: &out, Stderr: &out, Env: func(string) (string, bool) { return "", false }}
		return cli.Run(t.Context(), append([]string{"mcp", "--url", w.URL, "--token", w.Agent.Token}, flags...), process), out.String()
	}
	if status, printed := bridge("--task", ""); status == 0 || !strings.Contains(printed, "--task is empty") {
		t.Errorf("an empty task gave %d: %s", status, printed)
	}
	status, printed := bridge("--task", "T-1", "--tools", "*_reserve,get_task", "--metadata", "link=https://chat.example/?a=1;b", "--metadata", "title=Tromsø", "--on-behalf-of", "Åse")
	items := w.Agent.Task("T-1").Items
	if status != 0 || len(items) != 1 {
		t.Fatalf("it made %d writes, and ended with %d: %s", len(items), status, printed)
	}
	if a := w.Agent.Action(items[0].Action); a.OnBehalfOf != "Åse" || !maps.Equal(a.Metadata, model.Metadata{"link": "https://chat.example/?a=1;b", "title": "Tromsø"}) {
		t.Errorf("the action has %v for %q", a.Metadata, a.OnBehalfOf)
	}
}
