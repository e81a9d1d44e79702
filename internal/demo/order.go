package demo

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/localnats"
	"example.com/guard/internal/demo/shop"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/platform/remote"
	"example.com/guard/internal/platform/terminal"
	"example.com/guard/model"
)

const (
	inStock = "widget"
	soldOut = "gadget"
)

// orderScenario takes orders through payment, stock and delivery.
type orderScenario struct {
	*runner
	options shop.Options
	// payment is a process of its own, so that it can really die.
	payment *shop.Process
}

func setUpOrder(ctx context.Context, r *runner) (script, error) {
	o := &orderScenario{runner: r}
	return script{
		intro: "PostgreSQL, NATS, three services and the guard are running on this machine.",
		examples: []example{
			{"An order goes through", o.success},
			{"An order is out of stock", o.outOfStock},
			{"The payment service dies", o.paymentDies},
		},
		next: o.suggestions,
	}, o.start(ctx)
}

func (o *orderScenario) start(ctx context.Context) error {
	broker, err := localnats.Start(o.path("nats"))
	if err != nil {
		return err
	}
	o.onClose(broker.Stop)
	o.options = shop.Options{DatabaseURL: o.database, NATSURL: broker.URL(), Items: map[string]int64{inStock: 100_000, soldOut: 0}, Log: o.Log}
	stock, err := shop.Start(ctx, shop.Stock, o.options)
	if err != nil {
		return err
	}
	o.onClose(stock.Stop)
	if _, err := o.startDelivery(ctx, broker.URL()); err != nil {
		return err
	}
	o.connectors, o.sagas = shop.Connectors, []string{shop.Saga}
	if err := o.copyShopFiles(slices.Concat(o.connectors, o.sagas)...); err != nil {
		return err
	}
	return o.startPayment(ctx)
}

func (o *orderScenario) startPayment(ctx context.Context) (err error) {
	if o.payment, err = shop.Spawn(ctx, shop.Payment, o.options); err == nil {
		o.onClose(o.payment.Kill)
	}
	return err
}

func order(task, sku string) model.SagaRequest {
	input := shop.Input{Customer: "customer-" + task, Amount: 2500, SKU: sku, Qty: 2, Address: "Dock 4"}
	return model.SagaRequest{Saga: "order", Task: task, Input: jsonvalue.Must(input)}
}

// placeOrder starts an order, and returns its task's id.
func (o *orderScenario) placeOrder(ctx context.Context, sku string) (string, error) {
	id := o.newTask()
	task, err := remote.Read[model.Task](o.agent.StartSaga(ctx, &model.StartSagaParams{IdempotencyKey: "order-" + id, Prefer: "respond-async"}, order(id, sku))) //nolint:bodyclose // Read closes it.
	if err == nil {
		o.say("agent", "orders %ss: saga %s, task %s", sku, task.Saga.Name, task.ID)
	}
	return id, err
}

// expectOrder waits for an order to end, and checks it against the services' own books.
func (o *orderScenario) expectOrder(ctx context.Context, id string, want model.TaskState, effects ...shop.Kind) error {
	task, err := await(ctx, "task "+id, func() (*http.Response, error) { return o.agent.GetTask(ctx, id) }, func(t model.Task) bool {
		return remote.AtRest(t) && !slices.ContainsFunc(t.Items, isUnknown) // a late answer settles even what was handed off
	})
	if err != nil {
		return err
	}
	o.say("guard", "%s", terminal.State(task.State))
	o.drawItems(task)
	books, err := shop.Audit(ctx, o.database)
	if err != nil {
		return err
	}
	got := books.Orders[id]
	o.say("books", "%s cents paid, %s units reserved %s", got.Paid(), got.ReservedUnits(), terminal.Dim(terminal.Format("(%s)", terminal.Join(got.Kinds()))))
	return cmp.Or(expect("task "+id, task.State, want), expect("the log of "+id, terminal.Join(got.Kinds()), terminal.Join(effects)), books.Check())
}

func isUnknown(item model.Item) bool { return item.Result == model.ResultUnknown }

func (o *orderScenario) success(ctx context.Context) error {
	id, err := o.placeOrder(ctx, inStock)
	if err != nil {
		return err
	}
	return o.expectOrder(ctx, id, model.TaskStateCompleted, shop.Charged, shop.Reserved, shop.Scheduled)
}

func (o *orderScenario) outOfStock(ctx context.Context) error {
	id, err := o.placeOrder(ctx, soldOut)
	if err != nil {
		return err
	}
	return o.expectOrder(ctx, id, model.TaskStateCompensated, shop.Charged, shop.Refunded)
}

func (o *orderScenario) paymentDies(ctx context.Context) error {
	charged, err := o.payment.Arm(faults.Rule{Fault: faults.HoldAfter, Match: shop.Charges})
	if err != nil {
		return err
	}
	id, err := o.placeOrder(ctx, inStock)
	if err != nil {
		return err
	}
	select {
	case <-charged.Reached():
	case <-ctx.Done():
		return fmt.Errorf("waiting for the charge: %w", ctx.Err())
	}
	o.payment.Kill()
	o.say("payment", "takes the money, and is killed before it can answer")
	task, err := await(ctx, "task "+id, func() (*http.Response, error) { return o.agent.GetTask(ctx, id) },
		func(t model.Task) bool { return remote.AtRest(t) || slices.ContainsFunc(t.Items, isUnknown) })
	if err = cmp.Or(err, expectResults(task, model.ResultUnknown)); err != nil {
		return err
	}
	o.say("guard", "%s: it neither refunds nor goes on, and keeps asking", terminal.State(task.Items[0].ActionState))
	if err := o.startPayment(ctx); err != nil {
		return err
	}
	o.say("payment", "starts again")
	return o.expectOrder(ctx, id, model.TaskStateCompleted, shop.Charged, shop.Reserved, shop.Scheduled)
}

func (o *orderScenario) suggestions() []suggestion {
	task := o.newTask()
	return []suggestion{
		{"As the agent, place an order", []terminal.Text{curl("/v1/sagas", "order-"+task, terminal.Safe(string(jsonvalue.Must(order(task, inStock)))))}},
		{"As the owner, read its history and take it back", []terminal.Text{
			terminal.Format("guard events --task %s", task),
			terminal.Format("guard task undo %s --reason='Just trying'", task),
		}},
	}
}
