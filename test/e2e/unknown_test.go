package e2e

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func outcomes(attempts []model.Attempt) []string {
	return each(attempts, func(a model.Attempt) string { return a.Outcome })
}

func wantSameBytes(t *testing.T, sends []faults.Request, n int) {
	t.Helper()
	equal(t, "sends", len(sends), n)
	for _, r := range sends {
		equal(t, "a resend", []string{r.Path, r.Key, r.IfMatch, r.Body}, []string{sends[0].Path, sends[0].Key, sends[0].IfMatch, sends[0].Body})
	}
}

func TestAbsentWriteIsResentWithTheSameBytes(t *testing.T) {
	w := start(t)
	w.Inventory.DropBefore(creates)
	w.Inventory.DropBefore(patches)

	equal(t, "the action's attempts", outcomes(w.reserve().Attempts), []string{"unknown", "applied"})
	equal(t, "the undo's attempts", outcomes(w.undo("reserve", model.StateSucceeded).Attempts), []string{"unknown", "applied"})

	wantSameBytes(t, w.Inventory.Requests(creates), 2)
	wantSameBytes(t, w.Inventory.Requests(patches), 2)
	w.inventory.wantSent(lookups, 2)
	w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
}

func TestAbsentWriteIsNotResent(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(*world)
		options   []option
	}{
		"with no dedupe window":       {func(*world) {}, []option{connector("  dedupe_window: 24h\n", "")}},
		"without permission":          {meanwhile: func(w *world) { w.agentsMay("read compensate") }},
		"for a suspended agent":       {meanwhile: func(w *world) { w.suspend("agent-1") }},
		"once its task is undone":     {meanwhile: (*world).beginUndoTask},
		"once its undo was asked for": {meanwhile: func(w *world) { w.beginUndo("reserve") }},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, c.options...)
			w.Inventory.DropBefore(creates)
			lookup := w.Inventory.HoldBefore(lookups)
			w.begin("reserve", reservation(2))
			reach(t, lookup)
			c.meanwhile(w)
			lookup.Release()

			equal(t, "the action", w.awaitHandoff(model.HandoffKindUnknown).Action.State, model.StateUnknown)
			w.inventory.awaitLookups(2)
			w.inventory.wantSent(creates, 1)
			w.wantTask(model.TaskStatePartial, results{"reserve": model.ResultUnknown})
		})
	}
}

func (w *world) suspend(subject string) {
	w.t.Helper()
	guardtest.Read[model.Suspension](w.Admin.Do(http.MethodPut, "/v1/suspensions/"+subject, model.SuspensionRequest{Reason: "It misbehaved."}), http.StatusOK)
}

func TestRefusedResendDoesNotEndUnknown(t *testing.T) {
	w := start(t)
	for _, code := range []int{403, 404, 412, 422, 503} {
		name := strconv.Itoa(code)
		w.Agent.Act(name, guardtest.Reserve(name, 1))
		w.Inventory.DropBefore(keyed("undo-" + name))
		w.Inventory.Answer(always(keyed("undo-"+name)), status(code))

		intent := w.undo(name, model.StateUnknown)

		equal(t, "the answers", each(intent.Attempts, func(a model.Attempt) int { return a.Status }), []int{0, code, code})
		equal(t, "the handoff", w.readHandoff(intent.Handoff).Kind, model.HandoffKindUnknown)
	}
}

func TestLookupThatGivesNoAnswerChangesNothing(t *testing.T) {
	w := start(t)
	for name, reply := range map[string]faults.Response{
		"401": status(401), "403": status(403), "410": status(410), "500": status(500), "a login page": {Body: "<html>"}, "no record": {Body: `{"status":201}`},
	} {
		w.Inventory.DropBefore(keyed(name))
		w.Inventory.Answer(faults.Match{Path: "/requests/" + name, Times: faults.Always}, reply)

		w.readHandoff(w.act(name, guardtest.Reserve(name, 1), model.StateUnknown).Handoff)

		w.inventory.wantSent(keyed(name), 1)
	}
}

