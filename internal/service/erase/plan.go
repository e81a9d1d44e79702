package erase

import (
	"context"
	"maps"
	"slices"
	"strings"

	"example.com/guard/internal/erasure"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// plan is where a record's values are.
type plan struct {
	record  erasure.Record
	tasks   []wire.TaskID
	batches []*task.Batch
	report  model.Erasure
}

// search holds the tasks that may have something of the record. One that cannot be read is true.
type search struct {
	Eraser
	record     erasure.Record
	unreadable map[wire.TaskID]bool
}

func (e Eraser) plan(ctx context.Context, r model.ErasureRequest) (p plan, err error) {
	if err := check(r); err != nil {
		return p, err
	}
	s := &search{Eraser: e, record: erasure.Record{System: wire.SystemName(r.System), Kinds: r.Kinds}, unreadable: map[wire.TaskID]bool{}}
	if err := s.findNamed(ctx, r.Actions); err != nil {
		return p, err
	}
	if r.Object != "" {
		if err := s.findRecord(ctx, wire.ObjectID(r.Object)); err != nil {
			return p, err
		}
	}
	if p.batches, err = s.findCopies(ctx); err != nil {
		return p, err
	}
	p.record, p.report = s.record, newReport(r, s.record)
	err = s.each(ctx, func(tx *task.Tx) error {
		actions := len(p.report.Actions)
		_, _, err := e.rehearse(ctx, tx, s.record, &p.report)
		if !tx.Changes().Empty() || len(p.report.Actions) > actions {
			p.tasks = append(p.tasks, tx.Task.ID)
		}
		return err
	})
	if err != nil {
		return p, err
	}
	for _, id := range slices.Sorted(maps.Keys(s.unreadable)) {
		if s.unreadable[id] {
			p.report.Unsettled = append(p.report.Unsettled, model.UnsettledWork{Kind: "task", ID: string(id), Task: string(id), State: "unreadable"})
		}
	}
	for _, b := range p.batches {
		if p.report.Batches = append(p.report.Batches, string(b.ID)); b.Started < len(b.Parts) {
			p.report.Unsettled = append(p.report.Unsettled, model.UnsettledWork{Kind: "batch", ID: string(b.ID), State: "running"})
		}
	}
	p.report = worded(p.report)
	return p, checkFound(r, p)
}

func checkFound(r model.ErasureRequest, p plan) error {
	for _, id := range r.Actions {
		if !slices.ContainsFunc(p.report.Actions, func(a model.ErasedAction) bool { return a.ID == id }) && len(p.report.Unsettled) == 0 {
			return refusal.New(refusal.NotFound, "not_found", "System %s has no action %q.", r.System, id).In("actions").Try("Nothing was erased. Check the id.")
		}
	}
	if len(p.tasks)+len(p.report.Unsettled) == 0 {
		return refusal.New(refusal.NotFound, "not_found", "The guard holds nothing of record %q in system %s.", r.Object, r.System).
			Try("Check the tenant, the system and the id. If they are right, it was never written through the guard or has passed the retention period.")
	}
	return nil
}

func (s *search) add(ids ...wire.TaskID) {
	for _, id := range ids {
		s.unreadable[id] = false // until each finds otherwise
	}
}

// each reads one task at a time, so that memory does not grow with their number.
func (s *search) each(ctx context.Context, use func(*task.Tx) error) error {
	for _, id := range slices.Sorted(maps.Keys(s.unreadable)) {
		err := s.withTask(ctx, id, use)
		if _, s.unreadable[id] = store.AsDamaged(err); err != nil && !s.unreadable[id] {
			return err
		}
	}
	return nil
}

func (s *search) findNamed(ctx context.Context, actions []string) error {
	for _, id := range actions {
		holder, err := s.Store.TaskOfWrite(ctx, s.Caller.Tenant, wire.WriteID(id))
		if err != nil {
			return err
		}
		if s.record.Named = append(s.record.Named, wire.WriteID(id)); holder != "" {
			s.add(holder)
		}
	}
	return nil
}

// findRecord follows the record through every id that it has had.
func (s *search) findRecord(ctx context.Context, object wire.ObjectID) error {
	s.record.Objects = []wire.ObjectID{object}
	for i := 0; i < len(s.record.Objects); i++ { //nolint:intrange // The list grows.
		ids, err := s.Store.TasksMentioning(ctx, s.Caller.Tenant, task.RecordKey{System: s.record.System, Object: s.record.Objects[i]})
		if s.add(ids...); err == nil && i == 0 && len(s.record.Kinds) == 0 {
			err = s.findKind(ctx)
		}
		if err == nil {
			err = s.each(ctx, func(tx *task.Tx) error {
				s.record = s.record.Follow(tx.View)
				return nil
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// findKind refuses an id that records of several kinds have, as where each table counts from 1.
func (s *search) findKind(ctx context.Context) error {
	kinds := map[string]bool{}
	err := s.each(ctx, func(tx *task.Tx) error {
		for _, m := range s.record.In(tx.View) {
			if kind := m.Action.Action.ObjectKind; m.Role == erasure.Wrote && kind != "" {
				kinds[kind] = true
			}
		}
		return nil
	})
	if s.record.Kinds = slices.Sorted(maps.Keys(kinds)); err == nil && len(kinds) > 1 {
		return refusal.New(refusal.Conflict, "ambiguous_record", "Records of several kinds have the id %q: %s.", s.record.Objects[0], strings.Join(s.record.Kinds, ", ")).
			In("kinds").Try("Name the kind that you mean, or each of them.")
	}
	return err
}

// findCopies adds the dead letters, and the other tasks of the batches that have undone the record's actions.
func (s *search) findCopies(ctx context.Context) (batches []*task.Batch, err error) {
	actions := map[wire.WriteID]bool{}
	err = s.each(ctx, func(tx *task.Tx) error {
		for _, m := range s.record.In(tx.View) {
			actions[m.Action.ID], s.record.Writes = true, append(s.record.Writes, m.Action.ID)
			for _, undo := range tx.Task.Intents(m.Action) {
				s.record.Writes = append(s.record.Writes, undo.ID)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	letters, err := s.Store.TasksWithDeadLetters(ctx, s.Caller.Tenant, s.record.System)
	if s.add(letters...); err != nil {
		return nil, err
	}
	covers := func(part task.BatchPart) bool {
		return slices.ContainsFunc(part.Actions, func(id wire.WriteID) bool { return actions[id] })
	}
	err = s.Store.EachBatch(ctx, s.Caller.Tenant, func(b *task.Batch) {
		if b.Why == wire.Erased || !slices.ContainsFunc(b.Parts, covers) {
			return
		}
		batches, s.record.Quotes = append(batches, b), append(s.record.Quotes, b.Why)
		for _, part := range b.Parts {
			if len(part.Actions) > 0 {
				s.add(part.Task)
			}
		}
	})
	return batches, err
}
