package cli

import (
	"cmp"
	"context"
	"strings"

	"example.com/guard/internal/platform/remote"
	"example.com/guard/internal/platform/terminal"
	"example.com/guard/model"
)

type eventsCommand struct {
	callFlags
	Task   string `placeholder:"ID" help:"Only this task."`
	Type   string `placeholder:"TYPE" help:"Only this type, such as handoff.opened."`
	Cursor string `placeholder:"ID" help:"Start after the event with this id."`
	Follow bool   `short:"f" help:"Keep printing events as they happen, until Ctrl-C."`
}

func (e *eventsCommand) Run(ctx context.Context, c *caller) error {
	params := &model.ListEventsParams{Task: e.Task, Type: e.Type, Cursor: e.Cursor}
	if err := c.catchUp(ctx, params); err != nil || !e.Follow {
		return err
	}
	err := remote.Poll(ctx, func() (bool, error) {
		err := c.catchUp(ctx, params)
		if err != nil && c.out.Err() == nil && ctx.Err() == nil && remote.IsTransient(err) {
			c.stderr.Status("The guard does not answer; still trying.")
			return false, nil
		}
		return false, err
	})
	if ctx.Err() != nil { // Ctrl-C is how following ends
		c.stderr.Status("")
		return nil
	}
	return err
}

// catchUp prints the events after the cursor, a line each, and moves the cursor past them.
func (c *caller) catchUp(ctx context.Context, params *model.ListEventsParams) error {
	for {
		page, err := remote.Read[model.EventList](c.api.ListEvents(ctx, params))
		if err != nil {
			return err
		}
		c.stderr.Status("")
		for _, event := range page.Items {
			if c.json {
				c.out.JSON(event, "")
			} else {
				c.out.Say("%s", eventLine(event))
			}
		}
		if page.NextCursor != nil {
			params.Cursor = *page.NextCursor
		}
		if len(page.Items) == 0 || page.NextCursor == nil || c.out.Err() != nil {
			return c.out.Err()
		}
	}
}

func eventLine(e model.Event) terminal.Text {
	const typeWidth = len("attempt.finished")
	var by terminal.Text
	if e.Actor != "" {
		by = terminal.Dim("by " + e.Actor)
	}
	parts := []terminal.Text{
		terminal.Safe(e.Task), terminal.Safe(cmp.Or(e.Handoff, e.Intent, e.Action)), terminal.State(e.Outcome), by, terminal.Safe(e.Reason),
	}
	line := terminal.Format("%s  %s%s", terminal.Dim(e.At), terminal.Bold(e.Type), strings.Repeat(" ", max(typeWidth-len(e.Type), 0)))
	for _, part := range parts {
		if part != "" {
			line += "  " + part
		}
	}
	return line
}
