package main

import "example.com/guard/test/simulation"

// mutation replaces sound, which the file must have exactly once, with broken.
type mutation struct {
	name          string
	breaks        simulation.Promise
	file          string
	sound, broken string
}

var mutations = []mutation{
	{
		"the version pin follows a fresh read", simulation.P2, "internal/delivery/triggers.go",
		"tx.NoteRead(w, answer)\n", "tx.NoteRead(w, answer)\nif answer.Outcome == wire.Applied { w.Expected = answer.Version }\n",
	},
	{
		// The table has no row for a stale answer, so the fault shows as a refused transition.
		"the fencing token is not checked", simulation.Panic, "internal/lifecycle/observe.go",
		"case w.FencingToken != call.FencingToken:", "case false:",
	},
	{
		"a resend needs no dedupe window", simulation.P3, "internal/delivery/safety.go",
		"case t.op.DedupeWindow == 0:", "case false:",
	},
	{
		"a resend goes by the current window", simulation.P3, "internal/connector/contract.go",
		"min(contract.DedupeWindow, o.DedupeWindow)", "o.DedupeWindow",
	},
	{
		"an undo is checked only at release", simulation.P2, "internal/delivery/conditions.go",
		"if t.write.Intent == nil {", "if t.write.Intent == nil || !t.write.Waiting() {",
	},
	{
		"a rollback forgets an intent's fields", simulation.P6, "internal/task/rollback.go",
		"copyOf(w.Intent)", "w.Intent",
	},
	{
		"permission is not checked again", simulation.P5, "internal/delivery/table.go",
		"from(phase.Scheduled).on(due).when(forbidden).to(phase.Denied),", "",
	},
	{
		"an agent's report counts as proof", simulation.P1, "internal/delivery/safety.go",
		"checkEvidence(d.action, c, e); unsafe", "checkEvidence(d.action, c, e); false",
	},
	{
		"a lost lease counts as not sent", simulation.P4, "internal/delivery/triggers.go",
		`silence("The send did not finish within its lease.")`, "wire.Observation{Outcome: wire.Rejected}",
	},
	{
		"a changed handoff is not stored", simulation.P6, "internal/handoff/open.go",
		"tx.UpdateHandoff(group, func(h *task.Handoff) { h.Revision++ })", "group.Revision++",
	},
	{
		"an unknown write gets no handoff", simulation.P7, "internal/handoff/open.go",
		"case w.Phase == phase.Unresolved:", "case w.Phase == phase.New:",
	},
	{
		"a kept write counts as undone", simulation.P8, "internal/lifecycle/advance.go",
		"if c.Kept > 0 {", "if false {",
	},
}
