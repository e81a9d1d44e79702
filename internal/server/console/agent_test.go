package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

const agentOne = "/agents/agent-1"

func (w *fixture) adminLink() string { return w.link("admin-2", "owners", "guard-admins") }

// untilAccount reloads an account until it has the verdict.
func (p *page) untilAccount(verdict string) *page {
	p.t.Helper()
	guardtest.Eventually(p.t, "an account that says "+verdict, func() bool {
		p = p.open(p.URL.String())
		return strings.Contains(p.texts("#verdict"), verdict)
	})
	return p
}

func (p *page) wantFigures(undoneLeftWorkingOtherwise string) *page {
	p.t.Helper()
	equal(p.t, "the figures", p.texts("#figures b"), undoneLeftWorkingOtherwise)
	return p
}

func fixedWindow(since, until time.Time) string {
	return agentOne + "/undo?" + url.Values{"since": {since.Format(time.RFC3339Nano)}, "until": {until.Format(time.RFC3339Nano)}}.Encode()
}

func TestOnlyAnAdministratorIsOfferedToSuspend(t *testing.T) {
	t.Parallel()
	w := start(t, guardtest.Options{})
	w.Admin.PutGrant("readers", "group:readers", model.ReachAny, "read", "*")
	w.Admin.Do(http.MethodPut, "/v1/grants/capped", model.Grant{
		Principal: "group:agents", Permissions: []model.Permission{"read", "act"}, Systems: []string{"*"}, Tasks: model.ReachOwn,
		Limits: []model.WriteLimit{{Writes: new(int64(10)), Per: "1h"}},
	})
	object := w.reserve("T-1")
	owner, admin := w.owner(), w.signIn(w.adminLink())

	p := owner.get("/agents").follow("#agents a").wantText(http.StatusOK, object, "It is not suspended", "Ask somebody in the group “guard-admins”", "1 of 10 writes in the last hour")
	equal(t, "an owner's buttons", len(p.all("#suspension button")), 0)
	p = w.signIn(w.link("reader-1", "readers")).get(agentOne).wantText(http.StatusOK, "This takes the permissions")
	equal(t, "a reader's forms", len(p.all("main form")), 0)
	admin.get("/agents/admin-2").wantText(http.StatusOK, "This is you")

	admin.get(agentOne).submit("#suspend", "reason", " ").wantText(http.StatusUnprocessableEntity, "not accepted")
	suspended := admin.get(agentOne).submit("#suspend", "reason", "It <b>loops</b>.").wantText(http.StatusOK, "The agent is suspended", "It <b>loops</b>.")
	w.Agent.Post("/v1/actions", "refused", guardtest.Reserve("T-2", 1)).Problem(http.StatusForbidden, "suspended")
	p = owner.get(agentOne).wantText(http.StatusOK, "It is suspended")
	equal(t, "an owner sees the reason, or a button", strings.Contains(p.Source, "loops") || len(p.all("#suspension button")) > 0, false)
	owner.get("/agents").wantText(http.StatusOK, "Suspended", "One recent write")
	w.translated("/agents", agentOne)

	suspended.submit("#lift").wantText(http.StatusOK, "The suspension is lifted")
	suspended.submit("#lift").wantText(http.StatusOK, "It is not suspended")
	w.reserve("T-2")
}

