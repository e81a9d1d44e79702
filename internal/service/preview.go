package service

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/guard/internal/access"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// previewReads is how many records one preview reads at once.
const previewReads = 8

type preview struct {
	model.Preview
	// plan is the digest of the task alone, before its records were read.
	plan string
}

// Preview says what undoing a task, or some of its actions, would do. It writes nothing.
func (s *Service) Preview(ctx context.Context, caller access.Identity, id string, actions []string) (model.Preview, error) {
	if err := checkName("id", id); err != nil {
		return model.Preview{}, err
	}
	t := s.open(caller, wire.TaskID(id))
	defer t.Release()
	if len(actions) > 0 {
		if err := t.view(ctx, func(v task.View) error { return first(lifecycle.Readable(v), intent.CheckPartialUndo(v)) }); err != nil {
			return model.Preview{}, err
		}
	}
	p, err := t.preview(ctx, convert[wire.WriteID](actions), false)
	return p.Preview, err
}

func forecast(v task.View, ids []wire.WriteID, needsResolve bool) ([]*intent.Forecast, error) {
	if err := lifecycle.Readable(v); err != nil {
		return nil, err
	}
	actions, err := intent.Select(v, ids)
	if err != nil {
		return nil, err
	}
	return intent.Preview(v, actions, undoBy(v, "", needsResolve)), nil
}

// stillPlanned reports that the task has not changed while its records were being read.
func (p preview) stillPlanned(v task.View, ids []wire.WriteID) bool {
	forecasts, err := forecast(v, ids, false)
	return err == nil && intent.Digest(forecasts) == p.plan
}

func (t session) preview(ctx context.Context, ids []wire.WriteID, needsResolve bool) (p preview, err error) {
	var forecasts []*intent.Forecast
	visible := map[wire.WriteID]bool{}
	err = t.view(ctx, func(v task.View) (err error) {
		p.Task = string(v.Task.ID)
		forecasts, err = forecast(v, ids, needsResolve)
		scope := v.Env.Policy.Scope(v.Env.Actor, access.Read)
		for _, f := range forecasts {
			visible[f.Action] = scope.Covers(f.System, v.Task.Owner)
		}
		return err
	})
	if err != nil {
		return p, err
	}
	p.plan = intent.Digest(forecasts)
	var reads errgroup.Group
	reads.SetLimit(previewReads)
	for _, f := range forecasts {
		if f.Check != nil && visible[f.Action] && ctx.Err() == nil {
			reads.Go(func() error {
				f.Judge(t.service.engine.Client().Read(ctx, &f.Check.Operation, f.Vars))
				return nil
			})
		}
	}
	if err := first(reads.Wait(), ctx.Err()); err != nil {
		return p, err
	}
	intent.Pause(forecasts)
	p.Digest, p.Items = intent.Digest(forecasts), []model.PreviewItem{}
	for _, f := range forecasts {
		if f.Selected && visible[f.Action] {
			p.Items = append(p.Items, model.PreviewItem{
				Action: string(f.Action), Step: f.Step, Type: string(f.Type), System: string(f.System), Object: string(f.Object),
				Compensation: f.Compensation, Outcome: model.Outlook(f.Outlook), Reason: f.Reason, ExpectedVersion: f.Expected.Text, CurrentVersion: f.Current.Text,
				After: convert[string](slices.DeleteFunc(f.After, func(id wire.WriteID) bool { return !visible[id] })),
			})
		}
	}
	return p, nil
}
