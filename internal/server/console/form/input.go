package form

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/text/width"

	"example.com/guard/internal/platform/jsonvalue"
)

// FieldError is what is wrong with a typed value: Missing, or the Kind of value that it is not.
type FieldError string

// Missing is the error of a required field that was left empty.
const Missing FieldError = "missing"

// Input returns the JSON of what was typed, or the errors by field name. An empty optional field is left out.
func Input(fields []Field, typed url.Values) (json.RawMessage, map[string]FieldError) {
	input, fieldErrors := map[string]any{}, map[string]FieldError{}
	for _, f := range fields {
		text := typed.Get(f.Name())
		if strings.TrimSpace(text) == "" {
			if f.Required {
				fieldErrors[f.Name()] = Missing
			}
			continue
		}
		value, fieldError := f.value(f.Kind, text)
		switch {
		case fieldError != "":
			fieldErrors[f.Name()] = fieldError
		case len(f.Path) == 0:
			return value, nil
		default:
			put(input, f.Path, value)
		}
	}
	if len(fieldErrors) > 0 {
		return nil, fieldErrors
	}
	return jsonvalue.Must(input), nil
}

func put(object map[string]any, path []string, value json.RawMessage) {
	for _, name := range path[:len(path)-1] {
		inner, ok := object[name].(map[string]any)
		if !ok {
			inner = map[string]any{}
			object[name] = inner
		}
		object = inner
	}
	object[path[len(path)-1]] = value
}

// decimal takes a number apart without parsing it, so that it keeps every digit.
var decimal = regexp.MustCompile(`^(?:\+|(-))?0*(\d*)(\.\d+)?$`)

func (f Field) value(kind Kind, text string) (json.RawMessage, FieldError) {
	switch kind {
	case Text, Date:
		return jsonvalue.Must(text), ""
	case Integer, Number:
		text = width.Narrow.String(strings.TrimSpace(text)) // a Chinese keyboard may give full-width digits
		parts := decimal.FindStringSubmatch(text)
		if parts == nil || !strings.ContainsAny(text, "0123456789") || kind == Integer && parts[3] != "" {
			return nil, FieldError(kind)
		}
		if parts[2] == "" {
			parts[2] = "0"
		}
		return json.RawMessage(strings.Join(parts[1:], "")), ""
	case Lines:
		items := []json.RawMessage{}
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); line != "" {
				item, fieldError := f.value(f.item, line)
				if fieldError != "" {
					return nil, fieldError
				}
				items = append(items, item)
			}
		}
		return jsonvalue.Must(items), ""
	default:
		if !json.Valid([]byte(text)) {
			return nil, FieldError(JSON)
		}
		return json.RawMessage(text), ""
	}
}