func TestAgentsAreListedAndOpenedOnlyByThoseWhoMaySeeThem(t *testing.T) {
	t.Parallel()
	w := start(t, guardtest.Options{})
	const odd = "销售/bot?#1 %41"
	w.reserve("T-1")
	w.As(odd, "agents").Act("odd", guardtest.Reserve("T-2", 1))
	w.Admin.Do(http.MethodPut, "/v1/suspensions/idle-1", model.SuspensionRequest{Reason: "Its key leaked."})
	owner, admin, outsider := w.owner(), w.signIn(w.adminLink()), w.signIn(w.link("agent-2", "agents"))

	equal(t, "an owner's list", owner.get("/agents").texts("#agents a"), odd+"|agent-1")
	equal(t, "an administrator's", admin.get("/agents").texts("#agents a"), "idle-1|"+odd+"|agent-1")
	outsider.get("/agents").wantText(http.StatusOK, "No agents to show")
	outsider.get(agentOne).wantText(http.StatusNotFound)
	outsider.get(agentOne + "/undo?last=1h").wantText(http.StatusNotFound)
	owner.get("/agents").submit("#open-agent", "q", "idle-1").wantText(http.StatusNotFound, "No agent that you may see")
	owner.get("/agents").submit("#open-agent", "q", " "+odd).wantText(http.StatusOK, "Agent "+odd).follow("#last-1h").
		submit("#confirm button", "reason", "Odd.").untilAccount("Every write is undone").follow(".back").wantText(http.StatusOK, "Odd.")
	admin.get("/agents/idle-1").submit("#lift").wantText(http.StatusOK, "The suspension is lifted")
}

func TestAWindowIsReadInTheReadersZone(t *testing.T) {
	t.Parallel()
	w := start(t, guardtest.Options{})
	w.reserve("T-1")
	owner := w.owner()
	owner.client.Jar.SetCookies(must(url.Parse(owner.base)), []*http.Cookie{{Name: "guard_zone", Value: "Europe/Berlin"}})
	agent := owner.get(agentOne).wantText(http.StatusOK, "Europe/Berlin")

	for typed, want := range map[[2]string]string{
		{"2024-07-01T14:00", "2024-07-01T14:05"}: "2024-07-01T12:00:00Z 2024-07-01T12:05:59.999999Z",
		{"2024-10-27T02:10", "2024-10-27T02:20"}: "2024-10-27T00:10:00Z 2024-10-27T01:20:59.999999Z", // that hour came twice
	} {
		p := agent.submit("#preview", "start", typed[0], "end", typed[1]).wantText(http.StatusOK, "it made no write", "also written after the end")
		equal(t, "the window", p.URL.Query().Get("since")+" "+p.URL.Query().Get("until"), want)
		equal(t, "ways to confirm nothing", len(p.all("#confirm")), 0)
	}
	until := must(time.Parse(time.RFC3339, agent.submit("#preview", "end", "2999-01-01T00:00").wantText(http.StatusOK, "One write is undone").URL.Query().Get("until")))
	equal(t, "a window that stays open", until.Year() == 2999, false)
	for start, fault := range map[string]string{"2024-03-31T02:30": "exist in this zone", "soon": "exist in this zone", "2999-01-01T00:00": "must be in the past"} {
		kept, _ := attr(agent.submit("#preview", "start", start).wantText(http.StatusUnprocessableEntity, fault).one("name=start"), "value")
		equal(t, "what was typed", kept, start)
	}
}

