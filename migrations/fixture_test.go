package migrations_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pressly/goose/v3"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
)

// A fixture is the rows of a released guard at work, and what surrounded it. record_test.go makes one.
func dumpFile(schema int) string { return fmt.Sprintf("testdata/schema-%d.sql", schema) }

func partFile(schema int, part string) string {
	return fmt.Sprintf("testdata/schema-%d-%s.json", schema, part)
}

func readPart[T any](t *testing.T, schema int, part string) (value T) {
	t.Helper()
	check(t, json.Unmarshal([]byte(read(t, partFile(schema, part))), &value))
	return value
}

const timePattern = `\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d`

func parseTime(t *testing.T, text string) time.Time {
	t.Helper()
	at, err := time.Parse(time.DateTime, strings.Replace(text, "T", " ", 1))
	check(t, err)
	return at
}

// takenAt returns the time in a dump's header.
func takenAt(t *testing.T, dump string) time.Time {
	t.Helper()
	return parseTime(t, regexp.MustCompile(timePattern+`(\.\d+)?`).FindString(dump))
}

// aged moves a dump's times so that it has that age whenever the test runs, except those that follow a kept prefix.
func aged(t *testing.T, dump string, age time.Duration, kept ...string) string {
	t.Helper()
	shift := time.Since(takenAt(t, dump)).Truncate(time.Second) - age
	times := regexp.MustCompile(`(` + strings.Join(kept, "|") + `)?` + timePattern)
	return times.ReplaceAllStringFunc(dump, func(text string) string {
		if len(text) > len(time.DateTime) {
			return text
		}
		return parseTime(t, text).Add(shift).Format("2006-01-02T15:04:05")
	})
}

func connect(t testing.TB, url string) *sql.DB {
	t.Helper()
	db, err := sql.Open("pgx", url)
	check(t, err)
	t.Cleanup(func() { _ = db.Close() })
	db.SetMaxIdleConns(0) // the tests share one server's connections
	return db
}

// load returns the URL of a database that has the dump's rows, and no migration after its schema.
func load(t testing.TB, schema int, dump string) string {
	t.Helper()
	url := pgtest.URL(t)
	db := connect(t, url)
	migrations, err := goose.NewProvider(goose.DialectPostgres, db, os.DirFS("."), goose.WithTableName("schema_versions"))
	check(t, err)
	_, err = migrations.UpTo(t.Context(), int64(schema))
	check(t, err)
	_, err = db.ExecContext(t.Context(), `ALTER TABLE tasks DISABLE TRIGGER USER;`+dump+`ALTER TABLE tasks ENABLE TRIGGER USER`)
	check(t, err)
	return url
}

// inventoryWrite is a write that the inventory remembers. Refusal is its status if it did not apply.
type inventoryWrite struct {
	Method, Path, Key string
	IfMatch           string `json:",omitempty"`
	Body              string
	Refusal           int `json:",omitempty"`
}

func (r inventoryWrite) apply(t *testing.T, w *guardtest.World) *httptest.ResponseRecorder {
	t.Helper()
	request, answer := httptest.NewRequest(r.Method, r.Path, strings.NewReader(r.Body)), httptest.NewRecorder()
	for name, value := range map[string]string{"Authorization": "Bearer " + w.Env["INVENTORY_TOKEN"], "Idempotency-Key": r.Key, "If-Match": r.IfMatch} {
		request.Header.Set(name, value)
	}
	if w.Inventory.ServeHTTP(answer, request); refusal(answer.Code) != r.Refusal {
		t.Fatalf("%+v: %d %s", r, answer.Code, answer.Body)
	}
	return answer
}

func refusal(status int) int {
	if status < http.StatusMultipleChoices {
		return 0
	}
	return status
}

// restock repeats the recorded writes, which gives the inventory the same ids and versions again.
func restock(t *testing.T, w *guardtest.World, schema int) {
	t.Helper()
	for _, write := range readPart[[]inventoryWrite](t, schema, "inventory") {
		write.apply(t, w)
	}
	w.Inventory.ClearRequests()
}

func pair(task string) model.SagaRequest {
	return model.SagaRequest{Saga: "reserve-pair", Task: task, Input: []byte(`{"first":5,"second":7}`)}
}
