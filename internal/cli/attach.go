package cli

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/embeddedpg"
	"example.com/guard/internal/store"
)

// attach gives use one connection to the guard's database, whether or not a guard is running on it.
func (f dataDirFlag) attach(ctx context.Context, cfg *config.Config, use func(*pgxpool.Pool) error) (err error) {
	url := cfg.DatabaseURL
	if url == "" {
		var release func()
		if url, release, err = embeddedpg.Attach(ctx, f.DataDir, "guard"); err != nil {
			return err
		}
		defer release()
	}
	pool, err := store.ConnectToAny(ctx, url)
	if err != nil {
		return err
	}
	defer pool.Close()
	return use(pool)
}
