package connector

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/guard/internal/platform/yamlfile"
)

// MCPFile says how to reach an MCP server that is a system. It has one of URL and Command.
type MCPFile struct {
	URL string `yaml:"url"`
	// Command is a list of words, or one line of them.
	Command *yamlfile.Node    `yaml:"command"`
	Args    []string          `yaml:"args"`
	Env     map[string]string `yaml:"env"`
	Cwd     string            `yaml:"cwd"`
}

// MCP is a compiled MCPFile.
type MCP struct {
	URL string
	// Command is the program and its arguments.
	Command []string
	// Env has the program's own variables, as NAME=value.
	Env []string
	Dir string
	// Secrets are what Env takes from the guard's environment.
	Secrets []string
}

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	pathVariable = regexp.MustCompile(`_(FILE|PATH|DIR)$`)
)

func (c *compiler) mcp(at *yamlfile.Node, f *MCPFile) {
	m := &MCP{URL: f.URL}
	c.system.MCP = m
	c.without(c.root, "keep only one of base_url, nats and mcp", "base_url", "nats")
	c.check(c.entities == nil, cmp.Or(c.entities, at), "entities describe HTTP APIs; for an MCP server, write `objects` and `actions`")
	c.check((f.URL == "") != f.Command.IsNull(), at, "give either the server's `url`, or the `command` that starts it")
	if f.Command.IsNull() {
		c.check(isWebURL(f.URL), at.At("url"), "expected an address such as https://crm.example/mcp, with no password or fragment; credentials go under auth")
		c.without(at, "this goes with `command`; remove it", "args", "env", "cwd")
		c.without(c.root.Get("auth"), "an MCP server takes a fixed secret, oauth2 or token_file; remove this", "login", "csrf", "expired")
		c.system.Auth, c.system.TLS = c.auth(c.root.At("auth"), c.file.Auth), c.tls(c.root.At("tls"), c.file.TLS)
	} else {
		c.onlySecrets("this is for a server with a `url`; give a command its credentials under mcp.env", "tls", "headers")
		c.mcpProcess(at, f, m)
	}
	c.carried = append(c.carried, c.system.variablesIn(at.With("env", nil).With("cwd", nil))...)
}

func (c *compiler) mcpProcess(at *yamlfile.Node, f *MCPFile, m *MCP) {
	m.Command = append(c.commandWords(f.Command, at.Get("args") != nil), f.Args...)
	if !c.need(len(m.Command) > 0 && m.Command[0] != "", at, "command", "name the program, as in [npx, some-server]") {
		return
	}
	var err error
	m.Dir, err = filepath.Abs(c.path(cmp.Or(f.Cwd, ".")))
	c.setErr(err)
	if program := m.Command[0]; filepath.Base(program) != program { // a bare name is looked for in PATH
		m.Command[0], err = filepath.Abs(c.path(program))
		c.setErr(err)
	}
	for _, name := range slices.Sorted(maps.Keys(f.Env)) {
		c.check(variableName.MatchString(name), at.At("env", name), "a variable's name is made of letters, digits and _; rename it")
		m.Env = append(m.Env, name+"="+f.Env[name])
	}
	for _, v := range c.system.variablesIn(at.Get("env")) {
		if !pathVariable.MatchString(v.name) || !filepath.IsAbs(v.value) {
			m.Secrets = append(m.Secrets, strings.TrimSpace(v.value))
		}
	}
}

// MayHide reports whether an answer of the system can have the placeholder in place of a value. Only a program that
// the guard starts is known to have no credential.
func (s *System) MayHide() bool {
	carried, _ := s.Carried()
	return s.HasRedactions() || s.MCP == nil || s.MCP.URL != "" || len(s.MCP.Secrets) > 0 || len(carried) > 0
}

// commandWords reads `command`. Beside `args`, text is the program alone. A line is split before its variables are
// expanded, so that a value stays inside its word.
func (c *compiler) commandWords(n *yamlfile.Node, hasArgs bool) (words []string) {
	switch {
	case n.Kind >= yamlfile.List:
	case hasArgs:
		return []string{n.Text}
	default:
		written, err := SplitCommand(n.AsWritten().Text)
		c.check(err == nil, n, "%v", err)
		list := n.New(yamlfile.List)
		for _, word := range written {
			list.Items = append(list.Items, n.NewScalar(yamlfile.String, word))
		}
		c.setErr(list.Expand(c.system.getenv))
		n = list
	}
	c.setErr(yamlfile.Decode(n, &words))
	return words
}

var (
	commandPiece = regexp.MustCompile(`"[^"]*"|'[^']*'|\$\{[^}]*\}|[^\s"']`)
	commandWord  = regexp.MustCompile(`(?:` + commandPiece.String() + `)+`)
	shellWord    = regexp.MustCompile(`^(\d?[<>]|[|&;])`)
)

// SplitCommand cuts a line into words at its spaces. Quotes keep a word together, and nothing else is special.
func SplitCommand(line string) (words []string, err error) {
	if strings.TrimSpace(commandWord.ReplaceAllString(line, "")) != "" {
		return nil, errors.New("a quote in the command is not closed; close it")
	}
	for _, word := range commandWord.FindAllString(line, -1) {
		if shellWord.MatchString(word) {
			return nil, errors.New("no shell runs the command, so it cannot hold a pipe, a redirection or a second command; put those in a script")
		}
		words = append(words, commandPiece.ReplaceAllStringFunc(word, func(piece string) string {
			if piece[0] == '"' || piece[0] == '\'' {
				return piece[1 : len(piece)-1]
			}
			return piece
		}))
	}
	return words, nil
}
