package cli_test

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/remote"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
)

// examples writes the inventory system's three files as they are, and returns the variables that they need.
func examples(t *testing.T) variables {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string][]byte{
		"guard.yaml": inventory.Config, "inventory.yaml": inventory.Connector, "reserve-pair.yaml": inventory.Saga,
		"with-saga.yaml": slices.Concat(inventory.Config, []byte("sagas: [reserve-pair.yaml]\n")),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	inventory, err := inventory.New(t.Context(), inventory.Options{DatabaseURL: pgtest.URL(t), Token: "inventory-token"})
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(inventory)
	t.Cleanup(func() { inventory.Close(); server.Close() })
	return variables{
		"GUARD_CONFIG": filepath.Join(dir, "guard.yaml"), "GUARD_DATA_DIR": filepath.Join(dir, "data"), "GUARD_LISTEN": "127.0.0.1:0",
		"GUARD_JWT_SECRET": "a test secret of thirty-two bytes", "INVENTORY_URL": server.URL, "INVENTORY_TOKEN": "inventory-token",
	}
}

func serve(t *testing.T, env variables, flags ...string) (*running, string) {
	t.Helper()
	server := start(t, env, append([]string{"serve"}, flags...)...)
	return server, find(t, `url=(\S+)`, server.waitForOutput("msg=serving"))
}

func TestServeKeepsEmbeddedDataOverARestart(t *testing.T) {
	t.Parallel()
	env := examples(t)
	token := run(t, env, "token", "--sub=admin-1", "--tenant=tenant-demo", "--groups=guard-admins,agents").exits(0).stdout
	server, url := serve(t, env)
	admin := variables{"GUARD_URL": url, "GUARD_TOKEN": token}
	run(t, admin, "grant", "put", "agents", "--principal=group:agents", "--permissions=read,act,compensate", "--systems=*").exits(0)
	api, _ := remote.New(url, strings.TrimSpace(token))
	if _, err := remote.Read[model.Action](api.CreateAction(t.Context(), &model.CreateActionParams{IdempotencyKey: "reserve"}, guardtest.Reserve("T-71", 2))); err != nil { //nolint:bodyclose // Read closes it.
		t.Fatal(err)
	}
	run(t, env, "serve").exits(1, "another guard is using this data directory")
	server.stop().exits(0)

	key := filepath.Join(env["GUARD_DATA_DIR"], "data.key")
	if err := os.Rename(key, key+".away"); err != nil {
		t.Fatal(err)
	}
	run(t, env, "serve").exits(1, "put "+key+" back")
	if err := os.Link(key+".away", key); err != nil { // it fails if a new key is there
		t.Fatal(err)
	}

	server, admin["GUARD_URL"] = serve(t, env, "--config", filepath.Join(filepath.Dir(env["GUARD_CONFIG"]), "with-saga.yaml"))
	run(t, admin, "task", "show", "T-71").exits(0, "reserve inventory.reserve")
	run(t, admin, "task", "undo", "T-71", "--reason=After a restart.").exits(0, "is compensated")
	api, _ = remote.New(admin["GUARD_URL"], strings.TrimSpace(token))
	pair := model.SagaRequest{Saga: "reserve-pair", Task: "T-72", Input: []byte(`{"first":1,"second":2}`)}
	if task, err := remote.Read[model.Task](api.StartSaga(t.Context(), &model.StartSagaParams{IdempotencyKey: "pair", Prefer: "wait=60"}, pair)); err != nil || task.State != model.TaskStateCompleted { //nolint:bodyclose // Read closes it.
		t.Errorf("the saga is %s: %v", task.State, err)
	}
	run(t, admin, "task", "show", "T-72").exits(0, "Saga reserve-pair")
	server.stop().exits(0)
}

func TestMigrateCanBeRepeated(t *testing.T) {
	t.Parallel()
	env := examples(t)
	env["GUARD_DATABASE_URL"] = pgtest.URL(t)
	version := find(t, `version ([1-9]\d*)\.`, run(t, env, "migrate").exits(0).stdout)
	run(t, env, "migrate").exits(0, "The schema is at version "+version+".")
	if _, err := os.Stat(env["GUARD_DATA_DIR"]); err == nil {
		t.Error("an embedded database was made although database_url names one")
	}
}

func TestServerCommandsRefuseBadInput(t *testing.T) {
	t.Parallel()
	env := examples(t)
	run(t, env, "serve", "--config=missing.yaml").exits(1, "missing.yaml")
	run(t, env, "token", "--sub=agent-1").exits(2, "--tenant")
	run(t, env, "token", "--sub=agent-1", "--tenant=tenant-demo", "--ttl=0s").exits(2, "--ttl")
	delete(env, "INVENTORY_URL")
	run(t, env, "serve").exits(1, "inventory.yaml:10", "INVENTORY_URL")
	delete(env, "GUARD_JWT_SECRET")
	run(t, env, "token", "--sub=agent-1", "--tenant=tenant-demo").exits(1, "guard.yaml:", "hs256_secret")
}

func TestVersionAndHelp(t *testing.T) {
	t.Parallel()
	run(t, nil, "version").exits(0, "guard v1.2.3 (go")
	run(t, nil, "--version").exits(0, "guard v1.2.3 (go")
	run(t, nil, "help", "task", "undo").exits(0, "--digest")
	run(t, nil).exits(0, "demo", "serve", "handoff")
	if help := run(t, variables{"GUARD_TOKEN": "my-secret"}, "handoff", "resolve", "--help").exits(0, "--etag", "$GUARD_TOKEN"); strings.Contains(help.stdout, "my-secret") {
		t.Error("the help shows the token")
	}
	run(t, nil, "serv").exits(2, "serve")
}
