package delivery

import (
	"encoding/json"
	"errors"

	"example.com/guard/internal/platform/inputschema"
	"example.com/guard/internal/refusal"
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
