package e2e

import (
	"net/http"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// These tests change the connectors, or the grants, while a write is in flight.

func (w *world) reload(old, replacement string) {
	w.t.Helper()
	w.editConnector(old, replacement)
	must(w.t, w.App.Reload())
}

func TestAWindowThatTheConnectorGainsDoesNotCoverAKeylessRequest(t *testing.T) {
	const keyless, withKey = `body: { task:`, "headers: { Idempotency-Key: \"{{ request.id }}\" }\n      body: { task:"
	w := start(t, connector(withKey, keyless))
	w.Inventory.DropBefore(creates)
	w.act("reserve", reservation(2), model.StateUnknown)
	h := w.awaitHandoff(model.HandoffKindUnknown)

	w.reload(keyless, withKey)
	w.decide(h, model.ResolutionRequest{Decision: model.DecisionRedrive})

	mentions(t, w.awaitHandoff(model.HandoffKindUnknown).Reason, "no dedupe")
	w.inventory.wantSent(creates, 1)
}

func TestAWriteIsLookedUpAndJudgedAsItsConnectorSaidWhenItWasSent(t *testing.T) {
	w := start(t)
	w.Inventory.DropReply(creates)
	down := w.Inventory.LookupsDown()
	w.act("reserve", reservation(2), model.StateUnknown)

	w.editConnector("/teaching/requests/", "/teaching/moved/")
	w.reload("response.status == 404, is: absent", "response.status == 404, is: rejected")
	down.Release()

	equal(t, "the object", w.awaitAction("reserve", model.StateSucceeded).Evidence.Object, res)
	w.inventory.wantEffects("reserve RES-71")
}

func TestAnUndoWhoseGuaranteeIsWithdrawnDuringItsReadIsNotSent(t *testing.T) {
	for _, guarantee := range []string{"none", "server_rule"} {
		t.Run(guarantee, func(t *testing.T) {
			w := start(t)
			w.reserve()
			w.Inventory.Answer(reads, status(http.StatusServiceUnavailable))
			retried := w.Inventory.HoldBefore(reads)
			w.beginUndo("reserve")
			reach(t, retried)

			w.editConnector("cancel:\n        guarantee: version", "cancel:\n        guarantee: "+guarantee)
			w.reload("If-Match: \"{{ version }}\", Idempotency-Key: \"{{ request.id }}\" }\n          body: { action: cancel",
				"Idempotency-Key: \"{{ request.id }}\" }\n          body: { action: cancel")
			retried.Release()

			w.awaitHandoffOf("undo-reserve")
			w.inventory.wantSent(patches, 0)
			equal(t, "the undo", w.Agent.Intent("undo-reserve").State, model.StateManual)
			w.inventory.wantRecord(res, 2, inventory.Reserved)
		})
	}
}

func (w *world) awaitHandoffOf(intent string) {
	w.t.Helper()
	await(w.t, "a handoff for "+intent, func() model.Intent { return w.Agent.Intent(intent) }, func(i model.Intent) bool { return i.Handoff != "" })
}

func TestAReplicaWithoutTheConnectorLeavesItsWorkToOthers(t *testing.T) {
	w := start(t, twoSystems, connector("attempts: 3", "attempts: 1000"))
	w.Agent.Act("undone", guardtest.Reserve("T-undone", 1))
	outage := w.Inventory.Answer(always(keyed("retried")), status(http.StatusServiceUnavailable))
	w.begin("retried", guardtest.Reserve("T-retried", 1))
	w.Inventory.DropReply(keyed("lost"))
	down := w.Inventory.LookupsDown()
	w.begin("lost", guardtest.Reserve("T-lost", 1))
	reach(t, down)
	w.App.Stop()
	outage.Release()
	down.Release()

	full := w.Config
	warehouseOnly := *full
	warehouseOnly.Connectors, warehouseOnly.Sagas = full.Connectors[1:], nil
	w.Config = &warehouseOnly
	w.Use(w.Replica())
	w.Agent.Undo("undo", "undone", guardtest.Async...)
	// Retries that outlast the inventory's longest delay show that this replica has polled while that work was due.
	w.Warehouse.Answer(faults.Match{Key: "later", Times: 6}, status(http.StatusServiceUnavailable))
	w.Agent.Act("later", inWarehouse(guardtest.Reserve("T-later", 1)))
	equal(t, "the work", []model.State{w.Agent.Action("retried").State, w.Agent.Action("lost").State, w.Agent.Intent("undo").State},
		[]model.State{model.StatePending, model.StateUnknown, model.StatePending})
	equal(t, "the handoffs", len(w.handoffs("")), 0)

	w.Config = full
	w.Replica()

	w.awaitAction("retried", model.StateSucceeded)
	w.awaitAction("lost", model.StateSucceeded)
	w.awaitIntent("undo", model.StateSucceeded)
	equal(t, "the effects", sorted(w.inventory.effects()), []string{"cancel RES-71", "reserve RES-71", "reserve RES-72", "reserve RES-73"})
	equal(t, "the handoffs", len(w.handoffs("")), 0)
}

func TestAnActionThatIsRemovedForAMomentLosesNothing(t *testing.T) {
	w := start(t)
	w.reserve()
	applied := w.Inventory.HoldAfter(patches)
	w.begin("amend", amendment(5))
	reach(t, applied)

	w.reload("  amend:", "  amend_by_mistake:")
	applied.Release()
	w.awaitAction("amend", model.StateSucceeded)
	w.beginUndoTask()
	w.reload("  amend_by_mistake:", "  amend:")

	w.awaitTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone, "amend": model.ResultUndone})
	w.inventory.wantRecord(res, 2, inventory.Cancelled)
}

func TestAGrantThatChangesDuringARedactedUpdatesReadLeavesItPinned(t *testing.T) {
	w := start(t, connectorKey("redact: [pin]"))
	w.reserve()
	update := amendment(5)
	update.Input = model.Input(`{"reservation":"` + res + `","qty":5,"pin":"1234"}`)
	read := w.Inventory.HoldBefore(reads)
	w.begin("amend", update)
	reach(t, read)

	w.Admin.PutGrant("unrelated", "sub:somebody", model.ReachOwn, "read", "*")
	sent := w.Inventory.HoldBefore(patches)
	read.Release()
	reach(t, sent) // a request before now would tell the replica of the grant, and its commit would not be refused
	sent.Release()

	equal(t, "the source of `before`", w.awaitAction("amend", model.StateSucceeded).Evidence.BeforeSource, model.SourceObserved)
	w.undo("amend", model.StateSucceeded)
	w.inventory.wantRecord(res, 2, inventory.Reserved)
}

func TestAPreviewForeseesTheVersionCheckThatComesWithRequire(t *testing.T) {
	w := start(t, connector("cancel:\n        guarantee: version", "cancel:\n        guarantee: server_rule",
		"If-Match: \"{{ version }}\", Idempotency-Key: \"{{ request.id }}\" }\n          body: { action: cancel",
		"Idempotency-Key: \"{{ request.id }}\" }\n          body: { action: cancel"))
	w.reserve()
	w.inventory.editQty(res, 3)

	foreseen := guardtest.Get[model.Preview](w.Agent, previewPath).Items[0]
	undo := w.undo("reserve", model.StateConflict)

	equal(t, "the preview", []string{string(foreseen.Outcome), foreseen.Reason}, []string{string(undo.State), undo.StateReason})
	w.inventory.wantSent(patches, 0)
}
