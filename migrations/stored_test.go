package migrations_test

import (
	"database/sql"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pressly/goose/v3"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
)

// The rows of a guard at work under the first schema, and the writes that the inventory has had.
const (
	dumpFile      = "testdata/schema-1.sql"
	inventoryFile = "testdata/schema-1-inventory.json"
)

type inventoryWrite struct{ Method, Path, Key, IfMatch, Body string }

func (r inventoryWrite) apply(t *testing.T, w *guardtest.World) {
	t.Helper()
	request, answer := httptest.NewRequest(r.Method, r.Path, strings.NewReader(r.Body)), httptest.NewRecorder()
	for name, value := range map[string]string{"Authorization": "Bearer " + w.Env["INVENTORY_TOKEN"], "Idempotency-Key": r.Key, "If-Match": r.IfMatch} {
		request.Header.Set(name, value)
	}
	if w.Inventory.ServeHTTP(answer, request); answer.Code >= http.StatusMultipleChoices {
		t.Fatalf("%+v: %d %s", r, answer.Code, answer.Body)
	}
}

func options(databaseURL string) guardtest.Options {
	return guardtest.Options{
		DatabaseURL: databaseURL, ConfigEdits: []string{"lease: 4s", "lease: 60s"},
		Edits: []string{"timeout: 1s", "timeout: 20s", "attempts: 6, first_delay: 200ms", "attempts: 2, first_delay: 10ms"},
	}
}

// anHourAgo moves the dump's times so that it was taken an hour ago, whenever the test runs. A record's own
// creation time stays, because ids derive from it.
func anHourAgo(t *testing.T, dump string) string {
	times := regexp.MustCompile(`("created_at":")?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d`)
	parse := func(text string) time.Time {
		at, err := time.Parse(time.DateTime, strings.Replace(text, "T", " ", 1))
		check(t, err)
		return at
	}
	shift := time.Since(parse(times.FindString(dump))).Truncate(time.Second) - time.Hour
	return times.ReplaceAllStringFunc(dump, func(text string) string {
		if text[0] == '"' {
			return text
		}
		return parse(text).Add(shift).Format("2006-01-02T15:04:05")
	})
}

func restore(t *testing.T) *guardtest.World {
	url := pgtest.URL(t)
	db, err := sql.Open("pgx", url)
	check(t, err)
	defer db.Close()
	first, err := goose.NewProvider(goose.DialectPostgres, db, os.DirFS("."), goose.WithTableName("schema_versions"))
	check(t, err)
	_, err = first.UpTo(t.Context(), 1)
	check(t, err)
	_, err = db.ExecContext(t.Context(), `ALTER TABLE tasks DISABLE TRIGGER USER;`+anHourAgo(t, read(t, dumpFile))+`ALTER TABLE tasks ENABLE TRIGGER USER`)
	check(t, err)

	w := guardtest.Prepare(t, options(url))
	var writes []inventoryWrite
	check(t, json.Unmarshal([]byte(read(t, inventoryFile)), &writes))
	for _, write := range writes {
		write.apply(t, w)
	}
	w.Inventory.ClearRequests()
	return w
}

func TestStoredWorkSurvivesTheUpgrade(t *testing.T) {
	t.Parallel()
	w := restore(t)
	w.Use(w.Replica())
	await := func(task string, state model.TaskState) {
		t.Helper()
		guardtest.Eventually(t, task+" is "+string(state), func() bool { return w.Agent.Task(task).State == state })
	}

	// What was in flight finishes by itself.
	await("saga-in-flight", model.TaskStateCompleted)
	await("saga-ahead", model.TaskStateCompleted)
	await("undo-in-flight", model.TaskStateCompensated)
	await("unknown", model.TaskStateOpen)
	await("compensated", model.TaskStateCompensated)

	replay := w.Agent.Post("/v1/actions", "open-a", guardtest.Reserve("open", 2))
	if a := guardtest.Read[model.Action](replay, http.StatusCreated); replay.Header.Get("Idempotent-Replayed") != "true" || a.Evidence.Object != "RES-71" {
		t.Errorf("the replay gave %s", replay.Body)
	}
	if r := w.Agent.Post("/v1/sagas", "completed-s", pair("completed")); r.Header.Get("Idempotent-Replayed") != "true" {
		t.Errorf("the saga's replay gave %s", r.Body)
	}

	conflict := w.Owner.Handoff(w.Agent.Task("conflict").Handoff)
	guardtest.Read[model.Handoff](w.Owner.Resolve(conflict, model.ResolutionRequest{Decision: model.DecisionKeep}), http.StatusOK)
	await("conflict", model.TaskStateResolved)
	dead := w.Owner.Handoff(w.Agent.Task("dead-letter").Handoff)
	guardtest.Read[model.Handoff](w.Owner.Resolve(dead, model.ResolutionRequest{Decision: model.DecisionRedrive}), http.StatusOK)
	await("dead-letter", model.TaskStateCompensated)
	for _, task := range []string{"open", "unknown", "completed"} {
		w.Owner.UndoTask("after-"+task, task)
		await(task, model.TaskStateCompensated)
	}

	reservations, err := w.Inventory.Reservations(t.Context())
	check(t, err)
	standing := map[string]int{}
	for _, r := range reservations {
		if r.State == "reserved" {
			standing[r.Task] += r.Qty
		}
	}
	if len(reservations) != 12 || len(standing) != 3 || standing["conflict"] != 3 || standing["saga-in-flight"] != 12 || standing["saga-ahead"] != 12 {
		t.Errorf("of %d reservations, these stand: %v", len(reservations), standing)
	}
	if n := w.Inventory.Count(faults.Match{Method: http.MethodPatch, Path: conflict.Object}); n != 0 {
		t.Errorf("the edited reservation got %d writes", n)
	}
	if effects, err := w.Inventory.Effects(t.Context(), "RES-71"); err != nil || len(effects) != 4 || effects[3].Kind != inventory.KindCancel {
		t.Errorf("the chain's effects are %+v; %v", effects, err)
	}

	// The dump came from another cluster, and new events still follow the old.
	events := guardtest.Get[model.EventList](w.Agent, "/v1/events?task=open").Items
	if events[0].Type != "action.recorded" || events[len(events)-1].Type != "task.compensated" {
		t.Errorf("the history is out of order: %+v", events)
	}
}

func pair(task string) model.SagaRequest {
	return model.SagaRequest{Saga: "reserve-pair", Task: task, Input: []byte(`{"first":5,"second":7}`)}
}
