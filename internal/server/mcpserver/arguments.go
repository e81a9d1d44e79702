package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/mcpserver/toolschema"
)

// call runs a tool on arguments that follow its listed schema or its own. It also returns the nulls that `clear` left out.
func (h *requestHandler) call(ctx context.Context, t tool, raw json.RawMessage) (_ result, ignored []string, err error) {
	value, _ := jsonvalue.Decode(raw) // the SDK has read it
	arguments, ok := value.(map[string]any)
	if value == nil {
		arguments = map[string]any{}
	} else if !ok {
		return nil, nil, refusal.Field("", "The arguments are not a JSON object.").Try(callAgain)
	}
	if t.inTask && h.host.task != "" {
		if err := h.host.nameTask(arguments); err != nil {
			return nil, nil, err
		}
	}
	if ignored, err = toolschema.Parse(jsonvalue.Must(t.describe(h.catalogue).InputSchema)).Read(arguments); err != nil {
		return nil, nil, err
	}
	raw = jsonvalue.Must(arguments)
	if err := h.Admission.CheckDepth(raw); err != nil { // text may have been unpacked
		return nil, nil, err
	}
	out, err := t.run(ctx, h, raw)
	return out, ignored, err
}

// withArguments decodes a tool's arguments for it. The service checks their values.
func withArguments[Arguments any](run func(context.Context, *requestHandler, Arguments) (result, error)) runner {
	return func(ctx context.Context, h *requestHandler, raw json.RawMessage) (result, error) {
		var arguments Arguments
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&arguments); err != nil {
			return nil, argumentRefusal(err)
		}
		return run(ctx, h, arguments)
	}
}

const callAgain = "Nothing was done. Follow the tool's input schema, and call again."

func argumentRefusal(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		field := wrong.Field[strings.LastIndex(wrong.Field, ".")+1:] // without the names of embedded types
		return refusal.Field(field, "`%s` has the wrong type.", field).Try(callAgain)
	}
	if quoted, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return refusal.Field(strings.Trim(quoted, `"`), "There is no argument %s. What is written goes under `input`.", quoted).Try(callAgain)
	}
	return refusal.Field("", "The arguments cannot be read.").Try(callAgain)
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

// without returns the input less the nulls that, by its own schema, stand for omitted members.
func (i input) without(schema json.RawMessage) (json.RawMessage, error) {
	if i == nil {
		return nil, nil
	}
	value, _ := jsonvalue.Decode(i) // it has been read before
	err := toolschema.Parse(schema).DropNulls(value)
	return jsonvalue.Must(value), err
}
