package connector

import (
	"cmp"
	"errors"
	"fmt"

	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// Lookup asks a system what became of a write. A fence is a Lookup that also makes the system refuse the id.
type Lookup struct {
	// Current is set when it returns the record as it is now, and not the original answer.
	Current bool

	request *request
	reading reading
}

// ErrNoJob means that the lookup polls a job, and no answer has named one.
var ErrNoJob = errors.New("no answer has named a job to poll")

func (c *compiler) lookup(operation *yamlfile.Node, key string, p places, f *LookupFile, own *OperationFile) *Lookup {
	if f == nil {
		return nil
	}
	at := operation.At(key)
	if key == "fence" {
		f.Returns = cmp.Or(f.Returns, "original")
	} else if f.Request != nil {
		f.Request.Method = cmp.Or(f.Request.Method, "GET")
	}
	oneOf(c, at, "returns", f.Returns, "original", "current")
	l := &Lookup{Current: f.Returns == "current", request: c.request(at, "request", p.lookup, f.Request), reading: reading{system: c.system}}
	l.reading.rules = c.rules(at, p.lookupAnswer, f.Outcomes, lookupOutcomes)
	c.check(l.reading.has(wire.Applied), at.At("outcomes"), "no outcome is `applied`; say which answer shows that the write happened")
	if f.Result != nil {
		c.result(at.At("result"), p.lookupAnswer, f.Result, &l.reading)
	} else {
		c.result(operation.At("result"), p.lookupAnswer, own.Result, &l.reading)
	}
	l.reading.matches = c.expression(at.At("matches"), p.lookupsMatches.Condition, cmp.Or(f.Matches, own.Matches))
	c.checkMatches(at, &l.reading)
	return l
}

// Render builds the lookup's request.
func (l *Lookup) Render(vars wire.Vars) (wire.Request, error) {
	r, err := l.request.render(values(vars))
	// An empty job in a query or body would render, and ask about every job or none.
	if vars.Job == "" && l.request.Uses("job") && (err != nil || l.request.jobURL == nil) {
		return wire.Request{}, ErrNoJob
	}
	return r, err
}

// Interpret classifies the answer to the lookup.
func (l *Lookup) Interpret(vars wire.Vars, response wire.Response) wire.Observation {
	o := l.reading.interpret(vars, response)
	switch {
	case !l.Current:
	case o.Foreign:
		return wire.Observation{Outcome: wire.Absent, Reason: fmt.Sprintf("The record in %s does not show this write.", l.reading.system.Name)}
	case o.Outcome == wire.Applied:
		o.Current, o.Version, o.NoVersion = true, wire.Version{}, "The lookup returns the current record, whose version may be that of a later edit."
	}
	return o
}
