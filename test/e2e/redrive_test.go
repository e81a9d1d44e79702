package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

const (
	redrivePath   = "/v1/handoffs/redrive"
	redriveReason = "The credential is restored."
)

func redrive(c *guardtest.Caller, r model.RedriveRequest) model.RedriveList {
	r.Reason = redriveReason
	return guardtest.Read[model.RedriveList](c.Do(http.MethodPost, redrivePath, r), http.StatusOK)
}

func naming(handoffs ...model.Handoff) model.RedriveRequest {
	return model.RedriveRequest{Handoffs: each(handoffs, func(h model.Handoff) model.HandoffRef { return model.HandoffRef{ID: h.ID} })}
}

// matching completes a filter with the time of the newest handoff.
func (w *world) matching(f model.RedriveFilter) model.RedriveRequest {
	f.Until = w.handoffs("state=open")[0].CreatedAt
	return model.RedriveRequest{Filter: &f}
}

// outcomesOf gives each item's outcome, or the code of its refusal.
func outcomesOf(list model.RedriveList) []string {
	return each(list.Items, func(r model.Redrive) string {
		if r.Problem != nil {
			return r.Problem.Code
		}
		return string(r.Outcome)
	})
}

// refusedUndo makes a reservation, and returns the handoff of its undo, which the system answers with the code.
func (s system) refusedUndo(asker *guardtest.Caller, id string, r model.ActionRequest, code int) model.Handoff {
	s.w.t.Helper()
	s.w.Agent.Act(id, r)
	defer s.Answer(always(keyed("undo-"+id)), status(code)).Release()
	return s.w.readHandoff(accepted[model.Intent](asker.Undo("undo-"+id, id)).Handoff)
}

func (w *world) deniedUndo(id string) model.Handoff {
	w.t.Helper()
	return w.inventory.refusedUndo(w.Agent, id, guardtest.Reserve(id, 2), http.StatusForbidden)
}

// awaitCancelledOnce waits for the handoffs' undos, and checks what the system did to each record.
func (s system) awaitCancelledOnce(handoffs ...model.Handoff) {
	s.w.t.Helper()
	for _, h := range handoffs {
		s.w.awaitIntent(h.Intent.ID, model.StateSucceeded)
		equal(s.w.t, "the effects", s.effects(h.Object), []string{"reserve " + h.Object, "cancel " + h.Object})
	}
}

func (s system) wantUntouched(handoffs ...model.Handoff) {
	s.w.t.Helper()
	for _, h := range handoffs {
		equal(s.w.t, "the handoff's state", s.w.Owner.Handoff(h.ID).State, model.HandoffStateOpen)
		s.wantRecord(h.Object, 2, inventory.Reserved)
	}
}

func TestBulkRedriveTakesEachKindThatCanBeRedriven(t *testing.T) {
	w := start(t)
	conflict, denied := w.conflict(), w.deniedUndo("denied")
	failed := w.inventory.refusedUndo(w.Agent, "failed", guardtest.Reserve("failed", 2), http.StatusUnprocessableEntity)
	unknown := w.inventory.refusedUndo(w.Agent, "unknown", guardtest.Reserve("unknown", 2), http.StatusInternalServerError)
	equal(t, "the kinds", []model.HandoffKind{denied.Kind, failed.Kind, unknown.Kind}, []model.HandoffKind{"denied", "failed", "unknown"})
	held := w.Inventory.HoldBefore(always(patches))

	got := redrive(w.Owner, w.matching(model.RedriveFilter{})) // it answers while no send can

	equal(t, "the answer", got, model.RedriveList{Items: each([]model.Handoff{unknown, failed, denied}, func(h model.Handoff) model.Redrive {
		return model.Redrive{Handoff: h.ID, Task: h.Task, Outcome: model.RedriveOutcomeRedriven}
	})})
	held.Release()
	w.inventory.awaitCancelledOnce(denied, failed, unknown)
	w.inventory.wantRecord(conflict.Object, 3, inventory.Reserved)
	events, _ := feed(w.Owner, "task=denied&type=handoff.closed", "")
	equal(t, "the decision", each(events, func(e model.Event) string { return e.Actor + " " + e.Outcome }), []string{"owner-1 redrive"})
	mentions(t, events[0].Reason, redriveReason)
}

