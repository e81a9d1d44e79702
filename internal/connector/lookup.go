package connector

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// Lookup asks a system what became of a write. A fence is a Lookup that also makes the system refuse the id.
type Lookup struct {
	// Current is set when it returns the record as it is now, and not the original answer.
	Current bool

	request     *request
	interpreter interpreter
	// takesAbsence is set when it calls a missing record applied.
	takesAbsence bool
}

// TellsRefusals reports that it can answer that the system rejected a request. It may be called on nil.
func (l *Lookup) TellsRefusals() bool { return l != nil && l.interpreter.has(wire.Rejected) }

// Unmarked reports that it judges by the record's state alone, and looks for nothing that only this write could have
// left. It may be called on nil.
func (l *Lookup) Unmarked() bool {
	if l == nil || !l.Current {
		return false
	}
	used := slices.Concat(l.request.Refs, l.interpreter.refs())
	return !used.Uses("request") && !used.Uses("job")
}

// ErrNoJob means that the lookup polls a job, and no answer has named one.
var ErrNoJob = errors.New("no answer has named a job to poll")

func (c *compiler) lookup(operation *yamlfile.Node, key string, envs writeEnvs, f *LookupFile, own *OperationFile) *Lookup {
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
	l := &Lookup{Current: f.Returns == "current", request: c.request(at, "request", envs.lookup, f.Request), interpreter: interpreter{system: c.system}}
	l.interpreter.rules = c.rules(at, envs.lookupAnswer, f.Outcomes, lookupOutcomes)
	c.check(l.interpreter.has(wire.Applied), at.At("outcomes"), "no outcome is `applied`; say which answer shows that the write happened")
	if f.Result != nil {
		c.result(at.At("result"), envs.lookupAnswer, f.Result, &l.interpreter)
	} else {
		c.result(operation.At("result"), envs.lookupAnswer, own.Result, &l.interpreter)
	}
	l.interpreter.matches = c.expression(at.At("matches"), envs.lookupMatches.Condition, cmp.Or(f.Matches, own.Matches))
	c.checkMatches(at, &l.interpreter)
	l.takesAbsence = c.err == nil && l.Unmarked() && l.interpreter.takesAbsence()
	return l
}

// Render builds the lookup's request.
func (l *Lookup) Render(vars wire.Vars) (wire.Request, error) {
	v, withheld := storedValues(vars)
	r, err := l.request.render(v)
	if withheld.Err() != nil {
		return wire.Request{}, withheld.Err()
	}
	// An empty job in a query or body would render, and ask about every job or none.
	if vars.Job == "" && l.request.Uses("job") && (err != nil || l.request.jobURL == nil) {
		return wire.Request{}, ErrNoJob
	}
	return r, err
}

// Interpret classifies the answer to the lookup.
func (l *Lookup) Interpret(vars wire.Vars, response wire.Response) wire.Observation {
	o := l.interpreter.interpret(vars, response)
	switch {
	case !l.Current:
	case o.Foreign:
		return wire.Observation{Outcome: wire.Absent, Reason: fmt.Sprintf("The record in %s does not show this write.", l.interpreter.system.Name)}
	case o.Outcome == wire.Applied:
		o.Current, o.CurrentVersion, o.Version, o.NoVersion = true, o.Version, wire.Version{}, "The lookup returns the current record, whose version may be that of a later edit."
	}
	return o
}
