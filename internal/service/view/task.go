package view

import (
	"cmp"
	"slices"

	"example.com/guard/internal/access"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// Task shows the task with a result for each action.
func (v Viewer) Task() model.Task {
	paused := intent.Paused(v.view)
	out := v.listedTask(v.view.Task.Summarize(paused))
	out.Items = v.items(v.view.Task.Actions, paused)
	for _, item := range out.Items {
		if item.Result == model.ResultPaused {
			out.Paused = append(out.Paused, item.Action)
		}
	}
	return out
}

// TaskWithChoices also shows what the caller may undo or withdraw.
func (v Viewer) TaskWithChoices() model.Task {
	t, out := v.view.Task, v.Task()
	oneByOne := intent.CheckPartialUndo(v.view) == nil
	for i, item := range out.Items {
		action := t.Action(wire.WriteID(item.Action))
		may, undo := intent.MayAsk(v.view, action), t.IntentOf(action)
		out.Items[i].MayUndo, out.MayUndo = may && oneByOne, out.MayUndo || may
		out.Items[i].MayWithdraw = undo.AwaitsTurn() && intent.CheckWithdrawal(v.view, undo) == nil
	}
	return out
}

// ListedTask shows the task without its items. If its header has a summary, it needs no more of the task.
func (v Viewer) ListedTask() model.Task {
	if s := v.view.Task.Summary; s != nil {
		return v.listedTask(s)
	}
	return v.listedTask(v.view.Task.Summarize(intent.Paused(v.view)))
}

func (v Viewer) listedTask(s *task.Summary) model.Task {
	t := v.view.Task
	out := model.Task{
		ID: string(t.ID), State: model.TaskState(t.State), Next: v.nextForTask(s), Handoff: v.firstHandoff(s), Owner: string(t.Owner),
		Counts: map[string]int{}, CreatedAt: t.CreatedAt, UpdatedAt: t.UpdatedAt, Completing: t.Completing,
	}
	if t.State.Concluded() {
		out.EndedAt = cmp.Or(t.EndedAt, t.UpdatedAt) // earlier formats lack it
	}
	for _, c := range s.Counts {
		if v.scope.Covers(c.System, t.OwnedBy()) {
			out.Counts[string(c.Result)] += c.N
		}
	}
	if t.Saga != nil {
		if out.Saga = (&model.Saga{Name: t.Saga.Name, Deadline: t.Saga.Deadline}); v.scope.Covers(s.StepSystem, t.OwnedBy()) {
			out.Saga.Step = s.Step
		}
	}
	return out
}

// TaskHandoff returns the id of the task's group handoff, else of its first open handoff that the caller may read, else
// "".
func (v Viewer) TaskHandoff() string { return v.firstHandoff(v.view.Task.Summarize(nil)) }

func (v Viewer) firstHandoff(s *task.Summary) string {
	return FirstHandoff(v.scope, v.view.Task.OwnedBy(), s.Handoffs)
}

// FirstHandoff returns the first of a task's handoffs that the scope covers.
func FirstHandoff(scope access.Scope, owner access.Owner, handoffs []task.HandoffRef) string {
	for _, h := range handoffs {
		if h.System == "" || scope.Covers(h.System, owner) {
			return string(h.ID)
		}
	}
	return ""
}

// Items shows the status of each action that the caller may read.
func (v Viewer) Items(actions []*task.Write) []model.Item {
	return v.items(actions, intent.Paused(v.view))
}

func (v Viewer) items(actions []*task.Write, paused map[*task.Write]bool) []model.Item {
	items := make([]model.Item, 0, len(actions))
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
		ActionState: model.State(action.State()), Reason: action.Reason, Result: model.Result(v.view.Task.Result(action, paused)), Differs: action.Evidence.Differs(),
		HeldFor: heldFor(action), Resolution: v.resolution(v.latestResolution(action)),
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

// latestResolution returns the last decision on the action or on any of its undos, or nil.
func (v Viewer) latestResolution(action *task.Write) (latest *task.Resolution) {
	t := v.view.Task
	if len(t.Handoffs) == 0 {
		return nil
	}
	consider := func(id task.HandoffID) {
		if h := t.Handoffs[id]; h != nil && h.Resolution != nil && (latest == nil || !h.Resolution.At.Before(latest.At)) {
			latest = h.Resolution
		}
	}
	consider(action.Handoff)
	for _, undo := range t.Intents(action) {
		consider(undo.Handoff)
	}
	if latest == nil && t.KeptByOwner && v.view.MayAll(access.Read) { // that decision was about the whole task
		consider(t.IdleHandoff)
	}
	return latest
}
