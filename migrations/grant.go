package migrations

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/platform/pglock"
)

// Role is a PostgreSQL role's name, as pg_roles spells it.
type Role string

func (r Role) quoted() string { return pgx.Identifier{string(r)}.Sanitize() }

// Serving is the role that may serve. It can retire only history older than Retention, and none if that is zero.
type Serving struct {
	Role      Role
	Retention time.Duration
}

// Permit gives a role what serving needs and no more, in place of any earlier one, and remembers it. With no role it renews the
// remembered one, and returns zero if there is none. It changes nothing if the role could alter the schema or history anyway.
func Permit(ctx context.Context, pool *pgxpool.Pool, s Serving) (Serving, error) {
	err := granting(ctx, pool, func(tx pgx.Tx, former Role, newer bool) error {
		switch {
		case s.Role == "" && former == "":
			s = Serving{}
			_, err := tx.Exec(ctx, `DELETE FROM serving_role`) // it may name one that has been dropped
			return err
		case newer:
			return errors.New("a later release has migrated this database, and only that knows what its serving role needs")
		case s.Role == "":
			s.Role = former
		}
		if err := refusePower(ctx, tx, s.Role); err != nil {
			return err
		}
		if err := admit(ctx, tx, s.Role); err != nil {
			return err
		}
		if err := grant(ctx, tx, former, s.Role); err != nil {
			return err
		}
		if err := refuseExcess(ctx, tx, s.Role); err != nil {
			return err
		}
		const sql = `INSERT INTO serving_role (name, retention) VALUES ($1, nullif($2::interval, '0'))
ON CONFLICT (one) DO UPDATE SET name = excluded.name, retention = excluded.retention`
		_, err := tx.Exec(ctx, sql, string(s.Role), s.Retention)
		return err
	})
	return s, err
}

// Regrant brings the remembered role's rights up to date with the schema.
func Regrant(ctx context.Context, pool *pgxpool.Pool) error {
	return granting(ctx, pool, func(tx pgx.Tx, role Role, newer bool) error {
		if newer {
			return nil
		}
		return grant(ctx, tx, role, role)
	})
}

// granting runs work in a transaction, with the remembered role if it still exists, and whether the schema is a later release's.
func granting(ctx context.Context, pool *pgxpool.Pool, work func(tx pgx.Tx, remembered Role, newer bool) error) error {
	return pglock.With(ctx, pool, func() error {
		return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			const sql = `SELECT coalesce((SELECT name FROM serving_role JOIN pg_roles ON rolname = name), ''), max(version_id) FROM schema_versions`
			var role Role
			var version int64
			if err := tx.QueryRow(ctx, sql).Scan(&role, &version); err != nil {
				return err
			}
			return work(tx, role, version > newest())
		})
	})
}

// grant takes everything from both roles, and gives the second what it needs. Either may be empty.
func grant(ctx context.Context, tx pgx.Tx, former, role Role) error {
	const sql = ownSQL + `
SELECT CASE relkind WHEN 'S' THEN 'SEQUENCE ' ELSE 'TABLE ' END || oid::regclass, relname, false, false FROM relations
UNION ALL SELECT 'FUNCTION ' || oid::regprocedure, proname, true, prosecdef AND has_function_privilege('public', oid, 'EXECUTE') FROM functions`
	var statements []string
	var object, name string
	var function, exposed bool
	rows, _ := tx.Query(ctx, sql, own()...) // ForEachRow reports the error
	_, err := pgx.ForEachRow(rows, []any{&object, &name, &function, &exposed}, func() error {
		if exposed { // a dump that is restored without its grants leaves it so
			statements = append(statements, "REVOKE ALL ON "+object+" FROM PUBLIC")
		}
		for _, r := range slices.Compact([]Role{former, role}) {
			if r != "" {
				statements = append(statements, "REVOKE ALL ON "+object+" FROM "+r.quoted()+" CASCADE")
			}
		}
		if needs := needsOf(name, function); role != "" && len(needs) > 0 {
			statements = append(statements, "GRANT "+strings.Join(needs, ", ")+" ON "+object+" TO "+role.quoted())
		}
		return nil
	})
	if err == nil && len(statements) > 0 {
		_, err = tx.Exec(ctx, strings.Join(statements, ";\n"))
	}
	if err != nil {
		return fmt.Errorf("set the serving role's rights: %w", err)
	}
	return nil
}

// needsOf returns an object's privileges as GRANT spells them.
func needsOf(name string, function bool) []string {
	switch r := relations[name]; {
	case function && functions[name]:
		return []string{"EXECUTE"}
	case function:
		return nil
	case len(r.update) > 0:
		return append(slices.Clone(r.whole), "UPDATE ("+strings.Join(r.update, ", ")+")")
	default:
		return r.whole
	}
}

// admit lets the role into the database and the schema, if it is not in yet. Only their owners can.
func admit(ctx context.Context, tx pgx.Tx, role Role) error {
	const sql = `
SELECT what, grantable FROM pg_class, LATERAL (VALUES
    ('CONNECT ON DATABASE ' || quote_ident(current_database()), has_database_privilege($1::name, current_database(), 'CONNECT'),
        has_database_privilege(current_database(), 'CONNECT WITH GRANT OPTION')),
    ('USAGE ON SCHEMA ' || relnamespace::regnamespace, has_schema_privilege($1::name, relnamespace, 'USAGE'),
        has_schema_privilege(relnamespace, 'USAGE WITH GRANT OPTION'))) AS door (what, held, grantable)
WHERE oid = 'schema_versions'::regclass AND NOT held`
	rows, _ := tx.Query(ctx, sql, string(role)) // CollectRows reports the error
	doors, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct {
		What      string
		Grantable bool
	}])
	for i := 0; err == nil && i < len(doors); i++ {
		statement := "GRANT " + doors[i].What + " TO " + role.quoted()
		if !doors[i].Grantable {
			return fmt.Errorf("role %q cannot reach the tables, and this role cannot let it; have an administrator run %s", role, statement)
		}
		_, err = tx.Exec(ctx, statement)
	}
	return err
}

func refusePower(ctx context.Context, tx pgx.Tx, role Role) error {
	var exists bool
	if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_roles WHERE rolname::text = $1)`, string(role)).Scan(&exists); err != nil {
		return err
	}
	if !exists {
		return fmt.Errorf("there is no role %q; make it first, with CREATE ROLE %s LOGIN PASSWORD '...'", role, role.quoted())
	}
	var through Role
	var power string
	switch err := tx.QueryRow(ctx, powerSQL, own(string(role))...).Scan(&through, &power); {
	case errors.Is(err, pgx.ErrNoRows):
		return nil
	case err != nil:
		return err
	case through != role:
		power = fmt.Sprintf("is a member of %q, which %s", through, power)
	}
	return unfit(role, power)
}

func refuseExcess(ctx context.Context, tx pgx.Tx, role Role) error {
	all, err := privileges(ctx, tx, role)
	if i := slices.IndexFunc(all, privilege.excessive); i >= 0 {
		return unfit(role, fmt.Sprintf("has %s through PUBLIC or another role", all[i]))
	}
	return err
}

func unfit(role Role, why string) error {
	return fmt.Errorf("role %q cannot be the serving role, because it could alter the schema or history: it %s", role, why)
}
