package inventory

import (
	"context"
	"fmt"
	"net/http"

	"github.com/jackc/pgx/v5"

	"example.com/guard/participant"
)

// initStock sets the limit of a schema that has had no reservation and no limit. Any other keeps what it has.
func (s *System) initStock(ctx context.Context, units int) error {
	const set = `INSERT INTO stock (free) SELECT $1::bigint WHERE $1 > 0 AND NOT EXISTS (SELECT FROM reservations) ON CONFLICT DO NOTHING`
	if _, err := s.pool.Exec(ctx, set, units); err != nil {
		return err
	}
	return s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM stock)`).Scan(&s.limited)
}

// take removes units from stock, or puts them back if negative.
func (s *System) take(ctx context.Context, tx pgx.Tx, units int) error {
	if !s.limited || units == 0 {
		return nil
	}
	tag, err := tx.Exec(ctx, `UPDATE stock SET free = free - $1 WHERE free >= $1`, units)
	if err == nil && tag.RowsAffected() == 0 {
		return participant.Refuse(http.StatusUnprocessableEntity, "out_of_stock", fmt.Sprintf("There are not %d more units in stock.", units))
	}
	return err
}

// Stock returns how many units are free. It fails if the stock has no limit.
func (s *System) Stock(ctx context.Context) (int, error) {
	var free int
	if err := s.pool.QueryRow(ctx, `SELECT free FROM stock`).Scan(&free); err != nil {
		return 0, fmt.Errorf("read the stock, which needs Options.Stock: %w", err)
	}
	return free, nil
}
