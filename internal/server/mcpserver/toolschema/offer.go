package toolschema

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"example.com/guard/internal/platform/jsonvalue"
)

// The names that a listed schema adds to the tool's own, and the argument that they are about.
const (
	asText        = "_json"
	clearArgument = "clear"
	inputArgument = "input"
)

type schema = map[string]any

// Offer returns the schema to list for a tool whose arguments have this shape. Strict calling makes a model send
// every member, so each optional one allows null.
func (s *Shape) Offer() json.RawMessage {
	arguments, _ := s.variant(object)
	var o offer
	root := o.variant(object, arguments)
	if paths := arguments.clearable(); len(paths) > 0 {
		properties, _ := root["properties"].(schema)
		properties[clearArgument] = schema{
			"type": []kind{array, null}, "items": schema{"type": text, "enum": paths},
			"description": "The fields of input to empty. If this is sent, even as null, other nulls are ignored; if not, a null empties any of these.",
		}
	}
	if o.usesAny {
		scalar, free := schema{"type": []kind{text, number, boolean, null}}, o.variant(object, variant{})
		item := schema{"anyOf": []schema{scalar, free, {"type": array, "items": scalar}}}
		root["$defs"] = schema{"any": schema{"anyOf": []schema{scalar, free, {"type": array, "items": item}}}}
	}
	return jsonvalue.Must(root)
}

// clearable returns the optional fields of a tool's input that allow null. A list's items share its path.
func (v variant) clearable() []string {
	if _, taken := v.properties[clearArgument]; taken {
		return nil
	}
	return v.properties[inputArgument].clearable("")
}

func (s *Shape) clearable(path string) (paths []string) {
	if s == nil {
		return nil
	}
	v := s.kinds[object]
	for _, name := range sortedKeys(v.properties) {
		if v.properties[name].allows(null) && !slices.Contains(v.required, name) {
			paths = append(paths, join(path, name))
		}
		paths = append(paths, v.properties[name].clearable(join(path, name))...)
	}
	return union(paths, s.kinds[array].rest.clearable(path))
}

type offer struct{ usesAny bool }

func (o *offer) shape(s *Shape, optional bool) schema {
	out := o.kinds(s, optional)
	if s != nil && len(s.notes) > 0 {
		if out["$ref"] != nil { // a reference may have nothing beside it
			out = schema{"anyOf": []schema{out}}
		}
		out["description"] = strings.Join(s.notes, " ")
	}
	return out
}

func (o *offer) kinds(s *Shape, optional bool) schema {
	if s == nil || len(s.kinds) == len(allKinds) && s.kinds[object].takesText() {
		o.usesAny = true
		return schema{"$ref": "#/$defs/any"}
	}
	var branches []schema
	var types []any
	for _, k := range allKinds {
		if v, ok := s.kinds[k]; k != null && ok {
			branches = append(branches, o.variant(k, v))
		} else if k == null && (ok || optional || branches == nil) {
			branches = append(branches, schema{"type": null})
		} else {
			continue
		}
		types = append(types, branches[len(branches)-1]["type"])
	}
	first := branches[0]
	// A converter closes an object only if that is its one type.
	open := first["type"] == any(object) && first["additionalProperties"] == nil
	values, listed := first["enum"].([]any)
	switch {
	case len(branches) == 1:
		return first
	case open || slices.ContainsFunc(branches[1:], func(b schema) bool { return len(b) > 1 }) || len(first) > 1 && types[1] != any(null):
		return schema{"anyOf": branches}
	case listed:
		first["enum"] = append(slices.Clone(values), nil)
	}
	first["type"] = types
	return first
}

func (o *offer) variant(k kind, v variant) schema {
	out := schema{"type": k}
	maps.Copy(out, v.limits)
	if v.whole {
		out["type"] = "integer"
	}
	if v.enum != nil {
		out["enum"] = v.enum
	}
	if k == array {
		out["items"] = o.shape(v.rest, false)
	}
	if k != object {
		return out
	}
	properties := schema{}
	for _, name := range union(sortedKeys(v.properties), v.required) {
		if member := v.properties[name]; member == nil || len(member.kinds) > 0 {
			properties[name] = o.shape(member, !slices.Contains(v.required, name))
		}
	}
	if v.takesText() {
		properties[asText] = schema{"type": []kind{text, null}, "description": "Only if you cannot add keys here: those members, as the text of a JSON object."}
	}
	if out["properties"] = properties; len(v.required) > 0 {
		out["required"] = v.required
	}
	if v.closed {
		out["additionalProperties"] = false
	}
	return out
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
