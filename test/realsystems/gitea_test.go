//go:build external

package realsystems

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/realservers"
	"example.com/guard/model"
)

func TestExternalGitea(t *testing.T) {
	t.Parallel()
	tracker := realservers.Gitea(t)
	for name, test := range map[string]func(*testing.T, gitea){
		"one decision restores a title":          oneDecisionRestoresATitle,
		"a title edited after the review stands": aTitleEditedAfterTheReviewStands,
		"one decision closes an issue":           oneDecisionClosesAnIssue,
	} {
		t.Run(name, func(t *testing.T) { test(t, gitea{serve(t, "gitea", tracker.Env()), tracker}) })
	}
}

type gitea struct {
	guard
	tracker *realservers.Tracker
}

// field asks Gitea itself, and returns one field of the issue in its answer.
func (g gitea) field(name, method, path, body string) string {
	g.t.Helper()
	var issue map[string]json.RawMessage
	if err := json.Unmarshal([]byte(g.tracker.Do(g.t, method, path, body).Must(g.t).Body), &issue); err != nil {
		g.t.Fatal(err)
	}
	return strings.Trim(string(issue[name]), `"`)
}

func (g gitea) title(issue string) string {
	g.t.Helper()
	return g.field("title", http.MethodGet, "/issues/"+issue, "")
}

// retitled has the agent change a person's issue and ask to undo that, and returns the owner's handoff.
func (g gitea) retitled() (issue string, h model.Handoff) {
	g.t.Helper()
	issue = g.field("number", http.MethodPost, "/issues", `{"title":"Printer jams"}`)
	g.act("T", "retitle", "gitea.set_title", `{"issue":%s,"title":"Spam"}`, issue)
	h = g.review(g.undo("retitle", model.StateManual))
	equal(g.t, "the title before a decision", g.title(issue), "Spam")
	return issue, h
}

var runUndo = model.ResolutionRequest{Decision: model.DecisionNewIntent}

// settled waits for the intent that an owner's decision made.
func (g gitea) settled(action string) (intent model.Intent) {
	g.t.Helper()
	guardtest.Eventually(g.t, "the owner's undo settles", func() bool {
		intent = g.intentOf("T", action)
		return intent.Previous != "" && intent.State != model.StatePending
	})
	return intent
}

func oneDecisionRestoresATitle(t *testing.T, g gitea) {
	issue, h := g.retitled()
	if len(h.Compensations) != 1 || h.Compensations[0].Warning == "" {
		t.Errorf("the owner is not told that Gitea checks nothing: %+v", h.Compensations)
	}

	g.decide(h, runUndo)

	intent := g.settled("retitle")
	equal(t, "the title", g.title(issue), "Printer jams")
	equal(t, "the undo", intent.State, model.StateSucceeded)
	equal(t, "verified", verified(intent), true)
	equal(t, "a further handoff", intent.Handoff, "")
	if intent.Condition == nil || intent.Condition.Warning == "" {
		t.Errorf("the receipt does not say that Gitea checked nothing: %+v", intent.Condition)
	}
}

func aTitleEditedAfterTheReviewStands(t *testing.T, g gitea) {
	issue, h := g.retitled()
	g.tracker.Do(t, http.MethodPatch, "/issues/"+issue, `{"title":"Printer jams on A3"}`).Must(t)

	g.decide(h, runUndo)

	intent := g.settled("retitle")
	equal(t, "the title", g.title(issue), "Printer jams on A3")
	equal(t, "the undo", intent.State, model.StateConflict)
	equal(t, "the title in the new handoff", shown(g.review(intent), "title"), `"Printer jams on A3"`)
}

func oneDecisionClosesAnIssue(t *testing.T, g gitea) {
	issue := g.act("T", "open", "gitea.open_issue", `{"title":"Printer jams","body":"Since Monday."}`).Evidence.Object
	h := g.review(g.undo("open", model.StateManual))
	equal(t, "the state before a decision", g.field("state", http.MethodGet, "/issues/"+issue, ""), "open")

	g.decide(h, runUndo)

	equal(t, "verified", verified(g.settled("open")), true)
	equal(t, "the state", g.field("state", http.MethodGet, "/issues/"+issue, ""), "closed")
}
