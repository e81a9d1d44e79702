package shop

import (
	"context"
	"net/http"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/participant"
)

// Nowhere is the address that delivery refuses.
const Nowhere = "nowhere"

const deliveryTables = `
CREATE SEQUENCE IF NOT EXISTS numbers;
CREATE SEQUENCE IF NOT EXISTS versions;
CREATE TABLE IF NOT EXISTS deliveries (
    id       text PRIMARY KEY DEFAULT 'DLV-' || nextval('numbers'),
    order_id text NOT NULL UNIQUE,
    address  text NOT NULL,
    state    text NOT NULL DEFAULT 'scheduled',
    etag     text NOT NULL DEFAULT '"dlv-v' || nextval('versions') || '"'
);`

const deliveryColumns = `id, order_id, address, state, etag`

type delivery struct {
	ID      string `json:"id"`
	Order   string `json:"order"`
	Address string `json:"address"`
	State   Kind   `json:"state"`
	ETag    string `json:"-"`
}

func deliveryRoutes(_ context.Context, _ *pgxpool.Pool, routes router, _ Options) error {
	routes.write("POST /deliveries", schedule)
	routes.write("POST /deliveries/{id}/cancel", cancel)
	routes.read("GET /deliveries/{id}", func(ctx context.Context, tx pgx.Tx, r *participant.Request) (participant.Answer, error) {
		d, err := row[delivery](ctx, tx, errNotFound, `SELECT `+deliveryColumns+` FROM deliveries WHERE id = $1`, r.PathValue("id"))
		return participant.Answer{ETag: d.ETag, Body: d}, err
	})
	return nil
}

func schedule(ctx context.Context, tx pgx.Tx, r *participant.Request) (participant.Answer, error) {
	var in delivery
	if err := r.Decode(&in); err != nil {
		return participant.Answer{}, err
	}
	if !validKeys(in.Order, in.Address) {
		return participant.Answer{}, reject("invalid_body", "A delivery needs an `order` and an `address`.")
	}
	if in.Address == Nowhere {
		return participant.Answer{}, reject("undeliverable", "No carrier goes to that address.")
	}
	d, err := row[delivery](ctx, tx, errRepeated,
		`INSERT INTO deliveries (order_id, address) VALUES ($1, $2) ON CONFLICT (order_id) DO NOTHING RETURNING `+deliveryColumns,
		in.Order, in.Address)
	if err != nil {
		return participant.Answer{}, err
	}
	return participant.Answer{Status: http.StatusCreated, ETag: d.ETag, Body: d}, record(ctx, tx, r.ID, d.Order, Scheduled, 0)
}

func cancel(ctx context.Context, tx pgx.Tx, r *participant.Request) (participant.Answer, error) {
	d, err := row[delivery](ctx, tx, errNotFound, `SELECT `+deliveryColumns+` FROM deliveries WHERE id = $1 FOR UPDATE`, r.PathValue("id"))
	if err != nil {
		return participant.Answer{}, err
	}
	if err := r.CheckVersion(d.ETag); err != nil {
		return participant.Answer{}, err
	}
	d, err = finishDelivery(ctx, tx, r.ID, d.Order, Cancelled)
	return participant.Answer{ETag: d.ETag, Body: d}, err
}

func finishDelivery(ctx context.Context, tx pgx.Tx, requestID, order string, state Kind) (delivery, error) {
	d, err := row[delivery](ctx, tx, participant.Refuse(http.StatusConflict, "not_scheduled", "The order has no scheduled delivery."),
		`UPDATE deliveries SET state = $2, etag = DEFAULT WHERE order_id = $1 AND state = $3 RETURNING `+deliveryColumns, order, state, Scheduled)
	if err != nil {
		return delivery{}, err
	}
	return d, record(ctx, tx, requestID, order, state, 0)
}

// Ship sends an order's delivery on its way, as the warehouse would, so that a cancel conflicts. Call it on delivery.
func (s *Service) Ship(ctx context.Context, order string) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		_, err := finishDelivery(ctx, tx, "", order, Shipped)
		return err
	})
}
