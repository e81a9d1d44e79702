package chaos_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/model"
	"example.com/guard/test/chaos"
)

func all(mutations ...mutation) mutation {
	return func(h *chaos.History) {
		for _, mutate := range mutations {
			mutate(h)
		}
	}
}

// promoted adds a promotion that was noticed. Each lost event is a type, a task and perhaps a write.
func promoted(lost ...string) mutation {
	return func(h *chaos.History) {
		p := chaos.Promotion{Noticed: chaos.Notices{LogLines: 1, Counter: 1, AuditEvents: 1}}
		for _, text := range lost {
			words := append(strings.Fields(text), "")
			p.Lost = append(p.Lost, chaos.Event{Type: words[0], Task: words[1], Action: words[2]})
		}
		h.Promotions = append(h.Promotions, p)
	}
}

func acked(ack chaos.Ack) mutation { return func(h *chaos.History) { h.Acks = append(h.Acks, ack) } }

func refused(r chaos.Refusal) mutation {
	return func(h *chaos.History) { h.Refusals = append(h.Refusals, r) }
}

func forget(id string) mutation {
	return func(h *chaos.History) { delete(h.Actions, id); delete(h.Intents, id) }
}

// Each finding is excused by its own loss, and is a breach with none or with any that only comes close.
func TestEachExcuseIsNarrow(t *testing.T) {
	const ok = model.StateSucceeded
	lostTask := func(id string) mutation { return func(h *chaos.History) { h.Promotions[0].LostTasks = []string{id} } }
	sendOfC1 := promoted("attempt.started T-3 c1", "attempt.finished T-3 c1", "action.succeeded T-3 c1")
	// In each of these the standby knew that c1 was sent, or lost another write's send.
	sendOfC1Known := []mutation{
		promoted("attempt.finished T-3 c1", "action.succeeded T-3 c1"),
		promoted("attempt.finished T-3 c1", "attempt.started T-3 c1"),
		promoted("action.unknown T-3 c1", "attempt.started T-3 c1"),
		all(sendOfC1, func(h *chaos.History) { h.Promotions[0].Unknown = []string{"c1"} }),
		promoted("action.recorded T-3 c2", "attempt.started T-3 c2"),
	}
	update := func(h *chaos.History) {
		c1 := h.Actions["c1"]
		c1.Target = "R4"
		h.Actions["c1"] = c1
	}
	undoOfC1 := func(s model.State) mutation {
		return func(h *chaos.History) { h.Intents["uc1"] = chaos.Write{Task: "T-3", Action: "c1", State: s} }
	}
	for _, c := range []struct {
		finding string
		excuse  chaos.Excuse
		fault   mutation
		loss    mutation
		nearly  []mutation
	}{
		{"action a1 is gone", chaos.AckLost, forget("a1"), promoted("action.recorded T-1 a1"), []mutation{
			promoted("action.recorded T-1 a2"), promoted("attempt.started T-1 a1"),
			all(promoted("action.recorded T-1 a1"), acked(chaos.Ack{Kind: chaos.ActionRecorded, ID: "a1", State: ok, Epoch: 1})), // from a stale cache
		}},
		{"c1 was acknowledged as succeeded", chaos.AckLost,
			all(acked(chaos.Ack{Kind: chaos.ActionRecorded, ID: "c1", State: ok, Version: version(8)}), state("c1", model.StateFailed)), sendOfC1, sendOfC1Known},
		{"c1 was acknowledged as failed", chaos.AckLost, acked(chaos.Ack{Kind: chaos.EvidencePut, ID: "c1", State: model.StateFailed}),
			promoted("action.failed T-3 c1"), []mutation{promoted("action.conflict T-3 c1"), promoted("action.failed T-3 c2")}},
		{"the completion of T-3", chaos.AckLost, task("T-3", model.TaskStateCompensated), promoted("task.completed T-3"), []mutation{
			promoted("task.completed T-1"), promoted("action.succeeded T-3 c1"),
		}},
		{"the compensation of T-2 was acknowledged, and the task", chaos.AckLost, func(h *chaos.History) { delete(h.Tasks, "T-2") },
			promoted("task.compensation_requested T-2"), []mutation{promoted("task.partial T-2")}},
		{"the saga of T-2", chaos.AckLost, func(h *chaos.History) { delete(h.Tasks, "T-2") },
			all(promoted("action.recorded T-2 b1"), lostTask("T-2")), []mutation{promoted("action.recorded T-2 b2")}},

		{"request c1 took effect, and the guard has no record", chaos.Unrecorded, forget("c1"), promoted("action.recorded T-3 c1"), []mutation{
			sendOfC1, promoted("action.recorded T-3 c2"),
		}},

		{"c1 is failed, with 1 effects", chaos.TakenForUnsent, state("c1", model.StateFailed), sendOfC1, sendOfC1Known},
		{"uc1 is skipped", chaos.TakenForUnsent, all(state("c1", model.StateFailed), undoOfC1(model.StateSkipped)), sendOfC1,
			append(sendOfC1Known, all(sendOfC1, state("c1", ok)))},
		{"T-3 is compensated", chaos.TakenForUnsent, all(state("c1", model.StateFailed), task("T-3", model.TaskStateCompensated)), sendOfC1,
			append(sendOfC1Known, all(sendOfC1, state("c1", ok)), all(sendOfC1, state("c1", model.StateUnknown)))},

		{"uc1 is a conflict, and nobody edited", chaos.MovedUnseen, all(undoOfC1(model.StateConflict), effect(inventory.KindAmend, "c2", "", "R4", 5)),
			promoted("action.recorded T-3 c2"), []mutation{
				sendOfC1, promoted("action.recorded T-3 c3"),
				all(promoted("action.recorded T-3 c2"), func(h *chaos.History) { h.Actions["c2"] = chaos.Write{Task: "T-3", State: ok} }), // found again
			}},
		{"a3 is a conflict, and nobody edited", chaos.MovedUnseen,
			func(h *chaos.History) {
				h.Actions["a3"] = chaos.Write{Task: "T-1", State: model.StateConflict, Target: "R1"}
			},
			promoted("intent.recorded T-1 ua2"), []mutation{promoted("intent.succeeded T-1 ua2"), promoted("action.recorded T-1 a2")}},
		{"c3 is a conflict, and nobody edited", chaos.MovedUnseen,
			all(effect(inventory.KindAmend, "c2", "", "R4", 5), func(h *chaos.History) {
				h.Actions["c3"] = chaos.Write{Task: "T-3", State: model.StateConflict, Target: "R4"}
			}),
			promoted("action.recorded T-3 c2"), []mutation{all(promoted("action.recorded T-3 c1"), forget("c1"))}},

		{"uc1 is manual, in a run", chaos.BeforeLost, all(undoOfC1(model.StateManual), update), sendOfC1,
			append(sendOfC1Known, all(sendOfC1, func(h *chaos.History) { h.Actions["c1"] = chaos.Write{Task: "T-3", State: ok, Version: version(8)} }))},

		{"the intent of uc1 got not_found", chaos.RefusedForLoss, refused(chaos.Refusal{Kind: chaos.IntentRecorded, ID: "uc1", Action: "c1", Code: "not_found", Epoch: 1}),
			promoted("action.recorded T-3 c1"), []mutation{sendOfC1, all(promoted(), promoted("action.recorded T-3 c1"))}},
		{"the reading of T-3 got", chaos.RefusedForLoss, refused(chaos.Refusal{Kind: chaos.TaskRead, ID: "T-3", Code: "not_found", Epoch: 1}),
			all(promoted("action.recorded T-3 c1"), lostTask("T-3")), []mutation{
				promoted("action.recorded T-3 c1"),
				all(promoted("action.recorded T-3 c1"), lostTask("T-3"), func(h *chaos.History) { h.Refusals[0].Code = "internal" }),
			}},
		{"the completion of T-3 got task_unsettled", chaos.RefusedForLoss, refused(chaos.Refusal{Kind: chaos.TaskCompleted, ID: "T-3", Code: "task_unsettled", Epoch: 1}),
			promoted("action.succeeded T-3 c1"), []mutation{promoted("action.succeeded T-1 a1"), promoted("task.completed T-3")}},
		{"the action of c1 got task_completed", chaos.RefusedForLoss, refused(chaos.Refusal{Kind: chaos.ActionRecorded, ID: "c1", Code: "task_completed", Epoch: 1}),
			promoted("action.recorded T-3 c1"), []mutation{sendOfC1}},
	} {
		check := func(loss mutation) (breached bool, excused []chaos.Finding) {
			h := validHistory()
			all(c.fault, loss)(&h)
			v := chaos.Check(h, chaos.Rules...)
			return slices.ContainsFunc(chaos.Rules, func(r chaos.Rule) bool { return has(v.Breaches[r], c.finding) }),
				slices.DeleteFunc(v.Excused, func(f chaos.Finding) bool { return f.Excuse != c.excuse })
		}
		if breached, excused := check(c.loss); breached || !has(excused, c.finding) {
			t.Errorf("%q is not excused as %q", c.finding, c.excuse)
		}
		for i, loss := range append(c.nearly, all()) {
			if breached, _ := check(loss); !breached {
				t.Errorf("%q is no breach under near loss %d", c.finding, i)
			}
		}
	}
}

