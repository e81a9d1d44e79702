package privacy

import (
	"net/http"
	"strings"
	"testing"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// An id outlives an erasure. An earlier release derived these by a plain hash, against which anybody could test guesses.
func TestADerivedIDIsKeyedAndAReleasedOneStillReplays(t *testing.T) {
	t.Parallel()
	const input = `{"qty":2}`
	reserve := guardtest.Reserve("T", 2)
	reserve.Step = "reserve"
	tool := func(name, arguments string, headers ...string) func(*guardtest.Caller) guardtest.Response {
		return func(c *guardtest.Caller) guardtest.Response {
			body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + name + `","arguments":` + arguments + `}}`
			return c.Do(http.MethodPost, "/mcp", body, append(headers, "Accept", "application/json, text/event-stream")...)
		}
	}
	for name, c := range map[string]struct {
		prefix string
		parts  []string
		// path and body make the same request over REST.
		path string
		body any
		call func(*guardtest.Caller) guardtest.Response
	}{
		"a proxied write": {"proxy-", []string{"tenant-demo", "T", "reserve", "inventory.reserve", "", input, ""}, "/v1/actions", reserve, func(c *guardtest.Caller) guardtest.Response {
			return c.Do(http.MethodPost, "/v1/proxy/inventory/teaching/reservations", `{"task":"T","qty":2}`, "Guard-Task", "T")
		}},
		"a write in a host's task": {
			"mcp-", []string{"action", "T", "reserve", "inventory.reserve", input, "", "agent-1", "tenant-demo"}, "/v1/actions", reserve,
			tool("inventory_reserve", `{"input":`+input+`}`, "Guard-Task", "T"),
		},
		"an action's undo": {
			"mcp-", []string{"undo_action", "agent-1", "first", "Why", "", "", "tenant-demo"}, "/v1/intents", model.IntentRequest{Action: "first", Reason: "Why"},
			tool("undo_action", `{"action":"first","reason":"Why"}`),
		},
		"a task's undo": {
			"mcp-", []string{"undo_task", "agent-1", "U", "Why", "", "tenant-demo"}, "/v1/tasks/U/compensation", model.CompensationRequest{Reason: "Why"},
			tool("undo_task", `{"task":"U","reason":"Why"}`),
		},
	} {
		for _, released := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				w := &world{t: t, World: guardtest.Start(t, guardtest.Options{})}
				w.connect()
				plain := c.prefix + jsonvalue.Digest(c.parts)
				keys := func() int { return w.count(`SELECT (SELECT count(*) FROM writes) + count(*) FROM requests`) }
				w.Agent.Act("first", guardtest.Reserve("U", 1))
				before := keys()
				if released {
					w.Agent.Post(c.path, plain, c.body)
				} else {
					c.call(w.Agent)
				}
				once := keys()

				again := c.call(w.Agent)

				if again.Status >= http.StatusBadRequest || strings.Contains(string(again.Body), `"isError":true`) || once == before || keys() != once {
					t.Errorf("there were %d, %d and %d keys, and the repeat gave %d %s", before, once, keys(), again.Status, again.Body)
				}
				if strings.Contains(w.dump(), plain) != released {
					t.Errorf("whether the plain hash is stored is not %t", released)
				}
			})
		}
	}
}
