package chaos

import (
	"slices"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/model"
)

// Excuse is a way in which a finding follows from what a standby lost. This file has all of them.
type Excuse string

// The excuses.
const (
	never Excuse = ""

	AckLost        Excuse = "what was acknowledged was lost"
	Unrecorded     Excuse = "an effect's record was lost"
	TakenForUnsent Excuse = "a write whose send was lost reads as not made"
	MovedUnseen    Excuse = "a conflict with a write whose send was lost"
	BeforeLost     Excuse = "an update whose read was lost needs a review"
	RefusedForLoss Excuse = "a request built on what was lost"
)

// Excuses lists them in the order of a report.
var Excuses = []Excuse{AckLost, Unrecorded, TakenForUnsent, MovedUnseen, BeforeLost, RefusedForLoss}

func (e Excuse) when(applies bool) Excuse {
	if applies {
		return e
	}
	return never
}

// ackLost excuses an answer of an old primary, if the very record that it told of was lost.
func (x index) ackLost(ack Ack) Excuse {
	kind := writeRecorded
	switch ack.Kind {
	case SagaStarted:
		kind = taskStarted
	case TaskCompleted:
		kind = "task.completed"
	case TaskUndoRequested:
		kind = "task.compensation_requested"
	}
	return AckLost.when(x.loss.since(ack.Epoch, kind, ack.ID))
}

// resultLost excuses a write that ends otherwise than an old primary said. A success is excused only if its send was
// lost too: else the guard must find it again.
func (x index) resultLost(ack Ack) Excuse {
	subject := "action."
	if ack.Kind == IntentRecorded {
		subject = "intent."
	}
	lost := func(kind string) bool { return x.loss.since(ack.Epoch, kind, ack.ID) }
	return AckLost.when(lost(writeRecorded) || lost(writeSent) || ack.State != model.StateSucceeded && lost(subject+string(ack.State)))
}

func (x index) unrecorded(id string) Excuse { return Unrecorded.when(x.loss.ever(writeRecorded, id)) }

// forgotten reports that the write took effect, and that a standby lost all sign of that.
func (x index) forgotten(id string) bool {
	return len(x.written[id]) > 0 && (x.loss.ever(writeRecorded, id) || x.loss.ever(writeSent, id))
}

// unseen reports that no repeat has found a forgotten write again.
func (x index) unseen(id string) bool {
	return x.forgotten(id) && x.Actions[id].State != model.StateSucceeded && x.Intents[id].State != model.StateSucceeded
}

// takenForUnsent excuses such a write's own state, and its being passed over by an undo. A repeat on the moved
// record is refused, a task that is being undone does not repeat it, and an undo may be paused before it is repeated.
func (x index) takenForUnsent(id string) Excuse {
	return TakenForUnsent.when(x.unseen(id) && !live(x.Actions[id].State))
}

// movedUnseen excuses a conflict on a record that such a write has changed since seq: it looks like a person's edit.
// A forgotten undo counts even if it is found again, since a write that it had overtaken may be sent before that.
func (x index) movedUnseen(object string, seq int64) Excuse {
	return MovedUnseen.when(slices.ContainsFunc(x.byObject[object], func(e inventory.Effect) bool {
		return e.Seq > seq && e.Kind != inventory.KindReserve && (x.unseen(e.RequestID) || e.ForwardID != "" && x.forgotten(e.RequestID))
	}))
}

// beforeLost excuses the manual undo of an update that was found again, since its read was stored with the lost send.
func (x index) beforeLost(undo Write) Excuse {
	return BeforeLost.when(undo.State == model.StateManual && x.Actions[undo.Action].Target != "" && x.forgotten(undo.Action))
}

// refusedForLoss excuses the right answer to an agent who trusted an old primary.
func (x index) refusedForLoss(r Refusal) Excuse {
	lost := func(kind string) bool { return x.loss.before(r.Epoch, kind, r.ID) }
	switch {
	case r.Code == "not_found":
		return RefusedForLoss.when(lost(writeRecorded) || lost(taskStarted) || x.loss.before(r.Epoch, writeRecorded, r.Action))
	case r.Code == "task_unsettled" && r.Kind == TaskCompleted:
		return RefusedForLoss.when(lost(writeSettled))
	case (r.Code == "task_compensating" || r.Code == "task_completed") && r.Kind == ActionRecorded: // a late duplicate, which no longer is one
		return RefusedForLoss.when(lost(writeRecorded))
	}
	return never
}
