package migrations

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
)

type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// privilege is one thing that PostgreSQL can grant on one of the guard's objects, and whether a role has it.
type privilege struct {
	Name, Object string
	// Column is set for UPDATE.
	Column string
	// Held is what the role can use as it is. Reachable also counts the roles that it can become.
	Held, Reachable bool
	// Harmless marks a function that runs with its caller's rights.
	Harmless bool
}

func (p privilege) String() string {
	if p.Column != "" {
		return p.Name + " on " + p.Object + "." + p.Column
	}
	return p.Name + " on " + p.Object
}

func (p privilege) needed() bool {
	if p.Name == "EXECUTE" {
		return functions[p.Object]
	}
	r := relations[p.Object]
	return slices.Contains(r.whole, p.Name) || slices.Contains(r.update, p.Column)
}

func (p privilege) lacking() bool { return p.needed() && !p.Held }

// excessive passes over reading, which alters nothing.
func (p privilege) excessive() bool {
	return p.Reachable && !p.needed() && !p.Harmless && p.Name != "SELECT"
}

// ownSQL has those of the named relations and functions that are in the guard's schema. Others may share it.
const ownSQL = `
WITH home AS (SELECT relnamespace AS oid FROM pg_class WHERE oid = to_regclass('schema_versions')),
relations AS (SELECT * FROM pg_class WHERE relnamespace = (TABLE home) AND relname = ANY ($1::text[])),
functions AS (SELECT * FROM pg_proc WHERE pronamespace = (TABLE home) AND proname = ANY ($2::text[]))`

// own returns the arguments of a query that begins with ownSQL.
func own(more ...any) []any {
	return append([]any{slices.Collect(maps.Keys(relations)), slices.Collect(maps.Keys(functions))}, more...)
}

const privilegesSQL = ownSQL + `
SELECT privilege, object, col, bool_or(has AND r.rolname = $3), bool_or(has), harmless
FROM pg_roles r, LATERAL (
    SELECT p, relname, '', CASE WHEN p IN ('INSERT', 'REFERENCES') THEN has_any_column_privilege(r.oid, c.oid, p) ELSE has_table_privilege(r.oid, c.oid, p) END, false
    FROM relations c, unnest('{SELECT,INSERT,DELETE,TRUNCATE,REFERENCES,TRIGGER}'::text[]) p WHERE relkind <> 'S'
    UNION ALL SELECT 'UPDATE', relname, attname::text, has_column_privilege(r.oid, c.oid, attnum, 'UPDATE'), false
    FROM relations c JOIN pg_attribute ON attrelid = c.oid WHERE relkind <> 'S' AND attnum > 0 AND NOT attisdropped
    UNION ALL SELECT p, relname, '', has_sequence_privilege(r.oid, c.oid, p), false FROM relations c, unnest('{USAGE,UPDATE}'::text[]) p WHERE relkind = 'S'
    UNION ALL SELECT 'EXECUTE', proname, '', has_function_privilege(r.oid, f.oid, 'EXECUTE'), NOT prosecdef FROM functions f
) AS a (privilege, object, col, has, harmless)
WHERE pg_has_role($3::name, r.oid, 'MEMBER')
GROUP BY privilege, object, col, harmless ORDER BY object, privilege, col`

// privileges returns every privilege that there is on the guard's objects, as it stands for the role.
func privileges(ctx context.Context, db querier, role Role) ([]privilege, error) {
	rows, _ := db.Query(ctx, privilegesSQL, own(string(role))...) // CollectRows reports the error
	return pgx.CollectRows(rows, pgx.RowToStructByPos[privilege])
}

// powerSQL finds a way for a role to alter the guard's tables that no grant on them shows, and the role that it comes through.
// On PostgreSQL 15, CREATEROLE can join any role. A new schema can come before the guard's in the owner's search path.
const powerSQL = ownSQL + `
SELECT rolname, power FROM pg_roles r, LATERAL (VALUES
    (1, rolsuper, 'is a superuser'),
    (2, r.oid IN (SELECT relowner FROM relations UNION SELECT proowner FROM functions), 'owns the guard''s tables or functions'),
    (3, r.oid = (SELECT datdba FROM pg_database WHERE datname = current_database()), 'owns the database'),
    (4, r.oid = (SELECT nspowner FROM pg_namespace WHERE oid = (TABLE home)), 'owns the schema'),
    (5, rolcreaterole, 'has CREATEROLE'),
    (6, rolname IN ('pg_write_all_data', 'pg_write_server_files', 'pg_execute_server_program'), 'can write past any grant'),
    (7, has_database_privilege(r.oid, current_database(), 'CREATE'), 'has CREATE on the database'),
    (8, true, (SELECT 'has CREATE on schema ' || min(nspname) || ', perhaps through PUBLIC' FROM pg_namespace n
        WHERE nspname !~ '^pg_' AND has_schema_privilege(r.oid, n.oid, 'CREATE'))),
    (9, has_parameter_privilege(r.oid, 'session_replication_role', 'SET, ALTER SYSTEM'), 'can turn triggers off with session_replication_role')
) AS p (rank, has, power)
WHERE pg_has_role($3::name, r.oid, 'MEMBER') AND has AND power IS NOT NULL
ORDER BY rank, rolname <> $3, rolname LIMIT 1`
