package rest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"example.com/guard/internal/server/openapi"
)

// schema is a schema of openapi.yaml, ready to validate with.
//
// The library checks one value at a time, and validate descends into objects and lists. Left to descend by itself,
// the library is slower, builds an error for every item of a long list, and names fields only inside its messages.
type schema struct {
	*openapi.Schema
	// constraints are the keywords about the value itself: its type, enum, format, pattern and bounds.
	constraints *jsonschema.Schema
	properties  map[string]*schema
	// additional and items are nil where any value will do.
	additional, items *schema
}

// violation is how a value breaks its schema.
type violation struct {
	// path leads to the field at fault. It is empty for the value as a whole.
	path []string
	// reason never repeats a value, which may be a secret.
	reason string
}

func (v *violation) under(segment string) *violation {
	v.path = slices.Insert(v.path, 0, segment)
	return v
}

// validate returns the first violation in a decoded JSON value, or nil.
func (s *schema) validate(value any) *violation {
	if s == nil {
		return nil
	}
	if err := s.constraints.Validate(value); err != nil {
		return &violation{reason: s.reason(err)}
	}
	switch value := value.(type) {
	case map[string]any:
		return s.validateObject(value)
	case []any:
		for i, item := range value {
			if v := s.items.validate(item); v != nil {
				return v.under(strconv.Itoa(i))
			}
		}
	case json.Number:
		if _, err := value.Float64(); err != nil {
			return &violation{reason: "the number is too large"}
		}
	}
	return nil
}

// validateObject reports in order of name, so that a request always gets the same answer. A missing field comes
// last, since a mistyped name is its likely cause.
func (s *schema) validateObject(object map[string]any) (first *violation) {
	var firstName string
	for name, member := range object {
		if first != nil && name > firstName {
			continue
		}
		if v := s.validateMember(name, member); v != nil {
			first, firstName = v, name
		}
	}
	if first != nil {
		return first
	}
	for _, name := range s.Required {
		if _, present := object[name]; !present {
			return &violation{path: []string{name}, reason: fmt.Sprintf("property %q is missing", name)}
		}
	}
	return nil
}

func (s *schema) validateMember(name string, member any) *violation {
	property := cmp.Or(s.properties[name], s.additional)
	if property == nil && s.AdditionalProperties.Forbidden {
		quoted := strconv.Quote(name)
		v := &violation{reason: "property " + quoted + " is unsupported"}
		if quoted != `"`+name+`"` {
			return v // a name that needs escapes is given only in quotes
		}
		return v.under(name)
	}
	if v := property.validate(member); v != nil {
		return v.under(name)
	}
	return nil
}

// reason returns the library's message without the value, which some of them repeat.
func (s *schema) reason(err error) string {
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return "it is not JSON"
	}
	for len(invalid.Causes) > 0 {
		invalid = invalid.Causes[0]
	}
	if invalid.KeywordLocation == "/format" {
		return "must be a " + s.Format
	}
	reason, _, _ := strings.Cut(invalid.Message, " but found ")
	return strings.TrimSuffix(reason, ",")
}
