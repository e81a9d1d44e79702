package chaos_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/model"
	"example.com/guard/test/chaos"
)

func version(n int64) string { return fmt.Sprintf(`"v%d"`, n) }

// logEffect appends an effect that leaves the object with the quantity, at the version of its place in the log.
func logEffect(h *chaos.History, kind inventory.Kind, id, forward, object string, qty int) {
	e := inventory.Effect{Seq: int64(len(h.Log) + 1), Who: inventory.Client, Kind: kind, RequestID: id, ForwardID: forward, Object: object}
	for _, earlier := range h.Log {
		if earlier.Object == object {
			e.Before = earlier.After
		}
	}
	e.After = inventory.Reservation{ID: object, Qty: qty, State: inventory.Reserved, ETag: version(e.Seq)}
	switch kind {
	case inventory.KindCancel:
		e.After.State = inventory.Cancelled
	case inventory.KindEdit:
		e.Who = inventory.Person
	}
	h.Log = append(h.Log, e)
}

// validHistory returns a history with no violation. T-1 is undone through a chain, T-2 meets an edit that pauses its other
// undo, T-3 stands, and T-4 has a write that nobody can account for.
func validHistory() chaos.History {
	const ok = model.StateSucceeded
	h := chaos.History{
		Records: chaos.Records{
			Actions: map[string]chaos.Write{
				"a1": {Task: "T-1", Step: "reserve", State: ok, Object: "R1", Version: version(1)},
				"a2": {Task: "T-1", Step: "amend", State: ok, Object: "R1", Version: version(2), Target: "R1"},
				"b1": {Task: "T-2", Step: "first", State: ok, Object: "R2", Version: version(5)},
				"b2": {Task: "T-2", Step: "second", State: ok, Object: "R3", Version: version(6)},
				"c1": {Task: "T-3", Step: "reserve", State: ok, Object: "R4", Version: version(8)},
				"d1": {Task: "T-4", Step: "reserve", State: model.StateUnknown, Handoff: "h2"},
			},
			Intents: map[string]chaos.Write{
				"ua2": {Task: "T-1", Action: "a2", State: ok, Version: version(3)},
				"ua1": {Task: "T-1", Action: "a1", State: ok, Version: version(4)},
				"ub2": {Task: "T-2", Action: "b2", State: model.StateConflict, Handoff: "h1"},
				"ub1": {Task: "T-2", Action: "b1", State: model.StatePending, WaitingFor: []string{"b2"}},
				"ud1": {Task: "T-4", Action: "d1", State: model.StatePending, WaitingFor: []string{"d1"}},
			},
			Tasks: map[string]model.TaskState{
				"T-1": model.TaskStateCompensated, "T-2": model.TaskStatePartial, "T-3": model.TaskStateCompleted, "T-4": model.TaskStatePartial,
			},
			Handoffs: map[string]chaos.Handoff{"h1": {Task: "T-2", Owner: "team", Scheduled: true}, "h2": {Task: "T-4", Owner: "team", Scheduled: true}},
		},
		Acks: []chaos.Ack{
			{Kind: chaos.ActionRecorded, ID: "a1", State: model.StatePending},
			{Kind: chaos.ActionRecorded, ID: "a2", State: ok, Version: version(2), Expected: version(1)},
			{Kind: chaos.IntentRecorded, ID: "ua2", State: ok, Version: version(3)},
			{Kind: chaos.SagaStarted, ID: "T-2"}, {Kind: chaos.TaskUndoRequested, ID: "T-2"}, {Kind: chaos.TaskCompleted, ID: "T-3"},
		},
	}
	logEffect(&h, inventory.KindReserve, "a1", "", "R1", 2)
	logEffect(&h, inventory.KindAmend, "a2", "", "R1", 5)
	logEffect(&h, inventory.KindAmend, "ua2", "a2", "R1", 2)
	logEffect(&h, inventory.KindCancel, "ua1", "a1", "R1", 2)
	logEffect(&h, inventory.KindReserve, "b1", "", "R2", 1)
	logEffect(&h, inventory.KindReserve, "b2", "", "R3", 1)
	logEffect(&h, inventory.KindEdit, "by-hand", "", "R3", 3)
	logEffect(&h, inventory.KindReserve, "c1", "", "R4", 1)
	return h
}

func TestValidHistoryPasses(t *testing.T) {
	h := validHistory()
	if found := chaos.Check(h, chaos.Rules...); len(found.Breaches)+len(found.Excused) > 0 {
		t.Fatal(found)
	}
	logEffect(&h, inventory.KindReserve, "d1", "", "R5", 1)
	if found := chaos.Check(h, chaos.Rules...); len(found.Breaches)+len(found.Excused) > 0 {
		t.Fatalf("an unknown write may have taken effect: %v", found)
	}
}

type mutation func(*chaos.History)

func effect(kind inventory.Kind, id, forward, object string, qty int) mutation {
	return func(h *chaos.History) { logEffect(h, kind, id, forward, object, qty) }
}

// record changes an action or an intent.
func record(id string, change func(*chaos.Write)) mutation {
	return func(h *chaos.History) {
		for _, writes := range []map[string]chaos.Write{h.Actions, h.Intents} {
			if w, ok := writes[id]; ok {
				change(&w)
				writes[id] = w
			}
		}
	}
}

func state(id string, s model.State) mutation {
	return record(id, func(w *chaos.Write) { w.State = s })
}

func task(id string, s model.TaskState) mutation { return func(h *chaos.History) { h.Tasks[id] = s } }

