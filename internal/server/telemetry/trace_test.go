package telemetry_test

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/localnats"
	"example.com/guard/internal/demo/shop"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
	"example.com/guard/participant/natswire"
)

// A process has one tracer provider, so these tests do not run in parallel.

// receiver is an OTLP/HTTP endpoint.
type receiver struct {
	url   string
	mu    sync.Mutex
	spans []*tracepb.Span
}

func receive(t *testing.T) *receiver {
	c := &receiver{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var export collector.ExportTraceServiceRequest
		if err := proto.Unmarshal(body, &export); err != nil || r.URL.Path != "/v1/traces" {
			t.Errorf("%s: %v", r.URL, err)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, resource := range export.GetResourceSpans() {
			for _, scope := range resource.GetScopeSpans() {
				c.spans = append(c.spans, scope.GetSpans()...)
			}
		}
	}))
	t.Cleanup(server.Close)
	c.url = server.URL
	return c
}

func (c *receiver) all() []*tracepb.Span {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.spans
}

// ancestors names the span that a system saw as its parent, and that span's ancestors up to the agent's.
func (c *receiver) ancestors(header string) string {
	spans := map[string]*tracepb.Span{}
	for _, s := range c.all() {
		if hex.EncodeToString(s.GetTraceId()) == agentTrace {
			spans[hex.EncodeToString(s.GetSpanId())] = s
		}
	}
	rest, ok := strings.CutPrefix(header, "00-"+agentTrace+"-")
	if !ok {
		return "outside the trace: " + header
	}
	id, names := strings.TrimSuffix(rest, "-01"), ""
	for ; spans[id] != nil; id = hex.EncodeToString(spans[id].GetParentSpanId()) {
		names += spans[id].GetName() + " < "
	}
	return names + strings.ReplaceAll(id, agentSpan, "agent")
}

// tap returns a URL that leads to target, and the traceparent of each request to it.
func tap(t *testing.T, target string) (string, <-chan string) {
	u, err := url.Parse(target)
	if err != nil {
		t.Fatal(err)
	}
	seen, proxy := make(chan string, 100), httputil.NewSingleHostReverseProxy(u)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen <- r.Header.Get("traceparent") + r.Header.Get("baggage")
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, seen
}

func tapInventory(t *testing.T, tracing config.Tracing) (w *guardtest.World, seen <-chan string) {
	w = guardtest.Prepare(t, withLongTimeouts(guardtest.Options{Configure: func(c *config.Config) { c.Tracing = tracing }}))
	w.Env["INVENTORY_URL"], seen = tap(t, w.Env["INVENTORY_URL"])
	w.Use(w.Replica())
	w.Grant()
	return w, seen
}

func TestTraceparentPassesWithTracingOff(t *testing.T) {
	w, seen := tapInventory(t, config.Tracing{})
	w.Agent.Post("/v1/actions", "a", guardtest.Reserve("T", 1), "traceparent", traceparent, "baggage", "user=x")
	w.Agent.Post("/v1/actions", "b", guardtest.Reserve("T", 1), "traceparent", "garbage")
	if first, second := <-seen, <-seen; first != traceparent || second != "" {
		t.Errorf("the system saw %q and %q", first, second)
	}
}

func TestTraceReachesTheSystemOverHTTP(t *testing.T) {
	c := receive(t)
	w, seen := tapInventory(t, config.Tracing{Endpoint: c.url, SampleRatio: 0})
	w.Inventory.Answer(faults.Match{Key: "a"}, faults.Response{Status: http.StatusServiceUnavailable})
	guardtest.Read[model.Action](w.Agent.Post("/v1/actions", "a", guardtest.Reserve("T-71", 1), "traceparent", traceparent), http.StatusCreated)
	w.Agent.Act("unsampled", guardtest.Reserve("T-72", 1))
	w.App.Stop()

	for _, send := range []string{"first send", "worker's resend"} {
		if got := c.ancestors(<-seen); got != "send inventory < POST /v1/actions < agent" {
			t.Errorf("the %s: %s", send, got)
		}
	}
	if n := len(c.all()); n != 3 {
		t.Errorf("%d spans; only the agent's sampled trace, of 3, should be kept", n)
	}
	attributes := map[string]string{}
	for _, s := range c.all() {
		for _, a := range s.GetAttributes() {
			attributes[a.GetKey()] = a.GetValue().GetStringValue()
		}
	}
	if attributes["guard.tenant"] != "tenant-demo" || attributes["guard.task"] != "T-71" || attributes["guard.request_id"] == "" {
		t.Errorf("attributes: %v", attributes)
	}
}

func TestTraceCrossesNATS(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	broker, err := localnats.Start(t.TempDir())
	must(err)
	t.Cleanup(broker.Stop)
	listener, err := nats.Connect(broker.URL())
	must(err)
	defer listener.Close()
	commands := map[string]*nats.Subscription{}
	for _, system := range []string{"payment", "stock"} {
		commands[system], err = listener.SubscribeSync(natswire.Commands(system).Subject)
		must(err)
	}
	must(listener.Flush())

	options := shop.Options{DatabaseURL: pgtest.URL(t), NATSURL: broker.URL(), Token: "delivery-token"}
	var service *shop.Service
	for _, name := range []shop.Name{shop.Payment, shop.Stock, shop.Delivery} {
		service, err = shop.Start(t.Context(), name, options)
		must(err)
		t.Cleanup(service.Stop)
	}
	deliveryURL, delivered := tap(t, service.URL())
	file := func(name string) string {
		text, err := shop.Files.ReadFile(name)
		must(err)
		return strings.ReplaceAll(string(text), "timeout: 2s", "timeout: 20s")
	}
	c := receive(t)
	w := guardtest.Start(t, withLongTimeouts(guardtest.Options{
		Connectors: []string{file("payment.yaml"), file("stock.yaml"), file("delivery.yaml")}, Sagas: []string{file(shop.Saga)},
		Env:       shop.Env(broker.URL(), deliveryURL, options.Token),
		Configure: func(cfg *config.Config) { cfg.Tracing.Endpoint = c.url + "/" },
	}))
	order := model.SagaRequest{Saga: "order", Task: "O-1", Input: jsonvalue.Must(shop.Input{Customer: "c", Amount: 5, SKU: "widget", Qty: 1, Address: "a"})}
	if task := guardtest.Read[model.Task](w.Agent.Post("/v1/sagas", "s", order, "traceparent", traceparent), http.StatusCreated); task.State != model.TaskStateCompleted {
		t.Fatalf("the order is %s", task.State)
	}
	w.App.Stop()

	parents := map[string]string{"delivery": <-delivered}
	for system, subscription := range commands {
		msg, err := subscription.NextMsg(guardtest.Patience)
		must(err)
		command, err := natswire.ParseCommand(msg.Data)
		must(err)
		parents[system] = command.Headers["traceparent"]
	}
	for system, header := range parents {
		if got := c.ancestors(header); got != "send "+system+" < POST /v1/sagas < agent" {
			t.Errorf("%s: %s", system, got)
		}
	}
}
