package delivery

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// The comparisons of a record that has just been read with what a write expects of it.

// comparison is what `tolerate` has passed over.
type comparison struct{ tolerated record.Changes }

func stillThere(t *transition) (string, bool) {
	return fmt.Sprintf("%s exists in %s, so it is not created again.", t.write.Object, t.write.System), t.compensation != nil && t.compensation.Recreates()
}

func readHasNoVersion(t *transition) (string, bool) {
	needed := t.op.UsesVersion || t.compensation != nil && ComparesVersion(t.compensation, t.write.Expected)
	return "The write cannot be made conditional. " + t.answer.NoVersion, needed && t.answer.Version.IsZero()
}

// recordChanged holds when the record is not as the undo, the agent's `expected_version` or an approval expects.
func recordChanged(t *transition) (string, bool) {
	w := t.write
	switch {
	case w.Action != nil:
		if expected := w.Action.ExpectedVersion; !expected.IsZero() && !t.answer.Version.Names(expected.Text) {
			return t.otherVersion(expected), true
		}
		return changedSinceApproval(t)
	case replacesComparisons(w):
		return changedSinceReview(t)
	}
	c := t.compensation
	moved := ComparesVersion(c, w.Expected) && !w.Expected.Same(t.answer.Version) && !t.respelled
	tolerates := c.Tolerance != nil && !w.Intent.Reviewed()
	switch {
	case moved && (!tolerates || len(w.Attempts) > 0): // a request is never pinned anew under its old id
		return t.otherVersion(w.Expected), true
	case !moved && (!c.ComparesFields() || w.Intent.Reviewed()):
		return "", false
	}
	p := PictureOf(t.View, t.Task.ActionOf(w)).WithBaseline(w.Intent.Baseline)
	changes := p.SureChanges(t.answer.Fields)
	if moved {
		if reason, blind := cannotCompare(p, c.Tolerance, t.answer.Fields); blind {
			return t.otherVersion(w.Expected) + " " + reason, true
		}
		changes = p.Changes(t.answer.Fields)
	} else if !c.Guarantee.Versioned() {
		changes = changes.Where(func(c record.Change) bool { return p.Owns(c.Field) })
	}
	refused := changes.Where(func(change record.Change) bool { return p.Owns(change.Field) || !c.Tolerance.Covers(change.Field) })
	if len(refused) > 0 {
		return fmt.Sprintf("%s has changed since the agent wrote it: %s.", w.Object, listed(refused.Fields())) + StampHint(refused, t.Env.Now), true
	}
	if tolerates && (moved || len(changes) > 0) && len(w.Attempts) == 0 {
		t.compared = &comparison{changes}
	}
	return "", false
}

func (t *transition) otherVersion(expected wire.Version) string {
	if expected.IsZero() {
		return fmt.Sprintf("The version in which the agent left %s is not known.", t.write.Object)
	}
	return fmt.Sprintf("%s is at version %s, not the expected %s.", t.write.Object, t.answer.Version.Text, expected.Text)
}

// cannotCompare reports that a change which is not tolerated would go unseen.
func cannotCompare(p Picture, tolerance *connector.Tolerance, current wire.Fields) (string, bool) {
	if !p.Known() {
		return "The evidence does not show what the action changed, so the fields cannot be compared.", true
	}
	hidden := record.Only(current, func(key string) bool { return !p.Stamped.Covers(key) && (p.Owns(key) || !tolerance.Covers(key)) })
	return "It has redacted fields, which cannot be compared.", record.Holds(hidden, wire.Redacted)
}

// replacesComparisons reports that an owner saw the whole record, which stands in for `require`, fields and parts.
func replacesComparisons(w *task.Write) bool {
	return w.Intent != nil && w.Intent.Reviewed() && w.Intent.Seen != nil
}

func changedSinceReview(t *transition) (string, bool) {
	seen, stamped := t.write.Intent.Seen, t.op.Object.Stamps()
	if !seen.Version.IsZero() && !seen.Version.Same(t.answer.Version) {
		return t.otherVersion(seen.Version), true
	}
	changed := record.ChangedParts(seen.Parts, t.answer.Parts, stamped, nil)
	if !t.compensation.UsesVersion || t.compensation.Guarantee != connector.GuaranteeVersion {
		changed = slices.Concat(record.Diff(seen.Fields, t.answer.Fields).Without(stamped).Fields(), changed)
	}
	return fmt.Sprintf("%s has changed since the owner reviewed it: %s.", t.write.Object, listed(changed)), len(changed) > 0
}

// StampHint returns a sentence for the connector's engineer if nothing but times have changed, and else "".
func StampHint(changes record.Changes, now time.Time) string {
	if slices.ContainsFunc(changes, func(c record.Change) bool { return !record.IsTimeBetween(c.Is, time.Time{}, now) }) {
		return ""
	}
	return " If every write changes that, the connector should list it under `stamped`."
}

// maxListed bounds the names in one sentence.
const maxListed = 20

func listed(names []string) string {
	if len(names) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxListed], ", "), len(names)-maxListed)
	}
	return strings.Join(names, ", ")
}

func requireUnevaluable(t *transition) (string, bool) {
	if t.requireHolds = true; t.compensation == nil || replacesComparisons(t.write) {
		return "", false
	}
	var err error
	if t.requireHolds, err = t.compensation.Require(t.vars()); err != nil {
		return fmt.Sprintf("The connector's `require` could not be checked: %v.", err), true
	}
	return "", false
}

