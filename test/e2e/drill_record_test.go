package e2e

import (
	"net/http"
	"testing"
	"time"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestDrill01UntouchedRecordIsCancelledOnce(t *testing.T) {
	w := start(t)
	action := w.reserve()
	w.Agent.Act("neighbour", guardtest.Reserve("T-72", 2))
	neighbour := w.inventory.record("RES-72")

	intent := w.undo("reserve", model.StateSucceeded)

	w.inventory.wantRecord(res, 2, inventory.Cancelled)
	w.inventory.wantEffects("reserve RES-71", "reserve RES-72", "cancel RES-71")
	equal(t, "RES-72", w.inventory.record("RES-72"), neighbour)
	w.inventory.wantSent(patches, 1)
	sent := w.inventory.Requests(patches)[0]
	equal(t, "the cancel's condition and key", []string{sent.IfMatch, sent.Key}, []string{v18, "undo-reserve"})
	mentions(t, sent.Body, `"forwardRequestId":"reserve"`)

	equal(t, "the evidence", action.Evidence.Written, model.Fields{"qty": model.JSON(`2`), "state": model.JSON(`"reserved"`)})
	equal(t, "its source", action.Evidence.Source, model.SourceObserved)
	equal(t, "the stored intent", w.Agent.Intent(intent.ID), intent)
	equal(t, "the links", []string{intent.Action, w.Agent.Action("reserve").Intent}, []string{"reserve", "undo-reserve"})
	equal(t, "the condition", *intent.Condition, model.Condition{Object: res, Version: v18, Source: "evidence", Guarantee: "version"})
	equal(t, "the version after", intent.Version, w.inventory.record(res).ETag)
	mentions(t, string(intent.Receipt.Body), `"cancelled"`)
	equal(t, "the evidence afterwards", w.Agent.Action("reserve").Evidence, action.Evidence)
	w.wantTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone})
	w.wantNoOpenHandoff()
}

func TestDrill02PersonsQuantityStays(t *testing.T) {
	w := start(t)
	w.reserve()
	edited := w.inventory.editQty(res, 3)

	intent := w.undo("reserve", model.StateConflict)

	h := w.readHandoff(intent.Handoff)
	equal(t, "the handoff", []string{string(h.Kind), h.Tenant, h.Task, h.Owner, h.CurrentVersion}, []string{"conflict", inventory.Tenant, task, "reservations", edited})
	equal(t, "the diff", changes(h), []string{"qty: 2 -> 3"})
	equal(t, "the action's receipt", h.Action.Evidence.Receipt.Status, http.StatusCreated)
	equal(t, "the intent's condition", h.Intent.Condition.Version, v18)
	w.wantTask(model.TaskStatePartial, results{"reserve": model.ResultAttention})
	equal(t, "a repeat", w.undo("reserve", model.StateConflict), intent)
	w.inventory.wantRecord(res, 3, inventory.Reserved)
	w.inventory.wantEffects("reserve RES-71", "edit RES-71")
	for _, sent := range w.inventory.Requests(patches) {
		equal(t, "If-Match", sent.IfMatch, v18)
	}
}

func TestDrill03ChangedNoteIsAConflict(t *testing.T) {
	w := start(t)
	w.reserve()
	_, err := w.Inventory.EditNote(t.Context(), res, "Gift wrap")
	must(t, err)

	h := w.readHandoff(w.undo("reserve", model.StateConflict).Handoff)

	equal(t, "the diff", changes(h), []string{`note: "" -> "Gift wrap"`})
	for _, d := range h.Diff {
		equal(t, d.Field+" in scope", d.InScope, d.Field == "qty" || d.Field == "state")
	}
	w.wantTask(model.TaskStatePartial, results{"reserve": model.ResultAttention})
	w.inventory.wantEffects("reserve RES-71", "edit RES-71")
}

func TestDrill04EditBetweenReadAndWrite(t *testing.T) {
	w := start(t)
	w.reserve()
	write := w.Inventory.HoldBefore(patches)
	w.beginUndo("reserve")
	reach(t, write)
	w.inventory.wantSent(reads, 1)

	w.inventory.editQty(res, 3)
	write.Release()

	intent := w.awaitIntent("undo-reserve", model.StateConflict)
	equal(t, "the system's refusal", intent.Receipt.Status, http.StatusPreconditionFailed)
	equal(t, "the diff", changes(w.readHandoff(intent.Handoff)), []string{"qty: 2 -> 3"})
	w.inventory.wantRecord(res, 3, inventory.Reserved)
	w.inventory.wantSent(patches, 1)
}

