package mcpserver_test

import (
	"strings"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
)

func TestAToolWithALookaheadIsListedAndCalled(t *testing.T) {
	w := start(t, guardtest.Options{Edits: []string{"text: { type: string }", `text: { type: string, pattern: "^(?!DRAFT)" }`}})
	if _, tools := list(w.Agent); !strings.Contains(string(tools["inventory_notify"].InputSchema), `"description":"{\"pattern\":\"^(?!DRAFT)\"}"`) {
		t.Fatalf("the tool's schema is %s", tools["inventory_notify"].InputSchema)
	}
	draft := call(t, w.Agent, "inventory_notify", `{"task":"T-1","input":{"text":"DRAFT: shipped"}}`)
	draft.must(t, draft.IsError && draft.Error.Field == "input.text" && effects(t, w) == "")
	final := call(t, w.Agent, "inventory_notify", `{"task":"T-1","input":{"text":"Shipped"}}`)
	final.must(t, final.State == "succeeded" && effects(t, w) != "")
}
