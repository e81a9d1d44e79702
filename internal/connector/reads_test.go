package connector_test

import (
	"strings"
	"testing"

	"example.com/guard/internal/wire"
)

const (
	readsHead = "system: s\ntenants: [t]\nowner: o\n"
	rpcWrites = readsHead + `base_url: http://s.test
defaults: { outcomes: [{ when: "true", is: applied }] }
actions:
  call: { request: { method: POST, path: /rpc, body: { id: 1, params: [order, write, "{{ input }}"] } } }
  cancel: { request: { method: POST, path: "/orders/{{ input.id }}/cancel" } }
reads:
  - `
	toolWrites = readsHead + "mcp: { url: http://s.test/mcp }\nactions: { put: { request: { tool: write_file } } }\nreads:\n  - "
)

func TestANamedReadCannotBeAWrite(t *testing.T) {
	rpc := func(body string) string {
		return rpcWrites + "{ name: r, request: { method: POST, path: /rpc, body: " + body + " } }"
	}
	for text, want := range map[string]string{
		rpc(`{ id: 1, params: [order, read] }`):                 "",
		rpc(`{ id: 1, params: [order, "read_{{ input.x }}"] }`): "",
		rpc(`{ id: 1, params: [order, "wr{{ input.x }}"] }`):    "write of call",
		rpc(`{ id: 2, params: [order, "{{ input.x }}"] }`):      "write of call",
		rpc(`"{{ input }}"`):                                    "write of call",

		rpcWrites + `{ name: r, request: { method: POST, path: "/orders/{{ input.id }}/lines" } }`:         "",
		rpcWrites + `{ name: r, request: { method: POST, path: "/orders/{{ input.id }}/{{ input.x }}" } }`: "write of cancel",
		rpcWrites + `{ name: r, request: { method: POST, path: "/orders/7/cancel" } }`:                     "write of cancel",
		rpcWrites + `{ name: r, request: { method: POST, path: "/{{ raw(input.x) }}" } }`:                  "unrecorded",
		rpcWrites + `{ name: r, method: POST, path: "/orders/{id}/{verb}" }`:                               "write of cancel",
		rpcWrites + `{ name: r, request: { method: DELETE, path: /x } }`:                                   "not possible here",
		rpcWrites + `{ name: r, request: { path: /x, headers: { X-HTTP-Method: DELETE } } }`:               "into a write",
		rpcWrites + `{ request: { path: /x } }`:                                                            "`name` is missing",
		rpcWrites + `{ name: r, path: /y, request: { path: /x } }`:                                         "with a `path`",
		rpcWrites + "{ name: r, path: /x }\n  - { name: r, path: /y }":                                     "another read",
		rpcWrites + `{ tool: read_file }`:                                                                  "`mcp` block",

		toolWrites + `{ tool: read_file }`:                        "",
		toolWrites + `{ name: r, tool: write_file }`:              "put writes with this tool",
		toolWrites + `{ name: r, request: { tool: write_file } }`: "put writes with this tool",
		toolWrites + `{ name: r, path: /write_file }`:             "has a `tool`",
	} {
		if _, err := load(t, text); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %q", text, err, want)
		}
	}
}

func TestAToolIsReadWithTheInputAsItsArguments(t *testing.T) {
	set, err := load(t, toolWrites+"{ tool: read_file }")
	if err != nil {
		t.Fatal(err)
	}
	read := set.Systems()[0].NamedReads[0]
	request, err := read.RenderRead(wire.Vars{Input: []byte(`{"path":"a"}`)})
	if err != nil || read.Name != "read_file" || request.Path != "/read_file" || string(request.Body) != `{"path":"a"}` {
		t.Errorf("%s gave %+v, %v", read.Name, request, err)
	}
}
