package toolschema

import (
	"slices"
	"strings"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
)

// Read fits a call's arguments, in place, to the schema that the shape was made from. It drops each null that stands
// for an omitted member, and unpacks members that were given as text. It returns the fields that a null would have
// emptied, had `clear` named them, as it would name them.
func (s *Shape) Read(arguments map[string]any) (ignored []string, err error) {
	var r reader
	root, _ := s.variant(object)
	if named, given := arguments[clearArgument]; given && root.clearable() != nil {
		delete(arguments, clearArgument)
		if named != nil && kindOf(named) != array {
			return nil, refusal.Field(clearArgument, "`clear` is not a list.").Try(callAgain)
		}
		r.explicit = true
		for _, item := range list(named) {
			path, _ := item.(string)
			if r.clear = append(r.clear, join(inputArgument, path)); !slices.Contains(root.clearable(), path) {
				return nil, refusal.Field(clearArgument, "`clear` names %.100q, which is not a field that can be emptied.", path).Try(callAgain)
			}
		}
	}
	if err := r.value(s, arguments, ""); err != nil {
		return nil, err
	}
	for _, path := range r.clear {
		if !slices.Contains(r.cleared, path) {
			return nil, refusal.Field(path, "`clear` names `%s`, so that must be null.", path).Try(callAgain)
		}
	}
	return r.ignored, nil
}

// DropNulls takes out of an input, in place, the nulls that stand for omitted members.
func (s *Shape) DropNulls(input any) error { return (&reader{}).value(s, input, inputArgument) }

const callAgain = "Nothing was done. Follow the tool's input schema, and call again."

type reader struct {
	// explicit is set if only the fields in clear are to be emptied.
	explicit                bool
	clear, cleared, ignored []string
}

func (r *reader) value(s *Shape, value any, path string) error {
	v, allowed := s.variant(kindOf(value))
	if !allowed {
		return nil
	}
	for _, item := range list(value) {
		if err := r.value(v.rest, item, path); err != nil {
			return err
		}
	}
	members, ok := value.(map[string]any)
	if !ok {
		return nil
	}
	if v.takesText() {
		if err := unpack(members, path); err != nil {
			return err
		}
	}
	for name := range v.properties {
		if _, given := members[name]; !given && slices.Contains(r.clear, join(path, name)) {
			members[name] = nil
		}
	}
	for _, name := range sortedKeys(members) {
		if err := r.member(v, members, name, join(path, name)); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) member(v variant, members map[string]any, name, path string) error {
	shape, declared := v.properties[name]
	if !declared {
		shape = v.rest
	}
	switch {
	case members[name] != nil:
		return r.value(shape, members[name], path)
	case slices.Contains(v.required, name) || !declared && v.closed: // the schema's to judge
	case !shape.allows(null):
		delete(members, name)
	case slices.Contains(r.clear, path):
		r.cleared = append(r.cleared, path)
	case r.explicit && declared:
		delete(members, name)
		r.ignored = union(r.ignored, []string{strings.TrimPrefix(path, inputArgument+".")})
	}
	return nil
}

func unpack(members map[string]any, path string) error {
	packed, isText := members[asText].(string)
	if isText || members[asText] == nil {
		delete(members, asText)
	}
	if packed == "" {
		return nil
	}
	value, _ := jsonvalue.Decode([]byte(packed))
	unpacked, ok := value.(map[string]any)
	if !ok {
		return refusal.Field(join(path, asText), "`%s` is not the text of a JSON object.", join(path, asText)).Try(callAgain)
	}
	for name, member := range unpacked {
		if members[name] != nil {
			return refusal.Field(join(path, name), "`%s` is given twice.", join(path, name)).Try(callAgain)
		}
		members[name] = member
	}
	return nil
}
