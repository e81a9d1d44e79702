package service

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"example.com/guard/internal/access"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// A preview reads the records of many tasks at once, and judges the tasks in order, newest first, because a task's outlook
// rests on those of later writes in other tasks. Where tasks overlap, one may have counted on an undo that turns out
// not to go through. A further pass previews those again.
const (
	// maxPasses ends it if records keep changing. What is left over shows as `undo`, and ends as a conflict.
	maxPasses = 100
	// actionsPerSlot is how far the reads run ahead of the judging. A task counts as leastActions or more.
	actionsPerSlot, leastActions = 24, 8
	// saveEvery is how long a judged part waits for others to share its commit.
	saveEvery = 100 * time.Millisecond
)

// previewRun is one replica's turn at a preview.
type previewRun struct {
	*Service
	job     *store.Job
	preview *store.Preview
	caller  access.Identity
	// ahead has room for `room` actions that have been read for and not yet saved.
	ahead *semaphore.Weighted
	room  int64
}

// gathered is a part with what has been read for it.
type gathered struct {
	store.PreviewPart
	facts intent.Facts
	err   error
}

// runPreview finishes a preview. One that can never finish is stored as failed.
func (s *Service) runPreview(ctx context.Context, job *store.Job) error {
	p, err := s.store.Preview(ctx, job.Tenant, task.PreviewID(job.ID))
	if err != nil {
		return err
	} else if p == nil {
		return s.store.DeletePreview(ctx, job.Tenant, task.PreviewID(job.ID)) // it has expired
	}
	room := int64(actionsPerSlot * min(max(s.cfg.Limits.SendsPerSystem, 64), 512))
	r := previewRun{Service: s, job: job, preview: p, caller: s.requester(p.Tenant, p.Requester), ahead: semaphore.NewWeighted(room), room: room}
	for pass, again := 1, true; again && err == nil; pass++ {
		if err, again = r.pass(ctx), false; err == nil && pass < maxPasses {
			again, err = s.store.ReopenParts(ctx, p)
		}
	}
	if err == nil {
		p.Summary, err = s.summarize(ctx, p)
	}
	switch refused := refusal.As(err); {
	case err == nil:
	case ctx.Err() != nil, errors.Is(err, store.ErrLeaseLost), errors.Is(err, store.ErrUnavailable), refusal.Is(err, refusal.Unavailable):
		return err
	case refused != nil:
		p.Summary, p.Failure, err = nil, refused.Detail, nil
	default:
		p.Summary, p.Failure = nil, "The guard met a fault, which is in its log."
	}
	return errors.Join(err, s.store.FinishPreview(ctx, job, p.BatchPreview))
}

// pass previews the parts that are pending.
func (r previewRun) pass(ctx context.Context) error {
	work, ctx := errgroup.WithContext(ctx)
	ready := make(chan gathered, r.room/leastActions)
	work.Go(func() error { return r.gatherAll(ctx, work, ready) })
	work.Go(func() error { return r.judgeAll(ctx, ready) })
	return work.Wait()
}

func (r previewRun) weight(p store.PreviewPart) int64 {
	return min(int64(max(len(p.Selected), leastActions)), r.room)
}

// gatherAll reads for many parts at once, and passes them on in order. It closes ready unless it fails.
func (r previewRun) gatherAll(ctx context.Context, work *errgroup.Group, ready chan<- gathered) error {
	previous := make(chan struct{})
	close(previous)
	for page := (store.PartPage{Limit: partsAtOnce, Actions: actionsAtOnce}); ; {
		parts, err := r.store.PendingParts(ctx, r.preview, page)
		if err != nil {
			return err
		} else if len(parts) == 0 {
			<-previous
			close(ready)
			return nil
		}
		for _, p := range parts {
			if err := r.ahead.Acquire(ctx, r.weight(p)); err != nil {
				return err
			}
			before, passed := previous, make(chan struct{})
			previous, page.After.Other = passed, p.N
			work.Go(func() error {
				defer close(passed)
				g := r.gather(ctx, p)
				<-before
				ready <- g // it has room for all that are ahead
				return nil
			})
		}
	}
}

func (r previewRun) gather(ctx context.Context, p store.PreviewPart) gathered {
	t := r.open(r.caller, p.Task)
	defer t.Release()
	read := func(ctx context.Context, read *intent.RecordRead) (wire.Observation, error) {
		return r.engine.ReadForBatch(ctx, t.key, read.Operation, read.Vars)
	}
	facts, err := t.gather(ctx, p.Selected, map[wire.WriteID]intent.Outlook{}, read, r.cfg.Limits.SendsPerSystem)
	return gathered{p, facts, err}
}

