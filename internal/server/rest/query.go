package rest

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"example.com/guard/internal/refusal"
)

// parameter is a query parameter.
type parameter struct {
	name     string
	required bool
	schema   *schema
}

func checkQuery(r *http.Request, parameters []parameter) error {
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
	known := make([]string, len(parameters))
	for i, p := range parameters {
		known[i] = p.name
		if v := p.validate(query[p.name]); v != nil {
			return refusal.New(refusal.Malformed, "invalid_parameter", "`%s` is not valid: %s.", p.name, v.reason).In(p.name).Try("See /openapi.yaml.")
		}
	}
	for name := range query {
		if len(known) > 0 && !slices.Contains(known, name) { // a mistyped filter would select too much
			return refusal.New(refusal.Malformed, "invalid_parameter", "This route has no parameter %q.", name).In(name).Try("It takes %s.", strings.Join(known, ", "))
		}
	}
	return nil
}

func (p parameter) validate(values []string) *violation {
	switch {
	case len(values) == 0 && p.required:
		return &violation{reason: "value is required but missing"}
	case len(values) == 0:
		return nil
	case p.schema.Items == nil:
		return p.schema.validate(queryValue(values[0], p.schema.Type)) // the generated server refuses a second one
	}
	items := make([]any, len(values))
	for i, text := range values {
		items[i] = queryValue(text, p.schema.Items.Type)
	}
	return p.schema.validate(items)
}

// queryValue converts text to a JSON type. Text that does not convert stays a string, which the schema then refuses.
func queryValue(text, jsonType string) any {
	switch jsonType {
	case "integer":
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return n
		}
	case "boolean":
		if b, err := strconv.ParseBool(text); err == nil {
			return b
		}
	}
	return text
}
