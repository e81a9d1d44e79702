package pgtest_test

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func query(t *testing.T, url, sql string) (answer string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if err := conn.QueryRow(t.Context(), sql).Scan(&answer); err != nil {
		t.Fatal(err)
	}
	return answer
}

func execute(t *testing.T, url, sql string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if _, err := conn.Exec(t.Context(), sql); err != nil {
		t.Fatal(err)
	}
}

func TestCopiesOfATemplateAreSeparate(t *testing.T) {
	prepared := 0
	prepare := func(ctx context.Context, url string) error {
		prepared++
		conn, err := pgx.Connect(ctx, url) // Left open, as a careless caller would.
		if err != nil {
			return err
		}
		_, err = conn.Exec(ctx, `create table counter as select 0 as n`)
		return err
	}
	name := rand.Text()
	for range 2 {
		if got := query(t, pgtest.FromTemplate(t, name, prepare), `update counter set n = n + 1 returning n::text`); got != "1" {
			t.Errorf("counter = %s, want 1", got)
		}
	}
	if prepared != 1 {
		t.Errorf("prepared %d times", prepared)
	}
	if got := query(t, pgtest.URL(t), `select count(*)::text from pg_tables where schemaname = 'public'`); got != "0" {
		t.Errorf("a fresh database has %s tables", got)
	}
}

func TestPrivateServerIsDurableAndCanBeNamed(t *testing.T) {
	url := pgtest.Server(t).URL()
	if got := query(t, url, `show fsync`); got != "on" {
		t.Errorf("fsync = %s", got)
	}
	// With no temporary directory, the other binary cannot start a server of its own.
	other := exec.CommandContext(t.Context(), os.Args[0], "-test.run=TestCopiesOfATemplateAreSeparate")
	other.Env = append(os.Environ(), "GUARD_TEST_DATABASE_URL="+url, "TMPDIR="+os.DevNull)
	if output, err := other.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if got := query(t, url, `select count(*)::text from pg_database where datname like 'guard_test%'`); got != "0" {
		t.Errorf("%s databases were left behind", got)
	}
}
