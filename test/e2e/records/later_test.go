package records

import (
	"net/http"
	"strings"
	"testing"

	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

func TestUndoWaitsForALaterTasksUndo(t *testing.T) {
	type later struct {
		// edit is a person's, while the later undo is on its way.
		edit, left string
		state      model.State
	}
	each(t, map[string]later{
		"which succeeds":  {"", `{"a":2}`, model.StateSucceeded},
		"which conflicts": {`{"a":7}`, `{"a":7}`, model.StateConflict},
	}, func(t *testing.T, c later) {
		w := amended(t, 2)
		gate := w.crm.HoldBefore(patches)
		w.beginUndo("T2")
		reach(t, gate)

		w.Agent = w.Agent.At(w.secondReplica())
		w.beginUndo("T1")
		w.wantIntent("a1", model.StatePending)
		if c.edit != "" {
			w.crm.edit(rec, c.edit)
		}
		gate.Release()
		w.atRest("T1")

		w.crm.want(rec, c.left)
		w.wantIntent("a1", c.state)
	})
}

func TestLaterWriteThatStandsIsNamed(t *testing.T) {
	w := amended(t, 2)
	item := w.preview("T1")[0]

	w.undo("T1")

	w.crm.want(rec, `{"a":101}`)
	h := w.wantHandoff("a1", model.StateConflict)
	equal(t, "the later write", w.Agent.Intent(h.Intent.ID).LaterWrite, &model.LaterWrite{Task: "T2", Action: "a2"})
	equal(t, "the preview", item.Outcome, model.OutlookConflict)
	for _, text := range []string{h.Reason, h.Intent.StateReason, h.Intent.Next, item.Reason} {
		omits(t, text, "omebody", "omeone")
	}
	mentions(t, h.Reason, "task")
}

func TestLaterWriteIsNotNamedToACallerWhoMayNotReadIt(t *testing.T) {
	w := amended(t, 1)
	w.As("agent-2", "agents").Act("hidden-action", updating("hidden-task", rec, `{"a":7}`))
	preview := w.Agent.Do(http.MethodGet, "/v1/tasks/T1/compensation/preview", nil)

	w.undo("T1")

	w.crm.want(rec, `{"a":7}`)
	h := w.wantHandoff("a1", model.StateConflict)
	equal(t, "what an owner sees", h.Intent.LaterWrite, &model.LaterWrite{Task: "hidden-task", Action: "hidden-action"})
	omits(t, string(preview.Body), "hidden", "agent-2")
	for _, path := range []string{"intents/" + h.Intent.ID, "intents", "tasks/T1", "handoffs/" + h.ID, "handoffs", "events?task=T1", "actions?object=R", "tasks?object=R"} {
		omits(t, string(w.Agent.Do(http.MethodGet, "/v1/"+path, nil).Body), "hidden", "agent-2")
	}
}

func TestLaterWriteThatWasRefusedHoldsNothingBack(t *testing.T) {
	w := amended(t, 1)
	w.crm.Answer(patches, status(http.StatusUnprocessableEntity))
	equal(t, "the later action", w.try("refused", updating("T2", rec, `{"a":7}`)).State, model.StateFailed)

	w.undo("T1")

	w.crm.want(rec, `{"a":2}`)
	w.wantUndone("T1")
}

func TestUndoRacesALaterWriteInFlight(t *testing.T) {
	w := amended(t, 1)
	gate := w.crm.HoldBefore(patches)
	w.begin("later", updating("T2", rec, `{"a":7}`))
	reach(t, gate)

	w.beginUndo("T1")
	gate.Release()
	later := w.settled("later")
	w.atRest("T1")

	// The system takes whichever write comes first, and refuses the other.
	if later.State == model.StateSucceeded {
		w.crm.want(rec, `{"a":7}`)
		equal(t, "the later write", w.wantHandoff("a1", model.StateConflict).Intent.LaterWrite, &model.LaterWrite{Task: "T2", Action: "later"})
	} else {
		w.crm.want(rec, `{"a":2}`)
		w.wantUndone("T1")
	}
}

func TestAnotherTenantsWriteIsNeverNamed(t *testing.T) {
	w := startWith(t, traits{}, strings.ReplaceAll(crmConnector(t, keys{"tenants": `["${GUARD_TENANT}", "${GUARD_TENANT}-other"]`}), "request.id", "request.uuid"))
	other := wire.Tenant(w.Env["GUARD_TENANT"] + "-other")
	w.AsIn(other, "admin-1", "guard-admins").PutGrant("agents", "group:agents", model.ReachOwn, "read act", "*")
	w.crm.add(rec, `{"a":2}`)
	w.amend(1, 1)
	w.AsIn(other, "agent-1", "agents").Act("hidden-action", updating("hidden-task", rec, `{"a":7}`))

	w.undo("T1")

	w.crm.want(rec, `{"a":7}`)
	equal(t, "the later write", w.wantHandoff("a1", model.StateConflict).Intent.LaterWrite, nil)
	omits(t, string(w.Owner.Do(http.MethodGet, "/v1/tasks?object=R", nil).Body), "hidden")
}
