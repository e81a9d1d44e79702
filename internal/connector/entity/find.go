package entity

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/guard/internal/platform/inputschema"
	"example.com/guard/internal/platform/yamlfile"
)

const defaultLimit, maxLimit = 20, 100

// callerNames are those by which a read can show one caller other records than another.
var callerNames = []string{"tenant", "subject", "claims"}

// writeOnlyNames are those that an entity's requests may use, and a named read may not.
var writeOnlyNames = []string{"task", "object", "version", "request", "job"}

// oneField matches the placeholders that only the search for one field can fill.
var oneField = regexp.MustCompile(`\$\((field|value)\)`)

// filter is an argument of the search tool that stands for a field.
type filter struct {
	field, argument string
	schema          *yamlfile.Node
}

// find returns the named read that searches the entity, or nil if it has none.
func (e *entity) find(root *yamlfile.Node) *yamlfile.Node {
	name, written := "search_"+e.name, e.raw.Get("search").Get("find")
	if written.IsNull() || e.closed() || slices.ContainsFunc(root.Get("reads").Members(), func(n *yamlfile.Node) bool { return n.Get("name") != nil && n.Get("name").Text == name }) {
		return nil
	}
	if written.Get("request").IsNull() {
		e.fail(written, "say how to search in `request`, or write find: null")
		return nil
	}
	listed := e.raw.Get("search").Get("items")
	if e.raw.Get("path").IsNull() && strings.Contains(written.Flow(), "$(path)") || listed.IsNull() || oneField.MatchString(listed.Text) {
		return nil
	}
	filters, limit := e.filters(root.Get("redact"), written.Get("request")), fmt.Sprintf("input.?limit.orValue(%d)", defaultLimit)
	// One more than the limit is asked for, to tell whether there are more.
	b := bindings{"where": e.where(filters), "limit": "(" + limit + " + 1)", "formats": literal(e.formats(filters))}
	request := e.findRequest(written.Get("request"), filters, b)
	b["items"] = operand(e.expression(nil, "search", "items"))
	items := b["items"]
	if own := e.expression(b, "search", "find", "items"); own != "" {
		items = own
	}
	if mentions(request, writeOnlyNames...) || uses(items, writeOnlyNames...) || e.showsMoreThanRead(request, items) {
		return nil
	}
	failures := e.searchFailures()
	failures.Items = slices.DeleteFunc(failures.Items, func(rule *yamlfile.Node) bool {
		return uses(rule.At("when").Text, slices.Concat(writeOnlyNames, callerNames)...) || mentions(rule.Get("reason"), writeOnlyNames...)
	})
	description := fmt.Sprintf("Find %s records whose fields equal all the values that you give; give none to list some. "+
		"`more` says that others match too, but a system that pages may have more without it. %s", strings.ReplaceAll(e.name, "_", " "), e.expression(nil, "description"))
	result := fmt.Sprintf("[%s].map(found, { 'records': found.transformList(i, item, i < %s, item), ?'more': optional.ofNonZeroValue(size(found) > %[2]s) })[0]", items, limit)
	return e.newMap().
		With("name", e.text(name)).
		With("description", e.text(strings.TrimSpace(description))).
		With("input_schema", e.findSchema(filters)).
		With("request", request).
		With("outcomes", failures).
		With("result", e.text(result))
}

// showsMoreThanRead reports that the read of one record depends on who asks, in a way that the search does not.
func (e *entity) showsMoreThanRead(request *yamlfile.Node, items string) bool {
	read := e.filled(nil, "read")
	return slices.ContainsFunc(callerNames, func(name string) bool {
		scoped := mentions(read.Get("request"), name) || uses(e.expression(nil, "read", "fields"), name) ||
			slices.ContainsFunc(read.Get("outcomes").Members(), func(rule *yamlfile.Node) bool { return uses(rule.At("when").Text, name) })
		return scoped && !mentions(request, name) && !uses(items, name)
	})
}

// perField reports a key that stands once for each field.
func perField(n *yamlfile.Node) bool { return strings.Contains(n.Key, "$(field)") }

func (e *entity) findRequest(written *yamlfile.Node, filters []filter, b bindings) *yamlfile.Node {
	query := e.newMap()
	for _, n := range written.Get("query").Members() {
		if !perField(n) {
			query.Items = append(query.Items, e.fill(n, b))
			continue
		}
		for _, f := range filters {
			query.Items = append(query.Items, e.fill(n, bindings{"field": f.field, "value": "input[?" + quoteName(f.argument) + "]"}))
		}
	}
	if len(query.Items) == 0 {
		query = nil
	}
	return e.fill(written.With("query", nil), b).With("query", query)
}

