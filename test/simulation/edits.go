package simulation

import (
	"time"

	"example.com/guard/internal/wire"
)

// racingEdits are what may happen to a record in the middle of the guard's work on it.
var racingEdits = []Move{Edit, Edit, EditNote, EditRevert, EditNested, EditLine, Score}

// edit is a change to a record in its own system, by a person or by the background job. No two give the same value, and
// none a value that an agent writes.
func (r *run) edit(id wire.ObjectID, how Move) {
	original, known := r.business.items[id]
	if !known {
		return
	}
	edited, value := original, 100+len(r.business.log)
	switch {
	case how == EditNote:
		edited.values[note] = value
	case how == EditNested:
		edited.values[pick(r.rand, floor, floor, city, discount)] = value
	case how == EditLine && traitsOf[original.system].hasLines:
		edited.values[lines] = value
	case how == Score:
		edited.values[score] = value
	default:
		edited.values[qty] = value
	}
	if !original.exists() {
		if how != Edit || traitsOf[original.system].newIDs {
			return
		}
		r.count("a person creates a deleted record again")
		edited.state = active
	}
	e := r.business.put(write{Op: opEdit}, edited, r.now)
	if how == EditRevert {
		e = r.business.put(write{Op: opEdit}, original, r.now)
	}
	r.count(string(how))
	r.tracef("a change by others, %q: %v", how, e.after)
}

// race may change the record at this very moment.
func (r *run) race(id wire.ObjectID, moment string) {
	if id != "" && r.chance(r.faults.RacingEdit) {
		r.count("an edit " + moment)
		r.edit(id, pick(r.rand, racingEdits...))
	}
}

// maxReversal is the latest that the bank reverses a refund. Its connector's `recheck` is longer.
const maxReversal = 40 * time.Second

// mayReverse has the bank take back some of the refunds that it has confirmed.
func (r *run) mayReverse(refund *effect) {
	if refund.after.system != bank || !r.chance(r.faults.Reverse) {
		return
	}
	r.after(r.upTo(pick(r.rand, maxLatency, maxReversal)), func() {
		reversed := r.business.items[refund.after.id]
		reversed.state = active
		r.observed.reversed[refund.ID] = r.business.put(write{Op: opEdit}, reversed, r.now)
		r.count("a refund is reversed")
		r.tracef("the bank reverses %s", refund.ID)
	})
}
