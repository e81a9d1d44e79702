package migrations_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/pressly/goose/v3"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/server"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/migrations"
)

func pool(t *testing.T, url string) *pgxpool.Pool {
	t.Helper()
	p, err := pgxpool.New(t.Context(), url)
	check(t, err)
	t.Cleanup(p.Close)
	return p
}

func openAs(t *testing.T, login pgtest.Login, retention time.Duration) error {
	db, err := server.OpenDatabase(t.Context(), &config.Config{DatabaseURL: login.URL, Retention: retention}, "")
	if err == nil {
		db.Close()
	}
	return err
}

func permit(t *testing.T, owner *pgxpool.Pool, role string) (migrations.Serving, error) {
	return migrations.Permit(t.Context(), owner, migrations.Serving{Role: migrations.Role(role)})
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func TestARoleThatCouldAlterThingsAnywayIsRefused(t *testing.T) {
	t.Parallel()
	roles := guardtest.Permitted(t, 0)
	owner, admin := pool(t, roles.Owner.URL), logIn(t, roles.Admin)
	database := admin.Config().Database
	for _, c := range []struct{ setUp, cleanUp, want string }{
		{`ALTER ROLE {r} SUPERUSER`, ``, "it is a superuser"},
		{`ALTER ROLE {r} CREATEROLE`, ``, "it has CREATEROLE"},
		{`GRANT {owner} TO {r}`, ``, `it is a member of "{owner}", which owns the guard's tables`},
		{`ALTER ROLE {r} NOINHERIT; GRANT {owner} TO {g}; GRANT {g} TO {r}`, ``, `it is a member of "{owner}"`},
		{`ALTER ROLE {g} SUPERUSER; GRANT {g} TO {r}`, ``, `it is a member of "{g}", which is a superuser`},
		{`ALTER TABLE guard.people OWNER TO {r}`, `ALTER TABLE guard.people OWNER TO {owner}`, "it owns the guard's tables"},
		{`ALTER DATABASE {db} OWNER TO {r}`, `ALTER DATABASE {db} OWNER TO CURRENT_USER`, "it owns the database"},
		{`GRANT pg_write_all_data TO {r}`, ``, `"pg_write_all_data", which can write past any grant`},
		{`GRANT CREATE ON DATABASE {db} TO {r}`, ``, "it has CREATE on the database"},
		{`GRANT CREATE ON SCHEMA public TO PUBLIC`, `REVOKE CREATE ON SCHEMA public FROM PUBLIC`, "it has CREATE on schema public"},
		{`GRANT SET ON PARAMETER session_replication_role TO {r}`, ``, "it can turn triggers off"},
		{`GRANT DELETE ON guard.events TO PUBLIC`, `REVOKE ALL ON guard.events FROM PUBLIC`, "it has DELETE on events through"},
		{`GRANT UPDATE (tenant) ON guard.writes TO {g}; ALTER ROLE {r} NOINHERIT; GRANT {g} TO {r}`, ``, "it has UPDATE on writes.tenant through"},
		{`REVOKE CONNECT ON DATABASE {db} FROM PUBLIC; GRANT CONNECT ON DATABASE {db} TO {owner}`, `GRANT CONNECT ON DATABASE {db} TO PUBLIC`, "run GRANT CONNECT ON DATABASE"},
		{`DROP ROLE {r}`, ``, `there is no role "{r}"`},
	} {
		role := pgtest.Role(t, roles.Admin).Role
		names := strings.NewReplacer("{r}", role, "{g}", pgtest.Role(t, roles.Admin).Role, "{owner}", roles.Owner.Role, "{db}", database)
		pgtest.Execute(t, roles.Admin, names.Replace(c.setUp))
		_, err := permit(t, owner, role)
		wantError(t, err, names.Replace(c.want))
		pgtest.Execute(t, roles.Admin, names.Replace(c.cleanUp))
	}
	_, err := permit(t, owner, roles.Owner.Role)
	wantError(t, err, "it owns the guard's tables")
	admin.want(`SELECT name FROM guard.serving_role`, roles.Serving.Role)
	check(t, openAs(t, roles.Serving, 0))
}

func TestTheServingRoleStopsAtOnceAndSaysWhatToRun(t *testing.T) {
	t.Parallel()
	roles := pgtest.TwoRoles(t)
	refused := func(retention time.Duration, text string) {
		t.Helper()
		err := openAs(t, roles.Serving, retention)
		if wantError(t, err, text); !errors.Is(err, migrations.ErrMigrate) {
			t.Errorf("%v does not say what to run", err)
		}
	}
	refused(0, "finds none of the guard's tables on its search_path (guard)")

	// The schema of the release before this one.
	provider, err := goose.NewProvider(goose.DialectPostgres, connect(t, roles.Owner.URL), os.DirFS("."), goose.WithTableName("schema_versions"))
	check(t, err)
	_, err = provider.UpTo(t.Context(), 10)
	check(t, err)
	pgtest.Execute(t, roles.Owner.URL, `GRANT USAGE ON SCHEMA guard TO `+roles.Serving.Role)
	refused(0, "neither owns the guard's tables nor may use them; as the role that owns the tables, run guard migrate --serving-role "+roles.Serving.Role)
	pgtest.Execute(t, roles.Owner.URL, `GRANT SELECT ON schema_versions TO `+roles.Serving.Role)
	refused(0, "the schema is at version 10, and this release needs")

	check(t, openAs(t, roles.Owner, 0))
	refused(0, "lacks DELETE on batch_parts")
	owner := pool(t, roles.Owner.URL)
	_, err = permit(t, owner, roles.Serving.Role)
	check(t, err)
	check(t, openAs(t, roles.Serving, 0))

	refused(time.Hour, "retention would remove history sooner")
	_, err = migrations.Permit(t.Context(), owner, migrations.Serving{Retention: time.Hour})
	check(t, err)
	check(t, openAs(t, roles.Serving, time.Hour))
	check(t, openAs(t, roles.Serving, 2*time.Hour))
	refused(time.Minute, "retention would remove history sooner")

	pgtest.Execute(t, roles.Owner.URL, `DELETE FROM river_migration WHERE version = (SELECT max(version) FROM river_migration)`)
	refused(0, "the job queue's tables are older")
}

func TestLaterMigrationsKeepTheRightsCurrent(t *testing.T) {
	t.Parallel()
	roles := guardtest.Permitted(t, time.Hour)
	serving := logIn(t, roles.Serving.URL)
	// A table that is new has no grants, and a function from a dump without grants is open to all.
	const drift = `REVOKE ALL ON people FROM %[1]s; GRANT DELETE, UPDATE (body) ON events TO %[1]s; GRANT EXECUTE ON FUNCTION retire_tasks TO PUBLIC`
	pgtest.Execute(t, roles.Owner.URL, fmt.Sprintf(drift, roles.Serving.Role))
	wantError(t, openAs(t, roles.Serving, 0), "on people")

	check(t, openAs(t, roles.Owner, 0))

	check(t, openAs(t, roles.Serving, time.Hour))
	serving.want(`SELECT (has_table_privilege('events', 'DELETE') OR has_any_column_privilege('events', 'UPDATE')
		OR has_function_privilege('public', 'retire_tasks'::regproc, 'EXECUTE'))::text`, "false")
}

func TestAnOlderReleaseLeavesALaterOnesRightsAlone(t *testing.T) {
	t.Parallel()
	roles := guardtest.Permitted(t, 0)
	pgtest.Execute(t, roles.Owner.URL, `INSERT INTO schema_versions (version_id, is_applied) VALUES (999, true)`,
		`ALTER TABLE tasks ADD later int`, `GRANT UPDATE (later) ON tasks TO `+roles.Serving.Role)

	check(t, openAs(t, roles.Owner, 0))
	check(t, openAs(t, roles.Serving, 0))
	_, err := permit(t, pool(t, roles.Owner.URL), "")

	wantError(t, err, "a later release")
	logIn(t, roles.Serving.URL).want(`SELECT has_column_privilege('tasks', 'later', 'UPDATE')::text`, "true")
}

func TestAnotherRoleTakesThePlaceOfTheFirst(t *testing.T) {
	t.Parallel()
	roles := guardtest.Permitted(t, 0)
	owner, admin := pool(t, roles.Owner.URL), logIn(t, roles.Admin)
	next := pgtest.Role(t, roles.Admin).Role
	awkward, quoted := next+`"; X`, `"`+next+`""; X"`
	pgtest.Execute(t, roles.Admin, `ALTER ROLE `+next+` RENAME TO `+quoted)

	_, err := permit(t, owner, awkward)

	check(t, err)
	wantError(t, openAs(t, roles.Serving, 0), "nor may use them")
	admin.want(`SELECT has_table_privilege('`+awkward+`', 'guard.events', 'INSERT')::text`, "true")

	pgtest.Execute(t, roles.Admin, `DROP OWNED BY `+quoted, `DROP ROLE `+quoted)
	check(t, openAs(t, roles.Owner, 0))
	if serving, err := permit(t, owner, ""); err != nil || serving.Role != "" {
		t.Errorf("a role that was dropped gives %+v, %v", serving, err)
	}
	admin.want(`SELECT name FROM guard.serving_role`)
}
