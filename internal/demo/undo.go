package demo

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"time"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/demo/shop"
	"example.com/guard/internal/platform/remote"
	"example.com/guard/internal/platform/terminal"
	"example.com/guard/model"
)

// undoScenario has an agent write to a reservation system and a delivery system, and undo its writes.
type undoScenario struct {
	*runner
	inventory *inventory.System
	delivery  *shop.Service
	// conflict is the handoff that the second example leaves for the user.
	conflict model.Handoff
}

func setUpUndo(ctx context.Context, r *runner) (script, error) {
	u := &undoScenario{runner: r}
	err := u.startInventory(ctx)
	if err == nil {
		u.delivery, err = r.startDelivery(ctx, "")
	}
	return script{
		intro: "PostgreSQL, two business systems and the guard are running on this machine.",
		examples: []example{
			{"A clean undo", u.cleanUndo},
			{"A person edits the record first", u.edited},
			{"The reply to an undo is lost", u.lostReply},
			{"A task over two systems cannot all be undone", u.partialTask},
			{"An agent runs away", u.runaway},
			{"An email waits for its task", u.heldEmail},
			{"A limit stops an agent by itself", u.limited},
			{"What the guard cannot settle waits for a person", u.fillQueue},
		},
		next: u.suggestions,
	}, err
}

func (u *undoScenario) startInventory(ctx context.Context) (err error) {
	token := rand.Text()
	if u.inventory, err = inventory.New(ctx, inventory.Options{DatabaseURL: u.database, Token: token, Log: u.Log}); err != nil {
		return err
	}
	u.onClose(u.inventory.Close)
	port, err := listen(ctx, freePort)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: u.inventory, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(port) }() // it ends with Close
	u.onClose(func() { _ = server.Close() })
	u.env["INVENTORY_URL"], u.env["INVENTORY_TOKEN"] = "http://"+port.Addr().String(), token
	// A longer timeout tolerates a busy machine, and fewer attempts reach a handoff sooner.
	connector := bytes.Replace(inventory.Connector, []byte("timeout: 1s"), []byte("timeout: 10s"), 1)
	connector = bytes.Replace(connector, []byte("attempts: 6"), []byte("attempts: 3"), 1)
	u.connectors, u.sagas = []string{"inventory.yaml", "delivery.yaml"}, []string{"reserve-pair.yaml"}
	return cmp.Or(u.write(u.connectors[0], connector), u.copyShopFiles(u.connectors[1]), u.write(u.sagas[0], inventory.Saga))
}

func (u *undoScenario) reserve(ctx context.Context) (model.Action, error) {
	return u.act(ctx, u.newTask(), "reserve", "inventory.reserve", `{"qty":2}`)
}

// sayReserve makes a reservation and prints it.
func (u *undoScenario) sayReserve(ctx context.Context) (model.Action, error) {
	action, err := u.reserve(ctx)
	if err == nil {
		e := action.Evidence
		u.say("agent", "reserves %s units in task %s: %s at version %s", string(e.Written["qty"]), action.Task, e.Object, e.Version)
	}
	return action, err
}

// sayRecord prints and checks the reservation and its writes, as the inventory itself reports them.
func (u *undoScenario) sayRecord(ctx context.Context, id string, qty int, writes ...inventory.Kind) error {
	effects, err := u.inventory.Effects(ctx, id)
	if err != nil {
		return err
	}
	now, err := u.inventory.Reservation(ctx, id)
	if err != nil {
		return err
	}
	var kinds []inventory.Kind
	for _, effect := range effects {
		kinds = append(kinds, effect.Kind)
	}
	u.say("inventory", "%s is %s, with %s units %s", id, now.State, now.Qty, terminal.Dim(terminal.Format("(writes: %s)", terminal.Join(kinds))))
	return cmp.Or(expect("the quantity of "+id, now.Qty, qty), expect("the log of "+id, terminal.Join(kinds), terminal.Join(writes)))
}

func (u *undoScenario) cleanUndo(ctx context.Context) error {
	action, err := u.sayReserve(ctx)
	if err != nil {
		return err
	}
	u.say("agent", "fails at a later step, and asks the guard to undo it")
	intent, err := u.undo(ctx, action, model.StateSucceeded, false)
	if err != nil {
		return err
	}
	u.say("guard", "%s: %s %s, on condition that it is still at %s", terminal.State(intent.State), intent.Compensation, intent.Condition.Object, intent.Condition.Version)
	return u.sayRecord(ctx, action.Evidence.Object, 2, inventory.KindReserve, inventory.KindCancel)
}

