package chaos

import (
	"example.com/guard/model"
)

func acksAreDurable(x index, violation report) {
	undoRequested := map[string]bool{}
	for _, ack := range x.Acks {
		switch ack.Kind {
		case ActionRecorded, EvidencePut:
			x.checkAckedWrite(ack, x.Actions, violation)
		case IntentRecorded:
			x.checkAckedWrite(ack, x.Intents, violation)
		default:
			excuse := x.ackLost(ack)
			undoRequested[ack.ID] = undoRequested[ack.ID] || ack.Kind == TaskUndoRequested && excuse == never
			if state, found := x.Tasks[ack.ID]; !found || ack.Kind == TaskCompleted && state != model.TaskStateCompleted {
				violation(excuse, ack.ID, "the %s of %s was acknowledged, and the task is %q", ack.Kind, ack.ID, state)
			}
		}
	}
	for id, action := range x.Actions {
		if undoRequested[action.Task] && action.State == model.StateSucceeded && len(x.intents[id]) == 0 {
			violation(never, id, "the compensation of %s was acknowledged, and %s has no intent", action.Task, id)
		}
	}
}

func (x index) checkAckedWrite(ack Ack, writes map[string]Write, violation report) {
	versionTold := ack.Route != MCP || ack.Kind != IntentRecorded
	switch w, found := writes[ack.ID]; {
	case !found:
		violation(x.ackLost(ack), ack.ID, "%s %s is gone", ack.Kind, ack.ID)
	case !live(ack.State) && (w.State != ack.State || versionTold && w.Version != ack.Version):
		violation(x.resultLost(ack), ack.ID, "%s %s was acknowledged as %s %s, and is now %s %s", ack.Kind, ack.ID, ack.State, ack.Version, w.State, w.Version)
	}
}

// noRequestIsRefused relies on agents asking only for what the answers so far allow.
func noRequestIsRefused(x index, violation report) {
	for _, r := range x.Refusals {
		violation(x.refusedForLoss(r), r.ID, "the %s of %s got %s: %s", r.Kind, r.ID, r.Code, r.Detail)
	}
}
