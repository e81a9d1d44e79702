package sealer

import (
	"context"

	"example.com/guard/internal/seal"
	"example.com/guard/internal/store"
)

type source struct {
	ctx     context.Context
	history store.History
}

// Source returns a snapshot's history, for seal.Verify.
func Source(ctx context.Context, s *store.Snapshot) seal.Source { return source{ctx, s.History()} }

func (s source) Blocks(each func(*seal.Block) error) error { return s.history.Blocks(s.ctx, each) }

func (s source) Events(each func(*seal.Record) error) error {
	return s.history.EachRow(s.ctx, func(row *store.EventRow) (err error) {
		eachEvent(row, func(r seal.Record) {
			if err == nil {
				err = each(&r)
			}
		})
		return err
	})
}

func (s source) Held(each func(*seal.Record) error) error {
	if err := s.history.Evidence(s.ctx, nil, func(h store.Held) error { return each(new(evidenceRecord(h))) }); err != nil {
		return err
	}
	return s.history.Decisions(s.ctx, nil, func(h store.Held) error { return each(new(DecisionRecord(h.Task, h.ID, h.Decision))) })
}

// eachHeld calls each with the records of some evidence and decisions, by the ids of their actions and handoffs.
func eachHeld(ctx context.Context, history store.History, actions, handoffs []string, each func(seal.Record)) (err error) {
	if len(actions) > 0 {
		err = history.Evidence(ctx, actions, func(h store.Held) error {
			each(evidenceRecord(h))
			return nil
		})
	}
	if err != nil || len(handoffs) == 0 {
		return err
	}
	return history.Decisions(ctx, handoffs, func(h store.Held) error {
		each(DecisionRecord(h.Task, h.ID, h.Decision))
		return nil
	})
}