func TestDrill05LostReplyThenRepeat(t *testing.T) {
	w := start(t)
	w.reserve()
	w.Inventory.DropReply(patches)
	lookup := w.Inventory.HoldBefore(lookups)
	w.beginUndo("reserve")
	reach(t, lookup)
	equal(t, "a repeat while it is lost", w.beginUndo("reserve").State, model.StateUnknown)
	lookup.Release()

	first := w.undo("reserve", model.StateSucceeded)
	again := w.Agent.Undo("undo-reserve", "reserve")

	equal(t, "the repeat", guardtest.Read[model.Intent](again, http.StatusCreated), first)
	equal(t, "Idempotent-Replayed", again.Header.Get("Idempotent-Replayed"), "true")
	mentions(t, string(first.Receipt.Body), `"cancelled"`)
	equal(t, "intents", guardtest.Get[model.IntentList](w.Agent, "/v1/intents").Items, []model.Intent{first})
	w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
	w.inventory.wantSent(patches, 1)
}

func TestDrill06OneSystemDoneTheOtherUnknown(t *testing.T) {
	w := start(t, twoSystems)
	w.Agent.Act("a", dependingOn(reservation(2)))
	w.Agent.Act("b", dependingOn(inWarehouse(reservation(2))))
	w.Warehouse.DropReply(patches)
	down := w.Warehouse.LookupsDown()

	got := guardtest.Read[model.Task](w.Agent.UndoTask("undo-task", task), http.StatusAccepted)

	equal(t, "the task", got.State, model.TaskStatePartial)
	h := w.awaitHandoff(model.HandoffKindUnknown)
	equal(t, "owner, done and unknown", [][]string{{h.Owner}, actionsOf(h.Done), actionsOf(h.Unknown)}, [][]string{{"logistics"}, {"a"}, {"b"}})
	w.Inventory.ClearRequests()
	accepted[model.Task](w.Agent.UndoTask("undo-task-again", task))
	w.warehouse.awaitLookups(2)
	w.wantTask(model.TaskStatePartial, results{"a": model.ResultUndone, "b": model.ResultUnknown})
	equal(t, "early conclusions", w.history("task.compensated"), nil)

	down.Release()
	w.awaitTask(model.TaskStateCompensated, results{"a": model.ResultUndone, "b": model.ResultUndone})
	w.inventory.wantSent(anything, 0)
	w.warehouse.wantSent(patches, 1)
	w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
	w.warehouse.wantEffects("reserve RES-71", "cancel RES-71")
	w.wantNoOpenHandoff()
}

func TestDrill07PermissionWithdrawnOrAnotherTenant(t *testing.T) {
	w := start(t, twoTenants)
	w.reserve()

	stranger, theirAdmin := w.stranger()
	stranger.Undo("theirs", "reserve").Problem(http.StatusNotFound, "not_found")
	denials := func() []model.Event { events, _ := feed(theirAdmin, "type=access.denied", ""); return events }
	mentions(t, await(t, "an audit event", denials, func(e []model.Event) bool { return len(e) == 1 })[0].Reason, `"reserve"`)
	w.wantNoOpenHandoff()
	equal(t, "their handoffs", len(guardtest.Get[model.HandoffList](stranger, "/v1/handoffs").Items), 0)

	read := w.Inventory.HoldAfter(reads)
	w.beginUndo("reserve")
	reach(t, read)
	w.agentsMay("read act") // the forward write's permission stays
	read.Release()

	intent := w.awaitIntent("undo-reserve", model.StateDenied)
	mentions(t, intent.StateReason, "agent-1", "compensate")
	equal(t, "the handoff", w.awaitHandoff(model.HandoffKindDenied).ID, intent.Handoff)
	equal(t, "the event's reason", w.history("intent.denied")[0].Reason, intent.StateReason)
	w.inventory.wantSent(patches, 0)
	w.inventory.wantRecord(res, 2, inventory.Reserved)
}