func TestBulkRedriveFollowsEachFilter(t *testing.T) {
	w := start(t, twoSystems)
	byTask, left := w.deniedUndo("a"), w.deniedUndo("b")
	byKind := w.inventory.refusedUndo(w.Agent, "c", guardtest.Reserve("c", 2), http.StatusUnprocessableEntity)
	bySystem := w.warehouse.refusedUndo(w.Agent, "d", inWarehouse(guardtest.Reserve("d", 2)), http.StatusForbidden)
	takes := func(f model.RedriveFilter, h model.Handoff) {
		t.Helper()
		equal(t, "the handoffs", each(redrive(w.Owner, w.matching(f)).Items, func(r model.Redrive) string { return r.Handoff }), []string{h.ID})
	}

	takes(model.RedriveFilter{Task: "a"}, byTask)
	takes(model.RedriveFilter{Kind: model.HandoffKindFailed}, byKind)
	takes(model.RedriveFilter{System: "warehouse"}, bySystem)
	w.warehouse.awaitCancelledOnce(bySystem)
	byOwner := w.warehouse.refusedUndo(w.Agent, "e", inWarehouse(guardtest.Reserve("e", 2)), http.StatusForbidden)
	takes(model.RedriveFilter{Owner: []string{"logistics"}}, byOwner)

	w.inventory.awaitCancelledOnce(byTask, byKind)
	w.warehouse.awaitCancelledOnce(byOwner)
	w.inventory.wantUntouched(left)
}

func TestBulkRedriveReportsARefusalAndGoesOn(t *testing.T) {
	w := start(t)
	conflict, kept, changed, pinned := w.conflict(), w.deniedUndo("kept"), w.deniedUndo("changed"), w.deniedUndo("pinned")
	w.decide(kept, keep)
	guardtest.Read[model.Handoff](w.Owner.Do(http.MethodPost, "/v1/handoffs/"+changed.ID+"/claim", nil), http.StatusOK)
	request := model.RedriveRequest{Handoffs: []model.HandoffRef{
		{ID: conflict.ID}, {ID: kept.ID}, {ID: "ho-none"}, {ID: changed.ID, Etag: changed.Etag}, {ID: pinned.ID, Etag: pinned.Etag},
	}}
	refusals := []string{"invalid_field", "handoff_closed", "not_found", "handoff_changed"}

	equal(t, "the outcomes", outcomesOf(redrive(w.Owner, request)), append(refusals, "redriven"))
	equal(t, "a repeat's outcomes", outcomesOf(redrive(w.Owner, request)), append(refusals, "already_redriven"))

	w.inventory.awaitCancelledOnce(pinned)
	w.inventory.wantUntouched(changed)
	w.inventory.wantRecord(kept.Object, 2, inventory.Reserved)
}

func TestBulkRedriveChecksPermissionForEachHandoff(t *testing.T) {
	w := start(t, twoSystems, twoTenants)
	w.Admin.PutGrant("clerk", "sub:clerk-1", model.ReachAny, "read compensate resolve", "inventory")
	clerk := w.As("clerk-1")
	refuse := func(s system, asker *guardtest.Caller, id string, r model.ActionRequest) model.Handoff {
		w.Agent.Act(id, r)
		defer s.Answer(always(patches), status(http.StatusForbidden)).Release()
		return w.readHandoff(accepted[model.Intent](asker.Undo("undo-"+id, id)).Handoff)
	}
	permitted := refuse(w.inventory, w.Agent, "permitted", dependingOn(reservation(2)))
	own := refuse(w.inventory, clerk, "own", dependingOn(reservation(2)))
	hidden := refuse(w.warehouse, w.Agent, "hidden", inWarehouse(guardtest.Reserve("T-hidden", 2)))
	all := naming(hidden, own, permitted)
	stranger, _ := w.stranger()

	equal(t, "the agent's outcomes", outcomesOf(redrive(w.Agent, all)), []string{"forbidden", "forbidden", "forbidden"})
	equal(t, "a stranger's outcomes", outcomesOf(redrive(stranger, all)), []string{"not_found", "not_found", "not_found"})
	equal(t, "a stranger's matches", len(redrive(stranger, w.matching(model.RedriveFilter{})).Items), 0)
	equal(t, "the matches without a grant", len(redrive(w.As("nobody"), w.matching(model.RedriveFilter{})).Items), 0)
	got := redrive(clerk, all)

	equal(t, "the clerk's outcomes", outcomesOf(got), []string{"not_found", "self_resolve", "redriven"})
	equal(t, "a hidden handoff", got.Items[0], redrive(stranger, naming(hidden)).Items[0])
	equal(t, "its task", got.Items[0].Task, "")
	equal(t, "the denials in the task", each(w.history("access.denied"), func(e model.Event) string { return e.Actor + " " + e.Outcome }),
		[]string{"agent-1 forbidden", "agent-1 forbidden", "clerk-1 self_resolve"})
	w.inventory.awaitCancelledOnce(permitted)
	equal(t, "the clerk's matches", outcomesOf(redrive(clerk, w.matching(model.RedriveFilter{}))), []string{"self_resolve"})
	w.inventory.wantUntouched(own)
	w.warehouse.wantUntouched(hidden)

	guardtest.Read[model.Suspension](w.Admin.Do(http.MethodPut, "/v1/suspensions/clerk-1", model.SuspensionRequest{Reason: "Left."}), http.StatusOK)
	all.Reason = redriveReason
	clerk.Do(http.MethodPost, redrivePath, all).Problem(http.StatusForbidden, "suspended")
}

