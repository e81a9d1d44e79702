package history

import (
	"slices"
	"time"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Object is one record of one kind.
type Object struct {
	System wire.SystemName
	Kind   string
	ID     wire.ObjectID
}

// ObjectOf returns the record that the action wrote, if it is known.
func ObjectOf(action *task.Write) (Object, bool) {
	key := Object{action.System, action.Action.ObjectKind, action.Target()}
	return key, key.Kind != "" && key.ID != ""
}

// InSentOrder returns a task's actions as they were first sent, but none before one that it depends on. Every task and
// record goes by this one order, so that their undos cannot wait for each other.
func InSentOrder(actions []*task.Write) []*task.Write {
	if slices.IsSortedFunc(actions, func(a, b *task.Write) int { return a.SentAt().Compare(b.SentAt()) }) {
		return actions
	}
	sent, latest := make(map[wire.WriteID]time.Time, len(actions)), time.Time{}
	for _, a := range actions {
		at := a.SentAt()
		if at.IsZero() { // it is about to be recorded
			at = latest
		}
		for _, id := range a.Action.DependsOn {
			at = later(at, sent[id])
		}
		sent[a.ID], latest = at, later(latest, at)
	}
	return slices.SortedStableFunc(slices.Values(actions), func(a, b *task.Write) int { return sent[a.ID].Compare(sent[b.ID]) })
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// InAppliedOrder returns the actions as they are given, except that an update follows the write whose version it
// replaced, or may yet. Parallel calls overtake one another, and a report can come long after its write.
func InAppliedOrder(actions []*task.Write) []*task.Write {
	if !slices.ContainsFunc(actions, func(a *task.Write) bool { return !a.Replaces().IsZero() }) {
		return actions
	}
	type write struct {
		object  Object
		version string
	}
	writer := map[write]*task.Write{}
	for _, action := range actions {
		object, ok := ObjectOf(action)
		if e := action.Evidence; ok && e != nil && action.Action.Claim != "" && !e.Version.IsZero() && !action.Action.VersionsRepeat {
			writer[write{object, e.Version.Text}] = action
		}
	}
	sorted := make([]*task.Write, 0, len(actions))
	placed, waiting := map[*task.Write]bool{}, map[*task.Write][]*task.Write{}
	for _, action := range actions {
		if object, ok := ObjectOf(action); ok && !action.Replaces().IsZero() {
			if base := writer[write{object, action.Replaces().Text}]; base != nil && !placed[base] {
				waiting[base] = append(waiting[base], action)
				continue
			}
		}
		for next := []*task.Write{action}; len(next) > 0; next = append(next[1:], waiting[next[0]]...) {
			sorted, placed[next[0]] = append(sorted, next[0]), true
		}
	}
	if len(sorted) < len(actions) {
		return actions // the system's versions repeat after all, so they tell no order
	}
	return sorted
}
