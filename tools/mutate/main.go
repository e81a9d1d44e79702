// Command mutate shows that the simulation's checkers can fail. It breaks one safeguard of the real rules at a time,
// and requires the simulation to name the promise that was lost. It is run from the module's root.
// Arguments narrow it to the mutations whose name has one of them.
//
// All the mutations go into one build, in copies that only the compiler sees. Each is switched on by an environment
// variable, so another mutation costs a run and no build.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	simulationDir = "test/simulation"
	// maxSchedules is how many schedules may pass before a mutation counts as missed.
	maxSchedules = "20000"
)

// firstSeeds save time on the mutations that few schedules catch, by starting just before one that does.
var firstSeeds = map[string]string{"a stale lookup confirms an undo": "12500", "an incomplete undo continues a chain": "4900"}

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, only []string) error {
	dir, err := os.MkdirTemp("", "mutations")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary, err := build(ctx, dir)
	if err != nil {
		return err
	}
	if out, err := simulate(ctx, binary, ""); err != nil {
		return fmt.Errorf("the simulation fails with every mutation off:\n%s", out)
	}
	var missed error
	for i, m := range mutations {
		if len(only) > 0 && !slices.ContainsFunc(only, func(word string) bool { return strings.Contains(m.name, word) }) {
			continue
		}
		// The test is meant to fail; what counts is what it says.
		out, _ := simulate(ctx, binary, strconv.Itoa(i), "-until", string(m.breaks), "-schedules", maxSchedules, "-first", cmp.Or(firstSeeds[m.name], "1"))
		caught := regexp.MustCompile(string(m.breaks) + ` broken in \d+ of \d+ schedules`).Find(out)
		if caught == nil {
			caught, missed = []byte("MISSED"), errors.Join(missed, fmt.Errorf("%s: %s was not reported:\n%.2000s", m.name, m.breaks, out))
		}
		fmt.Printf("%-52s %s\n", m.name, caught)
	}
	return missed
}

func simulate(ctx context.Context, binary, mutation string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, binary, append([]string{"-test.run", "^TestSchedules$"}, args...)...)
	cmd.Dir, cmd.Env = simulationDir, append(os.Environ(), switchVariable+"="+mutation)
	return cmd.CombinedOutput()
}
