// Package form turns a compensation's JSON Schema into form fields, so that an owner need not write JSON. [Fields]
// returns the controls, and [Input] turns the submitted values back into JSON. The service still validates the result
// against the whole schema.
package form

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
)

// Kind is the control that a field gets.
type Kind string

// The kinds. Lines is a list with one item a line, and JSON is for whatever no simpler control can hold.
const (
	Text    Kind = "text"
	Date    Kind = "date"
	Integer Kind = "integer"
	Number  Kind = "number"
	Boolean Kind = "boolean"
	Choice  Kind = "choice"
	Lines   Kind = "lines"
	JSON    Kind = "json"
)

// Field is one control.
type Field struct {
	// Path leads from the input to the value. It is empty for a field that holds the whole input.
	Path        []string
	Label, Hint string
	// Example shows how to write the value.
	Example  string
	Kind     Kind
	Required bool
	// Options are the JSON values of a Choice.
	Options  []string
	Min, Max json.Number
	// Default is what the control holds at first.
	Default string
	item    Kind
}

// Name is the control's name, and how a refusal names the value.
func (f Field) Name() string { return strings.Join(append([]string{"input"}, f.Path...), ".") }

// Unsigned reports a number that is never negative. A phone's number pad has no minus.
func (f Field) Unsigned() bool { return f.Min != "" && f.Min[0] != '-' }

type schema struct {
	Ref         string            `json:"$ref"`
	Type        json.RawMessage   `json:"type"`
	Title       string            `json:"title"`
	Description string            `json:"description"`
	Format      string            `json:"format"`
	Enum        []json.RawMessage `json:"enum"`
	Examples    []json.RawMessage `json:"examples"`
	Const       json.RawMessage   `json:"const"`
	Default     json.RawMessage   `json:"default"`
	Minimum     json.Number       `json:"minimum"`
	Maximum     json.Number       `json:"maximum"`
	Items       json.RawMessage   `json:"items"`
	Properties  json.RawMessage   `json:"properties"`
	Required    []string          `json:"required"`
	// AdditionalProperties is `false` for an object that takes nothing but its properties.
	AdditionalProperties json.RawMessage   `json:"additionalProperties"`
	AllOf                []json.RawMessage `json:"allOf"`
	AnyOf                []json.RawMessage `json:"anyOf"`
	OneOf                []json.RawMessage `json:"oneOf"`
}

// maxDepth ends a schema that contains itself.
const maxDepth = 4

// Fields returns the controls for a schema, in the order of its file.
func Fields(root json.RawMessage) []Field {
	if len(root) == 0 || string(root) == "null" {
		return nil
	}
	return fields(root, root, Field{}, true)
}

// read decodes a schema and what its $ref points at. What it cannot decode, such as `true`, constrains nothing.
func read(root, raw json.RawMessage) (s schema) {
	_ = json.Unmarshal(raw, &s)
	if pointer, local := strings.CutPrefix(s.Ref, "#/"); local {
		target := root
		for segment := range strings.SplitSeq(pointer, "/") {
			var members map[string]json.RawMessage
			_ = json.Unmarshal(target, &members)
			target = members[segment]
		}
		_ = json.Unmarshal(target, &s)
		_ = json.Unmarshal(raw, &s) // the referring schema's own keywords take precedence
	}
	return s
}

func fields(root, raw json.RawMessage, f Field, required bool) []Field {
	s := read(root, raw)
	members := orderedMembers(s.Properties)
	plainObject := len(members) > 0 || string(s.AdditionalProperties) == "false"
	if plainObject && len(f.Path) < maxDepth && len(s.AllOf)+len(s.AnyOf)+len(s.OneOf) == 0 {
		var all []Field
		for _, m := range members {
			label := cmp.Or(read(root, m.value).Title, Humanize(m.name))
			if f.Label != "" {
				label = f.Label + " › " + label
			}
			child := Field{Path: append(slices.Clip(f.Path), m.name), Label: label}
			all = append(all, fields(root, m.value, child, required && slices.Contains(s.Required, m.name))...)
		}
		return all
	}
	f.Kind, f.Hint, f.Min, f.Max, f.Required = s.kind(), s.Description, s.Minimum, s.Maximum, required && len(f.Path) > 0
	if s.Const != nil {
		s.Enum, s.Default = []json.RawMessage{s.Const}, s.Const
	}
	for _, option := range s.Enum {
		f.Kind, f.Options = Choice, append(f.Options, string(option))
	}
	if f.item = read(root, s.Items).kind(); f.Kind == Lines && (f.item == JSON || f.item == Lines) {
		f.Kind = JSON
	}
	if f.Default = f.typed(s.Default); len(s.Examples) > 0 {
		f.Example = f.typed(s.Examples[0])
	} else if s.Format == "date-time" {
		f.Example = "2030-12-31T17:00:00+08:00"
	}
	return []Field{f}
}

func (s schema) kind() Kind {
	var types []string
	if json.Unmarshal(s.Type, &types) != nil {
		types = []string{strings.Trim(string(s.Type), `"`)}
	}
	switch strings.Join(slices.DeleteFunc(types, func(t string) bool { return t == "null" }), " ") {
	case "string":
		if s.Format == "date" {
			return Date
		}
		return Text
	case "integer":
		return Integer
	case "number":
		return Number
	case "boolean":
		return Boolean
	case "array":
		return Lines
	}
	return JSON
}

// typed returns what a person would type to give the value.
func (f Field) typed(value json.RawMessage) string {
	var items []json.RawMessage
	switch {
	case f.Kind == Choice || f.Kind == JSON:
		return string(value)
	case f.Kind == Lines && json.Unmarshal(value, &items) == nil:
		lines := make([]string, len(items))
		for i, item := range items {
			lines[i] = Plain(string(item))
		}
		return strings.Join(lines, "\n")
	}
	return Plain(string(value))
}

// Plain returns a JSON string's text, nothing for null, and any other value as it is.
func Plain(value string) string {
	var text string
	if json.Unmarshal([]byte(value), &text) != nil {
		return value
	}
	return text
}

type member struct {
	name  string
	value json.RawMessage
}

func orderedMembers(object json.RawMessage) (members []member) {
	d := json.NewDecoder(bytes.NewReader(object))
	if open, _ := d.Token(); open != json.Delim('{') {
		return nil
	}
	for d.More() {
		var m member
		key, _ := d.Token()
		if m.name, _ = key.(string); d.Decode(&m.value) != nil {
			break
		}
		members = append(members, m)
	}
	return members
}

// Humanize turns a name such as release_stock into "Release stock".
func Humanize(name string) string {
	runes := []rune(strings.NewReplacer("_", " ", "-", " ").Replace(name))
	if len(runes) > 0 {
		runes[0] = unicode.ToUpper(runes[0])
	}
	return string(runes)
}
