package connector

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"example.com/guard/internal/platform/inputschema"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// Get lets callers read the records of one object by their ids.
type Get struct {
	System *System
	Object *Object
	Name   string

	// id is the schema of an input that has only the id.
	id *inputschema.Schema
	// conditions are the reads of the proxy whose `when` also binds this one.
	conditions []*Read
}

// gets opens the objects that are readable, unless the file closes one or has a read of its own under that name.
func (c *compiler) gets(objects map[string]*Object) {
	for _, n := range c.root.Get("objects").Members() {
		g, open := &Get{System: c.system, Object: objects[n.Key], Name: "get_" + n.Key}, c.file.Objects[n.Key].Get
		c.checkObjectTools(n, open != nil && !*open)
		var err error
		g.id, err = inputschema.FromYAML(n.New(yamlfile.Map).With("properties", n.New(yamlfile.Map).With("id", c.file.Objects[n.Key].ID)))
		if c.setErr(err); open == nil {
			g.conditions = slices.DeleteFunc(slices.Clone(c.system.Reads), func(r *Read) bool {
				return !IsSafe(r.Method) || r.when != nil && !r.when.Uses("path")
			})
		} else {
			c.check(!*open || g.Object.Readable(), n.At("get"), "this goes with `read`; add it")
		}
		if g.Object.Readable() && (open == nil || *open) && !c.system.hasNamedRead(g.Name) {
			c.system.Gets = append(c.system.Gets, g)
		}
	}
}

// ReadNames returns SYSTEM_NAME for each read that is a tool.
func (s *System) ReadNames() (names []string) {
	for _, get := range s.Gets {
		names = append(names, string(s.Name)+"_"+get.Name)
	}
	for _, read := range s.NamedReads {
		names = append(names, string(s.Name)+"_"+read.Name)
	}
	return names
}

var wholeNumber = regexp.MustCompile(`^-?\d+$`)

// IsWholeNumber reports whether the text is digits alone, with or without a minus.
func IsWholeNumber(text string) bool { return wholeNumber.MatchString(text) }

// Check refuses an id that cannot be read. It is ErrNotAllowed if the proxy has the record's path, but not for this id.
func (g *Get) Check(vars wire.Vars) error {
	if strings.TrimSpace(string(vars.Object)) == "" || !storable(string(vars.Object)) {
		return invalidArgument("id", "cannot be empty or very long, or hold a control character")
	}
	// A caller need not know whether the system's ids are text or numbers.
	withID := func(id json.RawMessage) json.RawMessage { return fmt.Appendf(nil, `{"id":%s}`, id) }
	if err := g.id.Validate(withID(jsonvalue.Must(vars.Object))); err != nil {
		if !IsWholeNumber(string(vars.Object)) || g.id.Validate(withID(json.RawMessage(vars.Object))) != nil {
			return err
		}
	}
	request, err := g.Object.RenderRead(vars)
	if err != nil {
		return err
	}
	escaped, query, _ := strings.Cut(request.Path, "?")
	in := &Incoming{Tenant: vars.Tenant, Method: request.Method}
	// RenderRead has escaped both. A slash in the id stays inside its segment.
	in.Path, _ = url.PathUnescape(strings.ReplaceAll(escaped, "%2F", "%252F"))
	in.Query, _ = url.ParseQuery(query)
	if slices.ContainsFunc(g.conditions, func(r *Read) bool { return r.Addressed(in) }) &&
		!slices.ContainsFunc(g.conditions, func(r *Read) bool { return r.Takes(in) }) {
		return ErrNotAllowed
	}
	return nil
}