// requireFalse follows requireUnevaluable, which has evaluated `require`.
func requireFalse(t *transition) (string, bool) {
	if t.requireHolds {
		return "", false
	}
	return fmt.Sprintf("%s no longer meets the connector's `require`.", t.write.Object), true
}

// keepsRead reports that an undo's request, or the check of its result, depends on the read that has just come.
func (t *transition) keepsRead() bool {
	w := t.write
	if w.Intent == nil || len(w.Attempts) > 0 || w.Intent.Reviewed() {
		return false
	}
	return t.trigger == readFound && (t.compared != nil || t.op.ReadBack || len(t.fieldsToClear()) > 0)
}

// fieldsToClear returns those that the undo would set to null, though no read has shown them to be there.
func (t *transition) fieldsToClear() []string {
	c, action := t.compensation, t.Task.ActionOf(t.write)
	if !c.SendsBefore || !c.Object.Readable() || t.action.Removes || t.write.Intent.Reviewed() {
		return nil
	}
	p := PictureOf(t.View, action)
	return slices.DeleteFunc(p.Added(p.Before, p.Left), func(key string) bool { return p.FromRead || p.hearsay || p.Left[key] == nil })
}

// mustRead reports that an undo is not sent without a read of its record.
func (t *transition) mustRead() bool {
	return t.compensation.Reads() || len(t.write.Attempts) == 0 && len(t.fieldsToClear()) > 0
}

// readHidesField holds when the action's answer showed a field that a read does not, so that its earlier value is unknown.
func readHidesField(t *transition) (string, bool) {
	if !t.keepsRead() {
		return "", false
	}
	shown := PictureOf(t.View, t.Task.ActionOf(t.write)).Shown
	hidden := slices.DeleteFunc(t.fieldsToClear(), func(key string) bool { return t.answer.Fields[key] != nil || record.Agrees(shown[key], nil) })
	return fmt.Sprintf("The record's read does not show %s, so what it was before the action is not known.", listed(hidden)), len(hidden) > 0
}

// dropsFields holds for an undo that replaces its record, as its action did, with less than the record has.
func dropsFields(t *transition) (string, bool) {
	c, w := t.compensation, t.write
	if c == nil || len(w.Attempts) > 0 || !c.Replaces() || !t.action.Replaces() || t.action.Removes || !t.action.IsUpdate() {
		return "", false
	}
	action, vars := t.Task.ActionOf(w), t.vars()
	p := PictureOf(t.View, action)
	weight := func(key string) int { return record.Weight(p.Left[key] != nil, true) }
	whole, _ := t.action.Body(StoredVars(t.View, action, p.Before)).Asked(weight)
	sent, markers := c.Body(vars).Asked(weight)
	if p.Whole && record.Merged(whole, p.Before, p.Left, t.action.Scope) {
		return "", false
	}
	kept := record.Only(p.Left, func(key string) bool { return whole[key] != nil && !p.Owns(key) && key != "id" })
	if t.action.UsesCurrent { // it copied all that there was, so the same goes for what has been added since
		kept = record.Join(kept, record.Only(record.Join(seenBy(w.Intent), vars.Current), func(key string) bool { return p.Left[key] == nil }))
	}
	dropped := record.Lost(kept, sent).Without(p.Stamped).Without(markers).Fields()
	return fmt.Sprintf("The undo would replace the record with one that lacks: %s. Its request must send the whole record.", listed(dropped)), sent != nil && len(dropped) > 0
}

// storeRead makes the read an update's `before`, and its version the condition of every send. For an undo it keeps
// what the comparisons have found.
func storeRead(tx *task.Tx, t *transition) {
	if t.write.Action != nil {
		tx.UpdateWrite(t.write, func(w *task.Write) {
			if w.Action.Read, w.Expected = tx.NotedRead(w), t.answer.Version; t.op.ReadBack {
				w.Past = t.plan.Past
			}
		})
		return
	}
	anchored := t.op.Lookup.Unmarked() || t.compensation.SendsBefore || t.compensation.Restores
	anchored, keeps := anchored && t.showsAction(), t.keepsRead()
	tx.UpdateWrite(t.write, func(w *task.Write) {
		if t.compared != nil && !w.Expected.IsZero() && !w.Expected.Same(t.answer.Version) {
			past := *cmp.Or(w.Past, &record.Past{})
			past.Doubtful, w.Past = append(slices.Clip(past.Doubtful), w.Expected.Text), &past
		}
		if w.Intent.Anchored = w.Intent.Anchored || anchored; t.respelled || t.compared != nil {
			w.Expected = t.answer.Version
		}
		if w.Past != nil && w.Past.Absent && t.trigger == readFound && !t.compensation.HasEnsure() {
			past := *w.Past
			past.Absent, w.Past = false, &past // reads have caught up with the create
		}
		if t.compared != nil {
			w.Intent.Basis, w.Intent.Tolerated, w.Intent.ToleratedWhy = task.Compared, t.compared.tolerated, t.compensation.Tolerance.Why
		}
		if keeps {
			w.Intent.Seen = tx.NotedRead(w)
		}
	})
}
