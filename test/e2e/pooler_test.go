//go:build external

package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/server"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
)

func TestExternalReplicasMigrateTogetherThroughTwoServerConnections(t *testing.T) {
	t.Parallel()
	direct := pgtest.URL(t)
	cfg := &config.Config{DatabaseURL: pgtest.PgBouncer(t, direct, "default_pool_size = 2"), DatabaseConnections: 2}
	together(t, 3, func(int) (guardtest.Response, error) {
		db, err := server.OpenDatabase(t.Context(), cfg, "")
		if err == nil {
			db.Close()
		}
		return guardtest.Response{}, err
	})
	equal(t, "it is migrated", connect(t, direct).holds(`to_regclass('outages') IS NOT NULL AND to_regclass('river_job') IS NOT NULL`), true)
}

func TestExternalEverythingWorksThroughPgBouncerInTransactionMode(t *testing.T) {
	const tasks = 40
	box := newInbox(t, "reservations")
	w := prepare(t, configure(func(c *config.Config) { c.Webhooks = []config.Webhook{box.hook} }))
	w.Config.DatabaseURL = pgtest.PgBouncer(t, pgtest.URL(t)) // an empty database, so that the migrations go through it too
	w.Use(w.Replica())
	w.Grant()
	replicas := []string{w.URL, w.Replica().URL()}
	h := w.conflict()

	answers := together(t, tasks, func(i int) (guardtest.Response, error) {
		id := fmt.Sprint("pooled-", i)
		if r, err := post(t, w.Agent.At(replicas[i%2]), "/v1/actions", id, guardtest.Reserve(id, 1)); err != nil || r.Status != http.StatusCreated {
			return r, err
		}
		return post(t, w.Agent.At(replicas[1-i%2]), "/v1/intents", "undo-"+id, undoOf(id))
	})

	equal(t, "the answers", statuses(answers), map[int]int{http.StatusCreated: tasks})
	for i := range tasks {
		w.inventory.wantRecord(w.Agent.Action(fmt.Sprint("pooled-", i)).Evidence.Object, 1, inventory.Cancelled)
	}
	box.await("handoff.opened", 1)
	w.decide(h, model.ResolutionRequest{Decision: model.DecisionKeep})
	equal(t, "listed tasks", len(guardtest.Get[model.TaskList](w.Owner, "/v1/tasks").Items), tasks+1)
	events, _ := feed(w.Owner, "type=intent.succeeded", "")
	equal(t, "undos in the feed", len(events), tasks)
	equal(t, "exported tasks", w.export()["task"], tasks+1)
	equal(t, "guard_database_up", w.metric("guard_database_up"), 1)
}
