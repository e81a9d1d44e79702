// Package guardtest runs a guard for a test, with real PostgreSQL, real HTTP, and the sample inventory as its business
// system. [Start] returns a [World], whose callers make requests. Every /v1 response is checked against openapi.yaml,
// so each test also tests the API's description.
package guardtest

import (
	"cmp"
	"context"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/server"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// Options change a World. The zero value runs the fixtures.
type Options struct {
	// Stock is what each inventory has; 0 is unlimited.
	Stock int
	// Warehouse adds a second inventory of that name, owned by team `logistics`.
	Warehouse bool
	// NoInventory leaves the sample inventory and its saga out, for a test that brings its own system.
	NoInventory bool
	// Tenant is the callers' tenant, if not the inventory's. No other test may use it, because such a World borrows a
	// database that holds earlier tests' tenants.
	Tenant wire.Tenant
	// Edits and ConfigEdits are pairs of old and new text, for the inventory's connector and for guard.yaml.
	Edits, ConfigEdits []string
	// Connectors and Sagas are the text of further files, and Env their variables.
	Connectors, Sagas []string
	Env               map[string]string
	// DatabaseURL is the guard's, if not a fresh one.
	DatabaseURL string
	Configure   func(*config.Config)
}

// World is a running guard with its business systems and callers.
type World struct {
	t      testing.TB
	tenant wire.Tenant
	App    *server.Replica
	URL    string
	Config *config.Config
	// Dir holds guard.yaml and the files that it names. Env holds their variables.
	Dir string
	Env map[string]string

	Inventory, Warehouse *inventory.System
	// Agent may read, act and compensate in its own tasks, by grant `agents`. Owner may read, compensate and
	// resolve in any, by grant `owners`. Admin manages grants.
	Agent, Owner, Admin *Caller
}

// Start runs a World until the test ends. The package's TestMain must call pgtest.Main.
func Start(t testing.TB, opts Options) *World {
	t.Helper()
	w := Prepare(t, opts)
	w.Use(w.Replica())
	w.Grant()
	return w
}

// Prepare makes the database, the business systems and the files, and starts no guard.
func Prepare(t testing.TB, opts Options) *World {
	t.Helper()
	w := &World{t: t, tenant: cmp.Or(opts.Tenant, inventory.Tenant), Dir: t.TempDir(), Env: map[string]string{
		"GUARD_LISTEN": "127.0.0.1:0", "GUARD_DATABASE_URL": opts.DatabaseURL, "GUARD_JWT_SECRET": "a test secret of thirty-two bytes",
	}}
	switch {
	case opts.DatabaseURL != "":
	case opts.Tenant != "":
		w.Env["GUARD_DATABASE_URL"] = pgtest.Borrow(t, "guard", migrate)
	default:
		w.Env["GUARD_DATABASE_URL"] = pgtest.FromTemplate(t, "guard", migrate)
	}
	for name, value := range opts.Env {
		w.Env[name] = value
	}
	var connectors, sagas []string
	if !opts.NoInventory {
		connectors, sagas = w.startInventories(opts), []string{string(inventory.Saga)}
	}
	files := "connectors: " + w.files("connector", append(connectors, opts.Connectors...)) + "\nsagas: " + w.files("saga", append(sagas, opts.Sagas...))
	w.write("guard.yaml", w.edit(inventory.Config, append([]string{"connectors: [inventory.yaml]", files + "\ndatabase_connections: 8\nshutdown_timeout: 5s"}, opts.ConfigEdits...)...))
	var err error
	if w.Config, err = config.Load(filepath.Join(w.Dir, "guard.yaml"), w.Lookup); err != nil {
		t.Fatal(err)
	}
	if opts.Configure != nil {
		opts.Configure(w.Config)
	}
	w.Agent, w.Owner, w.Admin = w.As("agent-1", "agents"), w.As("owner-1", "owners", "reservations"), w.As("admin-1", "guard-admins")
	return w
}

// startInventories starts the sample systems, and returns their connectors.
func (w *World) startInventories(opts Options) []string {
	connector := w.edit(inventory.Connector, opts.Edits...)
	business := pgtest.URL(w.t)
	w.Inventory = w.teach(business, "inventory", opts.Stock)
	if !opts.Warehouse {
		return []string{connector}
	}
	w.Warehouse = w.teach(business, "warehouse", opts.Stock)
	return []string{connector, strings.NewReplacer("system: inventory", "system: warehouse", "INVENTORY_", "WAREHOUSE_", "owner: reservations", "owner: logistics").Replace(connector)}
}

func (w *World) edit(file []byte, pairs ...string) string {
	text := string(file)
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			w.t.Fatalf("there is no %q to edit", pairs[i])
		}
		text = strings.ReplaceAll(text, pairs[i], pairs[i+1])
	}
	return text
}

func migrate(ctx context.Context, url string) error {
	db, err := server.OpenDatabase(ctx, &config.Config{DatabaseURL: url}, "")
	if err == nil {
		db.Close()
	}
	return err
}

// Lookup is os.LookupEnv for Env.
func (w *World) Lookup(name string) (string, bool) {
	value, ok := w.Env[name]
	return value, ok
}

func (w *World) write(name, text string) {
	if err := os.WriteFile(filepath.Join(w.Dir, name), []byte(text), 0o600); err != nil {
		w.t.Fatal(err)
	}
}

// files writes KIND-a.yaml, KIND-b.yaml and so on, and returns their names as a YAML list.
func (w *World) files(kind string, texts []string) string {
	names := make([]string, len(texts))
	for i, text := range texts {
		names[i] = kind + "-" + string(rune('a'+i)) + ".yaml"
		w.write(names[i], text)
	}
	return "[" + strings.Join(names, ", ") + "]"
}

func (w *World) teach(database, name string, stock int) *inventory.System {
	token := name + "-secret-token"
	system, err := inventory.New(w.t.Context(), inventory.Options{DatabaseURL: database, Schema: name, Token: token, Stock: stock})
	if err != nil {
		w.t.Fatal(err)
	}
	server := httptest.NewServer(system)
	w.t.Cleanup(func() { system.Close(); server.Close() })
	w.Env[strings.ToUpper(name)+"_URL"], w.Env[strings.ToUpper(name)+"_TOKEN"] = server.URL, token
	return system
}

// Replica starts a further guard on the same database, in this process.
func (w *World) Replica(changes ...func(*server.Options)) *server.Replica {
	w.t.Helper()
	log := slog.New(slog.NewTextHandler(w.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	opts := server.Options{Config: w.Config, Env: w.Lookup, Log: log, Version: "test"}
	if _, measuring := w.t.(*testing.B); !measuring {
		opts.Wrap = checkResponses(w.t)
	}
	for _, change := range changes {
		change(&opts)
	}
	replica, err := server.Start(w.t.Context(), opts)
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(replica.Stop)
	return replica
}

// Use points the callers at a replica.
func (w *World) Use(replica *server.Replica) { w.App, w.URL = replica, replica.URL() }

// Grant gives Agent and Owner their permissions.
func (w *World) Grant() {
	w.t.Helper()
	w.Admin.PutGrant("agents", "group:agents", model.ReachOwn, "read act compensate", "*")
	w.Admin.PutGrant("owners", "group:owners", model.ReachAny, "read compensate resolve", "*")
}

// Patience is how long a test waits for something that must happen.
const Patience = 60 * time.Second

// Eventually waits until the condition holds.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for end := time.Now().Add(Patience); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("never happened: %s", what)
		}
	}
}
