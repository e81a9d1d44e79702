package seal

import (
	"iter"
	"math"
	"time"

	"example.com/guard/internal/wire"
)

// pass checks the records of some of the tasks.
type pass struct {
	*verifier
	mine func(wire.TaskID) bool
	// erased and retired have where the last event is that tells so. erased is by the key that erasureOf gives.
	erased  map[Name]Position
	retired map[wire.TaskID]Position
	// cutoffs are those of retention, for events of no task. One that a later one makes needless is dropped.
	cutoffs []cutoff
	// awaited has what the events that are not sealed say of evidence and decisions.
	awaited map[Name]Change
	// held has the leaf that counts for each piece of evidence and each decision.
	held map[Name]*heldLeaf
}

type cutoff struct {
	at     Position
	before time.Time
}

type heldLeaf struct {
	Leaf
	found bool
}

func newPass(v *verifier, mine func(wire.TaskID) bool) *pass {
	return &pass{verifier: v, mine: mine, erased: map[Name]Position{}, retired: map[wire.TaskID]Position{}, awaited: map[Name]Change{}, held: map[Name]*heldLeaf{}}
}

func (p *pass) run() error {
	if err := p.source.Events(p.noteEvent); err != nil {
		return err
	}
	if err := p.checkEvents(); err != nil {
		return err
	}
	return p.checkHeld()
}

// noteEvent takes an event at its word. If it was forged among the sealed ones, checkEvents finds that.
func (p *pass) noteEvent(r *Record) error {
	if r.Retention != nil && r.Task == "" {
		for _, id := range r.Retention.Tasks {
			if p.mine(id) && id != "" {
				p.retired[id] = r.Position
			}
		}
		if before := r.Retention.Cutoff; !before.IsZero() {
			for len(p.cutoffs) > 0 && !p.cutoffs[len(p.cutoffs)-1].before.After(before) && (!p.sealed(p.cutoffs[len(p.cutoffs)-1].at) || p.sealed(r.Position)) {
				p.cutoffs = p.cutoffs[:len(p.cutoffs)-1]
			}
			p.cutoffs = append(p.cutoffs, cutoff{r.Position, before})
		}
	}
	evidence := Name{Kind: Evidence, Task: r.Task, ID: r.Action}
	switch {
	case !p.mine(r.Task):
	case r.Erasure != NoErasure:
		p.erased[Name{Task: r.Task}], p.erased[Name{Task: r.Task, ID: r.Action}] = r.Position, r.Position
		if r.Erasure == OfValues {
			p.erased[evidence] = r.Position
		}
	case p.sealed(r.Position):
	case r.Closed != "":
		p.awaited[Name{Kind: Decision, Task: r.Task, ID: r.Closed}] = Replaced
	case r.Change != Unchanged:
		p.awaited[evidence] = max(p.awaited[evidence], r.Change)
	}
	return nil
}

// covered reports that the event at the position comes after the leaf, and so can account for what became of it.
func (p *pass) covered(l *Leaf, by Position) bool {
	if by.Compare(l.Position) <= 0 {
		return false
	}
	if !p.sealed(by) {
		p.provisional(l.Name)
	}
	return true
}

func (p *pass) provisional(name Name) {
	if p.Provisional++; p.Provisional == 1 || name.Position.Compare(p.FirstProvisional.Position) < 0 {
		p.FirstProvisional = name
	}
}

// mayBeGone reports that retention accounts for a missing record, and counts it.
func (p *pass) mayBeGone(l *Leaf) bool {
	gone := l.Task != "" && p.covered(l, p.retired[l.Task])
	for i := 0; !gone && !l.At.IsZero() && i < len(p.cutoffs); i++ {
		gone = l.At.Before(p.cutoffs[i].before) && p.covered(l, p.cutoffs[i].at)
	}
	if gone {
		p.Retired++
	}
	return gone
}

// compare returns whether the record is as it was sealed, but for parts that are now blank and those that are skipped.
func compare(l *Leaf, r *Record, skip func(part int) bool) (same, blanked bool) {
	for i, part := range l.Parts {
		switch {
		case r.Shown && i >= ShownParts, skip != nil && skip(i), part.holds(r.Parts[i]):
		case r.Parts[i] == Digest{} && i < DoubtCode:
			blanked = true
		default:
			return false, false
		}
	}
	return l.Kept == r.Kept && l.Task == r.Task, blanked
}

// erasureOf returns what must have been erased for the record to be blank: an action's values, its reasons, or anything in the task.
func erasureOf(r *Record) Name {
	if r.Kind == Evidence {
		return r.Name
	}
	return Name{Task: r.Task, ID: r.Action}
}

