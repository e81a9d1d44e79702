package record

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/wire"
)

// Footprint is what an action did to its record. It is stored with the evidence.
type Footprint struct {
	// Fields are the action's own: its scope, and what its input named and it changed.
	Fields Names `json:"fields,omitempty"`
	// Unseen are keys of the input that may have become fields, though no answer showed that.
	Unseen Names `json:"unseen,omitempty"`
	// Hidden are those of Fields that it overwrote and whose earlier values are redacted, so that no undo can restore them.
	Hidden Names `json:"hidden,omitempty"`
	// Wrapped is set when the read has the fields inside an envelope, so that their earlier values are not known as such.
	Wrapped bool `json:"wrapped,omitempty"`
	// Markers are where an update put its request id. Every write changes them.
	Markers Names `json:"markers,omitempty"`
	// Differs are the fields that the system did not store as asked.
	Differs Names `json:"differs,omitempty"`
	// Whole is set when the system showed the whole record after the write. Otherwise Asked stands in for what it
	// did not show.
	Whole bool        `json:"whole,omitempty"`
	Asked wire.Fields `json:"asked,omitempty"`
	// FromRead is set when what the system showed is a read, so that a later read has the same fields.
	FromRead bool `json:"from_read,omitempty"`
}

// Action is what a Footprint is worked out from. Before is nil for a create, and After if the answer had no fields.
type Action struct {
	Scope, Stamped Names
	Input          json.RawMessage
	Request        Request
	Before, After  wire.Fields
	Deletes        bool
	// Parts tells the names of the record's parts, which are compared apart from its fields.
	Parts func(name string) bool
}

