package record

import (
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
	// Values are those that the last write replaced, where versions cannot tell.
	Values wire.Fields `json:"values,omitempty"`
	Until  time.Time   `json:"until,omitzero"`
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
	case found && len(p.Values) > 0 && len(Diff(p.Values, Only(read.Fields, func(key string) bool { return p.Values[key] != nil }))) == 0:
		return MaybeStale
	}
	return Fresh
}

// Has reports whether the version is a superseded one, however long ago. It may be called on nil.
func (p *Past) Has(version wire.Version) bool {
	return p != nil && (slices.Contains(p.Replaced, version.Text) || slices.Contains(p.Doubtful, version.Text))
}

// Replaces returns the values that a write changed, as they were before it. Null stands for absent.
func Replaces(before, after wire.Fields, own func(field string) bool) wire.Fields {
	values := wire.Fields{}
	for _, c := range Diff(before, after) {
		if !own(c.Field) {
			continue
		}
		if values[c.Key()] = before[c.Key()]; before[c.Key()] == nil {
			values[c.Key()] = null
		}
	}
	return values
}
