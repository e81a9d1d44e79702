package e2e

import (
	"net/http"
	"testing"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

var keep = model.ResolutionRequest{Decision: model.DecisionKeep, Reason: "The customer asked for it."}

func reviewed(h model.Handoff) model.ResolutionRequest {
	return model.ResolutionRequest{Decision: model.DecisionNewIntent, ReviewedVersion: h.CurrentVersion}
}

func confirmed(d model.Decision) model.ResolutionRequest {
	return model.ResolutionRequest{Decision: d, Reference: "TICKET-9"}
}

func TestKeep(t *testing.T) {
	w := start(t)

	resolution := w.decide(w.conflict(), keep).Resolution

	equal(t, "the resolution", []string{resolution.By, resolution.Reason}, []string{"owner-1", keep.Reason})
	closed := w.history("handoff.closed")[0]
	equal(t, "the event", []string{closed.Actor, closed.Outcome}, []string{"owner-1", "keep"})
	w.wantTask(model.TaskStateResolved, results{"reserve": model.ResultKept})
	w.Agent.Undo("again", "reserve").Problem(http.StatusConflict, "decided")
	w.inventory.wantRecord(res, 3, inventory.Reserved)
}

func TestNewIntentIsLinkedAndRunsAsTheOwner(t *testing.T) {
	w := start(t)
	h := w.conflict()
	w.agentsMay("read")

	intent := w.Owner.Intent(w.decide(h, reviewed(h)).Resolution.Intent)

	equal(t, "the intent", []string{string(intent.State), intent.Previous, intent.Requester, intent.Condition.Version, intent.Condition.Source},
		[]string{"succeeded", "undo-reserve", "owner-1", h.CurrentVersion, "review"})
	equal(t, "the first intent", w.Owner.Intent("undo-reserve").State, model.StateConflict)
	w.wantTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone})
	w.inventory.wantRecord(res, 3, inventory.Cancelled)
}

func TestNewIntentConflictsWithAFurtherEdit(t *testing.T) {
	w := start(t)
	h := w.conflict()
	unseen := w.inventory.editQty(res, 4)
	w.Owner.Resolve(h, model.ResolutionRequest{Decision: model.DecisionNewIntent, ReviewedVersion: unseen}).Problem(http.StatusUnprocessableEntity, "invalid_field")

	w.decide(h, reviewed(h))

	again := w.awaitHandoff(model.HandoffKindConflict)
	equal(t, "the diff", changes(again), []string{"qty: 2 -> 4"})
	w.inventory.wantRecord(res, 4, inventory.Reserved)
	w.decide(again, reviewed(again)) // the intent came from a resolution, so its requester may decide
	w.inventory.wantRecord(res, 4, inventory.Cancelled)
}

func TestOwnerOnlyCompensation(t *testing.T) {
	w := start(t)
	w.Agent.Act("other", dependingOn(guardtest.Reserve("T-70", 2)))
	adjust := model.IntentRequest{Action: "other", Reason: "Less.", Compensation: "adjust", Input: model.Input(`{"qty":1}`)}
	w.Agent.Post("/v1/intents", "by-agent", adjust).Problem(http.StatusForbidden, "owner_only")
	w.Owner.Post("/v1/intents", "by-owner", adjust).Problem(http.StatusForbidden, "owner_only")
	h := w.conflict()
	r := reviewed(h)
	r.Compensation, r.Input = "adjust", model.Input(`{"qty":0}`)
	equal(t, "the field at fault", w.Owner.Resolve(h, r).Problem(http.StatusUnprocessableEntity, "invalid_field").Field, "input.qty")

	r.Input = adjust.Input
	w.decide(h, r)

	w.wantTask(model.TaskStateResolved, results{"reserve": model.ResultAdjusted})
	w.inventory.wantRecord(h.Object, 1, inventory.Reserved)
}

func TestConfirmAppliedAction(t *testing.T) {
	for name, c := range map[string]struct {
		evidence *model.EvidenceReport
		undo     model.State
	}{
		"with evidence": {&model.EvidenceReport{Object: res, Version: v18}, model.StateSucceeded},
		"without":       {nil, model.StateManual},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			w.Inventory.DropReply(creates)
			w.Inventory.LookupsDown()
			w.act("reserve", reservation(2), model.StateUnknown)
			w.beginUndo("reserve")
			r := confirmed(model.DecisionConfirmApplied)
			r.Evidence = c.evidence

			w.decide(w.awaitHandoff(model.HandoffKindUnknown), r)

			equal(t, "the source", w.awaitAction("reserve", model.StateSucceeded).Evidence.Source, model.SourceOwner)
			w.awaitIntent("undo-reserve", c.undo)
			equal(t, "cancelled", w.inventory.record(res).State == inventory.Cancelled, c.evidence != nil)
		})
	}
}

