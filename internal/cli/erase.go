package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/user"
	"strconv"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/terminal"
	"example.com/guard/internal/service/erase"
	"example.com/guard/internal/store"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

type eraseCommands struct {
	Erase eraseCommand `cmd:"" help:"Remove one record's values from the guard, for good. It works beside a running guard."`
}

type eraseCommand struct {
	configFlag
	dataDirFlag
	Tenant wire.Tenant `required:"" placeholder:"NAME" help:"The tenant."`
	System string      `required:"" placeholder:"NAME" help:"The record's system."`
	Object string      `placeholder:"ID" help:"The record's id."`
	Kind   []string    `placeholder:"NAME" help:"Its kind, if records of several kinds have that id."`
	Action []string    `sep:"none" placeholder:"ID" help:"A further action to erase, such as a create that failed before it had an id. Repeat it for several."`
	Reason string      `required:"" placeholder:"TEXT" help:"Why. It stays in the history, so name the request and not the person."`
	By     string      `placeholder:"NAME" help:"Who you are, for the history (default: your login name)."`
	Yes    bool        `short:"y" help:"Erase without asking."`
	JSON   bool        `help:"Print the API's JSON instead of tables."`
}

// Validate is called by kong.
func (c *eraseCommand) Validate() error {
	if c.Object == "" && len(c.Action) == 0 {
		return errors.New("missing flags: --object=ID or --action=ID")
	}
	return nil
}

// operator is the caller's own word: whoever has the database needs no token.
func (c *eraseCommand) operator() access.Subject {
	login := "uid-" + strconv.Itoa(os.Getuid())
	if u, err := user.Current(); err == nil {
		login = u.Username
	}
	return access.Subject("operator:" + cmp.Or(c.By, login))
}

func (c *eraseCommand) Run(ctx context.Context, p *Process) error {
	if err := erase.CheckReason(c.Reason); err != nil {
		return err
	}
	cfg, err := c.load(p)
	if err != nil {
		return err
	}
	connectors, err := connector.Load(cfg.Connectors, p.Env)
	if err != nil {
		return err
	}
	keys, err := cfg.DataKeys(c.DataDir)
	if err != nil {
		return err
	}
	return c.attach(ctx, cfg, func(pool *pgxpool.Pool) error {
		ring, err := store.ReadKeys(ctx, pool, keys)
		if err != nil {
			return err
		}
		s, err := store.Open(ctx, pool)
		if err != nil {
			return err
		}
		s.UseKeys(ring)
		out := &caller{json: c.JSON, process: p, out: terminal.New(p.Stdout, p.Env), stderr: terminal.New(p.Stderr, p.Env)}
		return c.erase(ctx, out, erase.Eraser{Store: s, Connectors: connectors, Caller: access.Identity{Tenant: c.Tenant, Subject: c.operator()}})
	})
}

func (c *eraseCommand) erase(ctx context.Context, out *caller, eraser erase.Eraser) error {
	request := model.ErasureRequest{System: c.System, Object: c.Object, Kinds: c.Kind, Actions: c.Action, Reason: c.Reason}
	if !c.Yes {
		preview, err := eraser.Preview(ctx, request)
		if err == nil {
			err = cmp.Or(show(out, preview, renderErasure), erase.Unsettled(preview))
		}
		if err != nil || erase.Nothing(preview) {
			return err
		}
		if err := out.confirm(ctx, "Erase these values?", "--yes"); err != nil {
			return err
		}
	}
	done, err := eraser.Erase(ctx, request)
	if err != nil {
		return err
	}
	return show(out, done, renderErasure)
}

func renderErasure(s *terminal.Screen, e model.Erasure) {
	actions := terminal.NewTable("ACTION", "TASK", "TYPE", "OBJECT", "STATE", "NOTE")
	for _, a := range e.Actions {
		var notes []string
		switch {
		case !a.ErasedAt.IsZero():
			notes = append(notes, "erased before")
		case a.LosesUndo:
			notes = append(notes, "loses its undo")
		}
		if a.Role == model.ErasedActionRoleHolds {
			notes = append(notes, "another record that has it as an item")
		}
		if a.Role == model.ErasedActionRoleStep {
			notes = append(notes, "a step of its saga that wrote nothing")
		}
		actions.Row(a.ID, a.Task, a.Type, a.Object, terminal.State(a.State), terminal.Join(notes))
	}
	s.Table("", actions)
	facts, label, n := new(terminal.Table), terminal.Text("Would remove"), e.Removes
	if e.Erased {
		label = "Removed"
	}
	facts.Fact("Record", terminal.Join(e.Objects))
	facts.Fact("Kind", terminal.Join(e.Kinds))
	facts.Fact(label, terminal.Format("inputs %s, evidence %s, receipts %s, copies for diffs %s, notes %s, reasons %s", n.Inputs, n.Evidence, n.Receipts, n.Snapshots, n.Notes, n.Reasons))
	facts.Fact("Batches", terminal.Join(e.Batches))
	s.Say("")
	s.Table("", facts)
	s.Say("\n%s", e.Warning)
}
