package cli

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/service/export"
	"example.com/guard/internal/store"
	"example.com/guard/internal/wire"
)

type exportCommands struct {
	Export exportCommand `cmd:"" help:"Print a tenant's history as JSON Lines. It works beside a running guard."`
}

type exportCommand struct {
	configFlag
	dataDirFlag
	Tenant wire.Tenant `required:"" placeholder:"NAME" help:"The tenant."`
}

func (c *exportCommand) Run(ctx context.Context, p *Process) error {
	cfg, err := c.load(p)
	if err != nil {
		return err
	}
	connectors, err := connector.Load(cfg.Connectors, p.Env)
	if err != nil {
		return err
	}
	return c.attach(ctx, cfg, func(pool *pgxpool.Pool) error {
		return store.ReadSnapshot(ctx, pool, c.Tenant, func(s *store.Snapshot) error {
			counts, err := export.Write(ctx, p.Stdout, s, connectors)
			if err != nil {
				return fmt.Errorf("the export is incomplete: %w", err)
			}
			if n := counts[export.UnreadableTask]; n > 0 {
				fmt.Fprintf(p.Stderr, "guard: tasks that cannot be read: %d. Each has a line of kind %s.\n", n, export.UnreadableTask)
			}
			if len(counts) == 0 {
				fmt.Fprintf(p.Stderr, "guard: tenant %q has no records.\n", c.Tenant)
			}
			return nil
		})
	})
}