func TestBulkRedrivePagesPastTheHandoffsThatItOpens(t *testing.T) {
	const n = 7
	w := start(t)
	for i := range n {
		w.Agent.Act(fmt.Sprint("reserve-", i), dependingOn(reservation(2)))
	}
	refusing := w.Inventory.Answer(always(patches), status(http.StatusForbidden))
	w.undoTask(model.TaskStatePartial)
	awaitDenied := func() []model.Handoff {
		list := func() []model.Handoff { return w.handoffs("state=open&kind=denied") }
		return await(t, "a handoff for every undo", list, func(hs []model.Handoff) bool { return len(hs) == n })
	}
	awaitDenied()
	pageSizes := func(r model.RedriveRequest, afterPage func()) (sizes []int) {
		r.Limit = 3
		for cursor := new(""); cursor != nil; afterPage() {
			r.Cursor = *cursor
			page := redrive(w.Owner, r)
			sizes, cursor = append(sizes, len(page.Items)), page.NextCursor
		}
		return sizes
	}
	request := w.matching(model.RedriveFilter{})

	equal(t, "the pages", pageSizes(request, func() { awaitDenied() }), []int{3, 3, 1})
	equal(t, "a repeat's pages", pageSizes(request, func() {}), []int{0})

	commits := map[time.Time]bool{}
	for _, h := range w.handoffs("state=closed&kind=denied") {
		commits[h.ClosedAt] = true
	}
	equal(t, "the commits that decided", len(commits), 3)
	reopened := awaitDenied()
	refusing.Release()
	equal(t, "the pages of a later request", pageSizes(w.matching(model.RedriveFilter{}), func() {}), []int{3, 3, 1})
	w.inventory.awaitCancelledOnce(reopened...)
}

func TestBulkRedrivesAtOnceDecideEachHandoffOnce(t *testing.T) {
	w := start(t)
	handoffs := []model.Handoff{w.deniedUndo("a"), w.deniedUndo("b"), w.deniedUndo("c")}
	owners, request := []*guardtest.Caller{w.Owner, w.Owner.At(w.Replica().URL())}, naming(handoffs...)
	request.Reason = redriveReason

	answers := together(t, 4, func(i int) (guardtest.Response, error) {
		return owners[i%2].Try(t.Context(), http.MethodPost, redrivePath, request)
	})

	counts := map[string]int{}
	for _, answer := range answers {
		for _, outcome := range outcomesOf(guardtest.Read[model.RedriveList](answer, http.StatusOK)) {
			counts[outcome]++
		}
	}
	equal(t, "the outcomes", counts, map[string]int{"redriven": 3, "already_redriven": 9})
	w.inventory.awaitCancelledOnce(handoffs...)
}

func TestBulkRedriveNamesTheFieldAtFault(t *testing.T) {
	w := start(t)
	const named, filter = `"handoffs": [{"id": "ho-1"}]`, `"filter": {"until": "2020-01-01T00:00:00Z"}`
	for _, c := range []struct {
		field, body string
		status      int
	}{
		{"reason", `{` + named + `}`, 422},
		{"reason", `{"reason": " ", ` + named + `}`, 422},
		{"handoffs", `{"reason": "x"}`, 422},
		{"handoffs", `{"reason": "x", "handoffs": []}`, 422},
		{"handoffs", `{"reason": "x", ` + named + `, ` + filter + `}`, 422},
		{"handoffs[1].id", `{"reason": "x", "handoffs": [{"id": "ho-1"}, {"id": "ho-1"}]}`, 422},
		{"handoffs[0].id", `{"reason": "x", "handoffs": [{"id": "\u0000"}]}`, 400},
		{"cursor", `{"reason": "x", "cursor": "x", ` + named + `}`, 422},
		{"limit", `{"reason": "x", "limit": 1, ` + named + `}`, 422},
		{"cursor", `{"reason": "x", "cursor": "x", ` + filter + `}`, 400},
		{"limit", `{"reason": "x", "limit": 201, ` + filter + `}`, 400},
		{"filter.until", `{"reason": "x", "filter": {}}`, 422},
		{"filter.until", `{"reason": "x", "filter": {"until": "2999-01-01T00:00:00Z"}}`, 422},
		{"filter.kind", `{"reason": "x", "filter": {"until": "2020-01-01T00:00:00Z", "kind": "lost"}}`, 422},
	} {
		equal(t, "the field at fault in "+c.body, guardtest.Read[model.Problem](w.Owner.Do(http.MethodPost, redrivePath, c.body), c.status).Field, c.field)
	}
}
