package sealer

import (
	"context"
	"maps"
	"slices"
	"time"

	"example.com/guard/internal/seal"
	"example.com/guard/internal/store"
	"example.com/guard/internal/wire"
)

// removals is where events say that values have gone, and so where salts may have to go too.
type removals struct {
	tasks map[wire.TaskID]bool
	// before is for the events of no task.
	before time.Time
}

func (m *removals) note(r *seal.Record) {
	var tasks []wire.TaskID
	var before time.Time
	switch {
	case r.Retention != nil:
		tasks, before = r.Retention.Tasks, r.Retention.Cutoff
	case r.Erasure == seal.NoErasure:
		return
	case r.Task != "":
		tasks = []wire.TaskID{r.Task}
	default:
		before = r.At.Add(clockSlack)
	}
	if m.tasks == nil {
		m.tasks = map[wire.TaskID]bool{}
	}
	for _, id := range tasks {
		m.tasks[id] = true
	}
	if before.After(m.before) {
		m.before = before
	}
}

// clockSlack allows for an event whose replica's clock was ahead.
const clockSlack = time.Hour

func (m *removals) none() bool { return m.tasks == nil }

func (m *removals) touches(l *seal.Leaf) bool {
	return (m.tasks[l.Task] || !l.At.IsZero() && l.At.Before(m.before)) && l.Salted()
}

func keyOf(name seal.Name) seal.Name {
	if name.Kind != seal.Event {
		name.Position = seal.Position{}
	}
	return name
}

// destroySalts clears the block's salts of the values that are blank or gone. It looks at each record, because an event
// does not say which of a task's reasons went.
func (m *removals) destroySalts(ctx context.Context, history store.History, b *seal.Block) (changed bool, err error) {
	var rows []seal.Position
	var ids [seal.Decision + 1][]string
	if b.EachLeaf(func(l *seal.Leaf) {
		switch {
		case !m.touches(l):
		case l.Kind == seal.Event:
			rows = append(rows, seal.Position{Commit: l.Position.Commit, Row: l.Position.Row})
		default:
			ids[l.Kind] = append(ids[l.Kind], l.ID)
		}
	}) != nil {
		return false, nil //nolint:nilerr // A damaged block is for verify to report, and must not stop the sealing.
	}
	now := map[seal.Name]seal.Record{}
	found := func(r seal.Record) { now[r.Name] = r }
	if len(rows) > 0 {
		err = history.RowsAt(ctx, slices.Compact(rows), func(row *store.EventRow) error {
			eachEvent(row, found)
			return nil
		})
	}
	if err == nil {
		err = eachHeld(ctx, history, ids[seal.Evidence], ids[seal.Decision], found)
	}
	if err != nil {
		return false, err
	}
	err = b.EachLeaf(func(l *seal.Leaf) {
		if !m.touches(l) {
			return
		}
		for i, value := range now[keyOf(l.Name)].Parts {
			if value == (seal.Digest{}) && l.Parts[i].Salted() {
				l.Parts[i].DestroySalt()
				changed = true
			}
		}
	})
	return changed, err
}

func (m *removals) sweep(ctx context.Context, tx store.Sealing) error {
	if m.none() {
		return nil
	}
	return tx.SaltedBlocks(ctx, slices.Collect(maps.Keys(m.tasks)), m.before, func(b *seal.Block) error {
		changed, err := m.destroySalts(ctx, tx.History, b)
		if err != nil || !changed {
			return err
		}
		return tx.StoreSalts(ctx, b)
	})
}

// ExportBlocks calls each with every block, with salts only for the values that an export shows. So it leaves out those
// that the sealer is yet to destroy.
func ExportBlocks(ctx context.Context, history store.History, each func(*seal.Block) error) error {
	var pending removals
	if err := history.UnsealedRemovals(ctx, func(row *store.EventRow) error {
		eachEvent(row, func(r seal.Record) { pending.note(&r) })
		return nil
	}); err != nil {
		return err
	}
	return history.Blocks(ctx, func(b *seal.Block) error {
		if !pending.none() {
			if _, err := pending.destroySalts(ctx, history, b); err != nil {
				return err
			}
		}
		_ = b.EachLeaf(func(l *seal.Leaf) { // a damaged block is exported as it is
			for _, part := range l.Parts[seal.ShownParts:] {
				part.DestroySalt()
			}
		})
		return each(b)
	})
}
