package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const switchVariable = "GUARD_MUTATION"

// switchSource is added to each package that has a mutation.
const switchSource = `package %s

import "os"

var mutation = os.Getenv(%q)

func choose[T any](mutated bool, broken, sound T) T {
	if mutated {
		return broken
	}
	return sound
}
`

// build compiles the simulation with every mutation in it, and returns the binary.
func build(ctx context.Context, dir string) (string, error) {
	sources, err := patchedSources()
	if err != nil {
		return "", err
	}
	replace := map[string]string{}
	for file, source := range sources {
		replace[file] = filepath.Join(dir, strings.ReplaceAll(file, "/", "-"))
		if err := os.WriteFile(replace[file], []byte(source), 0o600); err != nil {
			return "", err
		}
	}
	description, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", err
	}
	overlay, binary := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "simulation.test")
	if err := os.WriteFile(overlay, description, 0o600); err != nil {
		return "", err
	}
	if out, err := exec.CommandContext(ctx, "go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", binary, "./"+simulationDir).CombinedOutput(); err != nil {
		return "", fmt.Errorf("the mutations do not compile: %w\n%s", err, out)
	}
	return binary, nil
}

// patchedSources returns the text of each file that the mutations change or add.
func patchedSources() (map[string]string, error) {
	sources := map[string]string{}
	for i, m := range mutations {
		if sources[m.file] == "" {
			source, err := os.ReadFile(m.file)
			if err != nil {
				return nil, err
			}
			pkg := filepath.Dir(m.file)
			sources[m.file], sources[filepath.Join(pkg, "mutation.go")] = string(source), fmt.Sprintf(switchSource, filepath.Base(pkg), switchVariable)
		}
		if n := strings.Count(sources[m.file], m.sound); n != 1 {
			return nil, fmt.Errorf("%s: the patch no longer applies: %s has %q %d times", m.name, m.file, m.sound, n)
		}
		patch := strings.NewReplacer("$ON", fmt.Sprintf(`(mutation == "%d")`, i), "$SOUND", m.sound).Replace(m.patch)
		sources[m.file] = strings.Replace(sources[m.file], m.sound, patch, 1)
	}
	return sources, nil
}
