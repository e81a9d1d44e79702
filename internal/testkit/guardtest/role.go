package guardtest

import (
	"testing"
	"time"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/server"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/migrations"
)

// Permitted returns a migrated database whose serving role may serve with that retention.
func Permitted(t testing.TB, retention time.Duration) pgtest.Roles {
	t.Helper()
	roles := pgtest.TwoRoles(t)
	db, err := server.OpenDatabase(t.Context(), &config.Config{DatabaseURL: roles.Owner.URL}, "")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := migrations.Permit(t.Context(), db.Pool, migrations.Serving{Role: migrations.Role(roles.Serving.Role), Retention: retention}); err != nil {
		t.Fatal(err)
	}
	return roles
}
