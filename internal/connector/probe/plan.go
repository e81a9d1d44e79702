package probe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/yamlfile"
)

// Entry is a create and its input.
type Entry struct {
	Action string
	Input  json.RawMessage
}

// ReadPlan reads a YAML or JSON file that maps creates to their inputs.
func ReadPlan(path string, env yamlfile.Env) (entries []Entry, err error) {
	var inputs map[string]*yamlfile.Node
	root, err := yamlfile.Load(path, env, &inputs)
	if err != nil {
		return nil, err
	}
	for _, n := range root.Items {
		input := json.RawMessage("{}")
		if !n.IsNull() {
			input = n.JSON()
		}
		entries = append(entries, Entry{n.Key, input})
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s names no action; give each create and its input, as in create_order: { fields: { quantity: 2 } }", path)
	}
	return entries, nil
}

// Plan is the probes of several kinds of record.
type Plan []*Probe

// NewPlan checks the options of a probe for each entry, or for those that only names. The others still give their
// inputs. It sends nothing.
func NewPlan(system *connector.System, entries []Entry, only []string, opts Options) (plan Plan, err error) {
	if system.MCP != nil {
		return nil, fmt.Errorf("%s is an MCP server, and the probe's tests are made for HTTP; keep `guarantee: none` unless you have tested the server's own check", system.Name)
	}
	opts.Inputs = map[string]json.RawMessage{}
	var all []string
	for _, entry := range entries {
		action, err := find(system, entry.Action)
		if err != nil {
			return nil, err
		}
		if slices.Contains(all, action.Name) {
			return nil, fmt.Errorf("%s is given twice", action.Name)
		}
		all, opts.Inputs[action.Name] = append(all, action.Name), entry.Input
	}
	if len(only) == 0 {
		only = all
	}
	if len(only) > 1 && (opts.Edit != "" || len(opts.EditInputs) > 0 || len(opts.UndoInput) > 0) {
		return nil, errors.New("--edit, --edit-input and --undo-input go with a single --action")
	}
	for _, name := range only {
		action, err := find(system, name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(all, action.Name) {
			return nil, fmt.Errorf("the plan has no input for %s", action.Name)
		}
		opts.Action, opts.Input = action.Name, opts.Inputs[action.Name]
		p, err := New(system, opts)
		if err != nil {
			return nil, err
		}
		plan = append(plan, p)
	}
	return plan, nil
}

// Records is the most scratch records that Run will make.
func (plan Plan) Records() (n int) {
	for _, p := range plan {
		n += p.Records()
	}
	return n
}

// Summary is what the probes of a plan found.
type Summary struct {
	// Met is set when every probe ran and is met.
	Met bool `json:"met"`
	// YAML has the lines to add, of all probes.
	YAML   string   `json:"yaml"`
	Probes []Report `json:"probes"`
}

// Run runs the probes in turn. After an interrupt it starts no other.
func (plan Plan) Run(ctx context.Context, progress func(action string, now Progress)) Summary {
	s := Summary{Met: true}
	var add []Addition
	for i, p := range plan {
		if i > 0 && ctx.Err() != nil {
			s.Met = false
			break
		}
		p.opts.Progress = func(now Progress) { progress(p.create.Name, now) }
		report := p.Run(ctx)
		s.Met, s.Probes, add = s.Met && report.Met, append(s.Probes, report), append(add, report.Add...)
	}
	s.YAML = asYAML(add)
	return s
}
