package migrations_test

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/cli"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/seal"
	"example.com/guard/internal/server"
	"example.com/guard/internal/service/sealer"
	"example.com/guard/internal/store"
	"example.com/guard/internal/testkit/guardtest"
)

// sealedRelease is a released database under a guard that has a data key.
type sealedRelease struct {
	deployment
	t *testing.T
}

func (s sealedRelease) guard(code int, args ...string) string {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	args = append(args, "--config", filepath.Join(s.Dir, "guard.yaml"))
	if got := cli.Run(s.t.Context(), args, &cli.Process{Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr, Env: s.Lookup}); got != code {
		s.t.Fatalf("guard %q exited with %d, want %d:\n%s%s", args, got, code, &stdout, &stderr)
	}
	return stdout.String()
}

// verifyBoth requires the same of the database and of its export.
func (s sealedRelease) verifyBoth(code int, texts ...string) {
	s.t.Helper()
	tenant, file := string(inventory.Tenant), filepath.Join(s.Dir, "export.jsonl")
	check(s.t, os.WriteFile(file, []byte(s.guard(0, "export", "--tenant", tenant)), 0o600))
	for _, args := range [][]string{{"verify", "--tenant", tenant}, {"verify", file, "--public-key", s.guard(0, "public-key")}} {
		said := strings.Join(strings.Fields(s.guard(code, args...)), " ")
		if slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(said, text) }) {
			s.t.Fatalf("guard %q said %s\nwant %q", args, said, texts)
		}
	}
}

func TestReleasedHistoryIsSealedAtTheUpgrade(t *testing.T) {
	t.Parallel()
	for schema, action := range map[int]string{1: "open-a", 3: "open.a"} {
		t.Run(fmt.Sprint("schema ", schema), func(t *testing.T) {
			t.Parallel()
			// The work in flight is overdue, so it goes on while the released history is sealed.
			url := load(t, schema, aged(t, read(t, dumpFile(schema)), time.Hour, `"created_at":"`))
			db := connect(t, url)
			count := func(sql string) (n int64) {
				t.Helper()
				check(t, db.QueryRowContext(t.Context(), sql).Scan(&n))
				return n
			}
			const eventsSQL = `SELECT sum(json_array_length(body)) FROM events`
			const evidenceSQL = `SELECT count(evidence) FROM writes`
			const decisionsSQL = `SELECT count(*) FROM handoffs WHERE strpos(body::text, '"resolution":') > 0`
			last, stored := count(`SELECT max(position) FROM events`), count(eventsSQL)+count(evidenceSQL)+count(decisionsSQL)
			released := storedRecords(t, url)
			if len(released) != int(stored) {
				t.Fatalf("the release has %d records, and %d are read", stored, len(released))
			}

			s := sealedRelease{deploy(t, url), t}
			file := filepath.Join(s.Dir, "guard.yaml")
			const key = "a data key of at least thirty-two bytes"
			check(t, os.WriteFile(file, []byte(read(t, file)+"\ndata_key: "+key+"\n"), 0o600))
			s.Config.DataKey = key
			restock(t, s.World, schema)
			s.Use(s.Replica())
			s.Agent.Act("after-the-upgrade", guardtest.Reserve("after-the-upgrade", 1))
			guardtest.Eventually(t, "a block of new history", func() bool { return count(`SELECT count(*) FROM seals WHERE NOT released`) > 0 })
			s.App.Stop()

			// A released block may also have evidence that work in flight has given to a released action meanwhile.
			marked := markedAsReleased(t, url)
			for _, r := range released {
				if !marked[r.String()] {
					t.Errorf("%s is not marked as released", r.Name)
				}
			}
			if through := count(`SELECT max(through_position) FROM seals WHERE released`); through != last {
				t.Errorf("the released blocks end at %d, and the released events at %d", through, last)
			}
			s.verifyBoth(0, "is as it was sealed", "Not yet sealed 0 records", fmt.Sprint(len(marked), " records are from before the upgrade to sealing"),
				fmt.Sprintf("Sealed %d events, %d pieces of evidence, %d decisions", count(eventsSQL), count(evidenceSQL), count(decisionsSQL)))

			_, err := db.ExecContext(t.Context(), `SET session_replication_role = replica;
UPDATE writes SET evidence = replace(evidence::text, '"qty":', '"qty":1')::json WHERE id = '`+action+`'`)
			check(t, err)
			s.verifyBoth(1, fmt.Sprintf(`the evidence of action %q in task "open" was changed`, action))
		})
	}
}

// readHistory migrates the database first.
func readHistory(t *testing.T, url string, read func(seal.Source) error) {
	t.Helper()
	db, err := server.OpenDatabase(t.Context(), &config.Config{DatabaseURL: url}, "")
	check(t, err)
	defer db.Close()
	check(t, store.ReadSnapshot(t.Context(), db.Pool, inventory.Tenant, func(s *store.Snapshot) error { return read(sealer.Source(t.Context(), s)) }))
}

func storedRecords(t *testing.T, url string) (records []seal.Record) {
	t.Helper()
	add := func(r *seal.Record) error {
		records = append(records, *r)
		return nil
	}
	readHistory(t, url, func(source seal.Source) error { return cmp.Or(source.Events(add), source.Held(add)) })
	return records
}

func markedAsReleased(t *testing.T, url string) map[string]bool {
	t.Helper()
	names := map[string]bool{}
	readHistory(t, url, func(source seal.Source) error {
		return source.Blocks(func(b *seal.Block) error {
			if !b.Released {
				return nil
			}
			return b.EachLeaf(func(l *seal.Leaf) { names[l.String()] = true })
		})
	})
	return names
}

// Released rows are converted as they are read, and then sealed. If this fails, so would verify on every upgraded database:
// change the code, and not the sums.
func TestReleasedRecordsKeepTheirDigests(t *testing.T) {
	t.Parallel()
	for schema, want := range map[int]string{
		1: "95 records, cda32f5f0ea3e2e52b97793da4d7c27672417d29a01c9d204ec1e6f3ffb35ea6",
		3: "1316 records, 0b1f456b82daa495729c7ca2b8ff513c081e9a8e347fd010731cdcf130863836",
	} {
		records := storedRecords(t, load(t, schema, read(t, dumpFile(schema))))
		lines := make([]string, len(records))
		for i, r := range records {
			lines[i] = fmt.Sprintf("%d %s %s %s %x %x\n", r.Kind, r.Task, r.ID, r.Position, r.Kept, r.Parts)
		}
		slices.Sort(lines)
		if got := fmt.Sprintf("%d records, %x", len(lines), sha256.Sum256([]byte(strings.Join(lines, "")))); got != want {
			t.Errorf("schema %d has %s, want %s", schema, got, want)
		}
	}
}
