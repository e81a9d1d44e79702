//go:build record

package migrations_test

import (
	"fmt"
	"net/http"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// delivery is a scene about one write, w: a reservation, or the undo of one.
type delivery struct {
	scene
	intent bool
}

func (d delivery) begin(headers ...string) {
	if !d.intent {
		d.act("w", guardtest.Reserve(d.task, 2), headers...)
		return
	}
	d.reserve("a")
	d.undo("w", headers...)
}

func (d delivery) hold(g *faults.Gate) {
	d.begin(guardtest.Async...)
	d.reach(g)
}

// stick loses the send and spends both quick lookups. The slow lookups after a decision get the given answers.
func (d delivery) stick(loss faults.Fault, afterDecision ...faults.Response) {
	d.Inventory.Arm(faults.Rule{Fault: loss, Match: d.send("w")})
	d.answerLookups("w", append([]faults.Response{unavailable, comeBackLater}, afterDecision...)...)
	d.begin(guardtest.Async...)
	d.handoff(model.HandoffKindUnknown)
}

// settle has an owner decide a stuck write, and waits for the lookup that follows.
func (d delivery) settle(loss faults.Fault, decision model.Decision, afterDecision ...faults.Response) {
	d.stick(loss, afterDecision...)
	d.decide(model.HandoffKindUnknown, model.ResolutionRequest{Decision: decision})
	d.await(3, "lookup.finished")
}

// recordDeliveries stops an action and an intent at each point of a write's delivery.
func (r *recording) recordDeliveries() {
	for _, kind := range []string{"action", "intent"} {
		next := func(name string) delivery { return delivery{r.scene(kind + "-" + name), kind == "intent"} }
		r.recordSends(next)
		r.recordUnknowns(next)
	}
	r.recordUpdates()

	s := r.scene("notice-stuck") // it has no lookup
	s.Inventory.DropReply(twice(s.send("w")))
	s.act("w", s.request("inventory.notify", `{"text":"notice-stuck"}`), guardtest.Async...)
	s.handoff(model.HandoffKindUnknown)

	s = r.scene("nats-awaiting")
	s.act("w", s.request("mail.send", `{}`), guardtest.Async...)
	s.await(1, "attempt.finished")

	r.publishResult(r.t, []byte("not a result"))
	guardtest.Eventually(r.t, "the dead letter is handed off", func() bool {
		return len(guardtest.Get[model.HandoffList](r.Owner, "/v1/handoffs?owner=post-room").Items) > 0
	})
}

func (r *recording) recordSends(next func(string) delivery) {
	d := next("retry")
	r.Inventory.Answer(d.send("w"), comeBackLater)
	d.begin(guardtest.Async...)
	if d.intent {
		d.await(2, "attempt.finished")
	} else {
		d.await(1, "attempt.finished")
	}

	d = next("sending-applied")
	d.hold(r.Inventory.HoldAfter(d.send("w")))
	d = next("sending-unsent")
	d.hold(r.Inventory.HoldBefore(d.send("w")))

	d = next("denied")
	r.Inventory.Answer(d.send("w"), faults.Response{Status: http.StatusForbidden})
	d.begin()
	d = next("failed")
	r.Inventory.Answer(twice(d.send("w")), unavailable)
	d.begin()
}

func (r *recording) recordUnknowns(next func(string) delivery) {
	d := next("lookup")
	r.Inventory.DropReply(d.send("w"))
	d.answerLookups("w", comeBackLater)
	d.begin(guardtest.Async...)
	d.await(1, "lookup.finished")

	d = next("job")
	r.Inventory.Answer(d.send("w"), faults.Response{Status: http.StatusAccepted, Header: map[string]string{"Location": "/jobs/1"}})
	d.answerLookups("w", comeBackLater)
	d.begin(guardtest.Async...)
	d.await(1, "lookup.finished")

	d = next("looking")
	r.Inventory.DropBefore(d.send("w"))
	d.hold(r.Inventory.HoldBefore(d.lookup("w")))

	d = next("resending")
	r.Inventory.DropBefore(d.send("w"))
	d.hold(r.Inventory.HoldAfter(d.send("w")))

	next("stuck-applied").stick(faults.DropReply)
	next("stuck-unsent").stick(faults.DropBefore)

	d = next("stuck-looking")
	r.Inventory.DropReply(d.send("w"))
	d.answerLookups("w", unavailable, unavailable)
	d.hold(r.Inventory.HoldBefore(d.lookup("w")))
	d.handoff(model.HandoffKindUnknown)

	next("confirmed").settle(faults.DropReply, model.DecisionConfirmApplied, comeBackLater)
	next("confirmed-refused").settle(faults.DropBefore, model.DecisionConfirmApplied, faults.Response{Body: `{"status":412}`})
	next("ruled-out").settle(faults.DropBefore, model.DecisionConfirmNotApplied, comeBackLater)
	next("ruled-out-wrongly").settle(faults.DropReply, model.DecisionConfirmNotApplied, comeBackLater)
	next("contradicted").settle(faults.DropReply, model.DecisionConfirmNotApplied)

	watch := func(d delivery, loss faults.Fault, decision model.Decision) {
		d.stick(loss)
		looking := r.Inventory.HoldBefore(d.lookup("w"))
		d.decide(model.HandoffKindUnknown, model.ResolutionRequest{Decision: decision})
		d.reach(looking)
	}
	watch(next("confirmed-looking"), faults.DropReply, model.DecisionConfirmApplied)
	watch(next("ruled-out-looking"), faults.DropBefore, model.DecisionConfirmNotApplied)
}

// recordUpdates covers the read that comes before an update, and input that is never stored.
func (r *recording) recordUpdates() {
	var s scene
	var amend model.ActionRequest
	next := func(task, moreInput string) (reservation string) {
		s = r.scene(task)
		reservation = s.reserve("a").Object
		amend = s.request("inventory.amend", fmt.Sprintf(`{"reservation":%q,"qty":4%s}`, reservation, moreInput))
		return reservation
	}
	hold := func(g *faults.Gate) {
		s.act("w", amend, guardtest.Async...)
		s.reach(g)
	}

	hold(r.Inventory.HoldBefore(record(http.MethodGet, next("update-reading", ""))))
	hold(r.Inventory.HoldAfter(record(http.MethodPatch, next("update-applied", ""))))
	hold(r.Inventory.HoldBefore(record(http.MethodPatch, next("update-unsent", ""))))
	overtaken := next("update-overtaken", "")
	hold(r.Inventory.HoldBefore(s.send("w")))
	s.edit(overtaken)

	next("update-conflict", "")
	amend.ExpectedVersion = `"res-v1"`
	s.act("w", amend)
	r.Inventory.Answer(record(http.MethodGet, next("update-manual", "")), faults.Response{Body: `{"qty":2}`}) // no version
	s.act("w", amend)

	const card = `,"card":"4111"`
	next("redacted", card)
	s.act("w", amend)
	hold(r.Inventory.HoldBefore(record(http.MethodPatch, next("redacted-unsent", card))))
	hold(r.Inventory.Answer(record(http.MethodPatch, next("redacted-retry", card)), comeBackLater))
	s.await(2, "attempt.finished")
}
