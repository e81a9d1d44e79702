package privacy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/cli"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/server"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/internal/testkit/transcript"
	"example.com/guard/model"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	firstKey  = "the first data key of these tests"
	secondKey = "the second data key of these tests"
)

// world is guards that log and notify into transcripts, and a bank.
type world struct {
	*guardtest.World
	t          *testing.T
	bank       *bank
	log, hooks transcript.Buffer
	db         *pgx.Conn
	// receiverDown leaves notifications queued.
	receiverDown atomic.Bool
}

// prepare starts no guard. config is further lines of guard.yaml.
func prepare(t *testing.T, config string, connectorEdits ...string) *world {
	t.Helper()
	return prepareOn(t, "", config, connectorEdits...)
}

// prepareOn makes a database of its own if databaseURL is empty.
func prepareOn(t *testing.T, databaseURL, config string, connectorEdits ...string) *world {
	t.Helper()
	w := &world{t: t, bank: newBank()}
	system := httptest.NewServer(w.bank)
	t.Cleanup(system.Close)
	receiver := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if w.receiverDown.Load() {
			rw.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		body, _ := io.ReadAll(r.Body) // the guard may be stopping
		_, _ = w.hooks.Write(append(body, '\n'))
	}))
	t.Cleanup(receiver.Close)
	hook := fmt.Sprintf("webhooks: [{ name: all, url: %q, secret: whsec_YSB3ZWJob29rIHNlY3JldCBmb3IgdGhlIGRyaWxscyE= }]\n", receiver.URL)
	w.World = guardtest.Prepare(t, guardtest.Options{
		DatabaseURL: databaseURL, NoInventory: true, Connectors: []string{strings.NewReplacer(connectorEdits...).Replace(bankConnector)}, Env: map[string]string{"BANK_URL": system.URL},
		ConfigEdits: []string{"database_connections: 8", hook + config + "\ndatabase_connections: 8"},
	})
	w.Owner = w.As("owner-1", "owners", "finance")
	w.connect()
	return w
}

func (w *world) connect() {
	var err error
	w.db, err = pgx.Connect(w.t.Context(), w.Config.DatabaseURL)
	must(w.t, err)
	w.t.Cleanup(func() { _ = w.db.Close(w.t.Context()) })
}

// try starts a replica. Any keys replace the configuration's: the current one, and then the previous ones.
func (w *world) try(keys ...string) (*server.Replica, error) {
	cfg := *w.Config
	if len(keys) > 0 {
		cfg.DataKey, cfg.PreviousDataKeys = keys[0], keys[1:]
	}
	replica, err := server.Start(w.t.Context(), server.Options{Config: &cfg, Env: w.Lookup, Log: slog.New(slog.NewJSONHandler(&w.log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	if err == nil {
		w.t.Cleanup(replica.Stop)
	}
	return replica, err
}

// start starts a replica, and points the callers at it.
func (w *world) start(keys ...string) *server.Replica {
	w.t.Helper()
	replica, err := w.try(keys...)
	must(w.t, err)
	w.Use(replica)
	w.Grant()
	return replica
}

// guard runs a command on the world's configuration, and returns its output.
func (w *world) guard(args ...string) string {
	w.t.Helper()
	var out, errs bytes.Buffer
	args = append(args, "--config", filepath.Join(w.Dir, "guard.yaml"), "--tenant", "tenant-demo")
	if code := cli.Run(w.t.Context(), args, &cli.Process{Stdin: strings.NewReader(""), Stdout: &out, Stderr: &errs, Env: w.Lookup}); code != 0 {
		w.t.Fatalf("guard %s: exit %d: %s%s", args[0], code, &out, &errs)
	}
	return out.String()
}

// verify requires that the history passes, once all of it is sealed.
func (w *world) verify() {
	w.t.Helper()
	guardtest.Eventually(w.t, "the history is sealed", func() bool {
		return w.count(`SELECT count(*) FROM events WHERE position > (SELECT coalesce(max(through_position), 0) FROM seals)`) == 0
	})
	w.guard("verify")
}

func (w *world) count(sql string, args ...any) (n int) {
	w.t.Helper()
	must(w.t, w.db.QueryRow(w.t.Context(), sql, args...).Scan(&n))
	return n
}

// holding lists the writes whose redacted input is held in any way.
func (w *world) holding() (ids string) {
	const sql = `SELECT coalesce(string_agg(id, ' ' ORDER BY id), '') FROM writes WHERE holder IS NOT NULL OR strpos(concat(body, large), '"encrypted"') > 0`
	must(w.t, w.db.QueryRow(w.t.Context(), sql).Scan(&ids))
	return ids
}

func (w *world) await(id string, state model.State) (action model.Action) {
	w.t.Helper()
	guardtest.Eventually(w.t, id+" settles", func() bool {
		action = w.Agent.Action(id)
		return action.State != model.StatePending && action.State != model.StateUnknown && action.State != model.StateHeld
	})
	if action.State != state {
		w.t.Fatalf("%s is %s, not %s: %s", id, action.State, state, action.Reason)
	}
	return action
}

func request(task, action string, input map[string]string) model.ActionRequest {
	return model.ActionRequest{Task: task, Step: action, Type: "bank." + action, Input: jsonvalue.Must(input)}
}

func sentFields(t *testing.T, body string) (fields map[string]string) {
	t.Helper()
	must(t, json.Unmarshal([]byte(body), &fields))
	return fields
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
