package service

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/guard/internal/access"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/service/view"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// previewReads is how many records one preview reads at once.
const previewReads = 8

type preview struct {
	model.Preview
	facts intent.Facts
}

// Preview says what undoing a task, or some of its actions, would do. It writes nothing.
func (s *Service) Preview(ctx context.Context, caller access.Identity, id string, actions []string) (model.Preview, error) {
	if err := checkName("id", id); err != nil {
		return model.Preview{}, err
	}
	t := s.open(caller, wire.TaskID(id))
	defer t.Release()
	if len(actions) > 0 {
		if err := t.view(ctx, func(v task.View) error { return firstError(lifecycle.Readable(v), intent.CheckPartialUndo(v)) }); err != nil {
			return model.Preview{}, err
		}
	}
	p, err := t.preview(ctx, convert[wire.WriteID](actions))
	if err == nil {
		err = s.addReleasedTasks(ctx, caller, &p.Preview)
	}
	return p.Preview, err
}

// maxReleasedTasks bounds the other tasks that a preview names.
const maxReleasedTasks = 20

// addReleasedTasks names the other tasks in which an undo is queued behind one that the preview lists.
func (s *Service) addReleasedTasks(ctx context.Context, caller access.Identity, p *model.Preview) error {
	var actions []wire.WriteID
	for _, item := range p.Items {
		if intent.Outlook(item.Outcome).GoesThrough() {
			actions = append(actions, wire.WriteID(item.Action))
		}
	}
	if len(actions) == 0 {
		return nil
	}
	queued, err := s.store.QueuedBehind(ctx, caller.Tenant, actions)
	if err != nil {
		return s.toRefusal(ctx, caller, err)
	}
	delete(queued, task.Key{Tenant: caller.Tenant, ID: wire.TaskID(p.Task)})
	for _, key := range slices.SortedFunc(maps.Keys(queued), func(a, b task.Key) int { return cmp.Compare(a.ID, b.ID) }) {
		var seen bool
		if len(p.ReleasesTasks) < maxReleasedTasks {
			other := s.open(caller, key.ID)
			err := other.view(ctx, func(v task.View) error {
				seen = view.Of(v).Sees(v.Task.Writes[queued[key][0]])
				return nil
			})
			if other.Release(); err != nil && !isUnreadable(err) {
				return err
			}
		}
		if p.ReleasesUnseen = p.ReleasesUnseen || !seen; seen {
			p.ReleasesTasks = append(p.ReleasesTasks, string(key.ID))
		}
	}
	return nil
}

func forecast(v task.View, ids []wire.WriteID, facts intent.Facts) ([]*intent.Forecast, error) {
	if err := lifecycle.Readable(v); err != nil {
		return nil, err
	}
	run := func(ids []wire.WriteID) ([]*intent.Forecast, error) {
		undo := intent.UndoBy(v, "", ids)
		if facts.Batch != nil {
			undo.NeedsResolve, ids = true, intent.WholeIfAll(v, ids)
		}
		return intent.Preview(v, ids, undo, facts)
	}
	forecasts, err := run(ids)
	if facts.Batch == nil || err != nil {
		return forecasts, err
	}
	var listed []wire.WriteID // a batch asks for all that its preview lists
	for _, f := range forecasts {
		if f.Affected() && v.May(access.Read, f.System) {
			listed = append(listed, f.Action)
		}
	}
	if len(listed) > len(ids) {
		return run(listed)
	}
	return forecasts, nil
}

// isCurrent reports whether everything that the preview shows is unchanged since it was made.
func (p preview) isCurrent(v task.View, ids []wire.WriteID) bool {
	forecasts, err := forecast(v, ids, p.facts)
	return err == nil && intent.Digest(forecasts) == p.Digest
}

// preview says what undoing the actions would do, outside any batch.
func (t taskHandle) preview(ctx context.Context, ids []wire.WriteID) (p preview, err error) {
	read := func(ctx context.Context, r *intent.RecordRead) (wire.Observation, error) {
		return t.service.engine.Client().Read(ctx, r.Operation, r.Vars), nil
	}
	if p.facts, err = t.gather(ctx, ids, nil, read, previewReads); err != nil {
		return p, err
	}
	return p, t.await(ctx, 0, nil, func(v task.View) error {
		forecasts, err := forecast(v, ids, p.facts)
		p.Preview = showPreview(v, forecasts)
		return err
	})
}

