// Package conditional makes one conditional request, read or lookup, and classifies what came of it.
// It owns the connections, credentials and limits of each system, and stores nothing but rotating tokens, through a TokenStore.
//
// A Client takes a rendered request and returns a wire.Observation. HTTP, NATS and MCP are implementations of one
// transport interface behind it, so no caller knows which a system uses.
//
// A call waits up to the operation's timeout for a free slot and its credential, and as long again for the
// answer, so it returns within twice that timeout.
package conditional

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/datakey"
	"example.com/guard/internal/wire"
)

// Client talks to every system. It is safe for concurrent use.
type Client struct {
	broker   Broker
	chains   *tokenChains
	sessions *sessionGroup
	keys     *datakey.Ring

	mu    sync.Mutex
	peers map[*connector.System]*peer
	// retained is nil until the first reload.
	retained *connector.Set
}

// New returns a Client. The broker may be nil if no system uses one.
func New(broker Broker) *Client {
	return &Client{broker: broker, chains: newTokenChains(), sessions: newSessionGroup(), peers: map[*connector.System]*peer{}}
}

// KeepTokensIn gives a new Client the store without which it spends no refresh token.
func (c *Client) KeepTokensIn(store TokenStore) { c.chains.store = store }

// UseKeys gives a new Client the keys by which it recognises fingerprinted values.
func (c *Client) UseKeys(keys *datakey.Ring) { c.keys = keys }

// Close waits until the tokens that are being refreshed are stored and every server that it started has ended, and drops
// every idle connection.
func (c *Client) Close() {
	c.sessions.close()
	c.chains.close()
	c.Retain(&connector.Set{})
}

// Retain drops the connections, processes and tokens of systems that are not in the set. Calls in flight carry on.
func (c *Client) Retain(set *connector.Set) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.retained = set
	systems := set.Systems()
	for system, p := range c.peers {
		if p.outlived || !slices.Contains(systems, system) {
			p.transport.closeIdle()
			delete(c.peers, system)
		}
	}
}

func (c *Client) peer(system *connector.System) *peer {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.peers[system]
	if p == nil {
		p = newPeer(system, c)
		c.peers[system] = p
		// A call that was decided before a reload must not leave a process behind it.
		if p.outlived = c.retained != nil && !slices.Contains(c.retained.Systems(), system); p.outlived {
			p.transport.closeIdle()
		}
	}
	return p
}

// Send sends the command exactly once.
func (c *Client) Send(ctx context.Context, op *connector.Operation, cmd wire.Command, vars wire.Vars) wire.Observation {
	p := c.peer(op.System)
	ctx, end := p.span(ctx, "send", cmd.Request.Method)
	answer, err := p.send(ctx, cmd, op.Timeout)
	switch f, _ := errors.AsType[*transportError](err); {
	case f != nil && f.unsendable:
		return end(wire.Observation{Outcome: wire.Rejected, Reason: f.reason})
	case err != nil:
		return end(errorObservation(err))
	case answer.queued:
		return end(wire.Observation{Outcome: wire.Accepted, Queued: true, Reason: "The broker has stored the command."})
	}
	o := c.Classify(op, vars, answer.Response)
	// The connector decides: a 401 that it calls unknown must not read as "nothing was written".
	if answer.expired || answer.stale && (o.Outcome == wire.Denied || !op.Covers(vars, answer.Response)) {
		o = vars.Kept(p.refusal(vars, answer.Response))
		o.StaleCredential = answer.stale
	}
	return end(o)
}

// Receive passes on the system's answers to queued sends, until ctx ends. It returns at once for a system that answers
// every send itself.
func (c *Client) Receive(ctx context.Context, system *connector.System, handle ReplyHandler) {
	c.peer(system).transport.receive(ctx, handle)
}

// Classify says what an answer to the operation's write means, however it arrived.
func (c *Client) Classify(op *connector.Operation, vars wire.Vars, response wire.Response) wire.Observation {
	return vars.Kept(c.peer(op.System).sanitize(op.Interpret(vars, response), vars, response))
}

// Read reads vars.Object, and then its parts. The outcome is Applied with its version, fields and parts, Absent,
// Denied or Retry.
func (c *Client) Read(ctx context.Context, op *connector.Operation, vars wire.Vars) wire.Observation {
	return vars.Kept(c.readWithParts(ctx, op, vars))
}

