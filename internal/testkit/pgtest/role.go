package pgtest

import (
	"crypto/rand"
	"net/url"
	"strings"
	"testing"
)

// Login is a role, and a database's URL for it.
type Login struct{ Role, URL string }

// Role makes a role with no rights, which is dropped when the test ends. admin is a URL that this package has given.
func Role(t testing.TB, admin string) Login {
	t.Helper()
	name, password := "guard_test_"+strings.ToLower(rand.Text()), rand.Text()
	Execute(t, admin, "create role "+name+" login password '"+password+"'")
	t.Cleanup(func() {
		Execute(t, admin, `do $$ begin
if to_regrole('`+name+`') is not null then
    reassign owned by `+name+` to current_user; drop owned by `+name+`; drop role `+name+`;
end if; end $$`)
	})
	u := mustParse(admin)
	u.User = url.UserPassword(name, password)
	return Login{name, u.String()}
}

// Roles is an empty database as an administrator would set it up for two roles. Neither is a superuser.
type Roles struct {
	Admin string
	// Owner owns the schema `guard`, which both have as their search path. Serving has no rights yet.
	Owner, Serving Login
}

// TwoRoles returns a fresh one.
func TwoRoles(t testing.TB) Roles {
	t.Helper()
	admin := URL(t)
	r := Roles{admin, Role(t, admin), Role(t, admin)}
	Execute(t, admin, "create schema guard authorization "+r.Owner.Role,
		"alter role "+r.Owner.Role+" set search_path = guard", "alter role "+r.Serving.Role+" set search_path = guard")
	return r
}

// Execute runs statements that must succeed.
func Execute(t testing.TB, url string, statements ...string) {
	t.Helper()
	if err := executeAt(url, statements...); err != nil {
		t.Fatalf("pgtest: %v", err)
	}
}
