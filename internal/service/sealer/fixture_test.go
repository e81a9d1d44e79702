package sealer_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/cli"
	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/service/sealer"
	"example.com/guard/internal/store"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	tenant    = string(inventory.Tenant)
	firstKey  = "the first data key, of thirty-two bytes"
	secondKey = "the second data key, of thirty-two bytes"
	intact    = "is as it was sealed"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type world struct {
	*guardtest.World
	t *testing.T
	// db is a superuser's connection on which no trigger fires.
	db      *pgx.Conn
	keyless string
}

// prepare starts no guard, and sets no data key.
func prepare(t *testing.T, opts guardtest.Options) *world {
	t.Helper()
	t.Parallel()
	opts.Edits = append(opts.Edits, "timeout: 1s", "timeout: 50s")
	opts.ConfigEdits = append(opts.ConfigEdits, "lease: 4s", "lease: 2m")
	w := &world{World: guardtest.Prepare(t, opts), t: t}
	text, err := os.ReadFile(w.configFile())
	must(t, err)
	w.keyless, w.db = string(text), w.connect()
	if opts.DatabaseURL == "" {
		w.exec(`SET session_replication_role = replica`)
	}
	return w
}

func start(t *testing.T, opts guardtest.Options) *world {
	t.Helper()
	w := prepare(t, opts)
	w.restart(firstKey)
	w.Grant()
	return w
}

func (w *world) connect() *pgx.Conn {
	conn, err := pgx.Connect(w.t.Context(), w.Config.DatabaseURL)
	must(w.t, err)
	w.t.Cleanup(func() { _ = conn.Close(w.t.Context()) })
	return conn
}

func (w *world) configFile() string { return filepath.Join(w.Dir, "guard.yaml") }

// configure sets the data key, and then the previous ones.
func (w *world) configure(keys ...string) {
	w.t.Helper()
	text := w.keyless
	if len(keys) > 0 {
		text += fmt.Sprintf("\ndata_key: %q\nprevious_data_keys: %s\n", keys[0], jsonvalue.Must(keys[1:]))
	}
	must(w.t, os.WriteFile(w.configFile(), []byte(text), 0o600))
	var err error
	w.Config, err = config.Load(w.configFile(), w.Lookup)
	must(w.t, err)
}

func (w *world) restart(keys ...string) {
	w.t.Helper()
	if w.App != nil {
		w.App.Stop()
	}
	w.configure(keys...)
	w.Use(w.Replica())
}

func (w *world) exec(sql string, args ...any) {
	w.t.Helper()
	_, err := w.db.Exec(w.t.Context(), sql, args...)
	must(w.t, err)
}

func query[T any](w *world, sql string, args ...any) (value T) {
	w.t.Helper()
	must(w.t, w.db.QueryRow(w.t.Context(), sql, args...).Scan(&value))
	return value
}

// seal does at once what the running guard would do within a second.
func (w *world) seal() { w.t.Helper(); w.sealWith(w.App.Store()) }

func (w *world) sealWith(s *store.Store) {
	w.t.Helper()
	guardtest.Eventually(w.t, "all is sealed", func() bool {
		_, err := sealer.New(s, nil, slog.New(slog.DiscardHandler)).Round(w.t.Context())
		must(w.t, err)
		chains, err := s.Chains(w.t.Context(), time.Minute)
		must(w.t, err)
		return !slices.ContainsFunc(chains, func(c store.Chain) bool { return c.Behind || c.Head.Signed() != s.Keys().HasKey() })
	})
}

// holdSealing begins a commit of events, so that nothing later can be sealed until it is released.
func (w *world) holdSealing() (release func()) {
	conn := w.connect()
	_, err := conn.Exec(w.t.Context(), `BEGIN; LOCK events IN ROW EXCLUSIVE MODE; SELECT pg_current_xact_id()`)
	must(w.t, err)
	return func() { must(w.t, conn.Close(w.t.Context())) }
}

// save returns a function that puts the history back as it is now.
func (w *world) save() (restore func()) {
	var back string
	for _, table := range []string{"tasks", "events", "writes", "handoffs", "seals"} {
		columns := query[string](w, `SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''`, table)
		w.exec(fmt.Sprintf(`CREATE TEMPORARY TABLE saved_%s AS SELECT %s FROM %[1]s`, table, columns))
		back += fmt.Sprintf(`DELETE FROM %s; INSERT INTO %[1]s (%s) TABLE saved_%[1]s;`, table, columns)
	}
	return func() { w.exec(back) }
}

// outcome is what a command left behind.
type outcome struct {
	t              *testing.T
	args           []string
	code           int
	stdout, stderr string
}

func run(t *testing.T, env func(string) (string, bool), args ...string) outcome {
	var stdout, stderr bytes.Buffer
	code := cli.Run(t.Context(), args, &cli.Process{Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr, Env: env})
	return outcome{t, args, code, stdout.String(), stderr.String()}
}

// offline runs a command with no configuration and no variables.
func offline(t *testing.T, args ...string) outcome {
	return run(t, func(string) (string, bool) { return "", false }, args...)
}

func (w *world) guard(args ...string) outcome {
	return run(w.t, w.Lookup, append(args, "--config", w.configFile())...)
}

// exits checks the exit code, and that the output holds each text. A run of white space counts as one space.
func (o outcome) exits(code int, texts ...string) outcome {
	o.t.Helper()
	said := strings.Join(strings.Fields(o.stdout+o.stderr), " ")
	if o.code != code || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(said, text) }) {
		o.t.Fatalf("guard %q exited with %d, want %d and %q:\n%s%s", o.args, o.code, code, texts, o.stdout, o.stderr)
	}
	return o
}

