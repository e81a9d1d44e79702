package service

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/guard/internal/access"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/service/view"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/model"
)

// How much of a batch or a preview is in memory at once, for a page or a step of a walk.
const (
	partsAtOnce   = 200
	actionsAtOnce = 5000
)

// seenBatch is a batch as one caller sees it.
type seenBatch struct {
	*store.Batch
	caller access.Identity
	policy *access.Policy
	scope  access.Scope
}

// batch returns a batch as it was last counted.
func (s *Service) batch(ctx context.Context, caller access.Identity, id string) (*seenBatch, error) {
	if err := checkName("id", id); err != nil {
		return nil, err
	}
	policy, err := s.policy(ctx, caller)
	if err != nil {
		return nil, err
	}
	b, err := s.store.Batch(ctx, caller.Tenant, task.BatchID(id))
	switch {
	case err != nil:
	case b == nil, b.Retired && caller.Subject != b.Requester.Subject:
		err = refusal.Missing("batch", id)
	case b.Retired:
		err = refusal.New(refusal.Gone, "retired", "Batch %q has passed the retention period, and its records are gone.", id).Try("Its key stays used.")
	}
	return &seenBatch{b, caller, policy, policy.Scope(caller, access.Read)}, s.toRefusal(ctx, caller, err)
}

