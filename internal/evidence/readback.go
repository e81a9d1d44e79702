package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// A read after a write may show somebody's edit. It becomes evidence only as far as the write accounts for it.

// needsReadBack reports that the answer lacks a version, fields or parts that the action's undo will need.
func needsReadBack(v task.View, action *task.Write, answer wire.Observation) bool {
	def, ok := v.Env.Connectors.Action(v.Task.Tenant, action.Type)
	if !ok || !def.ReadBack && !def.System.ComparesRecords || !def.Object.Readable() || def.Removes || action.Action.Mode != task.Execute || !delivery.CanReadBack(action) {
		return false
	}
	lacksVersion := def.ReadBack && answer.Version.IsZero()
	if action.Object != "" {
		return action.Action.Read != nil && cmp.Or(answer.Object, action.Object) == action.Object &&
			(lacksVersion && action.Contract.Conditional || len(writtenParts(def, action)) > 0)
	}
	// A create has nothing to compare the read with, so the read must come at once.
	prompt := action.Phase == phase.Sending || action.Phase == phase.Accepted
	return prompt && answer.Object != "" && (lacksVersion || def.Object.HasParts() || def.VersionsRepeat || def.Tolerates() && !observed(v, action, answer).Footprint.Whole)
}

// writtenParts returns the parts that an update's scope or input names.
func writtenParts(def *connector.Action, action *task.Write) []*connector.Part {
	return slices.DeleteFunc(slices.Clone(def.Object.Parts), func(p *connector.Part) bool {
		return !slices.Contains(def.Scope, p.Name) && !record.Mentions(action.Values().Input, p.Name)
	})
}

// ReadBack handles the read that followed an action's `applied` answer.
func ReadBack(tx *task.Tx, action *task.Write, read wire.Observation) {
	held := action.Answer
	answer := wire.Observation{
		Outcome: wire.Applied, Object: held.Object, Version: held.Version, NoVersion: held.NoVersion, Fields: held.Fields, Current: held.Current, Receipt: action.Values().Receipt,
	}
	e := observed(tx.View, action, answer)
	def, defined := tx.Env.Connectors.Action(tx.Task.Tenant, action.Type)
	if !defined {
		read = delivery.LostRead
	}
	p := delivery.Picture{Footprint: *e.Footprint, Before: e.Earlier(), Shown: e.Shown()}
	if p.Left = p.Footprint.Left(p.Before, p.Shown); defined {
		p.Stamped = def.Stamps(action.Values().Input)
	}
	found := read.Outcome == wire.Applied
	stale := found && (showsEarlier(def, p, e, read) || def.Object.HasUniqueVersions() && action.Past.Has(read.Version))
	tx.Log(action, task.Event{Type: task.EventRead, Outcome: string(read.Outcome), Reason: read.Reason})
	switch {
	case (stale || !found) && delivery.ReadBackAgain(tx, action, read):
		return
	case found:
		e = withParts(tx.View, def, action, withReadBack(tx.View, def, action, p, e, read), read)
	case e.Version.IsZero():
		e.NoVersion = "The record could not be read back. " + read.Reason
	}
	storeObserved(tx, action, e)
	delivery.Applied(tx, action, answer, "")
}

// showsEarlier reports that the read may be from before an update: it has the version that was replaced or a lower
// count, or lacks a value that was asked for.
func showsEarlier(def *connector.Action, p delivery.Picture, e task.Evidence, read wire.Observation) bool {
	unique := def.Object.HasUniqueVersions()
	if p.Before == nil || unique && e.Version.Same(read.Version) {
		return false
	}
	if unique && e.Version.IsZero() && record.Follows(read.Version.Text, e.BeforeVersion.Text) {
		return false // it is from after the write, so a later read that matched would show somebody else's
	}
	replaced := read.Version.Same(e.BeforeVersion) && (unique || !e.Version.IsZero() && !e.Version.Same(e.BeforeVersion))
	changesNothing := len(p.Changes(p.Before)) == 0
	older := unique && record.Follows(e.BeforeVersion.Text, read.Version.Text)
	return replaced || older || slices.ContainsFunc(unexplained(p, read), func(c record.Change) bool { return p.Owns(c.Field) || changesNothing })
}

