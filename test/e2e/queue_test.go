package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func (w *world) update(h model.Handoff, change model.HandoffUpdate) model.Handoff {
	w.t.Helper()
	return guardtest.Read[model.Handoff](w.Owner.Do(http.MethodPatch, "/v1/handoffs/"+h.ID, change), http.StatusOK)
}

func onHandoff(c *guardtest.Caller, h model.Handoff, verb string, body any) guardtest.Response {
	return c.Do(http.MethodPost, "/v1/handoffs/"+h.ID+"/"+verb, body)
}

func TestHandoffFilters(t *testing.T) {
	w := start(t, twoSystems)
	conflict := w.conflict()
	manual := func(name string, r model.ActionRequest) model.Handoff {
		r.Task = name
		w.Agent.Act(name, r)
		return w.readHandoff(w.undo(name, model.StateManual).Handoff)
	}
	w.decide(manual("closed", notice()), keep)
	w.update(manual("late", inWarehouse(notice())), model.HandoffUpdate{NextCheckAt: time.Now().Add(-time.Hour)})
	guardtest.Read[model.Handoff](onHandoff(w.Owner, conflict, "claim", nil), http.StatusOK)

	for query, want := range map[string][]string{
		"":                                   {"late", "closed", task},
		"state=open":                         {"late", task},
		"state=closed":                       {"closed"},
		"kind=manual":                        {"late", "closed"},
		"kind=manual&state=open":             {"late"},
		"owner=reservations":                 {"closed", task},
		"owner=logistics&owner=reservations": {"late", "closed", task},
		"owner=nobody":                       nil,
		"task=" + task:                       {task},
		"assignee=owner-1":                   {task},
		"system=warehouse":                   {"late"},
		"search=" + res:                      {task},
		"search=closed":                      {"closed"},
		"search=%25":                         nil,
		"overdue=true":                       {"late"},
	} {
		equal(t, "?"+query, each(w.handoffs(query), func(h model.Handoff) string { return h.Task }), want)
	}
}

func TestListsPageNewestFirstWhileRecordsArrive(t *testing.T) {
	w := start(t)
	n := 0
	add := func() {
		n++
		r := notice()
		r.Task = fmt.Sprint("task ", n)
		w.Agent.Act(fmt.Sprint("action ", n), r)
		w.undo(fmt.Sprint("action ", n), model.StateManual)
	}
	for range 5 {
		add()
	}
	type row struct{ ID string }
	type page struct {
		Items      []row
		NextCursor *string `json:"next_cursor"`
	}
	for _, list := range []string{"actions?state=succeeded", "intents?state=manual", "tasks?state=partial", "handoffs?"} {
		whole := guardtest.Get[page](w.Owner, "/v1/"+list)
		equal(t, list, len(whole.Items), n)
		var paged []row
		for cursor := new(""); cursor != nil; {
			p := guardtest.Get[page](w.Owner, "/v1/"+list+"&limit=3&cursor="+url.QueryEscape(*cursor))
			equal(t, "the size of a page", len(p.Items), min(3, len(whole.Items)-len(paged)))
			paged, cursor = append(paged, p.Items...), p.NextCursor
			add()
		}
		equal(t, list+" in pages", paged, whole.Items)
	}
	equal(t, "the newest", guardtest.Get[page](w.Owner, "/v1/actions?limit=1").Items, []row{{fmt.Sprint("action ", n)}})
	equal(t, "by task", guardtest.Get[page](w.Owner, "/v1/intents?task=task+2").Items, []row{{"undo-action 2"}})
	equal(t, "by another state", guardtest.Get[page](w.Owner, "/v1/actions?state=unknown").Items, []row{})
}

func TestClaimReassignRescheduleAndNote(t *testing.T) {
	w := start(t)
	opened := w.conflict()
	colleague := w.As("owner-2", "owners")

	h := guardtest.Read[model.Handoff](onHandoff(w.Owner, opened, "claim", nil), http.StatusOK)
	equal(t, "the assignee", h.Assignee, "owner-1")
	mentions(t, onHandoff(colleague, h, "claim", nil).Problem(http.StatusConflict, "claimed").Detail, "owner-1")
	onHandoff(w.Agent, h, "claim", nil).Problem(http.StatusForbidden, "forbidden")
	onHandoff(w.Agent, h, "notes", model.NoteRequest{Text: "Just cancel it."}).Problem(http.StatusForbidden, "forbidden")
	equal(t, "reassigned", w.update(h, model.HandoffUpdate{Assignee: new("owner-2")}).Assignee, "owner-2")
	equal(t, "released", w.update(h, model.HandoffUpdate{Assignee: new("")}).Assignee, "")
	tomorrow := time.Now().Add(24 * time.Hour).Truncate(time.Second).UTC()
	w.update(h, model.HandoffUpdate{Owner: "finance", NextCheckAt: tomorrow})
	onHandoff(colleague, h, "notes", model.NoteRequest{Text: "Asked the <warehouse>.\nNo answer yet."})
	w.Owner.Do(http.MethodPatch, "/v1/handoffs/"+h.ID, model.HandoffUpdate{Owner: "sales"}, "If-Match", opened.Etag).Problem(http.StatusPreconditionFailed, "handoff_changed")

	h = w.Owner.At(w.Replica().URL()).Handoff(h.ID)
	equal(t, "the handoff", []any{h.Owner, h.NextCheckAt, h.Notes[0].By, h.Notes[0].Text}, []any{"finance", tomorrow, "owner-2", "Asked the <warehouse>.\nNo answer yet."})
	equal(t, "who changed it", each(w.history("handoff.updated"), func(e model.Event) string { return e.Actor }), []string{"owner-1", "owner-1", "owner-1", "owner-1", "owner-2"})
	w.decide(h, keep)
	onHandoff(colleague, h, "claim", nil).Problem(http.StatusConflict, "handoff_closed")
}

