package records

import (
	"net/http"
	"strings"
	"testing"

	"example.com/guard/model"
)

func TestETagWithoutQuotesNamesTheSameVersion(t *testing.T) {
	t.Parallel()
	t.Run("from an agent", func(t *testing.T) {
		w := start(t, traits{})
		w.crm.add(rec, `{"a":1}`)
		r := updating(task, rec, `{"a":2}`)
		r.ExpectedVersion = "v1"

		w.Agent.Act("set", r)

		w.crm.want(rec, `{"a":2}`)
		r.Input = updating(task, rec, `{"a":3}`).Input
		equal(t, "the same version, now old", w.try("late", r).State, model.StateConflict)
		w.crm.want(rec, `{"a":2}`)
	})
	t.Run("in an agent's report", func(t *testing.T) {
		w := start(t, traits{}, keys{"trust_reported": "true"})
		w.crm.add(rec, `{"a":1}`)
		w.crm.locked(func() { w.crm.answered["create"] = w.crm.read(rec) })
		r := creating(task, `{"a":1}`)
		r.Mode, r.Evidence = model.ModeReport, &model.EvidenceReport{Object: rec, Version: "v1"}
		w.Agent.Act("create", r)

		w.undo(task)

		w.crm.want(rec, gone)
		w.wantUndone(task)
	})
	t.Run("from an owner", func(t *testing.T) {
		w := start(t, traits{})
		w.crm.add(rec, `{"a":1}`)
		w.update("set", `{"a":2}`)
		w.crm.edit(rec, `{"note":"seen"}`)
		w.undo(task)
		h := w.wantHandoff("set", model.StateConflict)
		decision := reviewed(h)

		decision.ReviewedVersion = "v2"
		if r := w.Owner.Resolve(h, decision); r.Status == http.StatusOK {
			t.Fatalf("an old version was taken: %s", r.Body)
		}
		decision.ReviewedVersion = strings.Trim(h.CurrentVersion, `"`)
		w.decide(h, decision)

		w.crm.want(rec, `{"a":1,"note":"seen"}`)
		w.wantTask(task, model.TaskStateCompensated)
	})
}
