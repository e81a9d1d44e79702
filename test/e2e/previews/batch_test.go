package previews

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/guard/internal/access"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestWhateverHappensAfterAPreviewItsBatchStartsAndDoesNoMore(t *testing.T) {
	t.Parallel()
	w := guardtest.Start(t, guardtest.Options{
		Stock: stock, Warehouse: true, Sagas: []string{trio}, Edits: []string{"timeout: 1s", "timeout: 2m"}, ConfigEdits: []string{"lease: 4s", "lease: 5m"},
	})
	w.Admin.PutGrant("keepers", "group:keepers", model.ReachAny, "read compensate resolve", "inventory")
	tasks, seen := 0, map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		tasks++
		s := &scene{World: w, t: t, task: fmt.Sprint("T", tasks), subject: access.Subject(fmt.Sprint("agent-of-", tasks))}
		s.agent = w.As(s.subject, "agents")
		s.begin()
		s.moves(s.move)
		blocker := s.key()
		if item, ok := s.someReservation(); ok && pick(s, "blocked", true, false) {
			r := guardtest.Amend(blocker, item.Object, 90+s.keys)
			r.Type = item.System + ".amend"
			s.Agent.Post("/v1/actions", blocker, r)
		}
		who := s.As("owner-3", "owners")
		preview := guardtest.Get[model.BatchPreview](who, "/v1/batches/preview?agent="+string(s.subject)+"&since="+time.Unix(0, 0).UTC().Format(time.RFC3339))

		s.Agent.UndoTask(s.key(), blocker)
		s.moves(s.move, s.write)
		before, sentBefore := s.items(), s.sent()
		confirmed := who.Post("/v1/batches", s.key(), model.BatchRequest{Agent: preview.Agent, Since: preview.Since, Until: preview.Until, Reason: "As previewed.", Digest: preview.Digest})

		if confirmed.Status >= http.StatusBadRequest {
			t.Fatalf("the window has no new write, and the batch was refused: %s", confirmed.Body)
		}
		s.checkNoMore(preview.Tasks[0], before, sentBefore, seen)
	})
	t.Log(seen)
	for _, kind := range []string{"undone", "dropped", "withheld", "not listed"} {
		if seen[kind] == 0 && !t.Failed() {
			t.Errorf("no batch had a case of %q", kind)
		}
	}
}

func (s *scene) moves(from ...func()) {
	for range rapid.IntRange(0, 3).Draw(s.t, "moves") {
		from[rapid.IntRange(0, len(from)-1).Draw(s.t, "kind of move")]()
	}
}

// checkNoMore holds what the systems have applied for the batch, and what it has dropped, against the preview.
func (s *scene) checkNoMore(preview model.Preview, before []model.Item, sentBefore map[string]bool, seen map[string]int) {
	promised := []model.Outlook{model.OutlookUndo, model.OutlookPaused, model.OutlookUnchecked, model.OutlookUnsettled}
	sent := s.sent()
	for i, now := range s.items() {
		var shown model.PreviewItem
		if at := slices.IndexFunc(preview.Items, func(item model.PreviewItem) bool { return item.Action == now.Action }); at >= 0 {
			shown = preview.Items[at]
		} else {
			seen["not listed"]++
		}
		switch {
		case sent[now.Intent] && !sentBefore[now.Intent] && s.Owner.Intent(now.Intent).Requester == "owner-3":
			if seen["undone"]++; !slices.Contains(promised, shown.Outcome) {
				s.t.Fatalf("%s was previewed as %q, and the batch has undone it", now.Action, shown.Outcome)
			}
		case before[i].ActionState == model.StateHeld && now.ActionState != model.StateHeld:
			if seen["dropped"]++; !shown.Dropped {
				s.t.Fatalf("%s was not previewed as dropped, and is %s", now.Action, now.ActionState)
			}
		case strings.Contains(now.Reason, "preview"):
			if seen["withheld"]++; slices.Contains(promised, shown.Outcome) || now.Handoff == "" {
				s.t.Fatalf("%s was previewed as %q, and was withheld with the handoff %q", now.Action, shown.Outcome, now.Handoff)
			}
		}
	}
}
