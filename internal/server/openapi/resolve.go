package openapi

import (
	"errors"
	"fmt"
	"strings"
)

// reference is embedded in whatever may be written as a $ref.
type reference struct {
	Ref string `json:"$ref,omitzero"`
}

func (r reference) ref() string { return r.Ref }

type components struct {
	SecuritySchemes ignored
	Parameters      map[string]*Parameter
	Headers         map[string]*Header
	Responses       map[string]*Response
	Schemas         map[string]*Schema
}

// resolver replaces references by their targets, and collects those that have none.
type resolver struct {
	*components
	errs []error
}

func (c *components) resolve(operations []*Operation) error {
	r := &resolver{components: c}
	for name, schema := range c.Schemas {
		schema.Name = name
		r.subschemas(schema)
	}
	for _, op := range operations {
		r.operation(op)
	}
	return errors.Join(r.errs...)
}

func (r *resolver) operation(op *Operation) {
	for i, parameter := range op.Parameters {
		parameter = follow(r, parameter, "parameters", r.Parameters)
		parameter.Schema = r.schema(parameter.Schema)
		op.Parameters[i] = parameter
	}
	if op.RequestBody != nil {
		r.content(op.RequestBody.Content)
	}
	for status, response := range op.Responses {
		op.Responses[status] = r.response(response)
	}
}

func (r *resolver) response(response *Response) *Response {
	response = follow(r, response, "responses", r.Responses)
	r.content(response.Content)
	for name, header := range response.Headers {
		header = follow(r, header, "headers", r.Headers)
		header.Schema = r.schema(header.Schema)
		response.Headers[name] = header
	}
	return response
}

func (r *resolver) content(content map[string]Media) {
	for mediaType, media := range content {
		content[mediaType] = Media{r.schema(media.Schema)}
	}
}

// schema does not descend into a named schema, which resolve visits once.
func (r *resolver) schema(s *Schema) *Schema {
	if s == nil {
		return nil
	}
	if s.Name == "" {
		r.subschemas(s)
	}
	return follow(r, s, "schemas", r.Schemas)
}

func (r *resolver) subschemas(s *Schema) {
	s.Items, s.AdditionalProperties.Schema = r.schema(s.Items), r.schema(s.AdditionalProperties.Schema)
	for name, property := range s.Properties {
		s.Properties[name] = r.schema(property)
	}
}

// follow returns what a value refers to in one section of the components, or else the value itself.
func follow[T interface{ ref() string }](r *resolver, value T, section string, targets map[string]T) T {
	if value.ref() == "" {
		return value
	}
	target, found := targets[strings.TrimPrefix(value.ref(), "#/components/"+section+"/")]
	if !found || target.ref() != "" {
		r.errs = append(r.errs, fmt.Errorf("$ref %q names no definition in components.%s", value.ref(), section))
		return value
	}
	return target
}
