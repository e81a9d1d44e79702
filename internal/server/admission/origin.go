package admission

import (
	"encoding/json"
	"net/http"

	"example.com/guard/internal/refusal"
	"example.com/guard/model"
)

// The headers in which an agent's host speaks for it, over MCP and through the proxy.
const (
	TaskHeader       = "Guard-Task"
	MetadataHeader   = "Guard-Metadata"
	OnBehalfOfHeader = "Guard-On-Behalf-Of"
	ToolsHeader      = "Guard-Tools"
)

// Origin is what a host says of a write: where it comes from, and for whom it is made. The service checks the values.
type Origin struct {
	Metadata   model.Metadata
	OnBehalfOf string
}

// OriginOf reads a request's headers.
func OriginOf(header http.Header) (o Origin, err error) {
	if o.OnBehalfOf, err = Single(header, OnBehalfOfHeader); err != nil {
		return o, err
	}
	text, err := Single(header, MetadataHeader)
	if text != "" {
		o.Metadata, err = Metadata(MetadataHeader, []byte(text))
	}
	return o, err
}

// Single returns the value of a header that may stand only once.
func Single(header http.Header, name string) (string, error) {
	if len(header.Values(name)) > 1 {
		return "", refusal.New(refusal.Malformed, "invalid_parameter", "`%s` is given more than once.", name).In(name)
	}
	return header.Get(name), nil
}

// Metadata reads the JSON object of strings that was given in the field.
func Metadata(field string, text []byte) (metadata model.Metadata, err error) {
	if json.Unmarshal(text, &metadata) != nil {
		return nil, refusal.New(refusal.Malformed, "invalid_parameter", "`%s` is not a JSON object of strings.", field).In(field).Try(`Write it as {"run": "r-1"}.`)
	}
	return metadata, nil
}
