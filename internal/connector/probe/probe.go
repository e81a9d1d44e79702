// Package probe tests whether a system provides the guarantees that its connector declares, because many systems issue
// versions and then ignore them. It works on scratch records of its own, sends only the connector's requests through
// the same client as the guard, and needs no database.
//
// [New] validates the options and sends nothing. [Probe.Run] runs the checks, undoes its records and returns a
// [Report]. A [Plan] does that for several kinds of record.
package probe

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/guard/internal/conditional"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// Unique stands in an input for text that is different in every scratch record.
const Unique = "{unique}"

// Options say what to probe.
type Options struct {
	// Action creates the scratch records from Input.
	Action string
	Input  json.RawMessage
	// Edit is the update that stands in for a person, and EditInputs are the two inputs that it alternates between.
	// What is left out is worked out from the connector and from Input.
	Edit       string
	EditInputs []json.RawMessage
	// UndoInput is for the undos that need an input.
	UndoInput json.RawMessage
	// Tenant defaults to the connector's first.
	Tenant         wire.Tenant
	Racers, Rounds int
	// Inputs are those of other creates, by name. In an input, the text {NAME} stands for the id of a record that
	// such a create makes. One whose records name the probe's is used to see whether their version covers it.
	Inputs map[string]json.RawMessage
	// Progress, if set, hears of each step.
	Progress func(Progress)
}

// Probe is one run.
type Probe struct {
	opts   Options
	system *connector.System
	// unlimited is the system without its limits, which would serialize the racing writes.
	unlimited *connector.System
	client    *conditional.Client
	create    *connector.Action
	// edit is nil when nothing can change a scratch record, and noEdit then says why.
	edit   *editor
	noEdit error
	// coarseVersion is set once the version is known to be a timestamp.
	coarseVersion bool
	lag           lag
	children      []child
	// recreated are the undos of deletes that get a verdict.
	recreated []undo

	// input is the create's, with ids: those of the records that helpers made, by their actions.
	input   json.RawMessage
	ids     map[string]wire.ObjectID
	helpers []*Probe
	// waiting are the actions that need this helper's record.
	waiting []string

	started time.Time
	name    string
	serial  int
	records []*scratch
	// stopErr, once set, stops further records from being made.
	stopErr  error
	report   Report
	progress Progress
}

// New checks the options, and sends nothing.
func New(system *connector.System, opts Options) (*Probe, error) {
	p, err := newMaker(system, opts, nil, "")
	switch {
	case err != nil:
		return nil, err
	case opts.Racers < 2 || opts.Racers > 200 || opts.Rounds < 1 || opts.Rounds > 100:
		return nil, errors.New("a race takes 2 to 200 racers and 1 to 100 rounds")
	case p.noEdit != nil && p.editAskedFor():
		return nil, p.noEdit
	}
	if p.children, err = p.findChildren(); err != nil {
		return nil, err
	}
	takesInput := func(u undo) bool { input, _ := p.inputOf(u.Compensation); return input != nil }
	if len(opts.UndoInput) > 0 && !slices.ContainsFunc(slices.Concat(p.undos(), p.recreations()), takesInput) {
		return nil, errors.New("--undo-input fits the input_schema of no undo that needs an input")
	}
	return p, nil
}

// newMaker returns a probe that can make and edit records. waiting and supplied are for helpers.
func newMaker(system *connector.System, opts Options, waiting []string, supplied string) (p *Probe, err error) {
	unlimited := *system
	unlimited.Limits = connector.Limits{}
	p = &Probe{opts: opts, system: system, unlimited: &unlimited, name: strings.ToLower(rand.Text()[:8]), waiting: waiting, ids: map[string]wire.ObjectID{}}
	if p.opts.Tenant == "" {
		p.opts.Tenant = system.Tenants[0]
	}
	switch p.create, err = find(system, opts.Action); {
	case err != nil:
		return nil, err
	case system.NATS != nil:
		return nil, fmt.Errorf("%s is reached through NATS, and the probe speaks HTTP; probe a copy of the connector that has a base_url", system.Name)
	case !system.Serves(p.opts.Tenant):
		return nil, fmt.Errorf("tenant %q is not among the connector's tenants", p.opts.Tenant)
	case p.create.IsUpdate():
		return nil, fmt.Errorf("%s changes a record that exists, and the probe touches only its own; name the action that creates one, and add --edit %[1]s", p.create.Name)
	}
	p.edit, p.noEdit = p.newEditor()
	return p, cmp.Or(p.findHelpers(supplied), p.checkInput())
}

func (p *Probe) editAskedFor() bool { return p.opts.Edit != "" || len(p.opts.EditInputs) > 0 }

func find(system *connector.System, name string) (*connector.Action, error) {
	var names []string
	for _, action := range system.Actions {
		if action.Name == name || string(action.Type) == name {
			return action, nil
		}
		names = append(names, action.Name)
	}
	return nil, fmt.Errorf("%s has no action %q; %s", system.Name, name, yamlfile.Suggest(name, names))
}

// Records is the most scratch records that Run will make.
func (p *Probe) Records() int {
	const (
		// Two from the start, and one each for quick_writes, edit_and_revert, stamped and a repeated create.
		fixed = 6
		// One each for right_version, stale_version and clearing.
		perUndo = 3
	)
	n := fixed + recordsPerReturn + len(p.undos())*(perUndo+p.opts.Rounds) + len(p.recreations())*(recordsPerRecreation+recordsPerReturn)
	for _, c := range p.children {
		if c.maker != nil {
			n += 2 + c.maker.helperRecords()
		}
	}
	return n + p.helperRecords()
}

// leavesOut reports an undo that gets no verdict, and notes why: one for owners only that lacks its input, since it
// is never automatic, and that of a delete whose input no option can give.
func (p *Probe) leavesOut(u undo) bool {
	var err error
	if u.OwnerOnly {
		_, err = p.inputOf(u.Compensation)
	}
	if u.action.Deletes && err == nil && p.stopErr == nil {
		err = p.takesOnlyID(u.action)
	}
	if err != nil {
		p.addCheck(u.name(), RightVersion, notRun(err))
		p.untested("%s: %v.", u.name(), err)
	}
	return err != nil
}

// undo is a compensation and the action that it undoes.
type undo struct {
	action *connector.Action
	*connector.Compensation
}

func (u undo) name() string { return u.action.Name + "/" + u.Name }

func (p *Probe) undos() (all []undo) {
	actions := []*connector.Action{p.create}
	if p.edit != nil {
		actions = append(actions, p.edit.Action)
	}
	for _, action := range actions {
		for _, c := range action.Compensations {
			all = append(all, undo{action, c})
		}
	}
	return all
}

// inputOf returns the input to send a compensation with, which is nil if it needs none.
func (p *Probe) inputOf(c *connector.Compensation) (json.RawMessage, error) {
	switch {
	case c.ValidateInput(nil) == nil:
		return nil, nil
	case c.ValidateInput(p.opts.UndoInput) == nil:
		return p.opts.UndoInput, nil
	}
	return nil, fmt.Errorf("%s needs an input; give one that fits as --undo-input", c.Name)
}
