package task

import (
	"time"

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
	// Unpinned is a `before` that was read, but that the write was not conditional on.
	Unpinned Source = "unpinned"
)

// Evidence is what an action provably wrote. An agent's or an owner's evidence may be replaced by the system's.
// Observed and verified evidence is immutable.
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
	// NoVersion tells a person why Version is missing.
	NoVersion string `json:"no_version,omitempty"`
	// Doubt, when set, rules out any automatic undo.
	Doubt *Cause `json:"doubt,omitempty"`
}

// NamesWrongObject reports that the action wrote another object than the evidence names, so that even an owner
// cannot undo it through the guard. It may be called on nil.
func (e *Evidence) NamesWrongObject() bool {
	return e != nil && e.Doubt != nil && e.Doubt.Code == WrongObject
}

// Snapshot is a record as one read found it.
type Snapshot struct {
	Version wire.Version `json:"version,omitzero"`
	Fields  wire.Fields  `json:"fields,omitempty"`
	At      time.Time    `json:"at"`
}
