package connector_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/wire"
)

func parseMCP(keys string) (*connector.System, error) {
	return connector.Parse("/etc/guard/notes.yaml", "system: notes\ntenants: [t]\nowner: o\n"+keys, func(name string) (string, bool) {
		value, ok := map[string]string{"DIR": `/my "files" $(x)`, "NOTES_FILE": "/srv/notes.json", "NOTES_TOKEN": `a "secret" token`}[name]
		return value, ok
	})
}

func TestACommandsWords(t *testing.T) {
	for keys, want := range map[string][]string{
		`command: [npx, -y, "a b", 8080]`:                     {"npx", "-y", "a b", "8080"},
		`command: serve  --name="a b" 'c "d"' "" *.txt $HOME`: {"serve", "--name=a b", `c "d"`, "", "*.txt", "$HOME"},
		`command: serve ${DIR} ${UNSET:-a b} $${DIR}`:         {"serve", `/my "files" $(x)`, "a b", "${DIR}"},
		"command: /opt/my tools/serve\n  args: [a]":           {"/opt/my tools/serve", "a"},
		"command: [./bin/serve, a]\n  args: [b]":              {"/etc/guard/bin/serve", "a", "b"},
	} {
		if s, err := parseMCP("mcp:\n  " + keys); err != nil || !slices.Equal(s.MCP.Command, want) || s.MCP.Dir != "/etc/guard" {
			t.Errorf("%s: got %+v, %v", keys, s, err)
		}
	}
}

func TestMistakesInAnMCPConnector(t *testing.T) {
	const run, put = "mcp: { command: serve }\n", "actions: { put: { request: %s } }\n"
	request := func(text string) string { return strings.Replace(put, "%s", text, 1) }
	for keys, want := range map[string]string{
		"mcp: {}": "either the server's `url`",
		"mcp: { url: http://a.invalid, command: serve }":          "either the server's `url`",
		"mcp: { url: 'http://me:pw@a.invalid' }":                  "no password",
		"mcp: { url: http://a.invalid, env: { A: b } }":           "goes with `command`",
		"mcp: { url: http://a.invalid }\nauth: { csrf: {} }":      "fixed secret, oauth2 or token_file",
		"mcp: { command: [] }":                                    "name the program",
		"mcp: { command: serve | tee log }":                       "no shell",
		"mcp: { command: serve 'a }":                              "not closed",
		"mcp: { command: 'serve ${UNSET}' }":                      "UNSET is not set",
		"mcp: { command: serve, env: { A=B: c } }":                "a variable's name",
		run + "base_url: http://a.invalid":                        "only one of base_url",
		run + "auth: { bearer: x }":                               "under mcp.env",
		run + "reads: [{ method: POST, path: /put }]":             "has a `tool`",
		run + request("{ method: POST, path: /a }"):               "only `tool` and `arguments`",
		run + request("{ arguments: {} }"):                        "`tool` is missing",
		run + request("{ tool: '{{ input.tool }}' }"):             "cannot be a template",
		run + request("{ tool: put, arguments: [a] }"):            "the arguments are a map",
		run + request("{ tool: put }") + "reads: [{ tool: put }]": "put",
		run + request("{ tool: put }") + "objects: { note: { read: { tool: put, arguments: { id: '{{ object }}' } } } }":                                                                                          "put writes with this tool",
		run + request("{ tool: put }") + "objects: { note: { get: false, read: { tool: get, arguments: { id: '{{ object }}' } }, parts: { tags: { read: { tool: put, arguments: { id: '{{ object }}' } } } } } }": "put writes with this tool",
		run + request("{ tool: put }, route: { path: /a }"):                 "the proxy speaks HTTP",
		"base_url: http://a.invalid\n" + request("{ tool: put, path: /a }"): "with an `mcp` block",
	} {
		if _, err := parseMCP(keys); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "notes.yaml:") {
			t.Errorf("%s: got %v, want %q", keys, err, want)
		}
	}
}

