package entity

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/guard/internal/platform/yamlfile"
)

// write is one use of a verb: by its action, or by another's undo.
type write struct {
	*entity
	verb Verb
	how  VerbFile
	// values is the expression for the fields that it writes, and marker the field that it stamps beside them.
	values, marker string
	readBack       bool
	// recreates is set for a create that brings a record back, which the create's own lookup cannot find.
	recreates bool
	// own are the keys of an `undo`, which replace the verb's.
	own *yamlfile.Node
}

func (e *entity) write(verb Verb, values string) *write {
	how := map[Verb]VerbFile{Create: e.file.Create, Update: e.file.Update, Delete: e.file.Delete}[verb]
	if how.Request.IsNull() {
		e.fail(e.raw.At(string(verb), "request"), "%s needs to know how the system does a %s; give that a `request`", e.name, verb)
	}
	return &write{entity: e, verb: verb, how: how, values: values, marker: how.Marker, readBack: how.ReadBack}
}

// markerValue returns the expression for what the write puts in its marker.
func (e *entity) markerValue() string { return e.expression(nil, "vars", "marker") }

// key returns one of the verb's keys, with its placeholders filled in for this write.
func (w *write) key(key string) *yamlfile.Node {
	values := w.values
	if key == "request" && w.marker != "" {
		values = fmt.Sprintf("merge(%s, { %s: %s })", values, quoteName(w.marker), w.markerValue())
	}
	if own := w.own.Get(key); own != nil {
		return w.fill(own, bindings{"values": values})
	}
	return w.filled(bindings{"values": values}, string(w.verb), key)
}

func (w *write) pinned() bool { return mentions(w.key("request"), "version") }

func (w *write) guarantee() string {
	switch own := w.own.Get("guarantee"); {
	case !own.IsNull():
		return own.Text
	case w.how.Guarantee != "":
		return w.how.Guarantee
	case w.pinned():
		return "version"
	}
	return "none"
}

// operation returns the keys that an action and a compensation have in common.
func (w *write) operation(derivedLookup func() *yamlfile.Node) *yamlfile.Node {
	lookup := w.key("lookup")
	if lookup == nil || w.recreates && w.own.Get("lookup") == nil {
		lookup = derivedLookup()
	}
	o := w.newMap().
		With("request", w.key("request")).
		With("outcomes", given(w.key("outcomes"))).
		With("result", w.result()).
		With("matches", given(w.key("matches"))).
		With("read_back", w.flag(w.readBack)).
		With("lookup", given(lookup)).
		With("dedupe_window", w.dedupeWindow()).
		With("timeout", given(w.key("timeout"))).
		With("retry", given(w.key("retry")))
	// These of the connector's `defaults` describe its other requests.
	for _, key := range []string{"matches", "lookup", "fence", "dedupe_window"} {
		if o.Get(key) == nil && w.inherited.Get(key) != nil {
			o = o.With(key, w.null())
		}
	}
	return o
}

// result takes an answer to be like a read's, as far as the verb does not say otherwise.
func (w *write) result() *yamlfile.Node {
	own, result := w.key("result"), w.newMap()
	switch {
	case own != nil && own.Kind == yamlfile.Null:
		return result
	case own != nil && own.Kind != yamlfile.Map:
		return own
	case w.verb != Delete:
		result = result.With("version", w.filled(nil, "read", "version")).With("fields", w.filled(nil, "read", "fields"))
	}
	result = over(result, own)
	if w.verb == Create && result.Get("object") == nil {
		record := w.expression(nil, "read", "fields")
		if fields := result.Get("fields"); !fields.IsNull() {
			record = fields.Text
		}
		result = result.With("object", w.text(w.idOf(record)))
	}
	if fields := result.Get("fields"); !fields.IsNull() {
		result = result.With("fields", fields.NewScalar(yamlfile.String, w.withBlanks(fields.Text)))
	}
	result.Items = slices.DeleteFunc(result.Items, (*yamlfile.Node).IsNull)
	return result
}

func (e *entity) idOf(record string) string {
	return fmt.Sprintf("%s[%s]", operand(record), quoteName(e.file.Key))
}

// pinnedWindow is for a request whose repeat carries the same version, and so cannot apply twice.
const pinnedWindow = "24h"

// dedupeWindow leaves out a window for a request that has nothing by which a system could know it again. A marker is
// no such thing.
func (w *write) dedupeWindow() *yamlfile.Node {
	unmarked := *w
	unmarked.marker = ""
	switch own := w.key("dedupe_window"); {
	case own != nil && mentions(unmarked.key("request"), "request", "version"):
		return given(own)
	case w.pinned() && w.guarantee() == "version":
		return w.text(pinnedWindow)
	}
	return nil
}

var (
	template = regexp.MustCompile(`(?s)\{\{.*\}\}`)
	// variable matches a name in CEL, and before that the strings and the selected fields, which only look like one.
	variable = regexp.MustCompile(`'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\.\??\w+|\w+`)
	selector = regexp.MustCompile(`^[\w.]+$`)
)

// mentions reports that a template in the request uses one of the names.
func mentions(request *yamlfile.Node, names ...string) bool {
	if request == nil {
		return false
	}
	for expression := range strings.SplitSeq(template.FindString(request.Text), "{{") {
		expression = expression[:max(0, strings.LastIndex(expression, "}}"))]
		if uses(expression, names...) {
			return true
		}
	}
	return slices.ContainsFunc(request.Items, func(item *yamlfile.Node) bool { return mentions(item, names...) })
}

// uses reports that the expression has one of the names.
func uses(expression string, names ...string) bool {
	return slices.ContainsFunc(variable.FindAllString(expression, -1), func(name string) bool { return slices.Contains(names, name) })
}

// operand puts brackets around an expression that needs them before a field is selected from it.
func operand(expression string) string {
	if selector.MatchString(expression) {
		return expression
	}
	return "(" + expression + ")"
}
