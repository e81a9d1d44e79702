package sealer

import (
	"context"
	"time"

	"example.com/guard/internal/seal"
	"example.com/guard/internal/store"
	"example.com/guard/internal/wire"
)

// A block takes no further row of events once it has one of these, which keeps the tenant's lock brief.
const (
	blockRows    = 4000
	blockLeaves  = 16_000
	blockRemoved = 200
)

// draft is the next block.
type draft struct {
	seal.Block
	leaves  seal.Builder
	removed removals
	// told has the last event that tells of each piece of evidence and each decision.
	told map[seal.Name]telling
	ids  [seal.Decision + 1][]string
	rows int
	// full is set if more events may be waiting.
	full bool
}

type telling struct {
	at     seal.Position
	change seal.Change
}

// gather takes the events that follow the head, below a position, and then the evidence and decisions that they tell of.
func gather(ctx context.Context, tx store.Sealing, head *seal.Block, below int64) (*draft, error) {
	d := &draft{told: map[seal.Name]telling{}}
	d.ThroughCommit, d.ThroughRow = head.ThroughCommit, head.ThroughRow
	if head.Number == 0 || head.Released {
		released, err := tx.ReleasedThrough(ctx)
		if err != nil {
			return nil, err
		}
		if err := tx.RowsAfter(ctx, head, min(below, released+1), blockRows, d.takeReleased); err != nil {
			return nil, err
		}
		d.full = d.Released
	}
	if !d.Released {
		if err := tx.RowsAfter(ctx, head, below, blockRows, d.take); err != nil {
			return nil, err
		}
	}
	return d, eachHeld(ctx, tx.History, d.ids[seal.Evidence], d.ids[seal.Decision], func(r seal.Record) {
		if told, ok := d.told[r.Name]; ok {
			r.Position = told.at
			d.leaves.Add(&r, told.change)
		}
	})
}

func (d *draft) takeReleased(row *store.EventRow) {
	d.Released = true
	d.take(row)
}

func (d *draft) take(row *store.EventRow) {
	if d.full {
		return
	}
	eachEvent(row, func(r seal.Record) {
		d.leaves.Add(&r, seal.Unchanged)
		d.removed.note(&r)
		if r.Closed != "" {
			d.tell(seal.Name{Kind: seal.Decision, Task: r.Task, ID: r.Closed}, r.Position, seal.Final)
		}
		if r.Change != seal.Unchanged {
			d.tell(seal.Name{Kind: seal.Evidence, Task: r.Task, ID: r.Action}, r.Position, r.Change)
		}
	})
	d.rows++
	d.ThroughCommit, d.ThroughRow = row.Position.Commit, row.Position.Row
	d.full = d.rows == blockRows || d.leaves.Len() >= blockLeaves || len(d.removed.tasks) >= blockRemoved
}

func (d *draft) tell(of seal.Name, at seal.Position, change seal.Change) {
	earlier, known := d.told[of]
	if !known {
		d.ids[of.Kind] = append(d.ids[of.Kind], of.ID)
	}
	d.told[of] = telling{at, max(earlier.change, change)}
}

// extend adds one block to a tenant's chain if there is anything to seal, and reports whether more may be waiting.
func (s *Sealer) extend(ctx context.Context, tenant wire.Tenant, below int64) (more bool, err error) {
	var added *draft
	key, remembered := s.store.Keys().SigningKey(), s.heads[tenant]
	err = s.store.Seal(ctx, tenant, func(ctx context.Context, tx store.Sealing) error {
		head, err := tx.Head(ctx)
		if err != nil || head.Signed() && key == nil {
			return err
		}
		d, err := gather(ctx, tx, head, below)
		if err != nil || d.rows == 0 && !s.awaitsSignature(head.Checkpoint) {
			return err
		}
		if remembered.Number > 0 {
			has, err := tx.Has(ctx, remembered)
			if err != nil {
				return err
			}
			if !has {
				d.Lost = remembered.Number
			}
		}
		d.Tenant, d.SealedAt = tenant, s.store.Now().UTC().Truncate(time.Microsecond)
		d.Finish(&d.leaves, head.Checkpoint, key)
		if err := tx.Append(ctx, &d.Block); err != nil {
			return err
		}
		added = d
		return d.removed.sweep(ctx, tx)
	})
	if err != nil || added == nil {
		return false, err
	}
	if s.heads[tenant] = added.Checkpoint; added.Lost != 0 {
		s.log.WarnContext(ctx, "the history's chain has lost blocks, and is sealed again from there", "tenant", tenant, "had_block", added.Lost, "block", added.Number)
	}
	return added.full, nil
}

// awaitsSignature holds for a chain from before there was a data key. An empty block signs it.
func (s *Sealer) awaitsSignature(head seal.Checkpoint) bool {
	return head.Number > 0 && !head.Signed() && s.store.Keys().HasKey()
}
