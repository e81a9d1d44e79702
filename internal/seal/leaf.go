package seal

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"time"

	"example.com/guard/internal/wire"
)

const saltBytes = 16

// Leaf is a record as it was sealed.
type Leaf struct {
	Name
	Change Change
	// At is set for an event that retention may drop by its age.
	At    time.Time
	Kept  Digest
	Parts [maxParts]Part
}

// Part is a value that erasure may blank. Both slices are nil if it was blank when it was sealed, and else are the block's own bytes.
type Part struct{ digest, salt []byte }

func salted(salt []byte, value Digest) Digest {
	var text [saltBytes + sha256.Size]byte
	copy(text[:], salt)
	copy(text[saltBytes:], value[:])
	return sha256.Sum256(text[:])
}

// Salted reports that the part has a salt, with which a guess at its value can be checked.
func (p Part) Salted() bool { return p.salt != nil && [saltBytes]byte(p.salt) != [saltBytes]byte{} }

// DestroySalt clears the salt in its block.
func (p Part) DestroySalt() { clear(p.salt) }

func (p Part) holds(value Digest) bool {
	if p.digest == nil {
		return value == Digest{}
	}
	return Digest(p.digest) == salted(p.salt, value)
}

// Salted reports that some part has a salt.
func (l *Leaf) Salted() bool {
	for _, part := range l.Parts {
		if part.Salted() {
			return true
		}
	}
	return false
}

// A leaf's first byte has its kind in two bits, its change in two, and these flags.
const (
	hasTask = 1 << (4 + iota) // else it is that of the leaf before
	hasTime
)

// Builder packs leaves.
type Builder struct {
	leaves, salts []byte
	last          Name
	count         int
}

// Len returns how many leaves there are.
func (b *Builder) Len() int { return b.count }

// Add seals a record. The change is that of evidence which is not final.
func (b *Builder) Add(r *Record, change Change) {
	if r.Final {
		change = Final
	}
	first := byte(r.Kind) | byte(change)<<2
	if r.Task != b.last.Task {
		first |= hasTask
	}
	if r.Kind == Event && r.Task == "" && r.Retention == nil {
		first |= hasTime
	}
	t := append(Text(b.leaves), first).Number(r.Position.Commit-b.last.Position.Commit, int64(r.Position.Row), int64(r.Position.Index))
	if first&hasTask != 0 {
		t = t.Add(string(r.Task))
	}
	if first&hasTime != 0 {
		t = t.Number(r.At.UnixMicro())
	}
	if r.Kind != Event {
		t = t.Add(r.ID)
	}
	t = append(append(t, r.Kept[:]...), 0)
	present := len(t) - 1
	for i, value := range r.Parts {
		if value != (Digest{}) {
			b.salts = append(b.salts, make([]byte, saltBytes)...)
			salt := b.salts[len(b.salts)-saltBytes:]
			_, _ = rand.Read(salt) // it never fails
			digest := salted(salt, value)
			t[present] |= 1 << i
			t = append(t, digest[:]...)
		}
	}
	b.leaves, b.last = t, r.Name
	b.count++
}

// reader takes packed bytes apart. Once it has failed, it returns zeros.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) take(n int) []byte {
	if r.failed = r.failed || n > len(r.rest); r.failed {
		return make([]byte, n)
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) number() int64 {
	value, n := binary.Varint(r.rest)
	if r.failed = r.failed || n <= 0; !r.failed {
		r.rest = r.rest[n:]
	}
	return value
}

func (r *reader) text() string {
	length, n := binary.Uvarint(r.rest)
	if r.failed = r.failed || n <= 0 || length > uint64(len(r.rest)); r.failed {
		return ""
	}
	r.rest = r.rest[n:]
	return string(r.take(int(length)))
}

var errLeaves = errors.New("its leaves or salts cannot be read")

// EachLeaf calls each with the block's leaves: its events in order, and then evidence and decisions. The leaf is reused.
func (b *Block) EachLeaf(each func(*Leaf)) error {
	in, salts := reader{rest: b.Leaves}, reader{rest: b.Salts}
	for l := new(Leaf); len(in.rest) > 0; {
		first := in.take(1)[0]
		*l = Leaf{Change: Change(first >> 2 & 3), Name: Name{
			Kind: Kind(first & 3), Task: l.Task, Position: Position{l.Position.Commit + in.number(), int(in.number()), int(in.number())},
		}}
		if first&hasTask != 0 {
			l.Task = wire.TaskID(in.text())
		}
		if first&hasTime != 0 {
			l.At = time.UnixMicro(in.number())
		}
		if l.Kind != Event {
			l.ID = in.text()
		}
		l.Kept = Digest(in.take(sha256.Size))
		present := in.take(1)[0]
		for i := range l.Parts {
			if present&(1<<i) != 0 {
				l.Parts[i] = Part{digest: in.take(sha256.Size), salt: salts.take(saltBytes)}
			}
		}
		if in.failed || salts.failed || l.Kind > Decision || present>>maxParts != 0 {
			return errLeaves
		}
		each(l)
	}
	if len(salts.rest) > 0 {
		return errLeaves
	}
	return nil
}

// detached returns a copy that keeps no block in memory.
func (l *Leaf) detached() Leaf {
	own := *l
	for i, part := range own.Parts {
		own.Parts[i] = Part{digest: bytes.Clone(part.digest), salt: bytes.Clone(part.salt)}
	}
	return own
}
