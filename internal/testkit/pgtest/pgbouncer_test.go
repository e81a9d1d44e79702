//go:build external

package pgtest_test

import (
	"errors"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/testkit/pgtest"
)

func TestExternalPgBouncerSharesSessionsAndEnds(t *testing.T) {
	var pooled string
	t.Run("while it runs", func(t *testing.T) {
		pooled = pgtest.PgBouncer(t, pgtest.URL(t), "default_pool_size = 1") + "&default_query_exec_mode=exec"
		first, err := pgx.Connect(t.Context(), pooled)
		if err != nil {
			t.Fatal(err)
		}
		defer first.Close(t.Context())
		if _, err := first.Exec(t.Context(), `set test.mark = 'first'`); err != nil {
			t.Fatal(err)
		}
		if got := query(t, pooled, `select current_setting('test.mark')`); got != "first" {
			t.Errorf("a second client sees %q, and not the session of the first", got)
		}
	})
	_, err := pgx.Connect(t.Context(), pooled)
	if !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("after its test, connecting gives %v", err)
	}
}
