package demo

import (
	"context"
	"net/http"
	"strings"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/platform/remote"
	"example.com/guard/internal/platform/terminal"
	"example.com/guard/model"
)

// fillQueue leaves handoffs of several kinds, each from a real fault and each open to its decisions.
func (u *undoScenario) fillQueue(ctx context.Context) error {
	table := new(terminal.Table)
	for _, entry := range []struct {
		kind  model.HandoffKind
		cause terminal.Text
		open  func(context.Context) (string, error)
	}{
		{model.HandoffKindConflict, "the edit in example 2", func(context.Context) (string, error) { return u.conflict.ID, nil }},
		{model.HandoffKindUnknown, "a reply was lost, and its lookup is down", u.openUnknown},
		{model.HandoffKindDenied, "the inventory refused the guard's credential", u.openRefused(http.StatusForbidden, model.StateDenied)},
		{model.HandoffKindFailed, "the inventory was down for every try", u.openRefused(http.StatusServiceUnavailable, model.StateFailed)},
		{model.HandoffKindManual, "a sent message cannot be taken back", u.openManual},
		{model.HandoffKindPartial, "another delivery has shipped", u.openPartial},
	} {
		id, err := entry.open(ctx)
		if err != nil {
			return err
		}
		h, err := remote.Read[model.Handoff](u.owner.GetHandoff(ctx, id)) //nolint:bodyclose // Read closes it.
		if err != nil {
			return err
		}
		if err := expect("the handoff of "+h.Task, string(h.State)+" "+string(h.Kind), "open "+string(entry.kind)); err != nil {
			return err
		}
		table.Row(terminal.State(h.Kind)+" ", h.Task, entry.cause)
	}
	u.Screen.Table("   ", table)
	return nil
}

// openUnknown leaves the lookup down for as long as the demo runs. The next run's guard then settles it by itself.
func (u *undoScenario) openUnknown(ctx context.Context) (string, error) {
	action, err := u.reserve(ctx)
	if err != nil {
		return "", err
	}
	u.inventory.DropReply(faults.Match{Key: undoID(action)})
	u.inventory.Answer(lookupsOf(action), faults.Response{Status: http.StatusServiceUnavailable})
	intent, err := u.undo(ctx, action, model.StateUnknown, true)
	return intent.Handoff, err
}

// openRefused ends the fault once the handoff is open, so that `redrive` works.
func (u *undoScenario) openRefused(status int, want model.State) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		action, err := u.reserve(ctx)
		if err != nil {
			return "", err
		}
		defer u.inventory.Answer(faults.Match{Key: undoID(action), Times: faults.Always}, faults.Response{Status: status}).Release()
		intent, err := u.undo(ctx, action, want, true)
		return intent.Handoff, err
	}
}

func (u *undoScenario) openManual(ctx context.Context) (string, error) {
	action, err := u.act(ctx, u.newTask(), "notify", "inventory.notify", `{"text":"Your order is on its way."}`)
	if err != nil {
		return "", err
	}
	intent, err := u.undo(ctx, action, model.StateManual, true)
	return intent.Handoff, err
}

func (u *undoScenario) openPartial(ctx context.Context) (string, error) {
	task, err := u.shippedOrder(ctx)
	return task.Handoff, err
}

func (u *undoScenario) suggestions() []suggestion {
	task, handoff := u.newTask(), terminal.Word(u.conflict.ID)
	return []suggestion{
		{"As the owner, review the conflict and decide it", []terminal.Text{
			"guard handoff list",
			terminal.Format("guard handoff show %s", handoff),
			terminal.Format("guard handoff resolve %s \\\n     --etag=%s --decision=keep --reason='The customer wants 3'", handoff, strings.Trim(u.conflict.Etag, `"`)),
		}},
		{"As the agent, make a write; then take it back", []terminal.Text{
			curl("/v1/actions", "reserve-"+task, terminal.Format(`{"task":"%s","step":"reserve","type":"inventory.reserve","input":{"qty":2}}`, task)),
			terminal.Format("guard task preview %s", task),
			terminal.Format("guard task undo %s --reason='Just trying'", task),
		}},
	}
}
