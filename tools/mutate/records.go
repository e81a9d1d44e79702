package main

import "example.com/guard/test/simulation"

// ofResults break the rules that say what an undo must bring back, and whether it did.
var ofResults = []mutation{
	{
		"an action owns only its scope", simulation.P9, "internal/record/footprint.go",
		"if named &&", "$SOUND !$ON &&",
	},
	{
		"a value that was not stored goes unmentioned", simulation.P9, "internal/record/footprint.go",
		"func NotStored(asked, stored wire.Fields) Names {", "$SOUND\nif $ON { return nil }",
	},
	{
		"a damaged value is written back", simulation.P1, "internal/connector/writeback.go",
		"func readDamaged(vars wire.Vars) bool {", "$SOUND\nif $ON { return false }",
	},
	{
		"an undo's result is not compared", simulation.P9, "internal/delivery/promise.go",
		"p.Unrestored(p.goal, current, p.Stamped)", "choose($ON, nil, $SOUND)",
	},
	{
		"no read follows an answer without the record", simulation.P9, "internal/delivery/check.go",
		condition("needsCheck"), never + "\n",
	},
	{
		"ensure is not checked", simulation.P9, "internal/delivery/promise.go",
		"case !holds", "$SOUND && !$ON",
	},
	{
		"a confirmed refund is not checked again", simulation.P9, "internal/delivery/recheck.go",
		condition("rechecks"), never,
	},
	{
		"a new id counts as restored", simulation.P9, "internal/delivery/verdict.go",
		"failure string) verdict {",
		`$SOUND
		if $ON { v.newObject, unrestored = "", slices.DeleteFunc(unrestored, func(field string) bool { return field == "id" }) }`,
	},
	{
		"an incomplete undo counts as undone", simulation.P8, "internal/task/disposition.go",
		"intent != nil && intent.State() == Succeeded", "$SOUND || $ON && intent != nil && intent.State() == Incomplete",
	},
	{
		"a stale lookup confirms an undo", simulation.P9, "internal/delivery/stale.go",
		"!lookup.Unmarked()", "$SOUND || $ON",
	},
}

// ofComparisons break the rules that keep an undo from somebody's edit where a version alone does not.
var ofComparisons = []mutation{
	{
		"a read-back takes any version", simulation.P2, "internal/evidence/readback.go",
		"case len(changes) > 0", "$SOUND && !$ON",
	},
	{
		"a coarse version is trusted alone", simulation.P2, "internal/connector/compensation.go",
		"c.Guarantee == GuaranteeContent || c.Guarantee == GuaranteeCoarse", "$SOUND && !$ON",
	},
	{
		"tolerate passes over every field", simulation.P2, "internal/connector/tolerance.go",
		"t.Others || t.Fields.Covers(field)", "$SOUND || $ON",
	},
	{
		"tolerate passes over the action's own fields", simulation.P2, "internal/delivery/compare.go",
		"p.Owns(change.Field) ||", "!$ON && $SOUND",
	},
	{
		"a record that moves is not compared again", simulation.Calm, "internal/intent/recompare.go",
		"i.Recomparisons >= maxRecomparisons", "$SOUND || $ON",
	},
	{
		"parts are not compared", simulation.P2, "internal/delivery/parts.go",
		condition("partsChanged"), never,
	},
	{
		"a record that is back is created again", simulation.P2, "internal/delivery/compare.go",
		condition("stillThere"), never,
	},
	{
		"an edit after an owner's review is overwritten", simulation.P2, "internal/delivery/compare.go",
		condition("changedSinceReview"), never,
	},
	{
		"an owner may name another action's record", simulation.P1, "internal/evidence/confirm.go",
		"checkAgainstHistory(tx.View, action, e, found.History); err != nil", "$SOUND && !$ON",
	},
}

// ofHistory break the rules that order the guard's own writes to a record.
var ofHistory = []mutation{
	{
		"a stale read serves as before", simulation.P1, "internal/delivery/stale.go",
		"age != record.Fresh {", "age != record.Fresh && !($ON && w.Action != nil) {",
	},
	{
		"a stale read causes an undo's conflict", simulation.Calm, "internal/delivery/stale.go",
		"t.age, t.staleUntil = t.ageOfRead()", "if !$ON || w.Action != nil { $SOUND }",
	},
	{
		"a chain ends at its own task", simulation.Calm, "internal/intent/chain.go",
		"if len(others) > 0", "$SOUND && !$ON",
	},
	{
		"an undo does not wait for another task's", simulation.Calm, "internal/delivery/queue.go",
		condition("behindAnotherTask"), never,
	},
	{
		"an undo does not wait for its batch", simulation.Calm, "internal/intent/chain.go",
		"c.inBatch(later)", "$SOUND && !$ON",
	},
	{
		"one task's updates do not queue", simulation.Calm, "internal/delivery/queue.go",
		condition("recordBusy"), never,
	},
	{
		"a tolerated change continues a chain", simulation.P2, "internal/intent/chain.go",
		"undo.Intent.Basis == task.FromChain", "$SOUND || $ON && undo.Intent.Basis == task.Compared",
	},
	{
		"an incomplete undo continues a chain", simulation.P2, "internal/intent/chain.go",
		"whole := undo.State() == task.Succeeded", "$SOUND || $ON",
	},
	{
		"earlier undos go to the old id", simulation.Order, "internal/intent/chain.go",
		"cmp.Or(undo.Intent.NewObject, undo.Object)", "choose($ON, undo.Object, $SOUND)",
	},
}
