// Package openapi reads openapi.yaml into types, for request validation and for the /docs page.
//
// It knows only the part of OpenAPI 3.0 that the file uses. Parse refuses any other key, so that a new
// constraint cannot go unenforced: to use one, add its field here.
package openapi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"example.com/guard/internal/platform/yamlfile"
)

// Description is an OpenAPI description with every $ref replaced by its target.
type Description struct {
	Info Info
	Tags []Tag
	// Operations are in the file's order.
	Operations []*Operation
	Schemas    map[string]*Schema
}

// Info names the API.
type Info struct{ Title, Version, Description string }

// Tag is a group of operations.
type Tag struct{ Name, Description string }

// Operation is one method on one path.
type Operation struct {
	Method, Path                      string `json:"-"`
	OperationID, Summary, Description string
	Tags                              []string
	Parameters                        []*Parameter
	RequestBody                       *RequestBody
	Responses                         map[string]*Response // by status, or "default"
}

// Body returns the schema of the request's JSON body, or nil if the operation takes none.
func (o *Operation) Body() *Schema {
	if o.RequestBody == nil {
		return nil
	}
	return o.RequestBody.Content["application/json"].Schema
}

// Location is the part of a request that holds a parameter.
type Location string

// The locations.
const (
	InPath   Location = "path"
	InQuery  Location = "query"
	InHeader Location = "header"
)

// Parameter is a value in the path, the query or a header.
type Parameter struct {
	reference
	Name, Description, Example string
	In                         Location
	Required                   bool
	Schema                     *Schema
}

// RequestBody is what an operation takes.
type RequestBody struct {
	Required bool
	Content  map[string]Media // by media type
}

// Response is what an operation answers with one status.
type Response struct {
	reference
	Description string
	Headers     map[string]*Header
	Content     map[string]Media // by media type
}

// Header is a response header.
type Header struct {
	reference
	Description string
	Required    bool
	Schema      *Schema
}

// Media is a body in one media type.
type Media struct{ Schema *Schema }

// file is the top level of openapi.yaml.
type file struct {
	OpenAPI, Servers, Security ignored
	Info                       Info
	Tags                       []Tag
	Paths                      map[string]map[string]*Operation
	Components                 components
}

// ignored accepts a key that the server has no use for.
type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }

// Parse reads a description.
func Parse(source []byte) (*Description, error) {
	const name = "openapi.yaml"
	var text json.RawMessage
	root, err := yamlfile.Parse(name, source, nil, &text)
	if err != nil {
		return nil, err
	}
	var f file
	if err := decodeStrictly(text, &f); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	d := &Description{Info: f.Info, Tags: f.Tags, Operations: f.operations(root.At("paths")), Schemas: f.Components.Schemas}
	if err := f.Components.resolve(d.Operations); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return d, nil
}

// operations takes the order from the YAML node, since the maps have lost it.
func (f *file) operations(paths *yamlfile.Node) (all []*Operation) {
	for _, path := range paths.Items {
		for _, method := range path.Items {
			if op := f.Paths[path.Key][method.Key]; op != nil {
				op.Method, op.Path = strings.ToUpper(method.Key), path.Key
				all = append(all, op)
			}
		}
	}
	return all
}

func decodeStrictly[T any](text []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}
