package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/alecthomas/kong"

	"example.com/guard/internal/platform/remote"
	"example.com/guard/internal/platform/terminal"
	"example.com/guard/model"
)

type grantCommands struct {
	callFlags
	List   grantListCommand   `cmd:"" default:"1" help:"List the tenant's grants."`
	Put    grantPutCommand    `cmd:"" help:"Create or replace a grant."`
	Delete grantDeleteCommand `cmd:"" help:"Withdraw a grant. It takes effect before the next send."`
}

func grantTable(grants []model.Grant) *terminal.Table {
	table := terminal.NewTable("GRANT", "PRINCIPAL", "PERMISSIONS", "SYSTEMS", "TASKS", "ACTIONS", "LIMITS", "ON EXCEED", "UNDO GRACE")
	for _, g := range grants {
		var limits []string
		for _, l := range g.Limits {
			limits = append(limits, writeLimit(l).String())
		}
		table.Row(g.ID, g.Principal, terminal.Join(g.Permissions), terminal.Join(g.Systems), g.Tasks, terminal.Join(g.Actions), terminal.Join(limits), g.OnExceed, g.UndoGrace)
	}
	return table
}

type grantListCommand struct{}

func (*grantListCommand) Run(ctx context.Context, c *caller) error {
	var grants list[model.Grant]
	fetch := func(string) (_ list[model.Grant], err error) {
		grants, err = remote.Read[list[model.Grant]](c.api.ListGrants(ctx))
		return grants, err
	}
	err := showList(c, pageFlags{}, fetch, grantTable)
	warnOfGrants(c, grants.Items...)
	return err
}

func warnOfGrants(c *caller, grants ...model.Grant) {
	for _, g := range grants {
		for _, warning := range g.Warnings {
			c.stderr.Say("Warning for grant %s: %s", g.ID, warning)
		}
	}
}

type grantArgument struct {
	ID string `arg:"" name:"grant" help:"The grant's id."`
}

type grantPutCommand struct {
	grantArgument
	Principal   string             `required:"" placeholder:"sub:NAME|group:NAME" help:"Who gets it."`
	Permissions []model.Permission `required:"" enum:"read,act,compensate,resolve,erase" placeholder:"NAME" help:"Some of ${enum}."`
	Systems     []string           `required:"" placeholder:"NAME" help:"The systems, or '*' for all."`
	Tasks       model.Reach        `default:"own" enum:"own,group,any" help:"Each subject's own tasks, those of the group's members, or any."`
	Actions     []string           `placeholder:"TYPE" help:"Narrow act to these types, such as 'crm.update_*'."`
	Limits      []writeLimit       `name:"limit" sep:"none" placeholder:"[SUM=]MAX/PER" help:"Cap each subject's writes (100/1h), or a total (input.amount=20000/24h). Repeat it for more."`
	OnExceed    model.OnExceed     `placeholder:"refuse|suspend" help:"What follows a write over a limit (default refuse)."`
	UndoGrace   string             `placeholder:"DURATION" help:"For how long a subject may undo its own completed task, such as 15m."`
	DropOmitted bool               `help:"Replace the grant even if that drops limits or other settings that it has now."`
}

func (g *grantPutCommand) Validate(command *kong.Context) error {
	if g.OnExceed != "" && !g.OnExceed.Valid() {
		return errors.New("--on-exceed must be refuse or suspend")
	}
	return noneEmpty(command, "actions", "on-exceed")
}

func (g *grantPutCommand) Run(ctx context.Context, c *caller) error {
	grant := model.Grant{Principal: g.Principal, Permissions: g.Permissions, Systems: g.Systems, Tasks: g.Tasks, Actions: g.Actions, OnExceed: g.OnExceed, UndoGrace: g.UndoGrace}
	for _, l := range g.Limits {
		grant.Limits = append(grant.Limits, model.WriteLimit(l))
	}
	if err := g.reviewOmitted(ctx, c); err != nil {
		return err
	}
	grant, err := remote.Read[model.Grant](c.api.PutGrant(ctx, g.ID, grant))
	if err != nil {
		return err
	}
	warnOfGrants(c, grant)
	return show(c, grant, func(s *terminal.Screen, g model.Grant) { s.Table("", grantTable([]model.Grant{g})) })
}

// reviewOmitted keeps a command that was written before a grant had its limits from lifting them unseen.
func (g *grantPutCommand) reviewOmitted(ctx context.Context, c *caller) error {
	stored, err := remote.Read[model.Grant](c.api.GetGrant(ctx, g.ID))
	if refused, ok := errors.AsType[*remote.ProblemError](err); ok && refused.Code == "not_found" {
		return nil
	}
	flags := g.omitted(stored)
	if err != nil || len(flags) == 0 {
		return err
	}
	c.stderr.Say("Grant %s has settings that this command drops. These flags would keep them:", g.ID)
	for _, flag := range flags {
		c.stderr.Say(indent+"%s", flag)
	}
	if g.DropOmitted {
		return nil
	}
	return c.confirm(ctx, "Drop them?", "those flags, or with --drop-omitted")
}

// omitted returns, as flags, what the stored grant has and the command does not mention. A new maximum omits nothing.
func (g *grantPutCommand) omitted(stored model.Grant) (flags []terminal.Text) {
	if len(g.Actions) == 0 {
		for _, action := range stored.Actions {
			flags = append(flags, "--actions="+terminal.Word(action))
		}
	}
	for _, was := range stored.Limits {
		if !slices.ContainsFunc(g.Limits, func(l writeLimit) bool { return l.Sum == was.Sum && l.Per == was.Per }) {
			flags = append(flags, "--limit="+terminal.Word(writeLimit(was).String()))
		}
	}
	if g.OnExceed == "" && stored.OnExceed == model.OnExceedSuspend {
		flags = append(flags, "--on-exceed=suspend")
	}
	if g.UndoGrace == "" && stored.UndoGrace != "" {
		flags = append(flags, "--undo-grace="+terminal.Word(stored.UndoGrace))
	}
	return flags
}

type grantDeleteCommand struct{ grantArgument }

func (g *grantDeleteCommand) Run(ctx context.Context, c *caller) error {
	_, err := remote.Read[struct{}](c.api.DeleteGrant(ctx, g.ID))
	if err == nil {
		c.stderr.Say("Grant %s is withdrawn.", g.ID)
	}
	return err
}
