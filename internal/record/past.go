package record

import (
	"encoding/json"
	"regexp"
	"slices"
	"time"

	"example.com/guard/internal/wire"
)

// Past describes the states of a record that the guard's own writes have superseded. Reads can lag behind writes, and
// one that shows such a state proves nothing.
type Past struct {
	// Replaced are versions that cannot come back.
	Replaced []string `json:"replaced,omitempty"`
	// The rest could also be the record's true state, so it counts as stale only up to Until.
	Doubtful []string `json:"doubtful,omitempty"`
	// Absent is set when the guard made the record.
	Absent bool `json:"absent,omitempty"`
	// Values are those that each field had before the latest writes, where versions cannot tell.
	Values map[string][]json.RawMessage `json:"values,omitempty"`
	Until  time.Time                    `json:"until,omitzero"`
}

// Age is how a read stands to the guard's own writes.
type Age int

// The ages.
const (
	Fresh Age = iota
	MaybeStale
	Stale
)

// AgeOf judges a read. It may be called on nil.
func (p *Past) AgeOf(read wire.Observation, now time.Time) Age {
	found := read.Outcome == wire.Applied
	switch {
	case p == nil:
	case found && slices.Contains(p.Replaced, read.Version.Text):
		return Stale
	case !now.Before(p.Until):
	case read.Outcome == wire.Absent && p.Absent, found && slices.Contains(p.Doubtful, read.Version.Text):
		return MaybeStale
	case found && p.hasOldValue(read.Fields):
		return MaybeStale
	}
	return Fresh
}

// Has reports whether the version is a superseded one, however long ago. It may be called on nil.
func (p *Past) Has(version wire.Version) bool {
	return p != nil && (slices.Contains(p.Replaced, version.Text) || slices.Contains(p.Doubtful, version.Text))
}

func (p *Past) hasOldValue(fields wire.Fields) bool {
	for key, old := range p.Values {
		if slices.ContainsFunc(old, func(value json.RawMessage) bool { return same(value, fields[key]) }) {
			return true
		}
	}
	return false
}

func same(a, b json.RawMessage) bool { return len(Diff(wire.Fields{"": a}, wire.Fields{"": b})) == 0 }

// Supersede notes the values that a write replaced, and reports whether there were any. Writes come oldest first.
func (p *Past) Supersede(before, after wire.Fields, own func(field string) bool) bool {
	changes := Diff(before, after).Where(func(c Change) bool { return own(c.Field) })
	for _, c := range changes {
		key, old := c.Key(), before[c.Key()]
		if p.Values == nil {
			p.Values = map[string][]json.RawMessage{}
		}
		if old == nil {
			old = null
		}
		p.Values[key] = append(slices.DeleteFunc(p.Values[key], func(value json.RawMessage) bool { return same(value, old) || Agrees(after[key], value) }), old)
	}
	return len(changes) > 0
}

// counted splits a version such as W/"v12" around its only number.
var counted = regexp.MustCompile(`^(\D*)(\d+)(\D*)$`)

// Follows reports that two versions are the same counter's, and that the first is the later one.
func Follows(version, earlier string) bool {
	a, b := counted.FindStringSubmatch(version), counted.FindStringSubmatch(earlier)
	return a != nil && b != nil && a[1] == b[1] && a[3] == b[3] && number(a[2]) > number(b[2])
}
