package chaos_test

import (
	"encoding/json"
	"net/url"
	"reflect"
	"time"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
	"example.com/guard/test/chaos"
)

// each passes every item of a list to visit. The path ends where a further parameter can follow.
func each[T any](c *guardtest.Caller, path string, visit func(T)) {
	type page struct {
		Items []T     `json:"items"`
		Next  *string `json:"next_cursor"`
	}
	for cursor := ""; ; {
		p := guardtest.Get[page](c, path+"limit=200"+cursor)
		for _, item := range p.Items {
			visit(item)
		}
		if p.Next == nil || len(p.Items) == 0 { // the event feed always has a cursor
			return
		}
		cursor = "&cursor=" + url.QueryEscape(*p.Next)
	}
}

func actionOf(a model.Action) chaos.Write {
	var input struct{ Reservation string }
	_ = json.Unmarshal(a.Input, &input) // only an amendment has one
	w := chaos.Write{Task: a.Task, State: a.State, Handoff: a.Handoff, Step: a.Step, Target: input.Reservation}
	if a.Evidence != nil {
		w.Object, w.Version = a.Evidence.Object, a.Evidence.Version
	}
	return w
}

// records reads all that the guard holds, through its API.
func records(owner *guardtest.Caller) chaos.Records {
	r := chaos.Records{Actions: map[string]chaos.Write{}, Intents: map[string]chaos.Write{}, Tasks: map[string]model.TaskState{}, Handoffs: map[string]chaos.Handoff{}}
	each(owner, "/v1/actions?", func(a model.Action) { r.Actions[a.ID] = actionOf(a) })
	each(owner, "/v1/intents?", func(i model.Intent) {
		r.Intents[i.ID] = chaos.Write{Task: i.Task, State: i.State, Handoff: i.Handoff, Version: i.Version, Action: i.Action, WaitingFor: i.WaitingFor}
	})
	each(owner, "/v1/tasks?", func(t model.Task) { r.Tasks[t.ID] = t.State })
	each(owner, "/v1/handoffs?state=open&", func(h model.Handoff) {
		r.Handoffs[h.ID] = chaos.Handoff{Task: h.Task, Owner: h.Owner, Scheduled: !h.NextCheckAt.IsZero()}
	})
	return r
}

// finalHistory returns the history once the guard's work has settled, or the deadline passes. The log is read between two
// equal readings of the guard, so both are of one moment. Only Stranded violations are retried.
func (w *workload) finalHistory(owner *guardtest.Caller) chaos.History {
	h := chaos.History{Acks: w.acks}
	for end := time.Now().Add(2 * guardtest.Patience); ; time.Sleep(timeout) {
		late := time.Now().After(end)
		if h.Records = records(owner); !late && len(chaos.Check(h)[chaos.Stranded]) > 0 {
			continue
		}
		var err error
		h.Log, err = w.Inventory.Effects(w.t.Context())
		must(w.t, err)
		if reflect.DeepEqual(h.Records, records(owner)) {
			return h
		}
		if late {
			w.t.Fatal("the guard's work has not settled, so its records and the log cannot be compared")
		}
	}
}
