//go:build record

package migrations_test

import (
	"net/http"
	"net/url"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// recordTimers runs a guard whose deadlines pass at once, for the states that only time brings about.
func (r *recording) recordTimers() {
	usual := *r.Config
	r.Config.Retention, r.Config.TaskDeadline = time.Second, 500*time.Millisecond
	r.Config.Handoffs.CheckAfter, r.Config.Handoffs.EscalateAfter, r.Config.Handoffs.EscalateTo = time.Millisecond, 0, "supervisors"
	r.Use(r.Replica())
	r.Grant()
	r.Admin.PutGrant("clerks", "group:clerks", model.ReachAny, "read act resolve", "*")

	s := r.scene("retired")
	s.reserve("a")
	s.undoTask()
	r.requests = nil // their repeats are 410
	for _, task := range []string{"idle", "idle-kept"} {
		s = r.scene(task)
		s.reserve("a")
		s.await(1, "handoff.overdue")
	}
	guardtest.Eventually(r.t, "a task is retired", func() bool {
		return r.Owner.Do(http.MethodGet, "/v1/tasks/retired", nil).Status == http.StatusGone
	})
	r.App.Stop()
	r.Config = &usual
}

func (r *recording) recordBatches() {
	batch := func(task string, headers ...string) {
		s := r.scene(task)
		s.agent = access.Subject("agent-" + task)
		since := time.Now().UTC().Add(-time.Minute).Format(time.RFC3339)
		s.reserve("a")
		s.complete()
		p := guardtest.Get[model.BatchPreview](s.Owner, "/v1/batches/preview?"+url.Values{"agent": {string(s.agent)}, "since": {since}}.Encode())
		s.post("owner-2", "/v1/batches", "batch", model.BatchRequest{Agent: p.Agent, Since: p.Since, Until: p.Until, Digest: p.Digest, Reason: "A bad prompt."}, headers...)
	}
	batch("batch-finished")

	// Starting a batch calls no system, so this gate is in the database: it lets no replica claim one.
	_, err := connect(r.t, r.Config.DatabaseURL).ExecContext(r.t.Context(), `
CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
CREATE TRIGGER hold BEFORE UPDATE ON batches FOR EACH ROW EXECUTE FUNCTION hold()`)
	check(r.t, err)
	batch("batch-unstarted", guardtest.Async...)
}
