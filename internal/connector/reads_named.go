package connector

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/inputschema"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// NamedRead is a read that callers run by its name, with an input.
type NamedRead struct {
	System            *System
	Name, Description string
	// InputSchema describes an object. It is nil for a tool of an MCP server whose arguments the file does not give.
	InputSchema json.RawMessage

	// render also checks the input.
	render      func(wire.Vars) (wire.Request, error)
	interpreter interpreter
	result      *expr.Expr
}

// ResultField is the one field of a named read's observation. No `redact` rule can name it.
const ResultField = ""

var (
	namedReadNames     = []string{"tenant", "input", "subject", "claims"}
	namedReadEnv       = newEnv(namedReadNames)
	namedReadAnswerEnv = newEnv(namedReadNames, responseNames)

	namedReadOutcomes = []OutcomeFile{
		{When: "response.status >= 200 && response.status < 300", Is: wire.Applied},
		{When: "response.status in [404, 410]", Is: wire.Absent, Reason: "it has no such record"},
		{When: "response.status in [401, 403]", Is: wire.Denied},
		{When: "true", Is: wire.Retry, Reason: "the read failed"},
	}
)

// namedRead compiles what all forms of a named read have in common.
func (c *compiler) namedRead(at *yamlfile.Node, f *ReadFile) *NamedRead {
	r := &NamedRead{System: c.system, Name: cmp.Or(f.Name, f.Tool), Description: strings.TrimSpace(f.Description), interpreter: interpreter{system: c.system}}
	if c.need(r.Name != "", at, "name", "the proxy cannot pass this read through, so name its tool") {
		c.check(plainName.MatchString(r.Name), at.At("name"), "a read's `name` is made of up to 100 letters, digits, _ and -; give it such a name")
	}
	c.check(!c.system.hasNamedRead(r.Name), at.At("name"), "another read is named %s; rename one", r.Name)
	r.interpreter.rules = c.rules(at, namedReadAnswerEnv, slices.Concat(f.Outcomes, namedReadOutcomes), readOutcomes)
	r.result = c.expression(at.At("result"), namedReadAnswerEnv.Expr, f.Result)
	c.system.NamedReads = append(c.system.NamedReads, r)
	return r
}

func (s *System) hasNamedRead(name string) bool {
	return slices.ContainsFunc(s.NamedReads, func(r *NamedRead) bool { return r.Name == name })
}

// requestRead compiles a read that has a `request`, or a `tool` that takes the input as it is.
func (c *compiler) requestRead(at *yamlfile.Node, f *ReadFile) {
	c.without(at, "this is for a read with a `path`; remove it, or put it under `request`", "method", "path", "when", "query", "headers")
	if f.Tool != "" {
		c.without(at, "keep only one of tool and request", "request")
		f.Request = &RequestFile{Tool: f.Tool, Arguments: at.NewScalar(yamlfile.String, "{{ input }}")}
		at = at.With("request", at.New(yamlfile.Map).With("tool", at.Get("tool")).With("arguments", f.Request.Arguments))
	}
	f.Request.Method = cmp.Or(f.Request.Method, http.MethodGet)
	r, request := c.namedRead(at, f), c.request(at, "request", namedReadEnv, f.Request)
	if c.err != nil {
		return
	}
	c.checkWritesNothing(at, request)

	used := slices.Concat(request.Refs, refs(r.result), r.interpreter.refs())
	if r.InputSchema = impliedSchema(used); !f.InputSchema.IsNull() {
		kind := f.InputSchema.Get("type")
		c.check(f.InputSchema.Kind == yamlfile.Map && (kind == nil || kind.Text == "object"), f.InputSchema, "a read's input is its tool's arguments; give it `type: object`")
		c.checkInputFields(at.At("request"), used, "input", f.InputSchema)
		_, err := inputschema.FromYAML(f.InputSchema) // for an error with its line
		c.setErr(err)
		r.InputSchema = closed(f.InputSchema.With("type", at.NewScalar(yamlfile.String, "object"))).JSON()
	}
	var schema *inputschema.Schema
	if r.InputSchema != nil && c.err == nil {
		var err error
		schema, err = inputschema.Compile(r.InputSchema)
		c.setErr(err)
	}
	r.render = func(vars wire.Vars) (wire.Request, error) {
		if err := schema.Validate(vars.Input); err != nil {
			return wire.Request{}, err
		}
		return request.render(values(vars))
	}
}

// closed refuses arguments that a plain list of properties lacks. One that was dropped silently could be a filter.
func closed(schema *yamlfile.Node) *yamlfile.Node {
	others := []string{"additionalProperties", "unevaluatedProperties", "patternProperties", "allOf", "anyOf", "oneOf", "if", "$ref"}
	if schema.Get("properties") == nil || slices.ContainsFunc(others, func(key string) bool { return schema.Get(key) != nil }) {
		return schema
	}
	return schema.With("additionalProperties", schema.NewScalar(yamlfile.Bool, "false"))
}

// impliedSchema takes each field of the input that the expressions name for optional text. It is nil if they use more than that.
func impliedSchema(used expr.Refs) json.RawMessage {
	var arguments []argument
	for _, ref := range used {
		path := strings.Split(strings.TrimSuffix(ref, ".?"), ".")
		switch {
		case path[0] != "input":
		case len(path) != 2:
			return nil
		case !slices.ContainsFunc(arguments, func(a argument) bool { return a.name == path[1] }):
			arguments = append(arguments, argument{name: path[1]})
		}
	}
	return argumentSchema(arguments)
}

// RenderRead builds the request for vars.Input. Its error is an *inputschema.Invalid where one argument is at fault.
func (r *NamedRead) RenderRead(vars wire.Vars) (wire.Request, error) { return r.render(vars) }

// Interpret classifies the answer as Applied, Absent, Denied or Retry. Applied has the result as its ResultField.
func (r *NamedRead) Interpret(vars wire.Vars, response wire.Response) wire.Observation {
	seen := r.interpreter.interpret(vars, response)
	if seen.Outcome == wire.Unknown {
		seen.Outcome = wire.Retry
	}
	if seen.Outcome != wire.Applied {
		return seen
	}
	result, err := r.pick(vars, response)
	if err != nil {
		return wire.Observation{Outcome: wire.Retry, Reason: fmt.Sprintf("%s answered %d, which the connector cannot read: %v.", r.System.Name, response.Status, err)}
	}
	seen.Fields = wire.Fields{ResultField: result}
	return seen
}

// pick shows `result` only what is redacted already, since it could give a field another name.
func (r *NamedRead) pick(vars wire.Vars, response wire.Response) (json.RawMessage, error) {
	xml := xmlValue(response, r.System)
	if r.System.HasRedactions() {
		response.Text = nil
	}
	body, isJSON := JSONBody(response.Body)
	switch {
	case isJSON:
		body, _ = r.System.Redact(body)
		response.Body = body
	case len(body) == 0:
		body = json.RawMessage("null")
	case r.System.HasRedactions():
		body, response.Body = jsonvalue.Must(wire.Redacted), []byte(wire.Redacted)
	case r.result == nil && !utf8.Valid(body):
		return nil, fmt.Errorf("its %d bytes are not text", len(response.Body))
	default:
		body = jsonvalue.Must(string(response.Body))
	}
	if r.result == nil {
		return body, nil
	}
	v, shown := values(vars), responseValue(response)
	v["response"], shown["xml"] = shown, xml
	result, err := r.result.Eval(v)
	if err != nil || result.IsNull() {
		return json.RawMessage("null"), err
	}
	return result.JSON()
}
