package connector

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/yamlfile"
)

// RouteFile says which request to the proxy stands for an action.
type RouteFile struct {
	// Request stands in for all other keys: the route is then what this request implies.
	Request         *RequestFile   `yaml:"request"`
	Method          string         `yaml:"method"`
	Path            string         `yaml:"path"`
	When            string         `yaml:"when"`
	Input           *yamlfile.Node `yaml:"input"`
	Key             string         `yaml:"key"`
	ExpectedVersion string         `yaml:"expected_version"`
	Ignore          []string       `yaml:"ignore"`
	RecoveredStatus int            `yaml:"recovered_status"`
}

// Route turns a request to the proxy into an action's input.
type Route struct {
	requestMatcher
	// Rank decides between routes that take the same request.
	Rank RouteRank
	// RecoveredStatus stands in for the system's own when its reply was lost and a lookup found the write.
	RecoveredStatus int

	input        *expr.Document
	key, version *expr.Expr
	// covered are the parts of a request that the route copies or ignores, with everything nested in them. tested are
	// those that it only inspects: counting a list does not write its items.
	covered, tested expr.Refs
}

// RouteRank is higher for a route that says more exactly what its author meant.
type RouteRank int

// The ranks.
const (
	// RouteFromRequest is implied by a `request` under `route`, as those of entities are, which take any field.
	RouteFromRequest RouteRank = iota
	// RouteImplied is implied by the action's own request.
	RouteImplied
	// RouteDeclared is written out.
	RouteDeclared
)

// Routed is what a request asks of an action. Key and ExpectedVersion are empty where it gives none.
type Routed struct {
	Input                json.RawMessage
	Key, ExpectedVersion string
}

// controlHeaders change what a write does, so one that a route does not cover must not be dropped silently.
var controlHeaders = []string{"if-match", "if-none-match", "if-unmodified-since", "x-http-method", "x-http-method-override", "x-method-override"}

func (c *compiler) route(at *yamlfile.Node, f *RouteFile, a *Action) *Route {
	r := &Route{Rank: RouteDeclared, RecoveredStatus: cmp.Or(f.RecoveredStatus, http.StatusOK)}
	c.check(r.RecoveredStatus/100 == 2, at.At("recovered_status"), "give the status of a write that succeeded, such as 201 or 204")
	var env *expr.Env
	r.requestMatcher, env = c.requestMatcher(at, cmp.Or(f.Method, a.request.method), f.Path, f.When)
	r.When = c.system.withoutValues(r.When, a.request.variables) // callers are told it
	c.check(!IsSafe(r.Method), at.At("method"), "a %s cannot stand for a write; list it under `reads`", r.Method)
	conditional := a.IsUpdate() && a.UsesVersion
	c.check(conditional || f.ExpectedVersion == "", at.At("expected_version"), "only an update whose request uses `version` can expect one; remove this")
	if conditional {
		r.version = c.expression(at.At("expected_version"), env.Expr, cmp.Or(f.ExpectedVersion, "headers[?'if-match']"))
	}
	r.key = c.expression(at.At("key"), env.Expr, f.Key)
	for _, part := range f.Ignore {
		root, name, _ := strings.Cut(part, ".")
		c.check(name != "" && slices.Contains([]string{"body", "query", "headers"}, root), at.At("ignore"),
			"%q is not a part of a request; write body.NAME, query.NAME or headers.NAME", part)
	}
	r.covered, r.tested = slices.Clone(f.Ignore), slices.Concat(refs(r.when), refs(r.key), refs(r.version))
	if f.Input != nil && f.Input.Kind != yamlfile.Null {
		c.check(f.Input.Kind == yamlfile.Map || strings.HasPrefix(f.Input.Text, "{{"), f.Input, `the input is a map of templates, or one such as "{{ body }}"`)
		var err error
		if r.input, err = env.Document(f.Input); err != nil {
			c.setErr(err)
			return r
		}
		c.checkNames(f.Input, r.input.Refs)
		r.covered = append(r.covered, r.input.Refs...)
	}
	c.checkNames(at.At("ignore"), f.Ignore)
	for _, name := range r.pattern.names {
		c.check(r.uses("path."+name), at.At("path"), "nothing uses {%s}, so the write would go elsewhere than the caller meant; use path.%[1]s in `input` or `when`", name)
	}
	return r
}

// Read converts a matching request to an action's input. It refuses a request if any part would be dropped, because the
// caller would believe that part was written.
func (r *Route) Read(in *Incoming) (out Routed, err error) {
	if part := r.dropped(in); part != "" {
		return out, fmt.Errorf("it has no place for %s", part)
	}
	v := r.values(in)
	if r.input != nil {
		if out.Input, err = r.input.Render(v); err != nil {
			return out, err
		}
	}
	if out.Key, err = optionalText(r.key, v); err != nil {
		return out, err
	}
	// An update is refused if its record is missing, which is all that * asks.
	if out.ExpectedVersion, err = optionalText(r.version, v); out.ExpectedVersion == "*" {
		out.ExpectedVersion = ""
	}
	return out, err
}

func optionalText(e *expr.Expr, v expr.Values) (string, error) {
	if e == nil {
		return "", nil
	}
	value, err := e.Eval(v)
	if err != nil || value.IsNull() {
		return "", err
	}
	return value.Text()
}

func (r *Route) uses(path string) bool { return r.covered.Uses(path) || r.tested.Uses(path) }

func (r *Route) names(path string) bool {
	return slices.Contains(r.covered, path) || slices.Contains(r.tested, path)
}

func (r *Route) dropped(in *Incoming) string {
	for _, name := range controlHeaders {
		if in.Header.Get(name) != "" && !r.names("headers."+name) {
			return "headers." + name
		}
	}
	return cmp.Or(r.uncovered("query", parameters(in.Query)), r.uncovered("body", in.body()))
}

// uncovered returns the first part of the value at the path that the route does not mention.
func (r *Route) uncovered(path string, value json.RawMessage) string {
	if len(value) == 0 || slices.Contains(r.covered, path) {
		return ""
	}
	fields := partsOf(value)
	if fields == nil && !r.names(path) || strings.Contains(path, ".") && !r.uses(path) {
		return path
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if part := r.uncovered(path+"."+name, fields[name]); part != "" {
			return part
		}
	}
	return ""
}

// partsOf returns an object's fields or a list's items, and nil for a single value.
func partsOf(value json.RawMessage) (parts map[string]json.RawMessage) {
	var items []json.RawMessage
	if json.Unmarshal(value, &parts) == nil || json.Unmarshal(value, &items) != nil {
		return parts
	}
	parts = make(map[string]json.RawMessage, len(items))
	for i, item := range items {
		parts[strconv.Itoa(i)] = item
	}
	return parts
}
