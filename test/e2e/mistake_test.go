package e2e

import (
	"net/http"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// These drills are about people's and agents' words that the system later shows to be wrong.

func TestAnUndoCannotBeConfirmedWhileTheRecordShowsThatItWasNotApplied(t *testing.T) {
	w := start(t)

	w.Owner.Resolve(w.loseUndo(), confirmed(model.DecisionConfirmApplied)).Problem(http.StatusUnprocessableEntity, "invalid_field")

	w.wantTask(model.TaskStatePartial, results{"reserve": model.ResultUnknown})
}

func TestLookupThatContradictsAConfirmedUndoReopensTheTask(t *testing.T) {
	w := start(t)
	lost := w.loseUndo()
	w.inventory.editQty(res, 3) // or else the version would show that the owner is wrong
	w.decide(lost, confirmed(model.DecisionConfirmApplied))
	w.wantTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone})

	w.Inventory.Answer(always(lookups), faults.Response{Body: `{"status":412}`})

	w.awaitTask(model.TaskStatePartial, results{"reserve": model.ResultAttention})
	equal(t, "open handoffs", len(w.handoffs("state=open")), 1)
	equal(t, "reopenings", len(w.history("task.reopened")), 1)
}

func TestUndoThatLandsAfterTheRecordWasKeptReopensTheTask(t *testing.T) {
	w := start(t)
	w.decide(w.loseUndo(), confirmed(model.DecisionConfirmNotApplied))
	w.decide(w.awaitHandoff(model.HandoffKindFailed), keep)
	w.wantTask(model.TaskStateResolved, results{"reserve": model.ResultKept})

	w.inventory.land(patches)

	equal(t, "the diff", changes(w.awaitHandoff(model.HandoffKindManual)), []string{`state: "reserved" -> "cancelled"`})
	equal(t, "the intent", w.Agent.Intent("undo-reserve").State, model.StateSucceeded)
	equal(t, "reopenings", len(w.history("task.reopened")), 1)
}

func TestLookupThatNamesAnotherRecordThanTheOwnerDidReopensTheTask(t *testing.T) {
	w := start(t)
	w.Inventory.DropReply(creates)
	down := w.Inventory.LookupsDown()
	w.act("reserve", reservation(2), model.StateUnknown)
	r := confirmed(model.DecisionConfirmApplied)
	r.Evidence = w.inventory.reserveDirectly("a-look-alike")
	w.decide(w.awaitHandoff(model.HandoffKindUnknown), r)
	w.undoTask(model.TaskStateCompensated)
	answered := len(w.history("lookup.finished"))

	down.Release()

	await(t, "the lookup's answer", func() []model.Event { return w.history("lookup.finished")[answered:] },
		func(events []model.Event) bool { return len(events) > 0 && events[len(events)-1].Outcome == "applied" })
	w.wantNotCompensatedWhile(res)
	equal(t, "reopenings", len(w.history("task.reopened")), 1)
}

// wantNotCompensatedWhile checks that the task does not read compensated as long as its reservation stands.
func (w *world) wantNotCompensatedWhile(object string) {
	w.t.Helper()
	if w.Owner.Task(task).State == model.TaskStateCompensated && w.inventory.record(object).State == inventory.Reserved {
		w.t.Fatalf("the task is compensated, but %s stands; effects: %q", object, w.inventory.effects())
	}
}

func TestReviewDoesNotMakeAContradictedObjectTheActions(t *testing.T) {
	w := start(t)
	w.inventory.reserveDirectly("report")
	w.Agent.Act("report", reported(reservation(2), w.inventory.reserveDirectly("a-victim")))
	h := w.readHandoff(w.undo("report", model.StateManual).Handoff)
	mentions(t, h.Reason, res, "RES-72")

	w.Owner.Resolve(h, reviewed(h)) // it may be refused, or cancel what the system says was written

	w.wantNotCompensatedWhile(res)
	w.inventory.wantRecord("RES-72", 2, inventory.Reserved)
}

func TestEvidenceThatArrivesAfterConfirmedNotAppliedIsUndone(t *testing.T) {
	w := start(t, shortAnnounce, trusting)
	w.announce("reserve", reservation(2))
	w.decide(w.awaitHandoff(model.HandoffKindUnknown), confirmed(model.DecisionConfirmNotApplied))
	w.undoTask(model.TaskStateCompensated)

	guardtest.Read[model.Action](w.putEvidence("reserve", w.inventory.reserveDirectly("another-key")), http.StatusOK)

	w.awaitTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone})
	w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
	w.wantNoOpenHandoff()
}