func (u *undoScenario) edited(ctx context.Context) error {
	action, err := u.sayReserve(ctx)
	if err != nil {
		return err
	}
	edited, err := u.inventory.EditQty(ctx, action.Evidence.Object, 3)
	if err != nil {
		return err
	}
	u.say("person", "changes %s to %s units", edited.ID, edited.Qty)
	u.say("agent", "asks to undo its reservation")
	intent, err := u.undo(ctx, action, model.StateConflict, true)
	if err != nil {
		return err
	}
	if u.conflict, err = u.handoff(ctx, intent.Handoff); err != nil {
		return err
	}
	u.say("guard", "%s: %s", terminal.State(intent.State), intent.StateReason)
	u.say("", "Team %s gets a handoff:", u.conflict.Owner)
	u.Screen.Table(margin, terminal.Diff(u.conflict.Diff))
	shown := slices.ContainsFunc(u.conflict.Diff, func(d model.FieldDiff) bool { return d.Field == "qty" && d.Changed })
	return cmp.Or(expect("whether the diff shows the edit", shown, true), u.sayRecord(ctx, edited.ID, 3, inventory.KindReserve, inventory.KindEdit))
}

// lookupsOf matches every lookup of an action's undo.
func lookupsOf(action model.Action) faults.Match {
	return faults.Match{Path: "/requests/" + undoID(action), Times: faults.Always}
}

func (u *undoScenario) lostReply(ctx context.Context) error {
	action, err := u.sayReserve(ctx)
	if err != nil {
		return err
	}
	u.inventory.DropReply(faults.Match{Key: undoID(action)})
	lookups := u.inventory.HoldBefore(lookupsOf(action)) // until `unknown` has been seen
	defer lookups.Release()
	u.say("agent", "asks to undo it; the inventory cancels, but the connection drops")
	intent, err := u.undo(ctx, action, model.StateUnknown, false)
	if err != nil {
		return err
	}
	u.say("guard", "%s: it does not guess, and looks up request %s", terminal.State(intent.State), intent.ID)
	lookups.Release()
	if intent, err = u.undo(ctx, action, model.StateSucceeded, false); err != nil {
		return err
	}
	u.say("guard", "%s: the inventory had applied it (sends: %s)", terminal.State(intent.State), len(intent.Attempts))
	return u.sayRecord(ctx, action.Evidence.Object, 2, inventory.KindReserve, inventory.KindCancel)
}

// shippedOrder makes a task of three writes, ships its delivery, and has the agent ask to undo it all.
func (u *undoScenario) shippedOrder(ctx context.Context) (model.Task, error) {
	id := u.newTask()
	goods, err := u.act(ctx, id, "goods", "inventory.reserve", `{"qty":2}`)
	if err == nil {
		_, err = u.act(ctx, id, "delivery", "delivery.schedule", `{"address":"Dock 4"}`, goods.ID)
	}
	if err == nil {
		_, err = u.act(ctx, id, "spares", "inventory.reserve", `{"qty":1}`)
	}
	if err == nil {
		err = u.delivery.Ship(ctx, id)
	}
	if err == nil {
		params := &model.CompensateTaskParams{IdempotencyKey: "undo-" + id}
		_, err = remote.Read[model.Task](u.agent.CompensateTask(ctx, id, params, model.CompensationRequest{Reason: "The customer withdrew the order."})) //nolint:bodyclose // Read closes it.
	}
	if err != nil {
		return model.Task{}, err
	}
	task, err := u.task(ctx, id, model.TaskStatePartial)
	return task, cmp.Or(err, expectResults(task, model.ResultPaused, model.ResultAttention, model.ResultUndone))
}

func (u *undoScenario) partialTask(ctx context.Context) error {
	task, err := u.shippedOrder(ctx)
	if err != nil {
		return err
	}
	goods, delivery := task.Items[0], task.Items[1]
	u.say("agent", "reserves goods and spares, and books a delivery, in task %s", task.ID)
	u.say("person", "ships %s", delivery.Object)
	u.say("agent", "asks to undo the whole task")
	u.say("guard", "%s: it does all that is safe, and no more", terminal.State(task.State))
	u.drawItems(task)
	h, err := u.handoff(ctx, delivery.Handoff)
	if err != nil {
		return err
	}
	h, err = remote.Read[model.Handoff](u.owner.ResolveHandoff(ctx, h.ID, &model.ResolveHandoffParams{IfMatch: h.Etag}, model.ResolutionRequest{ //nolint:bodyclose // Read closes it.
		Decision: model.DecisionHandledOutside, Reason: "The carrier brought the goods back.", Reference: "RETURN-" + task.ID, Remaining: model.RemainingContinue,
	}))
	if err != nil {
		return err
	}
	u.say("owner", "recalls the goods, decides %s, lets the rest %s", h.Resolution.Decision, h.Resolution.Remaining)
	if task, err = u.task(ctx, task.ID, model.TaskStateResolved); err != nil {
		return err
	}
	u.say("guard", "%s", terminal.State(task.State))
	return cmp.Or(expectResults(task, model.ResultUndone, model.ResultHandledOutside, model.ResultUndone),
		u.sayRecord(ctx, goods.Object, 2, inventory.KindReserve, inventory.KindCancel))
}
