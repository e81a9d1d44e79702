package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

const hookSecret = "whsec_YSB3ZWJob29rIHNlY3JldCBmb3IgdGhlIGRyaWxscyE="

type notification struct {
	Type      string
	Timestamp time.Time
	Data      map[string]string
	id        string
}

// inbox is one team's webhook. It checks each signature, and refuses each notification's first delivery if flaky.
type inbox struct {
	t    *testing.T
	hook config.Webhook

	mu    sync.Mutex
	flaky bool
	tried map[string]bool
	got   []notification
}

func newInbox(t *testing.T, team wire.Team) *inbox {
	box := &inbox{t: t, tried: map[string]bool{}}
	server := httptest.NewServer(box)
	t.Cleanup(server.Close)
	box.hook = config.Webhook{Name: string(team), URL: server.URL, Secret: hookSecret, Teams: []wire.Team{team}}
	return box
}

func (b *inbox) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the guard is stopping
	}
	n := notification{id: r.Header.Get("Webhook-Id")}
	verifier, _ := standardwebhooks.NewWebhook(hookSecret) // the constant is valid
	if verifier.Verify(body, r.Header) != nil || json.Unmarshal(body, &n) != nil {
		b.t.Errorf("a notification is not signed JSON: %s", body)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.flaky && !b.tried[n.id]:
		b.tried[n.id] = true
		w.WriteHeader(http.StatusBadGateway)
	case !slices.ContainsFunc(b.got, func(seen notification) bool { return seen.id == n.id }):
		b.got = append(b.got, n)
	}
}

// of returns the notifications of a type, oldest first.
func (b *inbox) of(event string) []notification {
	b.mu.Lock()
	defer b.mu.Unlock()
	found := slices.DeleteFunc(slices.Clone(b.got), func(n notification) bool { return n.Type != event })
	slices.SortFunc(found, func(a, b notification) int { return a.Timestamp.Compare(b.Timestamp) })
	return found
}

func (b *inbox) await(event string, n int) []notification {
	b.t.Helper()
	return await(b.t, event, func() []notification { return b.of(event) }, func(got []notification) bool { return len(got) >= n })
}

func TestOwnersAreToldOfAHandoffAndOfTheTasksEnd(t *testing.T) {
	ours, finance, logistics := newInbox(t, "reservations"), newInbox(t, "finance"), newInbox(t, "logistics")
	ours.flaky = true
	w := start(t, configure(func(c *config.Config) {
		c.PublicURL, c.Webhooks = "https://guard.example", []config.Webhook{ours.hook, finance.hook, logistics.hook}
	}))

	h := w.conflict()

	opened := ours.await("handoff.opened", 1)[0].Data
	equal(t, "handoff.opened", []string{opened["handoff"], opened["task"], opened["kind"], opened["owner"], opened["link"]},
		[]string{h.ID, task, "conflict", "reservations", "https://guard.example/console/handoffs/" + h.ID})
	w.decide(w.update(h, model.HandoffUpdate{Owner: "finance"}), keep)
	equal(t, "moved", finance.await("handoff.opened", 1)[0].Data["handoff"], h.ID)
	equal(t, "handoff.closed", finance.await("handoff.closed", 1)[0].Data["state"], "closed")
	equal(t, "task.concluded", ours.await("task.concluded", 1)[0].Data["state"], "resolved")
	equal(t, "openings", len(ours.of("handoff.opened")), 1)
	equal(t, "another team's", slices.Concat(logistics.of("handoff.opened"), logistics.of("handoff.closed"), logistics.of("task.concluded")), nil)
}

func TestOverdueHandoffRepeatsAndEscalates(t *testing.T) {
	ours, managers := newInbox(t, "reservations"), newInbox(t, "managers")
	w := start(t, configure(func(c *config.Config) {
		c.Webhooks = []config.Webhook{ours.hook, managers.hook}
		c.Handoffs = config.Handoffs{CheckAfter: 200 * time.Millisecond, RemindEvery: 200 * time.Millisecond, EscalateTo: "managers", EscalateAfter: 2}
	}))
	w.Replica() // two replicas must not remind twice

	h := w.conflict()

	escalated := managers.await("handoff.overdue", 1)[0]
	equal(t, "the escalation", []string{escalated.Data["handoff"], escalated.Data["escalated_to"]}, []string{h.ID, "managers"})
	h = w.Owner.Handoff(h.ID)
	equal(t, "the handoff", []any{h.Overdue, h.EscalatedTo}, []any{true, "managers"})
	w.decide(h, keep)
	managers.await("handoff.closed", 1)
	due := w.history("handoff.overdue")
	reminders := ours.await("handoff.overdue", len(due))
	equal(t, "reminders", len(reminders), len(due))
	equal(t, "the first three", each(reminders[:3], func(n notification) string { return n.Data["escalated_to"] }), []string{"", "", "managers"})
	for i := 1; i < len(due); i++ {
		if gap := due[i].At.Sub(due[i-1].At); gap < 199*time.Millisecond {
			t.Errorf("two reminders came %s apart", gap)
		}
	}
}
