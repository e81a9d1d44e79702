package entity

import (
	"fmt"
	"maps"
	"slices"

	"example.com/guard/internal/platform/yamlfile"
)

// object returns the entity's entry under `objects`.
func (e *entity) object(all map[string]*entity) *yamlfile.Node {
	if e.raw.Get("read").Get("request").IsNull() {
		e.fail(e.raw.At("read"), "every undo reads its record; give `read` a `request`")
	}
	o := e.newMap().
		With("read", e.filled(nil, "read", "request")).
		With("outcomes", given(e.filled(nil, "read", "outcomes"))).
		With("version", given(e.filled(nil, "read", "version"))).
		With("fields", e.recordFields()).
		With("link", given(e.filled(nil, "link"))).
		With("get", e.get()).
		With("id", given(e.filled(nil, "id")))
	if stamped := e.stamped(); len(stamped) > 0 {
		o = o.With("stamped", e.names(stamped))
	}
	if keep := e.raw.Get("keep"); keep != nil {
		o = o.With("keep", keep)
	}
	parts := e.newMap()
	for _, n := range e.raw.Get("parts").Members() {
		parts = parts.With(n.Key, e.part(n, all))
	}
	if len(parts.Items) > 0 {
		o = o.With("parts", parts)
	}
	return o
}

func (e *entity) stamped() []string {
	if marker := e.file.Update.Marker; marker != "" && !slices.Contains(e.file.Stamped, marker) {
		return append(slices.Clip(e.file.Stamped), marker)
	}
	return e.file.Stamped
}

// recordFields returns the expression for the record in a read, where a field that is `blank` is never missing.
func (e *entity) recordFields() *yamlfile.Node {
	fields := e.filled(nil, "read", "fields")
	if fields.IsNull() {
		e.fail(e.raw.At("read", "fields"), "say where the answer has the record, such as response.body")
		return e.null()
	}
	if blank := e.filled(nil, "blank"); !blank.IsNull() {
		fields.Text = fmt.Sprintf("merge(%s, %s)", literal(blank), e.withBlanks(fields.Text))
	}
	return fields
}

// withBlanks replaces a record's nulls only. A write's answer may leave out fields that are not empty.
func (e *entity) withBlanks(record string) string {
	blank := e.filled(nil, "blank")
	if blank.IsNull() || record == "" {
		return record
	}
	return fmt.Sprintf("(%s) == null ? dyn(null) : (%[1]s).transformMap(name, value, value == null ? dyn(%s)[?name].orValue(null) : value)", record, literal(blank))
}

// part returns a part of an object. One that names an entity is that entity's search for this record's id.
func (e *entity) part(at *yamlfile.Node, all map[string]*entity) *yamlfile.Node {
	f := e.file.Parts[at.Key]
	child := all[f.Entity]
	switch {
	case f.Entity == "" && f.By == "":
		return e.fill(at, nil)
	case child == nil:
		e.fail(at.At("entity"), "%q is not under `entities`; %s", f.Entity, yamlfile.Suggest(f.Entity, slices.Sorted(maps.Keys(all))))
		return at
	case f.By == "":
		e.fail(at, "`by` is missing; name the field of %s that holds the id of its %s", child.name, e.name)
	case child.schemas.Get(f.By) == nil:
		e.fail(at.At("by"), "%s has no field %q; %s", child.name, f.By, yamlfile.Suggest(f.By, keysOf(child.schemas)))
	case f.Read != nil || f.Outcomes != nil:
		e.fail(at, "a part is either an `entity` or a `read`; keep one")
	}
	request, items := child.search(f.By, "object")
	if stamped := without(child.stamped(), e.stamped()); len(stamped) > 0 {
		items = fmt.Sprintf("(%s).map(item, item.transformMap(name, value, !(name in %s), value))", items, literal(e.names(stamped)))
	}
	// This record's stamps apply inside its parts, where they would hide an edit to a field of the same name.
	for _, name := range without(keysOf(child.schemas), child.stamped()) {
		if slices.Contains(e.stamped(), name) {
			items = fmt.Sprintf("(%s).map(item, merge(item, { ?%s: item[?%s] }))", items, quoteName(child.name+"_"+name), quoteName(name))
		}
	}
	if f.Value != "" {
		items = e.fill(at.Get("value"), bindings{"items": operand(items)}).Text
	}
	return e.newMap().With("read", request).With("object", e.text(child.name)).With("outcomes", child.searchFailures()).With("value", e.text(items))
}

// searchFailures returns the outcomes of a read that hold for a search too. An answer that means "no such record" to a
// read is an empty list to a search.
func (e *entity) searchFailures() *yamlfile.Node {
	failures := e.at.New(yamlfile.List)
	for _, rule := range e.filled(nil, "read", "outcomes").Members() {
		if is := rule.Get("is"); is != nil && (is.Text == "retry" || is.Text == "denied") {
			failures.Items = append(failures.Items, rule)
		}
	}
	return failures
}

// search returns the request for the records whose field has the value, and the expression for them in its answer.
func (e *entity) search(field, value string) (request *yamlfile.Node, items string) {
	b := bindings{"field": asText(field), "value": value}
	request, items = e.filled(b, "search", "request"), e.expression(b, "search", "items")
	if request.IsNull() || items == "" {
		e.fail(e.raw.At("search"), "a `marker` or a part must find records of %s by %s; give `search` a `request` and `items`", e.name, field)
	}
	return request, items
}