type recordReader func(context.Context, *intent.RecordRead) (wire.Observation, error)

// gather reads the records' histories, and forecasts once to learn which records to read. They are read outside the task's
// lock. batch is nil unless the undo is part of one.
func (t taskHandle) gather(ctx context.Context, ids []wire.WriteID, batch map[wire.WriteID]intent.Outlook, read recordReader, atOnce int) (facts intent.Facts, err error) {
	facts = intent.Facts{Batch: batch, Histories: task.Histories{}}
	var queries []task.HistoryQuery
	err = t.view(ctx, func(v task.View) error {
		queries = intent.HistoriesFor(v)
		return lifecycle.Readable(v)
	})
	if err == nil {
		err = t.addHistories(ctx, facts.Histories, queries)
	}
	var unread []*intent.Forecast
	if err == nil {
		err = t.await(ctx, 0, nil, func(v task.View) error {
			forecasts, err := forecast(v, ids, facts)
			unread = slices.DeleteFunc(forecasts, func(f *intent.Forecast) bool { return f.Read == nil || !v.May(access.Read, f.System) })
			return err
		})
	}
	if err == nil {
		facts.Records, err = readRecords(ctx, unread, read, atOnce)
	}
	if err != nil || batch == nil {
		return facts, err
	}
	err = t.await(ctx, 0, nil, func(v task.View) error {
		queries = intent.ItemHistoriesFor(v, facts)
		return nil
	})
	if err == nil {
		err = t.addHistories(ctx, facts.Histories, queries)
	}
	return facts, err
}

func (t taskHandle) addHistories(ctx context.Context, to task.Histories, queries []task.HistoryQuery) error {
	histories, err := t.service.store.Histories(ctx, t.key, queries)
	maps.Copy(to, histories)
	return t.service.toRefusal(ctx, t.caller, err)
}

func readRecords(ctx context.Context, forecasts []*intent.Forecast, read recordReader, atOnce int) (intent.Records, error) {
	answers := make([]wire.Observation, len(forecasts))
	var reads errgroup.Group
	reads.SetLimit(atOnce)
	for i, f := range forecasts {
		if ctx.Err() != nil {
			break
		}
		reads.Go(func() (err error) {
			answers[i], err = read(ctx, f.Read)
			answers[i].Receipt = nil // the receipts of a large task would use too much memory
			return err
		})
	}
	err := firstError(reads.Wait(), ctx.Err())
	records := make(intent.Records, len(forecasts))
	for i, f := range forecasts {
		records[f.Action] = answers[i]
	}
	return records, err
}

func showPreview(v task.View, forecasts []*intent.Forecast) model.Preview {
	scope, visible := v.Env.Policy.Scope(v.Env.Actor, access.Read), make(map[wire.WriteID]bool, len(forecasts))
	for _, f := range forecasts {
		visible[f.Action] = scope.Covers(f.System, v.Task.OwnedBy())
	}
	p := model.Preview{Task: string(v.Task.ID), Digest: intent.Digest(forecasts), Items: []model.PreviewItem{}}
	for _, f := range forecasts {
		switch seen := visible[f.Action]; {
		case f.First && seen:
			p.First = append(p.First, string(f.Action))
		case !seen:
			p.FirstUnseen, p.ReleasesUnseen = p.FirstUnseen || f.First, p.ReleasesUnseen || f.Released || f.Dropped
		case f.Affected():
			p.Items = append(p.Items, model.PreviewItem{
				Action: string(f.Action), Step: f.Step, Type: string(f.Type), System: string(f.System), Object: string(f.Object),
				Compensation: f.Compensation, Outcome: model.Outlook(f.Outlook), Reason: f.Reason, ExpectedVersion: f.Expected.Text, CurrentVersion: f.Current.Text, Tolerates: f.Tolerates,
				Dropped: f.Dropped, AskedBy: string(f.AskedBy), Waits: f.Waits,
				After: convert[string](slices.DeleteFunc(f.After, func(id wire.WriteID) bool { return !visible[id] })),
			})
		}
	}
	return p
}
