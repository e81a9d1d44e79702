package connector

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/inputschema"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/record"
	"example.com/guard/internal/wire"
)

// Operation is what an action and a compensation have in common: one write and how to account for it.
// It may be copied, and the copy given another Timeout or Retry.
type Operation struct {
	System            *System
	Name, Description string
	// InputSchema is nil when any input will do.
	InputSchema json.RawMessage
	Timeout     time.Duration
	Retry       Retry
	// DedupeWindow is how long the system remembers a request id. Zero means that a resend is never safe.
	DedupeWindow time.Duration
	// JobDeadline is how long the system may take over a write that it has accepted.
	JobDeadline time.Duration
	// ReadBack is set when a read may supply the version that the answer lacks.
	ReadBack bool
	// AcceptRisk is the connector's reason for relying on a weaker guarantee.
	AcceptRisk string
	// Object, Lookup and Fence are nil where the connector has none.
	Object        *Object
	Lookup, Fence *Lookup
	// UsesVersion is set when the request is conditional on `version`.
	UsesVersion bool
	// UsesCurrent is set when the request takes values from the read before it.
	UsesCurrent bool
	// Contract is what is stored with a request that is rendered from this operation.
	Contract Contract

	schema      *inputschema.Schema
	request     *request
	interpreter interpreter
	// marked is nil if the request has no variables, and compared if Body has nothing to give.
	marked   *marked
	compared *bodyValues
	bodyKeys []string
}

// ValidateInput returns nil or an *inputschema.Invalid.
func (o *Operation) ValidateInput(input json.RawMessage) error {
	if o.Object != nil && o.Object.keep != nil && record.HoldsPlaceholder(input) {
		return &inputschema.Invalid{Field: "input", Detail: "it holds " + wire.NotKept + ", which stands for a value that the guard does not keep; read the record for the value itself"}
	}
	return o.schema.Validate(input)
}

// Render builds the write's request as it is stored: System.Fill adds the values of its variables. It refuses a version
// that would turn the system's check off.
func (o *Operation) Render(vars wire.Vars) (wire.Request, error) {
	if o.UsesVersion {
		if err := o.System.CheckVersion(vars.Version); err != nil {
			return wire.Request{}, err
		}
	}
	var stored, r wire.Request
	var err error
	v, withheld := storedValues(vars)
	if o.marked == nil {
		r, err = o.request.render(v)
	} else {
		stored, r, err = o.marked.render(v, vars.RequestID)
	}
	switch {
	case withheld.Err() != nil:
		return wire.Request{}, withheld.Err()
	case err != nil || !o.request.Uses("forward") && !o.request.Uses("restore") && !o.UsesCurrent:
	case contains(r, wire.Redacted):
		return wire.Request{}, ErrRedacted
	case contains(r, damaged) && readDamaged(vars):
		return wire.Request{}, ErrDamaged
	case o.escapesTwice(r, vars):
		return wire.Request{}, errEscapedTwice
	}
	if err != nil {
		return wire.Request{}, err
	}
	if r, err = inCharset(r, o.System); err != nil || len(stored.Variables) == 0 {
		return r, err
	}
	return stored, nil
}

// Body returns the write's body for comparison with a record, without its secrets. It is empty for text that to_xml has
// no part in, or if it cannot be built.
func (o *Operation) Body(vars wire.Vars) (r record.Request) {
	if o.compared == nil {
		return r
	}
	r.Copies = slices.Contains(o.compared.Refs, "current")
	if r.Body, _ = o.compared.Render(values(vars)); o.compared.Uses("request") {
		vars.RequestID, vars.FirstSent = vars.RequestID+"-twin", vars.FirstSent.AddDate(1, 1, 1)
		r.Twin, _ = o.compared.Render(values(vars))
	}
	return r
}

// Replaces reports that the request is a PUT, which may drop what its body lacks.
func (o *Operation) Replaces() bool { return o.request.method == http.MethodPut }

// Disowns reports that the write's `matches`, or its lookup's, is false for a record that was read.
func (o *Operation) Disowns(vars wire.Vars, read wire.Observation) bool {
	v := values(vars)
	v["result"] = expr.Values{"object": string(read.Object), "version": versionValue(read.Version), "fields": fieldsValue(read.Fields)}
	if r := read.Receipt; r != nil {
		v["response"] = receiptValue(r)
	}
	conditions := []*expr.Expr{o.interpreter.matches}
	if o.Lookup != nil {
		conditions = append(conditions, o.Lookup.interpreter.matches)
	}
	return slices.ContainsFunc(conditions, func(matches *expr.Expr) bool {
		if matches == nil {
			return false
		}
		ours, err := matches.Bool(v)
		return err == nil && !ours
	})
}

// Interpret classifies the answer to the write. What it returns is not yet redacted and has no receipt:
// conditional.Client.Classify adds both.
func (o *Operation) Interpret(vars wire.Vars, response wire.Response) wire.Observation {
	return o.interpreter.interpret(vars, response)
}

