package openapi

import "encoding/json"

// Schema describes a JSON value.
type Schema struct {
	reference
	// Name is the schema's key in components, and empty for one written in place.
	Name        string `json:"-"`
	Description string
	Example     json.RawMessage
	Nullable    bool
	Constraints

	Items                *Schema
	Properties           map[string]*Schema
	Required             []string
	AdditionalProperties AdditionalProperties

	// These are for the code generator.
	GoType        ignored `json:"x-go-type"`
	GoSkipPointer ignored `json:"x-go-type-skip-optional-pointer"`
}

// Constraints are the keywords about a value itself, not its members or items. They encode as a JSON Schema, draft 4.
type Constraints struct {
	Type          string   `json:"type,omitzero"`
	Enum          []string `json:"enum,omitzero"`
	Format        string   `json:"format,omitzero"`
	Pattern       string   `json:"pattern,omitzero"`
	Minimum       *float64 `json:"minimum,omitzero"`
	MinLength     int      `json:"minLength,omitzero"`
	MaxLength     *int     `json:"maxLength,omitzero"`
	MinItems      int      `json:"minItems,omitzero"`
	MaxItems      *int     `json:"maxItems,omitzero"`
	MinProperties int      `json:"minProperties,omitzero"`
	MaxProperties *int     `json:"maxProperties,omitzero"`
}

// AdditionalProperties says what an object may hold besides its Properties. The zero value allows anything.
type AdditionalProperties struct {
	Forbidden bool
	Schema    *Schema
}

func (a *AdditionalProperties) UnmarshalJSON(text []byte) error {
	var allowed bool
	if json.Unmarshal(text, &allowed) == nil {
		a.Forbidden = !allowed
		return nil
	}
	return decodeStrictly(text, &a.Schema)
}
