package shop

import (
	"context"
	"fmt"
	"net/http"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/participant"
)

const stockTables = `
CREATE SEQUENCE IF NOT EXISTS numbers;
CREATE SEQUENCE IF NOT EXISTS versions;
CREATE TABLE IF NOT EXISTS items (
    sku     text PRIMARY KEY,
    opening bigint NOT NULL,
    free    bigint NOT NULL CHECK (free >= 0)
);
CREATE TABLE IF NOT EXISTS holds (
    id       text PRIMARY KEY DEFAULT 'HOLD-' || nextval('numbers'),
    order_id text NOT NULL UNIQUE,
    sku      text NOT NULL REFERENCES items,
    qty      bigint NOT NULL CHECK (qty > 0),
    state    text NOT NULL DEFAULT 'reserved',
    etag     text NOT NULL DEFAULT '"hold-v' || nextval('versions') || '"'
);`

const holdColumns = `id, order_id, sku, qty, state, etag`

// hold is units set aside for an order.
type hold struct {
	ID    string `json:"id"`
	Order string `json:"order"`
	SKU   string `json:"sku"`
	Qty   int64  `json:"qty"`
	State Kind   `json:"state"`
	ETag  string `json:"-"`
}

func stockRoutes(ctx context.Context, pool *pgxpool.Pool, routes router, options Options) error {
	items := options.Items
	if items == nil {
		items = map[string]int64{"widget": 100}
	}
	for sku, units := range items {
		if _, err := pool.Exec(ctx, `INSERT INTO items VALUES ($1, $2, $2) ON CONFLICT DO NOTHING`, sku, units); err != nil {
			return fmt.Errorf("stock %q: %w", sku, err)
		}
	}
	routes.write("POST /holds", reserve)
	routes.write("POST /holds/{id}/release", release)
	routes.read("GET /holds/{id}", func(ctx context.Context, tx pgx.Tx, r *participant.Request) (participant.Answer, error) {
		h, err := row[hold](ctx, tx, errNotFound, `SELECT `+holdColumns+` FROM holds WHERE id = $1`, r.PathValue("id"))
		return participant.Answer{ETag: h.ETag, Body: h}, err
	})
	return nil
}

func reserve(ctx context.Context, tx pgx.Tx, r *participant.Request) (participant.Answer, error) {
	var in hold
	if err := r.Decode(&in); err != nil {
		return participant.Answer{}, err
	}
	if !validKeys(in.Order, in.SKU) || in.Qty < 1 {
		return participant.Answer{}, reject("invalid_body", "A hold needs an `order`, a `sku` and a `qty` of 1 or more.")
	}
	short := reject("out_of_stock", fmt.Sprintf("There are not %d units of %s in stock.", in.Qty, in.SKU))
	if err := update(ctx, tx, short, `UPDATE items SET free = free - $2 WHERE sku = $1 AND free >= $2`, in.SKU, in.Qty); err != nil {
		return participant.Answer{}, err
	}
	h, err := row[hold](ctx, tx, errRepeated,
		`INSERT INTO holds (order_id, sku, qty) VALUES ($1, $2, $3) ON CONFLICT (order_id) DO NOTHING RETURNING `+holdColumns,
		in.Order, in.SKU, in.Qty)
	if err != nil {
		return participant.Answer{}, err
	}
	return participant.Answer{Status: http.StatusCreated, ETag: h.ETag, Body: h}, record(ctx, tx, r.ID, h.Order, Reserved, h.Qty)
}

func release(ctx context.Context, tx pgx.Tx, r *participant.Request) (participant.Answer, error) {
	// Items are locked before holds are written, here as in reserve, so the two cannot deadlock.
	h, err := row[hold](ctx, tx, errNotFound, `SELECT `+holdColumns+` FROM holds WHERE id = $1 FOR UPDATE`, r.PathValue("id"))
	if err != nil {
		return participant.Answer{}, err
	}
	if err := r.CheckVersion(h.ETag); err != nil {
		return participant.Answer{}, err
	}
	if _, err := tx.Exec(ctx, `UPDATE items SET free = free + $2 WHERE sku = $1`, h.SKU, h.Qty); err != nil {
		return participant.Answer{}, err
	}
	h, err = row[hold](ctx, tx, participant.Refuse(http.StatusConflict, "not_reserved", h.ID+" is no longer reserved."),
		`UPDATE holds SET state = $2, etag = DEFAULT WHERE id = $1 AND state = $3 RETURNING `+holdColumns, h.ID, Released, Reserved)
	if err != nil {
		return participant.Answer{}, err
	}
	return participant.Answer{ETag: h.ETag, Body: h}, record(ctx, tx, r.ID, h.Order, Released, h.Qty)
}
