package shop_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/shop"
	"example.com/guard/internal/wire"
)

var good = shop.Input{Customer: "c", Amount: 100, SKU: "widget", Qty: 2, Address: "1 High Street"}

func TestOrdersAreFulfilledOrUndone(t *testing.T) {
	r := open(t, shop.Payment, shop.Stock)
	for id, c := range map[string]struct {
		change func(*shop.Input)
		want   []shop.Kind
	}{
		"fine":     {func(*shop.Input) {}, []shop.Kind{shop.Charged, shop.Reserved, shop.Scheduled}},
		"declined": {func(in *shop.Input) { in.Amount = 1001 }, nil},
		"short":    {func(in *shop.Input) { in.Qty = 21 }, []shop.Kind{shop.Charged, shop.Refunded}},
		"no sku":   {func(in *shop.Input) { in.SKU = "gadget" }, []shop.Kind{shop.Charged, shop.Refunded}},
		"nowhere":  {func(in *shop.Input) { in.Address = shop.Nowhere }, []shop.Kind{shop.Charged, shop.Reserved, shop.Released, shop.Refunded}},
	} {
		in := good
		c.change(&in)
		r.order(id, in)
		r.order(id, in) // all of it again, under the same ids
		if got := r.books().Orders[id].Kinds(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", id, got, c.want)
		}
	}
	if b := r.books(); b.Money.Till != 100 || b.Money.Customers != 900 || b.Units.Free != 18 || len(b.Unfinished()) != 0 || !b.Orders["fine"].Fulfilled() {
		t.Fatalf("%+v", b)
	}
}

func TestEachServiceKeepsItsConnectorsPromises(t *testing.T) {
	r := open(t, shop.Payment, shop.Stock)
	for _, w := range r.steps("late", good) {
		r.want(wire.Absent, w.ask(w.op.Lookup))
		r.want(wire.Rejected, w.ask(w.op.Fence))
		r.want(wire.Rejected, w.settle())
	}
	for _, w := range r.steps("o", good) {
		done := r.want(wire.Applied, w.settle())
		undo := w.undo(done)
		read := undo.query(must(w.op.Object.RenderRead(undo.vars)), w.op.Object.Interpret)
		for _, found := range []wire.Observation{w.ask(w.op.Lookup), w.ask(w.op.Fence), read} {
			if r.want(wire.Applied, found); !found.Version.Same(done.Version) {
				t.Fatalf("found %+v after %+v", found, done)
			}
		}
		w.vars.RequestID += "/another"
		r.want(wire.Conflict, w.settle()) // one for each order, whatever the id

		if undo.op.UsesVersion {
			stale := *undo
			stale.vars.RequestID, stale.vars.Version.Text = "stale", `"other"`
			r.want(wire.Conflict, stale.settle())
		}
		r.want(wire.Applied, undo.settle())
		r.want(wire.Applied, undo.ask(undo.op.Lookup))
		undo.vars.RequestID += "/another"
		r.want(wire.Conflict, undo.settle())
	}
	if b := r.books(); len(b.Orders) != 1 || len(b.Orders["o"]) != 6 || !b.Orders["o"].Undone() {
		t.Fatalf("%+v", b)
	}

	foreign := r.steps("foreign", good)[0]
	foreign.vars.Tenant = "other"
	r.want(wire.Denied, foreign.settle())

	schedule := r.steps("shipped", good)[2]
	cancel := schedule.undo(r.want(wire.Applied, schedule.settle()))
	if err := r.services[shop.Delivery].Ship(t.Context(), "shipped"); err != nil {
		t.Fatal(err)
	}
	r.want(wire.Conflict, cancel.settle())
}

