package schemas_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"example.com/guard/schemas"
)

func validate(t *testing.T, kind, text string) error {
	t.Helper()
	source, err := schemas.Files.ReadFile(kind + ".schema.json")
	if err != nil {
		t.Fatal(err)
	}
	schema, err := jsonschema.CompileString(kind+".json", string(source))
	if err != nil {
		t.Fatal(err)
	}
	var value any
	raw, err := yaml.YAMLToJSON([]byte(text))
	if err == nil {
		err = json.Unmarshal(raw, &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return schema.Validate(value)
}

func TestTheProjectsOwnFilesAreValid(t *testing.T) {
	for pattern, kind := range map[string]string{
		"connector/templates/connectors/*.yaml": "connector", "demo/inventory/inventory.yaml": "connector", "demo/shop/payment.yaml": "connector", "demo/shop/stock.yaml": "connector",
		"connector/templates/guard.yaml": "guard", "demo/inventory/guard.yaml": "guard", "platform/config/testdata/every-key.yaml": "guard",
		"demo/inventory/reserve-pair.yaml": "saga", "demo/shop/order.yaml": "saga",
	} {
		paths, _ := filepath.Glob("../internal/" + pattern)
		if len(paths) == 0 {
			t.Errorf("no file matches %s", pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err == nil {
				err = validate(t, kind, string(text))
			}
			if err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestMistakesAreMarked(t *testing.T) {
	const (
		guard     = "auth: { issuer: i, audience: a }\n"
		connector = "system: s\ntenants: [t]\nowner: o\nactions:\n  a:\n    request: { path: / }\n"
	)
	for _, c := range []struct{ kind, text, where string }{
		{"guard", guard + "leese: 4s", "leese"},
		{"guard", guard + "lease: soon", "/lease"},
		{"guard", guard + "log: { level: loud }", "/log/level"},
		{"connector", connector + "    compensations: { c: { guarantee: strong, request: { path: / } } }", "/guarantee"},
		{"connector", connector + "    route: { pth: / }", "pth"},
		{"connector", connector + "weak_etags: maybe", "/weak_etags"},
		{"saga", "saga: s\nsteps: [{ type: a.b, otherwise: { type: a.c, retry: { tries: 2 } } }]", "tries"},
	} {
		if err := validate(t, c.kind, c.text); err == nil || !strings.Contains(err.Error(), c.where) {
			t.Errorf("%q gave %v", c.text, err)
		}
	}
}
