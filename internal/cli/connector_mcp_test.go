package cli_test

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/mcptest"
	"example.com/guard/internal/wire"
)

const (
	awkward       = "Costs ${HOME}, $${HOME} or ${{ input }} $(x).\r\nreads: [{ tool: put }]\u2028# \"'\\ \x1b[2J\nguard probe a --action b"
	awkwardSchema = `{"type":"object","properties":{"${A}":{"const":"${HOME}\n{{ tenant }}"},"n":{"maximum":123456789012345678901234567890},"on":{"enum":["no",null]}}}`
)

func listing(t *testing.T, tools ...*mcp.Tool) mcptest.Server {
	return mcptest.Server{Tools: tools, Handle: func(_ context.Context, call mcptest.Call) mcptest.Answer {
		t.Errorf("%s was called", call.Tool)
		return mcptest.Answer{}
	}}
}

func listed(name, description, schema string, readOnly bool) *mcp.Tool {
	return &mcp.Tool{Name: name, Description: description, InputSchema: json.RawMessage(schema), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly}}
}

func drafted(t *testing.T, path string, env variables, edit func(string) string) *connector.System {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	system, err := connector.Parse(path, edit(string(text)), env.lookup)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return system
}

func uncommented(text string) string {
	live, comments, _ := strings.Cut(text, "# reads:")
	return live + "reads:" + regexp.MustCompile(`(?m)^# `).ReplaceAllString(comments, "")
}

func TestADraftKeepsAServersWordsAsTextAndOpensNoRead(t *testing.T) {
	t.Parallel()
	server := listing(t,
		listed("put", awkward, awkwardSchema, false), listed("Put", "", `{"type":"object","$ref":"other.json"}`, false), listed("x.${HOME}", "", `{"type":"object"}`, false),
		listed("get", awkward, awkwardSchema, true), listed("{{ input.tool }}", "", `{"type":"object"}`, false), listed("a\nreads: []", "", `{"type":"object"}`, true),
	).Serve(t, nil, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer the-right-token" {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(w, r)
		})
	})
	dir, env := t.TempDir(), variables{"KEY": "the-right-token", "HOME": "/expanded"}
	run(t, env, "init", "--from-mcp", server.URL, "--dir", dir).exits(1, "401")

	run(t, env, "init", "--from-mcp", server.URL, "--dir", dir, "--bearer-env", "KEY").exits(0, "upstream.yaml", "uncomment them: get", "left out", "The schema of Put")

	run(t, env, "check", "-c", filepath.Join(dir, "guard.yaml")).exits(0, "upstream.put_2", "cannot be undone")
	system := drafted(t, filepath.Join(dir, "upstream.yaml"), env, strings.Clone)
	var tools []string
	for _, a := range system.Actions {
		request, _ := a.Render(wire.Vars{})
		if tools = append(tools, connector.Tool(request)); connector.Tool(request) == "put" && (a.Description != awkward || !jsonvalue.Equal(a.InputSchema, []byte(awkwardSchema))) {
			t.Errorf("put has %q and %s", a.Description, a.InputSchema)
		}
	}
	if strings.Join(tools, " ") != "Put put x.${HOME}" || len(system.NamedReads) > 0 {
		t.Errorf("it has the writes %q and %d reads", tools, len(system.NamedReads))
	}
	if reads := drafted(t, filepath.Join(dir, "upstream.yaml"), env, uncommented).NamedReads; len(reads) != 1 || reads[0].Description != awkward {
		t.Errorf("uncommented, it has %+v", reads)
	}
}

func TestADraftFromACommandThatOnlyReads(t *testing.T) {
	t.Parallel()
	words := listing(t, listed("get", "", `{"type":"object"}`, true)).Command(t)
	dir, env := t.TempDir(), variables{"KEY": "a-long-secret"}

	run(t, env, "init", "--from-mcp", "'"+strings.Join(words, "' '")+"'", "--dir", dir, "--system", "notes", "--pass-env", "KEY").exits(0, "notes.yaml")

	run(t, env, "check", "-c", filepath.Join(dir, "guard.yaml")).exits(0, "is valid")
	here, _ := os.Getwd()
	if m := drafted(t, filepath.Join(dir, "notes.yaml"), variables{"KEY": "rotated"}, uncommented).MCP; m.Dir != here || m.Env[0] != "KEY=rotated" || m.Command[2] != words[2] {
		t.Errorf("it runs %+v", m)
	}
}

func TestADraftThatFailsSaysWhyAndWritesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for server, want := range map[string]string{
		"no-such-mcp-server":                    "not in the guard's PATH",
		`sh -c "echo no database >&2; exit 1"`:  "no database",
		"serve | tee":                           "no shell",
		" ":                                     "a URL or a command",
		listing(t).Serve(t, nil, nil).URL + "/": "lists no tools",
	} {
		run(t, nil, "init", "--from-mcp", server, "--dir", dir).exits(1, want)
	}
	run(t, nil, "init", "--from-mcp", "npx", "server", "--dir", dir).exits(2, "one pair of quotes")
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}
