package openapi_test

import (
	"encoding/json"
	"strings"
	"testing"

	"example.com/guard"
	"example.com/guard/internal/server/openapi"
)

func TestNoReferenceIsLeft(t *testing.T) {
	description, err := openapi.Parse(guard.OpenAPI)
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(description)
	if err != nil || strings.Contains(string(text), "$ref") {
		t.Errorf("a $ref is left, or the description has a cycle: %v", err)
	}
}

func TestWhatWouldGoUnenforcedIsRefused(t *testing.T) {
	for _, c := range []struct{ old, edited, want string }{
		{"minimum: 0", "maximum: 9", `"maximum"`},
		{"additionalProperties: { type: string }", "additionalProperties: { oneOf: [] }", `"oneOf"`},
		{"name: cursor,", "name: cursor, explode: false,", `"explode"`},
		{"schemas/Reach'", "schemas/Rich'", "schemas/Rich"},
		{"parameters/Limit'", "schemas/Mode'", "components.parameters"},
	} {
		_, err := openapi.Parse([]byte(strings.Replace(string(guard.OpenAPI), c.old, c.edited, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v", c.edited, err)
		}
	}
}
