package simulation

import (
	"net/http"
	"time"

	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

const (
	// maxLatency is the longest that a message takes when nothing delays it, and tardy the longest when something does.
	maxLatency = 50 * time.Millisecond
	maxDelay   = 40 * time.Second
)

var silence = wire.Observation{Outcome: wire.Unknown, Reason: "No answer came in time."}

// remoteCall is one call on its way, standing in for package conditional. Connectors render and classify it.
type remoteCall struct {
	*taskRun
	call       task.Call
	generation int
	// provesNothing is set when a lookup without a marker was served a record from before the write.
	provesNothing bool
}

func (r *taskRun) start(call task.Call) {
	c := remoteCall{taskRun: r, call: call, generation: r.guard.generation}
	switch call.Kind {
	case task.SendCall:
		c.send()
	case task.LookupCall:
		c.lookUp()
	case task.ReadCall, task.ReviewCall:
		c.read()
	case task.CheckCall:
		c.check()
	}
}

func must(request wire.Request, err error) wire.Request {
	if err != nil {
		panic(err)
	}
	return request
}

func received(o wire.Observation, response wire.Response) wire.Observation {
	o.Receipt = &wire.Receipt{Status: response.Status}
	return o
}

// finish is the worker's report. counted, if set, runs when the report is committed in time to count.
func (c remoteCall) finish(after time.Duration, result lifecycle.Result, counted ...func()) {
	stalled := c.chance(c.faults.Stall)
	if stalled {
		after += c.call.Lease + c.upTo(pick(c.rand, 2*time.Second, maxDelay))
	}
	c.after(after, func() {
		if c.guard.generation != c.generation {
			return
		}
		if stalled {
			c.count("a stalled " + string(c.call.Kind) + " comes back")
		}
		if c.call.Kind == task.ReadCall {
			result.Histories = c.histories(lifecycle.HistoriesFor(c.call, result.Answer)...)
		}
		c.tracef("%s for %s%s reports %s %s (token %d)", c.call.Kind, c.call.Write, c.call.Handoff, result.Answer.Outcome, result.Read.Outcome, c.call.FencingToken)
		current := false
		c.enqueue(queuedUpdate{
			apply: func(tx *task.Tx) {
				w := tx.Task.Writes[c.call.Write]
				current = w != nil && w.FencingToken == c.call.FencingToken
				lifecycle.Observe(tx, c.call, result)
			},
			stored: func() {
				if c.noteTold(result.Answer); current && counted != nil {
					counted[0]()
				}
			},
		})
	})
}

// noteTold notes that the guard has stored a system's answer that the write was applied.
func (c remoteCall) noteTold(answer wire.Observation) {
	if answer.Outcome == wire.Applied && !c.provesNothing && (c.call.Kind == task.SendCall || c.call.Kind == task.LookupCall) {
		c.checkTold(c.call.Write)
	}
}

func (c remoteCall) classify(response wire.Response) wire.Observation {
	return c.call.Vars.Kept(received(c.call.Operation.Interpret(c.call.Vars, response), response))
}

func (c remoteCall) send() {
	w, system := *decode[write](c.call.Command.Request.Body), c.call.Operation.System
	w.ID = c.call.Write
	sent := c.checkSend(c.call, w)
	c.tracef("sends %v", w)
	if c.chance(c.faults.Refuse) {
		sent.harmless = true
		c.refuse(sent)
		return
	}
	lost, delayed := c.chance(c.faults.Lose/2), c.chance(c.faults.Delay)
	// A delay is mostly the network's, and the worker gives up. Otherwise the worker itself stalled before sending.
	heard := !lost && !c.chance(c.faults.Lose) && (!delayed || c.chance(30))
	switch {
	case system.NATS != nil && !c.chance(c.faults.Lose/2):
		c.finish(c.upTo(maxLatency), lifecycle.Result{Answer: wire.Observation{Outcome: wire.Accepted, Queued: true}})
	case system.NATS != nil || !heard:
		c.finish(c.call.Operation.Timeout, lifecycle.Result{Answer: silence})
	}
	if lost {
		c.count("a lost request")
		return
	}
	c.travel(w, delayed, func(response wire.Response) {
		sent.harmless = response.Status >= http.StatusBadRequest
		if heard {
			c.answer(response)
		} else {
			c.count("a lost reply")
		}
	})
	// A system that does not dedupe would apply a copy too, and no guard could prevent that.
	if w.dedupeWindow(system.Name) > 0 && c.chance(c.faults.Duplicate) {
		c.count("a duplicated request")
		c.travel(w, c.chance(50), func(response wire.Response) {
			if system.NATS != nil {
				c.answer(response)
			}
		})
	}
}

func (c remoteCall) refuse(sent *send) {
	switch way := c.rand.IntN(8); way {
	case 0, 1:
		sent.free = way == 0
		c.finish(maxLatency, lifecycle.Result{Answer: wire.Observation{Outcome: wire.Retry, Throttled: sent.free, Reason: "The request did not leave."}})
	case 2:
		c.finish(maxLatency, lifecycle.Result{Answer: wire.Observation{Outcome: wire.Denied, StaleCredential: true, Reason: "The credential was refused."}})
	case 3:
		c.answer(wire.Response{Status: http.StatusForbidden})
	default:
		c.answer(wire.Response{Status: http.StatusServiceUnavailable})
	}
}

func (c remoteCall) travel(w write, delayed bool, arrived func(wire.Response)) {
	delay := c.upTo(maxLatency)
	if delayed {
		delay += c.call.Operation.Timeout + c.upTo(pick(c.rand, 3*time.Second, maxDelay))
	}
	c.after(delay, func() {
		_, seen := c.business.keys[w.ID]
		if _, known := c.business.recall(w.ID, c.now); delayed && seen && !known {
			return // the one assumption about the network: it holds no copy back until its key is forgotten
		}
		c.race(w.Object, "just before a write")
		if c.schedule.JobRaces && w.Undoes != "" && c.task().Writes[w.ID].Intent.Previous == "" {
			c.count("the job runs between an undo's read and its write")
			c.edit(w.Object, Score)
		}
		if system := c.call.Operation.System.Name; traitsOf[system].hasJobs {
			arrived(c.accept(system, w))
		} else {
			arrived(c.write(system, w))
		}
	})
}

// answer brings a system's response back, to the worker or through the broker.
func (c remoteCall) answer(response wire.Response) {
	op, result := c.call.Operation, lifecycle.Result{Answer: c.classify(response)}
	if op.System.NATS == nil {
		if result.Answer.Outcome == wire.Conflict && c.call.Vars.Forward != nil && !c.chance(c.faults.Lose) {
			result.Read, _ = c.readRecord(c.call)
		}
		c.finish(c.upTo(maxLatency), result, func() { c.noteAnswer(response) })
		return
	}
	for again := true; again; again = c.chance(c.faults.Duplicate) {
		delay := maxLatency
		if c.chance(c.faults.Delay) {
			delay = maxDelay
		}
		c.after(c.upTo(delay), func() {
			c.count("a broker reply")
			c.tracef("the broker brings %s for attempt %d of %s", result.Answer.Outcome, c.call.Command.Attempt, c.call.Write)
			c.enqueue(queuedUpdate{
				apply: func(tx *task.Tx) {
					lifecycle.Reply(tx, tx.Task.Writes[c.call.Write], c.call.Command.Attempt, result.Answer)
				},
				stored: func() { c.noteTold(result.Answer) },
			})
		})
	}
}
