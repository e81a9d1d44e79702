package conditional

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/wire"
)

const (
	idleConnections = 1024
	// idleTimeout is under the 5 s after which Node and Apache close a connection: a write that crosses
	// such a close would be unknown.
	idleTimeout    = 4 * time.Second
	maxHeaderBytes = 64 << 10
)

// httpTransport makes each request on a connection of its own pool, with the system's credential.
type httpTransport struct {
	*endpoint
	connections *http.Transport
	chains      *tokenChains
	token, csrf tokenCache
}

func newHTTPTransport(e *endpoint, chains *tokenChains) *httpTransport {
	return &httpTransport{endpoint: e, connections: newConnections(e.system), chains: chains, token: newTokenCache(), csrf: newTokenCache()}
}

func (t *httpTransport) send(ctx context.Context, cmd wire.Command, limit timeLimit) (reply, error) {
	return t.query(ctx, cmd.Tenant, cmd.Request, limit)
}

func (t *httpTransport) query(ctx context.Context, _ wire.Tenant, request wire.Request, limit timeLimit) (reply, error) {
	waiting, stopWaiting := context.WithDeadline(ctx, limit.readyBy)
	defer stopWaiting()
	credential, err := t.credential(waiting, !connector.IsSafe(request.Method))
	if err != nil {
		return reply{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, limit.answer)
	defer cancel()
	response, err := t.roundTrip(ctx, t.system.BaseURL, request, credential)
	if err != nil {
		return reply{}, err
	}
	return t.review(credential, response), nil
}

func (*httpTransport) receive(context.Context, ReplyHandler) {}

func (t *httpTransport) closeIdle() { t.connections.CloseIdleConnections() }

// newConnections speaks HTTP/1.1 only, because Go's HTTP/2 client resends on some stream errors and cannot be told not to.
// It is used without an http.Client, so no redirect is followed.
func newConnections(system *connector.System) *http.Transport {
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return &http.Transport{
		Protocols:              &protocols,
		Proxy:                  http.ProxyFromEnvironment,
		DialContext:            (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		TLSClientConfig:        system.TLS.Clone(),
		TLSHandshakeTimeout:    30 * time.Second,
		DisableCompression:     true, // servers change the ETag of what they compress
		MaxIdleConnsPerHost:    idleConnections,
		IdleConnTimeout:        idleTimeout,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
}

// replayMarkers make Go resend a write on a broken connection, but only in their canonical spelling.
var replayMarkers = map[string]string{"Idempotency-Key": "Idempotency-key", "X-Idempotency-Key": "X-Idempotency-key"}

func (t *httpTransport) build(ctx context.Context, baseURL string, request wire.Request, c credential) (*http.Request, error) {
	target := request.Path
	for name, value := range t.system.Auth.Query {
		target = connector.AddQuery(target, queryEscape(name)+"="+queryEscape(value))
	}
	r, err := http.NewRequestWithContext(ctx, request.Method, baseURL+target, bytes.NewReader(request.Body))
	if err != nil {
		return nil, err
	}
	r.Header.Set("Accept", "application/json")
	r.Header.Set("User-Agent", "guard")
	for _, headers := range []map[string]string{t.system.Headers, request.Header} {
		for name, value := range headers {
			r.Header.Set(name, value)
		}
	}
	r.Header.Set("Accept-Encoding", "identity")
	otel.GetTextMapPropagator().Inject(ctx, traceOnly{propagation.HeaderCarrier(r.Header)})
	t.authorize(r, c)
	for canonical, other := range replayMarkers {
		if value, ok := r.Header[canonical]; ok {
			delete(r.Header, canonical)
			r.Header[other] = value
		}
	}
	return r, nil
}

// traceOnly keeps baggage, which callers fill, from reaching a business system.
type traceOnly struct{ propagation.HeaderCarrier }

func (t traceOnly) Set(key, value string) {
	if key != "baggage" {
		t.HeaderCarrier.Set(key, value)
	}
}

// deliver sends a request once. left is false when it surely did not leave.
func (t *httpTransport) deliver(r *http.Request) (_ *http.Response, left bool, err error) {
	// For a write, Go asks for a second connection only when not a byte went into the first.
	var connected atomic.Bool
	response, err := t.connections.RoundTrip(r.WithContext(httptrace.WithClientTrace(r.Context(), &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})))
	return response, err == nil || connected.Load() && !certificateRefused(err), err
}

func (t *httpTransport) roundTrip(ctx context.Context, baseURL string, request wire.Request, c credential) (wire.Response, error) {
	r, err := t.build(ctx, baseURL, request, c)
	if err != nil {
		return wire.Response{}, t.unsendable("The request to %s is not valid HTTP: %s.", t.system.Name, describeError(err))
	}
	response, left, err := t.deliver(r)
	switch {
	case err == nil:
	case !left:
		return wire.Response{}, t.notSent("%s could not be reached: %s.", t.system.Name, describeError(err))
	default:
		return wire.Response{}, t.maybeSent("No answer came from %s: %s.", t.system.Name, describeError(err))
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusSwitchingProtocols { // its body is a connection that no timeout ends
		return wire.Response{Status: response.StatusCode, Header: response.Header}, nil
	}
	body, err := readBody(response, t.system.MaxReplyBytes+1)
	if err == nil && int64(len(body)) <= t.system.MaxReplyBytes {
		body, err = toUTF8(response.Header, body)
	}
	switch {
	case err != nil:
		return wire.Response{}, t.maybeSent("%s answered %d, but the answer broke off: %s.", t.system.Name, response.StatusCode, describeError(err))
	case int64(len(body)) > t.system.MaxReplyBytes:
		return wire.Response{}, t.tooLarge(response.StatusCode)
	}
	return wire.Response{Status: response.StatusCode, Header: response.Header, Body: body}, nil
}

// certificateRefused detects that a TLS 1.3 server rejected the client certificate. That alert arrives only after the
// request has begun to be written.
func certificateRefused(err error) bool {
	alert, ok := errors.AsType[*net.OpError](err)
	return ok && alert.Op == "remote error" && strings.Contains(alert.Err.Error(), "certificate")
}
