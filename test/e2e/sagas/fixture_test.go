package sagas

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/guard/internal/cli"
	"example.com/guard/internal/demo/localnats"
	"example.com/guard/internal/demo/shop"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/participant/natswire"
)

func TestMain(m *testing.M) {
	if args := os.Args[1:]; shop.IsChild(args) {
		os.Exit(cli.Run(context.Background(), args, &cli.Process{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Env: os.LookupEnv}))
	}
	_ = flag.Set("test.parallel", "6") // the tests mostly wait; the command line still overrides this
	guardtest.Main(m)
}

// setup says how a fixture differs from the usual one.
type setup struct {
	// timeout is every connector's. By default none runs out, so only a reply moves a saga on.
	timeout time.Duration
	// attempts is the shop connectors'. By default there are enough to outlast any outage in a test.
	attempts int
	sagas    []string
	// widgets are in the shop's stock, and units in the sample inventory.
	widgets int64
	units   int
}

const (
	// shortTimeout is for tests in which replies are lost or replicas die.
	shortTimeout = time.Second
	// longTimeout is longer than any wait in a test, so it never expires.
	longTimeout = 2 * guardtest.Patience
)

// fixture is a world with the shop's connectors, a broker, and the means to start the shop's services.
type fixture struct {
	*guardtest.World
	t       *testing.T
	broker  *localnats.Server
	js      jetstream.JetStream
	options shop.Options
	// These are nil for a service that runs as a process.
	payment, stock, delivery *shop.Service
}

// open runs the three services and a guard, all in this process.
func open(t *testing.T, s setup) *fixture {
	t.Helper()
	r := prepare(t, s)
	r.serveAll()
	r.startGuard()
	return r
}

// prepare starts only the broker. Delivery must be started before a guard is.
func prepare(t *testing.T, s setup) *fixture {
	t.Helper()
	broker, err := localnats.Start(t.TempDir())
	must(t, err)
	t.Cleanup(broker.Stop)
	js, err := natswire.Connect(broker.URL())
	must(t, err)
	t.Cleanup(js.Conn().Close)

	timeout := cmp.Or(s.timeout, longTimeout)
	timing := strings.NewReplacer(
		"timeout: 2s", "timeout: "+timeout.String(),
		"attempts: 8, first_delay: 200ms, max_delay: 2s", fmt.Sprintf("attempts: %d, first_delay: 50ms, max_delay: 1s", cmp.Or(s.attempts, 200)))
	var connectors []string
	for _, name := range shop.Connectors {
		connectors = append(connectors, timing.Replace(shopFile(t, name)))
	}
	r := &fixture{t: t, broker: broker, js: js, options: shop.Options{
		DatabaseURL: pgtest.URL(t), NATSURL: broker.URL(), Token: "delivery-token",
		Items: map[string]int64{"widget": cmp.Or(s.widgets, 1000)},
		Log:   slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError})),
	}}
	r.World = guardtest.Prepare(t, guardtest.Options{
		Stock: s.units, Connectors: connectors, Sagas: append([]string{shopFile(t, shop.Saga)}, s.sagas...),
		Edits:       []string{"timeout: 1s", "timeout: " + timeout.String()},
		ConfigEdits: []string{"lease: 4s", "log: { level: error }\nlease: " + (2*timeout + time.Second/2).String()},
	})
	return r
}

func shopFile(t *testing.T, name string) string {
	t.Helper()
	text, err := shop.Files.ReadFile(name)
	must(t, err)
	return string(text)
}

func (r *fixture) startGuard() {
	r.t.Helper()
	r.Use(r.Replica())
	r.Grant()
}

// spawnGuard starts a replica as a process, and points the callers at it.
func (r *fixture) spawnGuard() *guardtest.Process {
	r.t.Helper()
	first := r.URL == ""
	p := r.Spawn()
	if r.URL = p.URL; first {
		r.Grant()
	}
	return p
}

func (r *fixture) serveAll() {
	r.t.Helper()
	r.payment, r.stock, r.delivery = r.serve(shop.Payment), r.serve(shop.Stock), r.serve(shop.Delivery)
}

func (r *fixture) serve(name shop.Name) *shop.Service {
	r.t.Helper()
	service, err := shop.Start(r.t.Context(), name, r.options)
	must(r.t, err)
	r.t.Cleanup(service.Stop)
	r.started(name, service.Address())
	return service
}

// spawn starts a service as a process. Delivery comes back on its port, once the kernel has that free.
func (r *fixture) spawn(name shop.Name) (p *shop.Process) {
	r.t.Helper()
	guardtest.Eventually(r.t, "the start of "+string(name), func() bool {
		var err error
		if p, err = shop.Spawn(r.t.Context(), name, r.options); err != nil {
			r.t.Log(err)
		}
		return err == nil
	})
	r.t.Cleanup(p.Kill)
	r.started(name, p.Address())
	return p
}

func (r *fixture) started(name shop.Name, address string) {
	if name != shop.Delivery || r.options.Listen != "" {
		return
	}
	r.options.Listen = address
	for variable, value := range shop.Env(r.broker.URL(), "http://"+address, r.options.Token) {
		r.Env[variable] = value
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func awaitGate(t *testing.T, what string, gate interface{ Reached() <-chan struct{} }) {
	t.Helper()
	select {
	case <-gate.Reached():
	case <-time.After(guardtest.Patience):
		t.Fatalf("never arrived: %s", what)
	}
}
