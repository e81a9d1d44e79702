package migrations_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/server"
	"example.com/guard/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func files(t *testing.T) []string {
	t.Helper()
	names, err := filepath.Glob("*.sql")
	check(t, err)
	return names
}

func TestReleasedMigrationsAreUnchanged(t *testing.T) {
	var sums strings.Builder
	for _, name := range files(t) {
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256([]byte(read(t, name))), name)
	}
	if pinned := read(t, "SHA256SUMS"); sums.String() != pinned {
		t.Errorf("The migrations are\n%sand SHA256SUMS has\n%s"+
			"A released one never changes: add another, and append its line.", &sums, pinned)
	}
}

func TestReplicasMigrateTogether(t *testing.T) {
	t.Parallel()
	cfg := &config.Config{DatabaseURL: pgtest.URL(t), DatabaseConnections: 2}
	newest, start := int64(len(files(t))), make(chan struct{})
	var replicas sync.WaitGroup
	for range 5 {
		replicas.Go(func() {
			<-start
			db, err := server.OpenDatabase(t.Context(), cfg, "")
			if err != nil {
				t.Error(err)
				return
			}
			defer db.Close()
			var applied int64
			if err := db.Pool.QueryRow(t.Context(), `SELECT count(*) FROM schema_versions WHERE version_id > 0`).Scan(&applied); err != nil || applied != newest || db.Version != newest {
				t.Errorf("version %d after %d migrations, want %d; %v", db.Version, applied, newest, err)
			}
		})
	}
	close(start)
	replicas.Wait()
}

// In a rolling upgrade, an old replica may restart after a new one has migrated.
func TestOlderReleaseStartsOnANewerSchema(t *testing.T) {
	t.Parallel()
	cfg := &config.Config{DatabaseURL: pgtest.URL(t)}
	db, err := server.OpenDatabase(t.Context(), cfg, "")
	check(t, err)
	defer db.Close()
	_, err = db.Pool.Exec(t.Context(), `INSERT INTO schema_versions (version_id, is_applied) VALUES ($1, true)`, db.Version+1)
	check(t, err)
	older, err := server.OpenDatabase(t.Context(), cfg, "")
	check(t, err)
	defer older.Close()
	if older.Version != db.Version+1 {
		t.Errorf("the schema went to version %d", older.Version)
	}
}
