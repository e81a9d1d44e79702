package cli

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"example.com/guard/internal/platform/remote"
	"example.com/guard/internal/platform/terminal"
	"example.com/guard/model"
)

type batchCommands struct {
	callFlags
	Preview batchPreviewCommand `cmd:"" help:"Show what undoing an agent's writes would do. It writes nothing."`
	Start   batchStartCommand   `cmd:"" help:"Undo an agent's writes as previewed."`
	Show    batchShowCommand    `cmd:"" help:"Show a batch's progress."`
	Pause   batchPauseCommand   `cmd:"" help:"Begin no further undo until the batch is resumed. Those that have begun go on."`
	Resume  batchResumeCommand  `cmd:"" help:"Let a paused batch go on."`
	Stop    batchStopCommand    `cmd:"" help:"Begin no further undo, for good. Those that have begun go on."`
	List    batchListCommand    `cmd:"" help:"List the batches on an agent's writes, newest first."`
	Account batchAccountCommand `cmd:"" help:"Print what became of each write of a batch, as CSV."`
	Agent   batchAgentCommand   `cmd:"" help:"Show whether an agent is suspended, and how much of its limits it has used."`
}

type batchStartCommand struct {
	windowFlags
	Reason string `required:"" placeholder:"TEXT" help:"Why, for the history."`
	Digest string `placeholder:"DIGEST" help:"The digest of the preview that you reviewed. Without it, the preview is shown and you are asked."`
	waitFlag
}

func (b *batchStartCommand) Run(ctx context.Context, c *caller) error {
	request := model.BatchRequest{Agent: b.Agent, Since: time.Time(b.Since), Until: time.Time(b.Until), Reason: b.Reason, Digest: b.Digest}
	if b.Digest == "" {
		preview, err := b.preview(ctx, c)
		if err != nil {
			return err
		}
		if preview.render(c.stderr); preview.err != nil || len(preview.Counts) == 0 {
			return cmp.Or(preview.err, error(exitFailed))
		}
		if err := c.confirm(ctx, "Undo these writes?", preview.pinFlags()); err != nil {
			return err
		}
		request.Until, request.Digest = preview.Until, preview.Digest
	}
	batch, err := remote.Read[model.Batch](c.api.CreateBatch(ctx, &model.CreateBatchParams{IdempotencyKey: newKey(), Prefer: preferShortWait}, request))
	if err != nil {
		return err
	}
	return c.followBatch(ctx, b.Wait, model.BatchProgress{ID: batch.ID, State: batch.State, Control: batch.Control, Counts: batch.Counts})
}

// followBatch follows a batch until it has ended or is paused, and shows it.
func (c *caller) followBatch(ctx context.Context, limit time.Duration, last model.BatchProgress) error {
	read := func(ctx context.Context) (model.BatchProgress, error) {
		return remote.Read[model.BatchProgress](c.api.GetBatchProgress(ctx, last.ID))
	}
	last, err := follow(ctx, c, limit, last, read, func(b model.BatchProgress) (terminal.Text, bool) {
		return progressLine(b), b.State != model.BatchStateRunning || b.Control == model.BatchControlPaused
	})
	if err != nil {
		return err
	}
	const lastLook = 10 * time.Second // also after Ctrl-C
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLook)
	defer cancel()
	batch, err := remote.Read[model.Batch](c.api.GetBatch(ctx, last.ID))
	if err != nil && last.State == model.BatchStateRunning && remote.IsTransient(err) {
		return cmp.Or(show(c, last, renderProgress), error(exitUnfinished))
	}
	if err == nil {
		err = show(c, batch, renderBatch)
	}
	if err == nil && batch.State != model.BatchStateDone {
		return exitUnfinished
	}
	return err
}

func progressLine(b model.BatchProgress) terminal.Text {
	return terminal.Format("Batch %s is %s: %s", terminal.Bold(b.ID), terminal.State(standingOf(b)), formatCounts(b.Counts))
}

func standingOf(b model.BatchProgress) string {
	switch {
	case b.Control == "", b.State == model.BatchStateDone:
		return string(b.State)
	case b.Control == model.BatchControlStopped && b.State == model.BatchStateRunning:
		return "stopping"
	}
	return string(b.Control)
}

