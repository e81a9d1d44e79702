package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"example.com/guard/internal/access"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/remote"
	"example.com/guard/internal/platform/terminal"
	"example.com/guard/model"
)

// heldEmail has a task fail after it has asked for an email, which is then never sent.
func (u *undoScenario) heldEmail(ctx context.Context) error {
	before, err := u.inventory.Notices(ctx)
	if err != nil {
		return err
	}
	reserved, err := u.sayReserve(ctx)
	if err != nil {
		return err
	}
	id := reserved.Task
	request := model.ActionRequest{Task: id, Step: "email", Type: "inventory.email", Input: json.RawMessage(`{"message":"It is reserved."}`)}
	email, err := remote.Read[model.Action](u.agent.CreateAction(ctx, &model.CreateActionParams{IdempotencyKey: "email-" + id}, request)) //nolint:bodyclose // Read closes it.
	if err = cmp.Or(err, expect("the email", email.State, model.StateHeld)); err != nil {
		return err
	}
	u.say("agent", "emails the customer")
	u.say("guard", "%s: it is sent only when the task completes", terminal.State(email.State))
	u.say("agent", "fails at a later step, and asks the guard to undo the task")
	params := &model.CompensateTaskParams{IdempotencyKey: undoID(reserved)}
	if _, err := remote.Read[model.Task](u.agent.CompensateTask(ctx, id, params, model.CompensationRequest{Reason: "A later step failed."})); err != nil { //nolint:bodyclose // Read closes it.
		return err
	}
	task, err := u.task(ctx, id, model.TaskStateCompensated)
	if err != nil {
		return err
	}
	u.say("guard", "%s, with no handoff", terminal.State(task.State))
	u.drawItems(task)
	after, err := u.inventory.Notices(ctx)
	if err != nil {
		return err
	}
	u.say("inventory", "has sent %s emails", len(after)-len(before))
	return cmp.Or(expect("the number of emails", len(after), len(before)), expect("the task's handoff", task.Handoff, ""))
}

// limited has an agent loop until its grant's limit suspends it. Each run has an agent of its own, with nothing used up.
func (u *undoScenario) limited(ctx context.Context) error {
	const allowed = 5
	grant := model.Grant{
		Principal: "group:new-agents", Tasks: model.ReachOwn, Permissions: []model.Permission{model.PermissionRead, model.PermissionAct}, Systems: []string{"inventory"},
		Limits: []model.WriteLimit{{Writes: new(int64(allowed)), Per: "1h"}}, OnExceed: model.OnExceedSuspend,
	}
	if _, err := remote.Read[model.Grant](u.owner.PutGrant(ctx, "new-agents", grant)); err != nil { //nolint:bodyclose // Read closes it.
		return err
	}
	task := u.newTask()
	subject := "agent-" + task
	agent, err := newCaller(u.config, access.Identity{Tenant: inventory.Tenant, Subject: access.Subject(subject), Groups: []string{"new-agents"}})
	if err != nil {
		return err
	}
	u.say("operator", "allows each new agent %s writes in an hour", allowed)
	u.say("agent", "makes one reservation after another, as %s", subject)
	request := model.ActionRequest{Task: task, Step: "reserve", Type: "inventory.reserve", Input: json.RawMessage(`{"qty":1}`)}
	tries := 0
	for ; err == nil && tries <= allowed; tries++ {
		_, err = remote.Read[model.Action](agent.CreateAction(ctx, &model.CreateActionParams{IdempotencyKey: fmt.Sprintf("reserve-%s-%d", task, tries)}, request)) //nolint:bodyclose // Read closes it.
	}
	refused, ok := errors.AsType[*remote.ProblemError](err)
	if !ok {
		return cmp.Or(err, errors.New("no write was refused"))
	}
	if err := cmp.Or(expect("the refusal", refused.Code, "limit_exceeded"), expect("the refused write", tries, allowed+1)); err != nil {
		return err
	}
	u.say("guard", "refuses write %s: %s", tries, refused.Detail)
	return nil
}
