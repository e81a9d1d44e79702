//go:build external

package cli_test

import (
	"strings"
	"testing"
)

// The commands to paste need curl.
func TestExternalDemoCommandsWorkAsPasted(t *testing.T) {
	for _, story := range []string{"undo", "order"} {
		t.Run(story, func(t *testing.T) {
			t.Parallel()
			demo := start(t, nil, "demo", "--story", story, freePort)
			said := demo.waitForOutput("Ctrl-C")
			task := find(t, `guard task undo (\S+)`, said)
			if output := paste(t, said, "MCP is"); !strings.Contains(output, "Task "+task+" is compensated") {
				t.Errorf("the pasted commands said:\n%s", output)
			}
			demo.stop().exits(0)
		})
	}
}
