// Package guard holds the OpenAPI description from which the server, the client and the model are generated.
package guard

import _ "embed"

//go:generate go tool oapi-codegen -config model/generate.yaml openapi.yaml
//go:generate go tool oapi-codegen -config client/generate.yaml openapi.yaml
//go:generate go tool oapi-codegen -config internal/server/rest/generate.yaml openapi.yaml

// OpenAPI is the text of openapi.yaml.
//
//go:embed openapi.yaml
var OpenAPI []byte
