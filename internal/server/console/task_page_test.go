package console_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// constantsOf reads the values of a type's constants from the source, so that a new one is tested without being listed.
func constantsOf(t *testing.T, pkg, typeName string) (values []string) {
	declaration := regexp.MustCompile(`(?m)^\s*\w+\s+` + typeName + `\s*= "([^"]+)"`)
	for _, file := range must(filepath.Glob("../../" + pkg + "/*.go")) {
		for _, m := range declaration.FindAllStringSubmatch(string(must(os.ReadFile(file))), -1) {
			values = append(values, m[1])
		}
	}
	if len(values) == 0 {
		t.Fatalf("found no constant of %s.%s", pkg, typeName)
	}
	return values
}

// everyEvent returns each event that a task can have, and of them those whose outcome a reader must be told.
func everyEvent(t *testing.T) (plain, withOutcome []task.Event) {
	tenantWide := regexp.MustCompile(`^(grant|subject|limit|batch|database|history)\.|^action.incomplete$|^intent.held$`) // and states that the kind never has
	types := constantsOf(t, "task", "EventType")
	for _, state := range constantsOf(t, "task", "State") {
		types = append(types, "action."+state, "intent."+state)
	}
	for _, state := range constantsOf(t, "task", "TaskState") {
		types = append(types, "task."+state)
	}
	for _, name := range slices.DeleteFunc(types, tenantWide.MatchString) {
		plain = append(plain, task.Event{Type: task.EventType(name)})
	}
	outcomes, kinds := constantsOf(t, "wire", "Outcome"), constantsOf(t, "task", "HandoffKind")
	for eventType, all := range map[task.EventType][]string{
		task.EventRead: append(outcomes, "stale"), task.EventAttemptFinished: outcomes, task.EventLookup: outcomes, task.EventCheck: {"passed", "failed", "inconclusive"},
		task.EventHandoffOpened: kinds, task.EventHandoffOverdue: kinds, task.EventHandoffUpdated: kinds, task.EventHandoffClosed: kinds,
		task.EventEvidence: slices.DeleteFunc(constantsOf(t, "task", "Source"), func(s string) bool { return s == string(task.Unpinned) }),
	} {
		for _, outcome := range all {
			withOutcome = append(withOutcome, task.Event{Type: eventType, Outcome: outcome})
		}
	}
	for _, d := range constantsOf(t, "task", "Decision") {
		summary := "owner-1 decided " + d + ": 好"
		withOutcome = append(withOutcome, task.Event{Type: task.EventHandoffClosed, Outcome: d, Reason: summary}, task.Event{Type: "action.failed", Reason: summary})
	}
	return append(plain, task.Event{Type: task.EventAccessDenied, Outcome: "not_found"}, task.Event{Type: task.EventHandoffClosed, Reason: "The intent is now succeeded."}), withOutcome
}

func TestTheTimelineHasWordsForEveryEvent(t *testing.T) {
	t.Parallel()
	w := start(t, guardtest.Options{})
	plain, withOutcome := everyEvent(t)
	for id, events := range map[string][]task.Event{"plain": plain, "outcomes": withOutcome, "newer": {{Type: "intent.not_invented", Outcome: "raw_word"}}} {
		w.reserve(id)
		w.sql(`INSERT INTO events (tenant, position, seq, task, task_owner, systems, at, body)
SELECT tenant, position, seq + 1000, task, task_owner, systems, at, $2 FROM events WHERE task = $1 ORDER BY position DESC LIMIT 1`, id, string(jsonvalue.Must(events)))
	}
	owner := w.owner()
	equal(t, "events without a title", strings.Count(owner.get("/tasks/plain?detail=all").texts(".timeline"), "Something else"), 0)
	owner.get("/tasks/newer").wantText(http.StatusOK, "Something else was recorded")
	entries := owner.get("/tasks/outcomes?detail=all").all(".timeline .facts")
	for i, facts := range entries[len(entries)-len(withOutcome):] {
		if strings.HasSuffix(textOf(facts), "UTC") {
			t.Errorf("%+v does not tell its outcome", withOutcome[i])
		}
	}
	owner.header.Set("Accept-Language", "zh")
	for _, id := range []string{"plain", "outcomes", "newer"} {
		shown := strings.NewReplacer("agent-1", "", "reserve", "", "UTC", "", "Guard", "").Replace(owner.get("/tasks/" + id + "?detail=all").texts(".timeline"))
		equal(t, "a raw word in "+id, regexp.MustCompile(`[a-z_.]{3,}`).FindString(shown), "")
	}
}

