//go:build record

package migrations_test

import (
	"net/http"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func (r *recording) recordUndos() {
	r.recordOrder()
	r.recordDecisions()
	r.recordRefusals()
}

func (r *recording) recordOrder() {
	s := r.scene("open")
	amend := guardtest.Amend(s.task, s.reserve("a").Object, 4)
	amend.DependsOn = &[]string{s.key("a")}
	s.act("b", amend)
	last := guardtest.Reserve(s.task, 5)
	last.DependsOn, last.UndoAfter = &[]string{}, []string{s.key("a")}
	s.act("c", last)

	s = r.scene("completed")
	s.reserve("a")
	s.complete()

	s = r.scene("compensated")
	s.act("b", guardtest.Amend(s.task, s.reserve("a").Object, 4))
	s.undoTask()

	s = r.scene("chain-half-undone") // the cancel will need the version that the first undo left
	s.act("b", guardtest.Amend(s.task, s.reserve("a").Object, 4))
	s.post(s.agent, "/v1/intents", "u", model.IntentRequest{Action: s.key("b"), Reason: "The wrong quantity."})

	s = r.scene("chain-reading")
	reservation := s.reserve("a").Object
	s.act("b", guardtest.Amend(s.task, reservation, 4))
	reading := s.Inventory.HoldBefore(record(http.MethodGet, reservation))
	s.undoTask(guardtest.Async...)
	s.reach(reading)

	s = r.scene("waiting")
	s.reserve("a")
	sending := s.Inventory.HoldAfter(record(http.MethodPatch, s.reserve("b").Object))
	s.undoTask(guardtest.Async...)
	s.reach(sending)

	s = r.scene("waiting-for-action")
	sending = s.Inventory.HoldAfter(s.send("a"))
	s.act("a", guardtest.Reserve(s.task, 2), guardtest.Async...)
	s.reach(sending)
	s.undoTask(guardtest.Async...)

	s = r.scene("undo-overtaken")
	reservation = s.reserve("a").Object
	sending = s.Inventory.HoldBefore(s.send("u"))
	s.undo("u", guardtest.Async...)
	s.reach(sending)
	s.edit(reservation)

	s = r.scene("skipped")
	s.Inventory.Answer(twice(s.send("a")), unavailable)
	s.reserve("a")
	s.undoTask()

	s = r.scene("irreversible")
	s.act("a", s.request("inventory.notify", `{"text":"irreversible"}`))
	s.undo("u")

	s = r.scene("handoff-reading")
	reservation = s.reserve("a").Object
	s.Inventory.Answer(twice(s.send("u")), unavailable)
	third := record(http.MethodGet, reservation)
	third.Skip = 2 // each try reads first
	reading = s.Inventory.HoldBefore(third)
	s.undo("u", guardtest.Async...)
	s.reach(reading)
}

func (r *recording) recordDecisions() {
	conflict := func(task string) scene {
		s := r.scene(task)
		s.edit(s.reserve("a").Object)
		s.undo("u")
		return s
	}
	paused := func(task string) scene {
		s := r.scene(task)
		s.reserve("a")
		s.edit(s.reserve("b").Object)
		s.undoTask()
		return s
	}

	s := conflict("claimed")
	path := "/v1/handoffs/" + s.handoff(model.HandoffKindConflict).ID
	guardtest.Read[model.Handoff](s.Owner.Do(http.MethodPost, path+"/claim", nil), http.StatusOK)
	guardtest.Read[model.Handoff](s.Owner.Do(http.MethodPost, path+"/notes", model.NoteRequest{Text: "Asked the customer."}), http.StatusOK)

	conflict("kept").decide(model.HandoffKindConflict, model.ResolutionRequest{Decision: model.DecisionKeep})
	paused("paused")
	paused("kept-rest").decide(model.HandoffKindPartial, model.ResolutionRequest{Decision: model.DecisionKeep, Remaining: model.RemainingKeep})
	paused("handled-outside").decide(model.HandoffKindConflict, model.ResolutionRequest{Decision: model.DecisionHandledOutside, Remaining: model.RemainingContinue})

	s = conflict("adjusted")
	s.decide(model.HandoffKindConflict, model.ResolutionRequest{
		Decision: model.DecisionNewIntent, ReviewedVersion: s.newestReservation().Version, Compensation: "adjust", Input: []byte(`{"qty":1}`),
	})

	s = paused("reviewed-sending")
	reviewed := s.newestReservation()
	sending := s.Inventory.HoldBefore(record(http.MethodPatch, reviewed.Object))
	s.decide(model.HandoffKindConflict, model.ResolutionRequest{Decision: model.DecisionNewIntent, ReviewedVersion: reviewed.Version}, guardtest.Async...)
	s.reach(sending)

	d := delivery{r.scene("kept-watched"), true} // a decision and a watch on one write
	d.settle(faults.DropBefore, model.DecisionConfirmNotApplied, comeBackLater)
	d.decide(model.HandoffKindFailed, model.ResolutionRequest{Decision: model.DecisionKeep})

	d = delivery{r.scene("action-kept"), false}
	d.settle(faults.DropReply, model.DecisionConfirmNotApplied)
	d.decide(model.HandoffKindManual, model.ResolutionRequest{Decision: model.DecisionKeep})

	d = delivery{r.scene("action-reviewed"), false}
	d.settle(faults.DropReply, model.DecisionConfirmNotApplied)
	d.decide(model.HandoffKindManual, model.ResolutionRequest{Decision: model.DecisionNewIntent, ReviewedVersion: d.newestReservation().Version})

	r.scene("idle-kept").decide(model.HandoffKindManual, model.ResolutionRequest{Decision: model.DecisionKeep})
}

func (r *recording) recordRefusals() {
	refuse := func(s scene) {
		s.caller("clerk-1").Undo(s.key("refused"), s.key("a")).Problem(http.StatusForbidden, "forbidden")
	}
	s := r.scene("refused")
	s.reserve("a")
	refuse(s)

	s = r.scene("aside")
	s.edit(s.reserve("a").Object)
	s.undo("u")
	refuse(s)

	s = r.scene("suspended") // its retry must find that the permission is gone
	s.agent = "agent-suspended"
	requests := len(r.requests)
	s.reserve("a")
	s.Inventory.Answer(s.send("u"), comeBackLater)
	s.undo("u", guardtest.Async...)
	s.await(2, "attempt.finished")
	guardtest.Read[model.Suspension](s.Admin.Do(http.MethodPut, "/v1/suspensions/agent-suspended", model.SuspensionRequest{Reason: "It ran wild."}), http.StatusOK)
	r.requests = r.requests[:requests] // it may not repeat them
}