// unexplained returns how the read differs from the earlier record plus the write.
func unexplained(p delivery.Picture, read wire.Observation) record.Changes {
	changes := p.Changes(read.Fields)
	if p.Before == nil {
		return changes.Where(func(c record.Change) bool {
			return c.Was != nil && (c.Is != nil || p.Shown[c.Key()] != nil && p.Owns(c.Field))
		})
	}
	// What was asked for and never was a field may be a parameter, if the rest of the write shows.
	parameter := func(c record.Change) bool { return c.Is == nil && p.Before[c.Key()] == nil }
	if len(record.Diff(p.Before, read.Fields).Without(p.Stamped).Without(p.Markers)) == 0 && len(p.Changes(p.Before)) > 0 {
		return changes
	}
	return changes.Where(func(c record.Change) bool { return !parameter(c) })
}

// withReadBack takes the read's fields, and its version if the answer had none, where the record is exactly the
// earlier one plus the write.
func withReadBack(v task.View, def *connector.Action, action *task.Write, p delivery.Picture, e task.Evidence, read wire.Observation) task.Evidence {
	changes := unexplained(p, read)
	switch {
	case e.Version.Same(read.Version) && (def.Object.HasUniqueVersions() || p.Before == nil && len(changes) == 0):
	case !e.Version.IsZero() || !def.ReadBack:
		return e
	case len(changes) > 0:
		e.NoVersion = fmt.Sprintf("The read after the write differs from what was written in: %s.", strings.Join(changes.Fields(), ", ")) + delivery.StampHint(changes, v.Env.Now)
		return withIgnored(p, e, changes)
	case read.Version.IsZero():
		e.NoVersion = read.NoVersion
		return e
	case p.Before != nil && record.Holds(record.Only(read.Fields, func(key string) bool { return !p.Stamped.Covers(key) }), wire.Redacted):
		e.NoVersion = "The record has redacted fields, so the read after the write cannot show that nobody else changed it."
		return e
	default:
		e.Version, e.NoVersion, e.Source = read.Version, "", task.ReadBack
	}
	e.Written, e.OutOfScope = read.Fields, nil
	e = described(v, action, e)
	footprint := *e.Footprint
	footprint.FromRead, footprint.Whole, footprint.Asked, e.Footprint = true, true, nil, &footprint
	return e
}

// withIgnored notes the fields that the system, and not a person, seems to have stored otherwise than asked.
func withIgnored(p delivery.Picture, e task.Evidence, changes record.Changes) task.Evidence {
	ignored := changes.Where(func(c record.Change) bool {
		return p.Asked[c.Key()] != nil && c.Is != nil && (p.Before != nil && c.StillAs(p.Before) || record.Mangled(c.Was, c.Is))
	})
	if len(ignored) > 0 {
		footprint := *e.Footprint
		footprint.Differs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(footprint.Differs, ignored.Fields()))))
		e.Footprint = &footprint
	}
	return e
}

// withParts takes the parts that the write accounts for. The undo then finds any other changed, or unknown.
func withParts(v task.View, def *connector.Action, action *task.Write, e task.Evidence, read wire.Observation) task.Evidence {
	if !def.Object.HasParts() {
		return e
	}
	body := def.Body(delivery.StoredVars(v, action, e.Earlier())).Body
	if action.Object == "" {
		e.Parts = record.Only(read.Parts, func(name string) bool { return record.CreatedAsAsked(read.Parts[name], body) })
		return e
	}
	for _, part := range writtenParts(def, action) {
		was, is := wire.Fields{part.Name: e.Parts[part.Name]}, wire.Fields{part.Name: read.Parts[part.Name]}
		changed := len(record.ChangedParts(was, is, def.Object.Stamps(), nil)) > 0
		if changed && was[part.Name] != nil && record.UpdatedAsAsked(was[part.Name], is[part.Name], def.Object.Stamps(), body, action.Values().Input) {
			e.Parts, e.PartsBefore = record.Join(e.Parts, is), record.Join(e.PartsBefore, was)
		}
	}
	return e
}
