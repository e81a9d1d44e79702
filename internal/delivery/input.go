package delivery

import (
	"encoding/json"
	"errors"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/inputschema"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
)

// NoInput stands in for an input that was left out.
var NoInput = json.RawMessage("{}")

// InputRefusal turns a schema's complaint into a refusal that names the field.
func InputRefusal(err error) error {
	invalid, ok := errors.AsType[*inputschema.Invalid](err)
	if !ok {
		return refusal.Field("input", "The input is not valid: %v.", err)
	}
	return refusal.Field(invalid.Field, "%s is not valid: %s.", invalid.Field, invalid.Detail).Try("Correct the input to fit the input schema.")
}

// WithInput returns a write that is not in a task yet with its input. What the system redacts stays in memory only.
func WithInput(w task.Write, system *connector.System, input json.RawMessage) task.Write {
	if w.SetValues(func(v *task.Values) { v.Input, w.Redacted = system.Redact(input) }); w.Redacted {
		w.Unredacted = &task.Unredacted{Input: input}
	}
	return w
}
