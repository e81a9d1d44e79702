package server

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/datakey"
	"example.com/guard/internal/platform/embeddedpg"
	"example.com/guard/internal/platform/jobs"
	"example.com/guard/internal/store"
	"example.com/guard/migrations"
)

// Database is an open, migrated database.
type Database struct {
	Pool *pgxpool.Pool
	// Version is the schema's.
	Version int64
	// Owner is set if the connections' role may migrate.
	Owner    bool
	Keys     *datakey.Ring
	embedded *embeddedpg.Server
}

// OpenDatabase connects to the configured database, or starts the embedded one under dataDir, and migrates it.
// A role that does not own the tables only checks that they are ready for it.
func OpenDatabase(ctx context.Context, cfg *config.Config, dataDir string) (_ *Database, err error) {
	db, url := &Database{}, cfg.DatabaseURL
	defer func() {
		if err != nil {
			db.Close()
		}
	}()
	if url == "" {
		if db.embedded, err = embeddedpg.Start(ctx, dataDir); err != nil {
			return nil, err
		}
		if url, err = db.embedded.EnsureDatabase(ctx, "guard"); err != nil {
			return nil, err
		}
	}
	if db.Pool, err = store.Connect(ctx, url, cfg.DatabaseConnections); err != nil {
		return nil, err
	}
	if db.Owner, err = migrations.Owns(ctx, db.Pool); err != nil {
		return nil, err
	}
	if db.Owner {
		return db, db.migrate(ctx)
	}
	return db, db.check(ctx, cfg)
}

func (db *Database) migrate(ctx context.Context) (err error) {
	if db.Version, err = migrations.Up(ctx, db.Pool); err != nil {
		return err
	}
	if err := jobs.Migrate(ctx, db.Pool); err != nil {
		return err
	}
	return migrations.Regrant(ctx, db.Pool)
}

func (db *Database) check(ctx context.Context, cfg *config.Config) (err error) {
	if db.Version, err = migrations.Check(ctx, db.Pool, cfg.Retention); err != nil {
		return err
	}
	if current, err := jobs.Migrated(ctx, db.Pool); err != nil || current {
		return err
	}
	return fmt.Errorf("the job queue's tables are older than this release; %w", migrations.ErrMigrate)
}

// Unlock opens the keyring. Migrating needs no key, so that it can be done by somebody who has none.
func (db *Database) Unlock(ctx context.Context, cfg *config.Config, dataDir string) error {
	embedded := cfg.DatabaseURL == ""
	if embedded && !db.hasKey(ctx) { // a new key could not open one that has
		if err := cfg.EnsureDataKey(dataDir); err != nil {
			return fmt.Errorf("cannot make a data key: %w", err)
		}
	}
	keys, err := cfg.DataKeys(dataDir)
	if err == nil {
		db.Keys, err = store.UnlockKeys(ctx, db.Pool, keys)
	}
	if errors.Is(err, datakey.ErrKeyNeeded) && embedded {
		return fmt.Errorf("%w, or put %s back", err, config.EmbeddedKeyFile(dataDir))
	}
	return err
}

func (db *Database) hasKey(ctx context.Context) bool {
	_, err := store.ReadKeys(ctx, db.Pool, nil)
	return errors.Is(err, datakey.ErrKeyNeeded)
}

// Close ends the connections, and the embedded server if there is one.
func (db *Database) Close() {
	if db.Pool != nil {
		db.Pool.Close()
	}
	if db.embedded != nil {
		_ = db.embedded.Stop() // committed data is on disk even if this fails
	}
}
