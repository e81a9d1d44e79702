package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"example.com/guard/internal/connector/draft"
	"example.com/guard/internal/connector/templates"
	"example.com/guard/internal/platform/terminal"
)

type connectorCommands struct {
	Init  initCommand  `cmd:"" help:"Write a configuration and a connector to start from. It never replaces a file."`
	Check checkCommand `cmd:"" help:"Validate the configuration, connectors and sagas offline, and say which undos are automatic."`
	Probe probeCommand `cmd:"" help:"Test on scratch records whether a system keeps the guarantees that its connector declares."`
}

type initCommand struct {
	Template string   `arg:"" optional:"" help:"The system to start from (default rest, for any JSON API; with --from, none)."`
	From     *string  `placeholder:"FILE" help:"Draft the entities from this OData $$metadata or OpenAPI file."`
	Entities []string `placeholder:"NAME" help:"With --from, the entities to draft (default: all)."`
	Dir      string   `default:"." placeholder:"DIR" help:"Where to write (default: here)."`
	mcpSource
}

func (*initCommand) Help() string {
	return "Templates: " + string(terminal.Join(templates.Names())) + "."
}

func (c *initCommand) Validate() error {
	switch {
	case c.From == nil && c.Entities != nil:
		return errors.New("--entities chooses from a file; name that with --from")
	case c.FromMCP != nil && (c.From != nil || c.Template != ""):
		return errors.New("--from-mcp takes neither a template nor --from; put a command and its arguments in one pair of quotes")
	case c.FromMCP == nil && (c.System != "" || c.PassEnv != nil || c.BearerEnv != ""):
		return errors.New("--system, --pass-env and --bearer-env go with --from-mcp")
	}
	return nil
}

func (c *initCommand) Run(ctx context.Context, p *Process) error {
	screen := terminal.New(p.Stdout, p.Env)
	if c.FromMCP != nil {
		d, err := c.draft(ctx, p, c.Dir)
		if err == nil {
			err = c.write(screen, d.File)
		}
		if err != nil {
			return err
		}
		showMCPDraft(screen, d)
		return c.showNext(screen, "")
	}
	d, err := c.connector()
	if err == nil {
		err = c.write(screen, d.Files...)
	}
	if err != nil {
		return err
	}
	if c.From != nil {
		showDraft(screen, d)
	}
	var text strings.Builder
	for _, file := range d.Files {
		text.WriteString(file.Text)
	}
	screen.Say("\nThe comments in %s explain its variables:\n  %s\n\nSet them, and then:", d.Files[0].Name, terminal.Join(templates.Variables(text.String())))
	return c.showNext(screen, templates.ProbeCommand(d.Files[0].Text))
}

func (c *initCommand) write(screen *terminal.Screen, files ...templates.File) error {
	written, err := templates.Write(c.Dir, files...)
	if err != nil {
		return err
	}
	if included := len(files) - 1; included > 0 {
		written = slices.Replace(written, 1, 1+included, fmt.Sprintf("the %d files that it includes", included))
	}
	screen.Say("Wrote %s.", terminal.Join(written))
	if !slices.Contains(written, templates.ConfigFile) {
		screen.Say("%s was there already and is unchanged. Add %s to its `connectors`.", templates.ConfigFile, files[0].Name)
	}
	return nil
}

func (c *initCommand) showNext(screen *terminal.Screen, probe string) error {
	if c.Dir != "." {
		screen.Say("  %s", terminal.Command("cd "+terminal.Word(c.Dir)))
	}
	for _, command := range []string{"guard check", probe, "guard serve"} {
		if command != "" {
			screen.Say("  %s", terminal.Command(command))
		}
	}
	return screen.Err()
}

// connector returns a draft, or a template as it is.
func (c *initCommand) connector() (*draft.Draft, error) {
	if c.From == nil {
		name := cmp.Or(c.Template, "rest")
		text, err := templates.Connector(name)
		return &draft.Draft{Files: []templates.File{{Name: name + ".yaml", Text: text}}}, err
	}
	if strings.HasPrefix(*c.From, "http://") || strings.HasPrefix(*c.From, "https://") {
		return nil, errors.New("--from takes a file, not an address; save the description first")
	}
	content, err := os.ReadFile(*c.From)
	if err != nil {
		return nil, fmt.Errorf("the file for --from cannot be read: %w", err)
	}
	return draft.From(draft.Options{File: *c.From, Content: content, Template: c.Template, Entities: c.Entities})
}

func showDraft(screen *terminal.Screen, d *draft.Draft) {
	screen.Say("\nDrafted from %s: %s.", d.Protocol, draft.Listed(d.Entities))
	if len(d.Unchecked) > 0 {
		screen.Say("No version is known to be checked, so an owner decides on each undo: %s.", draft.Listed(d.Unchecked))
	}
	for _, note := range d.Notes {
		screen.Say("%s", note)
	}
	screen.Say("Comments say what each entity leaves out. Remove what agents should not write.")
}
