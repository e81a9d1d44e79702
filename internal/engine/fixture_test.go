package engine

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/access"
	"example.com/guard/internal/conditional"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/evidence"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/internal/wire"
	"example.com/guard/migrations"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// patience ends a wait for something that must happen. No passing test depends on it.
const patience = 30 * time.Second

var (
	agent = access.Identity{Tenant: inventory.Tenant, Subject: "agent"}
	// sends matches every write to the inventory.
	sends = faults.Match{Method: http.MethodPost, Times: faults.Always}
)

// fixture is a database in which agent may act, and the inventory on a loopback port.
type fixture struct {
	t          *testing.T
	url        string
	db         *pgxpool.Pool
	store      *store.Store
	inventory  *inventory.System
	connectors *connector.Set
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{t: t, url: pgtest.FromTemplate(t, "engine", migrate)}
	var err error
	f.db, err = store.Connect(t.Context(), f.url, 4)
	must(t, err)
	t.Cleanup(f.db.Close)
	f.store, err = store.Open(t.Context(), f.db)
	must(t, err)
	f.grant(access.Read, access.Act)

	f.inventory, err = inventory.New(t.Context(), inventory.Options{DatabaseURL: f.url, Token: "inventory-token"})
	must(t, err)
	server := httptest.NewServer(f.inventory)
	t.Cleanup(func() { f.inventory.Close(); server.Close() })

	// No call times out by itself, retries are prompt, and the text of a notice is redacted.
	file := filepath.Join(t.TempDir(), "inventory.yaml")
	must(t, os.WriteFile(file, []byte(strings.NewReplacer(
		"${INVENTORY_URL}", server.URL, "timeout: 1s", "timeout: 2m\nredact: [text]", "first_delay: 200ms", "first_delay: 10ms",
	).Replace(string(inventory.Connector))), 0o600))
	f.connectors, err = connector.Load([]string{file}, func(name string) (string, bool) { return "inventory-token", name == "INVENTORY_TOKEN" })
	must(t, err)
	return f
}

func migrate(ctx context.Context, url string) error {
	pool, err := store.Connect(ctx, url, 0)
	if err != nil {
		return err
	}
	defer pool.Close()
	_, err = migrations.Up(ctx, pool)
	return err
}

// grant replaces the agent's permissions, without telling any engine.
func (f *fixture) grant(permissions ...access.Permission) {
	f.t.Helper()
	policy, err := f.store.Policy(f.t.Context(), inventory.Tenant)
	must(f.t, err)
	policy.Grants = []access.Grant{{Principal: "sub:agent", Permissions: permissions, Systems: []wire.SystemName{access.AllSystems}, Tasks: access.AnyTask}}
	must(f.t, f.store.PutPolicy(f.t.Context(), inventory.Tenant, policy, task.Event{Type: task.EventGrantPut}, task.Notice{}))
}

// stored reads a task from the database, past every engine's cache.
func (f *fixture) stored(id wire.TaskID) *task.Task {
	f.t.Helper()
	t := task.New(key(id))
	_, err := f.store.Refresh(f.t.Context(), t, &access.Policy{})
	must(f.t, err)
	return t
}

func (f *fixture) wantPhase(id wire.TaskID, write wire.WriteID, want phase.Phase) *task.Write {
	f.t.Helper()
	w := f.stored(id).Writes[write]
	if w == nil || w.Phase != want {
		f.t.Fatalf("write %s is stored as %+v, want phase %s", write, w, want)
	}
	return w
}

func (f *fixture) waitForPhase(id wire.TaskID, write wire.WriteID, want phase.Phase) {
	f.t.Helper()
	waitFor(f.t, "write "+string(write)+" is "+string(want), func() bool { return f.stored(id).Writes[write].Phase == want })
}

// wantSends compares the keys of the writes that the inventory has received with the sorted ids.
func (f *fixture) wantSends(want ...string) {
	f.t.Helper()
	var got []string
	for _, r := range f.inventory.Requests(sends) {
		got = append(got, r.Key)
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		f.t.Errorf("the inventory received %q, want %q", got, want)
	}
}

// column returns the query's one column of text.
func (f *fixture) column(sql string) []string {
	f.t.Helper()
	rows, _ := f.db.Query(f.t.Context(), sql) // CollectRows reports the error
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	must(f.t, err)
	return values
}

