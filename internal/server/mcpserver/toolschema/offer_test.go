package toolschema_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/server/mcpserver/toolschema"
)

func offered(t *testing.T, member string) string {
	t.Helper()
	var root struct{ Properties struct{ X json.RawMessage } }
	raw := toolschema.Parse(json.RawMessage(`{"type":"object","additionalProperties":false,"properties":{"x":` + member + `}}`)).Offer()
	if err := json.Unmarshal(raw, &root); err != nil {
		t.Fatal(err)
	}
	return string(root.Properties.X)
}

func TestAnOptionalMemberIsOfferedInTheStrictSubset(t *testing.T) {
	for member, want := range map[string]string{
		`{"type":"integer","minimum":1}`:      `{"type":["integer","null"],"minimum":1}`,
		`{"type":["string","integer"]}`:       `{"type":["string","integer","null"]}`,
		`{"enum":["a","b"]}`:                  `{"type":["string","null"],"enum":["a","b",null]}`,
		`{"oneOf":[{"const":1},{"const":2}]}`: `{"type":["number","null"],"enum":[1,2,null]}`,
		`{"enum":["a",1]}`:                    `{"anyOf":[{"type":"string","enum":["a"]},{"type":"number","enum":[1]},{"type":"null"}]}`,
		`{"type":"string","format":"uri"}`:    `{"type":["string","null"],"description":"{\"format\":\"uri\"}"}`,
		`{}`:                                  `{"$ref":"#/$defs/any"}`,
		`{"description":"Any."}`:              `{"description":"Any.","anyOf":[{"$ref":"#/$defs/any"}]}`,
		`{"allOf":[{"type":"number"},{"type":"integer","maximum":3}]}`:                                       `{"type":["integer","null"],"maximum":3}`,
		`{"$id":"x","$ref":"#/$defs/a~1b","$defs":{"a/b":{"type":"array","items":{"$ref":"#/$defs/a~1b"}}}}`: `{"type":["array","null"],"items":{"$ref":"#/$defs/any"}}`,
		`{"properties":{"a":{"type":"boolean"},"never":false},"required":["a"]}`:                             `{"anyOf":[{"type":"object","required":["a"],"properties":{"a":{"type":"boolean"}}},{"type":"null"}]}`,
		`{"type":"object","additionalProperties":false,"properties":{"a":{"type":"string"},"b":{"type":"string"}},"oneOf":[{"required":["a"]},{"required":["b"]}]}`: `{"type":["object","null"],
			"description":"Give a; or b.","additionalProperties":false,"properties":{"a":{"type":["string","null"]},"b":{"type":["string","null"]}}}`,
	} {
		if got := offered(t, member); !jsonvalue.Equal(json.RawMessage(got), json.RawMessage(want)) {
			t.Errorf("%s\n got %s\nwant %s", member, got, want)
		}
	}
}

func TestReferencesThatDoubleAtEachLevelAreNotAllWrittenOut(t *testing.T) {
	var levels []string
	for i := range 60 {
		levels = append(levels, fmt.Sprintf(`"n%d":{"properties":{"a":{"$ref":"#/$defs/n%d"},"b":{"$ref":"#/$defs/n%[2]d"}}}`, i, i+1))
	}
	if got := offered(t, `{"$id":"x","$ref":"#/$defs/n0","$defs":{`+strings.Join(levels, ",")+`,"n60":{}}}`); len(got) > 64<<10 {
		t.Errorf("the schema has %d bytes", len(got))
	}
}
