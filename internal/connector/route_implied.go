package connector

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/guard/internal/platform/yamlfile"
)

const notProxied = "the proxy speaks HTTP, and the system is an MCP server"

// actionRoute gives the action its declared route, or else the one that its request implies.
func (c *compiler) actionRoute(at *yamlfile.Node, f *ActionFile, a *Action) {
	rank, node, request := RouteImplied, at.Get("request"), f.Request
	switch {
	case c.system.MCP != nil:
		c.without(at, notProxied+"; remove this", "route")
		a.NoRoute = notProxied
		return
	case f.Route != nil && f.Route.Request == nil:
		a.Route = c.route(at.At("route"), f.Route, a)
		return
	case f.Route != nil:
		rank, node, request = RouteFromRequest, at.At("route", "request"), f.Route.Request
		c.check(len(at.At("route").Items) == 1, node, "a route that is implied by a `request` has no other key; keep one kind")
	}
	if c.err != nil {
		return
	}
	v := routeInferrer{target: strings.TrimSpace(f.Target), schema: f.InputSchema, route: RouteFile{Method: request.Method, Input: &yamlfile.Node{Kind: yamlfile.Map}}}
	v.request(node, request)
	trial := compiler{root: c.root, file: c.file, system: c.system}
	if route := trial.route(at, &v.route, a); v.unsupported == "" && trial.err == nil {
		a.Route, route.Rank = route, rank
		route.covered = append(route.covered, route.tested...) // its conditions compare whole values
		return
	}
	a.NoRoute = "its request cannot be read backwards: " + c.system.withoutValues(cmp.Or(v.unsupported, "its path is not plain"), a.request.variables)
}

// routeInferrer derives a route from a request's templates. It supports templates that only copy values.
type routeInferrer struct {
	target string
	schema *yamlfile.Node

	route      RouteFile
	conditions []string
	// sources says where each name that has been met comes from.
	sources map[string]string
	// unsupported describes the first template that it could not invert.
	unsupported string
}

var (
	templatePart = regexp.MustCompile(`\{\{.*?\}\}`)
	copiedName   = regexp.MustCompile(`^\{\{\s*(input|input\.\??\w+|object|task|tenant|version|request\.id|request\.uuid)\s*\}\}$`)
)

func (v *routeInferrer) fail(format string, args ...any) {
	v.unsupported = cmp.Or(v.unsupported, fmt.Sprintf(format, args...))
}

func (v *routeInferrer) request(at *yamlfile.Node, f *RequestFile) {
	v.sources = map[string]string{"task": "task", "tenant": "tenant"}
	count := 0
	v.route.Path = templatePart.ReplaceAllStringFunc(f.Path, func(part string) string {
		count++
		name := "part" + strconv.Itoa(count)
		v.bind(part, "path."+name, true)
		return "{" + name + "}"
	})
	for _, n := range at.Get("query").Members() {
		if source := member("query", n.Key); isGeneratedID(n.Text) {
			v.key(source)
		} else {
			v.text(n.Text, source, true)
		}
	}
	for _, n := range at.Get("headers").Members() {
		v.header(strings.ToLower(n.Key), strings.TrimSpace(n.Text))
	}
	if f.Text != "" || f.Form != nil {
		v.fail("its body is not JSON")
	} else if f.Body != nil {
		v.json(f.Body, "body")
	}
	if v.target != "" && v.sources[v.target] == "" && v.sources["input"] == "" {
		v.fail("it does not hold the `target`")
	}
	v.route.When = strings.Join(v.conditions, " && ")
}

var generatedID = regexp.MustCompile(`^\{\{\s*request\.(id|uuid)(\.\w+\(('[^']*',? ?)*\))*\s*\}\}$`)

// isGeneratedID reports whether the template is an id that the guard generates, which needs nothing from the caller.
func isGeneratedID(template string) bool { return generatedID.MatchString(template) }

func member(parent, name string) string { return parent + "[?" + strconv.Quote(name) + "]" }

// key adds a part of the request in which the caller may give its own idempotency key.
func (v *routeInferrer) key(source string) {
	if v.route.Key != "" {
		source += ".or(" + v.route.Key + ")"
	}
	v.route.Key = source
}

// header leaves fixed headers to the guard, which sends them whatever the caller does.
func (v *routeInferrer) header(name, template string) {
	source := member("headers", name)
	switch match := copiedName.FindStringSubmatch(template); {
	case !strings.Contains(template, "{{"):
		if slices.Contains(controlHeaders, name) {
			v.conditions = append(v.conditions, fmt.Sprintf("%s.orValue(%q) == %[2]q", source, template))
		}
	case match != nil && strings.HasPrefix(match[1], "request."):
		v.key(source)
	case match == nil && strings.Contains(template, "request.") && !strings.Contains(template, "input"):
	default:
		v.bind(template, source, true)
	}
}

func (v *routeInferrer) json(n *yamlfile.Node, source string) {
	switch {
	case n.Kind == yamlfile.String && isGeneratedID(n.Text):
	case n.Kind == yamlfile.String:
		v.text(n.Text, source, false)
	case n.Kind == yamlfile.Map && len(n.Items) > 0:
		for _, item := range n.Items {
			v.json(item, member(source, item.Key))
		}
	case strings.Contains(string(n.JSON()), "{{"):
		v.fail("it has a template in a list")
	default:
		v.conditions = append(v.conditions, fmt.Sprintf("%s == from_json(%q)", source, n.JSON()))
	}
}

func (v *routeInferrer) text(template, source string, inURL bool) {
	if strings.Contains(template, "{{") {
		v.bind(template, source, inURL)
		return
	}
	v.conditions = append(v.conditions, fmt.Sprintf("%s == %q", source, template))
}

// bind notes that what the template copies is found at source. isText is set where JSON's types are lost.
func (v *routeInferrer) bind(template, source string, isText bool) {
	match := copiedName.FindStringSubmatch(template)
	if match == nil || strings.HasPrefix(match[1], "request.") {
		v.fail("it has %s", template)
		return
	}
	name := strings.Replace(match[1], "?", "", 1)
	if name == "object" {
		name, isText = v.target, true
	}
	field, isField := strings.CutPrefix(name, "input.")
	if kind := v.schema.Get("properties").Get(field).Get("type"); isText && kind != nil && (kind.Text == "integer" || kind.Text == "number") {
		if strings.HasPrefix(source, "path.") {
			source = "number(" + source + ")"
		} else {
			source += ".optMap(text, number(text))"
		}
	}
	switch earlier := v.sources[name]; {
	case earlier != "":
		v.conditions = append(v.conditions, source+" == "+earlier)
		return
	case name == "version":
		v.route.ExpectedVersion = source
	case v.route.Input.Kind != yamlfile.Map || name == "input" && len(v.route.Input.Items) > 0:
		v.fail("it has both the whole input and a part of it")
	case name == "input":
		v.route.Input = &yamlfile.Node{Kind: yamlfile.String, Text: "{{ " + source + " }}"}
	case isField && plainName.MatchString(field):
		v.route.Input.Items = append(v.route.Input.Items, &yamlfile.Node{Kind: yamlfile.String, Key: field, Text: "{{ " + source + " }}"})
	default:
		v.fail("its `target` is not one field of the input")
	}
	v.sources[name] = source
}
