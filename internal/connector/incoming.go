package connector

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// Incoming is a request that came to the proxy.
type Incoming struct {
	Tenant wire.Tenant
	Task   wire.TaskID
	// Path is what PlainPath gave.
	Method, Path string
	Query        url.Values
	Header       http.Header
	Body         []byte
}

// body returns JSON as it is, a form as a map, and anything else as a string.
func (in *Incoming) body() json.RawMessage {
	body, isJSON := JSONBody(in.Body)
	if isJSON || len(body) == 0 {
		return body
	}
	if form, err := url.ParseQuery(string(body)); err == nil && strings.HasPrefix(strings.ToLower(in.Header.Get("Content-Type")), formType) {
		return parameters(form)
	}
	return jsonvalue.Must(string(in.Body))
}

// parameters returns a map of texts, with a list for a name that is repeated.
func parameters(given url.Values) json.RawMessage {
	all := make(map[string]any, len(given))
	for name, values := range given {
		if all[name] = values; len(values) == 1 {
			all[name] = values[0]
		}
	}
	return jsonvalue.Must(all)
}

// requestMatcher selects the incoming requests that a route or a read applies to.
type requestMatcher struct {
	Method, Path, When string

	pattern pattern
	when    *expr.Expr
}

// requestMatcher also returns the environment for expressions over such a request.
func (c *compiler) requestMatcher(at *yamlfile.Node, method, path, when string) (requestMatcher, *expr.Env) {
	e := requestMatcher{Method: strings.ToUpper(method), Path: path, When: when}
	c.need(path != "", at, "path", "give the path that callers send, such as /orders/{id}")
	c.check(methodName.MatchString(e.Method), at.At("method"), "`method` must be an HTTP method, such as GET, POST or PATCH")
	e.pattern = c.pattern(at.At("path"), path)
	names := []string{"tenant", "task", "query", "headers", "body"}
	for _, name := range e.pattern.names {
		names = append(names, "path."+name)
	}
	env := expr.NewEnv(names...)
	e.when = c.expression(at.At("when"), env.Condition, when)
	return e, env
}

// Addressed reports whether the request's method and path match, ignoring `when`.
func (e *requestMatcher) Addressed(in *Incoming) bool {
	return in.Method == e.Method && e.pattern.regexp.MatchString(in.Path)
}

// Takes reports whether the request's method, path and `when` all match. A `when` that cannot be evaluated is false.
func (e *requestMatcher) Takes(in *Incoming) bool {
	if addressed := e.Addressed(in); !addressed || e.when == nil {
		return addressed
	}
	holds, _ := e.when.Bool(e.values(in))
	return holds
}

func (e *requestMatcher) values(in *Incoming) expr.Values {
	path, _ := e.pattern.match(in.Path)
	// No expression may see the caller's credentials, or it could send them on.
	headers := LowerHeaders(in.Header)
	maps.DeleteFunc(headers, func(name, _ string) bool { return slices.Contains(credentialHeaders, http.CanonicalHeaderKey(name)) })
	return expr.Values{
		"tenant": string(in.Tenant), "task": string(in.Task), "path": path, "headers": headers,
		"query": expr.JSON(parameters(in.Query)), "body": expr.JSON(in.body()),
	}
}
