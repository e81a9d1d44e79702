package connector

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// request is a compiled RequestFile.
type request struct {
	expr.Refs
	system *System
	method string
	// jobURL is set when the path begins with a URL that the system gave.
	jobURL  *expr.Expr
	path    urlTemplate
	query   []parameter
	headers map[string]*expr.Template
	body    renderBody
	// document is the body, if it is JSON or a form.
	document *expr.Document
	// source is the path as it is written, without its spaces.
	source string
	// templates are all of the request's templates, for checks at load.
	templates []requestTemplate
	// variables are those that it was compiled with, and textEscape is how a `text` takes one.
	variables  []variable
	textEscape wire.Escape
}

type parameter struct {
	name  string
	value urlTemplate
	// whole is set when the value is one {{ }}, which may be omitted.
	whole *expr.Expr
}

type requestTemplate struct {
	*expr.Template
	at     *yamlfile.Node
	inBody bool
}

func (r *request) addTemplate(at *yamlfile.Node, t *expr.Template, inBody bool) {
	r.Refs, r.templates = append(r.Refs, t.Refs...), append(r.templates, requestTemplate{t, at, inBody})
}

var methodName = regexp.MustCompile(`^[A-Z]+$`)

// IsSafe reports whether a method only reads, so that HTTP clients and proxies may repeat it.
func IsSafe(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions || method == http.MethodTrace
}

func (c *compiler) request(parent *yamlfile.Node, key string, env *expr.Env, f *RequestFile) *request {
	r := &request{system: c.system, headers: map[string]*expr.Template{}}
	if !c.need(f != nil, parent, key, "give its method and path, or for an MCP server its tool") {
		return r
	}
	at := parent.At(key)
	r.variables = c.system.variablesIn(parent.Get(key))
	c.carried = append(c.carried, r.variables...)
	if c.system.MCP != nil {
		c.toolCall(at, env, f, r)
	} else {
		c.httpRequest(at, env, f, r)
	}
	c.checkKeys(r)
	return r
}

func (c *compiler) httpRequest(at *yamlfile.Node, env *expr.Env, f *RequestFile, r *request) {
	c.without(at, "this is for a system with an `mcp` block; give a method and path", "tool", "arguments")
	r.method = strings.ToUpper(f.Method)
	c.check(methodName.MatchString(r.method) && r.method != http.MethodConnect, at.At("method"), "`method` must be an HTTP method, such as GET, POST or PATCH")
	c.requestPath(at.At("path"), env, f.Path, r)
	for _, n := range at.Get("query").Members() {
		t := c.template(n, env, f.Query[n.Key])
		r.addTemplate(n, t, false)
		value := c.urlTemplate(n, t, urlContext{inQuery: true, odata: strings.HasPrefix(n.Key, "$")}, escapeValue)
		r.query = append(r.query, parameter{strings.ReplaceAll(escapeValue(n.Key), "%24", "$"), value, t.Whole()})
	}
	contentType := c.system.Headers["Content-Type"]
	for _, n := range at.Get("headers").Members() {
		name, t := c.headerKey(n, n.Key, false), c.template(n, env, strings.TrimSpace(f.Headers[n.Key]))
		c.check(r.headers[name] == nil, n, "this header is given twice; keep one of the two")
		r.addTemplate(n, t, false)
		if r.headers[name] = t; name == "Content-Type" {
			contentType = f.Headers[n.Key]
		}
	}
	if r.headers["Content-Type"] == nil && f.Body == nil && f.Text == "" {
		contentType = "" // a form has only one
	}
	if defaultType := c.body(at, env, f, r, strings.ToLower(contentType)); defaultType != "" && contentType == "" {
		r.headers["Content-Type"] = &expr.Template{Parts: []expr.Part{{Literal: defaultType}}}
	}
}

func (c *compiler) requestPath(at *yamlfile.Node, env *expr.Env, source string, r *request) {
	t := c.template(at, env, source)
	r.addTemplate(at, t, false)
	r.source = strings.ReplaceAll(source, " ", "")
	rest := *t
	if len(t.Parts) > 0 && refs(t.Parts[0].Expr).Uses("job") {
		r.jobURL, rest.Parts = t.Parts[0].Expr, t.Parts[1:]
	} else {
		c.check(strings.HasPrefix(source, "/"), at, "`path` must begin with /; it is added to base_url")
	}
	r.path = c.urlTemplate(at, &rest, urlContext{}, escapeLiteral)
	before, _, _ := strings.Cut(source, "?")
	c.check(!strings.Contains(before+"/", "/../") && !strings.Contains(before+"/", "/./"), at, `a path cannot hold "." or ".."; shorten base_url instead`)
}

func (r *request) render(v expr.Values) (wire.Request, error) {
	out, err := r.renderParts(v)
	if err != nil {
		return out, rewordedError{err, r.system.withoutValues(err.Error(), r.variables)}
	}
	return out, nil
}

func (r *request) renderParts(v expr.Values) (wire.Request, error) {
	target, err := r.renderTarget(v)
	if err != nil {
		return wire.Request{}, err
	}
	out := wire.Request{Method: r.method, Path: target, Header: make(map[string]string, len(r.headers))}
	size := len(target)
	for name, t := range r.headers {
		value, err := t.Text(v)
		switch {
		case err != nil && omitted(t.Whole(), v):
			continue
		case err != nil:
			return wire.Request{}, fmt.Errorf("header %s: %w", name, err)
		case !validHeaderValue(value):
			return wire.Request{}, fmt.Errorf("header %s: its value holds a control character, or begins or ends with a space", name)
		}
		if size += len(name) + len(value); size > maxRequestBytes {
			return wire.Request{}, errRequestTooLarge
		}
		out.Header[name] = value
	}
	if r.body != nil {
		if out.Body, err = r.body(v); err != nil {
			return wire.Request{}, fmt.Errorf("body: %w", err)
		}
	}
	if size+len(out.Body) > maxRequestBytes {
		return wire.Request{}, errRequestTooLarge
	}
	return out, nil
}

func omitted(whole *expr.Expr, v expr.Values) bool {
	if whole == nil {
		return false
	}
	value, err := whole.Eval(v)
	return err == nil && value.Omitted()
}

func (r *request) renderTarget(v expr.Values) (string, error) {
	target, err := r.path.render(v)
	if err != nil {
		return "", fmt.Errorf("path: %w", err)
	}
	if r.jobURL != nil {
		job, err := r.jobURL.Text(v)
		if err == nil {
			job, err = r.system.relative(job)
		}
		if err != nil {
			return "", fmt.Errorf("path: %w", err)
		}
		path, query, hasQuery := strings.Cut(job, "?")
		if target = path + target; hasQuery {
			target = AddQuery(target, query)
		}
	}
	for _, p := range r.query {
		value, err := p.value.render(v)
		switch {
		case err == nil && len(target)+len(value) > maxRequestBytes:
			return "", errRequestTooLarge
		case err == nil:
			target = AddQuery(target, p.name+"="+value)
		case !omitted(p.whole, v):
			return "", fmt.Errorf("query %s: %w", p.name, err)
		}
	}
	return target, CheckPath(target)
}

// AddQuery appends escaped parameters to a path that may have some already.
func AddQuery(target, query string) string {
	if strings.Contains(target, "?") {
		return target + "&" + query
	}
	return target + "?" + query
}