func TestNoLossExcusesHarmOrStrandedWork(t *testing.T) {
	h := validHistory()
	all(
		promoted("action.recorded T-2 b2", "attempt.started T-2 b2", "intent.recorded T-2 ub2", "attempt.started T-2 ub2",
			"action.recorded T-3 c1", "attempt.started T-3 c1", "task.completed T-3"),
		effect(inventory.KindCancel, "ub2", "b2", "R3", 3), effect(inventory.KindReserve, "c1", "", "R5", 1), task("T-3", model.TaskStateOpen),
	)(&h)
	found := chaos.Check(h, chaos.Rules...).Breaches
	for rule, text := range map[chaos.Rule]string{chaos.Overwritten: "over a later edit", chaos.SecondEffect: "c1 took effect 2 times", chaos.Stranded: "T-3 is open"} {
		if !has(found[rule], text) {
			t.Errorf("want %s: %q, and found %q", rule, text, found)
		}
	}
}

func TestExplanationHasTheTasksAnswersEffectsAndLosses(t *testing.T) {
	h := validHistory()
	h.Feed.Stored = []chaos.Event{{Type: "task.completed", Task: "T-3"}, {Type: "task.compensated", Task: "T-1"}}
	all(promoted("attempt.started T-3 c1"), acked(chaos.Ack{Kind: chaos.ActionRecorded, ID: "c1", Exchange: chaos.Exchange{Task: "T-3", Replica: 2}}))(&h)
	story := chaos.Explain(h, chaos.Finding{About: "c1"}, []chaos.Fault{{Name: "replica killed"}})
	for _, want := range []string{"replica 2 acknowledges action c1", "EFFECT reserve R4", "LOST in promotion 1: attempt.started c1", "task.completed", "replica killed"} {
		if !strings.Contains(story, want) {
			t.Errorf("there is no %q in:\n%s", want, story)
		}
	}
	if strings.Contains(story, "T-1") || strings.Contains(story, "R1") {
		t.Errorf("another task is in:\n%s", story)
	}
}
