package seal

import (
	"fmt"
	"time"
)

// Fault is what has been done to a record.
type Fault string

// The faults.
const (
	Changed   Fault = "changed"
	Removed   Fault = "removed"
	Inserted  Fault = "inserted"
	Reordered Fault = "reordered"
)

// Problem is where history stops being as it was sealed.
type Problem struct {
	at   Position
	Text string
	// found is the evidence or decision that stands in the place of a sealed one.
	found *Record
}

func recordProblem(name Name, fault Fault, detail string) *Problem {
	return &Problem{at: name.Position, Text: fmt.Sprintf("%s was %s%s", name, fault, detail)}
}

// Break is a block at which the guard went on from a chain that it could not vouch for. Only a person can tell whether
// that was a failover or a first data key, or history that was rewritten for the guard to sign.
type Break struct {
	Checkpoint
	// Lost is a block that the chain no longer had. If it is zero, the blocks before this one have no signature.
	Lost int64
	// Accepted is set if Trust accepts this block or a later one.
	Accepted bool
}

// Report is what Verify found. Unless Problem is nil, the counts are incomplete.
type Report struct {
	// Problem is the first in the order of history.
	Problem *Problem
	// Head is the last good block, and is zero if there is none.
	Head Checkpoint
	// Present counts, by kind, the sealed records that are still there. Erased counts those of them with blanked values.
	Present                   [Decision + 1]int
	Erased, Retired, Unsealed int
	// UnsealedSince is the time of the first event that is not sealed.
	UnsealedSince time.Time
	// Provisional counts the sealed records that are blanked, gone or replaced on the word of an event that is not sealed.
	Provisional      int
	FirstProvisional Name
	// Released counts the records from before there was sealing, which had all been sealed by ReleasedAt.
	Released   int
	ReleasedAt time.Time
	Breaks     []Break
	// LongestWait is the longest that an event which is not released waited to be sealed.
	LongestWait time.Duration
}

func (r *Report) note(p *Problem) {
	if r.Problem == nil || p.at.Compare(r.Problem.at) < 0 {
		r.Problem = p
	}
}
