package main

import (
	"slices"

	"example.com/guard/test/simulation"
)

// mutation replaces sound, which the file must have exactly once, with patch. In a patch, $SOUND is the text that it
// replaces and $ON is true while this mutation is switched on. choose($ON, a, b) is a if it is on, and else b.
type mutation struct {
	name         string
	breaks       simulation.Promise
	file         string
	sound, patch string
}

// never is a patch for the first line of a condition in the state machine's table.
const never = "$SOUND\nif $ON { return \"\", false }"

// condition returns the first line of a condition in the state machine's table.
func condition(name string) string { return "func " + name + "(t *transition) (string, bool) {" }

var mutations = slices.Concat(ofDelivery, ofResults, ofComparisons, ofHistory, ofHolds, ofApprovals)

// ofDelivery break the rules of requests, permissions and handoffs.
var ofDelivery = []mutation{
	{
		"the version pin follows a fresh read", simulation.P2, "internal/delivery/triggers.go",
		"tx.NoteRead(w, answer)\n", "$SOUND if $ON && answer.Outcome == wire.Applied { w.Expected = answer.Version }\n",
	},
	{
		// The table has no row for a stale answer, so the fault shows as a refused transition.
		"the fencing token is not checked", simulation.Panic, "internal/lifecycle/observe.go",
		"w.FencingToken != call.FencingToken", "$SOUND && !$ON",
	},
	{
		"a resend needs no dedupe window", simulation.P3, "internal/delivery/safety.go",
		"t.op.DedupeWindow == 0", "$SOUND && !$ON",
	},
	{
		"a resend goes by the current window", simulation.P3, "internal/connector/contract.go",
		"min(contract.DedupeWindow, o.DedupeWindow)", "choose($ON, o.DedupeWindow, $SOUND)",
	},
	{
		"an undo is checked only at release", simulation.P2, "internal/delivery/conditions.go",
		"if t.write.Intent == nil", "$SOUND || $ON && !t.write.Waiting()",
	},
	{
		"a rollback forgets an intent's fields", simulation.P6, "internal/task/rollback.go",
		"copyOf(w.Intent)", "choose($ON, w.Intent, $SOUND)",
	},
	{
		"permission is not checked again", simulation.P5, "internal/delivery/conditions.go",
		condition("forbidden"), "$SOUND\nif $ON && t.trigger == due { return \"\", false }\n",
	},
	{
		"an agent's report counts as proof", simulation.P1, "internal/delivery/safety.go",
		"checkEvidence(d.action, c, *e.Whole()); unsafe", "$SOUND && !$ON",
	},
	{
		"a lost lease counts as not sent", simulation.P4, "internal/delivery/triggers.go",
		`silence("The send did not finish within its lease.")`, "choose($ON, wire.Observation{Outcome: wire.Rejected}, $SOUND)",
	},
	{
		"a changed handoff is not stored", simulation.P6, "internal/handoff/open.go",
		"tx.UpdateHandoff(group, func(h *task.Handoff) { h.Revision = tx.Env.Next(h.Revision) })", "if $ON { group.Revision++ } else { $SOUND }",
	},
	{
		"an unknown write gets no handoff", simulation.P7, "internal/handoff/open.go",
		"case w.Phase == phase.Unresolved", "$SOUND && !$ON",
	},
	{
		"a kept write counts as undone", simulation.P8, "internal/lifecycle/advance.go",
		"if c.Kept > 0", "$SOUND && !$ON",
	},
	{
		"an accepted job counts as unknown", simulation.Calm, "internal/delivery/job.go",
		condition("jobRunning"), never,
	},
}
