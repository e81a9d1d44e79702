package records

import (
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/goccy/go-yaml"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/internal/wire"
)

func TestMain(m *testing.M) {
	// These tests mostly wait, so more run at once than there are cores. The command line overrides this.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	pgtest.Main(m)
}

// world is a guard and its one business system.
type world struct {
	*guardtest.World
	t   *testing.T
	crm *system
}

// keys change testdata/crm.yaml. Each is a dotted path with its value in YAML, and an empty value removes the key.
type keys map[string]string

// The beginnings of paths in the connector.
const (
	object   = "objects.record."
	create   = "actions.create."
	remove   = create + "compensations.remove."
	update   = "actions.update."
	restore  = update + "compensations.restore."
	erase    = "actions.delete."
	recreate = erase + "compensations.recreate."
)

// start makes the test parallel, and runs a guard for a system with the traits.
func start(t *testing.T, tr traits, changes ...keys) *world {
	t.Helper()
	return startWith(t, tr, crmConnector(t, changes...))
}

func crmConnector(t *testing.T, changes ...keys) string {
	t.Helper()
	var doc fields
	must(t, yaml.Unmarshal(testdata(t, "crm.yaml"), &doc))
	for _, change := range changes {
		for path, value := range change {
			set(t, doc, strings.Split(path, "."), value)
		}
	}
	text, err := yaml.Marshal(doc)
	must(t, err)
	return string(text)
}

func set(t *testing.T, doc fields, path []string, text string) {
	t.Helper()
	switch name := path[0]; {
	case len(path) > 1:
		set(t, doc[name].(fields), path[1:], text)
	case text == "":
		delete(doc, name)
	default:
		var value any
		must(t, yaml.Unmarshal([]byte(text), &value))
		doc[name] = value
	}
}

func testdata(t *testing.T, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return text
}

// tenants counts the worlds, so that each has a tenant of its own.
var tenants atomic.Int64

func startWith(t *testing.T, tr traits, connector string) *world {
	t.Helper()
	t.Parallel()
	crm := &system{t: t, traits: tr, answered: map[string]answer{}}
	server := httptest.NewServer(crm.handler())
	t.Cleanup(server.Close)

	tenant := fmt.Sprint("tenant-", tenants.Add(1))
	tokenFile := filepath.Join(t.TempDir(), "token")
	must(t, os.WriteFile(tokenFile, []byte("a-test-token"), 0o600))
	env := map[string]string{
		"GUARD_TENANT": tenant, "QUICKBOOKS_TOKEN_FILE": tokenFile, "SALESFORCE_ACCEPT_RISK": "Edits are rare.",
		"BC_TOKEN_URL": server.URL + tokenPath, "DATAVERSE_TOKEN_URL": server.URL + tokenPath,
	}
	for _, name := range []string{"SYSTEM", "BC", "DATAVERSE", "QUICKBOOKS", "SAP", "SALESFORCE", "STRIPE"} {
		env[name+"_URL"] = server.URL
	}
	guard := guardtest.Start(t, guardtest.Options{
		NoInventory: true, Tenant: wire.Tenant(tenant), Connectors: []string{connector}, Env: env, ConfigEdits: []string{"lease: 4s", "lease: 5m"},
	})
	t.Cleanup(crm.ReleaseAll)
	return &world{World: guard, t: t, crm: crm}
}
