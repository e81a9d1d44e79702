package toolschema

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/guard/internal/platform/jsonvalue"
)

// limitKinds are the keywords of the subset that bound a value, with the kind that each applies to.
var limitKinds = map[string]kind{
	"minLength": text, "maxLength": text, "pattern": text, "format": text, "minItems": array, "maxItems": array,
	"minimum": number, "maximum": number, "exclusiveMinimum": number, "exclusiveMaximum": number, "multipleOf": number,
}

var (
	formats = strings.Fields("date-time time date duration email hostname ipv4 ipv6 uuid")
	// noted are the keywords outside the subset that a model should still know of.
	noted = strings.Fields("default examples uniqueItems contains minContains maxContains prefixItems minProperties maxProperties " +
		"patternProperties propertyNames dependentRequired dependentSchemas dependencies not if then else contentEncoding contentMediaType")
)

// maxReferences bounds the growth of a schema whose references are written out.
const maxReferences = 200

// Parse returns the shape of a valid JSON Schema. A part that has an `$id` is the root for its own references.
func Parse(schema json.RawMessage) *Shape {
	root, _ := jsonvalue.Decode(schema) // no schema allows anything
	return (&parser{}).parse(root, root)
}

type parser struct {
	// open are the references that are being written out.
	open       []string
	references int
}

func (p *parser) parse(node, root any) *Shape {
	schema, _ := node.(map[string]any)
	if schema == nil && node == any(false) {
		return &Shape{}
	} else if len(schema) == 0 {
		return nil
	}
	if schema["$id"] != nil {
		root = node
	}
	s := p.own(schema, root)
	if reference, ok := schema["$ref"].(string); ok {
		s = both(s, p.follow(reference, root))
	}
	for _, part := range list(schema["allOf"]) {
		s = both(s, p.parse(part, root))
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if branches := list(schema[keyword]); len(branches) > 0 {
			s = both(s, p.alternatives(branches, root))
		}
	}
	return s
}

// own reads the keywords that do not combine schemas.
func (p *parser) own(schema map[string]any, root any) *Shape {
	s, unsaid := &Shape{kinds: kindsOf(schema)}, map[string]any{}
	if about, _ := schema["description"].(string); about != "" {
		s.notes = []string{strings.TrimSpace(about)}
	} else if about, _ := schema["title"].(string); about != "" {
		s.notes = []string{about}
	}
	for keyword, value := range schema {
		k, isLimit := limitKinds[keyword]
		if v, ok := s.kinds[k]; ok && inSubset(keyword, value) && schema["type"] != nil {
			v.limits = merge(v.limits, map[string]any{keyword: value}, nil)
			s.kinds[k] = v
		} else if _, isSchema := value.(map[string]any); isLimit || slices.Contains(noted, keyword) || isSchema && keyword == "additionalProperties" {
			unsaid[keyword] = value
		}
	}
	if len(unsaid) > 0 {
		s.notes = append(s.notes, string(jsonvalue.Must(unsaid)))
	}
	if v, ok := s.kinds[array]; ok && schema["prefixItems"] == nil {
		v.rest = p.parse(schema["items"], root)
		s.kinds[array] = v
	}
	if s.allows(object) {
		s.kinds[object] = p.members(schema, root)
	}
	return s
}

func inSubset(keyword string, value any) bool {
	source, _ := value.(string)
	switch keyword {
	case "format":
		return slices.Contains(formats, source)
	case "pattern":
		_, err := regexp.Compile(source) // no lookaround and no back reference
		return err == nil
	}
	return kindOf(value) == number
}

func kindsOf(schema map[string]any) map[kind]variant {
	names := list(schema["type"])
	switch {
	case kindOf(schema["type"]) == text:
		names = []any{schema["type"]}
	case names == nil && schema["properties"] != nil:
		names = []any{string(object), string(null)}
	}
	values := list(schema["enum"])
	if value, ok := schema["const"]; ok {
		values = []any{value}
	}
	kinds := map[kind]variant{}
	for _, k := range allKinds {
		named := names == nil || slices.Contains(names, any(string(k)))
		v := variant{whole: !named && k == number && slices.Contains(names, any("integer"))}
		own := slices.DeleteFunc(slices.Clone(values), func(value any) bool { return kindOf(value) != k })
		if k != array && k != object {
			v.enum = own
		}
		if (named || v.whole) && (values == nil || len(own) > 0) {
			kinds[k] = v
		}
	}
	return kinds
}

func (p *parser) members(schema map[string]any, root any) variant {
	others, patterned := schema["additionalProperties"], schema["patternProperties"] != nil
	v := variant{properties: map[string]*Shape{}, closed: others == any(false) && !patterned, free: patterned || others != nil && others != any(false)}
	if !patterned {
		v.rest = p.parse(others, root)
	}
	properties, _ := schema["properties"].(map[string]any)
	for _, name := range sortedKeys(properties) {
		v.properties[name] = p.parse(properties[name], root)
	}
	for _, name := range list(schema["required"]) {
		if name, ok := name.(string); ok {
			v.required = append(v.required, name)
		}
	}
	return v
}

// alternatives joins the branches, and notes what each object among them needs, which the joint shape loses.
func (p *parser) alternatives(branches []any, root any) *Shape {
	s, needs := &Shape{}, []string{}
	for _, branch := range branches {
		shape := p.parse(branch, root)
		if v, ok := shape.variant(object); ok {
			needs = union(needs, []string{strings.Join(v.required, " and ")})
		}
		s = either(s, shape)
	}
	if s != nil && len(needs) > 1 && !slices.Contains(needs, "") {
		s.notes = append(s.notes, "Give "+strings.Join(needs, "; or ")+".")
	}
	return s
}

// follow writes a reference out. One that leads back to itself, or that is not a JSON Pointer, allows anything.
func (p *parser) follow(reference string, root any) *Shape {
	pointer, err := url.PathUnescape(reference)
	steps := strings.Split(pointer, "/")
	if p.references++; err != nil || steps[0] != "#" || slices.Contains(p.open, reference) || p.references > maxReferences {
		return nil
	}
	node := root
	for _, step := range steps[1:] {
		if i, err := strconv.ParseUint(step, 10, 31); err == nil && int(i) < len(list(node)) {
			node = list(node)[i]
		} else {
			members, _ := node.(map[string]any)
			node = members[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
		}
	}
	p.open = append(p.open, reference)
	defer func() { p.open = p.open[:len(p.open)-1] }()
	return p.parse(node, root)
}

func list(value any) []any {
	items, _ := value.([]any)
	return items
}
