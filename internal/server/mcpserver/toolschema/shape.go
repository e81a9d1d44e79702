// Package toolschema fits a tool's JSON Schema to the subset that models' strict function calling takes, and fits
// such a model's arguments back to the schema. [Parse] gives a [Shape], [Shape.Offer] the schema to list, and
// [Shape.Read] the arguments. A shape is looser than its schema, which the service still checks.
package toolschema

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Shape is what a value may be. A nil Shape allows anything.
type Shape struct {
	// notes describe it, and name the rules that the subset has no keyword for.
	notes []string
	kinds map[kind]variant
}

// kind is a JSON type. An integer is a number that is whole.
type kind string

const (
	text    kind = "string"
	number  kind = "number"
	boolean kind = "boolean"
	array   kind = "array"
	object  kind = "object"
	null    kind = "null"
)

var allKinds = []kind{text, number, boolean, array, object, null}

func kindOf(value any) kind {
	switch value.(type) {
	case string:
		return text
	case json.Number:
		return number
	case bool:
		return boolean
	case []any:
		return array
	case map[string]any:
		return object
	}
	return null
}

// variant is what a value of one kind may be.
type variant struct {
	whole  bool
	enum   []any
	limits map[string]any

	properties map[string]*Shape
	required   []string
	// closed forbids other members than properties, and free says that the schema provides for some.
	closed, free bool
	// rest is the shape of a list's items, or of an object's other members.
	rest *Shape
}

func (s *Shape) allows(k kind) bool {
	_, ok := s.variant(k)
	return ok
}

func (s *Shape) variant(k kind) (variant, bool) {
	if s == nil {
		return variant{}, true
	}
	v, ok := s.kinds[k]
	return v, ok
}

// takesText reports an object whose members the schema does not list, so that a strict model could not give them.
func (v variant) takesText() bool {
	_, taken := v.properties[asText]
	return !v.closed && !taken && (v.free || len(v.properties) == 0)
}

// both returns the shape of the values that fit a and b.
func both(a, b *Shape) *Shape {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	s := &Shape{notes: union(a.notes, b.notes), kinds: map[kind]variant{}}
	for k, x := range a.kinds {
		y, ok := b.kinds[k]
		if !ok {
			continue
		}
		v := variant{
			whole: x.whole || y.whole, enum: x.enum, limits: merge(x.limits, y.limits, func(first, _ any) any { return first }),
			properties: merge(x.properties, y.properties, both), required: union(x.required, y.required),
			closed: x.closed || y.closed, free: x.free || y.free, rest: both(x.rest, y.rest),
		}
		if v.enum == nil {
			v.enum = y.enum
		}
		s.kinds[k] = v
	}
	return s
}

// either returns a shape of the values that fit a or b. Two objects become one, because strict calling refuses
// alternatives that begin with the same key.
func either(a, b *Shape) *Shape {
	if a == nil || b == nil {
		return nil
	}
	return &Shape{notes: union(a.notes, b.notes), kinds: merge(a.kinds, b.kinds, func(x, y variant) variant {
		v := variant{
			whole: x.whole && y.whole, limits: maps.Clone(x.limits), properties: merge(x.properties, y.properties, either),
			required: slices.DeleteFunc(slices.Clone(x.required), func(name string) bool { return !slices.Contains(y.required, name) }),
			closed:   x.closed && y.closed, free: x.free || y.free, rest: either(x.rest, y.rest),
		}
		// An object that takes anything keeps its way in beside one that lists its members.
		v.free = v.free || x.takesText() != y.takesText()
		maps.DeleteFunc(v.limits, func(keyword string, limit any) bool { return !reflect.DeepEqual(limit, y.limits[keyword]) })
		if x.enum != nil && y.enum != nil {
			v.enum = union(x.enum, y.enum)
		}
		return v
	})}
}

func merge[K comparable, V any](a, b map[K]V, join func(V, V) V) map[K]V {
	merged := make(map[K]V, len(a)+len(b))
	maps.Copy(merged, a)
	for key, value := range b {
		if first, ok := a[key]; ok {
			value = join(first, value)
		}
		merged[key] = value
	}
	return merged
}

func union[T comparable](a, b []T) []T {
	all := slices.Clone(a)
	for _, item := range b {
		if !slices.Contains(a, item) {
			all = append(all, item)
		}
	}
	return all
}

func join(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }
