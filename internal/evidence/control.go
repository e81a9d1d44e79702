package evidence

import (
	"fmt"
	"slices"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// controlOf returns what the connector says a new action must wait for. One that is held anyway also waits as long as
// what it depends on.
func controlOf(v task.View, def *connector.Action, r Request, by access.Requester) task.Control {
	c := task.Control{UntilComplete: def.Hold == connector.UntilComplete}
	if a := def.Approval; a.Needed(wire.Vars{Tenant: v.Task.Tenant, Task: v.Task.ID, Input: r.Input, Subject: string(by.Subject), Claims: by.Claims}) {
		c.Approval = &task.Approval{By: a.By, When: a.When, Expires: a.Expires}
		c.UntilComplete = c.UntilComplete || slices.ContainsFunc(r.DependsOn, func(id wire.WriteID) bool {
			dependency := v.Task.Action(id)
			return dependency.State() == task.Held && dependency.Action.UntilComplete
		})
	}
	return c
}

func describeControl(c task.Control) string {
	if c.Approval != nil {
		return fmt.Sprintf("needs the approval of team %s", c.Approval.By)
	}
	return "is held until its task completes"
}

// checkControl refuses a new action that would get past a control: its own, or that of an action that it depends on.
func checkControl(v task.View, action *task.Write) error {
	a := action.Action
	switch {
	case a.Mode == task.Announce && a.Controlled():
		return refusal.New(refusal.Invalid, "must_execute", "%s %s, so only the guard may send it.", action.Type, describeControl(a.Control)).
			In("mode").Try("Do not make the write yourself. Leave `mode` out.")
	case a.Mode == task.Report:
		return nil
	}
	for _, id := range a.DependsOn {
		switch dependency := v.Task.Action(id); {
		case !a.Controlled() && dependency.State() == task.Held:
			return refusal.New(refusal.Conflict, "dependency_unsettled", "Action %q is held, and only a held action may depend on one.", id).
				In("depends_on").Try("Make this write once that one has been sent, or without depending on it.")
		case a.Controlled() && slices.Contains([]task.Disposition{task.NeverWritten, task.Undone}, v.Task.Disposition(dependency)):
			return refusal.New(refusal.Conflict, "dependency_unwritten", "Action %q was never written or has been undone, so what depends on it would never be sent.", id).
				In("depends_on").Try("Read that action. Do not send what speaks of it.")
		}
	}
	return nil
}

// handOffUncontrolled tells an owner of a reported write that the guard would have held.
func handOffUncontrolled(tx *task.Tx, action *task.Write) {
	c := action.Action.Control
	if !c.Controlled() {
		return
	}
	tx.UpdateWrite(action, func(w *task.Write) { w.Action.Control = task.Control{} })
	tx.Escalate(action, task.Cause{Code: task.Uncontrolled, Text: fmt.Sprintf("%s %s, but %s reports that it has made the write itself.", action.Type, describeControl(c), action.Requester.Subject)})
}
