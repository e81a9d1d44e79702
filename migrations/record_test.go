//go:build record

package migrations_test

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// TestRecord made testdata: go test -tags record -run TestRecord ./migrations
// The files of a released schema are never recorded again.
func TestRecord(t *testing.T) {
	w := guardtest.Start(t, options(""))
	reserve := func(task string) *model.Evidence { return w.Agent.Act(task+"-a", guardtest.Reserve(task, 2)).Evidence }

	w.Agent.Act("open-b", guardtest.Amend("open", reserve("open").Object, 4))
	w.Agent.Post("/v1/sagas", "completed-s", pair("completed"))
	reserve("compensated")
	w.Agent.UndoTask("compensated-u", "compensated")

	edited := reserve("conflict")
	inventoryWrite{http.MethodPatch, "/teaching/reservations/" + edited.Object, "person", edited.Version, `{"action":"edit","qty":3}`}.apply(t, w)
	w.Agent.Undo("conflict-u", "conflict-a")

	reserve("dead-letter")
	w.Inventory.Answer(faults.Match{Key: "dead-letter-u", Times: faults.Always}, faults.Response{Status: http.StatusServiceUnavailable})
	w.Agent.Undo("dead-letter-u", "dead-letter-a")

	w.Inventory.LookupsDown()
	w.Inventory.DropReply(faults.Match{Key: "unknown-a"})
	w.Agent.Post("/v1/actions", "unknown-a", guardtest.Reserve("unknown", 2))

	reserve("undo-in-flight")
	applied := w.Inventory.HoldAfter(faults.Match{Key: "undo-in-flight-u"})
	w.Agent.Undo("undo-in-flight-u", "undo-in-flight-a", guardtest.Async...)
	<-applied.Reached()

	unsent := w.Inventory.HoldBefore(faults.Match{Method: http.MethodPost, Skip: 1})
	w.Agent.Post("/v1/sagas", "saga-in-flight-s", pair("saga-in-flight"), guardtest.Async...)
	<-unsent.Reached()

	// This saga goes on after the dump, so the inventory is ahead of it, as after a restore.
	ahead := w.Inventory.HoldAfter(faults.Match{Method: http.MethodPost})
	w.Agent.Post("/v1/sagas", "saga-ahead-s", pair("saga-ahead"), guardtest.Async...)
	<-ahead.Reached()

	dump, err := exec.Command("pg_dump", "--data-only", "--column-inserts", "--table", "policies|tasks|writes|handoffs|requests|events", w.Config.DatabaseURL+"&options=-cTimeZone%3DUTC").Output()
	check(t, err)
	text := "-- The rows of a running guard at " + time.Now().UTC().Format(time.DateTime) + " UTC, from pg_dump. See record_test.go.\n"
	for _, insert := range regexp.MustCompile(`(?m)^INSERT .*;\n`).FindAll(dump, -1) {
		text += string(insert)
	}
	check(t, os.WriteFile(dumpFile, []byte(text), 0o644))

	ahead.Release()
	guardtest.Eventually(t, "the saga completes", func() bool { return w.Agent.Task("saga-ahead").State == model.TaskStateCompleted })
	var writes []inventoryWrite
	for _, r := range w.Inventory.Requests(faults.Match{}) {
		if r.Method != http.MethodGet && r.Status/100 == 2 {
			writes = append(writes, inventoryWrite{r.Method, r.Path, r.Key, r.IfMatch, r.Body})
		}
	}
	list, err := json.MarshalIndent(writes, "", " ")
	check(t, err)
	check(t, os.WriteFile(inventoryFile, append(list, '\n'), 0o644))
	w.Inventory.ReleaseAll()
}
