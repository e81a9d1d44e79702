package shop

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/participant"
)

const paymentTables = `
CREATE SEQUENCE IF NOT EXISTS numbers;
CREATE SEQUENCE IF NOT EXISTS versions;
CREATE TABLE IF NOT EXISTS accounts (
    customer text PRIMARY KEY,
    opening  bigint NOT NULL,
    balance  bigint NOT NULL CHECK (balance >= 0)
);
CREATE TABLE IF NOT EXISTS till (one boolean PRIMARY KEY DEFAULT true CHECK (one), balance bigint NOT NULL CHECK (balance >= 0));
INSERT INTO till (balance) VALUES (0) ON CONFLICT DO NOTHING;
CREATE TABLE IF NOT EXISTS charges (
    id       text PRIMARY KEY DEFAULT 'CHG-' || nextval('numbers'),
    order_id text NOT NULL UNIQUE,
    customer text NOT NULL REFERENCES accounts,
    amount   bigint NOT NULL CHECK (amount > 0),
    state    text NOT NULL DEFAULT 'charged',
    etag     text NOT NULL DEFAULT '"chg-v' || nextval('versions') || '"'
);
CREATE TABLE IF NOT EXISTS refunds (charge text PRIMARY KEY REFERENCES charges, amount bigint NOT NULL);`

const chargeColumns = `id, order_id, customer, amount, state, etag`

type charge struct {
	ID       string `json:"id"`
	Order    string `json:"order"`
	Customer string `json:"customer"`
	Amount   int64  `json:"amount"`
	State    Kind   `json:"state"`
	ETag     string `json:"-"`
}

type payments struct{ funds int64 }

func paymentRoutes(_ context.Context, _ *pgxpool.Pool, routes router, options Options) error {
	if options.Funds < 0 {
		return errors.New("the funds must not be negative")
	}
	routes.write("POST /charges", payments{funds: cmp.Or(options.Funds, 100_000)}.charge)
	routes.write("POST /charges/{id}/refund", refund)
	routes.read("GET /charges/{id}", func(ctx context.Context, tx pgx.Tx, r *participant.Request) (participant.Answer, error) {
		c, err := row[charge](ctx, tx, errNotFound, `SELECT `+chargeColumns+` FROM charges WHERE id = $1`, r.PathValue("id"))
		return participant.Answer{ETag: c.ETag, Body: c}, err
	})
	return nil
}

func (p payments) charge(ctx context.Context, tx pgx.Tx, r *participant.Request) (participant.Answer, error) {
	var in charge
	if err := r.Decode(&in); err != nil {
		return participant.Answer{}, err
	}
	if !validKeys(in.Order, in.Customer) || in.Amount < 1 {
		return participant.Answer{}, reject("invalid_body", "A charge needs an `order`, a `customer` and an `amount` of 1 or more.")
	}
	if _, err := tx.Exec(ctx, `INSERT INTO accounts VALUES ($1, $2, $2) ON CONFLICT DO NOTHING`, in.Customer, p.funds); err != nil {
		return participant.Answer{}, err
	}
	c, err := row[charge](ctx, tx, errRepeated,
		`INSERT INTO charges (order_id, customer, amount) VALUES ($1, $2, $3) ON CONFLICT (order_id) DO NOTHING RETURNING `+chargeColumns,
		in.Order, in.Customer, in.Amount)
	if err != nil {
		return participant.Answer{}, err
	}
	if err := transfer(ctx, tx, c.Customer, c.Amount); err != nil {
		return participant.Answer{}, err
	}
	return participant.Answer{Status: http.StatusCreated, ETag: c.ETag, Body: c}, record(ctx, tx, r.ID, c.Order, Charged, c.Amount)
}

// refund needs no version: the service's own rule is that a charge is refunded whole, once.
func refund(ctx context.Context, tx pgx.Tx, r *participant.Request) (participant.Answer, error) {
	c, err := row[charge](ctx, tx, errNotFound,
		`UPDATE charges SET state = $2, etag = DEFAULT WHERE id = $1 RETURNING `+chargeColumns, r.PathValue("id"), Refunded)
	if err != nil {
		return participant.Answer{}, err
	}
	again := participant.Refuse(http.StatusConflict, "already_refunded", c.ID+" has been refunded already.")
	if err := update(ctx, tx, again, `INSERT INTO refunds VALUES ($1, $2) ON CONFLICT DO NOTHING`, c.ID, c.Amount); err != nil {
		return participant.Answer{}, err
	}
	if err := transfer(ctx, tx, c.Customer, -c.Amount); err != nil {
		return participant.Answer{}, err
	}
	return participant.Answer{ETag: c.ETag, Body: c}, record(ctx, tx, r.ID, c.Order, Refunded, c.Amount)
}

// transfer moves cents from a customer to the till, or back if negative.
func transfer(ctx context.Context, tx pgx.Tx, customer string, cents int64) error {
	declined := reject("declined", "The customer's funds do not cover the charge.")
	if err := update(ctx, tx, declined, `UPDATE accounts SET balance = balance - $2 WHERE customer = $1 AND balance >= $2`, customer, cents); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `UPDATE till SET balance = balance + $1`, cents)
	return err
}
