package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/guard/internal/server"
	"example.com/guard/migrations"
)

type migrateCommand struct {
	configFlag
	dataDirFlag
	ServingRole *migrations.Role `placeholder:"NAME" help:"Give this PostgreSQL role what serving needs and no more, now and at later migrations."`
}

func (c *migrateCommand) Validate() error {
	if c.ServingRole != nil && strings.TrimSpace(string(*c.ServingRole)) == "" {
		return errors.New("--serving-role needs a role's name")
	}
	return nil
}

func (c *migrateCommand) Run(ctx context.Context, p *Process) error {
	cfg, err := c.load(p)
	if err != nil {
		return err
	}
	serving := migrations.Serving{Retention: cfg.Retention}
	if c.ServingRole != nil {
		if serving.Role = *c.ServingRole; cfg.DatabaseURL == "" {
			return errors.New("--serving-role needs a database_url: the embedded database has one role")
		}
	}
	db, err := server.OpenDatabase(ctx, cfg, c.DataDir)
	if err != nil {
		return err
	}
	defer db.Close()
	if !db.Owner && serving.Role != "" {
		return errors.New("--serving-role needs a database_url with the role that owns the tables")
	}
	if _, err = fmt.Fprintf(p.Stdout, "The schema is at version %d.\n", db.Version); err != nil || !db.Owner {
		return err
	}
	if serving, err = migrations.Permit(ctx, db.Pool, serving); err != nil || serving.Role == "" {
		return err
	}
	_, err = fmt.Fprintf(p.Stdout, "Role %q may serve. %s\n", serving.Role, retiring(serving.Retention))
	return err
}

func retiring(retention time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case retention == 0:
		return "It can retire no history, because retention is off."
	case retention%day == 0:
		return fmt.Sprintf("It can retire only history older than %dd.", retention/day)
	default:
		return fmt.Sprintf("It can retire only history older than %s.", retention)
	}
}
