package conditional

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/guard/internal/conditional/stdio"
	"example.com/guard/internal/wire"
)

// streamable makes the SDK's HTTP requests as the guard makes its own: with the system's credential and TLS, once, and
// with a bounded answer. It turns every failure into an error, which the SDK confines to that one call.
type streamable struct {
	*httpTransport
	tap *tap
}

// connectStreamable gives the tap a connection to the system's URL.
func connectStreamable(ctx context.Context, web *httpTransport, tap *tap) (err error) {
	transport := mcp.StreamableClientTransport{
		Endpoint: web.system.MCP.URL, HTTPClient: &http.Client{Transport: streamable{web, tap}}, DisableStandaloneSSE: true,
		MaxEventSize: 2 * int(web.system.MaxReplyBytes), // the limit on the whole answer comes first
		MaxRetries:   2,                                 // these resume an answer's stream with a GET, and repeat no request
	}
	tap.Connection, err = transport.Connect(ctx)
	return err
}

func (s streamable) RoundTrip(sdk *http.Request) (*http.Response, error) {
	x, _ := sdk.Context().Value(requestKey{}).(*exchange)
	if x == nil || sdk.Method != http.MethodPost { // a notification, a resumed stream or the session's end
		x = &exchange{}
	}
	r, c, err := s.prepare(sdk)
	if x.cause = err; err != nil {
		return nil, wire.ErrNotSent
	}
	response, left, err := s.deliver(r)
	if x.cause = err; !left {
		return nil, wire.ErrNotSent
	} else if err != nil {
		return nil, err
	}
	succeeded := response.StatusCode/100 == 2
	if mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); succeeded && mediaType == "text/event-stream" {
		response.Body = &boundedStream{response.Body, s.system.MaxReplyBytes, sdk.Context()}
		return response, nil
	}
	body, err := s.readWhole(response)
	switch x.cause = err; {
	case err != nil:
		return nil, err
	case succeeded:
		response.Body = io.NopCloser(bytes.NewReader(body))
		return response, nil
	}
	s.refused(x, s.review(c, wire.Response{Status: response.StatusCode, Header: response.Header, Body: body}))
	return nil, fmt.Errorf("its endpoint answered HTTP %d", response.StatusCode)
}

func (s streamable) prepare(sdk *http.Request) (_ *http.Request, c credential, err error) {
	request := wire.Request{Method: sdk.Method, Path: s.system.MCP.URL, Header: map[string]string{}}
	if sdk.Body != nil {
		request.Body, _ = io.ReadAll(sdk.Body) // it is in memory
		_ = sdk.Body.Close()
	}
	// The SDK tells only its own kind of connection which version was agreed.
	if version := s.tap.version.Load(); version != nil {
		request.Header["Mcp-Protocol-Version"] = *version
	}
	for name := range sdk.Header {
		request.Header[name] = sdk.Header.Get(name)
	}
	if c, err = s.credential(sdk.Context(), false); err != nil {
		return nil, c, err
	}
	r, err := s.build(sdk.Context(), "", request, c)
	return r, c, err
}

func (s streamable) readWhole(response *http.Response) ([]byte, error) {
	defer response.Body.Close()
	if response.StatusCode == http.StatusSwitchingProtocols { // its body is a connection that no timeout ends
		return nil, nil
	}
	body, err := readBody(response, s.system.MaxReplyBytes+1)
	if int64(len(body)) > s.system.MaxReplyBytes {
		err = cmp.Or(err, stdio.ErrTooLarge)
	}
	return body, err
}

// refused notes an HTTP error. One that carries a protocol error for this very request is its answer, since the tool may
// have run. Only a 404 in a session is always about the session.
func (s streamable) refused(x *exchange, r reply) {
	message, _ := jsonrpc.DecodeMessage(r.Body)
	response, _ := message.(*jsonrpc.Response)
	inSession := s.tap.SessionID() != ""
	if response != nil && response.Error != nil && response.ID == x.id && !isRefusal(&r) && (!inSession || r.Status != http.StatusNotFound) {
		x.doubtsSession = inSession
		s.tap.note(response)
	} else {
		x.refusal = &r
	}
}

// boundedStream ends the call of an answer that goes past the limit.
type boundedStream struct {
	io.ReadCloser
	left int64
	call context.Context
}

func (b *boundedStream) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.left -= int64(n); b.left >= 0 {
		return n, err
	}
	if x, ok := b.call.Value(requestKey{}).(*exchange); ok {
		x.abort(stdio.ErrTooLarge)
	}
	return 0, errors.Join(stdio.ErrTooLarge, b.Close())
}