func TestAPersonsReasonIsShownAsTyped(t *testing.T) {
	t.Parallel()
	const typed = "客户要求保留: 不要撤销"
	w := start(t, guardtest.Options{Edits: approvedAmends})
	decider := w.As("owner-2", "owners", "reservations")
	h := w.conflict("kept")
	decider.Do(http.MethodPatch, "/v1/handoffs/"+h.ID, model.HandoffUpdate{Owner: "support", Assignee: new("owner-2")})
	decider.Resolve(w.Owner.Handoff(h.ID), model.ResolutionRequest{Decision: model.DecisionHandledOutside, Reference: "TICKET-1", Reason: typed})
	decider.Resolve(w.approval("rejected", w.reserve("T-0"), "none"), model.ResolutionRequest{Decision: model.DecisionReject, Reason: typed})
	owner := w.owner()
	owner.get("/tasks/kept").wantText(http.StatusOK, "Handled by hand", "Handed over to team support.", "Assigned to owner-2.").wantNoText("handled_outside", "The record was read")
	owner.header.Set("Accept-Language", "zh")
	for _, path := range []string{"/tasks/kept", "/tasks/kept?detail=all", "/tasks/rejected", "/tasks/rejected?detail=all"} {
		p := owner.get(path)
		for _, part := range []string{".timeline", ".steps"} {
			equal(t, path+part+" shows it", slices.Contains(strings.Split(p.texts(part+" blockquote"), "|"), typed), true)
		}
		equal(t, path+" folds it", strings.Contains(p.texts("details"), typed), false)
	}
}

// waiting has an owner ask to undo only the first of two steps, which the second builds on.
func (w *fixture) waiting(id string) {
	for _, step := range []string{"frame", "wheels"} {
		r := guardtest.Reserve(id, 2)
		r.Step = step
		w.Agent.Act(id+"-"+step, r)
	}
	w.Owner.Post("/v1/tasks/"+id+"/compensation", id+"-undo", model.CompensationRequest{Reason: "Wrong frame.", Actions: []string{id + "-frame"}}, guardtest.Async...)
}

func TestAWaitingUndoSaysWhatItWaitsForAndOffersOnlyWhatTheReaderMay(t *testing.T) {
	t.Parallel()
	w := start(t, guardtest.Options{})
	w.waiting("T-1")
	w.partial("T-2")
	owner := w.owner()

	p := owner.get("/tasks/T-1").wantText(http.StatusOK, "The undo cannot start before that of wheels", "Undo of chosen steps requested frame").wantNoText("decision", "Undo of the task requested")

	_, live := attr(p.one("#task"), "data-live")
	equal(t, "it refreshes", live, true)
	equal(t, "what the steps wrote", strings.Count(p.texts(".written tr"), "qty2"), 2)
	equal(t, "the owner's links", p.texts(".step-head a")+"|"+p.texts("#preview"), "Withdraw…|Undo…|Preview undo")
	p.follow(".record").wantText(http.StatusOK, "It waits for its turn")
	owner.get("/tasks/T-2").wantText(http.StatusOK, "The undo waits for a decision on reserve wheels.", "Undo of the task requested")
	w.Admin.PutGrant("readers", "group:readers", model.ReachAny, "read", "inventory")
	read := w.signIn(w.link("reader-1", "readers")).get("/tasks/T-1")
	equal(t, "a reader's links", read.texts(".step-head a")+read.texts("#preview"), "")

	guardtest.Read[model.Intent](w.Owner.Do(http.MethodPost, "/v1/intents/"+w.Owner.Action("T-1-frame").Intent+"/withdrawal", model.WithdrawalRequest{Reason: "不撤了"}), http.StatusOK)

	p = owner.get("/tasks/T-1").wantText(http.StatusOK, "Undo withdrawn").wantNoText("failed", "withdrew it")
	equal(t, "the reasons", p.texts(".timeline blockquote"), "Wrong frame.|不撤了")
}

func TestTheTimelineLeadsToItsLatestEntry(t *testing.T) {
	t.Parallel()
	w := start(t, guardtest.Options{Configure: func(c *config.Config) { c.Limits.PageSize = 10 }})
	for i := range 6 {
		r := guardtest.Reserve("a/b", 1)
		r.Step = fmt.Sprint("step-", i)
		w.Agent.Act(r.Step, r)
	}
	first := w.owner().get("/tasks/a%2Fb")
	equal(t, "the first page has the last step", strings.Contains(first.texts(".timeline"), "step-5"), false)

	last := first.follow("#to-latest")

	last.one("#latest")
	equal(t, "the last page has it", strings.Contains(last.texts(".timeline"), "Step done step-5"), true)
}
