package rest

import (
	"bytes"
	"encoding/json"
	"regexp"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"example.com/guard/internal/server/openapi"
)

// compiler compiles each distinct set of constraints once.
type compiler map[string]*jsonschema.Schema

func (c compiler) operation(described *openapi.Operation) (op operation, err error) {
	for _, p := range described.Parameters {
		if p.In != openapi.InQuery {
			continue
		}
		s, err := c.schema(p.Schema)
		if err != nil {
			return op, err
		}
		op.query = append(op.query, parameter{p.Name, p.Required, s})
	}
	op.body, err = c.schema(described.Body())
	return op, err
}

// schema gives nil for nil.
func (c compiler) schema(described *openapi.Schema) (s *schema, err error) {
	if described == nil {
		return nil, nil
	}
	s = &schema{Schema: described, properties: map[string]*schema{}}
	for name, property := range described.Properties {
		if s.properties[name], err = c.schema(property); err != nil {
			return nil, err
		}
	}
	if s.additional, err = c.schema(described.AdditionalProperties.Schema); err != nil {
		return nil, err
	}
	if s.items, err = c.schema(described.Items); err != nil {
		return nil, err
	}
	s.constraints, err = c.constraints(described.Constraints)
	return s, err
}

func (c compiler) constraints(described openapi.Constraints) (*jsonschema.Schema, error) {
	const resource = "guard:///openapi"
	text, err := json.Marshal(described)
	if err != nil {
		return nil, err
	}
	if compiled, ok := c[string(text)]; ok {
		return compiled, nil
	}
	library := jsonschema.NewCompiler()
	library.Draft, library.Formats["date-time"] = jsonschema.Draft4, isDateTime
	if err := library.AddResource(resource, bytes.NewReader(text)); err != nil {
		return nil, err
	}
	compiled, err := library.Compile(resource)
	if err == nil {
		c[string(text)] = compiled
	}
	return compiled, err
}

var dateTime = regexp.MustCompile(`^\d{4}-\d\d-\d\dT([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$`)

// isDateTime replaces the library's check, which lets through forms that time.Time cannot read, such as a lower-case t.
func isDateTime(value any) bool {
	text, isText := value.(string)
	if !isText {
		return true // `type` reports it
	}
	if !dateTime.MatchString(text) {
		return false
	}
	_, err := time.Parse(time.DateOnly, text[:len(time.DateOnly)])
	return err == nil
}
