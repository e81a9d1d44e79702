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

const overHundred = "approval: { when: input.qty > 100, by: finance, expires: 4h }"

var (
	approve = model.ResolutionRequest{Decision: model.DecisionApprove}
	reject  = model.ResolutionRequest{Decision: model.DecisionReject, Reason: "Too many for one customer."}
)

// approver is a member of finance who may resolve.
func (w *world) approver() *guardtest.Caller { return w.As("approver-1", "owners", "finance") }

// approval has the agent ask for a write that needs one, and returns its handoff.
func (w *world) approval(key string, r model.ActionRequest) model.Handoff {
	w.t.Helper()
	action := w.act(key, r, model.StateHeld)
	equal(w.t, "what it waits for", action.HeldFor, model.HeldForApproval)
	return w.readHandoff(action.Handoff)
}

func (w *world) answer(h model.Handoff, r model.ResolutionRequest) model.Action {
	w.t.Helper()
	return *guardtest.Read[model.Handoff](w.approver().Resolve(h, r), http.StatusOK).Action
}

func TestAnApprovalCoversOneWriteOnce(t *testing.T) {
	w := start(t, controlling("reserve", overHundred))
	w.Agent.Act("small", reservation(100))
	h := w.approval("large", reservation(101))
	equal(t, "the handoff", []string{string(h.Kind), h.Owner, string(h.Action.Input)}, []string{"approval", "finance", `{"qty":101}`})
	equal(t, "the decisions", w.approver().Handoff(h.ID).Decisions, []model.Decision{model.DecisionApprove, model.DecisionReject})
	w.complete().Problem(http.StatusConflict, "task_unsettled")
	w.Agent.Post("/v1/actions", "large", reservation(999)).Problem(http.StatusUnprocessableEntity, "key_reused")
	w.approver().Resolve(h, model.ResolutionRequest{Decision: model.DecisionApprove, Input: model.Input(`{"qty":999}`)}).Problem(http.StatusUnprocessableEntity, "invalid_field")
	w.approver().Resolve(h, keep).Problem(http.StatusUnprocessableEntity, "invalid_field")
	w.inventory.wantEffects("reserve RES-71")

	second := w.Replica().URL()
	answers := together(t, 8, func(i int) (guardtest.Response, error) {
		body := model.ResolutionRequest{Decision: model.DecisionApprove, Reason: "Agreed."}
		return w.approver().At([]string{w.URL, second}[i%2]).Try(t.Context(), http.MethodPost, "/v1/handoffs/"+h.ID+"/resolution", body, "If-Match", h.Etag)
	})

	equal(t, "the answers", statuses(answers), map[int]int{http.StatusOK: 1, http.StatusPreconditionFailed: 7})
	equal(t, "the approver", w.act("large", reservation(101), model.StateSucceeded).Approval.ApprovedBy, "approver-1")
	again := w.approval("again", reservation(101))
	equal(t, "a new handoff", again.ID != h.ID, true)
	w.inventory.wantEffects("reserve RES-71", "reserve RES-72")
	w.inventory.wantRecord("RES-72", 101, inventory.Reserved)
}

func TestOnlyAnotherMemberOfTheTeamWhoMayResolveApproves(t *testing.T) {
	w := start(t, controlling("reserve", overHundred), configure(func(c *config.Config) { c.Handoffs.AllowSelfResolve = true }))
	w.Admin.PutGrant("readers", "group:finance", model.ReachAny, "read", "*")
	h := w.update(w.approval("large", reservation(101)), model.HandoffUpdate{Owner: "reservations"})

	w.As("agent-1", "agents", "owners", "finance").Resolve(h, approve).Problem(http.StatusForbidden, "self_resolve")
	w.Owner.Resolve(h, approve).Problem(http.StatusForbidden, "forbidden") // its team now owns the handoff
	w.Owner.Resolve(h, reject).Problem(http.StatusForbidden, "forbidden")
	w.As("clerk-1", "finance").Resolve(h, approve).Problem(http.StatusForbidden, "forbidden")

	w.inventory.wantEffects()
	equal(t, "the approved action", w.answer(h, approve).State, model.StateSucceeded)
}

