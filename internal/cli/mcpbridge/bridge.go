// Package mcpbridge implements `guard mcp`, for MCP clients that can only start a program. [Bridge.Run] forwards
// messages between standard streams and a guard's /mcp. It does not interpret them, so it supports every protocol
// version that the guard does and rounds no number.
package mcpbridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/guard/internal/platform/remote"
)

// callTimeout bounds one call. A preview reads every record of a task, so it is long.
const callTimeout = 10 * time.Minute

// Bridge connects to one guard.
type Bridge struct {
	// URL is the guard's own, without /mcp.
	URL string
	// Token is asked before each message, so that a token can be renewed while the bridge runs.
	Token func() (string, error)
	// Header goes with each message.
	Header http.Header
}

// Run serves until in ends and every call has its answer, or until ctx ends.
func (b Bridge) Run(ctx context.Context, in io.Reader, out io.Writer) error {
	local, err := (&mcp.IOTransport{Reader: io.NopCloser(in), Writer: nopWriteCloser{out}}).Connect(ctx)
	if err != nil {
		return err
	}
	defer local.Close()
	var calls sync.WaitGroup
	defer calls.Wait()
	for {
		message, err := local.Read(ctx)
		if errors.Is(err, io.EOF) || ctx.Err() != nil {
			return nil
		} else if err != nil {
			return fmt.Errorf("standard input is not MCP: %w", err)
		}
		// The guard keeps no session, so notifications are dropped. A cancelled call just runs to its end.
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
			calls.Go(func() {
				if err := b.relay(ctx, request, local); err != nil {
					_ = local.Write(ctx, &jsonrpc.Response{ID: request.ID, Error: toRPCError(err)}) // the client is gone
				}
			})
		}
	}
}

type nopWriteCloser struct{ io.Writer }

func (nopWriteCloser) Close() error { return nil }

// relay gives each call a connection of its own, because the SDK's does not survive a refusal.
func (b Bridge) relay(ctx context.Context, request *jsonrpc.Request, local mcp.Connection) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	transport := mcp.StreamableClientTransport{Endpoint: strings.TrimRight(b.URL, "/") + "/mcp", HTTPClient: &http.Client{Transport: b}, MaxRetries: -1}
	guard, err := transport.Connect(ctx)
	if err != nil {
		return err
	}
	defer guard.Close()
	if err := guard.Write(ctx, request); err != nil {
		return err
	}
	for {
		message, err := guard.Read(ctx)
		if err == nil {
			err = local.Write(ctx, message)
		}
		if _, answered := message.(*jsonrpc.Response); answered || err != nil {
			return err
		}
	}
}

// RoundTrip adds the token. What is not MCP becomes an error here, so no redirect takes the token elsewhere.
func (b Bridge) RoundTrip(r *http.Request) (*http.Response, error) {
	token, err := b.Token()
	if err != nil {
		return nil, clientError(err.Error())
	}
	r = r.Clone(r.Context())
	maps.Copy(r.Header, b.Header)
	r.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return nil, noAnswer(err)
	}
	inProtocol := response.StatusCode >= http.StatusBadRequest && response.Header.Get("Content-Type") == "application/json"
	if response.StatusCode < http.StatusMultipleChoices || inProtocol {
		return response, nil
	}
	if response.StatusCode == http.StatusBadRequest && strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
		defer response.Body.Close()
		const maxReasonBytes = 300
		reason, _ := io.ReadAll(io.LimitReader(response.Body, maxReasonBytes)) // the SDK's own refusal, such as of an unknown method
		return nil, clientError("The request was refused: " + strings.TrimSpace(string(reason)))
	}
	_, err = remote.Read[json.RawMessage](response, nil)
	return nil, clientError(fmt.Sprint(err))
}

// clientError is a message that must reach the MCP client unchanged. The SDK would wrap it in its own.
type clientError string

func (e clientError) Error() string { return string(e) }

func noAnswer(err error) clientError {
	return clientError(fmt.Sprintf("No answer came from the guard (%v). The call may have taken effect: repeat it unchanged, and do not make the write another way.", err))
}

func toRPCError(err error) *jsonrpc.Error {
	message, isClientError := errors.AsType[clientError](err)
	if rpcErr, ok := errors.AsType[*jsonrpc.Error](err); ok && !isClientError {
		return rpcErr
	} else if !isClientError {
		message = noAnswer(err)
	}
	return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: string(message)}
}
