package simulation

import (
	"net/http"
	"time"

	"example.com/guard/internal/wire"
)

// write lets a system handle a write, whoever sent it.
func (r *taskRun) write(system wire.SystemName, w write) wire.Response {
	if w.Op != opCreate && r.chance(r.faults.Ignore) {
		w.ignored = 1 << pick(r.rand, qty, qty, discount, city)
	}
	response, e := r.business.receive(system, w, r.now)
	if e == nil {
		r.tracef("%s answers %s with %d and changes nothing", system, w.ID, response.Status)
		return response
	}
	if e.Fields.onto(e.after.values) != e.after.values {
		r.count("a write that is stored in part")
	}
	r.tracef("%s applies %s: %v", system, w.ID, e.after)
	r.checkEffect(e)
	if e.Op == opRefund {
		r.mayReverse(e)
	}
	r.race(e.after.id, "just after a write")
	return response
}

// maxJob is the longest that a job takes when nothing delays it: longer than the connector's quick lookups last, and
// shorter than its `job_deadline`.
const maxJob = 40 * time.Second

// accept answers 202, and has the write handled later.
func (r *taskRun) accept(system wire.SystemName, w write) wire.Response {
	if response, known := r.business.recall(w.ID, r.now); known {
		return response
	}
	if !r.business.running[w.ID] {
		r.count("an accepted job")
		takes := r.upTo(pick(r.rand, time.Second, maxJob))
		if r.chance(r.faults.Delay) {
			takes += time.Minute
		}
		r.business.running[w.ID] = true
		r.after(takes, func() {
			delete(r.business.running, w.ID)
			r.write(system, w)
		})
	}
	return wire.Response{Status: http.StatusAccepted}
}
