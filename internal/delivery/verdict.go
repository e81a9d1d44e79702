package delivery

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// An undo that the system has applied is judged by its record (P9): by the answer if that shows enough, else by a read.

// verdict is what the record shows of an applied undo.
type verdict struct {
	// open is set while a read, or another one, could tell more. The rest is then what stands if none can be had.
	open bool
	// failure says why the record is not as promised.
	failure    string
	unrestored record.Names
	// verified is nil if nothing was promised. doubt says why it is false.
	verified *bool
	doubt    string

	version   wire.Version
	newObject wire.ObjectID
	result    *task.Snapshot
}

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
		p.recreates, p.ensures = t.action.Deletes || t.action.Removes && (c.Restores || c.SendsBefore), c.HasEnsure()
		p.restores = p.restores || t.action.Deletes
	}
	p.Picture = PictureOf(t.View, action)
	p.goal = p.Picture.goal(t.write.Intent.Seen)
	if c != nil {
		vars := Vars(t.View, t.write)
		vars.Input, vars.Current = t.write.Input, p.Left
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

// partsGoal returns the parts that the undo must bring back.
func (p promise) partsGoal() wire.Fields {
	switch e := p.Task.ActionOf(p.write).Evidence; {
	case p.recreates:
		return e.Parts
	case p.write.Contract.Restores:
		return e.PartsBefore
	}
	return nil
}

// unrestored returns the promised fields that are not at their goal.
func (p promise) unrestored(current wire.Fields) (changes record.Changes) {
	if p.restores {
		changes = p.Unrestored(p.goal, current, p.Stamped)
	}
	if p.recreates {
		// A connector without `deletes` predates `stamped`, so a time that is now the present counts as a stamp.
		rest := record.Diff(p.goal, current).Without(changes.Fields()).Without(p.Stamped).Where(func(c record.Change) bool {
			return c.Was != nil && !record.IsAbout(c.Is, p.Env.Now)
		})
		changes = append(changes, rest...)
	}
	return changes.Without(p.markers)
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

// ignored returns the fields of a PATCH or PUT whose answer shows that the system stored none of them.
func (p promise) ignored(answer wire.Fields) record.Names {
	if p.compensation == nil || !p.compensation.Patches() || len(p.SureChanges(answer).Where(func(c record.Change) bool { return p.Owns(c.Field) && c.Is != nil })) > 0 {
		return nil
	}
	shown := record.Only(p.asked, func(key string) bool { return answer[key] != nil && p.Left[key] != nil && !p.Stamped.Covers(key) })
	var ignored record.Names
	for _, c := range record.Diff(p.Left, shown).Where(func(c record.Change) bool { return c.Is != nil && !record.Agrees(c.Is, c.Was) }) {
		if !record.Agrees(c.Was, c.In(answer)) {
			return nil
		}
		ignored = append(ignored, c.Field)
	}
	return ignored
}

// conclude completes a verdict from the fields that were not restored, and from any failure of `ensure`.
func (p promise) conclude(v verdict, unrestored record.Names, failure string) verdict {
	if v.newObject != "" {
		v.failure = fmt.Sprintf("%s came back under a new id, %s. ", p.write.Object, v.newObject)
		if !slices.Contains(unrestored, "id") {
			unrestored = slices.Insert(unrestored, 0, "id")
		}
	}
	if v.unrestored = unrestored; len(unrestored) > 0 {
		v.failure += fmt.Sprintf("The system took the undo, but did not bring back: %s. ", listed(unrestored))
	}
	if v.failure += failure; v.failure != "" {
		v.failure, v.verified = strings.TrimSpace(v.failure), new(false)
		return v
	}
	switch {
	case !p.checks():
	case p.write.Contract.Restores && !p.ensures && (!p.restores || !p.Known()):
		return p.unverified(v, "The evidence does not show which fields the action changed.")
	case p.recreates && record.Holds(p.goal, wire.Redacted), len(p.Hidden) > 0 && p.restores:
		return p.unverified(v, "Its redacted fields cannot be compared.")
	default:
		v.verified, v.doubt = new(true), ""
	}
	return v
}

func (p promise) unverified(v verdict, why string) verdict {
	if v.newObject != "" {
		return p.conclude(v, nil, "")
	}
	if v.failure, v.unrestored = "", nil; p.checks() {
		v.verified, v.doubt = new(false), "The system confirmed the undo, but its result could not be verified. "+why
	}
	return v
}

// judgeAnswer judges an undo by the system's `applied` answer.
func (t *transition) judgeAnswer(a task.Answer) verdict {
	p, w := t.promise(), t.write
	v, other := verdict{newObject: w.Intent.NewObject}, cmp.Or(a.Object, w.Object) != w.Object
	if other && p.recreates {
		v.newObject = a.Object
	}
	readable := t.op != nil && t.op.Object.Readable()
	var fields wire.Fields
	if !other || v.newObject != "" {
		if v.version = a.Version; !a.Current || !readable {
			fields = a.Fields
		}
	}
	if fields != nil {
		v.result = &task.Snapshot{Fields: fields, At: a.At}
	}
	// The record may have been deleted, if an undo that sends its earlier values answers with another.
	mayHaveMoved := other && v.newObject == "" && t.compensation != nil && t.compensation.SendsBefore
	wantsVersion := t.op != nil && t.op.ReadBack && v.version.IsZero()
	if !p.checks() {
		if ignored := p.ignored(fields); len(ignored) > 0 {
			return verdict{version: v.version, unrestored: ignored, verified: new(false), failure: fmt.Sprintf("The system took the undo, but did not store: %s.", listed(ignored))}
		}
		v.open = readable && (mayHaveMoved || wantsVersion)
		return v
	}
	whole := record.ShowsWhole(fields, p.goal, func(string) bool { return false })
	shows := func(key string) bool {
		return whole || fields[key] != nil
	}
	changes := p.unrestored(fields).Where(func(c record.Change) bool { return shows(c.Key()) })
	if other && !readable {
		fields = a.Fields // such as a refund's, which is all there is to check
	}
	failure, err := p.ensured(fields)
	unsure := p.ensures && (fields == nil || err != nil) || (p.restores || p.recreates) && (v.result == nil || slices.ContainsFunc(p.Keys(p.goal, p.Left), func(key string) bool { return !shows(key) })) ||
		p.recreates && !whole || len(p.partsGoal()) > 0 || len(p.Unseen) > 0 && !whole
	if fields == nil || err != nil {
		failure = ""
	}
	if v = p.conclude(v, changes.Fields(), failure); unsure && v.failure == "" {
		v = p.unverified(v, "The answer does not show the record, and no read could be had.")
	}
	v.open = readable && (unsure || wantsVersion) && (v.failure == "" || p.recreates)
	return v
}
