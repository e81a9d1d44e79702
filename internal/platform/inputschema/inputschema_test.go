package inputschema_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/guard/internal/platform/inputschema"
	"example.com/guard/internal/platform/yamlfile"
)

func TestValidate(t *testing.T) {
	schema, err := inputschema.Compile([]byte(`{"type":"object","required":["qty"],"additionalProperties":false,
		"$defs":{"count":{"type":"integer","minimum":1}},
		"properties":{"qty":{"$ref":"#/$defs/count"},"mail":{"format":"email"},"a/b c":{"type":"string"},
			"price":{"multipleOf":0.01},"lines":{"items":{"$ref":"#/$defs/count"}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for input, want := range map[string]string{
		`{"qty":2,"price":19.99}`:   "",
		``:                          "input.qty: missing properties: 'qty'",
		`{"qty":"2"}`:               "input.qty: expected integer, but got string",
		`{"qty":1,"lines":[1,0]}`:   "input.lines.1: must be >= 1",
		`{"qty":1,"extra":1}`:       "input.extra: additionalProperties 'extra' not allowed",
		`{"qty":1,"mail":"secret"}`: "input.mail: is not a valid email",
		`{"qty":1,"price":1.001}`:   "input.price: must be a multiple of 0.01",
		`{"qty":1,"a/b c":1}`:       "input.a/b c: expected string, but got number",
		`{"qty":1e999999999}`:       "input.qty: the number has too many digits or too large an exponent",
		`{"qty":1} 2`:               "input: must be one JSON value",
	} {
		got := ""
		if invalid, ok := errors.AsType[*inputschema.Invalid](schema.Validate([]byte(input))); ok {
			got = invalid.Error()
		}
		if got != want {
			t.Errorf("%s gave %q, want %q", input, got, want)
		}
	}
}

func TestARefCannotLeaveTheSchema(t *testing.T) {
	path := filepath.Join(t.TempDir(), "other.json")
	if err := os.WriteFile(path, []byte(`{}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, ref := range []string{"file://" + filepath.ToSlash(path), "other.json"} {
		if _, err := inputschema.Compile([]byte(`{"$ref":"` + ref + `"}`)); err == nil || !strings.Contains(err.Error(), "$defs") {
			t.Errorf("%s gave %v", ref, err)
		}
	}
}

func TestABrokenSchemaIsPlacedOnItsLine(t *testing.T) {
	var file struct {
		Schema *yamlfile.Node `yaml:"schema"`
	}
	if _, err := yamlfile.Parse("f.yaml", []byte("schema:\n  properties:\n    qty:\n      type: intger"), nil, &file); err != nil {
		t.Fatal(err)
	}
	if _, err := inputschema.FromYAML(file.Schema); err == nil || !strings.HasPrefix(err.Error(), "f.yaml:4:") || !strings.Contains(err.Error(), "integer") {
		t.Fatalf("got %v", err)
	}
}