// loseUndo loses every send of the running example's undo on its way, and returns the handoff that follows.
func (w *world) loseUndo() model.Handoff {
	w.t.Helper()
	w.reserve()
	lost := w.Inventory.DropBefore(always(patches))
	w.undo("reserve", model.StateUnknown)
	defer lost.Release()
	return w.awaitHandoff(model.HandoffKindUnknown)
}

func TestUndoConfirmedNotAppliedStillNeedsAnOwner(t *testing.T) {
	w := start(t)

	w.decide(w.loseUndo(), confirmed(model.DecisionConfirmNotApplied))

	equal(t, "the intent", w.Agent.Intent("undo-reserve").State, model.StateFailed)
	guardtest.Read[model.Problem](w.Agent.Undo("again", "reserve"), http.StatusConflict)
	h := w.awaitHandoff(model.HandoffKindFailed)
	w.decide(h, reviewed(h))
	w.wantTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone})
	w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
}

func TestRedriveSendsTheSameRequest(t *testing.T) {
	for kind, code := range map[model.HandoffKind]int{model.HandoffKindFailed: 503, model.HandoffKindDenied: 403, model.HandoffKindUnknown: 500} {
		t.Run(string(kind), func(t *testing.T) {
			w := start(t)
			w.reserve()
			trouble := w.Inventory.Answer(always(patches), status(code))
			tried := len(w.undo("reserve", model.State(kind)).Attempts)
			trouble.Release()

			w.decide(w.awaitHandoff(kind), model.ResolutionRequest{Decision: model.DecisionRedrive})

			equal(t, "the intent", w.Agent.Intent("undo-reserve").State, model.StateSucceeded)
			wantSameBytes(t, w.Inventory.Requests(patches), tried+1)
			w.wantTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone})
		})
	}
}

func TestRedriveDoesNotBorrowTheOwnersPermission(t *testing.T) {
	w := start(t)
	w.reserve()
	w.agentsMay("read act")
	w.Agent.Undo("undo-reserve", "reserve").Problem(http.StatusForbidden, "forbidden")
	redrive := model.ResolutionRequest{Decision: model.DecisionRedrive}

	w.decide(w.awaitHandoff(model.HandoffKindDenied), redrive)

	w.inventory.wantSent(patches, 0)
	w.agentsMay("read compensate")
	w.decide(w.awaitHandoff(model.HandoffKindDenied), redrive)
	w.undo("reserve", model.StateSucceeded)
}

func TestKeepingNeedsAWordOnWhatIsPausedBehindIt(t *testing.T) {
	for remaining, want := range map[model.Remaining]model.Result{model.RemainingContinue: model.ResultUndone, model.RemainingKeep: model.ResultKept} {
		t.Run(string(remaining), func(t *testing.T) {
			w := start(t)
			w.Agent.Act("first", reservation(1))
			w.Agent.Act("second", reservation(1))
			w.Agent.Act("notify", notice())
			w.undoTask(model.TaskStatePartial)
			h := w.awaitHandoff(model.HandoffKindManual)
			equal(t, "needs_remaining", h.NeedsRemaining, true)
			equal(t, "the field at fault", w.Owner.Resolve(h, keep).Problem(http.StatusUnprocessableEntity, "invalid_field").Field, "remaining")

			r := keep
			r.Remaining = remaining
			w.decide(h, r)

			accepted[model.Task](w.Agent.UndoTask("again", task))
			w.wantTask(model.TaskStateResolved, results{"first": want, "second": want, "notify": model.ResultKept})
			equal(t, "whether anything was cancelled", w.Inventory.Count(patches) > 0, remaining == model.RemainingContinue)
			w.wantNoOpenHandoff()
		})
	}
}

