package migrations

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// ErrMigrate ends every error which says that the database is not ready for the serving role.
var ErrMigrate = errors.New("as the role that owns the tables, run guard migrate")

// Owns reports whether the pool's role owns the guard's tables, or could make them if there are none.
func Owns(ctx context.Context, pool *pgxpool.Pool) (owns bool, err error) {
	const sql = `
SELECT coalesce((SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = to_regclass('schema_versions')), has_schema_privilege(current_schema(), 'CREATE'), false)`
	err = pool.QueryRow(ctx, sql).Scan(&owns)
	return owns, err
}

// Check is Up for a role that cannot migrate. It returns the schema's version if the role can serve on it with this retention.
// It only reads, and waits for no migration.
func Check(ctx context.Context, pool *pgxpool.Pool, retention time.Duration) (version int64, err error) {
	var role Role
	var path string
	var readable *bool
	const sql = `SELECT current_user, current_setting('search_path'), has_table_privilege(to_regclass('schema_versions'), 'SELECT')`
	switch err := pool.QueryRow(ctx, sql).Scan(&role, &path, &readable); {
	case err != nil:
		return 0, err
	case readable == nil:
		return 0, fmt.Errorf("role %q finds none of the guard's tables on its search_path (%s), and cannot make them; %w --serving-role %s", role, path, ErrMigrate, role)
	case !*readable:
		return 0, fmt.Errorf("role %q neither owns the guard's tables nor may use them; %w --serving-role %s", role, ErrMigrate, role)
	}
	if err := pool.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM schema_versions`).Scan(&version); err != nil {
		return 0, err
	}
	if version < newest() {
		return 0, fmt.Errorf("the schema is at version %d, and this release needs %d; %w", version, newest(), ErrMigrate)
	}
	all, err := privileges(ctx, pool, role)
	if err != nil {
		return 0, err
	}
	// A later release has decided for its own schema.
	if i := slices.IndexFunc(all, privilege.lacking); i >= 0 && version == newest() {
		return 0, fmt.Errorf("role %q lacks %s; %w --serving-role %s", role, all[i], ErrMigrate, role)
	}
	return version, checkRetention(ctx, pool, retention)
}

// checkRetention refuses a retention that the database would not carry out, so that nothing is kept for longer than is configured.
func checkRetention(ctx context.Context, pool *pgxpool.Pool, retention time.Duration) error {
	var allowed bool
	err := pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM serving_role WHERE retention <= $1)`, retention).Scan(&allowed)
	if err != nil || allowed || retention == 0 {
		return err
	}
	return fmt.Errorf("retention would remove history sooner than the database lets the serving role; %w with this configuration", ErrMigrate)
}
