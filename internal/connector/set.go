// Package connector owns the connector file format, which describes a business system's API without code.
//
// [Load] validates and compiles the files into a [Set]. Find an [Action] there, build its request with
// [Operation.Render], and classify the answer with [Operation.Interpret]. The package does no network I/O, which is
// left to package conditional.
package connector

import (
	"errors"
	"fmt"
	"slices"

	"example.com/guard/internal/connector/entity"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// Set is the connectors that were loaded together. It never changes; a reload makes a new one.
type Set struct {
	systems []*System
	byName  map[systemKey]*System
	byType  map[actionKey]*Action
}

type systemKey struct {
	tenant wire.Tenant
	name   wire.SystemName
}

type actionKey struct {
	tenant wire.Tenant
	name   wire.ActionType
}

// Load reads and compiles the files. Its error joins one *yamlfile.Error for each broken file.
func Load(paths []string, env yamlfile.Env) (*Set, error) {
	set := &Set{byName: map[systemKey]*System{}, byType: map[actionKey]*Action{}}
	var errs []error
	for _, path := range paths {
		errs = append(errs, set.load(path, env))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return set, nil
}

// longForm reads a connector with the files that it includes, and expands its entities. It returns those as written too.
func longForm(path string, env yamlfile.Env) (root, entities *yamlfile.Node, err error) {
	written, err := (&includer{env: env}).read(path)
	if err != nil {
		return nil, nil, err
	}
	root, err = entity.Expand(written, env)
	return root, written.Get("entities"), err
}

// Parse compiles the text of a connector that has neither `include` nor `entities`, as if it were the named file.
func Parse(name, text string, env yamlfile.Env) (*System, error) {
	var root *yamlfile.Node
	if _, err := yamlfile.Parse(name, []byte(text), env, &root); err != nil {
		return nil, err
	}
	return compileFile(root, nil, env)
}

func compileFile(root, entities *yamlfile.Node, env yamlfile.Env) (*System, error) {
	file := File{Timeout: defaultTimeout, Retry: defaultRetry, CircuitBreaker: defaultBreaker, MaxReplyBytes: defaultMaxReply, ReadLag: defaultReadLag}
	if err := yamlfile.Decode(root, &file); err != nil {
		return nil, err
	}
	c := compiler{root: root, file: &file, entities: entities}
	system := c.compile(env)
	return system, c.err
}

func (s *Set) load(path string, env yamlfile.Env) error {
	root, entities, err := longForm(path, env)
	if err != nil {
		return err
	}
	system, err := compileFile(root, entities, env)
	if err != nil {
		return err
	}
	for _, tenant := range system.Tenants {
		key := systemKey{tenant, system.Name}
		if other := s.byName[key]; other != nil {
			return root.At("system").Errorf("%s already defines %s for tenant %s; rename one, or give them different tenants",
				other.File, system.Name, tenant)
		}
		s.byName[key] = system
		for _, action := range system.Actions {
			s.byType[actionKey{tenant, action.Type}] = action
		}
	}
	s.systems = append(s.systems, system)
	return nil
}

// System returns the tenant's system of that name.
func (s *Set) System(tenant wire.Tenant, name wire.SystemName) (*System, bool) {
	system, ok := s.byName[systemKey{tenant, name}]
	return system, ok
}

// Action returns the tenant's action of that type.
func (s *Set) Action(tenant wire.Tenant, actionType wire.ActionType) (*Action, bool) {
	action, ok := s.byType[actionKey{tenant, actionType}]
	return action, ok
}

// Lacks names, in order, the other set's actions and compensations that this one does not have.
func (s *Set) Lacks(other *Set) []string {
	var names []string
	for key, theirs := range other.byType {
		ours := s.byType[key]
		if ours == nil {
			names = append(names, fmt.Sprintf("%s/%s", key.tenant, key.name))
			continue
		}
		for _, c := range theirs.Compensations {
			if _, ok := ours.Compensation(c.Name); !ok {
				names = append(names, fmt.Sprintf("%s/%s/%s", key.tenant, key.name, c.Name))
			}
		}
	}
	slices.Sort(names)
	return names
}

// Systems returns every system, in the order of the files.
func (s *Set) Systems() []*System { return slices.Clone(s.systems) }

// Expand returns a connector's objects, actions and reads as YAML, with its entities in their long form. Variables
// stay as they were written, and the rest of the file is left out, so that it shows no secret.
func Expand(path string, env yamlfile.Env) (string, error) {
	root, _, err := longForm(path, env)
	if err != nil {
		return "", err
	}
	long := root.New(yamlfile.Map)
	for _, key := range []string{"objects", "defaults", "actions", "reads"} {
		long = long.With(key, root.Get(key))
	}
	return long.AsWritten().YAML(), nil
}
