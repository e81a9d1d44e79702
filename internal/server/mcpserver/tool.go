package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/service"
)

type tool struct {
	name     string
	offered  func(service.Catalogue) bool
	describe func(service.Catalogue) *mcp.Tool
	run      runner
}

type runner func(context.Context, *requestHandler, json.RawMessage) (result, error)

// tools returns those that the caller may know of.
func tools(c service.Catalogue) []tool { return slices.Concat(actionTools(c), readTools(c), taskTools) }

// withArguments decodes a tool's arguments for it. The service checks their values.
func withArguments[Arguments any](run func(context.Context, *requestHandler, Arguments) (result, error)) runner {
	return func(ctx context.Context, h *requestHandler, raw json.RawMessage) (result, error) {
		var arguments Arguments
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&arguments); err != nil && len(raw) > 0 {
			return nil, argumentRefusal(err)
		}
		return run(ctx, h, arguments)
	}
}

func argumentRefusal(err error) error {
	const remedy = "Nothing was done. Follow the tool's input schema, and call again."
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		field := wrong.Field[strings.LastIndex(wrong.Field, ".")+1:] // without the names of embedded types
		return refusal.Field(field, "`%s` has the wrong type.", field).Try(remedy)
	}
	if quoted, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return refusal.Field(strings.Trim(quoted, `"`), "There is no argument %s. What is written goes under `input`.", quoted).Try(remedy)
	}
	return refusal.Field("", "The arguments are not a JSON object.").Try(remedy)
}

// input is what a write is given, digit for digit.
type input json.RawMessage

func (i *input) UnmarshalJSON(raw []byte) error {
	if raw[0] == '{' {
		*i = slices.Clone(raw)
	} else if string(raw) != "null" {
		return &json.UnmarshalTypeError{Type: reflect.TypeFor[input]()}
	}
	return nil
}

// schemaOf describes one of this package's types.
func schemaOf[T any]() json.RawMessage {
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[input]():                      {Type: "object"},
		reflect.TypeFor[map[string]json.RawMessage](): {Type: "object"},
	}})
	if err != nil {
		panic(err)
	}
	dropNulls(schema)
	return jsonvalue.Must(schema)
}

// dropNulls leaves each value one type, which is all that some models' function schemas take. No result holds a null.
func dropNulls(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if len(schema.Types) > 0 {
		schema.Type, schema.Types = schema.Types[len(schema.Types)-1], nil
	}
	dropNulls(schema.Items)
	for _, property := range schema.Properties {
		dropNulls(property)
	}
}

// edit returns a JSON object with the member at the path replaced, or removed if the value is nil.
func edit(object, value json.RawMessage, path ...string) json.RawMessage {
	var members map[string]json.RawMessage
	if len(path) == 0 || json.Unmarshal(object, &members) != nil {
		return value
	}
	if members[path[0]] = edit(members[path[0]], value, path[1:]...); members[path[0]] == nil {
		delete(members, path[0])
	}
	return jsonvalue.Must(members)
}

func writes(destructive bool) *mcp.ToolAnnotations {
	return &mcp.ToolAnnotations{IdempotentHint: true, DestructiveHint: &destructive, OpenWorldHint: new(false)}
}

func reads() *mcp.ToolAnnotations {
	return &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}
}
