package record

import (
	"encoding/json"
	"slices"
	"strings"

	"example.com/guard/internal/wire"
)

// Goal returns the record as an undo must leave it: as it was before the action, with the changes that others have
// made since to what the action did not change. seen is the record that the undo was compared with or reviewed on, or nil.
func (f Footprint) Goal(before, left, seen wire.Fields) wire.Fields {
	if seen == nil || !f.Known() {
		return before
	}
	changed := Diff(before, left).Fields()
	for _, c := range Diff(left, seen) {
		dropped := c.Is == nil && f.Asked[c.Key()] != nil // by a system that replaces a nested object whole
		if !f.Owns(c.Field) || f.ShowsEffect() && !changed.Overlaps(c.Field) && !f.Unseen.Covers(c.Field) && !dropped {
			before = withValue(before, c.path, c.Is)
		}
	}
	return before
}

// TakeBack returns a record without the values that an earlier action, since undone, had put in it.
func (f Footprint) TakeBack(fields, before, left wire.Fields) wire.Fields {
	for _, c := range Diff(before, left) {
		if f.Owns(c.Field) && Agrees(c.Is, c.In(fields)) {
			fields = withValue(fields, c.path, c.Was)
		}
	}
	return fields
}

// ShowsEffect reports that the answer or the request tells which of its fields the action changed. A request that
// only repeats the record's id does not.
func (f Footprint) ShowsEffect() bool {
	return f.Whole || slices.ContainsFunc(keysOf(f.Asked), func(key string) bool { return len(f.Fields) == 0 || f.Owns(key) })
}

// Known reports that the action's own changes can be told from other people's.
func (f Footprint) Known() bool { return f.Whole || len(f.Fields) > 0 }

// Restore returns the values that take the action's fields from left to goal. What must go is null, at any depth, so
// the result serves a system that merges objects as well as one that replaces them.
func (f Footprint) Restore(goal, left wire.Fields, stamped Names) wire.Fields {
	restore := wire.Fields{}
	for _, key := range f.Keys(goal, left) {
		if restore[key] = goal[key]; goal[key] == nil {
			restore[key] = null
		}
	}
	for _, c := range Diff(left, goal) {
		if c.Is == nil && restore[c.Key()] != nil {
			restore = withValue(restore, c.path, null)
		}
	}
	return Only(restore, func(key string) bool { return !stamped.Covers(key) })
}

// Keys returns the top-level keys of the action's fields. The records tell a path from a key that has a dot in it.
func (f Footprint) Keys(records ...wire.Fields) []string {
	all := Join(records...)
	var keys []string
	for _, field := range f.Fields {
		key := field
		for known := range all {
			// The longest wins, so that the result does not depend on the map's order.
			if all[field] == nil && strings.HasPrefix(field, known+".") && (key == field || len(known) > len(key)) {
				key = known
			}
		}
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// Unrestored returns the action's fields that are not at their goal.
func (f Footprint) Unrestored(goal, current wire.Fields, stamped Names) Changes {
	return Diff(goal, current).Without(stamped).Without(f.Markers).Where(func(c Change) bool { return f.Owns(c.Field) })
}

// Lost returns the fields that have a value in the goal, and that are missing from a record.
func Lost(goal, current wire.Fields) Changes {
	return Diff(goal, current).Where(func(c Change) bool { return !isEmpty(c.Was) && isAbsent(c.Is) })
}

// Merged reports that a PUT left alone what its body lacked: a field in its scope, or more fields than it sent. A few
// prove nothing, because a system keeps its own, such as the id, through any write.
func Merged(body, before, after wire.Fields, scope Names) bool {
	stayed := keysOf(Only(before, func(key string) bool {
		return body[key] == nil && key != "id" && !mayBeEmpty(before[key]) && sameValue(before[key], after[key])
	}))
	return len(stayed) > len(body) || slices.ContainsFunc(stayed, scope.Covers)
}

// In returns the value that the change's field has in a record.
func (c Change) In(fields wire.Fields) json.RawMessage {
	for _, key := range c.path[:len(c.path)-1] {
		fields = object(fields[key])
	}
	return fields[c.path[len(c.path)-1]]
}

// StillAs reports whether the change's field has the value that it had in the other record.
func (c Change) StillAs(other wire.Fields) bool { return Agrees(c.In(other), c.Is) }