func TestARejectedWriteIsDeniedAndItsAgentReadsWhy(t *testing.T) {
	w := start(t, controlling("reserve", overHundred))
	first, second := w.approval("a", reservation(101)), w.approval("b", reservation(102))
	equal(t, "the handoffs, with no group", len(w.handoffs("state=open")), 2)
	equal(t, "the task's handoff", w.wantTask(model.TaskStatePartial, results{"a": model.ResultHeld, "b": model.ResultHeld}).Handoff, first.ID)

	w.answer(first, reject)

	mentions(t, w.act("a", reservation(101), model.StateDenied).Reason, reject.Reason, "approver-1")
	equal(t, "the decision", w.Agent.Task(task).Items[0].Resolution.Reason, reject.Reason)
	w.undoTask(model.TaskStateCompensated)
	w.approver().Resolve(w.Owner.Handoff(second.ID), approve).Problem(http.StatusConflict, "handoff_closed")
	w.inventory.wantEffects()
	w.wantNoOpenHandoff()
}

func TestAConditionThatCannotBeEvaluatedNeedsApproval(t *testing.T) {
	w := start(t, controlled("approval: { when: input.amount > 100, by: finance }"))

	w.approval("mail", mail("It has no amount."))

	w.Agent.Post("/v1/actions", "announced", announced(mail("Nor has this."))).Problem(http.StatusUnprocessableEntity, "must_execute")
}

func TestAnApprovalCoversTheVersionThatItShowed(t *testing.T) {
	w := start(t, controlling("amend", overHundred))
	w.reserve()
	h := w.approval("stale", amendment(500))
	equal(t, "the change", []any{changes(h), h.CurrentVersion}, []any{[]string{"qty: 500 -> 2"}, v18})
	w.inventory.editQty(res, 3)

	stale := w.answer(h, approve)

	equal(t, stale.Reason, stale.State, model.StateConflict)
	w.inventory.wantRecord(res, 3, inventory.Reserved)

	h = w.approval("refreshed", amendment(500))
	w.inventory.editQty(res, 4)
	refreshed := guardtest.Read[model.Handoff](w.approver().Do(http.MethodPost, "/v1/handoffs/"+h.ID+"/refresh", nil), http.StatusOK)
	w.approver().Resolve(h, approve).Problem(http.StatusPreconditionFailed, "handoff_changed")
	equal(t, "the version approved", w.answer(refreshed, approve).Approval.Version, refreshed.CurrentVersion)
	w.inventory.wantRecord(res, 500, inventory.Reserved)
	w.undo("refreshed", model.StateSucceeded)
	w.inventory.wantRecord(res, 4, inventory.Reserved)
}

func TestAnUpdateOfARecordThatCannotBeShownIsNotApproved(t *testing.T) {
	w := start(t, controlling("amend", overHundred))
	h := w.approval("amend", amendment(500))

	w.approver().Resolve(h, approve).Problem(http.StatusConflict, "record_unread")

	equal(t, "the decisions", w.approver().Handoff(h.ID).Decisions, []model.Decision{model.DecisionReject})
}

// pass moves the database's clock on, and waits until the guard has seen that.
func (w *world) pass(set func(time.Duration), by time.Duration) {
	w.t.Helper()
	set(by)
	guardtest.Eventually(w.t, "the guard's clock to move", func() bool {
		return guardtest.Read[model.Suspension](w.Admin.Do(http.MethodPut, "/v1/suspensions/nobody", model.SuspensionRequest{Reason: "It shows the time."}), http.StatusOK).
			At.After(time.Now().Add(by - time.Minute))
	})
}

