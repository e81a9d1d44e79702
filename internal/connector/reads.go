package connector

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// ReadFile is a request that writes nothing. The proxy passes one with a Path through, and one with a Name is a tool.
type ReadFile struct {
	Method  string   `yaml:"method"`
	Path    string   `yaml:"path"`
	When    string   `yaml:"when"`
	Query   []string `yaml:"query"`
	Headers []string `yaml:"headers"`

	Name        string         `yaml:"name"`
	Description string         `yaml:"description"`
	InputSchema *yamlfile.Node `yaml:"input_schema"`
	Request     *RequestFile   `yaml:"request"`
	Tool        string         `yaml:"tool"`
	Outcomes    []OutcomeFile  `yaml:"outcomes"`
	Result      string         `yaml:"result"`
}

// Read is a request that the proxy passes through.
type Read struct {
	requestMatcher
	query, headers []string
}

// defaultReadHeaders are forwarded with every read that has them.
var defaultReadHeaders = []string{"Accept", "Accept-Language", "Content-Type", "If-None-Match", "If-Modified-Since"}

func (c *compiler) reads(list *yamlfile.Node, given []ReadFile) {
	for i, f := range given {
		at := list.At(strconv.Itoa(i))
		if f.Request != nil || f.Tool != "" {
			c.requestRead(at, &f)
			continue
		}
		c.check(c.system.MCP == nil, at, "a read of an MCP server has a `tool`, or a `request` with one; give it that")
		c.without(at, "this goes with `request`; a read with a `path` takes its arguments from that", "input_schema")
		if r := c.proxiedRead(at, &f); f.Name != "" {
			c.nameProxied(at, &f, r)
		} else {
			c.without(at, "this is for a tool; give the read a `name`", "outcomes", "result")
		}
	}
}

func (c *compiler) proxiedRead(at *yamlfile.Node, f *ReadFile) *Read {
	r := &Read{query: f.Query, headers: slices.Clone(defaultReadHeaders)}
	r.requestMatcher, _ = c.requestMatcher(at, cmp.Or(f.Method, http.MethodGet), f.Path, f.When)
	oneOf(c, at, "method", r.Method, readMethods...)
	for _, name := range f.Headers {
		r.headers = append(r.headers, c.headerKey(at.At("headers"), name, false))
		c.checkReadHeader(at.At("headers"), name)
	}
	for _, name := range f.Query {
		_, secret := c.system.Auth.Query[name]
		c.check(!secret, at.At("query"), "%s is one of the guard's credentials; remove it", name)
	}
	for _, w := range c.writes() {
		if r.overlaps(w.request) && !r.rulesOut(w.at) {
			c.fail(at, "this would let the write of %s through unrecorded; narrow its path, or test its body in `when`", w.name)
		}
	}
	c.system.Reads = append(c.system.Reads, r)
	return r
}

// overlaps reports whether the read's method and path are also those of the write.
func (r *Read) overlaps(write *request) bool {
	if write.method != r.Method {
		return false
	}
	plain, _ := PlainPath(write.samplePath())
	return r.Addressed(&Incoming{Method: write.method, Path: plain})
}

// rulesOut reports that `when` is false for every request of the operation, because it looks only at fixed parts of a
// JSON body, such as the name of a remote procedure.
func (r *Read) rulesOut(operation *yamlfile.Node) bool {
	body := operation.Get("request").Get("body")
	if body == nil || r.when == nil {
		return false
	}
	for _, ref := range r.when.Refs {
		path, inBody := strings.CutPrefix(strings.TrimSuffix(ref, ".?"), "body.")
		if !inBody || strings.Contains(string(body.At(strings.Split(path, ".")...).JSON()), "{{") {
			return false
		}
	}
	holds, err := r.when.Bool(r.values(&Incoming{Body: body.JSON()}))
	return err == nil && !holds
}

// Request builds what goes to the system for a request that the read takes. It holds only what the read lists:
// an unknown parameter or header might make a system write.
func (r *Read) Request(in *Incoming) (wire.Request, error) {
	path, _ := r.pattern.match(in.Path)
	out := wire.Request{Method: r.Method, Path: r.pattern.render(path), Header: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(in.Query)) {
		if !slices.Contains(r.query, name) {
			return wire.Request{}, fmt.Errorf("it does not list %q under `query`", name)
		}
		for _, value := range in.Query[name] {
			out.Path = AddQuery(out.Path, strings.ReplaceAll(escapeValue(name), "%24", "$")+"="+escapeValue(value))
		}
	}
	for _, name := range r.headers {
		if values := in.Header.Values(name); len(values) > 0 {
			out.Header[name] = strings.Join(values, ", ")
		}
	}
	if !IsSafe(r.Method) {
		out.Body = in.Body
		// With a key given twice, the system might read the value that `when` did not.
		if body, isJSON := JSONBody(in.Body); isJSON && refs(r.when).Uses("body") {
			out.Body = jsonvalue.Canonical(body)
		}
	}
	return out, nil
}