func TestAToolCallIsStoredWithoutItsSecretsAndMayRefuseItself(t *testing.T) {
	s, err := parseMCP(`mcp: { command: serve }
actions:
  put: { request: { tool: "a b/c", arguments: { key: "${NOTES_TOKEN}", n: "{{ input.n > 0 ? input.n : fail('too few') }}" } } }`)
	if err != nil {
		t.Fatal(err)
	}
	stored, err := s.Actions[0].Render(wire.Vars{Input: json.RawMessage(`{"n":1.50}`)})
	if err != nil || strings.Contains(string(stored.Body), "secret") {
		t.Fatalf("it stores %s: %v", stored.Body, err)
	}
	if sent, err := s.Fill("", stored); err != nil || connector.Tool(sent) != "a b/c" || string(sent.Body) != `{"key":"a \"secret\" token","n":1.50}` {
		t.Errorf("it sends %s to %s: %v", sent.Body, sent.Path, err)
	}
	if _, err := s.Actions[0].Render(wire.Vars{Input: json.RawMessage(`{"n":0}`)}); err == nil || err.Error() != "body: too few" {
		t.Errorf("got %v", err)
	}
}

func TestAFilesOwnRuleForSuccessIsTheOnlyOne(t *testing.T) {
	s, err := parseMCP(`mcp: { command: serve }
actions:
  put: { request: { tool: put }, outcomes: [{ when: "response.text == 'saved'", is: applied }] }`)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]wire.Outcome{"saved": wire.Applied, "could not save": wire.Unknown} {
		if got := s.Actions[0].Interpret(wire.Vars{}, wire.Response{Status: 200, Body: []byte(text)}); got.Outcome != want {
			t.Errorf("%q is %s", text, got.Outcome)
		}
	}
}

func TestAToolsTextCannotShowARedactedField(t *testing.T) {
	s, err := parseMCP(`mcp: { command: serve }
redact: [iban]
actions: { put: { request: { tool: put } } }
reads: [{ tool: get, result: response.text }]`)
	if err != nil {
		t.Fatal(err)
	}
	answer := wire.Response{Status: 200, Body: []byte(`{"iban":"DE89"}`), Text: new("The iban is DE89.")}
	read := s.NamedReads[0].Interpret(wire.Vars{}, answer)
	answer.Status = connector.ToolFailed
	if shown := string(read.Fields[connector.ResultField]) + s.Actions[0].Interpret(wire.Vars{}, answer).Reason; strings.Contains(shown, "DE89") || strings.Count(shown, wire.Redacted) != 2 {
		t.Errorf("it shows %s", shown)
	}
}

func TestTheExampleOfAnMCPSystemLoads(t *testing.T) {
	_, example, _ := strings.Cut(read(t, "../../docs/mcp-systems.md"), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	if s := actions(t, example)[0].System; len(s.Gets) != 1 || len(s.NamedReads) != 1 {
		t.Errorf("it has %d tools for records and %d named reads", len(s.Gets), len(s.NamedReads))
	}
}

func TestOneToolMayReadForTheGuardAndWrite(t *testing.T) {
	const keys = `mcp: { command: serve }
actions: { put: { request: { tool: note, arguments: { op: put } } } }
objects: { note: { get: false, read: { tool: note, arguments: { op: get, id: "{{ object }}" } } } }`
	if _, err := parseMCP(keys); err != nil {
		t.Error(err)
	}
	if _, err := parseMCP(strings.Replace(keys, "get: false, ", "", 1)); err == nil {
		t.Error("the tool is open to models")
	}
}

func TestRedactReachesIntoJSONText(t *testing.T) {
	s, err := parseMCP("mcp: { command: serve }\nredact: [ssn]\nreads: [{ tool: get }]")
	if err != nil {
		t.Fatal(err)
	}
	for given, want := range map[string]string{
		`{"content":"\ufeff {\"ssn\": \"123\", \"n\": 1.50}\n"}`: `{"content":"{\"n\":1.50,\"ssn\":\"[redacted]\"}"}`,
		`["[{\"ssn\":1}]"]`:                    `["[{\"ssn\":\"[redacted]\"}]"]`,
		`"{\"ssn\":1}"`:                        `"{\"ssn\":\"[redacted]\"}"`,
		`{"content":"{ \"b\": 1, \"a\": 2 }"}`: `{"content":"{ \"b\": 1, \"a\": 2 }"}`,
	} {
		if got := s.NamedReads[0].Interpret(wire.Vars{}, wire.Response{Status: 200, Body: []byte(given)}).Fields[connector.ResultField]; string(got) != want {
			t.Errorf("%s gave %s", given, got)
		}
	}
}

func TestAPathInTheEnvironmentIsNoSecret(t *testing.T) {
	for name, want := range map[string]bool{"NOTES_FILE": false, "NOTES_TOKEN": true, "DIR": true} {
		if s, err := parseMCP("mcp: { command: serve, env: { A: '${" + name + "}' } }"); err != nil || s.MayHide() != want {
			t.Errorf("%s: got %+v, %v", name, s, err)
		}
	}
}