func TestAnIncidentRunsOnlyAsPreviewed(t *testing.T) {
	t.Parallel()
	w := start(t, guardtest.Options{})
	clean, edited, slow := w.reserve("T-1"), w.reserve("T-2"), w.reserve("T-3")
	w.Agent.Act("amend", guardtest.Amend("T-4", clean, 77))
	w.hold("T-4", "receipt")
	preview := w.owner().get(agentOne).follow("#last-1h").wantText(http.StatusOK, "4 writes are undone", "One held write is dropped", "not suspended, so it may write again")
	equal(t, "the records", preview.texts("#writes h3 a"), clean+"|"+slow+"|"+edited)
	equal(t, "the amendment's values", strings.Contains(preview.texts("#writes td"), "2|77"), true)

	w.edit(edited, 3)
	late := w.reserve("T-5")
	w.sql(`DELETE FROM previews`) // as after a day
	preview = preview.submit("#confirm button", "reason", "A forged instruction.").
		wantText(http.StatusConflict, "Something changed since the preview", "3 writes are undone", "until a person decides. That must be a colleague", "also written after the end")
	equal(t, "what was typed", preview.texts("textarea"), "A forged instruction.")
	equal(t, "the records, a troubled one first", preview.texts("#writes h3 a"), edited+"|"+clean+"|"+slow)
	equal(t, "a record before confirming again", w.reservation(clean).Qty, 77)

	gate := w.Inventory.HoldBefore(faults.Match{Method: http.MethodPatch, Path: slow})
	account := preview.submit("#confirm button").untilAccount("4 of 5 writes").wantFigures("2|1|1|1")
	equal(t, "a second click", preview.submit("#confirm button").URL.Path, account.URL.Path)
	gate.Release()
	account = account.untilAccount("The rest needs people").wantFigures("3|1|0|1").wantText(http.StatusOK, "leaves its decisions to a colleague")
	equal(t, "a way to a decision that would be refused", len(account.all("#together")), 0)
	for object, state := range map[string]inventory.State{clean: inventory.Cancelled, slow: inventory.Cancelled, edited: inventory.Reserved, late: inventory.Reserved} {
		equal(t, object, w.reservation(object).State, state)
	}
	w.translated(strings.TrimPrefix(account.URL.Path, "/console"), strings.TrimPrefix(preview.URL.RequestURI(), "/console"))

	conflict := w.handoff("T-2", model.HandoffKindConflict)
	found := w.signIn(w.link("owner-2", "owners")).get(agentOne).follow("#batches a")
	equal(t, "the handoffs to decide together", found.follow("#together").wantText(http.StatusOK, edited).URL.RawQuery, "handoff="+conflict.ID)
	file := found.follow("#export")
	equal(t, "the file", file.Source, string(w.Owner.Do(http.MethodGet, "/v1"+strings.TrimPrefix(file.URL.Path, "/console"), nil).Body))
	equal(t, "its name", strings.HasSuffix(file.Header.Get("Content-Disposition"), "-agent-1.csv"), true)
	w.As("owner-2", "owners").Resolve(w.Owner.Handoff(conflict.ID), model.ResolutionRequest{Decision: model.DecisionKeep})
	found.untilAccount("Nothing is left to do").wantFigures("3|0|0|2")
}

func TestAnIncidentThatLeavesOutLaterStepsSaysThatItOnlyWaits(t *testing.T) {
	t.Parallel()
	w := start(t, guardtest.Options{})
	early := w.Agent.Act("early", guardtest.Reserve("T-1", 1))
	w.Agent.Act("late", guardtest.Reserve("T-1", 1))

	preview := w.owner().get(fixedWindow(early.CreatedAt, early.CreatedAt)).wantText(http.StatusOK, "One write is not undone yet", "One task has later steps", "Nobody is asked")
	equal(t, "a promise", strings.Contains(preview.texts("#confirm"), "is undone") || strings.Contains(preview.texts("#confirm"), "colleague"), false)

	preview.submit("#confirm button", "reason", "Too narrow.").untilAccount("The rest needs people").wantFigures("0|1|0|0").wantText(http.StatusOK, "which nobody has asked to undo")
	equal(t, "the record", w.reservation(early.Evidence.Object).State, inventory.Reserved)
}

