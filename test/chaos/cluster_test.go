package chaos_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/test/chaos"
)

const (
	// timeout is the inventory connector's.
	timeout = time.Second
	lease   = 2*timeout + timeout/2

	databaseName = "guard"
)

// cluster is three replicas on a PostgreSQL with a standby. The business system has another, which never fails.
type cluster struct {
	*guardtest.World
	t *testing.T
	// nodes change roles at the end of each epoch.
	nodes    [2]*pgtest.Node
	epochs   atomic.Int64
	replicas [3]*replica
	logs     *replicaLogs
	// systemURL reaches the business system with no faults on the way.
	systemURL, systemToken string
}

// replica reaches the databases and the business system through links of its own, so it can be cut off alone.
type replica struct {
	number int
	// process is nil while the replica is dead.
	process   atomic.Pointer[guardtest.Process]
	databases [2]*link
	system    *link
	// links is held while a link is broken, or must be whole for a start.
	links    sync.Mutex
	inFlight atomic.Int64
}

func startCluster(t *testing.T) *cluster {
	c := &cluster{t: t, logs: &replicaLogs{TB: t}}
	c.nodes[0] = pgtest.Primary(t)
	databaseURL, err := c.nodes[0].EnsureDatabase(t.Context(), databaseName)
	must(t, err)
	c.nodes[1] = c.nodes[0].Standby()
	c.World = guardtest.Prepare(c.logs, guardtest.Options{
		DatabaseURL: databaseURL,
		Edits: []string{
			`qty: "{{ forward.before.qty }}"`, `qty: "{{ forward.before.qty }}", forwardRequestId: "{{ forward.id }}"`,
			"max_delay: 2s", "max_delay: 1s",
		},
		ConfigEdits: []string{"lease: 4s", fmt.Sprintf("log: { level: error, format: json }\nlease: %s\nannounce_timeout: %[1]s", lease)},
	})
	c.systemURL, c.systemToken = c.Env["INVENTORY_URL"], c.Env["INVENTORY_TOKEN"]
	for i := range c.replicas {
		c.replicas[i] = &replica{number: i, system: newLink(t, c.systemURL)}
		for n, node := range c.nodes {
			c.replicas[i].databases[n] = newLink(t, node.DatabaseURL(databaseName))
		}
	}
	for _, r := range c.replicas {
		c.spawn(r)
	}
	c.Admin = c.Admin.At(c.replicas[0].process.Load().URL)
	c.Grant()
	return c
}

func (c *cluster) spawn(r *replica) {
	// The first host starts as the standby, which a replica must pass over.
	c.Env["GUARD_DATABASE_URL"], c.Env["INVENTORY_URL"] = pgtest.MultiHostURL(r.databases[1].url, r.databases[0].url), r.system.url
	r.process.Store(c.Spawn())
}

func (c *cluster) epoch() chaos.Epoch { return chaos.Epoch(c.epochs.Load()) }

// primary returns the index of the node that takes writes.
func (c *cluster) primary() int { return int(c.epoch()) % len(c.nodes) }

// choose returns the less busy of two replicas, as a load balancer would. Else a paused one would soon hold every agent.
func (c *cluster) choose() *replica {
	order := rand.Perm(len(c.replicas))
	a, b := c.replicas[order[0]], c.replicas[order[1]]
	if a.process.Load() == nil || b.process.Load() != nil && b.inFlight.Load() < a.inFlight.Load() {
		return b
	}
	return a
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
