package chaos_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
	"example.com/guard/test/chaos"
)

// each passes every item of a list to visit. The path ends where a further parameter can follow.
func each[T any](c *guardtest.Caller, path string, visit func(T)) error {
	for cursor := ""; ; {
		var page struct {
			Items []T     `json:"items"`
			Next  *string `json:"next_cursor"`
		}
		got := c.Do(http.MethodGet, path+"limit=200"+cursor, nil)
		if got.Status != http.StatusOK || json.Unmarshal(got.Body, &page) != nil {
			return fmt.Errorf("GET %s: %d %s", path+cursor, got.Status, got.Body)
		}
		for _, item := range page.Items {
			visit(item)
		}
		if page.Next == nil {
			return nil
		}
		cursor = "&cursor=" + url.QueryEscape(*page.Next)
	}
}

func actionOf(a model.Action) chaos.Write {
	var input struct{ Reservation string }
	_ = json.Unmarshal(a.Input, &input) // only an amendment has one
	w := chaos.Write{Task: a.Task, State: a.State, Handoff: a.Handoff, Step: a.Step, Target: input.Reservation, Reason: a.Reason}
	if a.Evidence != nil {
		w.Object, w.Version, w.Unverified = a.Evidence.Object, a.Evidence.Version, a.Evidence.Source == model.SourceReported
	}
	return w
}

// records reads all that the guard holds, through its API.
func records(owner *guardtest.Caller) (chaos.Records, error) {
	r := chaos.Records{Actions: map[string]chaos.Write{}, Intents: map[string]chaos.Write{}, Tasks: map[string]model.TaskState{}, Handoffs: map[string]chaos.Handoff{}}
	return r, errors.Join(
		each(owner, "/v1/actions?", func(a model.Action) { r.Actions[a.ID] = actionOf(a) }),
		each(owner, "/v1/intents?", func(i model.Intent) {
			r.Intents[i.ID] = chaos.Write{Task: i.Task, State: i.State, Handoff: i.Handoff, Version: i.Version, Action: i.Action, WaitingFor: i.WaitingFor, Reason: i.StateReason}
		}),
		each(owner, "/v1/tasks?", func(t model.Task) { r.Tasks[t.ID] = t.State }),
		each(owner, "/v1/handoffs?state=open&", func(h model.Handoff) {
			r.Handoffs[h.ID] = chaos.Handoff{Task: h.Task, Owner: h.Owner, Scheduled: !h.NextCheckAt.IsZero()}
		}))
}

// quietAfter reports that the guard has changed nothing since the follower had so many events, and returns how many it
// has now. Lookups of what stays unknown go on for days.
func (w *workload) quietAfter(seen int) (now int, quiet bool) {
	events := w.followed()
	return len(events), !slices.ContainsFunc(events[seen:], func(e chaos.Event) bool { return e.Type != markEvent && e.Type != "lookup.finished" })
}

// finalHistory returns the history once the guard's work has settled, or the deadline passes. The records and the log
// are read while the feed is quiet, so both are of one moment. Only Stranded violations are retried. With an error,
// the history lacks its records.
func (w *workload) finalHistory() (h chaos.History, err error) {
	w.note(func(j *journal) { h.Acks, h.Refusals, h.Promotions = j.acks, j.refusals, j.promotions })
	err = w.readSettled(&h)
	_, h.Alarms = w.logs.counts()
	h.Replicas = len(w.replicas)
	h.Feed.Followed = w.followed()
	h.Feed.Stored = inOrder(w.storedRows(w.nodes[w.primary()], 0))
	h.Feed.Late = w.followed()[len(h.Feed.Followed):]
	return h, err
}

func (w *workload) readSettled(h *chaos.History) error {
	owner := w.Owner.At(w.replicas[0].process.Load().URL)
	seen := len(w.followed())
	for end := time.Now().Add(2 * guardtest.Patience); ; {
		time.Sleep(timeout)
		var quiet bool
		late := time.Now().After(end)
		if seen, quiet = w.quietAfter(seen); !quiet && !late { // reading everything takes long
			continue
		}
		var recordsErr, logErr error
		h.Records, recordsErr = records(owner)
		if h.Log, logErr = w.Inventory.Effects(w.ctx); recordsErr != nil || logErr != nil {
			return errors.Join(recordsErr, logErr)
		}
		switch seen, quiet = w.quietAfter(seen); {
		case quiet && (late || len(chaos.Check(*h, chaos.Stranded).Breaches) == 0):
			return nil
		case late:
			return errors.New("the guard's work has not settled, so its records and the log cannot be compared")
		}
	}
}
