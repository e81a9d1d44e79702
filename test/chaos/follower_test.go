package chaos_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
	"example.com/guard/test/chaos"
)

// follower reads the feed through any replica, with one cursor for the whole run.
type follower struct {
	mu     sync.Mutex
	events []chaos.Event
	byType map[string]int
}

// followFeed runs until the workload's context ends. An owner who is also an admin may read every event.
func (w *workload) followFeed() {
	const pageSize = 200
	caller := w.As("follower-1", "owners", "guard-admins")
	for cursor := ""; w.ctx.Err() == nil; {
		var page model.EventList
		r := w.choose()
		got, err := w.try(caller, r, call{method: http.MethodGet, path: "/v1/events?limit=200" + cursor})
		if err == nil && got.Status == http.StatusOK && json.Unmarshal(got.Body, &page) == nil {
			cursor = "&cursor=" + url.QueryEscape(*page.NextCursor)
			w.follower.add(page.Items)
		} else if err == nil && !repeatable(got.Status) {
			w.t.Errorf("replica %d answers the feed with %d %s", r.number, got.Status, got.Body)
			return
		}
		if len(page.Items) < pageSize {
			time.Sleep(50 * time.Millisecond)
		}
	}
}

func (f *follower) add(events []model.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, e := range events {
		f.events = append(f.events, eventOf(e))
		f.byType[e.Type]++
	}
}

func (f *follower) count(eventType string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.byType[eventType]
}

// followed returns the follower's events once it has had all that were committed before the call. It knows that by a
// further event.
func (w *workload) followed() []chaos.Event {
	marks := w.follower.count(markEvent)
	w.Admin.At(w.replicas[0].process.Load().URL).PutGrant("mark", "group:nobody", model.ReachOwn, "read", "*")
	guardtest.Eventually(w.t, "the follower gets a new event", func() bool { return w.follower.count(markEvent) > marks })
	w.follower.mu.Lock()
	defer w.follower.mu.Unlock()
	return slices.Clip(w.follower.events)
}

const markEvent = "grant.put"
