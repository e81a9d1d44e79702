package shop

import (
	"context"
	"errors"
	"net/http"

	"github.com/jackc/pgx/v5"

	"example.com/guard/participant"
)

// Kind is what a write did to an order.
type Kind string

// The kinds.
const (
	Charged   Kind = "charged"
	Refunded  Kind = "refunded"
	Reserved  Kind = "reserved"
	Released  Kind = "released"
	Scheduled Kind = "scheduled"
	Cancelled Kind = "cancelled"
	Shipped   Kind = "shipped"
)

// The effect log has no unique constraint, so that it would show a double effect rather than prevent it.
const effectTable = `
CREATE TABLE IF NOT EXISTS effects (
    at         timestamptz NOT NULL DEFAULT clock_timestamp(),
    order_id   text NOT NULL,
    kind       text NOT NULL,
    request_id text NOT NULL,
    amount     bigint NOT NULL
);`

// record logs an effect in its write's transaction. The amount is cents or units.
func record(ctx context.Context, tx pgx.Tx, requestID, order string, kind Kind, amount int64) error {
	_, err := tx.Exec(ctx, `INSERT INTO effects (order_id, kind, request_id, amount) VALUES ($1, $2, $3, $4)`, order, kind, requestID, amount)
	return err
}

var (
	errNotFound = participant.Refuse(http.StatusNotFound, "not_found", "There is no such record.")
	errRepeated = participant.Refuse(http.StatusConflict, "order_exists", "Another request has already done this for the order.")
)

func reject(code, detail string) error {
	return participant.Refuse(http.StatusUnprocessableEntity, code, detail)
}

// row runs a query for one row, and returns ifNone if there is none.
func row[T any](ctx context.Context, tx pgx.Tx, ifNone error, sql string, args ...any) (T, error) {
	rows, _ := tx.Query(ctx, sql, args...) // CollectOneRow reports the error
	found, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[T])
	if errors.Is(err, pgx.ErrNoRows) {
		return found, ifNone
	}
	return found, err
}

// update runs a statement, and returns ifNone if it changed no row.
func update(ctx context.Context, tx pgx.Tx, ifNone error, sql string, args ...any) error {
	tag, err := tx.Exec(ctx, sql, args...)
	if err == nil && tag.RowsAffected() == 0 {
		return ifNone
	}
	return err
}

// validKeys reports whether every name is usable as a database key.
func validKeys(names ...string) bool {
	for _, name := range names {
		if name == "" || len(name) > 512 || !participant.IsText(name) {
			return false
		}
	}
	return true
}