// Covers reports whether one of the write's outcomes matches the answer.
func (o *Operation) Covers(vars wire.Vars, response wire.Response) bool {
	v := values(vars)
	v["response"] = responseValue(response)
	return slices.ContainsFunc(o.interpreter.rules, func(r rule) bool {
		matched, _ := r.when.Bool(v)
		return matched
	})
}

// withDefaults adds the keys of `defaults` that an action or compensation does not have itself.
func (c *compiler) withDefaults(own *yamlfile.Node) *yamlfile.Node {
	merged := *own
	merged.Kind, merged.Items = yamlfile.Map, slices.Clone(own.Items)
	for _, item := range c.root.Get("defaults").Members() {
		if own.Get(item.Key) == nil {
			merged.Items = append(merged.Items, item)
		}
	}
	return &merged
}

// inherited is what an operation starts from, before `defaults` and its own keys.
func (c *compiler) inherited() OperationFile {
	return OperationFile{DefaultsFile: DefaultsFile{Timeout: c.file.Timeout, Retry: c.file.Retry, JobDeadline: defaultJobDeadline}}
}

func (c *compiler) operation(at *yamlfile.Node, kind writeKind, f *OperationFile, object *Object) Operation {
	envs := envsByKind[kind]
	c.name(at, at.Key)
	c.checkTimeoutAndRetry(at, f.Timeout, f.Retry)
	o := Operation{
		System: c.system, Name: at.Key, Description: f.Description, Timeout: f.Timeout, Retry: f.Retry,
		DedupeWindow: f.DedupeWindow, JobDeadline: f.JobDeadline, ReadBack: f.ReadBack, AcceptRisk: strings.TrimSpace(f.AcceptRisk), Object: object,
	}
	c.check(f.JobDeadline > 0, at.At("job_deadline"), "give the longest time that a job may take, such as 2h")
	c.check(!f.ReadBack || object.HasVersion(), at.At("read_back"), "the read must show a version; name an `object` that has a `read` and a `version`")
	var err error
	if o.schema, err = inputschema.FromYAML(f.InputSchema); o.schema != nil {
		o.InputSchema = f.InputSchema.JSON()
	}
	c.setErr(err)

	o.request = c.request(at, "request", envs.request, f.Request)
	o.marked, o.compared = c.marked(at, envs.request, o.request), c.system.comparedBody(at.Get("request"), envs.request, o.request)
	c.checkInputFields(at.At("request"), o.request.Refs, "input", f.InputSchema)
	o.bodyKeys = bodyKeys(at.Get("request"))
	o.UsesVersion, o.UsesCurrent = o.request.Uses("version"), o.request.Uses("current")
	c.check(!IsSafe(o.request.method), at.At("request", "method"), "clients and proxies repeat a %s unasked, so it cannot carry a write; use another method", o.request.method)
	// A default window says what the system does with a key. A request that carries none would be applied twice.
	if at.Get("dedupe_window") == c.root.Get("defaults").Get("dedupe_window") && !o.request.Uses("request.id") && !o.request.Uses("request.uuid") {
		o.DedupeWindow = 0
	}
	c.answers(at, envs, f, &o)
	c.check(o.Lookup != nil || !o.interpreter.has(wire.Accepted), at, "an `accepted` write is finished by its lookup; add one")
	o.Contract = Contract{Owner: c.system.Owner, Conditional: o.UsesVersion, DedupeWindow: o.DedupeWindow, Answers: answersSource(at, kind, f)}
	return o
}

// answers compiles the keys that say what became of a request.
func (c *compiler) answers(at *yamlfile.Node, envs writeEnvs, f *OperationFile, o *Operation) {
	o.interpreter.system = c.system
	outcomes := f.Outcomes
	if c.system.MCP != nil {
		outcomes = toolOutcomes(outcomes)
	}
	o.interpreter.rules = c.rules(at, envs.answer, outcomes, writeOutcomes)
	c.check(o.interpreter.has(wire.Applied) || o.interpreter.has(wire.Accepted), at.At("outcomes"),
		"no outcome is `applied`; add outcomes such as { when: response.status == 200, is: applied }")
	c.result(at.At("result"), envs.answer, f.Result, &o.interpreter)
	o.interpreter.matches = c.expression(at.At("matches"), envs.matches.Condition, f.Matches)
	c.checkMatches(at, &o.interpreter)

	o.Lookup, o.Fence = c.lookup(at, "lookup", envs, f.Lookup, f), c.lookup(at, "fence", envs, f.Fence, f)
}

func (c *compiler) checkMatches(at *yamlfile.Node, r *interpreter) {
	c.check(r.fields != nil || !r.has(wire.Applied) || !refs(r.matches).Uses("result.fields"), at.At("matches"),
		"`matches` uses result.fields, but `result` has no `fields`; add it")
}

// refs returns what all of the operation's expressions mention.
func (o *Operation) refs() expr.Refs { return slices.Concat(o.request.Refs, o.answerRefs()) }

// answerRefs leaves out those of the request.
func (o *Operation) answerRefs() expr.Refs {
	all := o.interpreter.refs()
	for _, l := range []*Lookup{o.Lookup, o.Fence} {
		if l != nil {
			all = slices.Concat(all, l.request.Refs, l.interpreter.refs())
		}
	}
	return all
}
