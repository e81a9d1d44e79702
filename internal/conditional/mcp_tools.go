package conditional

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/guard/internal/connector"
)

// maxTools ends the list of a server that has no last page.
const maxTools = 10_000

// Tools returns what an MCP system lists as its tools, each as the server's own JSON without the guard's secrets.
func (c *Client) Tools(ctx context.Context, system *connector.System) (tools []json.RawMessage, err error) {
	p := c.peer(system)
	t, ok := p.transport.(*mcpTransport)
	if !ok {
		return nil, fmt.Errorf("%s is no MCP server", system.Name)
	}
	for cursor, pages := "", 0; len(tools) <= maxTools && pages <= maxTools; pages++ {
		x, err := t.call(ctx, newTimeLimit(system.Timeout), func(ctx context.Context, client *mcp.ClientSession) error {
			_, err := client.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
			return err
		})
		if err != nil {
			return nil, err
		}
		var page struct {
			Tools      []json.RawMessage `json:"tools"`
			NextCursor string            `json:"nextCursor"`
		}
		if x.refusal != nil || x.answer.Error != nil {
			return nil, t.maybeSent("%s did not list its tools: %s.", system.Name, t.describe(nil, x, nil))
		} else if json.Unmarshal(x.answer.Result, &page) != nil {
			return nil, t.maybeSent("%s answered with something other than a list of tools.", system.Name)
		}
		for _, tool := range page.Tools {
			tools = append(tools, p.recordScrubber().json(tool))
		}
		if cursor = page.NextCursor; cursor == "" {
			return tools, nil
		}
	}
	return nil, t.maybeSent("The list of the tools of %s does not end.", system.Name)
}
