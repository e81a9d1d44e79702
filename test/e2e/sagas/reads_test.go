package sagas

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
)

func TestAReadIsAToolOverNATS(t *testing.T) {
	t.Parallel()
	r := prepare(t, setup{})
	files, err := filepath.Glob(filepath.Join(r.Dir, "connector-*.yaml"))
	must(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		if strings.Contains(string(text), "system: stock\n") {
			const read = "\nreads: [{ name: held, request: { path: '/holds/{{ input.hold }}' }, result: response.body.qty }]\n"
			must(t, os.WriteFile(file, append(text, read...), 0o600))
		}
	}
	r.serveAll()
	r.startGuard()
	tool := func(name, arguments string) json.RawMessage {
		body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, name, arguments)
		return guardtest.Read[struct {
			Result struct{ StructuredContent json.RawMessage }
		}](r.Agent.Do(http.MethodPost, "/mcp", body, "Accept", "application/json, text/event-stream"), http.StatusOK).Result.StructuredContent
	}
	var hold struct{ Object string }
	must(t, json.Unmarshal(tool("stock_reserve", `{"task":"T-1","input":{"sku":"widget","qty":3}}`), &hold))
	for _, c := range []struct{ tool, arguments, want string }{
		{"stock_held", `{"hold":"` + hold.Object + `"}`, `"result":3`},
		{"stock_get_hold", `{"id":"` + hold.Object + `"}`, `"qty":3`},
		{"stock_held", `{"hold":"none"}`, `"no_such_record"`},
	} {
		if got := tool(c.tool, c.arguments); !strings.Contains(string(got), c.want) {
			t.Errorf("%s %s gave %s", c.tool, c.arguments, got)
		}
	}
}
