package chaos_test

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"

	"example.com/guard/internal/platform/embeddedpg"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
)

const (
	// timeout is the inventory connector's.
	timeout = time.Second
	lease   = 2*timeout + timeout/2
)

// cluster is three replicas on a PostgreSQL that can be crashed. The business system has another, which cannot.
type cluster struct {
	*guardtest.World
	t        *testing.T
	database *embeddedpg.Server
	replicas [3]*replica
}

// replica reaches the database and the business system through links of its own, so it can be cut off alone.
type replica struct {
	// process is nil while the replica is dead.
	process          atomic.Pointer[guardtest.Process]
	database, system *link
	// links is held while a link is broken, or must be whole for a start.
	links sync.Mutex
}

func startCluster(t *testing.T) *cluster {
	c := &cluster{t: t, database: pgtest.Server(t)}
	databaseURL, err := c.database.EnsureDatabase(t.Context(), "guard")
	must(t, err)
	c.World = guardtest.Prepare(t, guardtest.Options{
		DatabaseURL: databaseURL,
		Edits: []string{
			`qty: "{{ forward.before.qty }}"`, `qty: "{{ forward.before.qty }}", forwardRequestId: "{{ forward.id }}"`,
			"max_delay: 2s", "max_delay: 1s",
		},
		ConfigEdits: []string{"lease: 4s", fmt.Sprintf("log: { level: error }\nlease: %s", lease)},
	})
	systemURL := c.Env["INVENTORY_URL"]
	for i := range c.replicas {
		c.replicas[i] = &replica{database: newLink(t, databaseURL), system: newLink(t, systemURL)}
	}
	for _, r := range c.replicas {
		c.spawn(r)
	}
	c.Admin = c.Admin.At(c.replicas[0].process.Load().URL)
	c.Grant()
	return c
}

func (c *cluster) spawn(r *replica) {
	c.Env["GUARD_DATABASE_URL"], c.Env["INVENTORY_URL"] = r.database.url, r.system.url
	r.process.Store(c.Spawn())
}

// link is a Toxiproxy on loopback in front of one server.
type link struct {
	t     *testing.T
	proxy *toxiproxy.Proxy
	// url is the server's, by way of the proxy.
	url string
}

func newLink(t *testing.T, server string) *link {
	u, err := url.Parse(server)
	must(t, err)
	proxy := toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), u.Scheme, "127.0.0.1:0", u.Host)
	must(t, proxy.Start())
	t.Cleanup(proxy.Stop)
	u.Host = proxy.Listen
	return &link{t, proxy, u.String()}
}

// applyToxic applies a toxic, given as Toxiproxy's JSON, for a time.
func (l *link) applyToxic(toxic string, span time.Duration) {
	if _, err := l.proxy.Toxics.AddToxicJson(strings.NewReader(toxic)); err != nil {
		l.t.Error(err)
	}
	time.Sleep(span)
	l.proxy.Toxics.ResetToxics(context.Background())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
