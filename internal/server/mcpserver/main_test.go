package mcpserver_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/guard/internal/platform/inputschema"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func start(t *testing.T, opts guardtest.Options) *guardtest.World {
	t.Helper()
	t.Parallel()
	opts.Edits = append(opts.Edits, "timeout: 1s", "timeout: 20s")
	opts.ConfigEdits = append(opts.ConfigEdits, "lease: 4s", "lease: 60s")
	return guardtest.Start(t, opts)
}

// reply is a JSON-RPC response. Tests speak the protocol by hand, since a Go client would round numbers.
type reply struct {
	Error  *struct{ Message string }
	Result struct {
		Tools             []listed
		IsError           bool
		StructuredContent json.RawMessage
		Content           []struct{ Text string }
	}
}

type listed struct {
	Name, Title, Description  string
	InputSchema, OutputSchema json.RawMessage
	Annotations               mcp.ToolAnnotations
}

const accept = "application/json, text/event-stream"

// client is a caller, or a host's.
type client interface {
	Do(method, path string, body any, headers ...string) guardtest.Response
}

// hosted adds headers to each request.
type hosted struct {
	client
	headers []string
}

func host(c client, headers ...string) client { return hosted{c, headers} }

func (h hosted) Do(method, path string, body any, headers ...string) guardtest.Response {
	return h.client.Do(method, path, body, append(headers, h.headers...)...)
}

func rpc(c client, method, params string) reply {
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)
	return guardtest.Read[reply](c.Do(http.MethodPost, "/mcp", body, "Accept", accept), http.StatusOK)
}

func list(c client) (names string, byName map[string]listed) {
	byName = map[string]listed{}
	for _, tool := range rpc(c, "tools/list", "{}").Result.Tools {
		names, byName[tool.Name] = names+" "+tool.Name, tool
	}
	return strings.TrimSpace(names), byName
}

// outcome has the fields of every tool's result.
type outcome struct {
	State, Action, Intent, Object, Version, Handoff, Digest, Next string
	Replayed, IsError, Undone, Superseded, Completing             bool
	EndedAt                                                       string `json:"ended_at"`
	HeldFor                                                       string `json:"held_for"`
	More                                                          int
	Items                                                         []struct{ Action, Result, Undo, Outcome, Handoff string }
	Error                                                         struct{ Code, Field string }
	raw                                                           string
}

func compile(t *testing.T, raw json.RawMessage) *inputschema.Schema {
	t.Helper()
	schema, err := inputschema.Compile(raw)
	if err != nil {
		t.Fatalf("%v: %s", err, raw)
	}
	return schema
}

// call calls a tool, and checks the result against the output schema if the tool is listed.
func call(t *testing.T, c client, name, format string, args ...any) (out outcome) {
	t.Helper()
	r := rpc(c, "tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, name, fmt.Sprintf(format, args...)))
	if r.Error != nil {
		t.Fatalf("%s: %s", name, r.Error.Message)
	}
	if _, tools := list(c); tools[name].Name != "" {
		if err := compile(t, tools[name].OutputSchema).Validate(r.Result.StructuredContent); err != nil {
			t.Errorf("%s answered against its schema: %v", name, err)
		}
	}
	out.raw, out.IsError = string(r.Result.StructuredContent), r.Result.IsError
	if err := json.Unmarshal(r.Result.StructuredContent, &out); err != nil || out.Next == "" || r.Result.Content[0].Text != out.raw {
		t.Fatalf("%s answered %s and %v: %v", name, out.raw, r.Result.Content, err)
	}
	return out
}

func (o outcome) must(t *testing.T, holds bool) {
	t.Helper()
	if !holds {
		t.Fatalf("got %s (isError %t)", o.raw, o.IsError)
	}
}

func effects(t *testing.T, w *guardtest.World) string {
	t.Helper()
	all, err := w.Inventory.Effects(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var kinds []string
	for _, e := range all {
		kinds = append(kinds, string(e.Kind))
	}
	return strings.Join(kinds, " ")
}