// currentBatch returns a batch that the caller asked for or may read a write of, as it stands now.
func (s *Service) currentBatch(ctx context.Context, caller access.Identity, id string) (*seenBatch, error) {
	b, err := s.batch(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	err = s.recountChanged(ctx, b.Batch)
	onlyUnreadable := b.Tally.Unreadable > 0 && slices.Contains(b.scope.Any, access.AllSystems)
	if err == nil && b.progress().Total == 0 && !onlyUnreadable && caller.Subject != b.Requester.Subject {
		err = refusal.Missing("batch", id)
	}
	return b, s.toRefusal(ctx, caller, err)
}

func (b *seenBatch) progress() model.BatchProgress {
	out := model.BatchProgress{ID: string(b.ID), State: model.BatchStateDone, Control: model.BatchControl(b.Control), Counts: map[string]int{}}
	if b.Tally.Unreadable > 0 {
		out.State = model.BatchStatePartial
	}
	for _, c := range b.Tally.Counts {
		if !c.In(b.scope) {
			continue
		}
		out.Total, out.Counts[string(c.Result)] = out.Total+c.N, out.Counts[string(c.Result)]+c.N
		if !c.Concluded {
			out.State = model.BatchStatePartial
		}
	}
	if b.Waiting || b.Taken || b.Tally.Moving > 0 {
		out.State = model.BatchStateRunning
	}
	return out
}

// show returns the batch without its tasks.
func (b *seenBatch) show() model.Batch {
	p := b.progress()
	return model.Batch{
		ID: p.ID, State: p.State, Control: p.Control, Total: p.Total, Counts: p.Counts, Tasks: []model.BatchTask{},
		Agent: string(b.Agent), Since: b.Since, Until: b.Until, Reason: b.Why, Requester: string(b.Requester.Subject), CreatedAt: b.CreatedAt,
	}
}

// GetBatchProgress returns a batch's state, and counts the writes that the caller may read.
func (s *Service) GetBatchProgress(ctx context.Context, caller access.Identity, id string) (model.BatchProgress, error) {
	b, err := s.currentBatch(ctx, caller, id)
	if err != nil {
		return model.BatchProgress{}, err
	}
	return b.progress(), nil
}

// GetBatch returns a batch with the tasks that the caller may read: all of them, unless it is larger than PreviewBatch takes.
func (s *Service) GetBatch(ctx context.Context, caller access.Identity, id string) (model.Batch, error) {
	b, err := s.currentBatch(ctx, caller, id)
	if err != nil {
		return model.Batch{}, err
	}
	page := store.PartPage{Limit: math.MaxInt32 - 1, Actions: math.MaxInt}
	if b.Tally.Actions() > s.cfg.Limits.ActionsPerTask {
		page.Limit = partsAtOnce
	}
	tasks, err := s.listTasks(ctx, b, page)
	out := b.show()
	if out.Tasks = tasks.Items; tasks.NextCursor != nil {
		out.TasksCursor = *tasks.NextCursor
	}
	return out, err
}

// ListBatchTasks returns a page of a batch's tasks, without those that the caller may not read.
func (s *Service) ListBatchTasks(ctx context.Context, caller access.Identity, id string, p model.ListBatchTasksParams) (model.BatchTaskList, error) {
	page, err := s.partPage(p.Cursor, p.Limit)
	if err != nil {
		return model.BatchTaskList{}, err
	}
	b, err := s.currentBatch(ctx, caller, id)
	if err != nil {
		return model.BatchTaskList{}, err
	}
	return s.listTasks(ctx, b, page)
}

func (s *Service) listTasks(ctx context.Context, b *seenBatch, page store.PartPage) (model.BatchTaskList, error) {
	parts, next, err := s.currentParts(ctx, b, page)
	out := model.BatchTaskList{Items: []model.BatchTask{}, NextCursor: partCursorOf(next)}
	for i := 0; err == nil && i < len(parts); i++ {
		p := parts[i]
		if at := slices.IndexFunc(p.Tally.Counts, func(c task.BatchCount) bool { return c.In(b.scope) }); at >= 0 {
			handoff := view.FirstHandoff(b.scope, p.Tally.Counts[at].OwnedBy(), p.Tally.Handoffs)
			out.Items = append(out.Items, model.BatchTask{Task: string(p.Task), State: model.TaskState(p.Tally.State), Handoff: handoff, Refusal: p.Refusal})
		} else if p.Tally.Unreadable > 0 {
			var skipped *model.BatchTask
			if skipped, err = s.visitPart(ctx, b, p, func(task.View, []AccountEntry) {}); skipped != nil {
				out.Items = append(out.Items, *skipped)
			}
		}
	}
	return out, err
}

// currentParts returns a page of parts, and counts again those of them whose task has changed.
func (s *Service) currentParts(ctx context.Context, b *seenBatch, page store.PartPage) ([]store.Part, *store.PartCursor, error) {
	parts, next, err := s.store.PartsOf(ctx, b.Batch, page)
	for chunk := range slices.Chunk(parts, partsAtOnce) {
		if err == nil {
			err = s.recount(ctx, b.Batch, chunk)
		}
	}
	return parts, next, s.toRefusal(ctx, b.caller, err)
}

// recountChanged brings the batch's tally up to date.
func (s *Service) recountChanged(ctx context.Context, b *store.Batch) error {
	changed, err := s.store.ChangedParts(ctx, b)
	for ns := range slices.Chunk(changed, partsAtOnce) {
		var parts []store.Part
		if err == nil {
			parts, err = s.store.Parts(ctx, b, ns)
		}
		if err == nil {
			err = s.recount(ctx, b, parts)
		}
	}
	return err
}

// recount counts again, and stores, those of the parts whose task has changed.
func (s *Service) recount(ctx context.Context, b *store.Batch, parts []store.Part) error {
	const tasksAtOnce = 4
	var changed []int
	var counting errgroup.Group
	counting.SetLimit(tasksAtOnce)
	for i, p := range parts {
		if p.Revision != p.TaskRevision || p.Tally.Unreadable > 0 && len(p.Actions) > 0 {
			changed = append(changed, i)
			counting.Go(func() error {
				t := s.open(access.Identity{Tenant: b.Tenant}, p.Task)
				defer t.Release()
				return t.count(ctx, &parts[i])
			})
		}
	}
	if err := counting.Wait(); err != nil || len(changed) == 0 {
		return err
	}
	counted := make([]store.Part, len(changed))
	for i, at := range changed {
		counted[i] = parts[at]
	}
	return s.store.SaveTallies(ctx, b, counted)
}

// count gives the part its tally as the task stands now, whoever may read that.
func (t taskHandle) count(ctx context.Context, p *store.Part) error {
	p.Tally, p.Revision = task.UnreadablePart(), p.TaskRevision
	if len(p.Actions) == 0 {
		return nil
	}
	err := t.View(ctx, t.caller, func(v task.View) error {
		p.Tally, p.Revision = intent.TallyOf(v, p.Actions, p.Turn), v.Task.Revision
		return nil
	})
	if _, damaged := store.AsDamaged(err); damaged || errors.Is(err, store.ErrNewerFormat) {
		return nil
	}
	return err
}

func (s *Service) partPage(cursor string, limit int) (store.PartPage, error) {
	size, sizeErr := s.pageSize(limit)
	after, cursorErr := parsePartCursor(cursor)
	return store.PartPage{After: after, Limit: size, Actions: actionsAtOnce}, firstError(sizeErr, cursorErr)
}

func partCursorOf(c *store.PartCursor) *string {
	if c == nil {
		return nil
	}
	return new(fmt.Sprintf("%d.%d", c.Troubled, c.Other))
}

func parsePartCursor(cursor string) (store.PartCursor, error) {
	var troubled, other int32
	_, err := fmt.Sscanf(cursor, "%d.%d", &troubled, &other)
	c := store.PartCursor{Troubled: int(troubled), Other: int(other)}
	if cursor != "" && (err != nil || *partCursorOf(&c) != cursor) {
		return c, badCursor()
	}
	return c, nil
}
