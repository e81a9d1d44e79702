package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"testing"

	"example.com/guard/internal/cli"
	"example.com/guard/internal/demo/shop"
	"example.com/guard/internal/testkit/mcptest"
	"example.com/guard/internal/testkit/pgtest"
)

func TestMain(m *testing.M) {
	mcptest.Child()
	// The demo runs this binary as guard: through a link in its commands to paste, and directly as its child.
	if filepath.Base(os.Args[0]) == "guard" || shop.IsChild(os.Args[1:]) {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		code := cli.Run(ctx, os.Args[1:], &cli.Process{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Env: os.LookupEnv})
		stop()
		os.Exit(code)
	}
	pgtest.Main(m)
}

// variables are a command's whole environment.
type variables map[string]string

func (v variables) lookup(name string) (string, bool) {
	value, ok := v[name]
	return value, ok
}

// outcome is what a command left behind.
type outcome struct {
	t              *testing.T
	args           []string
	code           int
	stdout, stderr string
}

// run runs a command to its end, with no terminal.
func run(t *testing.T, env variables, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	code := cli.Run(t.Context(), args, &cli.Process{Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr, Env: env.lookup, Version: "v1.2.3"})
	return outcome{t, args, code, stdout.String(), stderr.String()}
}

// exits checks the exit code, and that the output holds each text. A run of white space counts as one space.
func (o outcome) exits(code int, texts ...string) outcome {
	o.t.Helper()
	if o.code != code {
		o.t.Fatalf("guard %q exited with %d, want %d:\n%s%s", o.args, o.code, code, o.stdout, o.stderr)
	}
	for _, text := range texts {
		if !strings.Contains(strings.Join(strings.Fields(o.stdout+o.stderr), " "), text) {
			o.t.Fatalf("guard %q did not say %q:\n%s%s", o.args, text, o.stdout, o.stderr)
		}
	}
	return o
}

// decoded reads the output of a command that was given --json.
func decoded[T any](o outcome) (value T) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &value); err != nil {
		o.t.Fatalf("guard %q: %v:\n%s", o.args, err, o.stdout)
	}
	return value
}
