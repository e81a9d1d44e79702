package demo

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"strings"
	"testing"

	"example.com/guard/internal/platform/terminal"
)

// With this connector the guard's answer is `succeeded`, yet the reservation stands.
func TestWrongEndingFailsTheDemo(t *testing.T) {
	scenarios["broken"] = func(ctx context.Context, r *runner) (script, error) {
		p, err := setUpUndo(ctx, r)
		if err != nil {
			return p, err
		}
		connector, err := os.ReadFile(r.path("inventory.yaml"))
		if err != nil {
			return p, err
		}
		return p, r.write("inventory.yaml", bytes.Replace(connector, []byte("action: cancel,"), []byte("action: amend, qty: 2,"), 1))
	}
	var said strings.Builder
	err := Run(t.Context(), Options{Scenario: "broken", Exit: true, Listen: freePort, Screen: terminal.New(&said, os.LookupEnv), Log: slog.Default()})
	if err == nil || !strings.Contains(err.Error(), `"A clean undo" did not end as it should: the log of RES-71 is reserve, amend`) {
		t.Fatalf("got %v after:\n%s", err, &said)
	}
	if !strings.Contains(said.String(), "RES-71 is reserved") {
		t.Errorf("it did not print what the inventory holds:\n%s", &said)
	}
}
