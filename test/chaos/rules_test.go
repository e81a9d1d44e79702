package chaos_test

import (
	"testing"
	"time"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/model"
	"example.com/guard/test/chaos"
)

// amendedByAnother has T-5 amend the reservation of T-3, which is then asked to be undone in the second minute.
func amendedByAnother(undo model.State) mutation {
	return func(h *chaos.History) {
		h.Acks = h.Acks[:len(h.Acks)-1] // the completion of T-3
		h.Actions["e1"] = chaos.Write{Task: "T-5", State: model.StateSucceeded, Target: "R4", Object: "R4", Version: version(9)}
		logEffect(h, inventory.KindAmend, "e1", "", "R4", 5)
		h.Intents["uc1"] = chaos.Write{Task: "T-3", Action: "c1", State: undo}
		h.Tasks["T-3"], h.Tasks["T-5"] = model.TaskStateCompensating, model.TaskStateCompleted
		undoAsked("T-3", 2)(h)
	}
}

func undoAsked(task string, minute int64) mutation {
	at := time.Unix(60*minute, 0)
	return acked(chaos.Ack{Kind: chaos.TaskUndoRequested, ID: task, Exchange: chaos.Exchange{Task: task, Asked: at, Answered: at.Add(time.Second)}})
}

// Each history is within a rule, until one more thing is changed.
func TestAllowancesEndWhereTheyShould(t *testing.T) {
	laterUndone := effect(inventory.KindAmend, "ue1", "e1", "R4", 1)
	laterWithPerson := func(h *chaos.History) {
		h.Intents["ue1"] = chaos.Write{Task: "T-5", Action: "e1", State: model.StateUnknown, Handoff: "h3"}
		h.Handoffs["h3"] = chaos.Handoff{Task: "T-5", Owner: "team", Scheduled: true}
	}
	first, second := chaos.Event{Type: "action.recorded", Task: "T-1", Action: "a1"}, chaos.Event{Type: "action.recorded", Task: "T-1", Action: "a2"}
	feed := func(f chaos.Feed) mutation { return func(h *chaos.History) { h.Feed = f } }
	events := func(e ...chaos.Event) []chaos.Event { return e }
	noticed := func(n chaos.Notices) mutation { return func(h *chaos.History) { h.Promotions[0].Noticed = n } }
	lostA2 := promoted("action.recorded T-1 a2")
	alarms := func(n int) mutation { return func(h *chaos.History) { h.Replicas, h.Alarms = 3, n } }

	for _, c := range []struct {
		rule           chaos.Rule
		violation      string
		within, beyond mutation
	}{
		{chaos.WrongState, "uc1 is a conflict", amendedByAnother(model.StateConflict), record("e1", func(w *chaos.Write) { w.Task = "T-3" })},
		{chaos.WrongState, "uc1 is a conflict", all(amendedByAnother(model.StateConflict), laterUndone, undoAsked("T-5", 3)), undoAsked("T-5", 1)},
		{chaos.WrongState, "uc1 is a conflict", all(amendedByAnother(model.StateConflict), undoAsked("T-5", 1)), laterUndone},
		{
			chaos.WrongState, "uc1 is a conflict",
			all(amendedByAnother(model.StateConflict), laterUndone, undoAsked("T-5", 1), promoted("task.compensation_requested T-5")),
			func(h *chaos.History) { h.Promotions = nil },
		},
		{
			chaos.WrongState, "d1 is a conflict", record("d1", func(w *chaos.Write) { w.State, w.Target = model.StateConflict, "R1" }),
			record("d1", func(w *chaos.Write) { w.Task = "T-1" }),
		},
		{
			chaos.WrongState, "d1 is a conflict",
			all(record("d1", func(w *chaos.Write) { w.State, w.Target = model.StateConflict, "R2" }), effect(inventory.KindCancel, "ub1", "b1", "R2", 1)),
			func(h *chaos.History) { h.Log = h.Log[:len(h.Log)-1] },
		},
		{
			chaos.WrongState, "ub2 is manual", all(state("ub2", model.StateManual), record("b2", func(w *chaos.Write) { w.Unverified = true })),
			record("b2", func(w *chaos.Write) { w.Unverified = false }),
		},
		{
			chaos.Lost, "ua1 was acknowledged", acked(chaos.Ack{Kind: chaos.IntentRecorded, ID: "ua1", State: model.StateSucceeded, Exchange: chaos.Exchange{Route: chaos.MCP}}),
			state("ua1", model.StateFailed),
		},

		{chaos.Stranded, "intent uc1 is pending", all(amendedByAnother(model.StatePending), laterWithPerson), func(h *chaos.History) { delete(h.Handoffs, "h3") }},
		{chaos.Stranded, "task T-3 is compensating", all(amendedByAnother(model.StatePending), laterWithPerson), state("ue1", model.StateConflict)},
		{chaos.Stranded, "task T-3 is compensating", all(amendedByAnother(model.StatePending), laterWithPerson), func(h *chaos.History) { h.Log[8].Seq = 0 }},

		{chaos.FeedWrong, "missed", feed(chaos.Feed{Stored: events(first, second), Followed: events(first), Late: events(second)}), func(h *chaos.History) { h.Feed.Late = nil }},
		{chaos.FeedWrong, "missed", feed(chaos.Feed{Stored: events(first), Followed: events(first)}), func(h *chaos.History) { h.Feed.Stored = events(first, first) }},
		{chaos.FeedWrong, "a repeat", feed(chaos.Feed{Stored: events(first), Followed: events(first)}), func(h *chaos.History) { h.Feed.Followed = events(first, first) }},
		{chaos.FeedWrong, "never stored", all(lostA2, feed(chaos.Feed{Followed: events(second)})), func(h *chaos.History) { h.Promotions = nil }},

		{chaos.Misreported, "promotion 1 lost 1", lostA2, noticed(chaos.Notices{Counter: 1, AuditEvents: 1})},
		{chaos.Misreported, "promotion 1 lost 1", lostA2, noticed(chaos.Notices{LogLines: 1, AuditEvents: 1})},
		{chaos.Misreported, "promotion 1 lost 1", lostA2, noticed(chaos.Notices{LogLines: 1, Counter: 1})},
		{chaos.Misreported, "told of 4 rollbacks", all(lostA2, alarms(3)), alarms(4)},
	} {
		h := validHistory()
		c.within(&h)
		if found := chaos.Check(h, c.rule).Breaches[c.rule]; has(found, c.violation) {
			t.Errorf("want no %q yet, and found %q", c.violation, found)
		}
		c.beyond(&h)
		if found := chaos.Check(h, c.rule).Breaches[c.rule]; !has(found, c.violation) {
			t.Errorf("want %s: %q, and found %q", c.rule, c.violation, found)
		}
	}
}
