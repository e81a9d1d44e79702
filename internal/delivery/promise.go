package delivery

import (
	"fmt"
	"slices"
	"time"

	"example.com/guard/internal/record"
	"example.com/guard/internal/wire"
)

// promise is what an undo has undertaken.
type promise struct {
	Picture
	*transition
	goal wire.Fields
	// restores is set when the action's fields must be at the goal, and recreates when the record must be there again.
	restores, recreates, ensures bool
	asked                        wire.Fields
	markers                      record.Names
}

// promise leaves out the picture where there is nothing to compare it with.
func (t *transition) promise() promise {
	c := t.compensation
	compares := t.write.Contract.Restores || c != nil && (t.action.Deletes || c.Restores || c.HasEnsure() || c.SendsBefore || c.Patches() || c.ReadBack)
	if !compares || t.Task.ActionOf(t.write).Evidence == nil {
		return promise{transition: t}
	}
	return t.fullPromise()
}

func (t *transition) fullPromise() promise {
	c, action := t.compensation, t.Task.ActionOf(t.write)
	p := promise{transition: t, restores: t.write.Contract.Restores}
	if c != nil {
		p.recreates, p.ensures = c.Recreates(), c.HasEnsure()
		p.restores = p.restores || t.action.Deletes
	}
	p.Picture = PictureOf(t.View, action)
	p.goal = p.Picture.goal(t.write.Intent)
	if c != nil {
		vars := Vars(t.View, t.write)
		vars.Input, vars.Current = t.write.Values().Input, p.Left
		p.asked, p.markers = c.Body(vars).Asked(func(key string) int {
			return record.Weight(p.Left[key] != nil || p.goal[key] != nil, p.Fields.Overlaps(key))
		})
	}
	if !p.restores && c.SendsBefore {
		p.Unseen, p.Fields = nil, p.impliedFields()
		p.restores = len(p.Fields) > 0
	}
	p.restores = p.restores && p.Before != nil
	return p
}

// impliedFields returns what an undo promises by sending earlier values without saying `restores`: those, and whatever
// else the action changed and the undo does not set otherwise.
func (p promise) impliedFields() record.Names {
	sendsBack := func(key string) bool { return p.asked[key] != nil && record.Agrees(p.goal[key], p.asked[key]) }
	keys, changed := p.Keys(p.goal, p.Left), record.Diff(p.goal, p.Left).Fields()
	all := !p.compensation.OwnerOnly && (slices.ContainsFunc(keys, sendsBack) || p.compensation.Patches())
	return slices.DeleteFunc(keys, func(key string) bool {
		return !sendsBack(key) && (!all || p.asked[key] != nil || !changed.Overlaps(key))
	})
}

func (p promise) checks() bool {
	return p.restores || p.recreates || p.ensures || p.write.Contract.Restores
}

// replaces reports that a restoring undo, or its action, may have dropped fields which were not the action's.
func (p promise) replaces() bool {
	return p.restores && !p.recreates && p.compensation != nil && (p.compensation.Replaces() || p.action.Replaces())
}

// partsGoal returns the parts that the undo must bring back.
func (p promise) partsGoal() wire.Fields {
	switch e := p.Task.ActionOf(p.write).Evidence; {
	case p.recreates:
		return e.Whole().Parts
	case p.write.Contract.Restores:
		return e.Whole().PartsBefore
	}
	return nil
}

// unrestored returns the promised fields that are not at their goal.
func (p promise) unrestored(current wire.Fields) (changes record.Changes) {
	if p.restores {
		changes = p.Unrestored(p.goal, current, p.Stamped).Where(func(c record.Change) bool { return !p.excused(c) })
	}
	if p.replaces() {
		changes = append(changes, record.Lost(p.goal, current).Without(changes.Fields()).Without(p.Stamped)...)
	}
	if p.recreates {
		// A connector without `deletes` predates `stamped`, so a time that is now the present counts as a stamp.
		rest := record.Diff(p.goal, current).Without(changes.Fields()).Without(p.Stamped).Where(func(c record.Change) bool {
			return c.Was != nil && !record.IsTimeBetween(c.Is, p.write.SentAt(), p.Env.Now)
		})
		changes = append(changes, rest...)
	}
	return changes.Without(p.markers)
}

// excused reports a field in the scope that the undo did not send and need not have: an edit that its owner saw, to what
// the action did not change, or a stamp that the connector does not declare.
func (p promise) excused(c record.Change) bool {
	seen := seenBy(p.write.Intent)
	unchanged := p.ShowsEffect() && !p.Unseen.Covers(c.Field) && record.Agrees(c.In(p.Before), c.In(p.Left))
	return p.asked[c.Key()] == nil && (unchanged && seen != nil && c.StillAs(seen) || p.isStamp(c))
}

// isStamp reports a time or a counter that the system has moved by itself, beside what the action was for.
func (p promise) isStamp(c record.Change) bool {
	action, left := p.Task.ActionOf(p.write), c.In(p.Left)
	present := record.IsTimeBetween(c.Was, time.Time{}, action.SettledAt) && record.IsTimeBetween(c.Is, action.SentAt(), p.Env.Now)
	if !present && !record.Ticks(c.Was, left, c.Is) || record.Mentions(action.Values().Input, c.Key()) || record.MentionsValue(action.Values().Input, left) {
		return false
	}
	if p.action != nil {
		sent, _ := p.action.Body(StoredVars(p.View, action, p.Before)).Asked(func(key string) int { return record.Weight(p.Left[key] != nil, true) })
		if sent[c.Key()] != nil && !record.Agrees(sent[c.Key()], p.Before[c.Key()]) {
			return false
		}
	}
	return len(p.Fields) > 1
}

// ensured evaluates `ensure`, and says why it does not hold.
func (p promise) ensured(current wire.Fields) (failure string, err error) {
	if !p.ensures {
		return "", nil
	}
	vars := Vars(p.View, p.write)
	vars.Current = current
	switch holds, err := p.compensation.Ensure(vars); {
	case err != nil:
		return fmt.Sprintf("The connector's `ensure` could not be checked: %v.", err), err
	case !holds:
		return "The result does not meet the connector's `ensure`.", nil
	}
	return "", nil
}

// sets returns the changes that a PATCH or PUT asks for, to fields that the record is known to have.
func (p promise) sets() record.Changes {
	if p.compensation == nil || !p.compensation.Patches() {
		return nil
	}
	known := record.Only(p.asked, func(key string) bool { return p.Left[key] != nil && !p.Stamped.Covers(key) })
	return record.Diff(p.Left, known).Where(func(c record.Change) bool { return c.Is != nil && !record.Agrees(c.Is, c.Was) })
}

// ignored returns the fields of a PATCH or PUT, if the record shows that the system stored none of them.
func (p promise) ignored(current wire.Fields) record.Names {
	sets := p.sets().Where(func(c record.Change) bool { return c.In(current) != nil })
	tookEffect := slices.ContainsFunc(sets, func(c record.Change) bool { return !record.Agrees(c.Was, c.In(current)) })
	if len(sets) == 0 || tookEffect || slices.ContainsFunc(p.SureChanges(current), func(c record.Change) bool { return p.Owns(c.Field) && c.Is != nil }) {
		return nil
	}
	return sets.Fields()
}
