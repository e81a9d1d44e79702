//go:build record

package migrations_test

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/demo/faults"
)

var again = flag.Bool("again", false, "replace the schema's fixture")

// TestRecord makes the newest schema's fixture. Run it at the commit that is released:
//
//	go test -tags record -run TestRecord ./migrations
//
// The files of a released schema are never recorded again.
func TestRecord(t *testing.T) {
	schema := len(files(t))
	if _, err := os.Stat(dumpFile(schema)); err == nil && !*again {
		t.Fatalf("%s exists; -again replaces it", dumpFile(schema))
	}
	r := &recording{t: t, deployment: deploy(t, "")}
	defer r.Inventory.ReleaseAll()
	r.recordTimers()
	r.Use(r.Replica())
	r.recordDeliveries()
	r.recordEvidence()
	r.recordUndos()
	r.recordSagas()
	r.recordBatches()

	check(t, os.WriteFile(dumpFile(schema), r.dump(), 0o644))
	writeList(t, partFile(schema, "inventory"), r.inventoryWrites())
	writeList(t, partFile(schema, "requests"), r.requests)
	first, rewritten := observe(t, schema)
	writeAnswers(t, partFile(schema, "answers"), first)
	writeAnswers(t, partFile(schema, "rewritten"), rewritten)
}

func (r *recording) dump() []byte {
	commit, err := exec.Command("git", "rev-parse", "--short", "HEAD").Output()
	check(r.t, err)
	rows, err := exec.Command("pg_dump", "--data-only", "--column-inserts", "--rows-per-insert=100000",
		"--table", "policies|tasks|writes|handoffs|requests|batches|events", r.Config.DatabaseURL+"&options=-cTimeZone%3DUTC").Output()
	check(r.t, err)
	header := fmt.Appendf(nil, "-- The rows of a running guard at %s UTC, written by commit %s, from pg_dump. See record_test.go.\n",
		time.Now().UTC().Format(time.DateTime+".000000"), bytes.TrimSpace(commit))
	return append(header, bytes.Join(regexp.MustCompile(`(?ms)^INSERT .*?\);\n`).FindAll(rows, -1), nil)...)
}

// inventoryWrites leaves out what a gate answered, dropped or still holds: the inventory never saw it.
func (r *recording) inventoryWrites() (writes []inventoryWrite) {
	for _, q := range r.Inventory.Requests(faults.Match{}) {
		if q.Method != http.MethodGet && q.Status != 0 && q.Fault != faults.Answer {
			writes = append(writes, inventoryWrite{q.Method, q.Path, q.Key, q.IfMatch, q.Body, refusal(q.Status)})
		}
	}
	return writes
}

// writeList and writeAnswers put one entry on a line, so that a search shows a whole record.
func writeList[T any](t *testing.T, path string, list []T) {
	var lines []string
	for _, entry := range list {
		lines = append(lines, string(encode(t, entry)))
	}
	check(t, os.WriteFile(path, []byte("[\n"+strings.Join(lines, ",\n")+"\n]\n"), 0o644))
}

func writeAnswers(t *testing.T, path string, all answers) {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(all)) {
		lines = append(lines, fmt.Sprintf("%q:%s", key, encode(t, all[key])))
	}
	check(t, os.WriteFile(path, []byte("{\n"+strings.Join(lines, ",\n")+"\n}\n"), 0o644))
}
