package simulation

import (
	"slices"
	"strings"
	"time"

	"example.com/guard/internal/evidence"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// controlledAction is what the checkers know of an action that must wait, from its type and from what people did.
type controlledAction struct {
	id                           wire.WriteID
	untilComplete, needsApproval bool
	dependsOn                    []wire.WriteID
	// askedAt is when approval was last asked for, and approved what the approver saw who gave it since.
	askedAt  time.Time
	approved *review
	rejected bool
	// unwanted is set once an undo has done away with it, and forgone once an owner has.
	unwanted, forgone bool
	// kept is set once an owner has accepted that it failed, and passed once they let the rest go on.
	kept, passed bool
	// vouchedFor is set once an owner has said that it took effect.
	vouchedFor bool
	// sendLost is set when it was sent in a commit that the database lost.
	sendLost bool
}

// refused reports that its approval was rejected, or has not come in time.
func (c *controlledAction) refused(now time.Time) bool {
	return c.needsApproval && c.approved == nil && (c.rejected || now.Sub(c.askedAt) >= approvalExpiry)
}

func (r *run) sendLost(id wire.WriteID) bool {
	c := r.observed.controlled[id]
	return c != nil && c.sendLost
}

// controlsOf returns what an action's type has it wait for. A condition on a quantity that is not there needs approval.
func controlsOf(t wire.ActionType, input patch) (untilComplete, needsApproval bool) {
	_, suffix, _ := strings.Cut(string(t), "_")
	large := !input.named.has(qty) || input.to[qty] > largeQty
	return suffix == "held" || suffix == "both", suffix == "approved" || suffix == "both" || suffix == "large" && large
}

// noteRequest notes an action that the guard has recorded.
func (r *taskRun) noteRequest(q evidence.Request, input patch) {
	c := &controlledAction{id: q.ID, dependsOn: q.DependsOn, askedAt: r.now}
	c.untilComplete, c.needsApproval = controlsOf(q.Type, input)
	switch controlled := c.untilComplete || c.needsApproval; {
	case q.Mode == task.Report:
		if controlled {
			r.count("a report of a write that had to wait")
			r.observed.uncontrolled = append(r.observed.uncontrolled, q.ID)
		}
		return
	case controlled && q.Mode == task.Announce:
		r.fail(Hold, "the agent may announce %s, which has to wait", q.ID)
	case controlled:
		r.observed.controlled[q.ID], r.told.controlled = c, append(r.told.controlled, c)
	}
	for _, id := range q.DependsOn {
		if r.db.write(id).state != task.Held {
			continue
		}
		if r.count("an action that depends on a held one"); r.observed.controlled[q.ID] == nil {
			r.fail(Hold, "%s is not held, and depends on %s, which is", q.ID, id)
		}
		c.untilComplete = c.untilComplete || r.observed.controlled[id].untilComplete
	}
}

// noteSagaSteps notes the steps that a commit records. A saga asks for completion once it has got through its last.
func (r *taskRun) noteSagaSteps(tx *task.Tx) {
	if r.told.lastStep == "" {
		return
	}
	for _, action := range tx.Task.Actions {
		if _, byAgent := r.observed.requested[action.ID]; byAgent {
			continue
		}
		if r.observed.controlled[action.ID] == nil {
			r.noteRequest(evidence.Request{ID: action.ID, Type: action.Type, Mode: task.Execute}, patch{})
		}
		c := r.observed.controlled[action.ID]
		if action.Action.Step == r.told.lastStep && (c == nil || !c.needsApproval || c.approved != nil || c.kept) {
			r.told.completionAsked = true
		}
	}
}

// noteOwnersDecision notes what a decision on the actions' handoff means for those that were held until then.
func (r *taskRun) noteOwnersDecision(h *task.Handoff, actions, held []wire.WriteID, d handoff.Request, redrivesEnded bool) {
	keeps := d.Decision == task.Keep || d.Decision == task.HandledOutside
	if d.Decision == task.Redrive || d.Decision == task.NewIntent {
		// A write that got past its control has a handoff beside its undo's, and the later decision counts.
		r.observed.keptActions = slices.DeleteFunc(r.observed.keptActions, func(id wire.WriteID) bool {
			return slices.Contains(actions, id) && slices.Contains(r.observed.uncontrolled, id)
		})
	}
	for _, c := range r.told.controlled {
		switch about := slices.Contains(actions, c.id); {
		case keeps && about:
			c.kept, c.passed = true, d.Remaining != task.KeepRest
			if r.told.completionAsked && c.untilComplete && r.business.effectOf(c.id) == nil {
				r.count("a failed held write: " + string(d.Decision))
				r.count("a failed held write, remaining: " + string(d.Remaining))
			}
		case keeps && slices.Contains(held, c.id) && r.task().Writes[c.id].Action.Dropped:
			r.count("an owner drops a held action")
			c.forgone = true
		case d.Decision == task.ConfirmApplied && h.Write == c.id:
			c.vouchedFor = true
		case redrivesEnded && h.Write == c.id:
			r.count("a held write is redriven")
			c.askedAt, c.approved, c.rejected = r.now, nil, false
		}
	}
}
