package jsonvalue_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"example.com/guard/internal/platform/jsonvalue"
)

// Stored digests and seals were made with encoding/json, so nothing may be read or written differently.
func FuzzAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{
		``, ` `, `null`, `true`, `-0`, `1e999`, `01`, `12345678901234567890.10`, `1 2`, `{}`, `[]`, `{} x`, `{"a":1,}`, `[1,`, `{"a"`, `{1:2}`, `]`,
		`{"a":1,"a":{"b":[null, "x y" ,{ }]}}`, "{\n \"a\" : [ 1 , 2 ]\r\n} ", `"a\u0000\ud800\ud83d\ude00\/<&>"`, "\"cut \xf0\x9f \u2028\x7f\"", "{\"\xff\":1,\"\xfe\":2}",
		"\"a\nb\"", `"a" `, `"a`, strings.Repeat("[", 10_000) + strings.Repeat("]", 10_000), strings.Repeat("[", 10_001) + strings.Repeat("]", 10_001),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		same := func(what string, got, want any) {
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s(%.200q) = %#v, want %#v", what, raw, got, want)
			}
		}
		given, valid := bytes.Clone(raw), json.Valid(raw)
		var value any
		var members map[string]json.RawMessage
		var items []json.RawMessage
		var text string
		compact := bytes.NewBuffer(raw)
		if valid {
			decoder := json.NewDecoder(bytes.NewReader(raw))
			decoder.UseNumber()
			compact = &bytes.Buffer{}
			_, _ = decoder.Decode(&value), json.Compact(compact, raw)
			_ = json.Unmarshal(raw, map[byte]any{'{': &members, '[': &items, '"': &text}[raw[0]])
		}

		decoded, err := jsonvalue.Decode(raw)
		gotText, isText := jsonvalue.Text(raw)

		same("Decode", []any{decoded, err == nil}, []any{value, valid})
		same("Valid", jsonvalue.Valid(raw), valid)
		same("Members", jsonvalue.Members(raw), members)
		same("Items", jsonvalue.Items(raw), items)
		same("Text", []any{gotText, isText}, []any{text, valid && raw[0] == '"'})
		same("Compact", string(jsonvalue.Compact(raw)), compact.String())
		same("AppendString", string(jsonvalue.AppendString(nil, string(raw))), string(jsonvalue.Must(string(raw))))
		same("the input after all that", string(raw), string(given))
	})
}
