package e2e

import (
	"net/http"
	"testing"
	"time"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestDrill28LookupReturnsTheCurrentRecord(t *testing.T) {
	w := start(t, connector("    scope: [qty, state]\n", `    scope: [qty, state]
    lookup:
      returns: current
      request: { path: /teaching/reservations/RES-71 }
      outcomes:
        - { when: response.status == 404, is: absent }
        - { when: response.status == 200, is: applied }
`))
	w.Inventory.DropReply(creates)
	lookup := w.Inventory.HoldBefore(reads)
	w.begin("reserve", reservation(2))
	reach(t, lookup)
	edited := w.inventory.editQty(res, 3)
	lookup.Release()

	e := w.awaitAction("reserve", model.StateSucceeded).Evidence
	equal(t, "object and version", []string{e.Object, e.Version}, []string{res, ""})
	if string(e.Written["qty"]) == "3" {
		t.Error("the evidence gives the person's 3 as what the agent wrote")
	}
	h := w.readHandoff(w.undo("reserve", model.StateManual).Handoff)
	equal(t, "the version to review", h.CurrentVersion, edited)
	w.inventory.wantSent(patches, 0)
	w.inventory.wantRecord(res, 3, inventory.Reserved)

	w.decide(h, model.ResolutionRequest{Decision: model.DecisionNewIntent, ReviewedVersion: edited})
	w.wantTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone})
	w.inventory.wantEffects("reserve RES-71", "edit RES-71", "cancel RES-71")
}

func TestDrill29AskedAgainAfterAnOwnerHandledIt(t *testing.T) {
	w := start(t)
	w.reserve()
	// A denied undo may be asked for again and the record is untouched, so only the decision stands in the way.
	w.Inventory.Answer(patches, status(http.StatusForbidden))
	h := w.readHandoff(w.undo("reserve", model.StateDenied).Handoff)
	w.decide(h, model.ResolutionRequest{Decision: model.DecisionHandledOutside, Reference: "TICKET-9"})
	w.Inventory.ClearRequests()

	p := w.Agent.Undo("new-key", "reserve").Problem(http.StatusConflict, "decided")
	w.undoTask(model.TaskStateResolved)

	equal(t, "the intent named", p.Intent, "undo-reserve")
	equal(t, "the reference", w.Owner.Handoff(p.Handoff).Resolution.Reference, "TICKET-9")
	w.wantTask(model.TaskStateResolved, results{"reserve": model.ResultHandledOutside})
	w.inventory.wantSent(anything, 0)
	w.inventory.wantRecord(res, 2, inventory.Reserved)
}

func TestDrill30ReviewedRestoreIsAGapInTheChain(t *testing.T) {
	w := start(t)
	w.reserve()
	w.Agent.Act("amend", amendment(5))
	w.inventory.editQty(res, 7)
	w.undoTask(model.TaskStatePartial)
	h := w.awaitHandoff(model.HandoffKindConflict)
	equal(t, "the first conflict", h.Action.ID, "amend")

	w.decide(h, model.ResolutionRequest{Decision: model.DecisionNewIntent, Compensation: "restore", ReviewedVersion: h.CurrentVersion})

	w.wantTask(model.TaskStatePartial, results{"reserve": model.ResultAttention, "amend": model.ResultUndone})
	cancel := w.awaitHandoff(model.HandoffKindConflict).Intent
	equal(t, "the cancel", []string{cancel.Action, string(cancel.State), cancel.Condition.Version}, []string{"reserve", "conflict", v18})
	w.inventory.wantRecord(res, 2, inventory.Reserved)
	w.inventory.wantEffects("reserve RES-71", "amend RES-71", "edit RES-71", "amend RES-71")
}

func TestDrill31ReportAfterCompensation(t *testing.T) {
	for name, compensate := range map[string]func(*world){
		"of the task":        func(w *world) { w.undoTask(model.TaskStateCompensated) },
		"of its only action": func(w *world) { w.undo("reserve", model.StateSucceeded) },
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			w.reserve()
			compensate(w)
			evidence := w.inventory.reserveDirectly("late")
			cancel := w.Inventory.HoldBefore(patches)

			late := w.Agent.Act("late", reported(reservation(2), evidence))

			reach(t, cancel)
			w.wantTask(model.TaskStateCompensating, results{"reserve": model.ResultUndone, "late": model.ResultUndoing})
			cancel.Release()
			equal(t, "the condition", w.awaitIntent(late.Intent, model.StateSucceeded).Condition.Version, evidence.Version)
			w.wantTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone, "late": model.ResultUndone})
			equal(t, "reopenings", len(w.history("task.reopened")), 1)
			w.inventory.wantEffects("reserve RES-71", "cancel RES-71", "reserve RES-72", "cancel RES-72")
		})
	}
}

