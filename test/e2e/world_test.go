package e2e

import (
	"flag"
	"testing"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/testkit/guardtest"
)

func TestMain(m *testing.M) {
	// Drills mostly wait, so more run at once than there are cores. The command line overrides this.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	guardtest.Main(m)
}

// world is a guard with its systems, and the checks that drills share.
type world struct {
	*guardtest.World
	t                    *testing.T
	inventory, warehouse system
}

type option func(*guardtest.Options)

// The connector's and the configuration's times in a drill: nothing times out, and retries are quick.
const (
	longTimeout = "timeout: 2m"
	longLease   = "lease: 5m"
	quickRetry  = "retry: { attempts: 3, first_delay: 20ms, max_delay: 100ms }"
)

// prepare makes the test parallel and builds its world, without a guard.
func prepare(t *testing.T, options ...option) *world {
	t.Helper()
	t.Parallel()
	opts := guardtest.Options{
		Edits:       []string{"timeout: 1s", longTimeout, "retry: { attempts: 6, first_delay: 200ms, max_delay: 2s }", quickRetry},
		ConfigEdits: []string{"lease: 4s", longLease},
	}
	for _, apply := range options {
		apply(&opts)
	}
	w := &world{World: guardtest.Prepare(t, opts), t: t}
	w.inventory, w.warehouse = system{w.Inventory, w, "INVENTORY"}, system{w.Warehouse, w, "WAREHOUSE"}
	return w
}

// start is prepare with a guard in this process, and the usual grants.
func start(t *testing.T, options ...option) *world {
	t.Helper()
	w := prepare(t, options...)
	w.Use(w.Replica())
	w.Grant()
	return w
}

func twoSystems(o *guardtest.Options) { o.Warehouse = true }

func stock(units int) option { return func(o *guardtest.Options) { o.Stock = units } }

// connector edits the teaching connector, by pairs of old and new text.
func connector(pairs ...string) option {
	return func(o *guardtest.Options) { o.Edits = append(o.Edits, pairs...) }
}

// connectorKey adds a line at the top level of the teaching connector.
func connectorKey(line string) option { return connector("\nobjects:", "\n"+line+"\nobjects:") }

func configure(change func(*config.Config)) option {
	return func(o *guardtest.Options) { o.Configure = change }
}

// shortLease is for drills that wait for a lease to run out. On a slow machine any call may then time out, so
// tries are plenty.
func shortLease(o *guardtest.Options) {
	connector(longTimeout, "timeout: 2s", "attempts: 3", "attempts: 100")(o)
	o.ConfigEdits = append(o.ConfigEdits, longLease, "lease: 4500ms")
}

// twoTenants lets otherTenant use the teaching connector too.
var twoTenants = connector("tenants: [tenant-demo]", "tenants: [tenant-demo, "+otherTenant+"]", "request.id", "request.uuid")

const otherTenant = "tenant-other"

// stranger returns a caller of otherTenant who has the agent's name and every permission there, and that tenant's admin.
func (w *world) stranger() (caller, admin *guardtest.Caller) {
	w.t.Helper()
	admin = w.AsIn(otherTenant, "admin-1", "guard-admins")
	admin.PutGrant("all", "group:agents", "any", "read act compensate resolve", "*")
	return w.AsIn(otherTenant, "agent-1", "agents"), admin
}
