package cli

import (
	"slices"

	"example.com/guard/internal/connector/templates"
	"example.com/guard/internal/platform/terminal"
)

type connectorCommands struct {
	Init  initCommand  `cmd:"" help:"Write a configuration and a connector to start from. It never replaces a file."`
	Check checkCommand `cmd:"" help:"Validate the configuration, connectors and sagas offline, and say which undos are automatic."`
	Probe probeCommand `cmd:"" help:"Test on scratch records whether a system keeps the guarantees that its connector declares."`
}

type initCommand struct {
	Template string `arg:"" default:"rest" help:"The system to start from (default ${default}, for any JSON API)."`
	Dir      string `default:"." placeholder:"DIR" help:"Where to write (default: here)."`
}

func (*initCommand) Help() string {
	return "Templates: " + string(terminal.Join(templates.Names())) + "."
}

func (c *initCommand) Run(p *Process) error {
	text, err := templates.Connector(c.Template)
	if err != nil {
		return err
	}
	written, err := templates.Write(c.Dir, c.Template)
	screen := terminal.New(p.Stdout, p.Env)
	if len(written) > 0 {
		screen.Say("Wrote %s.", terminal.Join(written))
	}
	if err != nil {
		return err
	}
	if !slices.Contains(written, templates.ConfigFile) {
		screen.Say("%s was there already and is unchanged. Add %s to its `connectors`.", templates.ConfigFile, written[0])
	}
	screen.Say("\nThe comments in %s explain its variables:\n  %s\n\nSet them, and then:", written[0], terminal.Join(templates.Variables(text)))
	if c.Dir != "." {
		screen.Say("  %s", terminal.Command("cd "+terminal.Word(c.Dir)))
	}
	for _, command := range []string{"guard check", templates.ProbeCommand(text), "guard serve"} {
		screen.Say("  %s", terminal.Command(command))
	}
	return screen.Err()
}
