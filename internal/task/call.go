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
	// ReviewCall reads a record for a handoff's diff.
	ReviewCall CallKind = "review"
)

// Call is a remote call that may be made once the commit that records it has succeeded.
type Call struct {
	Kind         CallKind
	Task         Key
	Write        wire.WriteID
	Handoff      HandoffID
	FencingToken int
	Operation    *connector.Operation
	Lookup       *connector.Lookup
	Command      wire.Command
	Vars         wire.Vars
	// Lease is how long the call may run.
	Lease time.Duration
	Trace string
}
