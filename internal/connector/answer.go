package connector

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// interpreter classifies one kind of answer, by its outcomes, its result and its `matches`.
type interpreter struct {
	system                  *System
	rules                   []rule
	object, version, fields *expr.Expr
	matches                 *expr.Expr
}

type rule struct {
	when, job *expr.Expr
	is        wire.Outcome
	reason    *expr.Template
}

var (
	writeOutcomes  = []wire.Outcome{wire.Applied, wire.Conflict, wire.Rejected, wire.Denied, wire.Retry, wire.Accepted, wire.Unknown}
	lookupOutcomes = append(slices.Clone(writeOutcomes), wire.Absent)
	readOutcomes   = []wire.Outcome{wire.Applied, wire.Absent, wire.Denied, wire.Retry}

	defaultReasons = map[wire.Outcome]string{
		wire.Conflict: "the record is no longer as expected",
		wire.Rejected: "it refused the request",
		wire.Denied:   "the guard's credential was refused or lacks permission",
		wire.Retry:    "it did not take the request this time",
		wire.Absent:   "it has no such record or request",
		wire.Accepted: "it took the request and has not finished",
		wire.Unknown:  "that does not say whether the request took effect",
	}
)

func (c *compiler) rules(parent *yamlfile.Node, env *expr.Env, given []OutcomeFile, allowed []wire.Outcome) []rule {
	rules := make([]rule, len(given))
	for i, f := range given {
		at := parent.At("outcomes", strconv.Itoa(i))
		c.need(f.When != "", at, "when", "give a condition, such as response.status == 200")
		oneOf(c, at, "is", f.Is, allowed...)
		c.check(f.Job == "" || f.Is == wire.Accepted, at.At("job"), "a job goes with `is: accepted` only")
		if c.system.MCP != nil && f.Reason == "" {
			f.Reason = toolsOwnReason
		}
		rules[i] = rule{
			when: c.expression(at.At("when"), env.Condition, f.When), is: f.Is,
			job: c.expression(at.At("job"), env.Expr, f.Job), reason: c.template(at.At("reason"), env, f.Reason),
		}
	}
	return rules
}

func (r *interpreter) has(outcome wire.Outcome) bool {
	return slices.ContainsFunc(r.rules, func(r rule) bool { return r.is == outcome })
}

// takesAbsence reports that a bare 404 counts as applied.
func (r *interpreter) takesAbsence() bool {
	return r.interpret(wire.Vars{Object: "any"}, wire.Response{Status: http.StatusNotFound}).Outcome == wire.Applied
}

func (c *compiler) result(at *yamlfile.Node, env *expr.Env, f *ResultFile, r *interpreter) {
	if f != nil {
		r.object = c.expression(at.At("object"), env.Expr, f.Object)
		r.version = c.expression(at.At("version"), env.Expr, f.Version)
		r.fields = c.expression(at.At("fields"), env.Expr, f.Fields)
	}
}

func (r *interpreter) refs() expr.Refs {
	all := slices.Concat(refs(r.object), refs(r.version), refs(r.fields), refs(r.matches))
	for _, rule := range r.rules {
		all = append(all, refs(rule.when)...)
	}
	return all
}

// interpret classifies an answer. What it returns is not yet redacted, and has no receipt.
func (r *interpreter) interpret(vars wire.Vars, response wire.Response) wire.Observation {
	v, withheld := storedValues(vars)
	v["response"] = responseValue(response)
	observation := func(outcome wire.Outcome, format string, args ...any) wire.Observation {
		return wire.Observation{Outcome: outcome, Reason: r.system.Answered(response.Status) + fmt.Sprintf(format, args...) + "."}
	}
	for _, rule := range r.rules {
		switch matched, err := rule.when.Bool(v); {
		case err != nil, withheld.Err() != nil:
			return observation(wire.Unknown, ", which the connector cannot read: %v", cmp.Or(withheld.Err(), err))
		case !matched:
		case rule.is != wire.Applied:
			o := observation(rule.is, ": %s", r.explain(rule, vars, response))
			o.Job = rule.jobOf(v)
			return o
		default:
			o, err := r.evidence(v, vars.Object, response.Status)
			if err = cmp.Or(withheld.Err(), r.checkXML(rule, vars, response), err); errors.Is(err, errForeign) {
				o = observation(wire.Unknown, " with a record that `matches` does not tie to this write")
				o.Foreign = true
			} else if err != nil {
				o = observation(wire.Unknown, ", which the connector cannot read: %v", err)
			}
			return o
		}
	}
	return observation(wire.Unknown, ", which none of the connector's outcomes covers")
}

