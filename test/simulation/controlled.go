package simulation

import (
	"math/rand/v2"
	"slices"
	"time"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// ControlledMixes have actions that wait. A type's suffix says for what: `held` for completion, `approved` for an
// approval, `large` for one if its quantity is over largeQty, and `both` for an approval and then completion.
var ControlledMixes = [][]wire.ActionType{
	{"stock.create", "stock.amend", "stock.create_held", "stock.create_held", "stock.amend_held", "stock.notify_held", "crm.create_held", "pay.create_held", "bank.create_held"},
	{"stock.create", "stock.create_large", "stock.amend_approved", "stock.notify_approved", "crm.amend_large", "pay.create_approved"},
	{"stock.create", "stock.notify", "stock.create_held", "stock.create_large", "stock.create_both", "stock.amend_approved", "stock.amend_both", "stock.notify_held", "stock.notify_both"},
	{"erp.amend", "erp.amend_both", "erp.remove_approved", "desk.amend_large", "desk.amend_both", "wiki.amend_approved", "wiki.amend_both"},
}

var (
	calmControlledMixes = [][]wire.ActionType{{"stock.create", "stock.amend", "stock.amend_held", "stock.notify_held", "stock.notify_approved", "stock.create_both"}}
	controlledEndings   = []Move{Insist, Insist, Insist, Insist, Insist, Complete, UndoAll, UndoAll, UndoOne, UndoSome}
)

// controlled draws tasks with held actions. Most of them are to complete, and some are undone meanwhile.
func controlled(rng *rand.Rand, s Schedule) Schedule {
	if rng.IntN(12) == 0 {
		return calm(rng, s, calmControlledMixes)
	}
	s.Controlled, s.Faults = true, randomFaults(rng)
	d := draft{rng: rng, types: pick(rng, ControlledMixes...), tasks: pick(rng, 1, 1, 1, 2)}
	if rng.IntN(3) == 0 { // so that more tasks get as far as their completion
		s.Faults = Faults{Crash: s.Faults.Crash, Share: s.Faults.Share, Reload: s.Faults.Reload, Decide: s.Faults.Decide}
	}
	if rng.IntN(6) == 0 {
		d.types, d.tasks = ControlledMixes[2], 1
		d.add(StartSaga, 0)
		d.interrupt(50)
	} else {
		for range pick(rng, 1, 2, 2, 3, 3, 4, 5) {
			d.add(Act, rng.IntN(d.tasks))
			if event := &d.events[len(d.events)-1]; rng.IntN(5) > 0 {
				event.Pause, event.Mode, event.Flaw = pick(rng, Pauses[:5]...), task.Execute, pick(rng, Honest, Honest, Honest, Honest, Refusable, Redacted)
			}
			d.interrupt(15)
		}
		for n := range d.tasks {
			d.add(pick(rng, controlledEndings...), n)
		}
	}
	for rng.IntN(5) < 2 {
		d.add(pick(rng, UndoAll, UndoBatch, UndoOne, UndoSome, Revoke, Edit, Insist), rng.IntN(d.tasks))
	}
	s.Events = d.events
	return s
}

// loseAfterSend has the database lose a commit which sent a held action, as a failover can, so that the action seems
// unsent. Only a lookup can tell otherwise, so it keeps to creates whose system will answer one.
func (r *taskRun) loseAfterSend(tx *task.Tx) bool {
	calls := tx.Changes().Calls
	if !r.schedule.Controlled || !r.faultsEnded.IsZero() || len(calls) != 1 || calls[0].Kind != task.SendCall {
		return false
	}
	call := calls[0]
	c, row := r.observed.controlled[call.Write], r.db.write(call.Write)
	removesConnector := r.faults.Reconfigure > 0 || slices.ContainsFunc(r.schedule.Events, func(e Event) bool { return e.Move == RemoveConnector })
	if c == nil || row.state != task.Held || row.attempts > 0 || c.sendLost || removesConnector || call.Operation.System.Name != stock {
		return false
	}
	w := *decode[write](call.Command.Request.Body)
	if w.Op != opCreate || w.Fields.to[qty] == refusedQty || !r.chance(40) {
		return false
	}
	w.ID, c.sendLost, r.lostCommitAt = call.Write, true, r.now
	r.business.keys[w.ID] = memory{r.write(stock, w), r.now.Add(24 * time.Hour)}
	if r.chance(50) {
		r.after(r.upTo(time.Second), func() { r.compensate(nil) })
	}
	return true
}
