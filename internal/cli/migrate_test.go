package cli_test

import (
	"os"
	"slices"
	"testing"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/pgtest"
)

func TestMigrateLetsAnotherRoleServe(t *testing.T) {
	t.Parallel()
	env, roles := examples(t), pgtest.TwoRoles(t)
	role := roles.Serving.Role
	run(t, env, "migrate", "--serving-role", role).exits(1, "the embedded database has one role")
	run(t, env, "migrate", "--serving-role", "").exits(2, "needs a role's name")

	env["GUARD_DATABASE_URL"] = roles.Serving.URL
	run(t, env, "serve").exits(1, "run guard migrate --serving-role "+role)

	env["GUARD_DATABASE_URL"] = roles.Owner.URL
	run(t, env, "migrate", "--serving-role", roles.Owner.Role).exits(1, "cannot be the serving role")
	run(t, env, "migrate", "--serving-role", role).exits(0, `Role "`+role+`" may serve. It can retire no history`)
	if err := os.WriteFile(env["GUARD_CONFIG"], slices.Concat(inventory.Config, []byte("retention: 90d\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	run(t, env, "migrate").exits(0, `Role "`+role+`" may serve. It can retire only history older than 90d.`)

	env["GUARD_DATABASE_URL"] = roles.Serving.URL
	run(t, env, "migrate").exits(0, "The schema is at version")
	run(t, env, "migrate", "--serving-role", role).exits(1, "the role that owns the tables")
	server, url := serve(t, env)
	run(t, env, "console", "--sub=owner-1", "--tenant=tenant-demo", "--url", url).exits(0, url+"/console")
	server.stop().exits(0)
}