// jobOf returns nothing when the answer names no job; the write is then looked up without one.
func (r rule) jobOf(v expr.Values) string {
	if r.job == nil {
		return ""
	}
	job, err := r.job.Text(v)
	if err != nil || !storable(job) {
		return ""
	}
	return job
}

// explain returns the rule's own reason if it has one, else the default. The reason's template sees only what may
// be stored.
func (r *interpreter) explain(rule rule, vars wire.Vars, response wire.Response) string {
	if len(rule.reason.Parts) == 0 {
		return defaultReasons[rule.is]
	}
	vars.Input, _ = r.system.Redact(vars.Input)
	xml := xmlValue(response, r.system)
	if r.system.HasRedactions() {
		response.Text = nil
	}
	if body, isJSON := JSONBody(response.Body); isJSON {
		response.Body, _ = r.system.Redact(body)
	} else if r.system.HasRedactions() {
		response.Body = nil
	}
	if vars.Keep != nil {
		kept := vars.Keep.Observation(wire.Observation{Object: vars.Object, Receipt: &wire.Receipt{Headers: LowerHeaders(response.Header), Body: response.Body}}).Receipt
		response, xml = wire.Response{Status: response.Status, Header: http.Header{}, Body: kept.Body}, nil
		for name, value := range kept.Headers {
			response.Header.Set(name, value)
		}
	}
	v, shown := values(vars), responseValue(response)
	v["response"], shown["xml"] = shown, xml
	reason, err := rule.reason.Text(v)
	if reason = strings.TrimRight(reason, ". \n"); err != nil || reason == "" || vars.Keep != nil && strings.Contains(reason, wire.NotKeptMark) {
		return defaultReasons[rule.is]
	}
	return reason
}

var errForeign = errors.New("the answer is to another write")

func (r *interpreter) evidence(v expr.Values, known wire.ObjectID, status int) (wire.Observation, error) {
	o := wire.Observation{Outcome: wire.Applied, Object: known}
	// These statuses carry no record, so a `result` that expects one must not fail them.
	bare := status == http.StatusNoContent || status == http.StatusNotFound || status == http.StatusGone
	if r.object != nil {
		switch id, err := objectID(r.object, v); {
		case err == nil:
			o.Object = id
		case !bare || known == "":
			return o, err
		}
	}
	result := expr.Values{"object": string(o.Object), "fields": nil}
	if r.fields != nil && status != http.StatusNotFound && status != http.StatusGone {
		fields, err := r.fields.Eval(v)
		if err == nil && !fields.IsNull() {
			result["fields"] = fields
			if o.Fields, err = fields.Fields(); err != nil {
				err = fmt.Errorf("`fields` failed: %w", err)
			}
		}
		if err != nil && !bare {
			return o, err
		}
	}
	o.Version, o.NoVersion = r.versionOf(v)
	if r.matches == nil {
		return o, nil
	}
	result["version"], v["result"] = versionValue(o.Version), result
	ours, err := r.matches.Bool(v)
	if err == nil && !ours {
		err = errForeign
	}
	return o, err
}

func objectID(e *expr.Expr, v expr.Values) (wire.ObjectID, error) {
	value, err := e.Eval(v)
	if err != nil {
		return "", err
	}
	id, err := value.Text()
	if err != nil || !value.IsString() && !value.IsNumber() || strings.TrimSpace(id) == "" || !storable(id) {
		return "", fmt.Errorf("the object's id must be a number, or text of 1 to %d bytes with no control characters", maxIdentifier)
	}
	return wire.ObjectID(id), nil
}

func (r *interpreter) versionOf(v expr.Values) (_ wire.Version, whyNot string) {
	if r.version == nil {
		return wire.Version{}, "The connector names no version for this answer."
	}
	value, err := r.version.Eval(v)
	if err != nil {
		return wire.Version{}, fmt.Sprintf("The answer has no version: %v.", err)
	}
	version := wire.Version{Number: value.IsNumber()}
	if version.Number || value.IsString() {
		version.Text, _ = value.Text()
	}
	if err := r.system.CheckVersion(version); err != nil {
		return wire.Version{}, fmt.Sprintf("The answer has no usable version: %v.", err)
	}
	return version, ""
}
