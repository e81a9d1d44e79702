// Command mutate shows that the simulation's checkers can fail. It breaks one safeguard of the real rules at a time,
// in a copy that only the compiler sees, and requires the simulation to name the promise that was lost.
// It is run from the module's root.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

func main() {
	failed := false
	for _, m := range mutations {
		caught, err := m.try(context.Background())
		if err != nil {
			failed, caught = true, "FAILED: "+err.Error()
		}
		fmt.Printf("%-38s %s\n", m.name, caught)
	}
	if failed {
		os.Exit(1)
	}
}

// try returns the simulation's line about the expected promise.
func (m mutation) try(ctx context.Context) (string, error) {
	dir, err := os.MkdirTemp("", "mutation")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	overlay, err := m.overlay(dir)
	if err != nil {
		return "", err
	}
	// The test is meant to fail; what counts is what it says.
	out, err := exec.CommandContext(ctx, "go", "test", "-vet=off", "-overlay", overlay, "-run", "^TestSchedules$", "./test/simulation", "-schedules", "1000").CombinedOutput()
	if err == nil {
		return "", errors.New("no checker noticed")
	}
	caught := regexp.MustCompile(string(m.breaks) + ` broken in \d+ of \d+ schedules`).Find(out)
	if caught == nil {
		return "", fmt.Errorf("%s was not reported:\n%s", m.breaks, out)
	}
	return string(caught), nil
}

// overlay writes the patched file, and the description of it that `go test -overlay` takes.
func (m mutation) overlay(dir string) (string, error) {
	source, err := os.ReadFile(m.file)
	if err != nil {
		return "", err
	}
	if n := strings.Count(string(source), m.sound); n != 1 {
		return "", fmt.Errorf("the patch no longer applies: %s has %q %d times", m.file, m.sound, n)
	}
	patched, overlay := filepath.Join(dir, "patched.go"), filepath.Join(dir, "overlay.json")
	description, err := json.Marshal(map[string]map[string]string{"Replace": {m.file: patched}})
	return overlay, errors.Join(err,
		os.WriteFile(patched, []byte(strings.Replace(string(source), m.sound, m.broken, 1)), 0o600),
		os.WriteFile(overlay, description, 0o600))
}
