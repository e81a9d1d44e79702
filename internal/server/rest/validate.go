package rest

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/go-chi/chi/v5"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/admission"
)

type validator struct {
	doc  *openapi3.T
	gate *admission.Gate
}

func (v validator) middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		op := v.doc.Paths.Value(chi.RouteContext(r.Context()).RoutePattern()).GetOperation(r.Method)
		err := checkQuery(r, op)
		if err == nil && op.RequestBody != nil {
			err = v.checkBody(w, r, op.RequestBody.Value.Content["application/json"].Schema.Value)
		}
		if err != nil {
			v.gate.Fail(w, r, err)
			return
		}
		for _, name := range []string{"Idempotency-Key", "If-Match", "Prefer"} { // a generated client sends what was left unset
			if values := r.Header[name]; len(values) == 1 && values[0] == "" {
				delete(r.Header, name)
			}
		}
		if prefer := r.Header["Prefer"]; len(prefer) > 1 {
			r.Header.Set("Prefer", strings.Join(prefer, ","))
		}
		next.ServeHTTP(w, r)
	})
}

func checkQuery(r *http.Request, op *openapi3.Operation) error {
	if r.Method != http.MethodGet {
		return nil
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return refusal.New(refusal.Malformed, "invalid_parameter", "The query cannot be read: %v.", err)
	}
	for name, values := range query { // a form sends the filters that were left blank
		if query[name] = slices.DeleteFunc(values, func(v string) bool { return v == "" }); len(query[name]) == 0 {
			delete(query, name)
		}
	}
	r.URL.RawQuery = query.Encode()
	input := &openapi3filter.RequestValidationInput{Request: r, QueryParams: query}
	var known []string
	for _, ref := range op.Parameters {
		if p := ref.Value; p.In == openapi3.ParameterInQuery {
			known = append(known, p.Name)
			if err := openapi3filter.ValidateParameter(r.Context(), input, p); err != nil {
				return refusal.New(refusal.Malformed, "invalid_parameter", "`%s` is not valid: %s.", p.Name, cause(err)).In(p.Name).Try("See /openapi.yaml.")
			}
		}
	}
	for name := range query {
		if len(known) > 0 && !slices.Contains(known, name) { // a mistyped filter would select too much
			return refusal.New(refusal.Malformed, "invalid_parameter", "This route has no parameter %q.", name).In(name).Try("It takes %s.", strings.Join(known, ", "))
		}
	}
	return nil
}

// cause returns a validator's reason without its dump of the schema and the value.
func cause(err error) string {
	if schema, ok := errors.AsType[*openapi3.SchemaError](err); ok {
		return schema.Reason
	}
	if request, ok := errors.AsType[*openapi3filter.RequestError](err); ok && request.Err != nil {
		return request.Err.Error()
	}
	return err.Error()
}

// checkBody takes any Content-Type, since `curl -d` sends the wrong one and a bearer token rules out forged forms.
func (v validator) checkBody(w http.ResponseWriter, r *http.Request, schema *openapi3.Schema) error {
	body, err := v.gate.JSONBody(w, r)
	if err != nil {
		return err
	}
	value, err := jsonvalue.Decode(body)
	switch {
	case errors.Is(err, io.EOF):
		return refusal.New(refusal.Malformed, "malformed_json", "The request has no body.").Try("Send a JSON object.")
	case errors.Is(err, jsonvalue.ErrGoesOn):
		return refusal.New(refusal.Malformed, "malformed_json", "The body goes on after its JSON value.")
	case err != nil:
		return refusal.New(refusal.Malformed, "malformed_json", "The body is not JSON: %v.", err)
	}
	dropNulls(value, schema)
	if err := schema.VisitJSON(value, openapi3.VisitAsRequest(), openapi3.EnableFormatValidation()); err != nil {
		return bodyRefusal(err)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	return nil
}

// dropNulls takes null for an omitted field, as Python's None and Go's nil mean it. Users' own JSON keeps its nulls.
func dropNulls(value any, schema *openapi3.Schema) {
	object, _ := value.(map[string]any)
	for name, member := range object {
		switch property := schema.Properties[name]; {
		case property == nil:
		case member == nil:
			delete(object, name)
		default:
			dropNulls(member, property.Value)
		}
	}
}

func bodyRefusal(err error) error {
	schema, ok := errors.AsType[*openapi3.SchemaError](err)
	if !ok {
		return refusal.Field("", "The body is not valid: %v.", err)
	}
	path := schema.JSONPointer()
	if object, isObject := schema.Value.(map[string]any); isObject && schema.SchemaField == "properties" {
		for name := range object {
			if schema.Schema.Properties[name] == nil && strings.Contains(schema.Reason, `"`+name+`"`) {
				path = append(path, name)
			}
		}
	}
	field := strings.Join(path, ".")
	if field == "" {
		return refusal.Field("", "The body is not valid: %s.", schema.Reason).Try("See /openapi.yaml.")
	}
	return refusal.Field(field, "`%s` is not valid: %s.", field, schema.Reason).Try("See /openapi.yaml.")
}