func TestWriteThatWaitsForARetryIsNotSentOnceItsTaskIsUndone(t *testing.T) {
	w := start(t)
	w.Inventory.Answer(always(creates), faults.Response{Status: http.StatusServiceUnavailable, Header: map[string]string{"Retry-After": "3000"}})
	w.begin("reserve", reservation(2))
	await(t, "the long wait", func() []string { return outcomes(w.Agent.Action("reserve").Attempts) }, func(got []string) bool { return len(got) == 1 && got[0] == "retry" })

	guardtest.Read[model.Task](w.Agent.UndoTask("undo-task", task, "Prefer", "wait=20"), http.StatusCreated)

	w.wantTask(model.TaskStateCompensated, results{"reserve": model.ResultNotWritten})
	w.inventory.wantSent(creates, 1)
}

func TestEditDoesNotEndUnknown(t *testing.T) {
	w := start(t)
	w.reserve()
	w.Inventory.DropBefore(patches)
	lookup := w.Inventory.HoldBefore(lookups)
	w.beginUndo("reserve")
	reach(t, lookup)
	w.inventory.editQty(res, 3)
	lookup.Release()

	// The resend is refused, and only the lookup of that refusal proves that the first send can never land.
	w.awaitIntent("undo-reserve", model.StateConflict)
	equal(t, "the lookups", each(w.history("lookup.finished"), func(e model.Event) string { return e.Outcome }), []string{"absent", "conflict"})
	equal(t, "the conditions sent", conditions(w.inventory), []string{v18, v18})
	equal(t, "the diff", changes(w.awaitHandoff(model.HandoffKindConflict)), []string{"qty: 2 -> 3"})
}

func TestAnUndoWithoutAVersionIsNotResentOverAnEdit(t *testing.T) {
	w := start(t, connector("cancel:\n        guarantee: version", "cancel:\n        guarantee: server_rule",
		"If-Match: \"{{ version }}\", Idempotency-Key: \"{{ request.id }}\" }\n          body: { action: cancel",
		"Idempotency-Key: \"{{ request.id }}\" }\n          body: { action: cancel"))
	w.reserve()
	w.Inventory.DropBefore(patches)
	lookup := w.Inventory.HoldBefore(lookups)
	w.beginUndo("reserve")
	reach(t, lookup)
	w.inventory.editQty(res, 3)
	lookup.Release()

	mentions(t, w.awaitHandoff(model.HandoffKindUnknown).Reason, "It is not resent, because the record")
	w.inventory.wantSent(patches, 1)
	w.inventory.wantRecord(res, 3, inventory.Reserved)
}

func TestLostWriteThatLandsLateIsUndone(t *testing.T) {
	w := start(t)
	h := w.loseReservation()
	w.inventory.wantSent(creates, 3)
	w.undoTask(model.TaskStatePartial)

	w.inventory.land(creates)

	w.awaitTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone})
	closed := w.Owner.Handoff(h.ID)
	equal(t, "the handoff", closed.State, model.HandoffStateClosed)
	equal(t, "its resolution", closed.Resolution, nil)
	w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
}

func TestSlowLookupsEndAndLeaveItUnknown(t *testing.T) {
	const watch = 300 * time.Millisecond
	w := start(t, configure(func(c *config.Config) { c.WatchUnknown = watch }))
	h := w.loseReservation()

	await(t, "a second without a lookup", func() []faults.Request { return w.Inventory.Requests(lookups) },
		func(seen []faults.Request) bool { return time.Since(seen[len(seen)-1].At) > time.Second })

	equal(t, "the action", w.Agent.Action("reserve").State, model.StateUnknown)
	equal(t, "the handoff", w.Owner.Handoff(h.ID).State, model.HandoffStateOpen)
}

