package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestASlowPreviewShowsItsProgressAndThenItself(t *testing.T) {
	t.Parallel()
	w := start(t, guardtest.Options{})
	slow := w.reserve("T-1")
	w.reserve("T-2")
	gate := w.Inventory.HoldBefore(faults.Match{Method: http.MethodGet, Path: slow})

	p := w.owner().get(agentOne).follow("#last-1h").wantText(http.StatusOK, "reading the records", "1 of 2 tasks")

	equal(t, "ways to confirm", len(p.all("#confirm")), 0)
	gate.Release()
	guardtest.Eventually(t, "the preview", func() bool { return strings.Contains(p.open(p.URL.String()).texts("#confirm"), "2 writes are undone") })
	equal(t, "reads", w.Inventory.Count(faults.Match{Method: http.MethodGet}), 2)
}

func TestABatchIsPausedResumedAndStoppedOnItsPage(t *testing.T) {
	t.Parallel()
	w := start(t, guardtest.Options{Configure: func(c *config.Config) { c.Limits.SendsPerSystem = 2 }})
	w.Admin.PutGrant("readers", "group:readers", model.ReachAny, "read", "*")
	oldest, edited, _ := w.reserve("T-1"), w.reserve("T-2"), w.reserve("T-3")
	preview := w.owner().get(agentOne).follow("#last-1h")
	w.edit(edited, 3)
	gate := w.Inventory.HoldBefore(faults.Match{})

	account := preview.submit("#confirm button", "reason", "A bad run.")
	<-gate.Reached()
	equal(t, "a reader's buttons", len(w.signIn(w.link("reader-1", "readers")).open(account.URL.String()).all("#verdict button")), 0)
	account = account.submit("#pause").wantText(http.StatusOK, "The undo is paused")
	gate.Release()
	account = account.untilAccount("1 of 3 writes").wantFigures("1|0|2|0")
	w.translated(strings.TrimPrefix(account.URL.Path, "/console"))

	gate = w.Inventory.HoldBefore(faults.Match{})
	resumed := account.submit("#resume")
	<-gate.Reached()
	resumed.submit("#stop").wantText(http.StatusOK, "only finishes the undos that have begun")
	gate.Release()

	stopped := account.submit("#resume").untilAccount("The undo was stopped").wantFigures("1|2|0|0").wantText(http.StatusOK, "stopped before it got here")
	equal(t, "buttons", len(stopped.all("#verdict button")), 0)
	equal(t, "the oldest record", w.reservation(oldest).State, inventory.Reserved)
}

func TestPagesGoOnPastTheTasksThatAreReadAtOnce(t *testing.T) {
	t.Parallel()
	const tasks = 205
	w := start(t, guardtest.Options{Stock: 1000})
	oldest := w.reserve("T-0")
	for i := 1; i < tasks; i++ {
		w.reserve(fmt.Sprint("T-", i))
	}
	w.edit(oldest, 3)
	walk := func(p *page) {
		t.Helper()
		records := map[string]bool{}
		equal(t, "the first record", strings.Split(p.texts("#writes h3 a"), "|")[0], oldest)
		for ; ; p = p.follow("rel=next") {
			for record := range strings.SplitSeq(p.texts("#writes h3 a"), "|") {
				equal(t, record+" is listed again", records[record], false)
				records[record] = true
			}
			if len(p.all("rel=next")) == 0 {
				break
			}
		}
		equal(t, "the records on all pages", len(records), tasks)
	}

	preview := w.owner().get(agentOne).follow("#last-1h")
	guardtest.Eventually(t, "the preview", func() bool {
		if len(preview.all("#confirm")) == 0 {
			preview = preview.open(preview.URL.String())
		}
		return len(preview.all("#confirm")) > 0
	})
	walk(preview)
	walk(preview.submit("#confirm button", "reason", "Many.").untilAccount("The rest needs people").wantFigures("204|1|0|0"))
}