func TestAnIncidentsPreviewNamesTheUndosThatItSetsOff(t *testing.T) {
	t.Parallel()
	w := start(t, guardtest.Options{})
	other := w.As("agent-2", "agents")
	object := other.Act("theirs", guardtest.Reserve("T-theirs", 2)).Evidence.Object
	w.Agent.Act("early", guardtest.Amend("T-1", object, 5))
	late := w.Agent.Act("late", guardtest.Reserve("T-1", 1))
	w.Agent.Undo("undo-early", "early", guardtest.Async...)
	other.Undo("undo-theirs", "theirs", guardtest.Async...)
	guardtest.Eventually(t, "the other task's undo to queue", func() bool {
		return w.sql(`SELECT FROM writes WHERE queued_behind = 'early'`) == 1
	})

	preview := w.owner().get(fixedWindow(late.CreatedAt, late.CreatedAt)).wantText(http.StatusOK, "2 writes are undone", "asked for this undo earlier", "go on too, in: T-theirs")

	preview.submit("#confirm button", "reason", "Only the last.").untilAccount("Every write is undone").wantFigures("2|0|0|0")
	guardtest.Eventually(t, "the other task's undo", func() bool { return w.reservation(object).State == inventory.Cancelled })
}

func TestAnAccountDoesNotSpeakForWhatItsReaderCannotSee(t *testing.T) {
	t.Parallel()
	w := start(t, guardtest.Options{Warehouse: true})
	w.Admin.PutGrant("porters", "group:porters", model.ReachAny, "read compensate resolve", "warehouse")
	secret := w.reserve("secret-task")
	w.edit(secret, 3)
	r := guardtest.Reserve("T-2", 1)
	r.Type = "warehouse.reserve"
	w.Agent.Act("stored", r)
	porter := w.signIn(w.link("porter-1", "porters"))
	porter.get(agentOne).follow("#last-1h").wantText(http.StatusOK, "One write is undone", "Only writes that you may read")

	account := w.owner().get(agentOne).follow("#last-1h").submit("#confirm button", "reason", "All of it.").untilAccount("The rest needs people")

	seen := porter.open(account.URL.String()).wantFigures("1|0|0|0").wantText(http.StatusOK, "in what you can see", "neither shown nor counted")
	equal(t, "the other system's task", strings.Contains(seen.Source+seen.follow("#export").Source, "secret-task"), false)
}

func TestALargeIncidentIsPaged(t *testing.T) {
	t.Parallel()
	w := start(t, guardtest.Options{})
	var objects []string
	for i := range 103 {
		objects = append(objects, w.reserve(fmt.Sprint("T-", i)))
	}
	for _, object := range objects[:101] {
		w.edit(object, 3)
	}
	first := w.owner().get(agentOne).follow("#last-1h").wantText(http.StatusOK, "101 writes stay in effect", "2 writes are undone")
	equal(t, "the first page", len(first.all("#writes h3")), 100)
	w.edit(objects[101], 3)
	second := first.follow("rel=next").wantText(http.StatusOK, "101 writes stay in effect")
	equal(t, "the second page of the same preview", second.texts("#writes h3 a"), objects[0]+"|"+objects[102]+"|"+objects[101])
	second.follow("#again").wantText(http.StatusOK, "102 writes stay in effect")

	account := second.submit("#confirm button", "reason", "Many.").untilAccount("The rest needs people").wantFigures("1|102|0|0")

	account = w.signIn(w.link("owner-2", "owners")).open(account.URL.String()).wantText(http.StatusOK, "Decide the first 100 of 102", "and 82 more")
	link, _ := attr(account.one("#together"), "href")
	equal(t, "the handoffs in the link", len(must(url.Parse(link)).Query()["handoff"]), 100)
}

// BenchmarkAgents draws the list of agents, and the pages of a busy agent and of one with a single write, over 1,000,000 writes.
func BenchmarkAgents(b *testing.B) {
	w := start(b, guardtest.Options{})
	equal(b, "writes", w.sql(millionWrites), 1_000_000)
	w.sql(`VACUUM ANALYZE`)
	for i := range 26 {
		w.reserve(fmt.Sprint("T-", i))
	}
	w.As("agent-2", "agents").Act("single", guardtest.Reserve("T-single", 1))
	r := w.owner()
	for name, path := range map[string]string{"list": "/agents", "busy": agentOne, "quiet": "/agents/agent-2"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				equal(b, path, r.get(path).Status, http.StatusOK)
			}
		})
	}
}