func TestSystemThatKeepsAskingForRetriesEndsFailed(t *testing.T) {
	w := start(t)
	w.reserve()
	w.Inventory.Answer(always(patches), status(http.StatusServiceUnavailable))

	intent := w.undo("reserve", model.StateFailed)

	equal(t, "the attempts", outcomes(intent.Attempts), []string{"retry", "retry", "retry"})
	equal(t, "the handoff", w.awaitHandoff(model.HandoffKindFailed).ID, intent.Handoff)
	w.inventory.wantSent(lookups, 0)
	wantSameBytes(t, w.Inventory.Requests(patches), 3)
}

func TestRetryAfterIsHonoured(t *testing.T) {
	w := start(t)
	began := time.Now()
	date := began.Add(2 * time.Second).Truncate(time.Second)
	cases := map[string]struct {
		header string
		wait   time.Duration
		until  time.Time
	}{
		"integer": {header: "1", wait: time.Second}, "decimal": {header: "1.5", wait: 1500 * time.Millisecond},
		"date": {header: date.UTC().Format(http.TimeFormat), until: date}, "nonsense": {header: "soon"}, "negative": {header: "-5"},
	}
	for name, c := range cases {
		w.Inventory.Answer(keyed(name), faults.Response{Status: http.StatusTooManyRequests, Header: map[string]string{"Retry-After": c.header}})
		accepted[model.Action](w.Agent.Post("/v1/actions", name, guardtest.Reserve(name, 1), guardtest.Async...))
	}
	for name, c := range cases {
		equal(t, "the attempts", outcomes(w.awaitAction(name, model.StateSucceeded).Attempts), []string{"retry", "applied"})
		const clockError = 100 * time.Millisecond // the guard keeps the database's time
		sends := w.Inventory.Requests(keyed(name))
		if again := sends[1].At.Add(clockError); again.Before(sends[0].At.Add(c.wait)) || again.Before(c.until) {
			t.Errorf("Retry-After: %s at %s, and sent again at %s", c.header, sends[0].At, sends[1].At)
		}
	}
}

func TestPermissionIsCheckedBeforeEveryRetry(t *testing.T) {
	w := start(t, connector("first_delay: 20ms, max_delay: 100ms", "first_delay: 1s, max_delay: 1s", "attempts: 3", "attempts: 100"))
	busy := w.Inventory.Answer(always(creates), status(http.StatusServiceUnavailable))
	w.begin("reserve", reservation(2))
	reach(t, busy)

	w.Admin.At(w.Replica().URL()).PutGrant("agents", "group:agents", model.ReachOwn, "read", "*")

	recorded := len(w.Agent.Action("reserve").Attempts)
	equal(t, "attempts", len(w.awaitAction("reserve", model.StateDenied).Attempts), recorded)
	w.inventory.wantSent(creates, recorded)
}

func TestUnreachableSystemIsSurelyNotWritten(t *testing.T) {
	w := prepare(t)
	w.Env["INVENTORY_URL"] = "http://" + deadAddress(t)
	w.Use(w.Replica())
	w.Grant()

	equal(t, "the attempts", outcomes(w.act("reserve", reservation(2), model.StateFailed).Attempts), []string{"retry", "retry", "retry"})
	w.undoTask(model.TaskStateCompensated)
}

func TestTimeoutIsUnknownUntilTheLookupSays(t *testing.T) {
	w := start(t, shortLease)
	slow := w.Inventory.HoldAfter(creates)
	w.begin("reserve", reservation(2))
	reach(t, slow)

	action := w.awaitAction("reserve", model.StateSucceeded)

	equal(t, "the first attempt", action.Attempts[0].Outcome, "unknown")
	w.inventory.wantEffects("reserve RES-71")
	w.inventory.wantRecord(action.Evidence.Object, 2, inventory.Reserved)
}

func TestLostMessageIsNeitherResentNorGuessed(t *testing.T) {
	w := start(t, connector("    lookup: null", "    lookup: null\n    dedupe_window: null"))
	w.Inventory.DropReply(creates)

	w.act("notify", notice(), model.StateUnknown)

	w.awaitHandoff(model.HandoffKindUnknown)
	w.inventory.wantSent(anything, 1)
}
