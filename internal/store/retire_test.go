package store_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/store"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type world struct {
	*guardtest.World
	t  *testing.T
	db *pgx.Conn
}

func start(t *testing.T, configure func(*config.Config)) world {
	t.Parallel()
	w := guardtest.Start(t, guardtest.Options{
		Edits:       []string{"timeout: 1s", "timeout: 20s", "attempts: 6, first_delay: 200ms", "attempts: 2, first_delay: 10ms"},
		ConfigEdits: []string{"lease: 4s", "lease: 60s"}, Configure: configure,
	})
	db, err := pgx.Connect(t.Context(), w.Config.DatabaseURL)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close(t.Context()) })
	return world{w, t, db}
}

func (w world) exec(sql string) {
	w.t.Helper()
	if _, err := w.db.Exec(w.t.Context(), sql); err != nil {
		w.t.Fatal(err)
	}
}

func (w world) count(from string) (n int) {
	w.t.Helper()
	if err := w.db.QueryRow(w.t.Context(), `SELECT count(*) FROM `+from).Scan(&n); err != nil {
		w.t.Fatal(err)
	}
	return n
}

func (w world) now() time.Time { return w.App.Store().Now() }

func (w world) retire(cutoff time.Time, tasks, batches int) store.Retired {
	w.t.Helper()
	done, err := w.App.Store().Retire(w.t.Context(), cutoff)
	if err != nil || done.Tasks != tasks || done.Batches != batches {
		w.t.Fatalf("retired %+v, want %d tasks and %d batches; %v", done, tasks, batches, err)
	}
	return done
}

func (w world) complete(task string) {
	w.t.Helper()
	guardtest.Read[model.Task](w.Agent.Do(http.MethodPost, "/v1/tasks/"+task+"/completion", nil), http.StatusOK)
}

// conflict makes a task whose undo a person's edit has stopped, and returns its handoff.
func (w world) conflict(task string) model.Handoff {
	w.t.Helper()
	action := w.Agent.Act(task+"-a", guardtest.Reserve(task, 2))
	if _, err := w.Inventory.EditQty(w.t.Context(), action.Evidence.Object, 3); err != nil {
		w.t.Fatal(err)
	}
	return w.Owner.Handoff(guardtest.Read[model.Intent](w.Agent.Undo(task+"-u", action.ID), http.StatusCreated).Handoff)
}

