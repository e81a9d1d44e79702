//go:build external

package realsystems

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/realservers"
)

// awkward would end a string in any query language that took it unescaped.
const awkward = `O'Brien "&" Söhne\`

// toolAnswer has what these tests need of any tool's result.
type toolAnswer struct {
	State, Version string
	Found          *bool
	Fields         map[string]any
	Parts          map[string][]map[string]any
	Result         struct {
		Records []map[string]any
		More    bool
	}
	Error struct{ Code, Detail string }
}

func (g guard) tool(name, arguments string, args ...any) toolAnswer {
	g.t.Helper()
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, name, fmt.Sprintf(arguments, args...))
	reply := guardtest.Read[struct {
		Result struct{ StructuredContent json.RawMessage }
	}](g.Agent.Do(http.MethodPost, "/mcp", body, "Accept", "application/json, text/event-stream"), http.StatusOK)
	var answer toolAnswer
	if err := json.Unmarshal(reply.Result.StructuredContent, &answer); err != nil {
		g.t.Fatalf("%s: %v", name, err)
	}
	return answer
}

func aPartyIsFoundReadAndChanged(t *testing.T, erp *realservers.ERP) {
	g := serveTryton(t, erp, "note: $(text), taxes", "no_such_field: $(text), taxes")
	id := erp.Create(t, parties, fmt.Sprintf(`{"name":%q,"addresses":[["create",[{"city":"Bonn"}]]]}`, awkward))
	found := g.tool("tryton_search_party", `{"name":%q,"active":true,"code":null}`, awkward)
	equal(t, "what was found", fmt.Sprint(found.Error, len(found.Result.Records), found.Result.More), "{ } 1 false")
	equal(t, "its id", found.Result.Records[0]["id"], any(float64(id)))
	equal(t, "its addresses", len(g.tool("tryton_search_address", `{"party":%d,"city":"Bonn"}`, id).Result.Records), 1)
	equal(t, "other addresses", len(g.tool("tryton_search_address", `{"party":%d,"city":"Köln"}`, id).Result.Records), 0)
	equal(t, "a failure inside a 200", g.tool("tryton_search_sale_line", `{"no_such_field":"x"}`).Error.Code, "read_failed")

	got := g.tool("tryton_get_party", `{"id":%d}`, id)
	equal(t, "the party", []any{got.Fields["name"], got.Parts["addresses"][0]["city"]}, []any{awkward, "Bonn"})
	equal(t, "an update", g.tool("tryton_update_party", `{"task":"T-1","expected_version":%q,"input":{"id":%d,"fields":{"name":"Read"}}}`, got.Version, id).State, "succeeded")
	equal(t, "a missing party", g.tool("tryton_get_party", `{"id":"999999"}`).Found, new(false))
}

func documentsAreFoundReadAndChanged(t *testing.T, g couch) {
	for i := range 3 {
		g.save(fmt.Sprint("read-", i), fmt.Sprintf(`{"customer":%q,"quantity":%d}`, awkward, i+1))
	}
	found := g.tool("couchdb_search_order", `{"customer":%q,"limit":2}`, awkward).Result
	equal(t, "a page", fmt.Sprint(len(found.Records), found.More), "2 true")
	found = g.tool("couchdb_search_order", `{"customer":%q,"quantity":3}`, awkward).Result
	equal(t, "by two fields", []any{len(found.Records), found.More, found.Records[0]["_id"]}, []any{1, false, "read-2"})

	got := g.tool("couchdb_get_order", `{"id":"read-2"}`)
	equal(t, "the document", got.Fields["customer"], any(awkward))
	for i, want := range []string{"succeeded", "conflict"} {
		equal(t, "an update", g.tool("couchdb_update_order", `{"task":"T-%d","expected_version":%q,"input":{"id":"read-2","fields":{"quantity":9}}}`, i, got.Version).State, want)
	}
	equal(t, "a missing document", g.tool("couchdb_get_order", `{"id":"read-9"}`).Found, new(false))
	equal(t, "CouchDB's own resource is refused", strings.Contains(g.tool("couchdb_get_order", `{"id":"_all_docs"}`).Error.Detail, "pattern"), true)
}