func (c *Client) readWithParts(ctx context.Context, op *connector.Operation, vars wire.Vars) wire.Observation {
	found := c.read(ctx, op, op.Object, vars)
	if found.Outcome != wire.Applied || !op.Object.HasParts() {
		return found
	}
	found.Parts = wire.Fields{}
	for _, part := range op.Object.Parts {
		switch o := c.read(ctx, op, part, vars); o.Outcome {
		case wire.Applied:
			maps.Copy(found.Parts, o.Fields)
			found.Fingerprints = append(found.Fingerprints, o.Fingerprints...)
		case wire.Absent:
			found.Parts[part.Name] = json.RawMessage("null")
		default:
			o.Reason = fmt.Sprintf("Its %s could not be read. %s", part.Name, o.Reason)
			return o
		}
	}
	return found
}

// readable is a record or one of its parts.
type readable interface {
	RenderRead(wire.Vars) (wire.Request, error)
	Interpret(wire.Vars, wire.Response) wire.Observation
}

func (c *Client) read(ctx context.Context, op *connector.Operation, what readable, vars wire.Vars) wire.Observation {
	p := c.peer(op.System)
	request, err := what.RenderRead(vars)
	if err != nil {
		return wire.Observation{Outcome: wire.Retry, Reason: p.scrubberFor(vars).sentence(fmt.Sprintf("The read could not be built: %v.", err))}
	}
	ctx, end := p.span(ctx, "read", request.Method)
	answer, err := p.queryWithRetry(ctx, vars.Tenant, request, op.Timeout)
	if err != nil {
		o := errorObservation(err)
		o.Outcome = wire.Retry
		return end(o)
	}
	if answer.expired {
		return end(p.refusal(vars, answer.Response))
	}
	return end(p.sanitize(what.Interpret(vars, answer.Response), vars, answer.Response))
}

// Lookup asks what became of the write, by the operation's Lookup or its Fence.
func (c *Client) Lookup(ctx context.Context, op *connector.Operation, lookup *connector.Lookup, vars wire.Vars) wire.Observation {
	p := c.peer(op.System)
	request, err := lookup.Render(vars)
	switch {
	case errors.Is(err, connector.ErrNoJob):
		// Absent does not settle the write. It allows a resend inside the dedupe window, whose answer names the job again.
		return wire.Observation{Outcome: wire.Absent, Reason: "No answer has named a job to poll."}
	case err != nil:
		return wire.Observation{Outcome: wire.Unknown, Reason: p.scrubberFor(vars).sentence(fmt.Sprintf("The lookup could not be built: %v.", err))}
	}
	ctx, end := p.span(ctx, "lookup", request.Method)
	answer, err := p.queryWithRetry(ctx, vars.Tenant, request, op.Timeout)
	if err != nil {
		return end(errorObservation(err))
	}
	o := p.sanitize(lookup.Interpret(vars, answer.Response), vars, answer.Response)
	if answer.expired {
		o = p.refusal(vars, answer.Response)
	}
	o.Receipt.Lookup = true
	return end(vars.Kept(o))
}

// Exchange makes one authenticated exchange and returns the answer as it came, secrets and all: see Sanitize.
// The request must write nothing, since it is repeated once after a stale credential. An error that wraps
// wire.ErrNotSent means that the request did not leave.
func (c *Client) Exchange(ctx context.Context, system *connector.System, tenant wire.Tenant, request wire.Request, timeout time.Duration) (wire.Response, error) {
	p := c.peer(system)
	ctx, end := p.span(ctx, "exchange", request.Method)
	answer, err := p.queryWithRetry(ctx, tenant, request, timeout)
	if err != nil {
		end(errorObservation(err))
		return wire.Response{}, err
	}
	end(wire.Observation{Receipt: &wire.Receipt{Status: answer.Status}})
	return answer.Response, nil
}

// HoldsSecret reports that a message repeats one of the system's credentials.
func (c *Client) HoldsSecret(system *connector.System, message []byte) bool {
	return slices.ContainsFunc(c.peer(system).recordScrubber().secrets, func(secret string) bool {
		return len(secret) >= connector.ShortestSecret && bytes.Contains(message, []byte(secret))
	})
}

// Sanitize returns an answer as it may be shown: without credentials, cookies or redacted fields.
func (c *Client) Sanitize(system *connector.System, response wire.Response) wire.Response {
	s := c.peer(system).recordScrubber()
	quotes := system.Quotes(c.keys, wire.Vars{}, system.Documents(response)...)
	if s.quotes = quotes.Record; response.Status >= http.StatusBadRequest {
		s.quotes = quotes.Error
	}
	body, _ := s.body(response.Body)
	header := s.header(response.Header)
	header.Del("Content-Length")
	return wire.Response{Status: response.Status, Header: header, Body: body}
}
