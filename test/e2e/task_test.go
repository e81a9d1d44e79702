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

func outlooks(w *world) map[string]model.Outlook {
	w.t.Helper()
	found := map[string]model.Outlook{}
	for _, item := range guardtest.Get[model.Preview](w.Agent, previewPath).Items {
		found[item.Action] = item.Outcome
	}
	return found
}

func TestPreviewForetellsAndWritesNothing(t *testing.T) {
	w := start(t, stock(10))
	w.Agent.Act("clean", dependingOn(reservation(1)))
	w.Agent.Act("amend", dependingOn(amendment(2)))
	w.Agent.Act("behind", dependingOn(reservation(1)))
	w.Agent.Act("edited", dependingOn(reservation(1), "behind"))
	w.Agent.Act("notify", dependingOn(notice()))
	w.act("refused", dependingOn(reservation(99)), model.StateFailed)
	w.inventory.editQty("RES-73", 3)
	effects, history, before := w.inventory.effects(), w.history(""), w.Agent.Task(task)

	equal(t, "the preview", outlooks(w), map[string]model.Outlook{
		"clean": model.OutlookUndo, "amend": model.OutlookUndo, "behind": model.OutlookPaused, "edited": model.OutlookConflict,
		"notify": model.OutlookIrreversible, "refused": model.OutlookNotWritten,
	})

	w.inventory.wantEffects(effects...)
	equal(t, "the history", w.history(""), history)
	equal(t, "the task", w.Agent.Task(task), before)
	w.undoTask(model.TaskStatePartial)
	w.wantTask(model.TaskStatePartial, results{
		"clean": model.ResultUndone, "amend": model.ResultUndone, "behind": model.ResultPaused, "edited": model.ResultAttention,
		"notify": model.ResultAttention, "refused": model.ResultNotWritten,
	})
}

func TestPreviewSaysWhatItCouldNotCheckOrMayNotDo(t *testing.T) {
	w := start(t)
	w.reserve()
	w.Inventory.Answer(reads, status(http.StatusServiceUnavailable))
	equal(t, "with the system down", outlooks(w)["reserve"], model.OutlookUnchecked)
	w.agentsMay("read act")
	equal(t, "without permission", outlooks(w)["reserve"], model.OutlookDenied)
}

func TestStaleDigestIsRefused(t *testing.T) {
	w := start(t)
	w.reserve()
	digest := func() string { return guardtest.Get[model.Preview](w.Agent, previewPath).Digest }
	undo := func(digest string) guardtest.Response {
		return w.Agent.Post(compensationPath, "undo-task", model.CompensationRequest{Reason: "As previewed.", Digest: digest})
	}
	for _, change := range []func(){
		func() { w.Agent.Act("second", dependingOn(reservation(1))) },
		func() { w.inventory.editQty(res, 3) },
	} {
		seen := digest()
		equal(t, "a second preview's digest", digest(), seen)
		change()
		undo(seen).Problem(http.StatusConflict, "stale_preview")
	}
	w.wantTask(model.TaskStateOpen, results{"reserve": model.ResultStanding, "second": model.ResultStanding})

	fresh := digest()
	guardtest.Read[model.Task](undo(fresh), http.StatusCreated)

	equal(t, "a repeat, now that the digest is old", undo(fresh).Header.Get("Idempotent-Replayed"), "true")
	w.wantTask(model.TaskStatePartial, results{"reserve": model.ResultAttention, "second": model.ResultUndone})
}

func TestDigestCoversThePreviewedSubsetOnly(t *testing.T) {
	w := start(t)
	w.reserve()
	w.Agent.Act("second", reservation(1))
	r := model.CompensationRequest{Reason: "As previewed.", Digest: guardtest.Get[model.Preview](w.Agent, previewPath+"?actions=second").Digest}

	w.Agent.Post(compensationPath, "all", r).Problem(http.StatusConflict, "stale_preview")
	r.Actions = []string{"second"}
	guardtest.Read[model.Task](w.Agent.Post(compensationPath, "some", r), http.StatusCreated)

	w.wantTask(model.TaskStateOpen, results{"reserve": model.ResultStanding, "second": model.ResultUndone})
}

