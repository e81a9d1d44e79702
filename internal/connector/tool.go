package connector

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// A tool call is rendered and stored as a POST to /TOOL whose body is the arguments, and its answer is given a status.
// So storage, variables and the rules treat it as they do any request.

// The statuses of a tool's answers, besides 200. Only ToolNotCalled is a 4xx, because outcomes that were written for
// HTTP take those for proof that nothing was written.
const (
	// ToolNotCalled is the protocol error "method not found".
	ToolNotCalled = http.StatusBadRequest
	// ToolFailed is a result with isError.
	ToolFailed = http.StatusInternalServerError
	// ToolProtocolError is any other protocol error. Servers give those before and after running a tool alike.
	ToolProtocolError = http.StatusBadGateway
)

// toolsOwnReason is the reason of a rule that gives none.
const toolsOwnReason = "{{ response.is_error ? response.text : '' }}"

// Answered begins a sentence about an answer. It leaves out a status that only the guard has given.
func (s *System) Answered(status int) string {
	switch {
	case s.MCP != nil && status == http.StatusOK:
		return fmt.Sprintf("%s answered", s.Name)
	case s.MCP != nil && slices.Contains([]int{ToolNotCalled, ToolFailed, ToolProtocolError}, status):
		return fmt.Sprintf("%s answered with an error", s.Name)
	default:
		return fmt.Sprintf("%s answered %d", s.Name, status)
	}
}

// Tool returns the name of the tool that a request to an MCP system calls.
func Tool(r wire.Request) string {
	name, _ := url.PathUnescape(strings.TrimPrefix(r.Path, "/")) // CheckPath has passed it
	return name
}

// IsToolName reports whether a connector can call a tool of that name.
func IsToolName(name string) bool {
	return name != "" && !strings.Contains(name, "{{") && !strings.ContainsFunc(name, unicode.IsControl) && CheckPath("/"+escapeValue(name)) == nil
}

func (c *compiler) toolCall(at *yamlfile.Node, env *expr.Env, f *RequestFile, r *request) {
	c.without(at, "a request to an MCP server has only `tool` and `arguments`; remove this", "method", "path", "query", "headers", "body", "form", "text")
	if c.need(f.Tool != "", at, "tool", "name one of the server's tools") {
		c.check(IsToolName(f.Tool), at.At("tool"), "give the tool's name as the server lists it; it cannot be a template")
	}
	r.method, r.source = http.MethodPost, "/"+escapeValue(f.Tool)
	r.path = c.urlTemplate(at, &expr.Template{Parts: []expr.Part{{Literal: r.source}}}, urlContext{}, escapeLiteral)
	arguments := f.Arguments
	if arguments.IsNull() {
		arguments = at.New(yamlfile.Map)
	}
	c.check(arguments.Kind == yamlfile.Map || strings.HasPrefix(arguments.Text, "{{"), arguments, `the arguments are a map, or one template such as "{{ input }}"`)
	d := c.document(arguments, env, r)
	r.body = func(v expr.Values) ([]byte, error) {
		rendered, err := d.Render(v)
		if err == nil && !bytes.HasPrefix(rendered, []byte("{")) {
			err = errors.New("the arguments are not a map")
		}
		return rendered, err
	}
}

// toolOutcomes adds the usual rules to those of a write. Success is applied unless the file itself says what is. An error
// stays unknown, since a tool may fail after it has written.
func toolOutcomes(own []OutcomeFile) []OutcomeFile {
	all := slices.Concat(own, []OutcomeFile{
		{When: fmt.Sprintf("response.status == %d", ToolNotCalled), Is: wire.Rejected},
		{When: "response.status in [401, 403]", Is: wire.Denied},
		{When: "response.status == 429", Is: wire.Retry},
		{When: "response.is_error", Is: wire.Unknown},
	})
	if slices.ContainsFunc(own, func(o OutcomeFile) bool { return o.Is == wire.Applied || o.Is == wire.Accepted }) {
		return all
	}
	return append(all, OutcomeFile{When: "response.status == 200", Is: wire.Applied})
}
