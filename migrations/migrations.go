// Package migrations holds the database schema, and what the role that serves may do with it. A released migration is never edited.
package migrations

import (
	"context"
	"embed"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"example.com/guard/internal/platform/pglock"
)

//go:embed *.sql
var files embed.FS

// newest returns the version of this release's last migration.
func newest() int64 {
	entries, _ := files.ReadDir(".") // they are embedded, and a test checks their names
	version, _ := goose.NumericComponent(entries[len(entries)-1].Name())
	return version
}

// Up brings the schema to the newest version and returns that. Replicas that start together take turns.
func Up(ctx context.Context, pool *pgxpool.Pool) (version int64, err error) {
	db := stdlib.OpenDBFromPool(pool)
	defer func() { _ = db.Close() }()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files, goose.WithTableName("schema_versions"))
	if err != nil {
		return 0, err
	}
	err = pglock.With(ctx, pool, func() error {
		if _, err := provider.Up(ctx); err != nil {
			return fmt.Errorf("migrate: %w", err)
		}
		version, err = provider.GetDBVersion(ctx)
		return err
	})
	return version, err
}
