package history

import (
	"cmp"
	"slices"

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

// InSentOrder returns the actions as they were first sent. Every task and record goes by this one order, so that their
// undos cannot wait for each other.
func InSentOrder(actions []*task.Write) []*task.Write {
	order := func(a, b *task.Write) int {
		if a.Seq == 0 || b.Seq == 0 { // one is about to be recorded
			return cmp.Compare(b.Seq, a.Seq)
		}
		return a.SentAt().Compare(b.SentAt())
	}
	if slices.IsSortedFunc(actions, order) {
		return actions
	}
	return slices.SortedStableFunc(slices.Values(actions), order)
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
