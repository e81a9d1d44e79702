package connector

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"example.com/guard/internal/platform/inputschema"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// argument is one of a tool's arguments that stands for a part of a request to the proxy.
type argument struct {
	// name is the tool's, and original the request's own.
	name, original string
	in             place
	description    string
	required       bool
}

type place int

const (
	inPath place = iota
	inQuery
	inBody
)

func argumentSchema(arguments []argument) json.RawMessage {
	type property struct {
		Type        string `json:"type"`
		Description string `json:"description,omitempty"`
	}
	schema := struct {
		Type       string              `json:"type"`
		Properties map[string]property `json:"properties"`
		Required   []string            `json:"required,omitempty"`
		Others     bool                `json:"additionalProperties"`
	}{Type: "object", Properties: map[string]property{}}
	for _, a := range arguments {
		if schema.Properties[a.name] = (property{"string", a.description}); a.required {
			schema.Required = append(schema.Required, a.name)
		}
	}
	return jsonvalue.Must(schema)
}

// nameProxied gives a tool to a read of the proxy.
func (c *compiler) nameProxied(at *yamlfile.Node, f *ReadFile, read *Read) {
	r, arguments := c.namedRead(at, f), read.arguments()
	r.Description = cmp.Or(r.Description, fmt.Sprintf("Read %s from %s.", read.Path, c.system.Name))
	r.InputSchema = argumentSchema(arguments)
	r.render = func(vars wire.Vars) (wire.Request, error) {
		in, err := read.incoming(arguments, vars)
		if err != nil {
			return wire.Request{}, err
		}
		if len(in.Body) > 0 {
			in.Header.Set("Content-Type", cmp.Or(r.System.Headers["Content-Type"], contentType(in.Body)))
		}
		if !read.Takes(in) {
			return wire.Request{}, ErrNotAllowed
		}
		return read.Request(in)
	}
}

// ErrNotAllowed is for a read whose `when` does not hold.
var ErrNotAllowed = errors.New("the connector does not allow it with these arguments")

func contentType(body []byte) string {
	switch text, isJSON := JSONBody(body); {
	case isJSON:
		return jsonType
	case bytes.HasPrefix(text, []byte("<")):
		return "application/xml; charset=utf-8"
	}
	return textType
}

func (r *Read) arguments() (all []argument) {
	for _, name := range r.pattern.names {
		all = append(all, argument{original: name, in: inPath, required: true, description: fmt.Sprintf("The {%s} in %s.", name, r.Path)})
	}
	if !IsSafe(r.Method) {
		all = append(all, argument{original: "body", in: inBody, description: "The request's body, as JSON or XML text."})
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(r.query))) {
		all = append(all, argument{original: name, in: inQuery, description: fmt.Sprintf("The query parameter %s.", name)})
	}
	originals := make([]string, len(all))
	for i, a := range all {
		originals[i] = a.original
	}
	for i, name := range inputschema.PropertyNames(originals) {
		all[i].name = name
	}
	return all
}

// incoming returns the request to the proxy that the input stands for.
func (r *Read) incoming(arguments []argument, vars wire.Vars) (*Incoming, error) {
	given, err := byArgument(arguments, vars.Input)
	if err != nil {
		return nil, err
	}
	in, path := &Incoming{Tenant: vars.Tenant, Method: r.Method, Query: url.Values{}, Header: http.Header{}}, map[string]string{}
	for _, a := range arguments {
		raw, isGiven := given[a.name]
		text := string(raw)
		if !isGiven && a.required {
			return nil, invalidArgument(a.name, "is missing")
		} else if !isGiven {
			continue
		}
		switch isText := json.Unmarshal(raw, &text) == nil; {
		case a.in == inBody:
			in.Body = []byte(text)
		case !isText && (raw[0] == '{' || raw[0] == '['):
			return nil, invalidArgument(a.name, "must be text or a number")
		case a.in == inQuery:
			in.Query.Set(a.original, text)
		default:
			if _, err := PlainPath("/" + escapeValue(text)); err != nil || strings.TrimSpace(text) == "" {
				return nil, invalidArgument(a.name, `goes in a path, so it cannot be empty, "." or "..", or hold a slash or a control character`)
			}
			path[a.original] = text
		}
	}
	if in.Path, err = PlainPath(r.pattern.render(path)); err != nil {
		return nil, fmt.Errorf("path: %w", err)
	}
	return in, nil
}

// byArgument returns the input's values under the names of their arguments, without the nulls.
func byArgument(arguments []argument, input json.RawMessage) (map[string]json.RawMessage, error) {
	var members map[string]json.RawMessage
	if len(input) > 0 && json.Unmarshal(input, &members) != nil {
		return nil, &inputschema.Invalid{Field: "input", Detail: "must be an object"}
	}
	given := map[string]json.RawMessage{}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		i := slices.IndexFunc(arguments, func(a argument) bool { return a.name == name })
		if i < 0 {
			i = slices.IndexFunc(arguments, func(a argument) bool { return a.original == name })
		}
		switch {
		case i < 0:
			return nil, invalidArgument(name, "there is no such argument")
		case string(members[name]) == "null":
		case given[arguments[i].name] != nil:
			return nil, invalidArgument(name, "is given twice, also as "+arguments[i].original)
		default:
			given[arguments[i].name] = members[name]
		}
	}
	return given, nil
}

func invalidArgument(name, detail string) error {
	return &inputschema.Invalid{Field: "input." + name, Detail: detail}
}
