package entity

import (
	"regexp"
	"slices"
	"strings"

	"example.com/guard/internal/platform/yamlfile"
)

// pagingParameters are those that a search may have beside the names of fields, unless the entity lists its own.
var pagingParameters = []string{"q", "query", "search", "filter", "sort", "order", "limit", "offset", "page", "per_page", "page_size", "cursor", "after"}

var objectTemplate = regexp.MustCompile(`\{\{\s*(object|\w+\(object\))\s*\}\}`)

// reads returns what the proxy passes through: the read of one record, and searches.
func (e *entity) reads() (reads []*yamlfile.Node) {
	if own := e.filled(nil, "search", "reads"); own != nil {
		if !own.IsNull() && own.Kind != yamlfile.List {
			e.fail(own, "expected a list; write it as [{ path: /orders }]")
		}
		return own.Items
	}
	read := e.filled(nil, "read", "request")
	reads = e.proxied(read, keysOf(read.Get("query")))

	lenient := filler{values: e.values} // an entity with no `path` has no search
	search := lenient.fill(e.raw.Get("search").Get("request"), bindings{"field": "field", "value": "value"})
	if lenient.err != nil || mentions(read, "subject", "claims") { // the proxy would search as the guard, and not as the caller
		return reads
	}
	query := e.file.Search.Query
	if e.raw.Get("search").Get("query") == nil {
		query = keysOf(e.schemas)
		// A search with a path of its own takes a query language, in which a caller could ask for other records.
		if path := search.Get("path"); path != nil && path.Text == e.expression(nil, "path") {
			query = append(query, without(pagingParameters, query)...)
		}
	}
	return slices.Concat(reads, e.proxied(search, query))
}

// closed reports `search: { reads: [] }`, which keeps callers from the entity's records.
func (e *entity) closed() bool {
	own := e.filled(nil, "search", "reads")
	return own != nil && len(own.Items) == 0
}

// get returns the object's `get`.
func (e *entity) get() *yamlfile.Node {
	own := given(e.filled(nil, "get"))
	if own == nil && e.closed() {
		return e.at.NewScalar(yamlfile.Bool, "false")
	}
	return own
}

// proxied returns the entry for a request, if it is a GET that is the same for every caller.
func (e *entity) proxied(request *yamlfile.Node, query []string) []*yamlfile.Node {
	method, path := request.Get("method"), request.Get("path")
	if path == nil || !method.IsNull() && !strings.EqualFold(method.Text, "GET") || mentions(request, "task") || mentions(request, callerNames...) {
		return nil
	}
	pattern := objectTemplate.ReplaceAllString(path.Text, "{id}")
	if strings.Contains(pattern, "{{") || strings.Contains(pattern, "?") || strings.Count(pattern, "{id}") > 1 {
		return nil
	}
	entry := e.newMap().With("path", path.NewScalar(yamlfile.String, pattern))
	if len(query) > 0 {
		entry = entry.With("query", e.names(query))
	}
	return []*yamlfile.Node{entry}
}