func TestKeptItemDoesNotReleaseAnUndoAskedForLater(t *testing.T) {
	w := start(t)
	w.Agent.Act("payment", reservation(1))
	w.Agent.Act("delivery", notice())
	w.decide(w.readHandoff(w.undo("delivery", model.StateManual).Handoff), keep)

	w.undoTask(model.TaskStatePartial)

	w.inventory.wantSent(patches, 0)
	equal(t, "the handoff's action", w.awaitHandoff(model.HandoffKindManual).Action.ID, "payment")
}

func TestIncompleteOrUnfittingDecisionsAreRefused(t *testing.T) {
	w := start(t)
	unknown := w.loseUndo()
	w.Agent.Act("edited", guardtest.Reserve("T-72", 1))
	w.inventory.editQty("RES-72", 3)
	conflict := w.readHandoff(w.undo("edited", model.StateConflict).Handoff)
	equal(t, "decisions on a conflict", conflict.Decisions, []model.Decision{"keep", "handled_outside", "new_intent"})
	equal(t, "decisions on an unknown", unknown.Decisions, []model.Decision{"confirm_applied", "confirm_not_applied", "redrive"})

	for _, c := range []struct {
		h     model.Handoff
		r     model.ResolutionRequest
		field string
	}{
		{unknown, keep, "decision"},
		{unknown, confirmed(model.DecisionHandledOutside), "decision"},
		{unknown, reviewed(unknown), "decision"},
		{unknown, model.ResolutionRequest{Decision: model.DecisionConfirmApplied}, "reference"},
		{unknown, model.ResolutionRequest{Decision: model.DecisionConfirmNotApplied, Reference: " "}, "reference"},
		{conflict, confirmed(model.DecisionConfirmApplied), "decision"},
		{conflict, model.ResolutionRequest{Decision: model.DecisionRedrive}, "decision"},
		{conflict, model.ResolutionRequest{Decision: "overwrite"}, "decision"},
		{conflict, model.ResolutionRequest{Decision: model.DecisionKeep, Reason: " "}, "reason"},
		{conflict, model.ResolutionRequest{Decision: model.DecisionHandledOutside}, "reference"},
		{conflict, model.ResolutionRequest{Decision: model.DecisionNewIntent}, "reviewed_version"},
		{conflict, model.ResolutionRequest{Decision: model.DecisionNewIntent, ReviewedVersion: "*"}, "reviewed_version"},
		{conflict, model.ResolutionRequest{Decision: model.DecisionNewIntent, Compensation: "erase"}, "compensation"},
	} {
		equal(t, "the field at fault", w.Owner.Resolve(c.h, c.r).Problem(http.StatusUnprocessableEntity, "invalid_field").Field, c.field)
	}
	equal(t, "open handoffs", len(w.handoffs("state=open")), 2)
}

func TestRequesterCannotResolveItsOwnHandoff(t *testing.T) {
	for name, want := range map[string]int{"by default": http.StatusForbidden, "unless allowed": http.StatusOK} {
		t.Run(name, func(t *testing.T) {
			w := start(t, configure(func(c *config.Config) { c.Handoffs.AllowSelfResolve = want == http.StatusOK }))
			w.agentsMay("read act compensate resolve")
			w.reserve()
			w.Agent.Act("second", reservation(1))
			w.inventory.editQty("RES-72", 3)
			w.undoTask(model.TaskStatePartial)
			r := keep
			r.Remaining = model.RemainingKeep

			equal(t, "through its group", w.Agent.Resolve(w.awaitHandoff(model.HandoffKindPartial), r).Status, want)
			if want == http.StatusForbidden {
				w.Agent.Resolve(w.awaitHandoff(model.HandoffKindConflict), r).Problem(want, "self_resolve")
			}
		})
	}
}

func TestDecidingTakesResolveAndANewIntentTakesCompensate(t *testing.T) {
	w := start(t)
	h := w.conflict()
	w.Admin.PutGrant("reader", "sub:reader", model.ReachAny, "read compensate", "*")
	w.Admin.PutGrant("clerk", "sub:clerk", model.ReachAny, "read resolve", "*")

	w.As("reader").Resolve(h, keep).Problem(http.StatusForbidden, "forbidden")
	w.As("nobody").Resolve(h, keep).Problem(http.StatusNotFound, "not_found")
	w.As("clerk").Resolve(h, reviewed(h)).Problem(http.StatusForbidden, "forbidden")

	guardtest.Read[model.Handoff](w.As("clerk").Resolve(h, keep), http.StatusOK)
	w.inventory.wantRecord(res, 3, inventory.Reserved)
}
