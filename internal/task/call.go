package task

import (
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/wire"
)

// CallKind is what a Call does.
type CallKind string

// The calls.
const (
	ReadCall   CallKind = "read"
	SendCall   CallKind = "send"
	LookupCall CallKind = "lookup"
	// CheckCall finds out what an applied undo has left: by its Lookup, if it has one, and by a read, if Read is set.
	CheckCall CallKind = "check"
	// ReviewCall reads a record for a handoff's diff.
	ReviewCall CallKind = "review"
)

// Call is a remote call that may be made once the commit that records it has succeeded.
type Call struct {
	Kind         CallKind
	Task         Key
	Write        wire.WriteID
	Handoff      HandoffID
	FencingToken int64
	// Digest and At tell the write and the attempt from others that a failover has put in their place.
	Digest    string
	At        time.Time
	Operation *connector.Operation
	Lookup    *connector.Lookup
	Command   wire.Command
	Vars      wire.Vars
	Read      bool
	// History is set when a read's answer is judged with the history of its record or, if Parts is set, with that of
	// each item that differs from them.
	History *HistoryQuery
	Parts   wire.Fields
	Load
	// Lease is how long the call may run.
	Lease time.Duration
	Trace string
}

// Load is what a call takes of its system's limit.
type Load struct {
	Slots int
	// ForBatch is set if the call gives way to other work.
	ForBatch bool
}

// bytesPerSlot is how much a call's write may hold for each slot that it takes.
const bytesPerSlot = 128 << 10

// Load returns that of a call for the write. A large one counts as several, so that a limit on calls bounds their memory too.
func (t *Task) Load(w *Write) Load {
	bytes := w.ValueBytes()
	if w.Intent != nil {
		bytes += t.ActionOf(w).ValueBytes()
	}
	return Load{Slots: 1 + bytes/bytesPerSlot, ForBatch: w.Intent != nil && w.Intent.ByBatch}
}
