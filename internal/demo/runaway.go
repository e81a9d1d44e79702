package demo

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/remote"
	"example.com/guard/internal/platform/terminal"
	"example.com/guard/model"
)

const runawayTasks = 20

// runaway has the agent amend one reservation in many tasks and another once, and an operator take it all back in one batch.
func (u *undoScenario) runaway(ctx context.Context) error {
	amended, err := u.reserve(ctx)
	if err != nil {
		return err
	}
	other, err := u.reserve(ctx)
	if err != nil {
		return err
	}
	id, otherID := amended.Evidence.Object, other.Evidence.Object
	since, qty, err := u.amendOften(ctx, id)
	if err != nil {
		return err
	}
	u.say("agent", "amends %s in %s tasks, from 2 units to %s", id, runawayTasks, qty)
	if _, err := u.amend(ctx, otherID, 50); err != nil {
		return err
	}
	u.say("agent", "amends %s from 2 units to 50", otherID)
	if _, err := u.inventory.EditQty(ctx, otherID, 5); err != nil {
		return err
	}
	u.say("person", "corrects %s to 5 units", otherID)
	u.say("operator", "undoes all that the agent wrote since it went wrong, in one batch")
	batch, err := u.undoSince(ctx, since)
	if err != nil {
		return err
	}
	undone := batch.Counts[string(model.ResultUndone)]
	if err := cmp.Or(expect("the number of writes undone", undone, runawayTasks), u.expectHandoffs(ctx, id, 0), u.expectHandoffs(ctx, otherID, 1)); err != nil {
		return err
	}
	u.say("guard", "%s: %s writes to %s, newest first, with no handoff", terminal.State(model.ResultUndone), undone, id)
	u.say("guard", "%s: %s was edited, so it goes to a person", terminal.State(model.StateConflict), otherID)
	return cmp.Or(u.sayQuantity(ctx, id, 2), u.sayRecord(ctx, otherID, 5, inventory.KindReserve, inventory.KindAmend, inventory.KindEdit))
}

func (u *undoScenario) amend(ctx context.Context, id string, qty int) (model.Action, error) {
	return u.act(ctx, u.newTask(), "amend", "inventory.amend", fmt.Sprintf(`{"reservation":%q,"qty":%d}`, id, qty))
}

// amendOften returns the time of the first amendment, and the last quantity.
func (u *undoScenario) amendOften(ctx context.Context, id string) (since time.Time, qty int, err error) {
	for i := range runawayTasks {
		qty = 10 * (i + 1)
		action, err := u.amend(ctx, id, qty)
		if err != nil {
			return since, qty, err
		}
		since = cmp.Or(since, action.CreatedAt)
	}
	return since, qty, nil
}

// undoSince has the operator preview and start a batch, and waits until the guard has done all it can.
func (r *runner) undoSince(ctx context.Context, since time.Time) (model.Batch, error) {
	agent := string(agentID.Subject)
	preview, err := remote.Read[model.BatchPreview](r.operator.PreviewBatch(ctx, &model.PreviewBatchParams{Agent: agent, Since: since})) //nolint:bodyclose // Read closes it.
	if err != nil {
		return model.Batch{}, err
	}
	params := &model.CreateBatchParams{IdempotencyKey: fmt.Sprintf("runaway-%d", r.lastTask)}
	request := model.BatchRequest{Agent: agent, Since: since, Until: preview.Until, Digest: preview.Digest, Reason: "The agent ran away."}
	return await(ctx, "the batch", func() (*http.Response, error) { return r.operator.CreateBatch(ctx, params, request) }, // a repeat has no second effect
		func(b model.Batch) bool { return b.State != model.BatchStateRunning })
}

func (r *runner) expectHandoffs(ctx context.Context, object string, want int) error {
	list, err := remote.Read[model.HandoffList](r.owner.ListHandoffs(ctx, &model.ListHandoffsParams{Search: object})) //nolint:bodyclose // Read closes it.
	return cmp.Or(err, expect("the number of handoffs about "+object, len(list.Items), want))
}

// sayQuantity prints and checks a reservation whose writes are too many to list.
func (u *undoScenario) sayQuantity(ctx context.Context, id string, qty int) error {
	now, err := u.inventory.Reservation(ctx, id)
	if err != nil {
		return err
	}
	u.say("inventory", "%s is %s, with %s units", id, now.State, now.Qty)
	return expect("the quantity of "+id, now.Qty, qty)
}
