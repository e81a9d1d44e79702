package simulation

import (
	"cmp"
	"maps"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

var unread = wire.Observation{Outcome: wire.Retry, Reason: silence.Reason}

// asOf returns the moment whose state the system's next read shows.
func (r *run) asOf(system wire.SystemName) time.Time {
	if lag := traitsOf[system].lag; lag > 0 && r.chance(r.faults.Lag) {
		return r.now.Add(-r.upTo(lag))
	}
	return r.now
}

// query asks a system, and returns the record that it served too.
func (r *run) query(request wire.Request, asOf time.Time) (wire.Response, item) {
	response, served := r.business.query(request.Path, r.now, asOf)
	if asOf != r.now && r.business.items[served.id] != served && served.id != "" {
		r.count("a stale read")
		r.tracef("a stale read shows %v", served)
	}
	return response, served
}

// readRecord reads the call's record with its parts.
func (r *run) readRecord(call task.Call) (wire.Observation, item) {
	object, asOf := call.Operation.Object, r.asOf(call.Operation.System.Name)
	response, served := r.query(must(object.RenderRead(call.Vars)), asOf)
	read := received(object.Interpret(call.Vars, response), response)
	if read.Outcome != wire.Applied || len(object.Parts) == 0 {
		return r.kept(call, read), served
	}
	read.Parts = wire.Fields{}
	for _, part := range object.Parts {
		response, _ := r.business.query(must(part.RenderRead(call.Vars)).Path, r.now, asOf)
		maps.Copy(read.Parts, part.Interpret(call.Vars, response).Fields)
	}
	return r.kept(call, read), served
}

func (r *run) askLookup(call task.Call, lookup *connector.Lookup) (wire.Observation, item) {
	request, err := lookup.Render(call.Vars)
	if err != nil { // it polls a job, and the 202 was lost
		return wire.Observation{Outcome: wire.Absent, Reason: "No job is known."}, item{}
	}
	response, served := r.query(request, r.asOf(call.Operation.System.Name))
	return call.Vars.Kept(received(lookup.Interpret(call.Vars, response), response)), served
}

// ask has the question fail, or reach its system in a moment.
func (c remoteCall) ask(fails int, failure lifecycle.Result, arrived func()) {
	if c.chance(fails) {
		c.count("a failed " + string(c.call.Kind))
		c.finish(c.call.Operation.Timeout, failure)
		return
	}
	c.after(c.upTo(maxLatency), arrived)
}

func (c remoteCall) read() {
	began := c.now
	c.ask(c.faults.Lose, lifecycle.Result{Answer: unread}, func() {
		read, served := c.readRecord(c.call)
		if c.call.Kind == task.ReadCall {
			c.observed.lastRead[c.call.Write] = reading{served, began}
		}
		c.finish(c.upTo(maxLatency), lifecycle.Result{Answer: read})
	})
}

func (c remoteCall) lookUp() {
	c.ask(c.faults.FailLookup, lifecycle.Result{Answer: silence}, func() {
		if c.call.Lookup == c.call.Operation.Fence {
			c.count("a fence")
		}
		answer, served := c.askLookup(c.call, c.call.Lookup)
		if answer.Outcome == wire.Applied && c.call.Vars.Forward != nil {
			undo := c.business.effectOf(c.call.Write)
			c.provesNothing = c.call.Lookup.Unmarked() && (undo == nil || served.seq < undo.after.seq)
			c.noteFoundUndone(served)
		}
		c.finish(c.upTo(maxLatency), lifecycle.Result{Answer: answer})
	})
}

// check looks at what an undo left.
func (c remoteCall) check() {
	c.noteResult(soughtInVain)
	c.ask(c.faults.Lose, lifecycle.Result{Answer: silence, Read: unread}, func() {
		var result lifecycle.Result
		var served item
		if c.call.Read {
			result.Read, served = c.readRecord(c.call)
		}
		if c.call.Lookup != nil {
			result.Answer, _ = c.askLookup(c.call, c.call.Lookup)
		}
		c.finish(c.upTo(maxLatency), result, func() { c.noteCheck(served) })
	})
}

func joined(fields, parts wire.Fields) string {
	return string(jsonvalue.Must(record.Join(fields, parts)))
}

// kept reduces a read to what its action stores, and notes what the hashes stand for.
func (r *run) kept(call task.Call, read wire.Observation) wire.Observation {
	if read = call.Vars.Kept(read); read.Whole != nil {
		r.observed.unhashed[joined(read.Fields, read.Parts)] = joined(read.Whole.Fields, read.Whole.Parts)
	}
	return read
}

// shownBy returns the record that a handoff's copy stands for, which is what a person vouches for.
func (r *run) shownBy(s *task.Snapshot) patch {
	stored := joined(s.Fields, s.Parts)
	return *decode[patch]([]byte(cmp.Or(r.observed.unhashed[stored], stored)))
}
