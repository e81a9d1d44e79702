package seal

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"

	"example.com/guard/internal/wire"
)

// Source is a tenant's history at one instant. Each method may be called many times, and Blocks while Events runs.
// Each stops at the first error of its callback, and returns it.
type Source interface {
	// Blocks and Events give theirs in the order in which they are stored.
	Blocks(each func(*Block) error) error
	Events(each func(*Record) error) error
	// Held gives the evidence and the decisions, in any order.
	Held(each func(*Record) error) error
}

// Trust is all that Verify takes from outside the source.
type Trust struct {
	Tenant wire.Tenant
	// With no Keys, only a chain with no signatures passes.
	Keys  []ed25519.PublicKey
	Known []Checkpoint
	// Accepted is the hash of a block up to which a person has accounted for every Break.
	Accepted Hex
	// PassRecords bounds memory: a history with more evidence and decisions than that is read in several passes.
	// Zero is the default.
	PassRecords int
}

const defaultPassRecords = 250_000

// errStop ends a walk early.
var errStop = errors.New("stop")

func unlessStopped(err error) error {
	if errors.Is(err, errStop) {
		return nil
	}
	return err
}

type verifier struct {
	Report
	source Source
	trust  Trust
	// through is the last row of events in the good blocks. What follows counts as not sealed.
	through Position
	// weight estimates the entries that a single pass would hold.
	weight int
	// mismatch is the first place where the events are not the sealed ones.
	mismatch *mismatch
}

// Verify checks the chain, and then the records against it. Its error is the source's.
func Verify(source Source, trust Trust) (Report, error) {
	v := &verifier{source: source, trust: trust}
	if err := v.checkChain(); err != nil {
		return v.Report, err
	}
	passes, seed := uint64(v.weight/cmp.Or(trust.PassRecords, defaultPassRecords)+1), maphash.MakeSeed()
	for n := range passes {
		p := newPass(v, func(id wire.TaskID) bool { return maphash.String(seed, string(id))%passes == n })
		if err := p.run(); err != nil {
			return v.Report, err
		}
	}
	if err := v.explainMismatch(); err != nil {
		return v.Report, err
	}
	err := v.explainHeld()
	return v.Report, err
}

// checkChain follows the blocks as far as they are good. It checks every signature, so a later block vouches for no bad one.
func (v *verifier) checkChain() error {
	known := slices.SortedFunc(slices.Values(v.trust.Known), func(a, b Checkpoint) int { return cmp.Compare(a.Number, b.Number) })
	var confirmed int64
	var confirmedThrough Position
	err := v.source.Blocks(func(b *Block) error {
		leaves, weight, err := v.checkBlock(b)
		if err != nil {
			v.chainProblem(v.through, "%v", err)
			return errStop
		}
		for ; len(known) > 0 && known[0].Number == b.Number; known = known[1:] {
			if !bytes.Equal(known[0].Hash, b.Hash) {
				v.chainProblem(confirmedThrough, "the chain was rewritten: block %d is not the one of the known checkpoint, so something in blocks %d to %d was changed", b.Number, confirmed+1, b.Number)
				return errStop
			}
			confirmed, confirmedThrough = b.Number, b.Through()
		}
		v.accept(b, leaves)
		v.weight += weight
		return nil
	})
	switch {
	case v.Problem != nil || err != nil:
	case len(known) > 0:
		last := known[len(known)-1]
		v.chainProblem(v.through, "the history was truncated: the chain has %d blocks, and a known checkpoint of %s is at block %d", v.Head.Number, last.SealedAt.Format("2006-01-02 15:04:05 MST"), last.Number)
	case len(v.trust.Keys) > 0 && v.Head.Number > 0 && !v.Head.Signed():
		v.chainProblem(Position{}, "no block is signed, though a key is known; a guard that has its data key signs within seconds of starting")
	}
	return unlessStopped(err)
}

// chainProblem tells of a problem that leaves all after a row of events unproved.
func (v *verifier) chainProblem(after Position, format string, values ...any) {
	from := "the first event"
	if after != (Position{}) {
		from = fmt.Sprintf("the first event after those with ids %d-%d-*", after.Commit, after.Row)
	}
	after.Row++
	v.note(&Problem{at: after, Text: fmt.Sprintf(format, values...) + ". Nothing is proved from " + from + " on"})
}

func (v *verifier) checkBlock(b *Block) (leaves, weight int, _ error) {
	var first string
	unreadable := b.EachLeaf(func(l *Leaf) {
		if leaves++; leaves == 1 {
			first = fmt.Sprintf(", which begins with %s,", l.Name)
		}
		if l.Kind != Event {
			weight++
		}
	})
	var why error
	switch {
	case b.Number != v.Head.Number+1:
		return 0, 0, fmt.Errorf("block %d was removed or reordered: block %d is in its place", v.Head.Number+1, b.Number)
	case b.Tenant != v.trust.Tenant:
		why = fmt.Errorf("it is tenant %q's", b.Tenant)
	case !bytes.Equal(b.Hash, b.hash(v.Head.Hash)):
		why = errors.New("it was changed, or does not follow the block before")
	case b.Signed():
		why = cmp.Or(b.CheckSignature(v.trust.Keys), unreadable)
	case v.Head.Signed():
		why = errors.New("it has no signature, and the block before has one")
	default:
		why = unreadable
	}
	if why != nil {
		return 0, 0, fmt.Errorf("block %d%s is not valid: %w", b.Number, first, why)
	}
	return leaves, weight + leaves/leavesPerEntry, nil
}

// leavesPerEntry allows for the tasks that are erased or retired, of which a pass holds little more than the id.
const leavesPerEntry = 32

func (v *verifier) accept(b *Block, leaves int) {
	if b.Released {
		v.Released, v.ReleasedAt = v.Released+leaves, b.SealedAt
	}
	if b.Lost != 0 || b.Signed() && b.Number > 1 && !v.Head.Signed() {
		v.Breaks = append(v.Breaks, Break{Checkpoint: b.Checkpoint, Lost: b.Lost})
	}
	if bytes.Equal(b.Hash, v.trust.Accepted) {
		for i := range v.Breaks {
			v.Breaks[i].Accepted = true
		}
	}
	v.Head, v.through = b.Checkpoint, b.Through()
}

func (v *verifier) sealed(p Position) bool {
	return v.Head.Number > 0 && p.row().Compare(v.through) <= 0
}

// eachLeaf calls each with the leaves of the good blocks, until it returns false.
func (v *verifier) eachLeaf(each func(*Block, *Leaf) bool) error {
	left, wanted := v.Head.Number, true
	return unlessStopped(v.source.Blocks(func(b *Block) error {
		if left--; left < 0 || !wanted {
			return errStop
		}
		return b.EachLeaf(func(l *Leaf) { wanted = wanted && each(b, l) })
	}))
}
