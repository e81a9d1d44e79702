package sagafile

import (
	"errors"
	"regexp"
	"slices"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/inputschema"
	"example.com/guard/internal/platform/yamlfile"
)

// Set is the sagas that were loaded together. A nil Set has none.
type Set struct{ definitions []*Definition }

// Load reads the files and checks them against the connectors. Its error joins one *yamlfile.Error
// for each broken file.
func Load(paths []string, env yamlfile.Env, connectors *connector.Set) (*Set, error) {
	set := &Set{}
	files := map[string]string{}
	var errs []error
	for _, path := range paths {
		d, root, err := load(path, env, connectors)
		switch {
		case err != nil:
			errs = append(errs, err)
		case files[d.Name] != "":
			errs = append(errs, root.At("saga").Errorf("%s already defines %s; rename one", files[d.Name], d.Name))
		default:
			files[d.Name] = path
			set.definitions = append(set.definitions, d)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return set, nil
}

// Get returns the saga of that name.
func (s *Set) Get(name string) (*Definition, bool) {
	if s != nil {
		for _, d := range s.definitions {
			if d.Name == name {
				return d, true
			}
		}
	}
	return nil, false
}

// All returns every saga, in the order of the files.
func (s *Set) All() []*Definition {
	if s == nil {
		return nil
	}
	return slices.Clone(s.definitions)
}

type sagaFile struct {
	Saga        string           `yaml:"saga"`
	Description string           `yaml:"description"`
	InputSchema *yamlfile.Node   `yaml:"input_schema"`
	Deadline    time.Duration    `yaml:"deadline"`
	OnFailure   OnFailure        `yaml:"on_failure"`
	Steps       []*yamlfile.Node `yaml:"steps"`
}

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

const nameRule = "up to 64 letters, digits, - and _"

func load(path string, env yamlfile.Env, connectors *connector.Set) (*Definition, *yamlfile.Node, error) {
	file := sagaFile{OnFailure: Compensate}
	root, err := yamlfile.Load(path, env, &file)
	switch {
	case err != nil:
		return nil, nil, err
	case !validName.MatchString(file.Saga):
		return nil, nil, root.At("saga").Errorf("name the saga with %s, as in saga: place-order", nameRule)
	case file.OnFailure != Compensate && file.OnFailure != Handoff:
		return nil, nil, root.At("on_failure").Errorf("use compensate or handoff")
	case len(file.Steps) == 0:
		return nil, nil, root.At("steps").Errorf("a saga needs steps; list each with its name, type and input")
	}
	d := &Definition{Name: file.Saga, Description: file.Description, Deadline: file.Deadline, OnFailure: file.OnFailure}
	if d.schema, err = inputschema.FromYAML(file.InputSchema); err != nil {
		return nil, nil, err
	}
	if d.schema != nil {
		d.InputSchema = file.InputSchema.JSON()
	}
	steps := newStepReader(connectors, file.Steps, shapeOf(d.InputSchema))
	for i, n := range file.Steps {
		step, err := steps.read(n, i, "")
		if err != nil {
			return nil, nil, err
		}
		d.Steps = append(d.Steps, step)
	}
	d.Snapshot = snapshot(d)
	return d, root, nil
}