// accept counts a record that compare has passed, unless the history does not account for its state.
func (p *pass) accept(l *Leaf, r *Record, blanked bool) {
	switch retirement := p.retired[l.Task]; {
	case retirement.Compare(l.Position) > 0:
		p.note(recordProblem(l.Name, Inserted, ": event "+retirement.String()+" says that retention removed it"))
	case blanked && (r.Erasure != NoErasure || !p.covered(l, p.erased[erasureOf(r)])):
		p.note(recordProblem(l.Name, Changed, ": a value was blanked, and no record.erased event covers that"))
	case blanked:
		p.Erased++
	}
	p.Present[l.Kind]++
}

// checkEvents walks the leaves and the events side by side. On the way it gathers the other leaves.
func (p *pass) checkEvents() error {
	var block *Block
	var walkErr error
	next, stop := iter.Pull(func(yield func(*Leaf) bool) {
		walkErr = p.eachLeaf(func(b *Block, l *Leaf) bool {
			if block = b; l.Kind == Event {
				return yield(l)
			}
			if p.mine(l.Task) {
				p.hold(l)
			}
			return true
		})
	})
	defer stop()
	l, more := next()
	passOver := func(until Position) {
		for ; more && l.Position.Compare(until) < 0; l, more = next() {
			if p.mine(l.Task) && !p.mayBeGone(l) {
				p.noteMismatch(l, nil)
			}
		}
	}
	var last Position
	err := p.source.Events(func(r *Record) error {
		switch passOver(r.Position); {
		case more && l.Position == r.Position:
			if same, blanked := compare(l, r, nil); !same {
				p.noteMismatch(l, r)
			} else if p.mine(l.Task) {
				if p.accept(l, r, blanked); !block.Released {
					p.LongestWait = max(p.LongestWait, block.SealedAt.Sub(r.At))
				}
			}
			l, more = next()
		case p.sealed(r.Position) || r.Position.Compare(last) <= 0:
			p.noteMismatch(nil, r)
		case p.mine(r.Task):
			if p.Unsealed++; p.UnsealedSince.IsZero() || r.At.Before(p.UnsealedSince) {
				p.UnsealedSince = r.At
			}
		}
		last = r.Position
		return nil
	})
	if err != nil {
		return err
	}
	passOver(afterAll)
	return walkErr
}

var afterAll = Position{Commit: math.MaxInt64, Row: math.MaxInt, Index: math.MaxInt}

func isDoubt(part int) bool { return part == DoubtText || part == DoubtCode }

// hold lets a later leaf change only what the guard can. So an edit is not made good by being sealed again.
func (p *pass) hold(l *Leaf) {
	name := Name{Kind: l.Kind, Task: l.Task, ID: l.ID}
	switch earlier := p.held[name]; {
	case earlier != nil && earlier.Change == Final:
	case earlier == nil || l.Change >= Replaced:
		p.held[name] = &heldLeaf{Leaf: l.detached()}
	default:
		for i, part := range l.detached().Parts {
			if isDoubt(i) && part.digest != nil {
				earlier.Parts[i] = part
			}
		}
	}
}

func (p *pass) checkHeld() error {
	err := p.source.Held(func(r *Record) error {
		if p.mine(r.Task) {
			p.checkOne(r)
		}
		return nil
	})
	for _, l := range p.held {
		if !l.found && !p.mayBeGone(&l.Leaf) {
			p.note(recordProblem(l.Name, Removed, ""))
		}
	}
	return err
}

func (p *pass) checkOne(r *Record) {
	l, awaited := p.held[r.Name], p.awaited[r.Name]
	if l == nil {
		if name := r.Name; awaited == Unchanged {
			name.Position = afterAll
			p.note(recordProblem(name, Inserted, ""))
		}
		p.Unsealed++
		return
	}
	again := l.found
	l.found = true
	same, blanked := compare(&l.Leaf, r, nil)
	amended, amendedBlank := compare(&l.Leaf, r, isDoubt)
	switch {
	case same && again:
		p.note(recordProblem(l.Name, Inserted, " a second time"))
	case same:
		p.accept(&l.Leaf, r, blanked)
	case !again && l.Change != Final && (awaited == Replaced || awaited == Amended && (r.Final || amended && !amendedBlank)):
		p.Unsealed++
		p.provisional(l.Name)
	default:
		changed := recordProblem(l.Name, Changed, "")
		changed.found = new(*r)
		p.note(changed)
	}
}
