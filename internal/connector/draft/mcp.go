package draft

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/connector/draft/service"
	"example.com/guard/internal/connector/templates"
	"example.com/guard/internal/platform/inputschema"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/platform/yamlfile"
)

// MCPServer is a server to draft a connector for. It has a URL or a Command.
type MCPServer struct {
	// System is the connector's name. Without one, it is guessed.
	System  string
	URL     string
	Command []string
	Cwd     string
	// Bearer and Env name variables: the one with a URL's token, and those that a command gets.
	Bearer string
	Env    []string
}

// File returns a connector that reaches the server, and has neither actions nor reads.
func (s MCPServer) File() templates.File {
	name := cmp.Or(s.System, s.guessName())
	var out strings.Builder
	out.WriteString("# Drafted from an MCP server's list of tools. Its descriptions reach models as they are, so read them.\n" +
		"# Remove what agents should not call. No action can be undone until you give it an `object`, a `target` and a compensation.\n")
	fmt.Fprintf(&out, "system: %s\ntenants: [\"${GUARD_TENANT:-acme}\"]\nowner: operations # the team that gets this system's handoffs\nmcp:\n", literal(name))
	if s.URL != "" {
		fmt.Fprintf(&out, "  url: %s\n", literal(s.URL))
	} else {
		words := make([]string, len(s.Command))
		for i, word := range s.Command {
			words[i] = literal(word)
		}
		fmt.Fprintf(&out, "  command: [%s]\n", strings.Join(words, ", "))
	}
	if s.Cwd != "" {
		fmt.Fprintf(&out, "  cwd: %s\n", literal(s.Cwd))
	}
	if len(s.Env) > 0 {
		out.WriteString("  env: # beside these, it gets little more than PATH and HOME\n")
	}
	for _, variable := range slices.Compact(slices.Sorted(slices.Values(s.Env))) {
		fmt.Fprintf(&out, "    %s %q\n", label(variable), "${"+variable+"}")
	}
	if s.Bearer != "" {
		fmt.Fprintf(&out, "auth:\n  bearer: %q\n", "${"+s.Bearer+"}")
	}
	return templates.File{Name: name + ".yaml", Text: out.String()}
}

// guessName finds "github" in mcp.github.example, in server-github@2 and in github-mcp-server.
func (s MCPServer) guessName() string {
	_, address, _ := strings.Cut(s.URL, "://")
	candidates := strings.Split(address[:strings.IndexAny(address+"/", ":/?")], ".")
	if len(s.Command) > 0 {
		candidates = nil
		for _, word := range append(slices.DeleteFunc(slices.Clone(s.Command), isNoServer), s.Command[0]) {
			word, _, _ = strings.Cut(path.Base(word), "@")
			candidates = append(candidates, strings.TrimSuffix(word, path.Ext(word)))
		}
	}
	for _, candidate := range candidates {
		words := slices.DeleteFunc(strings.Split(service.Snake(candidate), "_"), func(word string) bool {
			return slices.Contains([]string{"mcp", "server", "api", "www", "localhost", "index", "main"}, word) || word < "a"
		})
		if len(words) > 0 {
			return strings.Join(words, "_")
		}
	}
	return "upstream"
}

func isNoServer(word string) bool {
	return strings.HasPrefix(word, "-") || !strings.Contains(word, "mcp") && !strings.Contains(word, "server")
}

// noVariables leaves ${{ alone, which is no variable and has no escape.
var noVariables = strings.NewReplacer("${{", "${{", "${", "$${")

func literal(text string) string { return service.Text(noVariables.Replace(text)).Flow() }

// MCPDraft is a connector for an MCP server's tools.
type MCPDraft struct {
	File templates.File
	// Actions are the names of its actions, and Reads of the reads that its comments suggest.
	Actions, Reads []string
	Notes          []string
}

// tool is what a server lists. None of it can be trusted.
type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
	Annotations struct {
		ReadOnly bool `json:"readOnlyHint"`
	} `json:"annotations"`
}

// FromMCP drafts an action for each tool. One that the server calls read-only becomes a read in a comment: a live read
// is not recorded, so only a person may say that a tool writes nothing.
func FromMCP(s MCPServer, listed []json.RawMessage) *MCPDraft {
	d := &MCPDraft{File: s.File()}
	var actions, reads strings.Builder
	var called []string
	for i, raw := range listed {
		var t tool
		if json.Unmarshal(raw, &t) != nil || !connector.IsToolName(t.Name) || slices.Contains(called, t.Name) {
			d.Notes = append(d.Notes, fmt.Sprintf("Tool %d (%s) is left out: it is malformed, listed twice, or has a name that a connector cannot hold.", i+1, summary(t.Name)))
			continue
		}
		called = append(called, t.Name)
		name, keys := d.freeName(t.Name), d.describe(t)
		if t.Annotations.ReadOnly {
			d.Reads = append(d.Reads, name)
			reads.WriteString(indented("#   ", "- name: "+service.Text(name).Flow()+"\n"+indented("  ", "tool: "+literal(t.Name)+"\n"+keys)))
		} else {
			d.Actions = append(d.Actions, name)
			actions.WriteString("  " + label(name) + "\n" + indented("    ", keys+"request: { tool: "+literal(t.Name)+`, arguments: "{{ input }}" }`+"\n"))
		}
	}
	for _, note := range d.Notes {
		d.File.Text += comment(note)[1:] + "\n"
	}
	if len(d.Actions) > 0 {
		d.File.Text += "\nactions:\n" + actions.String()
	}
	if len(d.Reads) > 0 {
		d.File.Text += "\n## The server says that these only read. Uncomment `reads:` and each that you know to write nothing.\n# reads:\n" + reads.String()
	}
	return d
}

func (d *MCPDraft) freeName(toolName string) string {
	stem := cmp.Or(service.Snake(toolName), "tool")
	name := stem
	for n := 2; slices.Contains(d.Actions, name) || slices.Contains(d.Reads, name); n++ {
		name = stem + "_" + strconv.Itoa(n)
	}
	return name
}

// describe returns the lines of a tool's description and schema.
func (d *MCPDraft) describe(t tool) (keys string) {
	if text := strings.TrimSpace(t.Description); text != "" {
		keys = "description: " + literal(text) + "\n"
	}
	schema, ok := schemaLines(t.InputSchema)
	if !ok {
		d.Notes = append(d.Notes, fmt.Sprintf("The schema of %s cannot be used, so it takes any object.", summary(t.Name)))
		schema = "input_schema: { type: object }\n"
	}
	return keys + schema
}

// schemaLines prints a schema, if it is valid and reads back as itself.
func schemaLines(raw json.RawMessage) (string, bool) {
	schema, err := yamlfile.FromJSON("the schema", raw)
	if err != nil || schema.Get("type") == nil || schema.Get("type").Text != "object" {
		return "", false
	}
	lines := schema.New(yamlfile.Map).With("input_schema", schema.Transform(func(n *node) { n.Text = noVariables.Replace(n.Text) })).YAML()
	var again *node
	if _, err := yamlfile.Parse("the schema", []byte(lines), nil, &again); err != nil || !jsonvalue.Equal(again.Get("input_schema").JSON(), raw) {
		return "", false
	}
	_, err = inputschema.Compile(raw)
	return lines, err == nil
}

func indented(prefix, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(prefix + line)
	}
	return out.String()
}
