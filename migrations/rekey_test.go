package migrations_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
)

// The released digest of a request with a redacted card number confirms a guess of that number.
func TestReleasedDigestsOfRedactedInputAreKeyed(t *testing.T) {
	t.Parallel()
	d, _ := restorePaused(t, 3)
	db := connect(t, d.Config.DatabaseURL)
	one := func(sql string, args ...any) (value string) {
		check(t, db.QueryRowContext(t.Context(), sql, args...).Scan(&value))
		return value
	}
	released, other := one(`SELECT digest FROM writes WHERE id = 'redacted.w'`), one(`SELECT digest FROM writes WHERE id = 'redacted.a'`)
	d.Use(d.Replica())
	guardtest.Eventually(t, "the digest is gone", func() bool {
		return one(`SELECT count(*) FROM writes w WHERE id = 'redacted.w' AND strpos(w::text, $1) > 0`, released) == "0"
	})
	if got := one(`SELECT digest FROM writes WHERE id = 'redacted.a'`); got != other {
		t.Errorf("a digest with nothing to hide has become %s", got)
	}
	if got := one(`SELECT count(*) FROM unkeyed_tasks WHERE task = 'redacted-retry'`); got != "1" {
		t.Error("a write that is under way has not been left for later")
	}

	repeats := 0
	for _, r := range readPart[[]keyedRequest](t, 3, "requests") {
		if r.Key != "redacted.w" {
			continue
		}
		if repeats++; d.Agent.Post(r.Path, r.Key, r.Body).Header.Get("Idempotent-Replayed") != "true" {
			t.Error("the request no longer replays")
		}
		d.Agent.Post(r.Path, r.Key, json.RawMessage(strings.Replace(string(r.Body), "4111", "4112", 1))).Problem(http.StatusUnprocessableEntity, "key_reused")
	}
	if repeats != 1 {
		t.Fatalf("the fixture has %d such requests", repeats)
	}
}