func TestEachCheckCanFail(t *testing.T) {
	for _, c := range []struct {
		rule      chaos.Rule
		violation string
		mutation  mutation
	}{
		{chaos.Overwritten, "ub2 undid b2 on R3 over a later edit by person", effect(inventory.KindCancel, "ub2", "b2", "R3", 3)},
		{chaos.Overwritten, "undid c1 on R4 over a later edit", func(h *chaos.History) { // edited, and edited back
			logEffect(h, inventory.KindEdit, "e1", "", "R4", 9)
			logEffect(h, inventory.KindEdit, "e2", "", "R4", 1)
			logEffect(h, inventory.KindCancel, "uc1", "c1", "R4", 1)
		}},
		{chaos.Overwritten, "ua1 undid a1 on R1 over a later amend", func(h *chaos.History) { h.Log = slices.Delete(h.Log, 2, 3) }},
		{chaos.Overwritten, "ua2 left", func(h *chaos.History) { h.Log[2].After.Qty = 1 }},
		{chaos.Overwritten, "where nothing stood", effect(inventory.KindCancel, "u", "c1", "R9", 1)},
		{chaos.Overwritten, "a2 expected version", func(h *chaos.History) { h.Log[1].Before.ETag = version(99) }},

		{chaos.SecondEffect, "request c1 took effect 2 times", effect(inventory.KindReserve, "c1", "", "R5", 1)},
		{chaos.SecondEffect, "a2 was undone 2 times", effect(inventory.KindAmend, "another", "a2", "R1", 2)},
		{chaos.SecondEffect, "step first of T-2 took effect under 2 ids", record("b2", func(w *chaos.Write) { w.Step = "first" })},

		{chaos.Lost, "action a1 is gone", func(h *chaos.History) { delete(h.Actions, "a1") }},
		{chaos.Lost, "intent ua2 is gone", func(h *chaos.History) { delete(h.Intents, "ua2") }},
		{chaos.Lost, "a2 was acknowledged as succeeded", state("a2", model.StateUnknown)},
		{chaos.Lost, "ua2 was acknowledged as succeeded", record("ua2", func(w *chaos.Write) { w.Version = version(9) })},
		{chaos.Lost, "the saga of T-2", func(h *chaos.History) { delete(h.Tasks, "T-2") }},
		{chaos.Lost, "the completion of T-3", task("T-3", model.TaskStateOpen)},
		{chaos.Lost, "b1 has no intent", func(h *chaos.History) { delete(h.Intents, "ub1") }},

		{chaos.WrongState, "request stray took effect, and the guard has no record", effect(inventory.KindReserve, "stray", "", "R5", 1)},
		{chaos.WrongState, "c1 is failed, with 1 effects", state("c1", model.StateFailed)},
		{chaos.WrongState, "d1 is succeeded, with 0 effects", state("d1", model.StateSucceeded)},
		{chaos.WrongState, "ua1 is conflict, with 1 effects", state("ua1", model.StateConflict)},
		{chaos.WrongState, "ub1 is denied", state("ub1", model.StateDenied)},
		{chaos.WrongState, "c1 made version", record("c1", func(w *chaos.Write) { w.Version = version(7) })},
		{chaos.WrongState, "c1 wrote R4", record("c1", func(w *chaos.Write) { w.Object = "R3" })},
		{chaos.WrongState, "d1 is a conflict, and nobody edited R4", record("d1", func(w *chaos.Write) { w.State, w.Target = model.StateConflict, "R4" })},
		{chaos.WrongState, "ub1 is a conflict, and nobody edited", state("ub1", model.StateConflict)},
		{chaos.WrongState, "ub1 is skipped", state("ub1", model.StateSkipped)},
		{chaos.WrongState, "ua1 is for c1", record("ua1", func(w *chaos.Write) { w.Action = "c1" })},
		{chaos.WrongState, "T-2 is compensated", task("T-2", model.TaskStateCompensated)},
		{chaos.WrongState, "T-4 is compensated", task("T-4", model.TaskStateCompensated)},
		{chaos.WrongState, "T-1 is completed", task("T-1", model.TaskStateCompleted)},
		{chaos.WrongState, "T-2 is resolved", task("T-2", model.TaskStateResolved)},

		{chaos.Stranded, "action d1 is unknown", func(h *chaos.History) { delete(h.Handoffs, "h2") }},
		{chaos.Stranded, "intent ub2 is conflict", func(h *chaos.History) { delete(h.Handoffs, "h1") }},
		{chaos.Stranded, "intent ub1 is pending", record("ub1", func(w *chaos.Write) { w.WaitingFor = []string{"c1"} })},
		{chaos.Stranded, "intent ub1 is pending", record("ub2", func(w *chaos.Write) {
			w.State, w.Handoff, w.WaitingFor = model.StatePending, "", []string{"b1"}
		})},
		{chaos.Stranded, "handoff h1 has no owner", func(h *chaos.History) { h.Handoffs["h1"] = chaos.Handoff{Task: "T-2", Scheduled: true} }},
		{chaos.Stranded, "handoff h1 has no owner or no next check", func(h *chaos.History) { h.Handoffs["h1"] = chaos.Handoff{Task: "T-2", Owner: "team"} }},
		{chaos.Stranded, "task T-1 is compensating", task("T-1", model.TaskStateCompensating)},
		{chaos.Stranded, "task T-1 is partial", task("T-1", model.TaskStatePartial)},
	} {
		h := validHistory()
		c.mutation(&h)
		if found := chaos.Check(h, chaos.Rules...).Breaches; !has(found[c.rule], c.violation) {
			t.Errorf("want %s: %q, and found %q", c.rule, c.violation, found)
		}
	}
}

func has(findings []chaos.Finding, text string) bool {
	return slices.ContainsFunc(findings, func(f chaos.Finding) bool { return strings.Contains(f.Text, text) })
}
