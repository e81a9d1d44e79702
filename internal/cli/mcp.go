package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"example.com/guard/internal/cli/mcpbridge"
)

type mcpCommands struct {
	MCP mcpCommand `cmd:"" name:"mcp" help:"Serve a guard's MCP tools on standard input and output."`
}

type mcpCommand struct {
	connectionFlags
	TokenFile string `env:"GUARD_TOKEN_FILE" placeholder:"FILE" help:"Read the token from this file for each call, so that another program can renew it."`
}

func (c mcpCommand) Run(ctx context.Context, p *Process) (err error) {
	checked := c.connectionFlags
	if checked.Token, err = c.token(); err != nil {
		return err
	}
	if _, err := checked.connect(); err != nil {
		return err
	}
	return mcpbridge.Bridge{URL: strings.TrimSpace(c.URL), Token: c.token}.Run(ctx, p.Stdin, p.Stdout)
}

func (c mcpCommand) token() (string, error) {
	if c.TokenFile == "" {
		return strings.TrimSpace(c.Token), nil
	}
	text, err := os.ReadFile(c.TokenFile)
	if err != nil {
		return "", fmt.Errorf("cannot read the token: %w", err)
	}
	return strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff")), nil
}
