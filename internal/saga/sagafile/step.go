package sagafile

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/record"
	"example.com/guard/internal/wire"
)

type stepFile struct {
	Name      string          `yaml:"name"`
	Type      wire.ActionType `yaml:"type"`
	Input     *yamlfile.Node  `yaml:"input"`
	Timeout   *time.Duration  `yaml:"timeout"`
	Retry     *yamlfile.Node  `yaml:"retry"`
	Otherwise *yamlfile.Node  `yaml:"otherwise"`
}

// evidenceFields are what steps.NAME holds.
var evidenceFields = []string{"id", "object", "version", "written", "before", "receipt"}

// stepReader reads one saga's steps, in order.
type stepReader struct {
	// actions holds each type's definitions; tenants may have different ones.
	actions map[string][]*connector.Action
	// order lists the steps' names, and taken those read so far, with their alternatives'.
	order []string
	taken map[string]bool
	// held are the steps that are sent only when the saga ends.
	held map[string]bool
	// earlier has each step that has been read, with its alternatives.
	earlier map[string][]stepFile
	// tenants are those that may use every action read so far. It is nil before the first.
	tenants []wire.Tenant
	input   shape
}

func newStepReader(connectors *connector.Set, steps []*yamlfile.Node, input shape) *stepReader {
	r := &stepReader{actions: map[string][]*connector.Action{}, taken: map[string]bool{}, held: map[string]bool{}, earlier: map[string][]stepFile{}, input: input}
	if connectors != nil {
		for _, system := range connectors.Systems() {
			for _, action := range system.Actions {
				r.actions[string(action.Type)] = append(r.actions[string(action.Type)], action)
			}
		}
	}
	for _, n := range steps {
		r.order = append(r.order, n.At("name").Text)
	}
	return r
}

// read reads the step at index, or with inherited set, an alternative to it.
func (r *stepReader) read(n *yamlfile.Node, index int, inherited string) (*Step, error) {
	var f stepFile
	if err := yamlfile.Decode(n, &f); err != nil {
		return nil, err
	}
	step := &Step{Name: cmp.Or(f.Name, inherited), Type: f.Type}
	actions := r.actions[string(f.Type)]
	switch {
	case !validName.MatchString(step.Name):
		return nil, n.At("name").Errorf("give the step a name of %s", nameRule)
	case r.taken[f.Name] && f.Name != inherited:
		return nil, n.At("name").Errorf("another step is named %s; choose a new name", f.Name)
	case len(actions) == 0:
		return nil, n.At("type").Errorf("no connector defines the action type %q; %s",
			f.Type, yamlfile.Suggest(string(f.Type), slices.Sorted(maps.Keys(r.actions))))
	case !r.narrowTenants(actions):
		return nil, n.At("type").Errorf("no tenant may use both %s and the steps before it; check the connectors' tenants", f.Type)
	}
	r.taken[step.Name] = true
	r.earlier[r.order[index]] = append(r.earlier[r.order[index]], f)
	if slices.ContainsFunc(actions, func(a *connector.Action) bool { return a.Hold != "" }) {
		r.held[r.order[index]] = true
	}
	if err := step.setTimeoutAndRetry(n, f, actions[0].Retry); err != nil {
		return nil, err
	}
	if err := step.compile(f.Input); err != nil {
		return nil, err
	}
	if err := cmp.Or(r.checkReferences(f.Input, index), checkKeys(n, f.Type, actions)); err != nil {
		return nil, err
	}
	if f.Otherwise == nil || f.Otherwise.Kind == yamlfile.Null {
		return step, nil
	}
	var err error
	step.Otherwise, err = r.read(f.Otherwise, index, r.order[index])
	return step, err
}

// narrowTenants reports whether some tenant can still run the whole saga.
func (r *stepReader) narrowTenants(actions []*connector.Action) bool {
	var tenants []wire.Tenant
	for _, action := range actions {
		for _, tenant := range action.System.Tenants {
			if r.tenants == nil || slices.Contains(r.tenants, tenant) {
				tenants = append(tenants, tenant)
			}
		}
	}
	r.tenants = tenants
	return len(tenants) > 0
}

// setTimeoutAndRetry sets the step's own timeout and retry. Retry keys that it omits come from the connector.
func (s *Step) setTimeoutAndRetry(n *yamlfile.Node, f stepFile, retry connector.Retry) error {
	if f.Timeout != nil {
		if s.Timeout = *f.Timeout; s.Timeout <= 0 || s.Timeout > time.Hour {
			return n.At("timeout").Errorf("a timeout must be more than zero and at most 1h, such as 10s")
		}
	}
	if f.Retry == nil || f.Retry.Kind == yamlfile.Null {
		return nil
	}
	if err := yamlfile.Decode(f.Retry, &retry); err != nil {
		return err
	}
	switch {
	case retry.Attempts < 1:
		return f.Retry.At("attempts").Errorf("there must be at least 1 attempt")
	case retry.FirstDelay <= 0 || retry.FirstDelay > retry.MaxDelay:
		return f.Retry.Errorf("first_delay (%s) must be more than zero and no longer than max_delay (%s)", retry.FirstDelay, retry.MaxDelay)
	}
	s.Retry = &retry
	return nil
}

// checkReferences walks an input so that an error gives the line of the string that caused it.
func (r *stepReader) checkReferences(n *yamlfile.Node, index int) error {
	if n == nil {
		return nil
	}
	for _, item := range n.Items {
		if err := r.checkReferences(item, index); err != nil {
			return err
		}
	}
	if n.Kind != yamlfile.String {
		return nil
	}
	template, err := stepEnv.Template(n.Text)
	if err != nil {
		return n.Errorf("%v", err)
	}
	for _, ref := range template.Refs {
		switch path := strings.Split(ref, "."); {
		case len(path) == 1:
		case path[0] == "input":
			if !r.input.allows(path[1]) {
				return n.Errorf("the saga's input_schema allows no field %q; %s", path[1], r.input.suggest(path[1]))
			}
		case slices.Contains(r.order[index:], path[1]):
			return n.Errorf("step %s has not finished at this point; only earlier steps have evidence", path[1])
		case !slices.Contains(r.order, path[1]):
			return n.Errorf("there is no earlier step %q; %s", path[1], yamlfile.Suggest(path[1], r.order[:index]))
		case r.held[path[1]]:
			return n.Errorf("step %s is held until the saga ends, so it has no evidence at this point", path[1])
		case len(path) > 2 && !slices.Contains(evidenceFields, path[2]):
			return n.Errorf("a step's evidence has no %q; %s", path[2], yamlfile.Suggest(path[2], evidenceFields))
		case r.unkept(path[1], path[2:]):
			return n.Errorf("%s needs a value that step %s does not keep; add the field to its object's `keep`, or do without it", ref, path[1])
		}
	}
	return nil
}

// unkept reports that a connector's `keep` leaves the path out of a step's evidence. A field that the step's input names is kept.
func (r *stepReader) unkept(step string, path []string) bool {
	return slices.ContainsFunc(r.earlier[step], func(f stepFile) bool {
		if len(path) > 1 && path[0] != "receipt" && f.Input != nil && record.Mentions(f.Input.JSON(), path[1]) {
			return false
		}
		return slices.ContainsFunc(r.actions[string(f.Type)], func(a *connector.Action) bool { return a.Hashes(path...) })
	})
}
