package migrations_test

import (
	"database/sql"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/migrations"
)

var benchWrites = flag.Int("writes", 1_000_000, "how many writes BenchmarkUpgrade migrates")

var schema3Tables = []string{"policies", "tasks", "writes", "handoffs", "requests", "batches", "events"}

// BenchmarkUpgrade migrates the first release's database, copied for as many tenants as give it that many writes. It fails
// unless every released column is as it was, and the last copy's tasks read as the original's do.
func BenchmarkUpgrade(b *testing.B) {
	for range b.N {
		b.StopTimer()
		url := load(b, 3, read(b, dumpFile(3)))
		db := connect(b, url)
		one := func(query string) (text string) {
			check(b, db.QueryRowContext(b.Context(), query).Scan(&text))
			return text
		}
		copies := one(fmt.Sprintf(`SELECT ceil(%d.0 / count(*)) - 1 FROM writes`, *benchWrites))
		sums := map[string]string{}
		for _, table := range schema3Tables {
			columns := one(`SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute WHERE attrelid = '` + table + `'::regclass AND attnum > 1`)
			copyTenant(b, db, table, columns, copies)
			sum := `SELECT count(*) || ' ' || sum(hashtextextended((tenant, ` + columns + `)::text, 0)) FROM ` + table
			sums[sum] = one(sum)
		}
		pool, err := store.Connect(b.Context(), url, 0)
		check(b, err)
		b.Cleanup(pool.Close)

		b.StartTimer()
		_, err = migrations.Up(b.Context(), pool)
		b.StopTimer()

		check(b, err)
		for sum, before := range sums {
			if after := one(sum); after != before {
				b.Errorf("%s: %s before, and %s after", sum, before, after)
			}
		}
		actionsOf := func(tenant string) (all []string) {
			check(b, store.ReadSnapshot(b.Context(), pool, wire.Tenant(tenant), func(s *store.Snapshot) error {
				return s.Tasks(b.Context(), func(t *task.Task, unreadable *store.UnreadableError) error {
					if unreadable != nil {
						return unreadable
					}
					for _, w := range t.Actions {
						all = append(all, fmt.Sprint(w.ID, w.State(), w.Target(), t.Disposition(w), string(w.Values().Input)))
					}
					return nil
				})
			}))
			return all
		}
		if original := actionsOf("tenant-demo"); len(original) == 0 || !slices.Equal(actionsOf("tenant-demo"+copies), original) {
			b.Error("the last copy does not read as the original does")
		}
		b.Logf("%s writes and %s handoffs. Seconds by migration: %s", one(`SELECT count(*) FROM writes`), one(`SELECT count(*) FROM handoffs`), one(`
SELECT string_agg(version_id || ': ' || round(extract(epoch FROM took)), ', ' ORDER BY version_id)
FROM (SELECT version_id, lead(tstamp) OVER (ORDER BY version_id) - tstamp AS took FROM schema_versions) v WHERE version_id > 3`))
	}
}

func copyTenant(b *testing.B, db *sql.DB, table, columns, copies string) {
	b.Helper()
	_, err := db.ExecContext(b.Context(), strings.NewReplacer("TABLE_NAME", table, "COLUMNS", columns, "COPIES", copies).Replace(`
SET LOCAL session_replication_role = replica;
INSERT INTO TABLE_NAME SELECT tenant || copy, COLUMNS FROM generate_series(1, COPIES) copy, TABLE_NAME ORDER BY copy;
ANALYZE TABLE_NAME`))
	check(b, err)
}
