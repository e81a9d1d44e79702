package export_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"example.com/guard/internal/cli"
	"example.com/guard/internal/server"
	"example.com/guard/internal/service/export"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var longTimeouts = guardtest.Options{Edits: []string{"timeout: 1s", "timeout: 20s"}, ConfigEdits: []string{"lease: 4s", "lease: 60s"}}

// run runs `guard export`, and returns its exit code and standard error.
func run(t *testing.T, w *guardtest.World, out io.Writer, args ...string) (int, string) {
	var stderr bytes.Buffer
	args = append([]string{"export", "--config", filepath.Join(w.Dir, "guard.yaml")}, args...)
	code := cli.Run(t.Context(), args, &cli.Process{Stdout: out, Stderr: &stderr, Env: w.Lookup})
	return code, stderr.String()
}

type lines map[export.Kind][]json.RawMessage

// parse reads a whole export, and checks it against the counts in its last line.
func parse(t *testing.T, text string) lines {
	t.Helper()
	all, counts := lines{}, export.Counts{}
	var line export.Line[json.RawMessage]
	for raw := range strings.Lines(text) {
		line.Data = nil
		if err := json.Unmarshal([]byte(raw), &line); err != nil || len(all) == 0 && line.Record != export.Start {
			t.Fatalf("%q: %v", raw, err)
		}
		if all[line.Record] = append(all[line.Record], line.Data); line.Record != export.Start && line.Record != export.End {
			counts[line.Record]++
		}
	}
	if line.Record != export.End || !reflect.DeepEqual(decode[export.Counts](t, all[export.End])[0], counts) {
		t.Fatalf("the export of %v ends with %s %s", counts, line.Record, line.Data)
	}
	return all
}

func exported(t *testing.T, w *guardtest.World, args ...string) (lines, string) {
	t.Helper()
	var out bytes.Buffer
	if code, stderr := run(t, w, &out, append([]string{"--tenant", "tenant-demo"}, args...)...); code != 0 {
		t.Fatalf("exit status %d: %s", code, stderr)
	}
	return parse(t, out.String()), out.String()
}

func decode[T any](t *testing.T, data []json.RawMessage) []T {
	t.Helper()
	values := make([]T, len(data))
	for i := range data {
		if err := json.Unmarshal(data[i], &values[i]); err != nil {
			t.Fatal(err)
		}
	}
	return values
}

func same[T any](t *testing.T, data []json.RawMessage, want ...T) {
	t.Helper()
	if got := decode[T](t, data); !reflect.DeepEqual(got, want) {
		t.Errorf("exported %+v\nthe API has %+v", got, want)
	}
}