func TestDrill08ReplayWithoutReadPermission(t *testing.T) {
	w := start(t)
	w.reserve()
	w.undo("reserve", model.StateSucceeded)
	w.undoTask(model.TaskStateCompensated)
	w.agentsMay("act compensate")
	w.Admin.PutGrant("second", "sub:agent-2", model.ReachOwn, "read act compensate", "*")
	w.Inventory.ClearRequests()

	for _, caller := range []*guardtest.Caller{w.Agent, w.As("agent-2"), w.As("nobody")} {
		for _, replay := range []struct {
			path, key   string
			body, other any
		}{
			{"/v1/actions", "reserve", reservation(2), reservation(9)},
			{"/v1/intents", "undo-reserve", undoOf("reserve"), model.IntentRequest{Action: "reserve", Reason: "Other."}},
			{compensationPath, "undo-task", model.CompensationRequest{Reason: "A later step failed."}, model.CompensationRequest{Reason: "Other."}},
		} {
			refused := caller.Post(replay.path, replay.key, replay.body)
			if refused.Status != http.StatusNotFound && refused.Status != http.StatusForbidden {
				t.Fatalf("a replay of %s got %d: %s", replay.key, refused.Status, refused.Body)
			}
			hides(t, refused, res, "res-v", "succeeded")
			equal(t, "Idempotent-Replayed", refused.Header.Get("Idempotent-Replayed"), "")
			// The dedupe lookup would have told these three apart.
			equal(t, "with other parameters", string(caller.Post(replay.path, replay.key, replay.other).Body), string(refused.Body))
			equal(t, "with an unused key", string(caller.Post(replay.path, "unused", replay.body).Body), string(refused.Body))
		}
	}
	w.inventory.wantSent(anything, 0)
	equal(t, "the stored intent", w.Owner.Intent("undo-reserve").State, model.StateSucceeded)
	w.wantNoOpenHandoff()
}

func TestDrill09EvidenceRecoveredByID(t *testing.T) {
	w := start(t)
	w.Inventory.DropReply(creates)
	lookup := w.Inventory.HoldBefore(lookups)
	w.begin("reserve", reservation(2))
	reach(t, lookup)
	w.inventory.reserveDirectly("a-look-alike")
	if lost := w.Agent.Action("reserve"); lost.State != model.StateUnknown || lost.Evidence != nil {
		t.Fatalf("before the lookup: %+v", lost)
	}
	lookup.Release()

	e := w.awaitAction("reserve", model.StateSucceeded).Evidence
	equal(t, "the evidence", []string{e.Object, e.Version, string(e.Written["qty"])}, []string{res, v18, "2"})
	w.inventory.wantSent(keyed("reserve"), 1)
	w.undo("reserve", model.StateSucceeded)
	w.inventory.wantEffects("reserve RES-71", "reserve RES-72", "cancel RES-71")
}

func TestDrill10LookupDownUntilTheWindowEnds(t *testing.T) {
	const window = 5 * time.Second
	w := start(t, shortLease, connector("dedupe_window: 24h", "dedupe_window: "+window.String()))
	w.Inventory.DropBefore(creates)
	down := w.Inventory.LookupsDown()
	w.begin("reserve", reservation(2))

	h := w.awaitHandoff(model.HandoffKindUnknown)
	time.Sleep(time.Until(h.Action.Attempts[0].SentAt.Add(window)))
	down.Release()
	w.inventory.awaitLookups(2) // each now says "absent"
	w.decide(h, model.ResolutionRequest{Decision: model.DecisionRedrive})

	w.awaitHandoff(model.HandoffKindUnknown)
	equal(t, "the action", w.Agent.Action("reserve").State, model.StateUnknown)
	w.wantTask(model.TaskStatePartial, results{"reserve": model.ResultUnknown})
	equal(t, "inferred failures", w.history("action.failed"), nil)
	w.inventory.wantSent(creates, 1)
	w.inventory.wantEffects()
}

func TestDrill11NoSafeUndoIsManual(t *testing.T) {
	for name, c := range map[string]struct {
		last    model.ActionRequest
		options []option
	}{
		"a sent message":       {last: notice()},
		"no conditional write": {amendment(5), []option{connector("restore:\n        guarantee: version", "restore:\n        guarantee: none")}},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, c.options...)
			w.reserve()
			w.Agent.Act("last", c.last)
			w.Inventory.ClearRequests()

			got := w.undoTask(model.TaskStatePartial)

			equal(t, "paused", got.Paused, []string{"reserve"})
			h := w.awaitHandoff(model.HandoffKindManual)
			equal(t, "the intent", w.Agent.Intent(h.Intent.ID).State, model.StateManual)
			equal(t, "the handoff's action and paused items", append(actionsOf(h.Paused), h.Action.ID), []string{"reserve", "last"})
			w.wantTask(model.TaskStatePartial, results{"reserve": model.ResultPaused, "last": model.ResultAttention})
			w.inventory.wantSent(patches, 0)
			w.inventory.wantSent(creates, 0)
		})
	}
}
