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
	t := v.view.Task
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

// TaskHandoff returns the id of the task's group handoff, else of its first open handoff that the caller may read, else
// "".
func (v Viewer) TaskHandoff() string {
	if v.view.Task.Tally.Handoffs == 0 {
		return ""
	}
	if v.view.Task.Handoffs[v.view.Task.GroupHandoff].Open() {
		return string(v.view.Task.GroupHandoff)
	}
	for _, h := range v.view.Task.OpenHandoffs() {
		if handoff.Visible(v.view, h) {
			return string(h.ID)
		}
	}
	return ""
}

// Items shows the status of each action that the caller may read.
func (v Viewer) Items(actions []*task.Write) []model.Item {
	items := make([]model.Item, 0, len(actions))
	paused := intent.Paused(v.view)
	for _, action := range actions {
		if v.Sees(action) {
			items = append(items, v.item(action, paused[action]))
		}
	}
	return items
}

func (v Viewer) item(action *task.Write, paused bool) model.Item {
	undo := v.view.Task.IntentOf(action)
	open := cmp.Or(v.view.Task.OpenHandoff(action), v.view.Task.OpenHandoff(undo))
	item := model.Item{
		Action: string(action.ID), Step: action.Action.Step, Type: string(action.Type), System: string(action.System), Object: string(action.Target()),
		ActionState: model.State(action.State()), Reason: action.Reason, Result: v.result(action, undo, open, paused), Differs: differs(action),
	}
	if len(v.view.Task.Actions) > 1 {
		item.After = slices.Compact(v.visibleIDs(intent.OrderOf(v.view).After(action)))
	}
	if undo != nil {
		item.Intent, item.IntentState = string(undo.ID), model.State(undo.State())
		if action.State() == task.Succeeded {
			item.Reason, item.Verified = v.stateReason(undo), undo.Intent.Verified
		}
		if undo.Waiting() {
			item.WaitingFor = v.visibleIDs(intent.WaitingFor(v.view, action))
		}
	}
	if open != nil {
		if item.Handoff, item.Reason = string(open.ID), open.Reason; undo != nil && open.Write == undo.ID {
			item.Reason += intent.NameLaterWrite(v.view, undo.System, undo.Intent.LaterWrite)
		}
	}
	return item
}

func (v Viewer) result(action, undo *task.Write, open *task.Handoff, paused bool) model.Result {
	switch disposition := v.view.Task.Disposition(action); {
	case action.State() == task.Unknown || undo != nil && undo.State() == task.Unknown:
		return model.ResultUnknown
	case open != nil:
		return model.ResultAttention
	case disposition == task.Undone:
		return model.ResultUndone
	case disposition == task.Adjusted:
		return model.ResultAdjusted
	case disposition == task.Kept && cmp.Or(undo, action).Decision == task.HandledOutside:
		return model.ResultHandledOutside
	case disposition == task.Kept && action.State() == task.Succeeded:
		return model.ResultKept
	case disposition.Concluded():
		return model.ResultNotWritten
	case paused:
		return model.ResultPaused
	case undo != nil:
		return model.ResultUndoing
	case action.State() == task.Pending:
		return model.ResultInProgress
	case v.view.Task.KeptByOwner:
		return model.ResultKept
	default:
		return model.ResultStanding
	}
}