func TestRetiredIDsStayUsed(t *testing.T) {
	w := start(t, nil)
	saga := model.SagaRequest{Saga: "reserve-pair", Task: "saga", Input: []byte(`{"first":1,"second":2}`)}
	step := guardtest.Read[model.Task](w.Agent.Post("/v1/sagas", "saga-key", saga), http.StatusCreated).Items[0].Action
	reservation := w.Agent.Act("a", guardtest.Reserve("undone", 1)).Evidence
	w.Agent.UndoTask("undo-key", "undone")
	kept := w.conflict("kept")
	guardtest.Read[model.Handoff](w.Owner.Resolve(kept, model.ResolutionRequest{Decision: model.DecisionKeep}), http.StatusOK)
	other := w.Replica()
	w.Agent.At(other.URL()).Task("kept")
	oldCursor := guardtest.Get[model.EventList](w.Admin, "/v1/events?limit=1").NextCursor

	cutoff := w.now()
	w.Agent.Act("new-a", guardtest.Reserve("new", 1))
	w.complete("new")
	if done := w.retire(cutoff, 3, 0); done.AuditEvents != 2 {
		t.Errorf("%d audit events went, want the 2 grants'", done.AuditEvents)
	}
	w.retire(cutoff, 0, 0)
	if n := w.count(`(SELECT task, body::text || coalesce(evidence::text, '') FROM writes UNION ALL SELECT id, body::text FROM tasks
		UNION ALL SELECT task, 'RES-' FROM handoffs UNION ALL SELECT task, 'RES-' FROM events WHERE body -> 0 ->> 'type' <> 'history.retired') r (task, text)
		WHERE task <> 'new' AND text ~ 'RES-|qty|second|later step'`); n != 0 {
		t.Errorf("%d rows still hold content", n)
	}

	sent := w.Inventory.Count(faults.Match{})
	for _, agent := range []*guardtest.Caller{w.Agent, w.Agent.At(other.URL())} {
		for _, r := range []guardtest.Response{
			agent.Post("/v1/sagas", "saga-key", saga), agent.Post("/v1/actions", "a", guardtest.Reserve("undone", 1)),
			agent.Post("/v1/actions", "unused", guardtest.Reserve("undone", 1)), agent.UndoTask("undo-key", "undone"),
			agent.Undo("kept-u", "kept-a"), agent.Undo("unused", "kept-a"), agent.Do(http.MethodGet, "/v1/tasks/kept", nil),
			agent.Do(http.MethodGet, "/v1/actions/a", nil), agent.Do(http.MethodGet, "/v1/intents/kept-u", nil),
		} {
			r.Problem(http.StatusGone, "retired")
		}
		elsewhere := saga
		elsewhere.Task = "elsewhere"
		for _, r := range []guardtest.Response{
			agent.Post("/v1/sagas", "saga-key", elsewhere), agent.Post("/v1/sagas", "undo-key", elsewhere),
			agent.Post("/v1/actions", "a", guardtest.Reserve("elsewhere", 1)), agent.Post("/v1/actions", step, guardtest.Reserve("elsewhere", 1)),
			agent.Post("/v1/actions", "kept-u", guardtest.Reserve("elsewhere", 1)), w.Owner.Undo("kept-u", "new-a"),
		} {
			r.Problem(http.StatusUnprocessableEntity, "key_reused")
		}
	}
	w.As("agent-2", "agents").Do(http.MethodGet, "/v1/tasks/kept", nil).Problem(http.StatusNotFound, "not_found")
	w.Owner.Do(http.MethodGet, "/v1/handoffs/"+kept.ID, nil).Problem(http.StatusNotFound, "not_found")
	if n := w.Inventory.Count(faults.Match{}) - sent; n != 0 {
		t.Errorf("%d requests reached the system", n)
	}

	report := guardtest.Reserve("thief", 1)
	report.Mode, report.Evidence = model.ModeReport, &model.EvidenceReport{Object: reservation.Object, Version: reservation.Version}
	if r := w.Agent.Post("/v1/actions", "thief-a", report); r.Status < http.StatusBadRequest {
		t.Errorf("a retired write was claimed again: %s", r.Body)
	}

	tasks, actions := guardtest.Get[model.TaskList](w.Owner, "/v1/tasks?limit=1"), guardtest.Get[model.ActionList](w.Owner, "/v1/actions?limit=1")
	if len(tasks.Items) != 1 || tasks.Items[0].ID != "new" || tasks.NextCursor != nil || len(actions.Items) != 1 || actions.NextCursor != nil {
		t.Errorf("the lists hold %+v and %+v", tasks, actions)
	}
	events := guardtest.Get[model.EventList](w.Agent, "/v1/events?cursor="+*oldCursor).Items
	if len(events) == 0 || slices.ContainsFunc(events, func(e model.Event) bool { return e.Task != "new" && e.Task != "" }) {
		t.Errorf("the feed holds %+v", events)
	}
}

func TestRetentionLeavesWhatStillWaits(t *testing.T) {
	w := start(t, nil)
	w.Agent.Act("open-a", guardtest.Reserve("open", 1))
	handoff := w.conflict("handed-off")
	w.Inventory.LookupsDown()
	w.Inventory.DropBefore(faults.Match{Method: http.MethodPost, Times: faults.Always})
	w.Agent.Post("/v1/actions", "unknown-a", guardtest.Reserve("unknown", 1))
	w.Agent.Post("/v1/actions", "watched-a", guardtest.Reserve("watched", 1))
	doubt := w.Owner.Handoff(w.Agent.Action("watched-a").Handoff)
	guardtest.Read[model.Handoff](w.Owner.Resolve(doubt, model.ResolutionRequest{Decision: model.DecisionConfirmNotApplied, Reference: "ticket"}), http.StatusOK)
	w.complete("watched")

	later := w.now().Add(24 * time.Hour)
	w.retire(later, 0, 0)
	// The rules never conclude these tasks, and retention does not rely on that.
	w.exec(`UPDATE tasks SET state = 'resolved' WHERE id IN ('handed-off', 'unknown')`)
	w.retire(later, 0, 0)

	guardtest.Read[model.Handoff](w.Owner.Resolve(handoff, model.ResolutionRequest{Decision: model.DecisionKeep}), http.StatusOK)
	w.retire(later, 1, 0)
	for task, state := range map[string]model.TaskState{"open": model.TaskStateOpen, "unknown": model.TaskStatePartial, "watched": model.TaskStateCompleted} {
		if got := w.Agent.Task(task).State; got != state {
			t.Errorf("%s is %s", task, got)
		}
	}
}