func (w *world) verify(flags ...string) outcome {
	return w.guard(append([]string{"verify", "--tenant", tenant}, flags...)...)
}

func (w *world) export() string {
	w.t.Helper()
	return w.guard("export", "--tenant", tenant).exits(0).stdout
}

func (w *world) publicKeys() string {
	w.t.Helper()
	return strings.TrimSpace(w.guard("public-key").exits(0).stdout)
}

func (w *world) file(text string) string {
	f, err := os.CreateTemp(w.Dir, "saved")
	must(w.t, err)
	_, err = f.WriteString(text)
	must(w.t, err)
	must(w.t, f.Close())
	return f.Name()
}

func (w *world) verifyFile(text string, flags ...string) outcome {
	w.t.Helper()
	trust := []string{"--unsigned"}
	if w.Config.DataKey != "" {
		trust = []string{"--public-key", w.publicKeys()}
	}
	return offline(w.t, slices.Concat([]string{"verify", w.file(text)}, trust, flags)...)
}

// outcomes are those of the database and of its export.
type outcomes [2]outcome

func (w *world) verifyBoth(flags ...string) outcomes {
	w.t.Helper()
	return outcomes{w.verify(flags...), w.verifyFile(w.export(), flags...)}
}

func (all outcomes) exit(code int, texts ...string) {
	all[0].t.Helper()
	for _, o := range all {
		o.exits(code, texts...)
	}
}

func (w *world) reserve(task string) (object string) {
	w.t.Helper()
	return w.Agent.Act("reserve-"+task, guardtest.Reserve(task, 2)).Evidence.Object
}

func (w *world) undone(task string) {
	w.t.Helper()
	w.Agent.Act("amend-"+task, guardtest.Amend(task, w.reserve(task), 5))
	guardtest.Read[model.Task](w.Agent.UndoTask("undo-"+task, task), http.StatusCreated)
}

func (w *world) conflict(task string) (object string, h model.Handoff) {
	w.t.Helper()
	object = w.reserve(task)
	_, err := w.Inventory.EditQty(w.t.Context(), object, 3)
	must(w.t, err)
	return object, w.Owner.Handoff(guardtest.Read[model.Intent](w.Agent.Undo("undo-"+task, "reserve-"+task), http.StatusCreated).Handoff)
}

func reasonFor(task string) string { return "The customer of " + task + " asked for 3." }

func (w *world) kept(task string) (object string) {
	w.t.Helper()
	object, h := w.conflict(task)
	guardtest.Read[model.Handoff](w.Owner.Resolve(h, model.ResolutionRequest{Decision: "keep", Reason: reasonFor(task), Reference: "ticket-" + task}), http.StatusOK)
	return object
}

// reported is a write that only the agent vouches for.
func (w *world) reported(task, text string) {
	w.t.Helper()
	guardtest.Read[model.Action](w.Agent.Post("/v1/actions", "report-"+task, model.ActionRequest{
		Task: task, Step: "tell", Type: "inventory.notify", Mode: model.ModeReport, Input: model.Input(`{"text":"Hello"}`),
		Evidence: &model.EvidenceReport{Object: "NOTE-" + task, Written: model.Fields{"text": jsonvalue.Must(text)}, Receipt: jsonvalue.Must([]string{text})},
	}), http.StatusCreated)
}

// verified is a write that the agent reports, and that the system confirms only after meanwhile.
func (w *world) verified(task string, meanwhile func()) {
	w.t.Helper()
	key, answer := "report-"+task, httptest.NewRecorder()
	request := httptest.NewRequest(http.MethodPost, "/teaching/reservations", strings.NewReader(`{"task":"`+task+`","qty":2}`))
	request.Header.Set("Authorization", "Bearer "+w.Env["INVENTORY_TOKEN"])
	request.Header.Set("Idempotency-Key", key)
	w.Inventory.ServeHTTP(answer, request)
	r := guardtest.Reserve(task, 2)
	r.Mode, r.Evidence = model.ModeReport, &model.EvidenceReport{Version: answer.Header().Get("ETag")}
	must(w.t, json.Unmarshal(answer.Body.Bytes(), &r.Evidence.Written))
	must(w.t, json.Unmarshal(r.Evidence.Written["id"], &r.Evidence.Object))
	lookup := w.Inventory.HoldBefore(faults.Match{Path: "/teaching/requests/" + key})
	w.Agent.Post("/v1/actions", key, r, guardtest.Async...)
	meanwhile()
	lookup.Release()
	guardtest.Eventually(w.t, "the system confirms the report", func() bool { return w.Agent.Action(key).Evidence.Source == model.SourceVerified })
}

// work makes a history in which tasks t0 to t7 follow one another, on two replicas, each in blocks of its own. It leaves
// no guard running.
func (w *world) work() {
	w.t.Helper()
	other := w.Replica()
	urls := []string{w.URL, other.URL()}
	for i, step := range []func(task string){
		w.undone,
		func(task string) { w.kept(task) },
		func(task string) { w.reported(task, "Hello") },
		func(task string) { w.verified(task, w.seal) },
		func(task string) { w.kept(task) },
		func(task string) { w.conflict(task) },
		func(task string) {
			w.Agent.Post("/v1/actions", "held-"+task, model.ActionRequest{Task: task, Step: "mail", Type: "inventory.email", Input: model.Input(`{"message":"Hello"}`)})
		},
		w.undone,
	} {
		w.URL = urls[i%2]
		step(fmt.Sprint("t", i))
		w.seal()
	}
	other.Stop()
	w.App.Stop()
}
