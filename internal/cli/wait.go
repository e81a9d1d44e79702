package cli

import (
	"context"
	"time"

	"example.com/guard/internal/platform/remote"
	"example.com/guard/internal/platform/terminal"
	"example.com/guard/model"
)

// preferShortWait has the guard answer soon, so that longer work can show its progress.
const preferShortWait = "wait=1"

// waitFlag belongs to every command that starts work.
type waitFlag struct {
	Wait time.Duration `default:"10m" help:"How long to follow the work. It goes on in the guard regardless."`
}

// follow reads work again until progress reports it idle, and returns the last reading. The work has been
// accepted, so an outage, the time limit and Ctrl-C only end the watching.
func follow[T any](ctx context.Context, c *caller, limit time.Duration, last T, read func(context.Context) (T, error), progress func(T) (terminal.Text, bool)) (T, error) {
	status, idle := progress(last)
	if idle {
		return last, nil
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	c.stderr.Status(status)
	err := remote.Poll(ctx, func() (bool, error) {
		now, err := read(ctx)
		if err != nil && remote.IsTransient(err) && ctx.Err() == nil {
			c.stderr.Status("The guard does not answer; still trying.")
			return false, nil
		}
		if err != nil {
			return false, err
		}
		last = now
		if status, idle = progress(last); !idle {
			c.stderr.Status(status)
		}
		return idle, nil
	})
	c.stderr.Status("")
	if err != nil && ctx.Err() != nil {
		c.stderr.Say("No longer waiting. The guard carries on.")
		return last, nil
	}
	return last, err
}

func (c *caller) followTask(ctx context.Context, limit time.Duration, task model.Task) (model.Task, error) {
	read := func(ctx context.Context) (model.Task, error) {
		return remote.Read[model.Task](c.api.GetTask(ctx, task.ID))
	}
	return follow(ctx, c, limit, task, read, func(t model.Task) (terminal.Text, bool) {
		return terminal.Format("%s is %s: %s", t.ID, t.State, formatCounts(t.Counts)), remote.AtRest(t)
	})
}

// outstanding reports an action that the guard or a person has yet to finish with.
func outstanding(item model.Item) bool {
	switch item.Result {
	case model.ResultInProgress, model.ResultUndoing, model.ResultPaused, model.ResultUnknown, model.ResultAttention:
		return true
	default:
		return false
	}
}
