package erase_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/service/erase"
	"example.com/guard/internal/store"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// world is a guard's database, with an eraser that has a connection of its own, as the command line's has.
type world struct {
	*guardtest.World
	t      *testing.T
	db     *pgxpool.Pool
	eraser erase.Eraser
}

// prepare starts no guard.
func prepare(t *testing.T, opts guardtest.Options) *world {
	t.Helper()
	t.Parallel()
	w := &world{World: guardtest.Prepare(t, opts), t: t}
	w.db = w.connect(w.Config.DatabaseURL, 4)
	w.eraser = w.eraserOn(w.connect(w.Config.DatabaseURL, 1))
	return w
}

func start(t *testing.T, opts guardtest.Options) *world {
	t.Helper()
	w := prepare(t, opts)
	w.Use(w.Replica())
	w.Grant()
	return w
}

func (w *world) connect(url string, connections int) *pgxpool.Pool {
	pool, err := store.Connect(w.t.Context(), url, connections)
	must(w.t, err)
	w.t.Cleanup(pool.Close)
	return pool
}

func (w *world) eraserOn(pool *pgxpool.Pool) erase.Eraser {
	w.t.Helper()
	connectors, err := connector.Load(w.Config.Connectors, w.Lookup)
	must(w.t, err)
	keys, err := w.Config.DataKeys("")
	must(w.t, err)
	ring, err := store.UnlockKeys(w.t.Context(), w.db, keys)
	must(w.t, err)
	s, err := store.Open(w.t.Context(), pool)
	must(w.t, err)
	s.UseKeys(ring)
	return erase.Eraser{Store: s, Connectors: connectors, Caller: access.Identity{Tenant: inventory.Tenant, Subject: "officer"}}
}

func (w *world) erase(object string) (model.Erasure, error) {
	return w.eraser.Erase(w.t.Context(), model.ErasureRequest{System: "inventory", Object: object, Reason: "Request 4711."})
}

func (w *world) mustErase(object string) {
	w.t.Helper()
	_, err := w.erase(object)
	must(w.t, err)
}

func (w *world) exec(sql string) {
	w.t.Helper()
	_, err := w.db.Exec(w.t.Context(), sql)
	must(w.t, err)
}

func (w *world) text(sql string, args ...any) (text string) {
	w.t.Helper()
	must(w.t, w.db.QueryRow(w.t.Context(), sql, args...).Scan(&text))
	return text
}

func (w *world) wantHolders(value string, want ...string) {
	w.t.Helper()
	rows := pgtest.Rows(w.t, w.Config.DatabaseURL)
	maps.DeleteFunc(rows, func(_, text string) bool { return !pgtest.Holds(text, value) })
	if got := slices.Sorted(maps.Keys(rows)); !slices.Equal(got, want) {
		w.t.Fatalf("%q is in %q, want %q", value, got, want)
	}
}
