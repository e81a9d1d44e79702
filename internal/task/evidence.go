package task

import (
	"time"

	"example.com/guard/internal/record"
	"example.com/guard/internal/wire"
)

// Source says how the guard knows a piece of evidence.
type Source string

// The sources.
const (
	Observed  Source = "observed"
	Verified  Source = "verified"
	Reported  Source = "reported"
	FromOwner Source = "owner"
	// ReadBack is observed evidence whose version came from a read just after the write.
	ReadBack Source = "read_back"
	// Unpinned is a `before` that was read, but that the write was not conditional on.
	Unpinned Source = "unpinned"
)

// FromSystem reports that the system itself gave the evidence.
func (s Source) FromSystem() bool { return s == Observed || s == Verified || s == ReadBack }

// Evidence is what an action provably wrote. An agent's or an owner's evidence may be replaced by the system's.
// Evidence that the system gave is immutable.
type Evidence struct {
	Object        wire.ObjectID `json:"object,omitempty"`
	Version       wire.Version  `json:"version,omitzero"`
	Written       wire.Fields   `json:"written,omitempty"`
	Before        wire.Fields   `json:"before,omitempty"`
	BeforeVersion wire.Version  `json:"before_version,omitzero"`
	BeforeSource  Source        `json:"before_source,omitempty"`
	// OutOfScope and OutOfScopeBefore are the record's other fields. No undo may use them; a handoff's diff does.
	OutOfScope       wire.Fields   `json:"rest,omitempty"`
	OutOfScopeBefore wire.Fields   `json:"rest_before,omitempty"`
	Receipt          *wire.Receipt `json:"receipt,omitempty"`
	Source           Source        `json:"source"`
	// Footprint is nil in evidence that an earlier release stored.
	Footprint *record.Footprint `json:"footprint,omitempty"`
	// Parts are the record's parts as the action left them, or as it found them if it deleted the record. PartsBefore
	// has those that the action itself changed.
	Parts       wire.Fields `json:"parts,omitempty"`
	PartsBefore wire.Fields `json:"parts_before,omitempty"`
	// NoVersion tells a person why Version is missing.
	NoVersion string `json:"no_version,omitempty"`
	// Doubt, when set, rules out any automatic undo.
	Doubt *Cause `json:"doubt,omitempty"`

	fetch func() *Evidence
}

// NamesWrongObject reports that the action wrote another object than the evidence names, so that even an owner
// cannot undo it through the guard. It may be called on nil.
func (e *Evidence) NamesWrongObject() bool {
	return e != nil && e.Doubt != nil && e.Doubt.Code == WrongObject
}

// Earlier returns all that is known of the record before the write, or nil.
func (e *Evidence) Earlier() wire.Fields {
	e = e.Whole()
	return record.Join(e.OutOfScopeBefore, e.Before)
}

// Shown returns all that was seen of the record after the write, or nil.
func (e *Evidence) Shown() wire.Fields {
	e = e.Whole()
	return record.Join(e.OutOfScope, e.Written)
}

// Snapshot is a record as one read found it.
type Snapshot struct {
	Version wire.Version `json:"version,omitzero"`
	Fields  wire.Fields  `json:"fields,omitempty"`
	Parts   wire.Fields  `json:"parts,omitempty"`
	At      time.Time    `json:"at"`
}

// SnapshotOf returns the record that a read found.
func SnapshotOf(read wire.Observation, at time.Time) *Snapshot {
	return &Snapshot{Version: read.Version, Fields: read.Fields, Parts: read.Parts, At: at}
}
