package cli

import (
	"context"

	"example.com/guard/internal/platform/remote"
	"example.com/guard/internal/platform/terminal"
	"example.com/guard/model"
)

type suspensionCommands struct {
	callFlags
	List   suspensionListCommand   `cmd:"" default:"1" help:"List suspended subjects. Those that a limit suspended are by guard."`
	Put    suspensionPutCommand    `cmd:"" help:"Suspend a subject at once."`
	Delete suspensionDeleteCommand `cmd:"" help:"Lift a suspension."`
}

func suspensionTable(suspensions []model.Suspension) *terminal.Table {
	table := terminal.NewTable("SUSPENDED", "SINCE", "BY", "WHY")
	for _, s := range suspensions {
		table.Row(s.Subject, s.At, s.By, s.Reason)
	}
	return table
}

type suspensionListCommand struct{}

func (*suspensionListCommand) Run(ctx context.Context, c *caller) error {
	fetch := func(string) (list[model.Suspension], error) {
		return remote.Read[list[model.Suspension]](c.api.ListSuspensions(ctx))
	}
	return showList(c, pageFlags{}, fetch, suspensionTable)
}

type subjectArgument struct {
	Subject string `arg:"" help:"The subject, as in its token."`
}

type suspensionPutCommand struct {
	subjectArgument
	Reason string `required:"" placeholder:"TEXT" help:"Why, for the history."`
}

func (s *suspensionPutCommand) Run(ctx context.Context, c *caller) error {
	suspension, err := remote.Read[model.Suspension](c.api.PutSuspension(ctx, s.Subject, model.SuspensionRequest{Reason: s.Reason}))
	if err != nil {
		return err
	}
	return show(c, suspension, func(screen *terminal.Screen, s model.Suspension) {
		screen.Table("", suspensionTable([]model.Suspension{s}))
	})
}

type suspensionDeleteCommand struct{ subjectArgument }

func (s *suspensionDeleteCommand) Run(ctx context.Context, c *caller) error {
	_, err := remote.Read[struct{}](c.api.DeleteSuspension(ctx, s.Subject))
	if err == nil {
		c.stderr.Say("%s is not suspended any more.", s.Subject)
	}
	return err
}
