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
	// suspected is a failure that a read has shown which may be stale. It stands unless a later read shows otherwise.
	suspected string
	// verified is nil if nothing was promised. doubt says why it is false.
	verified *bool
	doubt    string

	version   wire.Version
	newObject wire.ObjectID
	result    *task.Snapshot
}

// conclude completes a verdict from the fields that were not restored, and from any failure of `ensure`.
func (p promise) conclude(v verdict, unrestored record.Names, failure string) verdict {
	if v.newObject != "" {
		v.failure = fmt.Sprintf("%s came back under a new id, %s. ", p.write.Object, v.newObject)
		if !slices.Contains(unrestored, "id") {
			unrestored = slices.Insert(unrestored, 0, "id")
		}
	}
	verb := "bring back"
	if !p.checks() && v.newObject == "" {
		verb = "store"
	}
	if v.unrestored = unrestored; len(unrestored) > 0 {
		v.failure += fmt.Sprintf("The system took the undo, but did not %s: %s. ", verb, listed(unrestored))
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
	case p.restores && !p.write.Intent.Reviewed() && len(p.unseen(p.write.Intent)) > 0:
		return p.unverified(v, fmt.Sprintf("No read shows %s, which the action sent.", listed(p.unseen(p.write.Intent))))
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
	if a.Current && readable {
		a.Fields = nil // a lookup's record may be stale or edited, so it is judged as a read
	}
	var shown wire.Fields
	if !other || v.newObject != "" {
		if v.version, shown = a.Version, p.shownBy(a.Fields); shown != nil {
			v.result = &task.Snapshot{Fields: shown, At: a.At}
		}
	}
	wantsVersion := t.op != nil && t.op.ReadBack && v.version.IsZero()
	if !p.checks() {
		v = p.conclude(v, p.ignored(shown), "")
		unshown := slices.ContainsFunc(p.sets(), func(c record.Change) bool { return c.In(shown) == nil })
		// The record may have been deleted, if an undo that sends its earlier values answers with another.
		mayHaveMoved := other && t.compensation != nil && t.compensation.SendsBefore
		v.open = readable && v.failure == "" && (wantsVersion || mayHaveMoved || unshown && !other)
		return v
	}
	unrestored, showsAll := p.unrestoredInAnswer(shown)
	failure, sure := p.ensuredInAnswer(a.Fields, shown)
	if v = p.conclude(v, unrestored, failure); v.failure == "" && (!showsAll || !sure) {
		v = p.unverified(v, "The answer does not show the record, and no read could be had.")
	}
	v.open = readable && (!showsAll || !sure || wantsVersion) && ((len(unrestored) == 0 || !showsAll) && (failure == "" || !sure) || p.recreates)
	return v
}

// shownBy returns an answer's fields, or nil if it is an acknowledgement whose keys only happen to be like the record's.
func (p promise) shownBy(answer wire.Fields) wire.Fields {
	isField := func(key string) bool {
		return p.Left[key] != nil || p.goal[key] != nil || p.asked[key] != nil || p.markers.Overlaps(key)
	}
	none := func(string) bool { return false }
	if p.Left == nil || p.recreates || record.ShowsWhole(answer, p.goal, none) || record.ShowsWhole(answer, p.Left, p.Owns) || record.IsExcerpt(answer, isField) {
		return answer
	}
	return nil
}

// unrestoredInAnswer judges the fields that an answer shows, and reports whether those are all that were promised.
func (p promise) unrestoredInAnswer(answer wire.Fields) (unrestored record.Names, showsAll bool) {
	if !p.restores && !p.recreates {
		return nil, true
	}
	whole := record.ShowsWhole(answer, p.goal, func(string) bool { return false })
	lacks := func(key string) bool { return !whole && answer[key] == nil }
	unrestored = p.unrestored(answer).Where(func(c record.Change) bool { return !lacks(c.Key()) }).Fields()
	enough := whole || answer != nil && len(unrestored) == 0 && !p.recreates && !p.replaces() && len(p.Unseen) == 0 && !slices.ContainsFunc(p.Keys(p.goal, p.Left), lacks)
	return unrestored, enough && len(p.partsGoal()) == 0
}

// ensuredInAnswer evaluates `ensure` on an answer. That may be another record, such as a refund, so a failure is sure
// only if the answer shows the action's own.
func (p promise) ensuredInAnswer(answer, shown wire.Fields) (failure string, sure bool) {
	failure, err := p.ensured(answer)
	if p.ensures && (answer == nil || err != nil) {
		return "", false
	}
	return failure, failure == "" || record.ShowsWhole(shown, p.Left, func(string) bool { return false })
}
