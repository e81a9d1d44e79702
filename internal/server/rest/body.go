package rest

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/openapi"
)

// checkBody accepts any Content-Type, since `curl -d` sends the wrong one and the bearer token already prevents
// cross-site request forgery.
func (v validator) checkBody(w http.ResponseWriter, r *http.Request, s *schema) error {
	body, err := v.admission.JSONBody(w, r)
	if err != nil {
		return err
	}
	value, err := jsonvalue.Decode(body)
	switch {
	case errors.Is(err, io.EOF):
		return refusal.New(refusal.Malformed, "malformed_json", "The request has no body.").Try("Send a JSON object.")
	case errors.Is(err, jsonvalue.ErrTrailingData):
		return refusal.New(refusal.Malformed, "malformed_json", "The body has trailing data after its JSON value.")
	case err != nil:
		return refusal.New(refusal.Malformed, "malformed_json", "The body is not JSON: %v.", err)
	}
	dropNulls(value, s.Schema)
	if invalid := s.validate(value); invalid != nil {
		return bodyRefusal(invalid)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	return nil
}

// dropNulls treats null as an omitted field, which is what Python's None and Go's nil mean. Nulls inside free-form
// JSON, such as `input`, are preserved.
func dropNulls(value any, s *openapi.Schema) {
	object, _ := value.(map[string]any)
	for name, member := range object {
		switch property := s.Properties[name]; {
		case property == nil:
		case member == nil:
			delete(object, name)
		default:
			dropNulls(member, property)
		}
	}
}

func bodyRefusal(v *violation) error {
	field := strings.Join(v.path, ".")
	if field == "" {
		return refusal.Field("", "The body is not valid: %s.", v.reason).Try("See /openapi.yaml.")
	}
	return refusal.Field(field, "`%s` is not valid: %s.", field, v.reason).Try("See /openapi.yaml.")
}
