// Package pgtest gives each test a real PostgreSQL database of its own. A test binary starts one
// server on first use, unless GUARD_TEST_DATABASE_URL names one whose user may create databases.
//
// [Primary] starts a server that can have standbys, and [PgBouncer] puts a pooler in front of one.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/platform/embeddedpg"
)

const timeout = 3 * time.Minute

// shared is the test binary's server.
var shared struct {
	once sync.Once
	url  string
	err  error

	mu        sync.Mutex
	templates map[string]func() (string, error)
	// idle holds the databases that Borrow may lend again, by template name.
	idle     map[string][]string
	cleanups []func() error
}

// Main runs the tests, stops the shared server and exits. Call it from TestMain.
func Main(m *testing.M) {
	code := m.Run()
	for i := len(shared.cleanups) - 1; i >= 0; i-- {
		if err := shared.cleanups[i](); err != nil {
			fmt.Fprintln(os.Stderr, "pgtest:", err)
			code = 1
		}
	}
	os.Exit(code)
}

// URL returns a fresh, empty database, which is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	return clone(t, "template0")
}

// FromTemplate returns a fresh copy of a database that prepare has set up. prepare runs once for each
// name in a test binary.
func FromTemplate(t testing.TB, name string, prepare func(ctx context.Context, url string) error) string {
	t.Helper()
	return clone(t, templateFor(t, name, prepare))
}

// Borrow is FromTemplate for tests that can ignore each other's rows. The database is the test's alone until it ends,
// and then goes to the next one as it is. Copying a database costs more than a short test does.
func Borrow(t testing.TB, name string, prepare func(ctx context.Context, url string) error) (address string) {
	t.Helper()
	shared.mu.Lock()
	if idle := shared.idle[name]; len(idle) > 0 {
		address, shared.idle[name] = idle[0], idle[1:]
	}
	shared.mu.Unlock()
	if address == "" {
		database, created, err := create(templateFor(t, name, prepare))
		if err != nil {
			t.Fatalf("pgtest: %v", err)
		}
		address = created
		atExit(func() error { return drop(database) })
	}
	t.Cleanup(func() {
		shared.mu.Lock()
		defer shared.mu.Unlock()
		if shared.idle == nil {
			shared.idle = map[string][]string{}
		}
		shared.idle[name] = append(shared.idle[name], address)
	})
	return address
}

func templateFor(t testing.TB, name string, prepare func(ctx context.Context, url string) error) string {
	t.Helper()
	shared.mu.Lock()
	if shared.templates == nil {
		shared.templates = map[string]func() (string, error){}
	}
	build, ok := shared.templates[name]
	if !ok {
		build = sync.OnceValues(func() (string, error) { return buildTemplate(prepare) })
		shared.templates[name] = build
	}
	shared.mu.Unlock()
	template, err := build()
	if err != nil {
		t.Fatalf("pgtest: template %s: %v", name, err)
	}
	return template
}

// Server returns a private server with real durability, for crash tests and benchmarks. It is stopped
// when the test ends.
func Server(t testing.TB) *embeddedpg.Server {
	t.Helper()
	return private(t, embeddedpg.Start)
}

func private(t testing.TB, start func(context.Context, string) (*embeddedpg.Server, error)) *embeddedpg.Server {
	t.Helper()
	server, remove, err := startScratch(start)
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	t.Cleanup(func() {
		if err := remove(); err != nil {
			t.Errorf("pgtest: %v", err)
		}
	})
	return server
}

func atExit(cleanup func() error) {
	shared.mu.Lock()
	defer shared.mu.Unlock()
	shared.cleanups = append(shared.cleanups, cleanup)
}

func startShared() {
	if shared.url = os.Getenv("GUARD_TEST_DATABASE_URL"); shared.url != "" {
		return
	}
	server, remove, err := startScratch(embeddedpg.StartDisposable)
	if shared.err = err; err == nil {
		shared.url = server.URL()
		atExit(remove)
	}
}

func clone(t testing.TB, template string) string {
	t.Helper()
	name, address, err := create(template)
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	t.Cleanup(func() {
		if err := drop(name); err != nil {
			t.Errorf("pgtest: %v", err)
		}
	})
	return address
}

func buildTemplate(prepare func(ctx context.Context, url string) error) (string, error) {
	name, address, err := create("template0")
	if err != nil {
		return "", err
	}
	atExit(func() error { return drop(name) })
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	if err := prepare(ctx, address); err != nil {
		return "", err
	}
	// A database with a session in it cannot be copied.
	return name, execute(
		"alter database "+name+" allow_connections false",
		"select pg_terminate_backend(pid) from pg_stat_activity where datname = '"+name+"' and usename = current_user")
}

func create(template string) (name, address string, err error) {
	if shared.once.Do(startShared); shared.err != nil {
		return "", "", shared.err
	}
	u, err := url.Parse(shared.url)
	if err != nil || u.Scheme == "" {
		return "", "", errors.New("GUARD_TEST_DATABASE_URL is not a postgres:// URL")
	}
	name = "guard_test_" + strings.ToLower(rand.Text())
	u.Path = "/" + name
	return name, u.String(), execute("create database " + name + " template " + template)
}

func drop(name string) error { return execute("drop database if exists " + name + " with (force)") }

func execute(statements ...string) error { return executeAt(shared.url, statements...) }

func executeAt(url string, statements ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}
