package cli

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"unicode"

	"example.com/guard/internal/cli/mcpbridge"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/server/admission"
)

type mcpCommands struct {
	MCP mcpCommand `cmd:"" name:"mcp" help:"Serve a guard's MCP tools on standard input and output."`
}

type mcpCommand struct {
	connectionFlags
	TokenFile  string            `env:"GUARD_TOKEN_FILE" placeholder:"FILE" help:"Read the token from this file for each call, so that another program can renew it."`
	Task       *string           `placeholder:"ID" help:"Put every write in this task. The tools then have no task argument."`
	Tools      *string           `placeholder:"NAME,..." help:"Offer only these tools. * stands for any text."`
	Metadata   map[string]string `mapsep:"none" placeholder:"KEY=VALUE" help:"Record this with every write. Repeat it for more."`
	OnBehalfOf *string           `placeholder:"PERSON" help:"Record that the agent acts for this person."`
}

func (c mcpCommand) Run(ctx context.Context, p *Process) (err error) {
	checked := c.connectionFlags
	if checked.Token, err = c.token(); err != nil {
		return err
	}
	if _, err := checked.connect(); err != nil {
		return err
	}
	header, err := c.header()
	if err != nil {
		return err
	}
	return mcpbridge.Bridge{URL: strings.TrimSpace(c.URL), Token: c.token, Header: header}.Run(ctx, p.Stdin, p.Stdout)
}

func (c mcpCommand) header() (http.Header, error) {
	header := http.Header{}
	for _, flag := range []struct {
		name, header string
		value        *string
	}{{"task", admission.TaskHeader, c.Task}, {"tools", admission.ToolsHeader, c.Tools}, {"on-behalf-of", admission.OnBehalfOfHeader, c.OnBehalfOf}} {
		if flag.value == nil {
			continue
		}
		value := strings.TrimSpace(*flag.value)
		if value == "" || strings.ContainsFunc(value, unicode.IsControl) {
			return nil, fmt.Errorf("--%s is empty or holds a control character", flag.name)
		}
		header.Set(flag.header, value)
	}
	if len(c.Metadata) > 0 {
		// DEL is the one control character that JSON leaves as it is.
		header.Set(admission.MetadataHeader, strings.ReplaceAll(string(jsonvalue.Must(c.Metadata)), "\x7f", `\u007f`))
	}
	return header, nil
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
