package seal

// mismatch is a place where the events are not the sealed ones.
type mismatch struct {
	// sealed is what belongs there, and found is what is there. One may be nil.
	sealed, found *entry
}

type entry struct {
	Name
	kept Digest
}

func (m *mismatch) position() Position {
	if m.sealed != nil {
		return m.sealed.Position
	}
	return m.found.Position
}

func (v *verifier) noteMismatch(l *Leaf, r *Record) {
	m := &mismatch{}
	if l != nil {
		m.sealed = &entry{l.Name, l.Kept}
	}
	if r != nil {
		m.found = &entry{r.Name, r.Kept}
	}
	if v.mismatch == nil || m.position().Compare(v.mismatch.position()) < 0 {
		v.mismatch = m
	}
}

// explainMismatch tells the faults apart by whether the history has lost the one event, and gained the other.
// An event's id is its place, so removing one from a row of events renames those after it.
func (v *verifier) explainMismatch() error {
	m := v.mismatch
	if m == nil {
		return nil
	}
	var lost, gained int
	count := func(kept Digest, n int) {
		if m.sealed != nil && kept == m.sealed.kept {
			lost += n
		}
		if m.found != nil && kept == m.found.kept {
			gained -= n
		}
	}
	if err := v.eachLeaf(func(_ *Block, l *Leaf) bool { count(l.Kept, 1); return true }); err != nil {
		return err
	}
	if err := v.source.Events(func(r *Record) error { count(r.Kept, -1); return nil }); err != nil {
		return err
	}
	switch both := m.sealed != nil && m.found != nil; {
	case both && (m.sealed.kept == m.found.kept || lost > 0 && gained > 0):
		v.note(recordProblem(m.sealed.Name, Changed, ""))
	case lost > 0:
		v.note(recordProblem(m.sealed.Name, Removed, ""))
	case gained > 0:
		v.note(recordProblem(m.found.Name, Inserted, ""))
	case m.sealed != nil:
		v.note(recordProblem(m.sealed.Name, Reordered, ""))
	default:
		v.note(recordProblem(m.found.Name, Reordered, ""))
	}
	return nil
}

// explainHeld tells whether changed evidence, or a changed decision, is another that was sealed. That may be in any pass.
func (v *verifier) explainHeld() error {
	if v.Problem == nil || v.Problem.found == nil {
		return nil
	}
	moved, name := *v.Problem.found, v.Problem.found.Name
	name.Position = v.Problem.at
	return v.eachLeaf(func(_ *Block, l *Leaf) bool {
		if l.Kind != name.Kind || l.Kept != moved.Kept || l.Task == name.Task && l.ID == name.ID {
			return true
		}
		moved.Task = l.Task
		if same, blanked := compare(l, &moved, nil); !same || blanked {
			return true
		}
		v.Problem = recordProblem(name, Reordered, ": in its place is "+l.String())
		return false
	})
}
