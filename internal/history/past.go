package history

import (
	"cmp"
	"slices"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// step is an action or an undo that the system applied.
type step struct {
	write, action  *task.Write
	replaced, left wire.Version
}

// maxSteps bounds a Past, which is stored with an undo.
const maxSteps = 128

// Past returns what a read of the record would show if it lagged behind the entries' writes, or nil.
func Past(v task.View, def *connector.Action, entries []task.Entry) *record.Past {
	lag := def.System.ReadLag
	steps := stepsSince(entries, v.Env.Now.Add(-max(time.Minute, 2*lag)))
	if len(steps) == 0 {
		return nil
	}
	newest, unique := steps[len(steps)-1], def.Object.HasUniqueVersions() && !slices.ContainsFunc(steps, func(s step) bool { return removes(v, s.action) })
	replaced := map[string]bool{}
	for _, s := range steps { // a version that has come back shows the connector's promise to be false
		unique = unique && !replaced[s.left.Text]
		replaced[s.replaced.Text] = !s.replaced.IsZero() && !s.left.IsZero() && !s.left.Same(s.replaced)
	}
	p := &record.Past{Until: appliedAt(newest.write).Add(lag)}
	for _, s := range steps {
		switch {
		case s.replaced.IsZero():
		case unique && !s.left.IsZero() && !s.left.Same(s.replaced):
			p.Replaced = append(p.Replaced, s.replaced.Text)
		default:
			p.Doubtful = append(p.Doubtful, s.replaced.Text)
		}
		if !s.left.IsZero() {
			p.Doubtful = append(p.Doubtful, s.left.Text)
		}
		creates := s.write.Action != nil && s.action.Object == "" || s.write.Intent != nil && removes(v, s.action)
		p.Absent = p.Absent || creates && appliedAt(s.write).Add(lag).After(v.Env.Now)
	}
	latest, told := newest.left, false
	if !unique || latest.IsZero() || def.Tolerates() { // a job that is tolerated makes versions which the guard never sees
		for _, s := range steps {
			if appliedAt(s.write).Add(lag).After(v.Env.Now) || s == newest {
				told = s.supersedeValues(p)
			}
		}
	}
	if latest.IsZero() && !removes(v, newest.action) && told {
		latest = newest.replaced // the version may not have moved, and the values tell
	}
	if newest.write.Action != nil && removes(v, newest.action) {
		p.Absent = false
	}
	slices.Sort(p.Doubtful)
	p.Doubtful = slices.DeleteFunc(slices.Compact(p.Doubtful), func(text string) bool { return text == latest.Text || slices.Contains(p.Replaced, text) })
	return p
}

func removes(v task.View, action *task.Write) bool {
	def, ok := v.Env.Connectors.Action(v.Task.Tenant, action.Type)
	return ok && def.Removes
}

func appliedAt(w *task.Write) time.Time {
	if w.Answer != nil {
		return w.Answer.At
	}
	return w.SettledAt
}

// stepsSince returns the writes that the guard saw applied after a time, oldest first.
func stepsSince(entries []task.Entry, since time.Time) (steps []step) {
	for _, e := range entries {
		a := e.Action
		if a.Phase.Applied() && (a.Action.Mode == task.Execute || a.Evidence.Source == task.Verified) && appliedAt(a).After(since) {
			s := step{write: a, action: a, replaced: a.Replaces()}
			if a.Evidence != nil {
				s.left = a.Evidence.Version
			}
			steps = append(steps, s)
		}
		for _, undo := range e.Intents {
			if undo.Phase.Applied() && appliedAt(undo).After(since) && undo.Object == a.Target() && undo.Intent.NewObject == "" {
				s := step{write: undo, action: a, left: undo.Intent.VersionAfterUndo}
				if undo.Contract.Conditional {
					s.replaced = undo.Expected
				}
				steps = append(steps, s)
			}
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return a.write.SentAt().Compare(b.write.SentAt()) })
	return steps[max(0, len(steps)-maxSteps):]
}

// supersedeValues notes the values that the step replaced, and reports whether the evidence tells which those are.
func (s step) supersedeValues(p *record.Past) bool {
	e := *cmp.Or(s.action.Evidence, &task.Evidence{}).Whole()
	if e.Footprint == nil || e.Before == nil || s.write.Intent != nil && !s.write.Contract.Restores {
		p.Values = nil // it may have brought any of them back
		return false
	}
	before := e.Earlier()
	after := e.Footprint.Left(before, e.Shown())
	if s.write.Intent != nil {
		before, after = after, before
	}
	return p.Supersede(before, after, e.Footprint.Owns) || e.Footprint.Known()
}
