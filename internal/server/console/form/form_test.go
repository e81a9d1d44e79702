package form

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

const refund = `{
  "type": "object", "required": ["amount", "why", "address"],
  "$defs": {"money": {"type": "number", "title": "Sum", "minimum": 0.01}},
  "properties": {
    "why": {"enum": ["damaged", 7]},
    "amount": {"$ref": "#/$defs/money"},
    "notify_customer": {"type": "boolean", "default": false},
    "address": {"type": "object", "required": ["city"], "properties": {"city": {"type": "string"}, "floor": {"type": ["integer", "null"]}}},
    "gift": {"type": "object", "required": ["on"], "properties": {"on": {"type": "string", "format": "date"}}},
    "lines": {"type": "array", "items": {"type": "integer"}, "default": [1, 2]},
    "extra": {"type": "array", "items": {"type": "object"}}
  }}`

func describe(schema string) string {
	var lines []string
	for _, f := range Fields([]byte(schema)) {
		lines = append(lines, fmt.Sprintf("%s %q %s %v %q", f.Name(), f.Label, f.Kind, f.Required, f.Default))
	}
	return strings.Join(lines, "\n")
}

func TestFieldsFollowTheSchema(t *testing.T) {
	for schema, want := range map[string]string{
		refund: `input.why "Why" choice true ""
input.amount "Sum" number true ""
input.notify_customer "Notify customer" boolean false "false"
input.address.city "Address › City" text true ""
input.address.floor "Address › Floor" integer false ""
input.gift.on "Gift › On" date false ""
input.lines "Lines" lines false "1\n2"
input.extra "Extra" json false ""`,
		``: ``,
		`{"type": "object", "additionalProperties": false}`:                                   ``,
		`{"properties": {"a": true}, "oneOf": [{"required": ["a"]}]}`:                         `input "" json false ""`,
		`{"$ref": "#/$defs/a", "$defs": {"a": {"properties": {"b": {"$ref": "#/$defs/a"}}}}}`: `input.b.b.b.b "B › B › B › B" json false ""`,
	} {
		if got := describe(schema); got != want {
			t.Errorf("%s gave\n%s", schema, got)
		}
	}
}

func TestInputKeepsTypesAndDigits(t *testing.T) {
	const given = `input.why=7&input.address.city=%22Xi'an%22&`
	for typed, want := range map[string]string{
		given + "input.amount=12345678901234567890.10":                `{"address":{"city":"\"Xi'an\""},"amount":12345678901234567890.10,"why":7}`,
		given + "input.amount=+００７．５+&input.lines=1%0A%0A+-02%0D%0A0": `{"address":{"city":"\"Xi'an\""},"amount":7.5,"lines":[1,-2,0],"why":7}`,
		given + "input.amount=.5&input.notify_customer=false":         `{"address":{"city":"\"Xi'an\""},"amount":0.5,"notify_customer":false,"why":7}`,
		given + "input.amount=1,000&input.lines=1.5&input.extra=[":    `map[input.amount:number input.extra:json input.lines:integer]`,
		"input.amount=-&input.address.city=+":                         `map[input.address.city:missing input.amount:number input.why:missing]`,
	} {
		values, err := url.ParseQuery(typed)
		if err != nil {
			t.Fatal(err)
		}
		input, fieldErrors := Input(Fields([]byte(refund)), values)
		got := string(input)
		if fieldErrors != nil {
			got = fmt.Sprint(fieldErrors)
		}
		if got != want {
			t.Errorf("%s gave %s", typed, got)
		}
	}
}
