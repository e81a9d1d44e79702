// Package demo implements `guard demo`. [Run] starts PostgreSQL, sample business systems and a guard on this machine,
// and runs a scenario against them over HTTP. It prints their real answers, and an unexpected result is an error, so
// the demo is also an end-to-end test.
package demo

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"example.com/guard/internal/platform/terminal"
)

// Scenario names a sequence of examples. The --story flag selects it.
type Scenario string

// The scenarios.
const (
	Undo  Scenario = "undo"
	Order Scenario = "order"
)

// Options say what to run, and where.
type Options struct {
	Scenario Scenario
	// Exit ends the demo after its last example. Otherwise it stays up until its context ends.
	Exit bool
	// DataDir is empty for a temporary one.
	DataDir string
	// Listen is empty for the guard's default address, or a free port if that is taken.
	Listen  string
	Version string
	Screen  *terminal.Screen
	Log     *slog.Logger
}

// script is a scenario whose business systems are running.
type script struct {
	// intro says what is running.
	intro    terminal.Text
	examples []example
	// next are commands to try afterwards. They are made last, so they may name what the examples made.
	next func() []suggestion
}

type example struct {
	title terminal.Text
	run   func(context.Context) error
}

var scenarios = map[Scenario]func(context.Context, *runner) (script, error){Undo: setUpUndo, Order: setUpOrder}

// Run runs a scenario. When it returns, all that it started has ended.
func Run(ctx context.Context, opts Options) error {
	r := &runner{Options: opts}
	defer r.close()
	err := r.run(ctx)
	if err != nil && ctx.Err() != nil {
		return errors.New("the demo was interrupted")
	}
	return err
}

func (r *runner) run(ctx context.Context) error {
	r.Screen.Status("Starting PostgreSQL...")
	p, err := r.open(ctx, scenarios[r.Scenario])
	if r.Screen.Status(""); err != nil {
		return err
	}
	r.Screen.Say("%s takes back an AI agent's writes without destroying anyone else's work.", terminal.Bold("Guard"))
	r.Screen.Say("%s", terminal.Dim(p.intro))
	for i, example := range p.examples {
		r.Screen.Say("\n%s", terminal.Bold(terminal.Format("%s. %s", i+1, example.title)))
		if err := runExample(ctx, example); err != nil {
			return err
		}
	}
	if r.Exit {
		r.Screen.Say("\nAll ended as it should.")
		return r.Screen.Err()
	}
	if err := r.printSuggestions(ctx, p.next()); err != nil {
		return err
	}
	<-ctx.Done()
	r.Screen.Say("\nStopping.")
	return nil
}

func runExample(ctx context.Context, example example) error {
	ctx, cancel := context.WithTimeout(ctx, exampleTimeout)
	defer cancel()
	if err := example.run(ctx); err != nil {
		return fmt.Errorf("%q did not end as it should: %w", example.title, err)
	}
	return nil
}
