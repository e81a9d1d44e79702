package main

import "example.com/guard/test/simulation"

// ofHolds break the rules that say when a held action is sent or dropped.
var ofHolds = []mutation{
	{
		"a held action is released without completion", simulation.Hold, "internal/hold/hold.go",
		"case !t.Completing ||", "case !t.Completing && !($ON && next != nil) ||",
	},
	{
		"held actions are released newest first", simulation.Hold, "internal/hold/hold.go",
		"case next == nil", "$SOUND || $ON",
	},
	{
		"held actions are released all at once", simulation.Hold, "internal/hold/hold.go",
		"!t.ReadyToComplete()", "$SOUND && !($ON && next != nil)",
	},
	{
		"a held action that fails holds nothing back", simulation.Hold, "internal/hold/hold.go",
		`w.Decision != ""`, "$SOUND || $ON",
	},
	{
		"a held action outlives what it depends on", simulation.Hold, "internal/hold/hold.go",
		"case unsent != nil", "$SOUND && !$ON",
	},
	{
		"a task completes without a held action", simulation.Hold, "internal/lifecycle/advance.go",
		"t.Completed && t.Unsent", "$SOUND && !$ON",
	},
	{
		"any action may depend on a held one", simulation.Hold, "internal/evidence/control.go",
		"a.Mode == task.Report", "$SOUND || $ON",
	},
	{
		"an undo waits for a held action", simulation.Hold, "internal/intent/held.go",
		"func drop(tx *task.Tx, reasons drops) {", "$SOUND\nif $ON && tx.Task.Undo == nil { return }",
	},
	{
		"a preview hides what an undo drops", simulation.Hold, "internal/intent/preview.go",
		`selected[a] || p.dropped[a] != ""`, "$SOUND && !$ON",
	},
	{
		"a drop does not look for a lost send", simulation.P4, "internal/delivery/table.go",
		"on(drop).when(sendMayBeLost)", `on(drop).when(choose[condition]($ON, isIntent, sendMayBeLost))`,
	},
}

// ofApprovals break the rules that say who approves, and what an approval covers.
var ofApprovals = []mutation{
	{
		"an approval never expires", simulation.Consent, "internal/delivery/control.go",
		"case !v.Env.Now.Before(c.Approval.ExpiresAt())", "$SOUND && !$ON",
	},
	{
		"an approval covers any version", simulation.Consent, "internal/delivery/control.go",
		"seen.Version.Text != t.answer.Version.Text", "$SOUND && !$ON",
	},
	{
		"an approval trusts a weak version", simulation.Consent, "internal/delivery/control.go",
		"t.changedSince(seen); len(changed) > 0", "$SOUND && !$ON",
	},
	{
		"a redrive needs no new approval", simulation.Consent, "internal/delivery/table.go",
		"on(redrive).when(needsApproval)", `on(redrive).when(choose[condition]($ON, isIntent, needsApproval))`,
	},
	{
		"a condition that fails needs no approval", simulation.Consent, "internal/connector/control.go",
		"holds || err != nil", "$SOUND && !$ON",
	},
	{
		"a denial does not look for a lost send", simulation.P4, "internal/delivery/table.go",
		"on(reject, due).when(sendMayBeLost)", `on(reject, due).when(choose[condition]($ON, isIntent, sendMayBeLost))`,
	},
	{
		"a requester may approve", simulation.Consent, "internal/handoff/approval.go",
		"action.Requester.Subject == v.Env.Actor.Subject", "$SOUND && !$ON",
	},
	{
		"anybody with resolve may approve", simulation.Consent, "internal/handoff/approval.go",
		"!slices.Contains(v.Env.Actor.Groups, string(team))", "$SOUND && !$ON",
	},
	{
		"an approval needs no current ETag", simulation.Consent, "internal/handoff/queue.go",
		"func CheckETag(h *task.Handoff, ifMatch string) error {", "$SOUND\nif $ON && h.Kind == task.KindApproval { return nil }",
	},
}