func TestAnApprovalThatNobodyGivesExpires(t *testing.T) {
	w, set := startWithClock(t, controlling("reserve", overHundred))
	h := w.approval("large", reservation(101))
	equal(t, "a reminder before it expires", h.NextCheckAt.Before(h.Action.Approval.ExpiresAt), true)

	set(5 * time.Hour)

	mentions(t, w.awaitAction("large", model.StateDenied).Reason, "expired")
	w.approver().Resolve(w.Owner.Handoff(h.ID), approve).Problem(http.StatusConflict, "handoff_closed")
	w.wantNoOpenHandoff()
	w.inventory.wantEffects()
}

func TestAnApprovalThatWasGivenDoesNotOutliveItsTime(t *testing.T) {
	w, set := startWithClock(t, controlled("hold: until_complete\n    approval: { by: finance, expires: 4h }"))
	equal(t, "what it waits for next", w.answer(w.approval("a", mail("a")), approve).HeldFor, model.HeldForCompletion)
	w.pass(set, 5*time.Hour)

	w.finish(model.TaskStatePartial)

	h := w.awaitHandoff(model.HandoffKindDenied)
	mentions(t, h.Reason, "approval expired")
	w.decide(h, model.ResolutionRequest{Decision: model.DecisionRedrive})
	w.inventory.wantMails()
	w.answer(w.awaitHandoff(model.HandoffKindApproval), approve)
	w.awaitTask(model.TaskStateCompleted, results{"a": model.ResultStanding})
	w.inventory.wantMails("a")
}

func TestAnApprovedWriteStillNeedsItsRequestersPermission(t *testing.T) {
	w := start(t, controlling("reserve", overHundred))
	h := w.approval("large", reservation(101))
	w.agentsMay("read")

	equal(t, "the action", w.answer(h, approve).State, model.StateDenied)

	w.inventory.wantEffects()
}

func TestAHeldWriteFollowsTheApprovalOfWhatItDependsOn(t *testing.T) {
	w := start(t, heldMail, controlling("reserve", overHundred))
	base, rejected := w.approval("base", reservation(101)), w.approval("rejected", reservation(102))
	built := w.approval("built", dependingOn(reservation(103), "base"))
	w.act("mail", dependingOn(mail("mail"), "rejected"), model.StateHeld)

	equal(t, "what it waits for", w.answer(built, approve).HeldFor, model.HeldForDependency)
	w.answer(rejected, reject)
	w.inventory.wantEffects()
	w.answer(base, approve)

	w.act("mail", dependingOn(mail("mail"), "rejected"), model.StateSkipped)
	w.finish(model.TaskStateCompleted)
	w.inventory.wantEffects("reserve RES-71", "reserve RES-72")
	w.inventory.wantRecord("RES-72", 103, inventory.Reserved)
}

func TestASagaWaitsForApproval(t *testing.T) {
	for name, c := range map[string]struct {
		decision model.ResolutionRequest
		ends     model.TaskState
		effects  []string
	}{
		"approved": {approve, model.TaskStateCompleted, []string{"reserve RES-71", "reserve RES-72"}},
		"rejected": {reject, model.TaskStateCompensated, []string{"reserve RES-71", "cancel RES-71"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, controlling("reserve", overHundred))
			request := model.SagaRequest{Saga: "reserve-pair", Task: task, Input: model.Input(`{"first":1,"second":101}`), OnBehalfOf: "sales-7"}
			h := w.readHandoff(guardtest.Read[model.Task](w.Agent.Post("/v1/sagas", "s", request), http.StatusAccepted).Handoff)
			equal(t, "for whom", h.OnBehalfOf, "sales-7")

			w.answer(h, c.decision)

			equal(t, "the task", w.Agent.Task(task).State, c.ends)
			w.inventory.wantEffects(c.effects...)
			w.wantNoOpenHandoff()
		})
	}
}