func TestRetentionYieldsToAChange(t *testing.T) {
	w := start(t, nil)
	for _, task := range []string{"changed", "locked"} {
		w.Agent.Act(task+"-a", guardtest.Reserve(task, 1))
		w.complete(task)
	}
	// Only the second statement of a step needs the events, so this lock holds it between its read and its write.
	w.exec(`BEGIN; LOCK events IN SHARE MODE`)
	result := make(chan string, 1)
	go func() {
		done, err := w.App.Store().Retire(t.Context(), w.now())
		result <- fmt.Sprint(done.Tasks, err)
	}()
	guardtest.Eventually(t, "retention waits", func() bool {
		return w.count(`pg_locks WHERE relation = 'events'::regclass AND NOT granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`) > 0
	})
	holder, err := pgx.Connect(t.Context(), w.Config.DatabaseURL)
	if err == nil {
		defer holder.Close(t.Context())
		_, err = holder.Exec(t.Context(), `BEGIN; SELECT FROM tasks WHERE id = 'locked' FOR UPDATE`)
	}
	if err != nil {
		t.Fatal(err)
	}
	w.exec(`UPDATE tasks SET revision = revision + 1 WHERE id = 'changed'; COMMIT`)
	if got := <-result; got != "0 <nil>" {
		t.Fatalf("retired %s", got)
	}
	if n := w.count(`writes WHERE evidence IS NOT NULL`); n != 2 || w.count(`events WHERE task <> ''`) == 0 {
		t.Errorf("%d writes have their evidence, or the events are gone", n)
	}
}

func TestBatchIsRetiredAfterItsTasks(t *testing.T) {
	w := start(t, nil)
	since := w.now().Truncate(time.Second)
	w.Agent.Act("a", guardtest.Reserve("undone", 1))
	handoff := w.conflict("stuck")
	preview := guardtest.Get[model.BatchPreview](w.Owner, "/v1/batches/preview?agent=agent-1&since="+since.Format(time.RFC3339))
	request := model.BatchRequest{Agent: "agent-1", Since: since, Until: preview.Until, Digest: preview.Digest, Reason: "It went wrong."}
	guardtest.Read[model.Batch](w.Owner.Post("/v1/batches", "batch", request), http.StatusCreated)

	w.retire(w.now(), 1, 0)
	guardtest.Get[model.Batch](w.Owner, "/v1/batches/batch")
	guardtest.Read[model.Handoff](w.Owner.Resolve(w.Owner.Handoff(handoff.ID), model.ResolutionRequest{Decision: model.DecisionKeep}), http.StatusOK)
	w.retire(w.now(), 1, 1)
	w.retire(w.now(), 0, 0)
	w.Owner.Post("/v1/batches", "batch", request).Problem(http.StatusGone, "retired")
	request.Reason = "Another reason."
	w.Owner.Post("/v1/batches", "batch", request).Problem(http.StatusUnprocessableEntity, "key_reused")
}

func TestRetentionWorksThroughManySteps(t *testing.T) {
	w := start(t, nil)
	// Each tenant has 250 tasks of one age and 15 writes each. The first 120 are still watched.
	w.exec(`
INSERT INTO tasks (tenant, id, revision, state, owner, systems, created_at, updated_at, body)
SELECT tenant, n, 1, 'completed', 'o', '{}', '2020-01-01', '2020-01-01', '{}' FROM unnest('{a,b}'::text[]) tenant, generate_series(1001, 1250) n;
INSERT INTO writes (tenant, id, task, revision, kind, state, system, task_owner, requester, digest, created_at, due, body)
SELECT tenant, id || '-' || n, id, 1, 'action', 'failed', 's', 'o', 'o', '', created_at, CASE WHEN id <= '1120' AND n = 1 THEN now() + '1 day' END, '{}'
FROM tasks, generate_series(1, 15) n;
INSERT INTO events (tenant, position, seq, task, task_owner, systems, at, body)
SELECT 'c', n, 0, '', '', '{}', CASE WHEN n <= 2500 THEN '2020-01-01' ELSE now() END, '[]' FROM generate_series(1, 2600) n`)
	if done := w.retire(w.now().Add(-time.Hour), 260, 0); done.AuditEvents != 2500 || w.count(`writes WHERE state = 'retired'`) != 260*15 {
		t.Errorf("retired %+v", done)
	}
}

func TestRetentionRunsByItself(t *testing.T) {
	w := start(t, func(c *config.Config) { c.Retention = time.Second })
	w.Agent.Act("open-a", guardtest.Reserve("open", 1))
	w.Agent.Act("a", guardtest.Reserve("done", 1))
	w.complete("done")
	guardtest.Eventually(t, "the task is retired", func() bool { return w.Agent.Do(http.MethodGet, "/v1/tasks/done", nil).Status == http.StatusGone })
	w.Agent.Task("open")
}