// replica is an engine with its own store and connections. It takes up due work only after run.
type replica struct {
	*Engine
	t    *testing.T
	pool *pgxpool.Pool
	// offline makes new database connections fail.
	offline atomic.Bool
}

func (f *fixture) replica(t *testing.T, configure ...func(*Options)) *replica {
	t.Helper()
	r := &replica{t: t}
	config, err := pgxpool.ParseConfig(f.url)
	must(t, err)
	dial := config.ConnConfig.DialFunc
	config.ConnConfig.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		if r.offline.Load() {
			return nil, errors.New("the test has taken the database offline")
		}
		return dial(ctx, network, address)
	}
	r.pool, err = pgxpool.NewWithConfig(t.Context(), config)
	must(t, err)
	t.Cleanup(r.pool.Close)
	opts := Options{
		Client: conditional.New(nil), Connectors: f.connectors, CallsPerSystem: 8, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
		Settings: task.Settings{Lease: time.Hour, TaskDeadline: time.Hour, AnnounceTimeout: time.Hour, MissingConnectorTimeout: time.Hour, ActionsPerTask: 100},
	}
	t.Cleanup(opts.Client.Close)
	opts.Store, err = store.Open(t.Context(), r.pool)
	must(t, err)
	for _, change := range configure {
		change(&opts)
	}
	r.Engine = New(opts)
	t.Cleanup(func() { r.Close(t.Context()) }) // that context has ended, so calls in flight are aborted

	// The engine learns the policy now, so that a test's first rule runs once.
	r.view("none")
	return r
}

func (r *replica) run() {
	var wg sync.WaitGroup
	wg.Go(func() { r.Run(r.t.Context()) })
	r.t.Cleanup(wg.Wait)
}

// finishCalls waits until every call that has started is recorded.
func (r *replica) finishCalls() {
	r.t.Helper()
	must(r.t, receive(r.t, async(func() error { r.workers.running.Wait(); return nil })))
}

// open returns a handle that is in use until the test ends.
func (r *replica) open(id wire.TaskID) *Handle {
	h := r.Open(key(id))
	r.t.Cleanup(h.Release)
	return h
}

func (r *replica) change(id wire.TaskID, rule Rule) error {
	h := r.Open(key(id))
	defer h.Release()
	return h.Change(r.t.Context(), agent, rule)
}

// view has the engine read the task afresh, and returns the ids of its actions.
func (r *replica) view(id wire.TaskID) (actions []wire.WriteID) {
	r.t.Helper()
	h := r.Open(key(id))
	defer h.Release()
	must(r.t, h.View(r.t.Context(), agent, func(v task.View) error { actions = actionsOf(v.Task); return nil }))
	return actions
}

func key(id wire.TaskID) task.Key { return task.Key{Tenant: inventory.Tenant, ID: id} }

func actionsOf(t *task.Task) (ids []wire.WriteID) {
	for _, action := range t.Actions {
		ids = append(ids, action.ID)
	}
	return ids
}

func wantActions(t *testing.T, got []wire.WriteID, want ...wire.WriteID) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("the task has actions %q, want %q", got, want)
	}
}

func act(r evidence.Request) Rule {
	return func(tx *task.Tx) error {
		_, _, err := lifecycle.Act(tx, r)
		return err
	}
}

// reserve records an action that the engine sends.
func reserve(id wire.WriteID) Rule {
	return act(evidence.Request{ID: id, Type: "inventory.reserve", Mode: task.Execute, Input: []byte(`{"qty":1}`)})
}

// announce records an action that needs no call.
func announce(id wire.WriteID) Rule {
	return act(evidence.Request{ID: id, Type: "inventory.reserve", Mode: task.Announce, Input: []byte(`{"qty":1}`)})
}

func counted(runs *int, rule Rule) Rule {
	return func(tx *task.Tx) error {
		*runs++
		return rule(tx)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func async(work func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	return done
}

func receive[T any](t *testing.T, c <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(patience):
		t.Fatal("nothing was received")
	}
	return value
}

func waitFor(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for tick, end := time.Tick(2*time.Millisecond), time.Now().Add(patience); !condition(); <-tick {
		if time.Now().After(end) {
			t.Fatalf("never happened: %s", what)
		}
	}
}