// judgeAll judges and saves the parts in groups.
func (r previewRun) judgeAll(ctx context.Context, ready <-chan gathered) error {
	const groupsAhead = 4
	tick := time.NewTicker(saveEvery)
	defer tick.Stop()
	var group []gathered
	var weight int64
	for more := true; more; {
		var g gathered
		select {
		case g, more = <-ready:
			if more {
				if group, weight = append(group, g), weight+r.weight(g.PreviewPart); weight < r.room/groupsAhead {
					continue
				}
			}
		case <-tick.C:
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := r.judge(ctx, group); err != nil {
			return err
		}
		r.ahead.Release(weight)
		group, weight = nil, 0
	}
	return nil
}

func (r previewRun) judge(ctx context.Context, group []gathered) error {
	if len(group) == 0 {
		return nil
	}
	outlooks, err := r.outlooksAround(ctx, group)
	parts, shown := make([]store.PreviewPart, len(group)), make([]model.Preview, len(group))
	for i := 0; err == nil && i < len(group); i++ {
		parts[i], shown[i], err = r.judgePart(ctx, group[i], outlooks)
	}
	if err == nil {
		err = r.addTasksReleasedByBatch(ctx, r.caller, shown)
	}
	if err != nil {
		return err
	}
	for i := range parts {
		plain, details := splitShown(shown[i])
		parts[i].Shown, parts[i].Details = jsonvalue.Must(plain), jsonvalue.Must(details)
	}
	return r.store.SavePreviewParts(ctx, r.job, parts)
}

// outlooksAround returns the preview's actions in the tasks that share a record with the group.
func (r previewRun) outlooksAround(ctx context.Context, group []gathered) (map[wire.WriteID]intent.Outlook, error) {
	tasks := map[wire.TaskID]bool{}
	for _, g := range group {
		for _, history := range g.facts.Histories {
			for _, e := range history.Entries {
				tasks[e.Task] = true
			}
		}
	}
	stored, err := r.store.Outlooks(ctx, r.preview, slices.Collect(maps.Keys(tasks)))
	outlooks := make(map[wire.WriteID]intent.Outlook, len(stored))
	for id, outlook := range stored {
		outlooks[id] = intent.Outlook(outlook)
	}
	return outlooks, err
}

// judgePart previews one task, and adds its outlooks to those that later parts will see.
func (r previewRun) judgePart(ctx context.Context, g gathered, outlooks map[wire.WriteID]intent.Outlook) (p store.PreviewPart, shown model.Preview, err error) {
	p, g.facts.Batch = g.PreviewPart, outlooks
	if p.Outlooks, err = map[wire.WriteID]string{}, g.err; err == nil {
		t := r.open(r.caller, p.Task)
		defer t.Release()
		err = t.view(ctx, func(v task.View) error {
			forecasts, err := forecast(v, p.Selected, g.facts)
			for _, f := range forecasts {
				p.Assumes = append(p.Assumes, f.Assumes...)
			}
			shown = showPreview(v, forecasts)
			for _, item := range shown.Items {
				p.Listed = append(p.Listed, wire.WriteID(item.Action))
			}
			p.Plan, p.Tally, p.Revision = intent.ShownBy(v, forecasts), intent.TallyOf(v, p.Listed, task.TurnWaiting), v.Task.Revision
			return err
		})
	}
	if isUnreadable(err) {
		for _, id := range p.Selected {
			delete(outlooks, id)
		}
		return store.PreviewPart{N: p.N, Outlooks: p.Outlooks, Stuck: p.Selected, Troubled: true, Tally: task.UnreadablePart()}, model.Preview{}, nil
	}
	for _, item := range shown.Items {
		id, outlook := wire.WriteID(item.Action), intent.Outlook(item.Outcome)
		if item.Waits {
			outlook = intent.WouldPause
		}
		if outlooks[id], p.Outlooks[id] = outlook, string(outlook); !outlook.GoesThrough() {
			p.Stuck = append(p.Stuck, id)
		}
		p.Troubled = p.Troubled || outlook != intent.WouldUndo && outlook != intent.Done && outlook != intent.NotWritten
	}
	return p, shown, err
}

// addTasksReleasedByBatch names in each preview the other tasks whose queued undos it releases. There are seldom any, so it
// first asks for all the actions at once.
func (s *Service) addTasksReleasedByBatch(ctx context.Context, caller access.Identity, previews []model.Preview) error {
	var actions []wire.WriteID
	for _, p := range previews {
		for _, item := range p.Items {
			actions = append(actions, wire.WriteID(item.Action))
		}
	}
	queued, err := s.store.QueuedBehind(ctx, caller.Tenant, actions)
	if err != nil || len(queued) == 0 {
		return s.toRefusal(ctx, caller, err)
	}
	for i := range previews {
		if err := s.addReleasedTasks(ctx, caller, &previews[i]); err != nil {
			return err
		}
	}
	return nil
}