func TestExportHoldsWhatTheAPIShows(t *testing.T) {
	t.Parallel()
	w := guardtest.Start(t, longTimeouts)
	w.Agent.Act("old-a", guardtest.Reserve("old", 1))
	w.Agent.UndoTask("old-u", "old")
	if _, err := w.App.Store().Retire(t.Context(), w.App.Store().Now()); err != nil {
		t.Fatal(err)
	}
	w.Admin.PutGrant("auditors", "group:auditors", model.ReachAny, "read", "*")
	w.AsIn("tenant-other", "other-admin", "guard-admins").PutGrant("other-grant", "sub:x", model.ReachAny, "read", "*")
	reservation := w.Agent.Act("a", guardtest.Reserve("T-71", 2)).Evidence.Object
	if _, err := w.Inventory.EditNote(t.Context(), reservation, "two\nlines \"é\""); err != nil {
		t.Fatal(err)
	}
	handoff := guardtest.Read[model.Intent](w.Agent.Undo("u", "a"), http.StatusCreated).Handoff
	w.Agent.Act("b", guardtest.Reserve("T-72", 1))
	preview := guardtest.Get[model.BatchPreview](w.Owner, "/v1/batches/preview?agent=nobody&since=2020-01-01T00:00:00Z")
	guardtest.Read[model.Batch](w.Owner.Post("/v1/batches", "B", model.BatchRequest{Agent: "nobody", Since: preview.Since, Until: preview.Until, Digest: preview.Digest, Reason: "Why."}), http.StatusCreated)

	auditor := w.As("auditor", "auditors", "guard-admins")
	var feed []model.Event
	guardtest.Eventually(t, "the feed reaches the batch", func() bool {
		feed = guardtest.Get[model.EventList](auditor, "/v1/events?limit=200").Items
		return len(feed) > 0 && feed[len(feed)-1].Type == "batch.started"
	})
	got, text := exported(t, w)
	same(t, got[export.Task], auditor.Task("T-71"), auditor.Task("T-72"))
	same(t, got[export.Action], auditor.Action("a"), auditor.Action("b"))
	same(t, got[export.Intent], auditor.Intent("u"))
	same(t, got[export.Handoff], guardtest.Get[model.HandoffList](auditor, "/v1/handoffs").Items...)
	same(t, got[export.Event], feed...)
	type named struct{ ID string }
	same(t, got[export.Handoff], named{handoff})
	same(t, got[export.RetiredTask], named{"old"})
	same(t, got[export.Batch], named{"B"})
	if len(got[export.Grant]) != 3 {
		t.Errorf("grants: %s", got[export.Grant])
	}
	for _, foreign := range []string{"other-", w.Env["INVENTORY_TOKEN"]} {
		if strings.Contains(text, foreign) {
			t.Errorf("the export holds %q", foreign)
		}
	}

	var out bytes.Buffer
	if code, stderr := run(t, w, &out, "--tenant", "tenant-dmeo"); code != 0 || !strings.Contains(stderr, "no records") || len(parse(t, out.String())) != 2 {
		t.Errorf("an unknown tenant: %d %s", code, stderr)
	}
	if code, stderr := run(t, w, writerFunc(func([]byte) (int, error) { return 0, errors.New("disk full") }), "--tenant", "tenant-demo"); code != 1 || !strings.Contains(stderr, "disk full") {
		t.Errorf("a full disk: %d %s", code, stderr)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestExportStreamsOneInstant(t *testing.T) {
	t.Parallel()
	w := guardtest.Start(t, longTimeouts)
	for i := range 3 { // each is larger than the export's buffer
		notice := model.ActionRequest{Task: fmt.Sprint("T-", i), Step: "notify", Type: "inventory.notify", Input: fmt.Appendf(nil, `{"text":%q}`, strings.Repeat("x", 100_000))}
		w.Agent.Act(fmt.Sprint("a-", i), notice)
	}
	var out bytes.Buffer
	meanwhile := sync.OnceFunc(func() { w.Agent.Act("latecomer", guardtest.Reserve("T-2", 1)) })
	writes := 0
	if code, stderr := run(t, w, writerFunc(func(p []byte) (int, error) {
		meanwhile()
		writes++
		return out.Write(p)
	}), "--tenant", "tenant-demo"); code != 0 {
		t.Fatal(stderr)
	}
	if got := parse(t, out.String()); len(got[export.Action]) != 3 || writes < 3 || strings.Contains(out.String(), "latecomer") {
		t.Errorf("%d actions in %d writes, or a later change shows", len(got[export.Action]), writes)
	}
}

func TestExportOfTheEmbeddedDatabase(t *testing.T) {
	t.Parallel()
	w, dir := guardtest.Prepare(t, longTimeouts), filepath.Join(t.TempDir(), "data")
	w.Env["GUARD_DATABASE_URL"], w.Config.DatabaseURL = "", ""
	code, stderr := run(t, w, io.Discard, "--tenant", "tenant-demo", "--data-dir", dir)
	if _, err := os.Stat(dir); code != 1 || !strings.Contains(stderr, "--data-dir") || err == nil {
		t.Fatalf("with no database: %d %s", code, stderr)
	}

	guard, err := server.Start(t.Context(), server.Options{Config: w.Config, Env: w.Lookup, DataDir: dir, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	defer guard.Stop()
	w.Use(guard)
	w.Grant()
	a := w.Agent.Act("a", guardtest.Reserve("T-71", 1))
	running, _ := exported(t, w, "--data-dir", dir)
	same(t, running[export.Action], a)
	w.Agent.Act("b", guardtest.Reserve("T-72", 1))
	guard.Stop()
	if stopped, _ := exported(t, w, "--data-dir", dir); len(stopped[export.Action]) != 2 {
		t.Errorf("with the guard stopped: %s", stopped[export.Action])
	}
}
