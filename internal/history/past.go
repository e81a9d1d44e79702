package history

import (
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
	latest := newest.left
	if !unique || latest.IsZero() || def.Tolerates() { // a job that is tolerated makes versions which the guard never sees
		p.Values = newest.values()
	}
	if latest.IsZero() && !removes(v, newest.action) && (len(p.Values) > 0 || newest.changedNothing()) {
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

// values returns the values that the step replaced, as far as the evidence tells.
func (s step) values() wire.Fields {
	e := s.action.Evidence
	if e == nil || e.Footprint == nil || e.Before == nil {
		return nil
	}
	before := e.Earlier()
	left := e.Footprint.Left(before, e.Shown())
	switch {
	case s.write.Action != nil:
		return record.Replaces(before, left, e.Footprint.Owns)
	case s.write.Contract.Restores:
		return record.Replaces(left, before, e.Footprint.Owns)
	}
	return nil
}

func (s step) changedNothing() bool {
	values := s.values()
	return values != nil && len(values) == 0 && s.action.Evidence.Footprint.Known()
}
