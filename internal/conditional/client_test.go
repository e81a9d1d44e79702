package conditional_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"

	"example.com/guard/internal/conditional"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/wire"
)

const definition = `
system: shop
tenants: [t]
owner: o
timeout: 1m
objects:
  order: { read: { path: "/orders/{{ object }}" }, version: response.headers.etag }
actions:
  order:
    object: order
    request: { method: POST, path: /orders, headers: { Idempotency-Key: "{{ request.id }}" }, body: { qty: 1 } }
    outcomes:
      - { when: response.status == 200, is: applied }
      - { when: response.status == 403, is: denied }
      - { when: response.status == 422, is: rejected, reason: "{{ response.body.why }} {{ response.body.iban }}" }
      - { when: response.status == 429, is: retry }
    result: { version: response.headers.etag, fields: response.body }
    lookup:
      returns: original
      request: { path: "/requests/{{ request.id }}" }
      outcomes: [{ when: response.status == 200, is: applied }]
`

var vars = wire.Vars{Tenant: "t", RequestID: "k", Object: "1"}

type fixture struct {
	*conditional.Client
	t  *testing.T
	op *connector.Operation
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func connect(t *testing.T, broker conditional.Broker, keys string) fixture {
	t.Helper()
	set, err := connector.Load([]string{writeFile(t, "shop.yaml", definition+keys)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	client := conditional.New(broker)
	t.Cleanup(client.Close)
	op := set.Systems()[0].Actions[0].Operation
	return fixture{client, t, &op}
}

// serve starts a system and connects to it. URL in the connector's keys stands for its address.
func serve(t *testing.T, keys string, handler http.HandlerFunc) fixture {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return connect(t, nil, strings.ReplaceAll("base_url: URL\n"+keys, "URL", server.URL))
}

func (r fixture) sendIn(ctx context.Context) wire.Observation {
	request, err := r.op.Render(vars)
	if err != nil {
		r.t.Error(err)
	}
	return r.Send(ctx, r.op, wire.Command{Tenant: "t", ID: "k", Attempt: 1, Request: request}, vars)
}

func (r fixture) send(want wire.Outcome) wire.Observation {
	r.t.Helper()
	return r.expect(r.sendIn(r.t.Context()), want)
}

func (r fixture) expect(o wire.Observation, want wire.Outcome) wire.Observation {
	r.t.Helper()
	if o.Outcome != want {
		r.t.Errorf("got %s (%s), want %s", o.Outcome, o.Reason, want)
	}
	return o
}

func TestAWriteOnAReusedConnectionIsNeverResent(t *testing.T) {
	for _, request := range []wire.Request{
		{Method: "POST", Path: "/orders", Header: map[string]string{"Idempotency-Key": "k"}, Body: []byte("{}")},
		{Method: "POST", Path: "/orders", Header: map[string]string{"x-idempotency-key": "k"}},
		{Method: "DELETE", Path: "/orders/1", Header: map[string]string{"Idempotency-Key": "k"}},
	} {
		peers := make(chan string, 10)
		var calls atomic.Int32
		r := serve(t, "", func(_ http.ResponseWriter, req *http.Request) {
			peers <- req.RemoteAddr
			if req.Header.Get("Idempotency-Key")+req.Header.Get("X-Idempotency-Key") != "k" || len(req.TransferEncoding) > 0 {
				t.Errorf("the request arrived as %v %v", req.Header, req.TransferEncoding)
			}
			if calls.Add(1) == 2 {
				panic(http.ErrAbortHandler)
			}
		})
		r.send(wire.Applied)
		r.expect(r.Send(t.Context(), r.op, wire.Command{Request: request}, vars), wire.Unknown)
		if first, second := <-peers, <-peers; first != second || calls.Load() != 2 {
			t.Errorf("%s: %d calls, from %s and %s", request.Method, calls.Load(), first, second)
		}
	}
}

func TestNoRedirectAndNoCompression(t *testing.T) {
	r := serve(t, "", func(w http.ResponseWriter, req *http.Request) {
		if req.URL.Path != "/orders" || req.Header.Get("Accept-Encoding") != "identity" {
			t.Errorf("got %s with %v", req.URL, req.Header)
		}
		http.Redirect(w, req, "/elsewhere", http.StatusFound)
	})
	if o := r.send(wire.Unknown); o.Receipt.Status != http.StatusFound {
		t.Errorf("got %+v", o.Receipt)
	}
}

func TestAConnectionThatNeverOpenedIsRetry(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	r := connect(t, nil, "base_url: "+server.URL+"\nauth: { query: { sig: s3cret-sig } }")
	if o := r.send(wire.Retry); o.Throttled || strings.Contains(o.Reason, "s3cret") {
		t.Errorf("got %+v", o)
	}
	if _, err := r.Exchange(t.Context(), r.op.System, "t", wire.Request{Method: "GET", Path: "/"}, time.Minute); !errors.Is(err, wire.ErrNotSent) {
		t.Errorf("got %v", err)
	}
}

func TestAnswersThatNeverEnd(t *testing.T) {
	t.Run("silence", func(t *testing.T) {
		r := serve(t, "", func(_ http.ResponseWriter, req *http.Request) {
			_, _ = io.Copy(io.Discard, req.Body)
			<-req.Context().Done()
		})
		r.op.Timeout = time.Second
		r.send(wire.Unknown)
	})
	t.Run("cut off", func(t *testing.T) {
		r := serve(t, "", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "10") })
		r.send(wire.Unknown)
		r.expect(r.Read(t.Context(), r.op, vars), wire.Retry)
	})
	t.Run("too large", func(t *testing.T) {
		r := serve(t, "max_reply_bytes: 8", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"a":123}`) })
		if o := r.send(wire.Unknown); !strings.Contains(o.Reason, "max_reply_bytes") {
			t.Error(o.Reason)
		}
	})
}

func TestExchangeStaysUnderTheBaseURL(t *testing.T) {
	r := serve(t, "", func(_ http.ResponseWriter, req *http.Request) { t.Errorf("%s was sent", req.URL) })
	for _, path := range []string{"", "x", "/a/../b", "/a/%2e%2e/b", "/a#"} {
		if _, err := r.Exchange(t.Context(), r.op.System, "t", wire.Request{Method: "GET", Path: path}, time.Minute); !errors.Is(err, wire.ErrNotSent) {
			t.Errorf("%q gave %v", path, err)
		}
	}
}

func TestLimitsThrottleRequests(t *testing.T) {
	t.Run("concurrency", func(t *testing.T) {
		arrived, release, done := make(chan bool, 2), make(chan bool), make(chan bool)
		r := serve(t, "limits: { concurrency: 1 }", func(http.ResponseWriter, *http.Request) { arrived <- true; <-release })
		go func() { r.send(wire.Applied); close(done) }()
		<-arrived
		hasty, op := r, *r.op
		hasty.op, op.Timeout = &op, 10*time.Millisecond
		if o := hasty.send(wire.Retry); !o.Throttled {
			t.Errorf("got %+v", o)
		}
		close(release)
		<-done
		r.send(wire.Applied)
	})
	t.Run("rate", func(t *testing.T) {
		r := serve(t, "limits: { rate: 0.001 }", func(http.ResponseWriter, *http.Request) {})
		r.send(wire.Applied)
		if o := r.send(wire.Retry); !o.Throttled {
			t.Errorf("got %+v", o)
		}
	})
}

func TestWhatIsStoredHoldsNoSecret(t *testing.T) {
	var status atomic.Int32
	r := serve(t, "auth: { bearer: s3cret/token }\nredact: [iban, x-iban]", func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Set-Cookie", "session=s3cret")
		w.Header().Set("X-Echo", req.Header.Get("Authorization"))
		w.Header().Set("X-Iban", "s3cret")
		w.WriteHeader(int(status.Load()))
		fmt.Fprint(w, `{"why":"bad s3cret\/token","iban":"s3cret","price":10.10,"odd":"a\u0000\ud800`+"\xff"+`"}`)
	})
	for code, want := range map[int32]wire.Outcome{200: wire.Applied, 422: wire.Rejected} {
		status.Store(code)
		o := r.send(want)
		if stored := string(jsonvalue.Must(o)); strings.Contains(stored, "s3cret") || strings.Contains(stored, `\u0000`) || !utf8.ValidString(stored) {
			t.Errorf("stored %s", stored)
		}
		if want == wire.Applied && string(o.Fields["price"]) != "10.10" || want == wire.Rejected && o.Reason != "shop answered 422: bad [redacted] [redacted]." {
			t.Errorf("got %s, %q", o.Fields, o.Reason)
		}
	}
}

func TestALongReceiptIsCut(t *testing.T) {
	r := connect(t, nil, "base_url: http://shop.test")
	for _, body := range []string{`{"a":"` + strings.Repeat("é", 200_000) + `"}`, strings.Repeat("\x01", 100_000)} {
		receipt := r.Classify(r.op, vars, wire.Response{Status: 500, Body: []byte(body)}).Receipt
		if size := len(receipt.Body); !receipt.Truncated || !receipt.Text || size > 256<<10 || size < 200<<10 || !json.Valid(receipt.Body) {
			t.Errorf("got %d bytes, truncated %t", size, receipt.Truncated)
		}
	}
}

func TestRetryAfterReachesTheObservation(t *testing.T) {
	r := serve(t, "", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "1.5")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	if o := r.send(wire.Retry); o.RetryAfter != 1500*time.Millisecond {
		t.Error(o.RetryAfter)
	}
}

func TestTraceContextIsPassedOnWithoutBaggage(t *testing.T) {
	const trace = "0af7651916cd43dd8448eb211c80319c"
	propagator := propagation.NewCompositeTextMapPropagator(propagation.TraceContext{}, propagation.Baggage{})
	otel.SetTextMapPropagator(propagator)
	r := serve(t, "", func(_ http.ResponseWriter, req *http.Request) {
		if !strings.Contains(req.Header.Get("Traceparent"), trace) || req.Header.Get("Baggage") != "" {
			t.Errorf("got %v", req.Header)
		}
	})
	ctx := propagator.Extract(t.Context(), propagation.MapCarrier{"traceparent": "00-" + trace + "-b7ad6b7169203331-01", "baggage": "a=b"})
	r.expect(r.sendIn(ctx), wire.Applied)
}

type fakeBroker struct {
	err   error
	paths []string
}

func (b *fakeBroker) Publish(_ context.Context, _ *connector.System, cmd wire.Command) error {
	b.paths = append(b.paths, "publish "+cmd.Request.Path)
	return b.err
}

func (b *fakeBroker) Query(_ context.Context, _ *connector.System, _ wire.Tenant, request wire.Request) (wire.Response, error) {
	b.paths = append(b.paths, "query "+request.Path)
	return wire.Response{Status: 200, Body: []byte("{}")}, b.err
}

func (*fakeBroker) Consume(context.Context, *connector.System, func(context.Context, []byte) error) {}

func TestSystemsBehindABroker(t *testing.T) {
	const keys = "nats: { url: 'nats://broker.test' }"
	b := &fakeBroker{}
	r := connect(t, b, keys)
	if o := r.send(wire.Accepted); o.Receipt != nil || !o.Queued {
		t.Error("a published command has a receipt, or is not queued")
	}
	r.expect(r.Read(t.Context(), r.op, vars), wire.Applied)
	r.expect(r.Lookup(t.Context(), r.op, r.op.Lookup, vars), wire.Applied)
	if got := strings.Join(b.paths, ", "); got != "publish /orders, query /orders/1, query /requests/k" {
		t.Error(got)
	}
	b.err = fmt.Errorf("down: %w", wire.ErrNotSent)
	if o := r.send(wire.Retry); !o.Throttled {
		t.Error("an outage spends a try")
	}
	b.err = context.DeadlineExceeded
	r.send(wire.Unknown)
	connect(t, nil, keys).send(wire.Retry)
}
