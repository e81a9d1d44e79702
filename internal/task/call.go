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
	// Slots is how much of its system's limit the call takes.
	Slots int
	// Lease is how long the call may run.
	Lease time.Duration
	Trace string
}

// bytesPerSlot is how much a call's write may hold for each slot that it takes.
const bytesPerSlot = 128 << 10

// Slots returns how many calls one for the write counts as, so that a limit on calls bounds their memory too.
func (t *Task) Slots(w *Write) int {
	bytes := w.ValueBytes()
	if w.Intent != nil {
		bytes += t.ActionOf(w).ValueBytes()
	}
	return 1 + bytes/bytesPerSlot
}
