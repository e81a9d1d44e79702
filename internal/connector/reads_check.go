package connector

import (
	"regexp"
	"slices"
	"strings"

	"example.com/guard/internal/platform/yamlfile"
)

// These checks keep a read from being one of the connector's writes, which would then go unrecorded.

var readMethods = []string{"GET", "HEAD", "POST", "QUERY", "SEARCH", "REPORT", "PROPFIND"}

// declaredWrite is an action or a compensation.
type declaredWrite struct {
	name    string
	request *request
	at      *yamlfile.Node
}

func (c *compiler) writes() (all []declaredWrite) {
	for _, a := range c.system.Actions {
		at := c.root.At("actions", a.Name)
		all = append(all, declaredWrite{a.Name, a.request, at})
		for _, undo := range a.Compensations {
			all = append(all, declaredWrite{a.Name + "/" + undo.Name, undo.request, at.At("compensations", undo.Name)})
		}
	}
	return all
}

func (c *compiler) checkReadHeader(at *yamlfile.Node, name string) {
	c.check(!strings.Contains(strings.ToLower(name), "method"), at, "%s could turn the read into a write; remove it", name)
}

// checkWritesNothing checks a read's own `request`.
func (c *compiler) checkWritesNothing(at *yamlfile.Node, read *request) {
	own := at.Get("request")
	oneOf(c, own, "method", read.method, readMethods...)
	for _, n := range own.Get("headers").Members() {
		c.checkReadHeader(n, n.Key)
	}
	paths := read.paths()
	for _, w := range c.writes() {
		switch {
		case w.request.method != read.method || !paths.MatchString(w.request.samplePath()) && !namesRecord(w.request, read):
		case c.system.MCP != nil:
			c.fail(own.At("tool"), "%s writes with this tool, so the read would let that write through unrecorded; remove one", w.name)
		case !differs(own, w.at.Get("request")):
			c.fail(at, "this would let the write of %s through unrecorded; give it another path, or a fixed value in its body that the write does not have", w.name)
		}
	}
}

// checkObjectTools checks the reads of an MCP server's object and its parts. One tool may both read and write, by a fixed
// argument, but then it serves only the guard itself.
func (c *compiler) checkObjectTools(object *yamlfile.Node, closed bool) {
	for _, owner := range append([]*yamlfile.Node{object}, object.Get("parts").Members()...) {
		read := owner.Get("read")
		for _, w := range c.writes() {
			if write := w.at.Get("request"); read.Get("tool") != nil && write.Get("tool") != nil && read.Get("tool").Text == write.Get("tool").Text {
				c.check(closed && valueDiffers("arguments", read.Get("arguments"), write.Get("arguments")), read.At("tool"),
					"%s writes with this tool, so the read could write unrecorded; use another tool, or give the two different fixed arguments and the object `get: false`", w.name)
			}
		}
	}
}

// namesRecord reports that the read is the write to one fixed record. A path that ends where the write has its id, as
// /orders/search does beside /orders/ID, is taken for a resource of its own.
func namesRecord(write, read *request) bool {
	return len(write.path) > 0 && write.path[len(write.path)-1].expr == nil && write.paths().MatchString(read.samplePath())
}

// samplePath returns the escaped path with a letter for each value.
func (r *request) samplePath() string {
	var path strings.Builder
	for _, part := range r.path {
		if path.WriteString(part.literal); part.expr != nil {
			path.WriteString("x")
		}
	}
	escaped, _, _ := strings.Cut(path.String(), "?")
	return escaped
}

// paths matches every escaped path that the request can have.
func (r *request) paths() *regexp.Regexp {
	var expression strings.Builder
	for _, part := range r.path {
		literal, _, inQuery := strings.Cut(part.literal, "?")
		if expression.WriteString(regexp.QuoteMeta(literal)); inQuery {
			break
		}
		if part.expr != nil && part.expr.Calls("raw") {
			expression.WriteString(".+")
		} else if part.expr != nil {
			expression.WriteString("[^/]+")
		}
	}
	return regexp.MustCompile("^" + expression.String() + "$")
}

// incidental are the parts of a request that do not say what it does.
var incidental = []string{"body.id", "body.jsonrpc", "headers.accept", "headers.content-type", "headers.prefer"}

// differs reports that two requests to one path have other fixed text in the same place, such as a procedure's name.
func differs(a, b *yamlfile.Node) bool {
	_, queryA, hasA := strings.Cut(a.At("path").Text, "?")
	_, queryB, hasB := strings.Cut(b.At("path").Text, "?")
	return hasA && hasB && textDiffers(queryA, queryB) ||
		slices.ContainsFunc([]string{"query", "headers", "body", "form", "text"}, func(key string) bool { return valueDiffers(key, a.Get(key), b.Get(key)) })
}

func valueDiffers(path string, a, b *yamlfile.Node) bool {
	switch {
	case a.IsNull() || b.IsNull() || slices.Contains(incidental, strings.ToLower(path)):
		return false
	case a.Kind < yamlfile.List && b.Kind < yamlfile.List:
		return textDiffers(a.Text, b.Text)
	}
	for i, item := range a.Items {
		other := b.Get(item.Key)
		if a.Kind == yamlfile.List && b.Kind == yamlfile.List && i < len(b.Items) {
			other = b.Items[i]
		}
		if valueDiffers(path+"."+item.Key, item, other) {
			return true
		}
	}
	return false
}

// textDiffers reports that two templates cannot give the same text, by what stands before their first values.
func textDiffers(a, b string) bool {
	a, _, openA := strings.Cut(a, "{{")
	b, _, openB := strings.Cut(b, "{{")
	return a != b && (!openA || !strings.HasPrefix(b, a)) && (!openB || !strings.HasPrefix(a, b))
}
