package cli

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	"example.com/guard/internal/platform/remote"
	"example.com/guard/internal/platform/terminal"
	"example.com/guard/model"
)

// windowFlags choose an agent's writes.
type windowFlags struct {
	Agent string   `required:"" placeholder:"SUBJECT" help:"The agent."`
	Since pastTime `required:"" placeholder:"TIME" help:"A time, or how long ago: 90m, 14:00, '2026-01-05 14:00' or RFC 3339."`
	Until pastTime `placeholder:"TIME" help:"The end of the window (default: now)."`
}

// batchPreview is a finished preview, whose tasks are read a page at a time.
type batchPreview struct {
	model.PreviewJob
	page func(cursor string) (model.PreviewList, error)
	// err is why eachPage has ended early.
	err error
}

// preview starts a preview and waits for it, with its progress in the status line.
func (f windowFlags) preview(ctx context.Context, c *caller) (*batchPreview, error) {
	request := model.PreviewJobRequest{Agent: f.Agent, Since: time.Time(f.Since), Until: time.Time(f.Until)}
	job, err := remote.Read[model.PreviewJob](c.api.CreatePreviewJob(ctx, &model.CreatePreviewJobParams{Prefer: preferShortWait}, request))
	if err == nil && job.State == model.PreviewJobStateRunning {
		defer c.stderr.Status("")
		err = remote.Poll(ctx, func() (bool, error) {
			c.stderr.Status(terminal.Format("Previewed %s of %s tasks", job.Previewed, job.Tasks))
			now, err := remote.Read[model.PreviewJob](c.api.GetPreviewJob(ctx, job.ID))
			if err != nil && remote.IsTransient(err) && ctx.Err() == nil {
				return false, nil
			} else if err == nil {
				job = now
			}
			return job.State != model.PreviewJobStateRunning, err
		})
	}
	if ctx.Err() != nil && job.ID != "" {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_, _ = remote.Read[struct{}](c.api.DeletePreviewJob(ctx, job.ID)) // else it runs to its end
	}
	if err == nil && job.Failure != "" {
		err = errors.New("the preview has failed: " + job.Failure)
	}
	return &batchPreview{PreviewJob: job, page: func(cursor string) (model.PreviewList, error) {
		return remote.Read[model.PreviewList](c.api.ListPreviewJobTasks(ctx, job.ID, &model.ListPreviewJobTasksParams{Cursor: cursor}))
	}}, err
}

func (p *batchPreview) eachPage(each func(model.PreviewList)) {
	for cursor := new(""); cursor != nil && p.err == nil; {
		var page model.PreviewList
		if page, p.err = p.page(*cursor); p.err == nil {
			each(page)
		}
		cursor = page.NextCursor
	}
}

// pinFlags returns the flags that start exactly what the preview showed, for as long as it is kept.
func (p *batchPreview) pinFlags() terminal.Text {
	return terminal.Format("--since=%s --until=%s --digest=%s", p.Since.Format(time.RFC3339Nano), p.Until.Format(time.RFC3339Nano), terminal.Word(p.Digest))
}

func (p *batchPreview) render(s *terminal.Screen) {
	if p.Total == 0 {
		s.Say("%s wrote nothing that you can see from %s to %s.", terminal.Bold(p.Agent), p.Since, p.Until)
		return
	}
	summary, pages := terminal.Format("Writes of %s from %s to %s: %s", terminal.Bold(p.Agent), p.Since, p.Until, formatCounts(p.Counts)), 0
	s.Say("%s\n", summary)
	p.eachPage(func(page model.PreviewList) {
		for _, task := range page.Unreadable {
			s.Say("Task %s cannot be read, so its writes will not be undone.", terminal.Bold(task))
		}
		if pages++; len(page.Items) > 0 {
			s.Table(indent, previewTable(page.Items...))
		}
	})
	if pages > 1 { // it has scrolled away
		s.Say("\n%s", summary)
	}
}

type batchPreviewCommand struct{ windowFlags }

func (b *batchPreviewCommand) Run(ctx context.Context, c *caller) error {
	p, err := b.preview(ctx, c)
	if err != nil {
		return err
	}
	whole := model.BatchPreview{Agent: p.Agent, Since: p.Since, Until: p.Until, Digest: p.Digest, Counts: map[string]int{}, Tasks: []model.Preview{}}
	if maps.Copy(whole.Counts, p.Counts); c.json {
		p.eachPage(func(page model.PreviewList) {
			whole.Tasks, whole.Unreadable = append(whole.Tasks, page.Items...), append(whole.Unreadable, page.Unreadable...)
		})
	}
	if p.err == nil {
		err = show(c, whole, func(s *terminal.Screen, _ model.BatchPreview) { p.render(s) })
	}
	if err = cmp.Or(p.err, err); err == nil && len(p.Counts) > 0 {
		c.hint("Nothing was written. To do exactly this:", terminal.Format("guard batch start --agent=%s %s --reason='Why'", terminal.Word(b.Agent), p.pinFlags()))
	}
	return err
}
