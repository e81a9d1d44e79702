package e2e

import (
	"net/http"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func cancelOf(object string) faults.Match {
	return faults.Match{Method: http.MethodPatch, Path: object}
}

func undoneAfter(r model.ActionRequest, actions ...string) model.ActionRequest {
	r.UndoAfter = actions
	return r
}

// undoOrder lists the records that were cancelled, in order.
func undoOrder(s system) (objects []string) {
	for _, r := range s.Requests(patches) {
		objects = append(objects, r.Path[len("/teaching/reservations/"):])
	}
	return objects
}

func TestOrderOfUndoing(t *testing.T) {
	r := reservation(1)
	for name, c := range map[string]struct {
		a, b, c model.ActionRequest
		want    []string
	}{
		"by default the newest first": {r, r, r, []string{"RES-73", "RES-72", "RES-71"}},
		"dependents first":            {dependingOn(r), dependingOn(r, "a"), dependingOn(r, "b"), []string{"RES-73", "RES-72", "RES-71"}},
		"undo_after overrides":        {r, r, undoneAfter(r, "a"), []string{"RES-72", "RES-71", "RES-73"}},
		"undo_after in a row":         {r, undoneAfter(r, "a"), undoneAfter(r, "b"), []string{"RES-71", "RES-72", "RES-73"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			w.Agent.Act("a", c.a)
			w.Agent.Act("b", c.b)
			w.Agent.Act("c", c.c)
			preview := guardtest.Get[model.Preview](w.Agent, previewPath)
			equal(t, "the preview's order", each(preview.Items, func(i model.PreviewItem) string { return i.Object }), c.want)
			first := w.Inventory.HoldAfter(patches)
			w.beginUndoTask()
			reach(t, first)
			equal(t, "undos released while the first has no answer", len(w.history("intent.released")), 1)
			first.Release()

			w.undoTask(model.TaskStateCompensated)

			equal(t, "the order", undoOrder(w.inventory), c.want)
		})
	}
}

func TestCycleIsRefusedAndNamed(t *testing.T) {
	w := start(t)
	w.reserve()
	w.Agent.Act("amend", amendment(5))

	// Writes to one object are undone newest first, so this one cannot wait for an older one.
	p := w.Agent.Post("/v1/actions", "again", undoneAfter(amendment(6), "reserve")).Problem(http.StatusUnprocessableEntity, "cycle")

	mentions(t, p.Detail, `"again"`, `"reserve"`)
	w.Agent.Post("/v1/actions", "self", dependingOn(reservation(1), "self")).Problem(http.StatusUnprocessableEntity, "cycle")
	equal(t, "an unknown dependency", w.Agent.Post("/v1/actions", "x", dependingOn(reservation(1), "nothing")).Problem(http.StatusUnprocessableEntity, "invalid_field").Field, "depends_on")
	w.inventory.wantEffects("reserve RES-71", "amend RES-71")
	w.undoTask(model.TaskStateCompensated)
}

func TestWritesToOneObjectAreUndoneNewestFirstEvenIfIndependent(t *testing.T) {
	w := start(t)
	w.Agent.Act("reserve", dependingOn(reservation(2)))
	w.Agent.Act("to-5", dependingOn(amendment(5)))
	w.Agent.Act("to-7", dependingOn(amendment(7)))

	w.undoTask(model.TaskStateCompensated)

	w.inventory.wantRecord(res, 2, inventory.Cancelled)
}

func TestWritesToOneObjectAreUndoneInTheOrderThatTheyLanded(t *testing.T) {
	w := start(t)
	w.reserve()
	slow := w.Inventory.HoldBefore(reads)
	w.begin("asked-first", amendment(5))
	reach(t, slow)
	other := amendment(7)
	other.Task = "T-72"
	w.Agent.Act("landed-first", other)
	slow.Release()
	w.awaitAction("asked-first", model.StateSucceeded)

	for _, action := range []string{"asked-first", "landed-first"} {
		equal(t, "the undo of "+action, guardtest.Read[model.Intent](w.Agent.Undo("undo-"+action, action), http.StatusCreated).State, model.StateSucceeded)
	}
	w.undoTask(model.TaskStateCompensated)

	w.inventory.wantRecord(res, 2, inventory.Cancelled)
}

func TestBranchesRunSideBySideAndPastEachOthersTrouble(t *testing.T) {
	w := start(t)
	w.Agent.Act("left", dependingOn(reservation(1)))
	w.Agent.Act("right", dependingOn(reservation(1)))
	w.Agent.Act("on-left", dependingOn(reservation(1), "left"))
	w.Agent.Act("on-right", dependingOn(reservation(1), "right"))
	left, right := w.Inventory.HoldBefore(cancelOf("RES-73")), w.Inventory.HoldBefore(cancelOf("RES-74"))

	w.beginUndoTask()
	reach(t, left)
	reach(t, right)
	w.inventory.editQty("RES-73", 3)
	left.Release()
	w.awaitHandoff(model.HandoffKindConflict)
	right.Release()

	got := w.awaitTask(model.TaskStatePartial, results{"left": model.ResultPaused, "on-left": model.ResultAttention, "right": model.ResultUndone, "on-right": model.ResultUndone})
	equal(t, "paused", got.Paused, []string{"left"})
	h := w.awaitHandoff(model.HandoffKindConflict)
	equal(t, "the handoff's done and paused", [][]string{sorted(actionsOf(h.Done)), actionsOf(h.Paused)}, [][]string{{"on-right", "right"}, {"left"}})
	equal(t, "what it waits for", h.Paused[0].WaitingFor, []string{"on-left"})
	w.inventory.wantSent(cancelOf(res), 0)
}

func TestSingleIntentWaitsForItsDependents(t *testing.T) {
	w := start(t)
	w.reserve()
	w.Agent.Act("later", reservation(1))

	intent := w.undo("reserve", model.StatePending)

	equal(t, "what it waits for", intent.WaitingFor, []string{"later"})
	w.inventory.wantSent(patches, 0)
	w.undo("later", model.StateSucceeded)
	w.awaitIntent(intent.ID, model.StateSucceeded)
	equal(t, "the order", undoOrder(w.inventory), []string{"RES-72", "RES-71"})
}

func TestUndoingASubsetLeavesTheTaskOpen(t *testing.T) {
	w := start(t)
	for _, key := range []string{"a", "b", "c"} {
		w.Agent.Act(key, reservation(1))
	}
	subset := func(key string, actions ...string) guardtest.Response {
		return w.Agent.Post(compensationPath, key, model.CompensationRequest{Reason: "Too many.", Actions: actions})
	}
	equal(t, "an unknown action", subset("typo", "c", "z").Problem(http.StatusUnprocessableEntity, "invalid_field").Field, "actions")
	w.inventory.wantSent(patches, 0)

	guardtest.Read[model.Task](subset("some", "b", "c"), http.StatusCreated)

	w.wantTask(model.TaskStateOpen, results{"a": model.ResultStanding, "b": model.ResultUndone, "c": model.ResultUndone})
	w.Agent.Act("d", reservation(1))
	w.Agent.Act("e", reported(reservation(2), w.inventory.reserveDirectly("e")))
	w.wantTask(model.TaskStateOpen, results{"a": model.ResultStanding, "b": model.ResultUndone, "c": model.ResultUndone, "d": model.ResultStanding, "e": model.ResultStanding})
	w.undoTask(model.TaskStateCompensated)
	equal(t, "the order", undoOrder(w.inventory), []string{"RES-73", "RES-72", "RES-75", "RES-74", "RES-71"})
}

func TestWriteIsRefusedOnAnUnsettledDependencyOrDuringCompensation(t *testing.T) {
	w := start(t)
	slow := w.Inventory.HoldBefore(creates)
	w.begin("slow", reservation(1))
	reach(t, slow)
	refused := func(r model.ActionRequest, code string) {
		t.Helper()
		w.Agent.Post("/v1/actions", "refused", r).Problem(http.StatusConflict, code)
		w.Agent.Post("/v1/actions", "refused", announced(r)).Problem(http.StatusConflict, code)
	}

	refused(dependingOn(reservation(1), "slow"), "dependency_unsettled")
	w.Agent.Act("not-held-back", reservation(1))
	w.beginUndoTask()
	refused(reservation(1), "task_compensating")
	slow.Release()
	w.undoTask(model.TaskStateCompensated)
	refused(reservation(1), "task_compensating")

	w.inventory.wantSent(creates, 2)
}

func TestGapInAChainIsAConflict(t *testing.T) {
	for name, c := range map[string]struct {
		amend   func(*world)
		options []option
	}{
		"an edit before the amendment": {amend: func(w *world) {
			w.inventory.editQty(res, 3)
			w.Agent.Act("amend", amendment(5))
		}},
		"an undo that does not restore": {func(w *world) { w.Agent.Act("amend", amendment(5)) }, []option{connector("        restores: true\n", "")}},
		"a before_version that is only reported": {func(w *world) {
			w.inventory.editQty(res, 3)
			e := w.inventory.write(http.MethodPatch, "/teaching/reservations/"+res, "amend", w.inventory.record(res).ETag, `{"action":"amend","qty":5}`)
			e.Before, e.BeforeVersion = model.Fields{"qty": model.JSON("2")}, v18
			w.Agent.Act("amend", reported(amendment(5), e))
		}, []option{trusting}},
		"an edit after the restore": {amend: func(w *world) {
			w.Agent.Act("amend", amendment(5))
			w.undo("amend", model.StateSucceeded)
			w.inventory.editQty(res, 3)
		}},
		"another task's write": {amend: func(w *world) {
			w.Agent.Act("foreign", guardtest.Amend("T-72", res, 4))
			w.Agent.Act("amend", amendment(5))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, c.options...)
			w.reserve()
			c.amend(w)
			equal(t, "the preview", outlooks(w)["reserve"], model.OutlookConflict)

			w.undoTask(model.TaskStatePartial)

			w.wantTask(model.TaskStatePartial, results{"reserve": model.ResultAttention, "amend": model.ResultUndone})
			w.awaitHandoff(model.HandoffKindConflict)
			equal(t, "the record", w.inventory.record(res).State, inventory.Reserved)
		})
	}
}

func TestChainGoesOnAcrossAnUndoAndALostReply(t *testing.T) {
	w := start(t)
	w.reserve()
	w.Agent.Act("to-5", amendment(5))
	w.undo("to-5", model.StateSucceeded)
	w.Agent.Act("to-7", amendment(7))
	w.Inventory.DropReply(patches)

	w.undoTask(model.TaskStateCompensated)

	w.inventory.wantRecord(res, 2, inventory.Cancelled)
}