func TestCompletion(t *testing.T) {
	w := start(t)
	slow := w.Inventory.HoldBefore(creates)
	w.begin("reserve", reservation(2))
	reach(t, slow)
	w.complete().Problem(http.StatusConflict, "task_unsettled")
	slow.Release()
	w.awaitAction("reserve", model.StateSucceeded)

	for range 2 {
		equal(t, "the task", guardtest.Read[model.Task](w.complete(), http.StatusOK).State, model.TaskStateCompleted)
	}

	w.Agent.Post("/v1/actions", "more", reservation(1)).Problem(http.StatusConflict, "task_completed")
	w.Agent.UndoTask("by-the-agent", task).Problem(http.StatusForbidden, "forbidden")
	w.Agent.Undo("single", "reserve").Problem(http.StatusForbidden, "forbidden")
	w.inventory.wantSent(patches, 0)
	equal(t, "undone with resolve", guardtest.Read[model.Task](w.Owner.UndoTask("by-the-owner", task), http.StatusCreated).State, model.TaskStateCompensated)
	w.inventory.wantRecord(res, 2, inventory.Cancelled)
	w.wantNoOpenHandoff()
	w.complete().Problem(http.StatusConflict, "task_compensating")
}

func TestCompletionIsRefusedWhileUnknownOrWithAnOwner(t *testing.T) {
	w := start(t)
	w.loseReservation()
	w.complete().Problem(http.StatusConflict, "task_unsettled")
	w.inventory.land(creates)
	w.awaitAction("reserve", model.StateSucceeded)
	w.inventory.editQty(res, 3)
	w.undo("reserve", model.StateConflict)
	w.complete().Problem(http.StatusConflict, "task_unsettled")
}

func TestReportIsAcceptedInACompletedTask(t *testing.T) {
	w := start(t)
	w.reserve()
	guardtest.Read[model.Task](w.complete(), http.StatusOK)

	w.Agent.Act("late", reported(reservation(2), w.inventory.reserveDirectly("late")))

	w.wantTask(model.TaskStateCompleted, results{"reserve": model.ResultStanding, "late": model.ResultStanding})
}

var shortDeadline = configure(func(c *config.Config) { c.TaskDeadline = 500 * time.Millisecond })

func TestIdleHandoffClosesWhenTheAgentReturns(t *testing.T) {
	w := start(t, shortDeadline)
	w.reserve()
	h := w.awaitHandoff(model.HandoffKindManual)

	equal(t, "the task", guardtest.Read[model.Task](w.complete(), http.StatusOK).State, model.TaskStateCompleted)

	equal(t, "the handoff", w.Owner.Handoff(h.ID).State, model.HandoffStateClosed)
}

func TestIntentThatWaitsForeverIsHandedOff(t *testing.T) {
	w := start(t, shortDeadline)
	w.reserve()
	w.Agent.Act("later", reservation(1))
	w.undo("reserve", model.StatePending)

	w.decide(w.awaitHandoff(model.HandoffKindManual), model.ResolutionRequest{Decision: model.DecisionKeep, Remaining: model.RemainingKeep})

	w.wantTask(model.TaskStateResolved, results{"reserve": model.ResultKept, "later": model.ResultKept})
	w.inventory.wantSent(patches, 0)
}

func TestTaskHoldsABoundedNumberOfActions(t *testing.T) {
	w := start(t, configure(func(c *config.Config) { c.Limits.ActionsPerTask = 3 }))

	answers := together(t, 8, func(i int) (guardtest.Response, error) {
		return post(t, w.Agent, "/v1/actions", string(rune('a'+i)), reservation(1))
	})

	equal(t, "statuses", statuses(answers), map[int]int{http.StatusCreated: 3, http.StatusUnprocessableEntity: 5})
	w.inventory.wantSent(creates, 3)
}
