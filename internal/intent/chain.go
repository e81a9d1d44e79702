package intent

import (
	"cmp"
	"slices"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/history"
	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

func compensationOf(v task.View, intent *task.Write) *connector.Compensation {
	def, ok := v.Env.Connectors.Action(v.Task.Tenant, intent.Type)
	if !ok {
		return nil
	}
	c, _ := def.Compensation(intent.Intent.Compensation)
	return c
}

// Adjusts reports that the intent runs an owner's own compensation, which changes the record instead of undoing the write.
func Adjusts(v task.View, intent *task.Write) bool {
	if c := compensationOf(v, intent); c != nil && len(intent.Attempts) == 0 {
		return c.OwnerOnly
	}
	return intent.Contract.OwnerOnly
}

// followsHistory reports that other tasks' writes to the record can decide the undo's target, condition or turn.
func followsHistory(v task.View, action, intent *task.Write) bool {
	c := compensationOf(v, intent)
	if _, known := history.ObjectOf(action); !known || c == nil || action.Evidence == nil || len(intent.Attempts) > 0 {
		return false
	}
	if intent.Intent.Reviewed() {
		return c.SendsBefore
	}
	return c.UsesVersion || c.ReadsVersion() || c.ComparesFields() || c.Object.HasParts() || c.Recreates()
}

// planFor returns an undo's target and condition. Nothing here comes from a fresh read or from an agent's intent.
// inBatch tells the other tasks' actions that the same batch may yet ask to undo.
func planFor(v task.View, n *node, intent *task.Write, inBatch func(task.Entry) bool) delivery.Plan {
	action := n.action
	if action.Evidence == nil {
		return delivery.Plan{} // the action was never written
	}
	var others []task.Entry
	if followsHistory(v, action, intent) {
		others = history.Others(v, action, v.Env.Histories[action.Record()])
	}
	if intent.Intent.Reviewed() {
		plan := delivery.Plan{Object: cmp.Or(intent.Object, action.Evidence.Object), Expected: intent.Expected, Basis: task.FromReview}
		plan.Earlier = earlierRecord(v, action, others)
		return withPast(v, plan, action, intent, nil)
	}
	c := chain{View: v, action: action, intent: intent, inBatch: inBatch, Plan: delivery.Plan{
		Object: action.Evidence.Object, Expected: action.Evidence.Version, Basis: task.FromEvidence, BlockedByKeptWrite: n.blockedByKept() != nil,
	}}
	for _, later := range laterWrites(v, n, others) {
		if later.Task != v.Task.ID && c.stopsAt(later) {
			break
		}
		c.follow(later)
	}
	c.Lost = c.recreatedAt.After(c.linkedAt)
	return withPast(v, c.Plan, action, intent, others)
}

// laterWrites returns the writes to the action's record that came after it, oldest first.
func laterWrites(v task.View, n *node, others []task.Entry) (later []task.Entry) {
	if len(others) > 0 {
		all := history.Of(history.Own(v, n.action), others)
		return all[slices.IndexFunc(all, func(e task.Entry) bool { return e.Action == n.action })+1:]
	}
	for m := n.next; m != nil; m = m.next {
		later = append(later, v.Task.EntryOf(m.action))
	}
	return later
}

// earlierRecord returns the record as it would have been before the action without the earlier writes that owners have
// undone since, or nil if there are none. Otherwise undoing an agent's writes oldest first would put its values back.
func earlierRecord(v task.View, action *task.Write, others []task.Entry) wire.Fields {
	all := history.Of(history.Own(v, action), others)
	before := action.Evidence.Earlier()
	earlier := before
	var standing record.Names
	for _, e := range slices.Backward(all[:max(0, slices.IndexFunc(all, func(e task.Entry) bool { return e.Action == action }))]) {
		if e.Action.Evidence == nil || before == nil {
			continue
		}
		switch p := delivery.PictureOf(v, e.Action); {
		case e.Disposition() != task.Undone:
			standing = append(standing, record.Diff(p.Before, p.Left).Fields()...)
		case p.Before != nil && e.Undo().SentAt().After(action.SentAt()):
			p.Fields = slices.DeleteFunc(slices.Clone(p.Fields), standing.Overlaps)
			earlier = p.TakeBack(earlier, delivery.AdoptFields(v, action, p.Before), delivery.AdoptFields(v, action, p.Left))
		}
	}
	if len(record.Diff(before, earlier)) == 0 {
		return nil
	}
	return earlier
}

// withPast adds what a stale read would show, if the undo will judge any read.
func withPast(v task.View, plan delivery.Plan, action, intent *task.Write, others []task.Entry) delivery.Plan {
	c := compensationOf(v, intent)
	if c == nil || !c.Reads() && !c.Lookup.Unmarked() && !c.Restores && !c.SendsBefore && !c.HasEnsure() && !c.ReadBack {
		return plan
	}
	def, _ := v.Env.Connectors.Action(v.Task.Tenant, action.Type)
	if plan.Behind == nil && plan.Standing == nil { // else it reads nothing yet, and a record that many tasks wrote has a long past
		plan.Past = delivery.LensOf(v, action).AdoptPast(history.Past(v, def, slices.Concat(history.Own(v, action), others)))
	}
	if intent.Intent.Recomparisons > 0 {
		past := *cmp.Or(plan.Past, &record.Past{})
		past.Doubtful, past.Until = append(past.Doubtful, plan.Expected.Text), v.Env.Now.Add(def.System.ReadLag)
		for _, refused := range v.Task.Intents(action) {
			past.Doubtful = append(past.Doubtful, refused.Expected.Text)
		}
		past.Doubtful = slices.DeleteFunc(past.Doubtful, func(text string) bool { return text == "" })
		plan.Past, plan.Expected = &past, wire.Version{} // the record has moved on from all of those
	}
	return plan
}

// chain goes from an action's own version through the undos of the later writes to its record. At a gap it stays
// where it is, and that stale version makes the system refuse.
type chain struct {
	task.View
	delivery.Plan
	action, intent *task.Write
	inBatch        func(task.Entry) bool
	// linkedAt is when the undo that left the version was sent, and recreatedAt when one brought the record back.
	linkedAt, recreatedAt time.Time
}

// stopsAt reports that another task's later write must be undone first, or stands in the way.
func (c *chain) stopsAt(later task.Entry) bool {
	undo, action := later.Undo(), later.Action
	undecided := undo != nil && undo.Decision == ""
	switch disposition := later.Disposition(); {
	case undo != nil && undo.State().Live(),
		action.Unsettled() && len(action.Attempts) > 0 && action.Phase != phase.Unresolved,
		undecided && undo.Phase == phase.Incomplete && c.recreates(later),
		undecided && c.intent.Intent.ByBatch && delivery.CanRedrive(undo) && !wasRefused(undo),
		disposition == task.Standing && c.inBatch(later):
		c.Behind = &later
	case action.State() != task.Succeeded, disposition == task.Undone, c.passes(later), undo != nil && undo.State().Written() && c.recreates(later):
		return false
	case action.Action.Mode != task.Execute && !action.Evidence.BeforeVersion.Same(c.Expected):
		return false // a report may have come long after its write, so the system's check decides
	default:
		c.Standing = &later
	}
	return true
}

// passes reports that the undo may go ahead though the later write stands: that wrote none of this action's fields, and
// is tolerated or, as with a comment, did not move the version of a record that the undo only updates.
func (c *chain) passes(later task.Entry) bool {
	tolerance, e := compensationOf(c.View, c.intent).Tolerance, *later.Action.Evidence.Whole()
	unmoved := c.action.Object != "" && !later.Action.Action.VersionsRepeat && e.Version.Same(e.BeforeVersion)
	if e.Footprint == nil || c.recreates(later) || !unmoved && (tolerance == nil || !e.Footprint.Known()) {
		return false
	}
	own := delivery.PictureOf(c.View, c.action)
	return !slices.ContainsFunc(e.Footprint.Fields, func(field string) bool { return own.Owns(field) || !unmoved && !tolerance.Covers(field) })
}

// recreates reports that the later write deleted the record, so that its undo makes it anew.
func (c *chain) recreates(later task.Entry) bool {
	if undo := later.Undo(); undo != nil {
		compensation := compensationOf(c.View, undo)
		return compensation != nil && compensation.Recreates() || undo.Intent.NewObject != ""
	}
	def, ok := c.Env.Connectors.Action(c.Task.Tenant, later.Action.Type)
	return ok && def.Removes
}

// follow takes the version that a later write's undo left, if that brought the record back as it was at this one.
func (c *chain) follow(later task.Entry) {
	undo := later.Undo()
	if undo == nil || !undo.State().Written() {
		return
	}
	recreated, result := c.recreates(later), c.adopt(undo.Intent.Result)
	if recreated && undo.SentAt().After(c.recreatedAt) {
		c.Object, c.recreatedAt = cmp.Or(undo.Intent.NewObject, undo.Object), undo.SentAt()
	}
	whole := undo.State() == task.Succeeded
	if recreated && !whole { // an owner has accepted what is missing, unless it is this action's own
		own := delivery.PictureOf(c.View, c.action)
		whole = undo.KeptByOwner() && !slices.ContainsFunc(undo.Intent.Unrestored, func(field string) bool { return field != "id" && own.Owns(field) })
	}
	exact := undo.Intent.Basis == task.FromEvidence || undo.Intent.Basis == task.FromChain
	if !whole || undo.Intent.VersionAfterUndo.IsZero() || undo.SentAt().Before(c.linkedAt) ||
		!continuesChain(later.Action, c.Expected, undo.Contract.Restores || recreated, !exact) || !c.sameFields(later.Action) {
		if f := later.Action.Evidence.Whole().Footprint; f != nil && len(f.Markers) > 0 && whole { // a comparison must not take them for an edit
			baseline := *cmp.Or(c.Baseline, &task.Snapshot{})
			baseline.Fields = record.Join(baseline.Fields, record.Only(result.Fields, f.Markers.Covers))
			c.Baseline = &baseline
		}
		return
	}
	c.Expected, c.Basis, c.linkedAt = undo.Intent.VersionAfterUndo, task.FromChain, undo.SentAt()
	earlier, fields := c.adopt(undo.Intent.Baseline), result.Fields
	if later.Action.Action.VersionsRepeat && !recreated {
		// What that undo could not compare may hold an edit which the version missed.
		p := delivery.PictureOf(c.View, later.Action)
		compared := func(key string) bool { return p.Whole || p.Shown[key] != nil || p.Markers.Overlaps(key) }
		fields = record.Join(record.Only(earlier.Fields, func(key string) bool { return !compared(key) && !p.Owns(key) }), record.Only(fields, compared))
	}
	parts := result.Parts
	if parts != nil && !c.sameParts(later.Action) {
		parts = nil // they have come back with an edit that was made before the delete
	}
	if c.Baseline = nil; fields != nil || parts != nil || earlier.Parts != nil {
		c.Baseline = &task.Snapshot{Fields: fields, Parts: record.Join(earlier.Parts, parts)}
	}
}

// adopt returns a later write's record, which may be nil, in the form of the chain's own action.
func (c *chain) adopt(later *task.Snapshot) task.Snapshot {
	return delivery.Adopt(c.View, c.action, *cmp.Or(later, &task.Snapshot{}))
}

// sameParts reports that a later delete found the record's parts as the chain has them.
func (c *chain) sameParts(later *task.Write) bool {
	expected := record.Join(c.action.Evidence.Whole().Parts, cmp.Or(c.Baseline, &task.Snapshot{}).Parts)
	return len(record.ChangedParts(expected, c.adopt(&task.Snapshot{Parts: later.Evidence.Whole().Parts}).Parts, delivery.PictureOf(c.View, c.action).Stamped, nil)) == 0
}

// sameFields reports that the later write found the record as the chain has it, where one version can stand for two states.
func (c *chain) sameFields(later *task.Write) bool {
	return !c.action.Action.VersionsRepeat && !later.Action.VersionsRepeat ||
		len(delivery.PictureOf(c.View, c.action).WithBaseline(c.Baseline).SureChanges(delivery.AdoptFields(c.View, c.action, later.Evidence.Earlier()))) == 0
}

// continuesChain reports that undoing a later write brings back the record as it was at the version: the guard saw
// that write replace the version, its compensation restores, and neither a review nor `tolerate` let it pass over an edit.
func continuesChain(later *task.Write, version wire.Version, restores, passedOver bool) bool {
	e := later.Evidence
	return e != nil && e.BeforeSource == task.Observed && e.BeforeVersion.Names(version.Text) && restores && !passedOver
}
