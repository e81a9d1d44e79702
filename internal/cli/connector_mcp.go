package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/guard/internal/conditional"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/connector/draft"
	"example.com/guard/internal/platform/terminal"
)

// mcpSource is the part of `guard init` that drafts from an MCP server.
type mcpSource struct {
	FromMCP   *string  `name:"from-mcp" placeholder:"SERVER" help:"Draft from the tools of an MCP server: its URL, or in quotes the command that starts it, which is run."`
	System    string   `placeholder:"NAME" help:"With --from-mcp, the system's name (default: from the server's)."`
	PassEnv   []string `placeholder:"VARIABLE" help:"With --from-mcp, a variable that the command gets."`
	BearerEnv string   `placeholder:"VARIABLE" help:"With --from-mcp, the variable that holds the URL's token."`
}

// listTimeout leaves a launcher the time to download its server.
const listTimeout = 2 * time.Minute

// server returns the server for a connector in dir.
func (c *mcpSource) server(dir string) (s draft.MCPServer, err error) {
	s = draft.MCPServer{System: c.System, Env: c.PassEnv, Bearer: c.BearerEnv}
	if given := strings.TrimSpace(*c.FromMCP); strings.HasPrefix(given, "http://") || strings.HasPrefix(given, "https://") {
		if s.URL = given; s.Env != nil {
			return s, errors.New("--pass-env is for a command; name a URL's token with --bearer-env")
		}
		return s, nil
	}
	switch s.Command, err = connector.SplitCommand(*c.FromMCP); {
	case err != nil:
		return s, fmt.Errorf("--from-mcp: %w", err)
	case len(s.Command) == 0:
		return s, errors.New("--from-mcp takes a URL or a command")
	case s.Bearer != "":
		return s, errors.New("--bearer-env is for a URL; give a command its variables with --pass-env")
	case filepath.Clean(dir) == ".":
		return s, nil
	}
	// The command's paths are relative to here, and a connector's to its own folder.
	s.Cwd, err = os.Getwd()
	if program := s.Command[0]; filepath.Base(program) != program && !filepath.IsAbs(program) {
		s.Command[0] = filepath.Join(s.Cwd, program)
	}
	return s, err
}

// draft asks the server for its tools, in the way that the drafted connector will reach it. It calls none of them.
func (c *mcpSource) draft(ctx context.Context, p *Process, dir string) (*draft.MCPDraft, error) {
	server, err := c.server(dir)
	if err != nil {
		return nil, err
	}
	bare := server.File()
	system, err := connector.Parse(bare.Name, bare.Text, p.Env)
	if err != nil {
		return nil, err
	}
	system.Timeout = listTimeout
	client := conditional.New(nil)
	defer client.Close()
	tools, err := client.Tools(ctx, system)
	if err != nil {
		return nil, err
	}
	if len(tools) == 0 {
		return nil, errors.New("the server lists no tools, so there is nothing to guard")
	}
	d := draft.FromMCP(server, tools)
	if _, err := connector.Parse(d.File.Name, d.File.Text, p.Env); err != nil {
		return nil, fmt.Errorf("the server's tools do not fit in a connector: %w", err)
	}
	return d, nil
}

func showMCPDraft(screen *terminal.Screen, d *draft.MCPDraft) {
	screen.Print("\n")
	if len(d.Actions) > 0 {
		screen.Say("Recorded as writes, with no undo until you give them one: %s.", draft.Listed(d.Actions))
	}
	if len(d.Reads) > 0 {
		screen.Say("The server says that these only read. They are off until you uncomment them: %s.", draft.Listed(d.Reads))
	}
	for _, note := range d.Notes {
		screen.Say("%s", note)
	}
	screen.Say("\nRead %s, remove what agents should not call, and then:", d.File.Name)
}
