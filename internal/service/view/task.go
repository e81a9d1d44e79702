package view

import (
	"cmp"
	"slices"

	"example.com/guard/internal/handoff"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/task"
	"example.com/guard/model"
)

// Task shows the task with a result for each action.
func (v Viewer) Task() model.Task {
	t := v.tx
	out := model.Task{
		ID: string(t.ID), State: model.TaskState(t.State), Next: v.nextForTask(), Handoff: v.TaskHandoff(), Owner: string(t.Owner),
		Counts: map[string]int{}, Items: v.Items(t.Actions), CreatedAt: t.CreatedAt, UpdatedAt: t.UpdatedAt,
	}
	for _, item := range out.Items {
		out.Counts[string(item.Result)]++
		if item.Result == model.ResultPaused {
			out.Paused = append(out.Paused, item.Action)
		}
	}
	if t.Saga != nil {
		out.Saga = &model.Saga{Name: t.Saga.Name, Deadline: t.Saga.Deadline}
		if current := t.Writes[t.Saga.Current]; v.Sees(current) {
			out.Saga.Step = current.Action.Step
		}
	}
	return out
}

// TaskHandoff returns the id of the open handoff that stands for the task, or "".
func (v Viewer) TaskHandoff() string {
	if v.tx.Tally.Handoffs == 0 {
		return ""
	}
	if v.tx.Handoffs[v.tx.GroupHandoff].Open() {
		return string(v.tx.GroupHandoff)
	}
	for _, h := range v.tx.OpenHandoffs() {
		if handoff.Visible(v.tx, h) {
			return string(h.ID)
		}
	}
	return ""
}

// Items shows where each of the actions stands.
func (v Viewer) Items(actions []*task.Write) []model.Item {
	items := make([]model.Item, 0, len(actions))
	paused := intent.Paused(v.tx)
	for _, action := range actions {
		if v.Sees(action) {
			items = append(items, v.item(action, paused[action]))
		}
	}
	return items
}

func (v Viewer) item(action *task.Write, paused bool) model.Item {
	tx := v.tx
	undo := tx.IntentOf(action)
	open := cmp.Or(tx.OpenHandoff(action), tx.OpenHandoff(undo))
	item := model.Item{
		Action: string(action.ID), Step: action.Action.Step, Type: string(action.Type), System: string(action.System), Object: string(action.Target()),
		ActionState: model.State(action.State), Reason: action.Reason, Result: v.result(action, undo, open, paused),
	}
	if len(tx.Actions) > 1 {
		item.After = slices.Compact(v.ids(intent.OrderOf(tx).After(action)))
	}
	if undo != nil {
		item.Intent, item.IntentState = string(undo.ID), model.State(undo.State)
		if action.State == task.Succeeded {
			item.Reason = undo.Reason
		}
		if undo.Waiting() {
			item.WaitingFor = v.ids(intent.WaitingFor(tx, action))
		}
	}
	if open != nil {
		item.Handoff, item.Reason = string(open.ID), open.Reason
	}
	return item
}

func (v Viewer) result(action, undo *task.Write, open *task.Handoff, paused bool) model.Result {
	switch fate := v.tx.Disposition(action); {
	case action.State == task.Unknown || undo != nil && undo.State == task.Unknown:
		return model.ResultUnknown
	case open != nil:
		return model.ResultAttention
	case fate == task.Undone:
		return model.ResultUndone
	case fate == task.Adjusted:
		return model.ResultAdjusted
	case fate == task.Kept && cmp.Or(undo, action).Decision == task.HandledOutside:
		return model.ResultHandledOutside
	case fate == task.Kept && action.State == task.Succeeded:
		return model.ResultKept
	case fate.Concluded():
		return model.ResultNotWritten
	case paused:
		return model.ResultPaused
	case undo != nil:
		return model.ResultUndoing
	case action.State == task.Pending:
		return model.ResultInProgress
	case v.tx.KeptByOwner:
		return model.ResultKept
	default:
		return model.ResultStanding
	}
}
