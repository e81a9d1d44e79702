// Package seal is the hash chain over a tenant's history, and its check. It does no I/O.
//
// A [Record] is an event, a piece of evidence or a decision, reduced to digests. A [Builder] packs records into a [Block]
// as leaves. Each block's hash covers the one before, and its [Checkpoint] is signed. [Verify] compares a chain with the
// records that a [Source] has now.
package seal

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"time"

	"example.com/guard/internal/wire"
)

// Digest is a SHA-256. The zero value stands for nothing.
type Digest [sha256.Size]byte

// Text is what a digest is made of. Each piece carries its length, so that none can pass for a part of another.
type Text []byte

// Add appends strings.
func (t Text) Add(pieces ...string) Text {
	for _, piece := range pieces {
		t = append(binary.AppendUvarint(t, uint64(len(piece))), piece...)
	}
	return t
}

// Number appends numbers.
func (t Text) Number(numbers ...int64) Text {
	for _, n := range numbers {
		t = binary.AppendVarint(t, n)
	}
	return t
}

// Flags appends up to eight flags.
func (t Text) Flags(flags ...bool) Text {
	var bits byte
	for i, set := range flags {
		if set {
			bits |= 1 << i
		}
	}
	return append(t, bits)
}

// Time appends an instant.
func (t Text) Time(at time.Time) Text { return t.Number(at.Unix(), int64(at.Nanosecond())) }

// Digest returns the text's.
func (t Text) Digest() Digest { return sha256.Sum256(t) }

// Kind is what a record is.
type Kind byte

// The kinds.
const (
	Event Kind = iota
	Evidence
	Decision
)

// Position is an event's place in its tenant's feed.
type Position struct {
	Commit     int64
	Row, Index int
}

// Compare orders positions.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.Commit, other.Commit), cmp.Compare(p.Row, other.Row), cmp.Compare(p.Index, other.Index))
}

// row returns the position of the row that holds the event.
func (p Position) row() Position { return Position{Commit: p.Commit, Row: p.Row} }

// String is the event's id.
func (p Position) String() string { return fmt.Sprintf("%d-%d-%d", p.Commit, p.Row, p.Index) }

// Name tells a record from all others.
type Name struct {
	Kind Kind
	Task wire.TaskID
	// ID is that of the evidence's action, or of the decision's handoff.
	ID string
	// Position is an event's own. In the chain, evidence and a decision have that of the event which told of them.
	Position Position
}

func (n Name) String() string {
	var in string
	if n.Task != "" {
		in = fmt.Sprintf(" in task %q", n.Task)
	}
	switch {
	case n.Kind == Event:
		return "event " + n.Position.String() + in
	case n.Kind == Evidence:
		return fmt.Sprintf("the evidence of action %q%s", n.ID, in)
	case n.ID == "":
		return "a decision" + in
	default:
		return fmt.Sprintf("the decision on handoff %q%s", n.ID, in)
	}
}

// The parts of evidence. An export shows the first ShownParts of them. Erasure may blank those before DoubtCode.
const (
	ShownValues = iota
	DoubtText
	StoredValues
	StoredNoVersion
	DoubtCode
	StoredNumbers
	maxParts

	ShownParts = DoubtText + 1
)

// Change says what may have become of an action's evidence.
type Change byte

// The changes, each of which allows those before it.
const (
	Unchanged Change = iota
	// Amended evidence has gained a doubt, or has given way to the system's.
	Amended
	// Replaced evidence is new altogether.
	Replaced
	// Final is a decision, or evidence that the system gave. No later leaf counts against it.
	Final
)

// Erasure says what an event tells of having erased.
type Erasure byte

// The erasures. One of values covers reasons too.
const (
	NoErasure Erasure = iota
	OfReasons
	OfValues
)

// Record is a record as it is now.
type Record struct {
	Name
	// Kept is the digest of all that erasure leaves.
	Kept Digest
	// Parts are the digests of what erasure may blank, each zero if it is blank. They are never stored without a salt.
	Parts [maxParts]Digest
	// Shown is set when the source has only the ShownParts.
	Shown bool
	Final bool

	// The rest is for events.
	At time.Time
	// Action is the one that the event is about, and whose evidence may have had the Change.
	Action  string
	Change  Change
	Erasure Erasure
	// Closed is the handoff that may have got a decision.
	Closed string
	// Retention is nil unless the event tells of it.
	Retention *Retention
}

// Retention is what retention has removed: all of some tasks, or events of no task from before a cutoff.
type Retention struct {
	Tasks  []wire.TaskID
	Cutoff time.Time
}

// Damaged returns a record that cannot be read. It equals no record that can.
func Damaged(name Name) Record { return Record{Name: name, Kept: Text{}.Add("damaged").Digest()} }