func TestDrill32WriteLandsAfterConfirmedNotApplied(t *testing.T) {
	confirm := func(w *world) {
		w.decide(w.loseReservation(), model.ResolutionRequest{Decision: model.DecisionConfirmNotApplied, Reference: "TICKET-9"})
		equal(w.t, "the action", w.Agent.Action("reserve").State, model.StateFailed)
	}
	t.Run("in a compensated task", func(t *testing.T) {
		w := start(t)
		confirm(w)
		w.undoTask(model.TaskStateCompensated)

		w.inventory.land(creates)

		w.awaitTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone})
		equal(t, "reopenings", len(w.history("task.reopened")), 1)
		equal(t, "the evidence", w.Agent.Action("reserve").Evidence.Version, v18)
		w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
	})
	t.Run("in a completed task", func(t *testing.T) {
		w := start(t)
		confirm(w)
		guardtest.Read[model.Task](w.complete(), http.StatusOK)

		w.inventory.land(creates)

		equal(t, "the handoff's record", w.awaitHandoff(model.HandoffKindManual).Object, res)
		w.wantTask(model.TaskStatePartial, results{"reserve": model.ResultAttention})
		equal(t, "reopenings", len(w.history("task.reopened")), 1)
		w.inventory.wantEffects("reserve RES-71")
	})
}

// loseReservation loses every send of action "reserve" on its way, and returns the handoff that follows.
func (w *world) loseReservation() model.Handoff {
	w.t.Helper()
	lost := w.Inventory.DropBefore(always(creates))
	w.act("reserve", reservation(2), model.StateUnknown)
	defer lost.Release()
	return w.awaitHandoff(model.HandoffKindUnknown)
}

func TestDrill33AgentIsNeverHeardFromAgain(t *testing.T) {
	const deadline = time.Second
	w := start(t, configure(func(c *config.Config) { c.TaskDeadline = deadline }))
	w.Agent.Act("finished", guardtest.Reserve("T-70", 1))
	guardtest.Read[model.Task](w.Agent.Do(http.MethodPost, "/v1/tasks/T-70/completion", nil), http.StatusOK)
	action := w.reserve()

	h := w.awaitHandoff(model.HandoffKindManual)

	if idle := h.CreatedAt.Sub(action.CreatedAt); idle < deadline {
		t.Fatalf("the handoff opened after %s", idle)
	}
	equal(t, "the owner", h.Owner, "reservations")
	equal(t, "what stands", actionsOf(h.Standing), []string{"reserve"})
	equal(t, "the task's handoff", w.Agent.Task(task).Handoff, h.ID)
	equal(t, "open handoffs", len(w.handoffs("state=open")), 1)
	w.inventory.wantSent(patches, 0)

	w.decide(h, model.ResolutionRequest{Decision: model.DecisionNewIntent})
	w.wantTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone})
	w.inventory.wantEffects("reserve RES-71", "reserve RES-72", "cancel RES-72")
}

func TestDrill34ReaderOfOneSystem(t *testing.T) {
	w := start(t, twoSystems)
	w.warehouse.reserveDirectly("shifts-the-ids")
	w.reserve()
	hidden := inWarehouse(reservation(424242))
	hidden.Step = "hidden-step"
	w.Agent.Act("hidden-action", hidden)
	w.Agent.Act("notify", dependingOn(notice()))
	w.Agent.Act("on-top", dependingOn(amendment(5), "hidden-action"))
	w.warehouse.editQty("RES-72", 434343)
	w.Admin.PutGrant("reader", "sub:reader", model.ReachAny, "read resolve", "inventory")
	reader := w.As("reader")
	secrets := []string{"warehouse", "logistics", "hidden-", "RES-72", "424242", "434343"}
	readAll := func(paths ...string) {
		t.Helper()
		for _, path := range paths {
			r := reader.Do(http.MethodGet, path, nil)
			equal(t, "the status of "+path, r.Status, http.StatusOK)
			hides(t, r, secrets...)
		}
	}
	readAll(previewPath)
	w.undoTask(model.TaskStatePartial)
	theirs, ours, group := w.awaitHandoff(model.HandoffKindConflict), w.awaitHandoff(model.HandoffKindManual), w.awaitHandoff(model.HandoffKindPartial)
	secrets = append(secrets, theirs.ID, theirs.Intent.ID)

	readAll("/v1/tasks/"+task, "/v1/tasks", "/v1/actions", "/v1/intents", "/v1/handoffs", "/v1/handoffs/"+ours.ID, "/v1/handoffs/"+group.ID,
		previewPath, "/v1/events?limit=200", "/v1/events?limit=200&task="+task, "/v1/handoffs?search=RES-72", "/v1/handoffs?system=warehouse",
		"/v1/batches/preview?agent=agent-1&since=2000-01-01T00:00:00Z")

	equal(t, "what the reader sees", resultsOf(reader.Task(task)), results{"reserve": model.ResultPaused, "notify": model.ResultAttention, "on-top": model.ResultUndone})
	for _, path := range []string{"/v1/actions/hidden-action", "/v1/intents/" + theirs.Intent.ID, "/v1/handoffs/" + theirs.ID} {
		reader.Do(http.MethodGet, path, nil).Problem(http.StatusNotFound, "not_found")
	}
	reader.Resolve(group, model.ResolutionRequest{Decision: model.DecisionKeep, Remaining: model.RemainingKeep}).Problem(http.StatusForbidden, "forbidden")
	mentions(t, string(w.Owner.Do(http.MethodGet, "/v1/handoffs/"+theirs.ID, nil).Body), secrets...)
}