func TestALostResultAndFailingRefunds(t *testing.T) {
	r := open(t, shop.Payment, shop.Stock)
	payment := r.services[shop.Payment]
	lost := payment.Arm(shop.LoseResult(shop.Charges))
	charge := r.steps("o", good)[0]
	ctx, giveUp := context.WithCancel(t.Context())
	go func() { <-lost.Done(); giveUp() }()
	r.want(wire.Unknown, charge.send(ctx))
	evidence := r.want(wire.Applied, charge.ask(charge.op.Lookup))
	r.want(wire.Applied, charge.settle())

	failing := payment.Arm(shop.FailRefunds())
	refund := charge.undo(evidence)
	for range 3 {
		r.want(wire.Retry, refund.settle())
	}
	if b := r.books(); b.Money.Till != 100 || !slices.Equal(b.Unfinished(), []string{"o"}) {
		t.Fatalf("%+v", b)
	}
	failing.Release()
	r.want(wire.Applied, refund.settle())
	if got := r.books().Orders["o"].Kinds(); !slices.Equal(got, []shop.Kind{shop.Charged, shop.Refunded}) {
		t.Fatal(got)
	}
	if _, unanswered := r.awaited.Load(attempt{charge.vars.RequestID, 1}); !unanswered {
		t.Fatal("the lost result was published")
	}
}

func TestTheBooksAddUpAfterKillsAndABrokerRestart(t *testing.T) {
	r := open(t)
	processes := map[shop.Name]*shop.Process{}
	spawn := func(name shop.Name) {
		processes[name] = must(shop.Spawn(t.Context(), name, r.options))
		t.Cleanup(processes[name].Kill)
	}
	spawn(shop.Payment)
	spawn(shop.Stock)
	charged := must(processes[shop.Payment].Arm(faults.Rule{Fault: faults.HoldAfter, Match: shop.Charges}))
	reserving := must(processes[shop.Stock].Arm(faults.Rule{Fault: faults.HoldBefore, Match: shop.Reserves}))

	var orders sync.WaitGroup
	defer orders.Wait()
	for i := range 30 {
		in := good
		in.Customer = fmt.Sprint("c", i%5)
		orders.Go(func() { r.order(fmt.Sprint("o", i), in) })
	}
	<-charged.Reached()
	processes[shop.Payment].Kill()
	spawn(shop.Payment)
	<-reserving.Reached()
	processes[shop.Stock].Kill()
	if err := r.nats.Restart(); err != nil {
		t.Fatal(err)
	}
	spawn(shop.Stock)
	orders.Wait()
	if b := r.books(); len(b.Orders) != 30 || len(b.Unfinished()) != 0 || b.Units.Reserved != 20 || b.Money.Till != 1000 {
		t.Fatalf("%+v", b)
	}
}

func TestCheckFindsWhatDoesNotAddUp(t *testing.T) {
	r := open(t, shop.Payment, shop.Stock)
	r.order("o", good)
	conn := must(pgx.Connect(t.Context(), r.options.DatabaseURL))
	defer conn.Close(t.Context())
	for _, c := range [][2]string{
		{`UPDATE shop_payment.accounts SET balance = balance + 1`, "cents with customers"},
		{`UPDATE shop_stock.items SET free = free - 1`, "units free and reserved"},
		{`INSERT INTO shop_delivery.effects TABLE shop_delivery.effects`, "twice"},
		{`DELETE FROM shop_payment.effects`, "charges less refunds"},
		{`DELETE FROM shop_stock.effects`, "reservations less releases"},
	} {
		found := func() bool {
			return strings.Contains(fmt.Sprint(must(shop.Audit(t.Context(), r.options.DatabaseURL)).Check()), c[1])
		}
		before := found()
		must(conn.Exec(t.Context(), c[0]))
		if before || !found() {
			t.Errorf("%s: found before %v, after %v", c[0], before, found())
		}
	}
}

func TestDeliveryRestartsOnTheSamePort(t *testing.T) {
	r := open(t)
	schedule := r.steps("o", good)[2]
	first := r.want(wire.Applied, schedule.settle())
	r.options.Listen = r.services[shop.Delivery].Address()
	if _, err := shop.Spawn(t.Context(), shop.Delivery, r.options); err == nil || !strings.Contains(err.Error(), r.options.Listen) {
		t.Fatalf("on a port in use: %v", err)
	}
	r.services[shop.Delivery].Stop()
	delivery := must(shop.Spawn(t.Context(), shop.Delivery, r.options))
	defer delivery.Kill()
	held := must(delivery.Arm(faults.Rule{Fault: faults.HoldBefore, Match: shop.Schedules}))
	go func() { <-held.Reached(); held.Release() }()
	if again := r.want(wire.Applied, schedule.settle()); again.Object != first.Object {
		t.Fatalf("%+v after %+v", again, first)
	}
}
