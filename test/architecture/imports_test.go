package architecture

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// layers are the folders under internal, lowest first. One may import only those before it.
var layers = []string{
	"wire", "refusal", "platform", "record", "seal", "access", "conditional/connector",
	"task", "history", "delivery", "limit", "evidence", "intent", "hold", "handoff", "saga", "erasure", "lifecycle",
	"store", "engine", "service", "webhook", "server", "demo", "cli", "testkit",
}

// layerOf puts conditional and connector together, because the probe under connector sends through conditional.
func layerOf(path string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return slices.Contains(strings.Split(layer, "/"), folder(path)) })
}

func TestImportsPointOneWay(t *testing.T) {
	for _, p := range load(t, packages.NeedName|packages.NeedImports, nil, internal+"...") {
		if layerOf(p.PkgPath) < 0 {
			t.Errorf("%s is in no layer; add it here and to docs/architecture.md", p.PkgPath)
		}
		for imported := range p.Imports {
			if layerOf(imported) > layerOf(p.PkgPath) {
				t.Errorf("%s imports %s, which is above it", p.PkgPath, imported)
			}
		}
	}
}

func TestTheRulesKnowNoTransportDatabaseOrClock(t *testing.T) {
	var rules []string
	for _, name := range layers[slices.Index(layers, "task"):slices.Index(layers, "store")] {
		rules = append(rules, internal+name)
	}
	banned := []string{"net", "os", "database/sql", "math/rand", "crypto/rand", "github.com/jackc", "github.com/nats-io", internal + "conditional"}
	for _, p := range load(t, packages.LoadSyntax, nil, rules...) {
		for imported := range p.Imports {
			if slices.ContainsFunc(banned, func(b string) bool { return imported == b || strings.HasPrefix(imported, b+"/") }) {
				t.Errorf("%s imports %s", p.PkgPath, imported)
			}
		}
		for name, used := range p.TypesInfo.Uses {
			switch used.String() {
			case "func time.Now() time.Time", "func time.Since(t time.Time) time.Duration", "func time.Until(t time.Time) time.Duration",
				"field NATS *" + internal + "connector.NATS", "field MCP *" + internal + "connector.MCP", "field BaseURL string":
				t.Errorf("%s uses %s", p.Fset.Position(name.Pos()), used)
			}
		}
	}
}
