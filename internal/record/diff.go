// Package record compares business records field by field. It says what an action changed (Footprint), what an undo
// must bring back (Goal), whether a record's parts have changed, and whether a read is from before the guard's own
// last write (Past). Everything here is a pure function of users' JSON.
//
// Nested objects are compared by path, and a list is one value. Null equals absent, because many systems leave empty
// fields out, and 2 equals "2", because some give a number as text in one answer and not in another.
package record

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/wire"
)

// Names are fields, or paths into them such as address.city.
type Names []string

// Covers reports whether the field is one of the names, or lies inside one.
func (n Names) Covers(field string) bool {
	return slices.ContainsFunc(n, func(name string) bool { return within(field, name) })
}

// Overlaps reports whether the field is covered, or has one of the names inside it.
func (n Names) Overlaps(field string) bool {
	return slices.ContainsFunc(n, func(name string) bool { return within(field, name) || within(name, field) })
}

func within(path, parent string) bool {
	rest, ok := strings.CutPrefix(path, parent)
	return ok && (rest == "" || rest[0] == '.')
}

// Change is one path whose value differs between two records. A nil value was absent.
type Change struct {
	Field string          `json:"field"`
	Was   json.RawMessage `json:"was,omitempty"`
	Is    json.RawMessage `json:"is,omitempty"`

	path []string
}

// Changes are sorted by field.
type Changes []Change

// Diff returns what differs between two records.
func Diff(was, is wire.Fields) Changes { return appendChanges(nil, nil, was, is) }

func appendChanges(changes Changes, parent []string, was, is wire.Fields) Changes {
	var differing []string
	for key, a := range was {
		if !sameValue(a, is[key]) {
			differing = append(differing, key)
		}
	}
	for key := range is {
		if _, compared := was[key]; !compared {
			differing = append(differing, key)
		}
	}
	slices.Sort(differing)
	for _, key := range differing {
		a, b := was[key], is[key]
		path := append(slices.Clip(parent), key)
		if x, y := object(a), object(b); x != nil && y != nil {
			changes = appendChanges(changes, path, x, y)
		} else if !isAbsent(a) || !isAbsent(b) {
			changes = append(changes, Change{Field: strings.Join(path, "."), Was: a, Is: b, path: path})
		}
	}
	return changes
}

// Key returns the top-level field that the change is in.
func (c Change) Key() string { return c.path[0] }

// Where returns the changes for which keep holds.
func (changes Changes) Where(keep func(Change) bool) Changes {
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !keep(c) })
}

// Without returns the changes that the names do not cover.
func (changes Changes) Without(names Names) Changes {
	return changes.Where(func(c Change) bool { return !names.Covers(c.Field) })
}

// Fields returns the changed fields.
func (changes Changes) Fields() Names {
	var names Names
	for _, c := range changes {
		names = append(names, c.Field)
	}
	return names
}

// Join returns the records as one. Later ones win.
func Join(records ...wire.Fields) wire.Fields {
	var joined wire.Fields
	for _, r := range records {
		if joined == nil {
			joined = maps.Clone(r)
		} else {
			maps.Copy(joined, r)
		}
	}
	return joined
}

// Only returns the fields for which keep holds. Nil stays nil.
func Only(fields wire.Fields, keep func(key string) bool) wire.Fields {
	if fields == nil {
		return nil
	}
	kept := wire.Fields{}
	for key, value := range fields {
		if keep(key) {
			kept[key] = value
		}
	}
	return kept
}

// Split returns what Only would, and the other fields.
func Split(fields wire.Fields, keep func(key string) bool) (kept, rest wire.Fields) {
	kept, rest = Only(fields, keep), maps.Clone(fields)
	for key := range kept {
		delete(rest, key)
	}
	return kept, rest
}

// patched returns a record with a JSON merge patch applied, except that nulls stay.
func patched(fields, patch wire.Fields) wire.Fields {
	out := Join(wire.Fields{}, fields)
	for key, value := range patch {
		if x, y := object(out[key]), object(value); x != nil && y != nil {
			value = jsonvalue.Must(patched(x, y))
		}
		out[key] = value
	}
	return out
}

// withValue returns a record with the value at the path. A nil value removes it.
func withValue(fields wire.Fields, path []string, value json.RawMessage) wire.Fields {
	out := Join(wire.Fields{}, fields)
	if len(path) > 1 {
		value = jsonvalue.Must(withValue(object(out[path[0]]), path[1:], value))
	}
	if out[path[0]] = value; value == nil {
		delete(out, path[0])
	}
	return out
}

func keysOf(records ...wire.Fields) []string {
	var keys []string
	for _, r := range records {
		keys = slices.Grow(keys, len(r))
		for key := range r {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

var null = json.RawMessage("null")

// object returns a JSON object's members, and nil for any other value.
func object(raw json.RawMessage) wire.Fields { return jsonvalue.Members(raw) }

// list returns a JSON array's items, and nil for any other value.
func list(raw json.RawMessage) []json.RawMessage { return jsonvalue.Items(raw) }

// isAbsent reports a missing value, null, or an object that holds nothing else.
func isAbsent(raw json.RawMessage) bool {
	members := object(raw)
	for _, member := range members {
		if !isAbsent(member) {
			return false
		}
	}
	return members != nil || len(raw) == 0 || bytes.Equal(raw, null)
}

// Holds reports whether any of a record's values has the placeholder in its JSON.
func Holds(fields wire.Fields, placeholder string) bool {
	for _, value := range fields {
		if bytes.Contains(value, []byte(placeholder)) {
			return true
		}
	}
	return false
}
