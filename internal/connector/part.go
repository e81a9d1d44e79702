package connector

import (
	"cmp"
	"fmt"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// Part is a further read that belongs to a record, such as an order's lines.
type Part struct {
	Name string
	// Object is the kind of record that its items are, if the connector says.
	Object string

	read        *request
	interpreter interpreter
	value       *expr.Expr
}

func (c *compiler) part(at *yamlfile.Node, f PartFile) *Part {
	c.name(at, at.Key)
	if f.Read != nil {
		f.Read.Method = cmp.Or(f.Read.Method, "GET")
	}
	p := &Part{Name: at.Key, Object: f.Object, read: c.request(at, "read", readEnv, f.Read), interpreter: interpreter{system: c.system}}
	c.check(p.read.Uses("object"), at.At("read"), "the read does not say which record; put {{ object }} in it")
	_, known := c.file.Objects[f.Object]
	c.check(known || f.Object == "", at.At("object"), "%q is not under `objects` or `entities`; name the kind of record that the items are", f.Object)
	p.interpreter.rules = c.rules(at, readAnswerEnv, append(f.Outcomes, defaultReadOutcomes...), readOutcomes)
	p.value = c.expression(at.At("value"), readAnswerEnv.Expr, cmp.Or(f.Value, "response.body"))
	return p
}

// RenderRead builds the request that reads this part of vars.Object.
func (p *Part) RenderRead(vars wire.Vars) (wire.Request, error) { return p.read.render(values(vars)) }

// Interpret classifies the answer as Applied, Absent, Denied or Retry. Applied has the part as its one field.
func (p *Part) Interpret(vars wire.Vars, response wire.Response) wire.Observation {
	seen := p.interpreter.interpret(vars, response)
	if seen.Outcome == wire.Unknown {
		seen.Outcome = wire.Retry
	}
	if seen.Outcome != wire.Applied {
		return seen
	}
	v := values(vars)
	v["response"] = responseValue(response)
	value, err := p.value.Eval(v)
	if seen.Fields = (wire.Fields{}); err == nil {
		seen.Fields[p.Name], err = value.JSON()
	}
	if err != nil {
		return wire.Observation{Outcome: wire.Retry, Reason: fmt.Sprintf("%s, which the connector cannot read: %v.", p.interpreter.system.Answered(response.Status), err)}
	}
	return seen
}
