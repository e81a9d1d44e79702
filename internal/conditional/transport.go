package conditional

import (
	"context"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/wire"
)

// transport carries one system's requests. It is all that differs between HTTP, NATS and MCP: limits, classification
// and redaction are the Client's, and the rules see only the observation. Every error is a *transportError.
type transport interface {
	// send delivers a write at most once.
	send(ctx context.Context, cmd wire.Command, limit timeLimit) (reply, error)
	// query delivers a request whose answer comes back at once: a read, a lookup or a fence.
	query(ctx context.Context, tenant wire.Tenant, request wire.Request, limit timeLimit) (reply, error)
	// receive passes on the answers to queued sends until ctx ends. A transport that queues none returns at once.
	receive(ctx context.Context, handle ReplyHandler)
	// closeIdle drops the connections that no call is using. A session or a process ends with its last call from then on.
	closeIdle()
}

// ReplyHandler stores an answer that came separately. If it fails, the answer comes again.
type ReplyHandler func(ctx context.Context, message []byte) error

// timeLimit bounds one exchange. Waiting does not use up the time for the answer, or a busy guard would turn its own
// queue into unknown writes.
type timeLimit struct {
	// readyBy is when waiting for a free slot and a credential must end.
	readyBy time.Time
	// answer is how long the system then has.
	answer time.Duration
}

func newTimeLimit(timeout time.Duration) timeLimit {
	return timeLimit{readyBy: time.Now().Add(timeout), answer: timeout}
}

// reply is what came of an exchange.
type reply struct {
	wire.Response
	// queued is set when there is no response yet, because it will come through receive.
	queued bool
	// stale is set when the response made the guard drop a credential that it can renew.
	stale bool
	// expired is set when the connector's own rule says that the response refuses the credential, whatever its status.
	expired bool
}

// endpoint is a system, with the secrets to scrub from its answers and errors.
type endpoint struct {
	system  *connector.System
	secrets secrets
}

func newTransport(e *endpoint, c *Client) transport {
	switch {
	case e.system.NATS != nil:
		return &natsTransport{endpoint: e, broker: c.broker}
	case e.system.MCP != nil:
		return newMCPTransport(e, c.chains, c.sessions)
	default:
		return newHTTPTransport(e, c.chains)
	}
}
