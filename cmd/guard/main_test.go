package main

import (
	"os/exec"
	"strings"
	"testing"
)

// Tests and the code generator use these, so go.mod cannot keep them out of the binary.
func TestTheBinaryLinksNoDuplicateLibraries(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", ".")
	list.Stderr = t.Output()
	linked, err := list.Output()
	if err != nil || !strings.Contains(string(linked), "github.com/goccy/go-yaml\n") {
		t.Fatalf("go list gave no usable list: %v", err)
	}
	for module, instead := range map[string]string{
		"github.com/getkin/kin-openapi":            "internal/server/openapi",
		"go.yaml.in/yaml/v4":                       "internal/platform/yamlfile",
		"github.com/santhosh-tekuri/jsonschema/v6": "github.com/santhosh-tekuri/jsonschema/v5",
	} {
		if strings.Contains(string(linked), module) {
			t.Errorf("the binary links %s; use %s", module, instead)
		}
	}
}
