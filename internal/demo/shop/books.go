package shop

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// Books are the three services' totals and effects at one instant.
type Books struct {
	// Money is in cents: what customers began with, what they have now, and what the shop holds.
	Money struct{ Opening, Customers, Till int64 }
	// Units are over all SKUs: what there was, what is free now, and what is reserved for orders.
	Units struct{ Opening, Free, Reserved int64 }
	// Orders are by the saga's task id. An order that never had an effect is the zero Order.
	Orders map[string]Order
}

// Effect is one write that took effect.
type Effect struct {
	At        time.Time
	Kind      Kind
	RequestID string
	// Amount is cents or units.
	Amount int64
}

// Order is what happened to one order, oldest first.
type Order []Effect

// Kinds returns the kinds of the effects, oldest first.
func (o Order) Kinds() []Kind {
	var kinds []Kind
	for _, e := range o {
		kinds = append(kinds, e.Kind)
	}
	return kinds
}

// Count returns how many effects are of the kind.
func (o Order) Count(kind Kind) int {
	n := 0
	for _, e := range o {
		if e.Kind == kind {
			n++
		}
	}
	return n
}

// Paid is the cents charged and not refunded.
func (o Order) Paid() int64 { return o.net(Charged, Refunded) }

// ReservedUnits is the units reserved and not released.
func (o Order) ReservedUnits() int64 { return o.net(Reserved, Released) }

func (o Order) net(plus, minus Kind) int64 {
	var sum int64
	for _, e := range o {
		switch e.Kind {
		case plus:
			sum += e.Amount
		case minus:
			sum -= e.Amount
		}
	}
	return sum
}

func (o Order) delivering() bool { return o.Count(Scheduled) > o.Count(Cancelled) }

// Fulfilled reports that the order is paid, has its stock and has a delivery.
func (o Order) Fulfilled() bool { return o.Paid() > 0 && o.ReservedUnits() > 0 && o.delivering() }

// Undone reports that nothing of the order stands.
func (o Order) Undone() bool { return o.Paid() == 0 && o.ReservedUnits() == 0 && !o.delivering() }

// Check reports what does not add up. It holds at every instant, even with orders under way.
func (b Books) Check() error {
	var errs []error
	expect := func(what string, got, want int64) {
		if got != want {
			errs = append(errs, fmt.Errorf("%s: %d, not %d", what, got, want))
		}
	}
	var paid, reserved int64
	for _, id := range slices.Sorted(maps.Keys(b.Orders)) {
		order := b.Orders[id]
		paid, reserved = paid+order.Paid(), reserved+order.ReservedUnits()
		if slices.ContainsFunc(order, func(e Effect) bool { return order.Count(e.Kind) > 1 }) {
			errs = append(errs, fmt.Errorf("order %s had an effect twice: %v", id, order.Kinds()))
		}
	}
	expect("cents with customers and in the till", b.Money.Customers+b.Money.Till, b.Money.Opening)
	expect("cents in the till, against the orders' charges less refunds", b.Money.Till, paid)
	expect("units free and reserved", b.Units.Free+b.Units.Reserved, b.Units.Opening)
	expect("units reserved, against the orders' reservations less releases", b.Units.Reserved, reserved)
	return errors.Join(errs...)
}

// Unfinished returns the orders that are neither fulfilled nor undone. When all work has settled there are none.
func (b Books) Unfinished() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(b.Orders)), func(id string) bool {
		return b.Orders[id].Fulfilled() || b.Orders[id].Undone()
	})
}

const (
	readTotals = `SELECT
		(SELECT coalesce(sum(opening), 0) FROM shop_payment.accounts),
		(SELECT coalesce(sum(balance), 0) FROM shop_payment.accounts),
		(SELECT balance FROM shop_payment.till),
		(SELECT coalesce(sum(opening), 0) FROM shop_stock.items),
		(SELECT coalesce(sum(free), 0) FROM shop_stock.items),
		(SELECT coalesce(sum(qty), 0) FROM shop_stock.holds WHERE state = 'reserved')`
	readEffects = `
		SELECT order_id, at, kind, request_id, amount
		FROM (TABLE shop_payment.effects UNION ALL TABLE shop_stock.effects UNION ALL TABLE shop_delivery.effects) e ORDER BY at`
)

// Audit reads the books straight from the database, in one snapshot. Each service must have been started once;
// none need be running.
func Audit(ctx context.Context, databaseURL string) (Books, error) {
	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return Books{}, fmt.Errorf("open the books: %w", err)
	}
	defer conn.Close(ctx)
	b := Books{Orders: map[string]Order{}}
	err = pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, readTotals).Scan(&b.Money.Opening, &b.Money.Customers, &b.Money.Till, &b.Units.Opening, &b.Units.Free, &b.Units.Reserved)
		if err != nil {
			return err
		}
		var order string
		var e Effect
		rows, _ := tx.Query(ctx, readEffects) // ForEachRow reports the error
		_, err = pgx.ForEachRow(rows, []any{&order, &e.At, &e.Kind, &e.RequestID, &e.Amount}, func() error {
			b.Orders[order] = append(b.Orders[order], e)
			return nil
		})
		return err
	})
	if err != nil {
		return Books{}, fmt.Errorf("read the books: %w", err)
	}
	return b, nil
}
