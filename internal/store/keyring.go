package store

import (
	"bytes"
	"context"
	"errors"
	"maps"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/platform/datakey"
)

// UnlockKeys opens the database's keyring with the configured keys, and stores it again if they call for that.
func UnlockKeys(ctx context.Context, pool *pgxpool.Pool, keys []datakey.Key) (ring *datakey.Ring, err error) {
	err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		// Replicas that start together must not each make a secret of their own.
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('keyring'))`); err != nil {
			return err
		}
		stored, err := readKeyring(ctx, tx)
		if err != nil {
			return err
		}
		var next datakey.Keyring
		if ring, next, err = datakey.Unlock(keys, stored); err != nil || maps.EqualFunc(stored, next, bytes.Equal) {
			return err
		}
		var batch pgx.Batch
		batch.Queue(`DELETE FROM keyring`)
		for id, secrets := range next {
			batch.Queue(`INSERT INTO keyring (id, secrets) VALUES ($1, $2)`, string(id), secrets)
		}
		return tx.SendBatch(ctx, &batch).Close()
	})
	return ring, err
}

// ReadKeys is UnlockKeys for a command that looks at a database, which may be a standby. It stores nothing.
func ReadKeys(ctx context.Context, pool *pgxpool.Pool, keys []datakey.Key) (*datakey.Ring, error) {
	const undefinedTable = "42P01"
	stored, err := readKeyring(ctx, pool)
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok && pg.Code == undefinedTable || err == nil && len(stored) == 0 {
		return nil, ErrNoKeyring
	} else if err != nil {
		return nil, err
	}
	ring, _, err := datakey.Unlock(keys, stored)
	return ring, err
}

// ErrNoKeyring means that no guard of this release has started on the database.
var ErrNoKeyring = errors.New("the database has no keyring yet; start the guard on it first")

func readKeyring(ctx context.Context, db querier) (datakey.Keyring, error) {
	stored := datakey.Keyring{}
	var id datakey.ID
	var secrets []byte
	rows, _ := db.Query(ctx, `SELECT id, secrets FROM keyring`) // ForEachRow reports the error
	_, err := pgx.ForEachRow(rows, []any{&id, &secrets}, func() error {
		stored[id] = secrets
		return nil
	})
	return stored, err
}

// UseKeys gives a new Store its keys.
func (s *Store) UseKeys(ring *datakey.Ring) { s.keys = ring }

// Keys returns the ring that UseKeys gave.
func (s *Store) Keys() *datakey.Ring { return s.keys }
