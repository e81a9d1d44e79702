package view

import (
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/model"
)

func heldFor(action *task.Write) model.HeldFor {
	switch {
	case action.Phase == phase.AwaitingApproval:
		return model.HeldForApproval
	case action.Phase != phase.Held:
		return ""
	case action.Action.UntilComplete:
		return model.HeldForCompletion
	}
	return model.HeldForDependency
}

func (v Viewer) approval(action *task.Write) *model.Approval {
	a := action.Action.Approval
	if a == nil {
		return nil
	}
	out := &model.Approval{By: string(a.By), ExpiresAt: a.ExpiresAt()}
	if action.Phase == phase.AwaitingApproval {
		out.ExpiresAt = delivery.ApprovalDeadline(action)
	}
	if h := v.view.Task.Handoffs[a.Given]; h != nil {
		if out.ApprovedBy, out.ApprovedAt = string(h.Resolution.By), h.Resolution.At; h.Current != nil {
			out.Version = h.Current.Version.Text
		}
	}
	return out
}