func TestRefreshShowsAFurtherEditAndOutdatesTheETag(t *testing.T) {
	w := start(t)
	h := w.conflict()
	refresh := func() model.Handoff {
		r := onHandoff(w.Owner, h, "refresh", nil)
		refreshed := guardtest.Read[model.Handoff](r, http.StatusOK)
		equal(t, "the ETag header", r.Header.Get("ETag"), refreshed.Etag)
		return refreshed
	}
	equal(t, "the ETag with no edit", refresh().Etag, h.Etag)
	w.Inventory.Answer(reads, status(http.StatusServiceUnavailable))
	mentions(t, refresh().ReadProblem, "503")

	edited := w.inventory.editQty(res, 4)
	fresh := refresh()

	equal(t, "the refreshed handoff", append(changes(fresh), fresh.CurrentVersion, fresh.ReadProblem), []string{"qty: 2 -> 4", edited, ""})
	w.Owner.Resolve(h, keep).Problem(http.StatusPreconditionFailed, "handoff_changed")
	path := "/v1/handoffs/" + h.ID + "/resolution"
	w.Owner.Do(http.MethodPost, path, keep).Problem(http.StatusPreconditionRequired, "if_match_required")
	w.Owner.Do(http.MethodPost, path, keep, "If-Match", "*").Problem(http.StatusPreconditionFailed, "handoff_changed")
	w.decide(fresh, reviewed(fresh))
}

func TestOwnersDecidingAtOnce(t *testing.T) {
	w := start(t)
	h := w.conflict()
	replicas := []string{w.URL, w.Replica().URL()}
	cancel := reviewed(h)
	cancel.Reason = "Reviewed."
	decisions := []model.ResolutionRequest{keep, keep, cancel, cancel}

	answers := together(t, 8, func(i int) (guardtest.Response, error) {
		owner := w.As(access.Subject(fmt.Sprint("owner-", i)), "owners").At(replicas[i%2])
		return owner.Try(t.Context(), http.MethodPost, "/v1/handoffs/"+h.ID+"/resolution", decisions[i%4], "If-Match", h.Etag, "Prefer", "wait=60")
	})

	equal(t, "statuses", statuses(answers), map[int]int{http.StatusOK: 1, http.StatusPreconditionFailed: 7})
	winner := slices.IndexFunc(answers, func(r guardtest.Response) bool { return r.Status == http.StatusOK })
	equal(t, "who decided", w.Owner.Handoff(h.ID).Resolution.By, fmt.Sprint("owner-", winner))
	equal(t, "cancels", w.Inventory.Count(patches), winner%4/2)
}

func TestDecisionCanBeRepeatedUnderItsKey(t *testing.T) {
	w := start(t)
	h := w.conflict()
	decide := func(r model.ResolutionRequest) guardtest.Response {
		r.Reason = "Reviewed."
		return w.Owner.Post("/v1/handoffs/"+h.ID+"/resolution", "decision", r, "If-Match", h.Etag)
	}

	first := guardtest.Read[model.Handoff](decide(reviewed(h)), http.StatusOK)

	equal(t, "the repeat", guardtest.Read[model.Handoff](decide(reviewed(h)), http.StatusOK), first)
	decide(keep).Problem(http.StatusUnprocessableEntity, "key_reused")
	w.inventory.wantSent(patches, 1)
}

// twoConflicts undoes a task of which two independent records were edited, and returns its group.
func (w *world) twoConflicts() model.Handoff {
	w.t.Helper()
	for _, key := range []string{"a", "b"} {
		w.inventory.editQty(w.Agent.Act(key, dependingOn(reservation(1))).Evidence.Object, 3)
	}
	return w.readHandoff(w.undoTask(model.TaskStatePartial).Handoff)
}

func TestPartialGroupClosesWithItsLastHandoff(t *testing.T) {
	w := start(t)
	group := w.twoConflicts()
	equal(t, "the task's handoff", group.Kind, model.HandoffKindPartial)
	equal(t, "members", len(group.Members), 2)

	for _, id := range group.Members {
		equal(t, "the group", w.Owner.Handoff(group.ID).State, model.HandoffStateOpen)
		member := w.readHandoff(id)
		equal(t, "the member's group", member.Group, group.ID)
		w.decide(member, reviewed(member))
	}

	w.wantNoOpenHandoff()
	w.wantTask(model.TaskStateCompensated, results{"a": model.ResultUndone, "b": model.ResultUndone})
}

func TestDecisionOnAGroupCoversWhatItsOwnerSaw(t *testing.T) {
	w := start(t)
	seen := w.twoConflicts()
	w.Agent.Act("c", reported(dependingOn(reservation(2)), w.inventory.reserveDirectly("another-key")))
	w.awaitHandoff(model.HandoffKindManual)
	r := keep
	r.Remaining = model.RemainingKeep
	w.Owner.Resolve(seen, r).Problem(http.StatusPreconditionFailed, "handoff_changed")

	w.decide(w.readHandoff(seen.ID), r)

	w.wantNoOpenHandoff()
	w.wantTask(model.TaskStateResolved, results{"a": model.ResultKept, "b": model.ResultKept, "c": model.ResultKept})
}
