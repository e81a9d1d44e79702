package delivery

import (
	"slices"
	"strconv"

	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Describe works out what an action did, from all that is known of its record before and after it.
func Describe(v task.View, action *task.Write, before, after wire.Fields) record.Footprint {
	scope, _ := ScopeOf(v, action)
	a := record.Action{Scope: scope, Input: action.Values().Input, Before: before, After: after, Parts: func(string) bool { return false }}
	if def, ok := v.Env.Connectors.Action(v.Task.Tenant, action.Type); ok {
		a.Parts = def.Object.IsPart
		a.Stamped, a.Deletes, a.Request = def.Stamps(action.Values().Input), def.Deletes, def.Body(StoredVars(v, action, before))
	}
	return a.Footprint()
}

// StoredVars returns an action's values with its input redacted, so that what is made from them may be stored.
func StoredVars(v task.View, action *task.Write, before wire.Fields) wire.Vars {
	vars := Vars(v, action)
	vars.Input, vars.Current = action.Values().Input, before
	return vars
}

// Picture is a succeeded action's record, before and after it.
type Picture struct {
	record.Footprint
	// Before is nil for a create. Shown is the part of Left that the system itself gave.
	Before, Left, Shown wire.Fields
	Stamped             record.Names
	// hearsay is set when Before is a caller's, and may leave out fields that the record had.
	hearsay bool
}

// PictureOf returns the picture of an action that has evidence.
func PictureOf(v task.View, action *task.Write) Picture {
	if action.Erased() {
		return Picture{}
	}
	e := action.Evidence
	p := Picture{Before: e.Earlier(), Shown: e.Shown(), hearsay: e.BeforeSource == task.Reported || e.BeforeSource == task.FromOwner}
	if def, ok := v.Env.Connectors.Action(v.Task.Tenant, action.Type); ok {
		p.Stamped = def.Stamps(action.Values().Input)
	}
	if e.Whole().Footprint != nil {
		p.Footprint = *e.Whole().Footprint
	} else {
		p.Footprint = Describe(v, action, p.Before, p.Shown)
	}
	if p.hearsay {
		p.Unseen, p.Fields = nil, slices.DeleteFunc(slices.Clone(p.Fields), func(field string) bool {
			return p.Before[field] == nil && !record.Mentions(action.Values().Input, field)
		})
	}
	p.Left, p.Shown = p.Footprint.Left(p.Before, p.Shown), p.Footprint.Shown(p.Before, p.Shown)
	return p
}

// goal returns the record as the undo must leave it.
func (p Picture) goal(i *task.Intent) wire.Fields {
	goal := p.Before
	if i.Seen != nil {
		goal = p.Goal(p.Before, p.Left, i.Seen.Fields)
	}
	if i.Earlier != nil {
		return record.Join(record.Only(goal, func(key string) bool { return !p.Fields.Overlaps(key) }), record.Only(p.Goal(i.Earlier, p.Left, seenBy(i)), p.Fields.Overlaps))
	}
	return goal
}

func seenBy(i *task.Intent) wire.Fields {
	if i.Seen == nil {
		return nil
	}
	return i.Seen.Fields
}

// unseen returns the fields that the action was asked to add, and that a read since has not shown.
func (p Picture) unseen(i *task.Intent) record.Names {
	return slices.DeleteFunc(p.Added(p.Before, p.Left), func(key string) bool {
		switch {
		case p.Whole && p.Shown[key] == nil:
			return false
		case p.FromRead || i.Seen == nil || i.Reviewed():
			return true
		}
		return i.Seen.Fields[key] != nil
	})
}

// restore returns the value of `restore`. It leaves out what is not known, unless the action overwrote that.
func (p Picture) restore(goal wire.Fields, i *task.Intent) wire.Fields {
	unseen := p.unseen(i)
	return record.Only(p.Restore(goal, p.Left, p.Stamped), func(key string) bool {
		redacted := string(goal[key]) == strconv.Quote(wire.Redacted) && !p.Hidden.Covers(key)
		return !redacted && !unseen.Covers(key) && (!p.hearsay || goal[key] != nil)
	})
}

// WithBaseline returns the picture once a later write has been undone, which left the record as baseline shows it. Stamps
// have moved since, but the action's own fields must be as they were.
func (p Picture) WithBaseline(baseline *task.Snapshot) Picture {
	if baseline != nil {
		moved := record.Only(baseline.Fields, func(key string) bool { return !p.Owns(key) })
		p.Left, p.Shown = record.Join(p.Left, moved), record.Join(p.Shown, moved)
	}
	return p
}

// Changes returns how a record differs from what the action left, stamps apart.
func (p Picture) Changes(current wire.Fields) record.Changes {
	return p.Since(p.Left, current, p.Stamped)
}

// SureChanges leaves out the differences that may only be those between a write's answer and a read.
func (p Picture) SureChanges(current wire.Fields) record.Changes {
	return p.Changes(current).Where(func(c record.Change) bool {
		key := c.Key()
		if p.FromRead || p.Before != nil && !p.hearsay && p.Left[key] == nil && !p.Owns(c.Field) { // an update's Before is a read
			return true
		}
		if p.Whole && p.Before != nil || p.Shown[key] != nil && current[key] != nil {
			return c.Is != nil || p.Before[key] != nil || p.Owns(c.Field)
		}
		return p.Fields.Overlaps(c.Field) && (p.Shown[key] != nil || p.Asked[key] != nil && current[key] != nil)
	})
}