// Footprint works out what the action did.
func (a Action) Footprint() Footprint {
	if a.Deletes {
		return Footprint{Fields: keysOf(a.Before)}
	}
	input := mentionsOf(a.Input)
	f := Footprint{Fields: slices.DeleteFunc(slices.Clone(a.Scope), func(name string) bool { return a.Parts(name) && a.Before[name] == nil })}
	var acknowledged wire.Fields
	if a.acknowledges(input) {
		acknowledged, a.After = a.After, nil
	}
	asked, markers := a.asked(input)
	f.Wrapped = isEnvelope(a.Before, asked) && !slices.ContainsFunc(keysOf(a.Before), a.Scope.Covers)
	if f.Whole = a.showsWhole(asked, input); a.Before != nil {
		f.Markers = markers
	}
	if !f.Whole {
		f.Asked = Join(asked, rounded(asked, acknowledged))
	}
	// Where no answer shows it, a nested object may have been merged or replaced, so what either would change counts.
	unshown := Only(f.Asked, func(key string) bool { return a.After[key] == nil })
	// A record has many fields, and only those that the input or the request names can be the action's.
	mentioned := func(key string) bool { _, isAsked := asked[key]; return isAsked || input.keys[key] }
	before, left := Only(a.Before, mentioned), Only(f.Left(a.Before, a.After), mentioned)
	changes := slices.Concat(Diff(before, left), Diff(before, patched(before, f.Asked)), Diff(before, Join(before, unshown)))
	for _, c := range changes.Without(a.Stamped).Without(markers) {
		value, isAsked := asked[c.Key()]
		named := input.keys[c.Key()] || isAsked && (len(a.Scope) == 0 || input.values[text(value)])
		if named && !f.Fields.Covers(c.Field) {
			f.Fields = append(f.Fields, c.Field)
		}
	}
	for _, key := range keysOf(asked) {
		if input.keys[key] && respelled(before[key], left[key]) && !f.Fields.Covers(key) {
			f.Fields = append(f.Fields, key)
		}
		if overwritesRedacted(asked[key], a.Before[key]) {
			if f.Hidden = append(f.Hidden, key); !f.Fields.Covers(key) {
				f.Fields = append(f.Fields, key)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(input.keys)) {
		if (!f.Whole || asked[key] != nil && a.After[key] == nil) && a.Before != nil && a.Before[key] == nil && !f.Fields.Overlaps(key) {
			f.Unseen = append(f.Unseen, key)
		}
	}
	f.Differs = NotStored(Only(asked, func(key string) bool { return f.Whole || a.After[key] != nil }), a.After)
	f.Differs = append(f.Differs, keysOf(rounded(asked, acknowledged))...)
	return f
}

// rounded returns the numbers that an acknowledgement repeats as the system has rounded them.
func rounded(asked, acknowledged wire.Fields) wire.Fields {
	return Only(acknowledged, func(key string) bool {
		gap := math.Abs(number(text(asked[key])) - number(text(acknowledged[key])))
		return gap > 0 && gap < 1
	})
}

// acknowledges reports that an update's answer is not its record, though some of its keys may be like the record's.
func (a Action) acknowledges(input mentions) bool {
	isField := func(key string) bool {
		wraps := slices.ContainsFunc(keysOf(object(a.After[key])), func(inner string) bool { return a.Before[inner] != nil })
		return a.Before[key] != nil || input.keys[key] && !wraps
	}
	if a.Before == nil || IsExcerpt(a.After, isField) {
		return false
	}
	asked, _ := a.asked(input)
	return !a.showsWhole(asked, input)
}

// IsExcerpt reports that an answer has nothing but fields of its record.
func IsExcerpt(answer wire.Fields, isField func(key string) bool) bool {
	return !slices.ContainsFunc(keysOf(answer), func(key string) bool { return !isField(key) })
}

// isEnvelope reports that a read has none of the fields that were asked for, while its main member has one.
func isEnvelope(read, asked wire.Fields) bool {
	has := func(fields wire.Fields) bool {
		return slices.ContainsFunc(keysOf(asked), func(key string) bool { return fields[key] != nil })
	}
	return !has(read) && slices.ContainsFunc(keysOf(read), func(key string) bool {
		inner := object(read[key])
		return has(inner) && (len(inner) > len(read) || len(read) == 1)
	})
}

// overwritesRedacted reports that a value replaces one that is redacted, or a member that is.
func overwritesRedacted(asked, earlier json.RawMessage) bool {
	if x, y := object(asked), object(earlier); x != nil && y != nil {
		return slices.ContainsFunc(keysOf(x), func(key string) bool { return overwritesRedacted(x[key], y[key]) })
	}
	return bytes.Contains(earlier, []byte(wire.Redacted))
}

func (a Action) isField(key string) bool {
	return a.Before[key] != nil || a.After[key] != nil || a.Scope.Overlaps(key)
}

// asked leaves out the request's parameters, such as a command's name, and what it only copies from the read.
func (a Action) asked(input mentions) (wire.Fields, Names) {
	request, copiesInput := a.Request, true
	if request.Body == nil {
		request, copiesInput = Request{Body: a.Input}, false
	}
	// A field that has the request's id beside something of the caller's is the action's own, and no mere marker.
	request.Keep = func(key string, value json.RawMessage) bool {
		return a.Before != nil && (a.Scope.Overlaps(key) || input.keys[key] || input.isIn(text(value)))
	}
	asked, markers := request.Asked(func(key string) int {
		return cmp.Or(Weight(a.isField(key), input.keys[key] || a.Scope.Overlaps(key)), input.likelyFields[key])
	})
	if request.Copies {
		cleared := Only(a.Before, func(key string) bool { return asked[key] == nil && input.emptyKeys[key] })
		for key := range cleared {
			asked = Join(asked, wire.Fields{key: null})
		}
	}
	return Only(asked, func(key string) bool {
		if a.Stamped.Covers(key) || a.Parts(key) || isAbsent(asked[key]) && markers.Overlaps(key) {
			return false
		}
		return input.keys[key] && (copiesInput || overwritesRedacted(asked[key], a.Before[key])) || a.isField(key) && !jsonvalue.Equal(asked[key], a.Before[key])
	}), markers
}

func (a Action) showsWhole(asked wire.Fields, input mentions) bool {
	if a.Before == nil { // a create's answer that has only an id repeats nothing of the request
		return len(a.After) > 0 && (len(asked) == 0 || slices.ContainsFunc(keysOf(asked), func(key string) bool { return a.After[key] != nil }))
	}
	return ShowsWhole(a.After, a.Before, func(key string) bool { return asked[key] != nil && isEmpty(asked[key]) || input.emptyKeys[key] })
}

// ShowsWhole reports that an answer has all of an earlier record's fields, but for those that are empty or that its
// write has emptied. One that has only an id does not.
func ShowsWhole(answer, earlier wire.Fields, emptied func(key string) bool) bool {
	shared := false
	for key, value := range earlier {
		if answer[key] == nil && !isAbsent(value) && !emptied(key) {
			return false
		}
		shared = shared || answer[key] != nil && key != "id"
	}
	return shared
}

// NotStored returns the fields whose stored values do not agree with those asked for.
func NotStored(asked, stored wire.Fields) Names {
	differ := Diff(asked, Only(stored, func(key string) bool { return asked[key] != nil })).Where(func(c Change) bool { return c.Was != nil && !Agrees(c.Was, c.Is) })
	return differ.Fields()
}

// Owns reports whether the action wrote, or may have written, the field or something in it.
func (f Footprint) Owns(field string) bool { return f.Fields.Overlaps(field) || f.Unseen.Covers(field) }

// Left returns the record as the action left it, as far as that can be told.
func (f Footprint) Left(before, after wire.Fields) wire.Fields {
	if f.Whole {
		return after
	}
	return Join(patched(before, f.Asked), f.Shown(before, after))
}

// Shown returns the answer's fields, or nil if it is no excerpt of the record.
func (f Footprint) Shown(before, after wire.Fields) wire.Fields {
	if f.Whole || before == nil || IsExcerpt(after, func(key string) bool { return before[key] != nil || f.Asked[key] != nil || f.Fields.Overlaps(key) }) {
		return after
	}
	return nil
}

// Added returns the fields that the action was asked to add. A read that lacks one may simply not list it, so that it was
// never absent and must not be set to null.
func (f Footprint) Added(before, left wire.Fields) (keys []string) {
	for _, key := range slices.Concat(f.Keys(before, left), f.Differs) {
		if before != nil && before[key] == nil && (!isAbsent(left[key]) || f.Differs.Covers(key)) && !strings.Contains(key, ".") && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// Since returns how a record differs from what Left gave. A value that is only known as asked for need only agree.
func (f Footprint) Since(left, current wire.Fields, stamped Names) Changes {
	return Diff(left, current).Without(f.Markers).Without(stamped).Where(func(c Change) bool {
		return f.Asked[c.Key()] == nil || c.Was == nil || !Agrees(c.Was, c.Is) || itemsGained(c.Was, c.Is, stamped)
	})
}

// itemsGained reports that an item of a list has a member which was not asked for, other than an id or a stamp.
func itemsGained(asked, stored json.RawMessage, stamped Names) bool {
	return !slices.EqualFunc(list(asked), list(stored), func(x, y json.RawMessage) bool {
		gained := Diff(object(x), object(y)).Without(stamped).Without(Names{"id"}).Where(func(c Change) bool { return c.Was == nil && !isEmpty(c.Is) })
		return len(gained) == 0
	})
}
