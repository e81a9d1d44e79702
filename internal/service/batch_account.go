package service

import (
	"context"

	"example.com/guard/internal/access"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/service/view"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// Account is what has become of a batch's writes: counts of all, and a page of them.
type Account struct {
	model.Batch
	// Stages count the writes that the caller may read.
	Stages map[task.Stage]int
	// Entries are those of the page, the tasks that need a person first.
	Entries []AccountEntry
	// Skipped are its tasks that could not be read. Their writes are in no count.
	Skipped []model.BatchTask
	// Next is the cursor of the next page.
	Next *string
	// Abridged is set if writes are left out, because the caller may not read them or retention has removed them.
	Abridged bool
	// MayControl is set if the caller may pause, resume or stop it, and that would change something.
	MayControl bool
}

// AccountEntry is one write of a batch.
type AccountEntry struct {
	model.Item
	Task  string
	Stage task.Stage
	// Turn is that of its task. Refusal is why the batch could not start the undo there.
	Turn    task.Turn
	Refusal string
	// BehindUnasked is set if the undo waits for a later step of its task, which nobody has asked to undo.
	BehindUnasked bool
	// Decisions are those that the caller may take on its open handoff.
	Decisions []model.Decision
}

// GetAccount returns a batch's account with one page of its writes, as far as the caller may read it.
func (s *Service) GetAccount(ctx context.Context, caller access.Identity, id, cursor string) (a Account, err error) {
	after, err := parsePartCursor(cursor)
	if err != nil {
		return a, err
	}
	b, err := s.currentBatch(ctx, caller, id)
	if err != nil {
		return a, err
	}
	parts, next, err := s.currentParts(ctx, b, store.PartPage{After: after, TroubledFirst: true, Limit: partsAtOnce, Actions: actionsAtOnce})
	if err != nil {
		return a, err
	}
	a = Account{Batch: b.show(), Stages: map[task.Stage]int{}, Next: partCursorOf(next), Abridged: b.Tally.Retired > 0}
	a.MayControl = b.checkControl() == nil && b.Control != task.BatchStopped && (b.Waiting || b.Taken || b.Control == task.BatchPaused)
	for _, c := range b.Tally.Counts {
		if c.In(b.scope) {
			a.Stages[c.Stage.Under(b.Control)] += c.N
		} else {
			a.Abridged = true
		}
	}
	for _, p := range parts {
		skipped, err := s.visitPart(ctx, b, p, func(_ task.View, entries []AccountEntry) { a.Entries = append(a.Entries, entries...) })
		if err != nil {
			return a, err
		} else if skipped != nil {
			a.Skipped = append(a.Skipped, *skipped)
		}
	}
	if a.Abridged = a.Abridged || next == nil && cursor == "" && len(a.Skipped) < b.Tally.Unreadable; len(a.Skipped) > 0 && a.State == model.BatchStateDone {
		a.State = model.BatchStatePartial
	}
	return a, nil
}

// visitPart calls visit with the part's writes that the caller may read, while their task is locked. It returns the
// task instead if that cannot be read, now or when the batch began, so that nothing is known of its writes.
func (s *Service) visitPart(ctx context.Context, b *seenBatch, p store.Part, visit func(task.View, []AccountEntry)) (skipped *model.BatchTask, err error) {
	t := s.open(b.caller, p.Task)
	defer t.Release()
	err = t.view(ctx, func(v task.View) error {
		switch {
		case lifecycle.Readable(v) != nil:
		case len(p.Actions) == 0: // it has been mended since
			skipped = &model.BatchTask{Task: string(p.Task), State: model.TaskState(v.Task.State), Refusal: p.Refusal}
		default:
			visit(v, entriesOf(v, p, b.Control))
		}
		return nil
	})
	switch refused := refusal.As(err); {
	case isUnreadable(err):
		return &model.BatchTask{Task: string(p.Task), State: model.TaskStatePartial, Handoff: refused.Handoff, Refusal: refused.Detail}, nil
	case refusal.Is(err, refusal.NotFound):
		return nil, nil
	}
	return skipped, err
}

func entriesOf(v task.View, p store.Part, control task.BatchControl) (entries []AccountEntry) {
	t, known := v.Task, map[*task.Write]bool{}
	actions := make([]*task.Write, len(p.Actions))
	for i, id := range p.Actions {
		actions[i] = t.Action(id)
	}
	for _, item := range view.Of(v).Items(actions) {
		action := t.Action(wire.WriteID(item.Action))
		e := AccountEntry{Item: item, Task: string(t.ID), Stage: t.Stage(action, task.Result(item.Result), p.Turn).Under(control), Turn: p.Turn, Refusal: p.Refusal}
		e.BehindUnasked = item.Result == model.ResultPaused && behindUnasked(v, action, known)
		if h := t.Handoffs[task.HandoffID(item.Handoff)]; h != nil {
			for _, d := range handoff.Offered(v, h) {
				if handoff.CheckPermission(v, h, d) == nil {
					e.Decisions = append(e.Decisions, model.Decision(d))
				}
			}
		}
		entries = append(entries, e)
	}
	return entries
}

// behindUnasked reports that the action's undo waits, directly or not, for a write that nobody has asked to undo.
func behindUnasked(v task.View, action *task.Write, known map[*task.Write]bool) bool {
	if behind, ok := known[action]; ok {
		return behind
	}
	known[action] = false // an unsettled action waits for itself
	for _, later := range intent.WaitingFor(v, action) {
		if v.Task.Result(later, false) == task.ResultStanding || behindUnasked(v, later, known) {
			known[action] = true
			break
		}
	}
	return known[action]
}

// ChangesOf returns the changes of the actions, which are given by task, under their ids. It leaves out what the caller cannot read.
func (s *Service) ChangesOf(ctx context.Context, caller access.Identity, actions map[string][]string) (map[string]model.Change, error) {
	changes := map[string]model.Change{}
	for id, ids := range actions {
		t := s.open(caller, wire.TaskID(id))
		err := t.view(ctx, func(v task.View) error {
			viewer := view.Of(v)
			for _, id := range ids {
				if action := v.Task.Action(wire.WriteID(id)); lifecycle.Readable(v) == nil && viewer.Sees(action) {
					changes[id] = viewer.Change(action)
				}
			}
			return nil
		})
		if t.Release(); err != nil && !isUnreadable(err) {
			return nil, err
		}
	}
	return changes, nil
}