func renderProgress(s *terminal.Screen, b model.BatchProgress) { s.Say("%s", progressLine(b)) }

type batchPauseCommand struct{ batchArgument }

func (b *batchPauseCommand) Run(ctx context.Context, c *caller) error {
	return c.showProgress(c.api.PauseBatch(ctx, b.ID)) //nolint:bodyclose // Read closes it
}

type batchStopCommand struct{ batchArgument }

func (b *batchStopCommand) Run(ctx context.Context, c *caller) error {
	return c.showProgress(c.api.StopBatch(ctx, b.ID)) //nolint:bodyclose // Read closes it
}

func (c *caller) showProgress(response *http.Response, err error) error {
	progress, err := remote.Read[model.BatchProgress](response, err)
	if err != nil {
		return err
	}
	return show(c, progress, renderProgress)
}

type batchResumeCommand struct {
	batchArgument
	waitFlag
}

func (b *batchResumeCommand) Run(ctx context.Context, c *caller) error {
	progress, err := remote.Read[model.BatchProgress](c.api.ResumeBatch(ctx, b.ID))
	if err != nil {
		return err
	}
	return c.followBatch(ctx, b.Wait, progress)
}

type batchArgument struct {
	ID string `arg:"" name:"batch" help:"The batch's id."`
}

type batchShowCommand struct{ batchArgument }

func (b *batchShowCommand) Run(ctx context.Context, c *caller) error {
	batch, err := remote.Read[model.Batch](c.api.GetBatch(ctx, b.ID))
	if err != nil {
		return err
	}
	return show(c, batch, renderBatch)
}

func renderBatch(s *terminal.Screen, b model.Batch) {
	renderProgress(s, model.BatchProgress{ID: b.ID, State: b.State, Control: b.Control, Counts: b.Counts})
	facts := new(terminal.Table)
	facts.Fact("Writes of", terminal.Format("%s from %s to %s", b.Agent, b.Since, b.Until))
	facts.Fact("Asked by", terminal.Format("%s: %s", b.Requester, b.Reason))
	s.Table(indent, facts)
	tasks := terminal.NewTable("TASK", "STATE", "HANDOFF", "REFUSAL")
	for _, t := range b.Tasks {
		tasks.Row(t.Task, terminal.State(t.State), t.Handoff, t.Refusal)
	}
	if renderSection(s, "Tasks", tasks); b.TasksCursor != "" {
		s.Say("These are only its newest tasks. `guard batch account` has every write.")
	}
}

type batchListCommand struct {
	Agent string `required:"" placeholder:"SUBJECT" help:"The agent."`
	pageFlags
}

func (b *batchListCommand) Run(ctx context.Context, c *caller) error {
	fetch := func(cursor string) (list[model.ListedBatch], error) {
		return remote.Read[list[model.ListedBatch]](c.api.ListBatches(ctx, &model.ListBatchesParams{Agent: b.Agent, Cursor: cursor, Limit: b.Limit}))
	}
	return showList(c, b.pageFlags, fetch, func(batches []model.ListedBatch) *terminal.Table {
		table := terminal.NewTable("BATCH", "STARTED", "WRITES FROM", "TO", "BY", "WHY")
		for _, batch := range batches {
			table.Row(batch.ID, batch.CreatedAt, batch.Since, batch.Until, batch.Requester, batch.Reason)
		}
		return table
	})
}

type batchAccountCommand struct{ batchArgument }

func (b *batchAccountCommand) Run(ctx context.Context, c *caller) error {
	switch {
	case c.json:
		return errors.New("an account is CSV; `guard batch show --json` prints a batch as JSON")
	case terminal.Interactive(c.process.Stdout): // it holds agents' text unescaped, which could control the terminal
		return errors.New("an account is a file: add `> account.csv`")
	}
	response, err := c.api.GetBatchAccount(ctx, b.ID) //nolint:bodyclose // CopyFile closes it
	return remote.CopyFile(c.process.Stdout, "text/csv", response, err)
}