// filters returns the fields that a caller can search by. A redacted one is not among them, since a match would tell its value.
func (e *entity) filters(redact, request *yamlfile.Node) (filters []filter) {
	search := e.raw.Get("search")
	fields, chosen := e.file.Search.By, !search.Get("by").IsNull()
	if !chosen {
		fields = keysOf(e.schemas)
		if search.Get("query") != nil && slices.ContainsFunc(request.Get("query").Members(), perField) {
			fields = without(fields, without(fields, e.file.Search.Query))
		}
	}
	originals := []string{"limit"}
	for _, field := range fields {
		schema := e.filterSchema(field)
		redacted := slices.ContainsFunc(redact.Members(), func(n *yamlfile.Node) bool { return strings.EqualFold(n.Text, field) })
		switch {
		case schema != nil && !redacted:
			filters, originals = append(filters, filter{field: field, schema: schema}), append(originals, field)
		case chosen:
			e.fail(search.At("by"), "%q is not a field of %s that holds one value and is not redacted; take it off this list", field, e.name)
		}
	}
	for i, name := range inputschema.PropertyNames(originals)[1:] {
		filters[i].argument = name
	}
	return filters
}

var scalarTypes = []string{"string", "integer", "number", "boolean"}

// filterSchema returns the schema of a value that the field may equal, or nil unless it holds text, a number or a boolean.
func (e *entity) filterSchema(field string) *yamlfile.Node {
	own := e.fill(e.schemas.Get(field), nil)
	if own == nil || slices.ContainsFunc([]string{"$ref", "anyOf", "oneOf", "allOf", "properties", "items"}, func(key string) bool { return own.Get(key) != nil }) {
		return nil
	}
	types := slices.DeleteFunc(slices.Clone(scalarTypes), func(name string) bool { return !allows(own, name) })
	if len(types) == 0 {
		return nil
	}
	schema := e.newMap().With("type", e.names(types))
	if len(types) == 1 {
		schema = schema.With("type", e.text(types[0]))
	}
	if choices := own.Get("enum"); choices != nil {
		schema = schema.With("enum", choices.New(yamlfile.List, slices.DeleteFunc(slices.Clone(choices.Items), (*yamlfile.Node).IsNull)...))
	}
	description := fmt.Sprintf("Only records with this %s.", asText(field))
	if about := own.Get("description"); about != nil {
		description += " " + about.Text
	}
	return schema.With("format", own.Get("format")).With("pattern", own.Get("pattern")).With("description", e.text(description))
}

// allows reports that the schema's `type`, or else its `enum`, has the type. Integers count as numbers unless it names them.
func allows(schema *yamlfile.Node, name string) bool {
	if own := schema.Get("type"); own != nil {
		return own.Text == name || slices.ContainsFunc(own.Items, func(n *yamlfile.Node) bool { return n.Text == name })
	}
	kind, known := map[string]yamlfile.Kind{"string": yamlfile.String, "number": yamlfile.Number, "boolean": yamlfile.Bool}[name]
	choices := schema.Get("enum")
	return known && (choices == nil || slices.ContainsFunc(choices.Items, func(n *yamlfile.Node) bool { return n.Kind == kind }))
}

func (e *entity) findSchema(filters []filter) *yamlfile.Node {
	properties := e.newMap()
	for _, f := range filters {
		properties.Items = append(properties.Items, keyed(f.argument, f.schema))
	}
	number := func(n int) *yamlfile.Node { return e.at.NewScalar(yamlfile.Number, strconv.Itoa(n)) }
	limit := e.newMap().With("type", e.text("integer")).With("minimum", number(1)).With("maximum", number(maxLimit)).
		With("description", e.text(fmt.Sprintf("How many records to return at most. By default %d.", defaultLimit)))
	return e.closedObject(properties.With("limit", limit), nil)
}

// where returns the expression for the map of the fields that the caller gave, under their own names.
func (e *entity) where(filters []filter) string {
	others, renamed := []string{"limit"}, []string{}
	for _, f := range filters {
		if f.argument != f.field {
			others, renamed = append(others, f.argument), append(renamed, fmt.Sprintf("?%s: input[?%s]", quoteName(f.field), quoteName(f.argument)))
		}
	}
	where := fmt.Sprintf("input.transformMap(argument, given, !(argument in %s), given)", literal(e.names(others)))
	if len(renamed) > 0 {
		where = fmt.Sprintf("merge(%s, { %s })", where, strings.Join(renamed, ", "))
	}
	return where
}

// formats maps each field to its `format`, or else its `pattern`. A value that is given for it has been checked against that.
func (e *entity) formats(filters []filter) *yamlfile.Node {
	formats := e.newMap()
	for _, f := range filters {
		if format := cmp.Or(f.schema.Get("format"), f.schema.Get("pattern")); format != nil {
			formats.Items = append(formats.Items, keyed(f.field, format))
		}
	}
	return formats
}
