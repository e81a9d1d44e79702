// Package cli is the guard command line. Each command is a struct that kong fills and runs.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/remote"
	"example.com/guard/internal/platform/terminal"
	"example.com/guard/internal/platform/yamlfile"
)

// Process is what a command has of the outside world.
type Process struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Env            yamlfile.Env
	Version        string
}

type commands struct {
	Demo      demoCommands      `embed:""`
	Server    serverCommands    `embed:""`
	Connector connectorCommands `embed:""`
	Client    clientCommands    `embed:""`
	Console   consoleCommands   `embed:""`
	MCP       mcpCommands       `embed:""`
	Export    exportCommands    `embed:""`
	Erase     eraseCommands     `embed:""`
	Verify    verifyCommands    `embed:""`
}

// exitCode ends a command that has already said what there is to say.
type exitCode int //nolint:errname // It is a status, and never shown as an error.

//nolint:errname // As above.
const (
	exitFailed exitCode = 1
	exitUsage  exitCode = 2
	// exitUnfinished: the guard took the request, and some of the work is still running or needs a person.
	exitUnfinished exitCode = 3
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// Run runs one command and returns its exit code.
func Run(ctx context.Context, args []string, p *Process) int {
	if info, ok := debug.ReadBuildInfo(); ok && p.Version == "" {
		p.Version = info.Main.Version
	}
	switch {
	case len(args) == 0:
		args = []string{"--help"}
	case args[0] == "help":
		args = slices.Concat(args[1:], []string{"--help"})
	case args[0] == "--version":
		args = []string{"version"}
	}
	helped := false
	parser := kong.Must(&commands{},
		kong.Name("guard"), kong.Description("Take back an AI agent's writes without destroying anyone else's work."),
		kong.Writers(p.Stdout, p.Stderr), kong.Exit(func(int) { helped = true }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}), kong.Help(printHelp),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(p), kong.Resolvers(kong.ResolverFunc(p.flagFromEnv)))
	command, err := parser.Parse(args)
	if helped {
		return 0
	}
	if err != nil {
		terminal.New(p.Stderr, p.Env).Say("guard: %s\nRun `%s --help` for usage.", err, commandOf(err))
		return int(exitUsage)
	}
	if err = command.Run(); err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	p.report(err, command)
	return int(exitFailed)
}

// printHelp drops hidden subcommands first. kong would still print "<command>" and an empty list for them.
func printHelp(options kong.HelpOptions, command *kong.Context) error {
	if node := command.Selected(); node != nil {
		node.Children = slices.DeleteFunc(node.Children, func(child *kong.Node) bool { return child.Hidden })
	}
	return kong.DefaultHelpPrinter(options, command)
}

// flagFromEnv gives a flag that is not on the command line the value of its variable.
func (p *Process) flagFromEnv(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
	for _, name := range flag.Envs {
		if value, _ := p.Env(name); value != "" {
			return value, nil
		}
	}
	return nil, nil
}

// commandOf names the command that a usage error is about, as far as it was understood.
func commandOf(err error) string {
	words := []string{"guard"}
	if parse, ok := errors.AsType[*kong.ParseError](err); ok && parse.Context != nil {
		for _, step := range parse.Context.Path {
			if step.Command != nil {
				words = append(words, step.Command.Name)
			}
		}
	}
	return strings.Join(words, " ")
}

// report says why a command failed. Under --json a refusal also goes to standard output, as the API's problem.
func (p *Process) report(err error, command *kong.Context) {
	screen := terminal.New(p.Stderr, p.Env)
	screen.Print("guard: ")
	refused, ok := errors.AsType[*remote.ProblemError](err)
	if !ok {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			screen.Say("%s", line)
		}
		return
	}
	screen.Say("%s %s", refused.Detail, terminal.Dim(terminal.Format("(%s %s)", refused.Status, refused.Code)))
	facts := new(terminal.Table)
	facts.Fact("Remedy", refused.Remedy)
	facts.Fact("Field", refused.Field)
	facts.Fact("Intent", refused.Intent)
	facts.Fact("Handoff", refused.Handoff)
	screen.Table("  ", facts)
	if slices.ContainsFunc(command.Flags(), func(f *kong.Flag) bool { return f.Name == "json" && command.FlagValue(f) == true }) {
		terminal.New(p.Stdout, p.Env).JSON(refused.Problem, jsonIndent)
	}
}

// configFlag is the flag of every command that reads guard.yaml.
type configFlag struct {
	Config string `short:"c" default:"guard.yaml" env:"GUARD_CONFIG" placeholder:"FILE" help:"The configuration file (default ${default})."`
}

func (f configFlag) load(p *Process) (*config.Config, error) { return config.Load(f.Config, p.Env) }

// dataDirFlag is the flag of every command that may open the embedded database.
type dataDirFlag struct {
	DataDir string `default:"guard-data" env:"GUARD_DATA_DIR" placeholder:"DIR" help:"Where the embedded PostgreSQL lives when there is no database_url (default ${default})."`
}
