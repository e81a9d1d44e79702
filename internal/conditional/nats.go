package conditional

import (
	"context"
	"errors"
	"maps"

	"example.com/guard/internal/conditional/broker"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/wire"
)

// Broker holds the NATS connections, which outlive a reload of the connectors.
// An error that wraps wire.ErrNotSent means that the message surely did not leave.
type Broker interface {
	Publish(ctx context.Context, system *connector.System, command wire.Command) error
	Query(ctx context.Context, system *connector.System, tenant wire.Tenant, request wire.Request) (wire.Response, error)
	Consume(ctx context.Context, system *connector.System, handle func(ctx context.Context, message []byte) error)
}

// ParseReply reads a message that Client.Receive passed on. It checks the form only.
func ParseReply(message []byte) (wire.Reply, error) { return broker.ParseReply(message) }

// natsTransport queues a write with the broker, and gets its answer as a message of its own.
type natsTransport struct {
	*endpoint
	// broker is nil in a process that has none.
	broker Broker
}

func (t *natsTransport) send(ctx context.Context, cmd wire.Command, limit timeLimit) (reply, error) {
	if t.broker == nil {
		return reply{}, t.noBroker()
	}
	ctx, cancel := context.WithTimeout(ctx, limit.answer)
	defer cancel()
	cmd.Request = t.withFixedHeaders(cmd.Request)
	return reply{queued: true}, t.brokerError(t.broker.Publish(ctx, t.system, cmd))
}

func (t *natsTransport) query(ctx context.Context, tenant wire.Tenant, request wire.Request, limit timeLimit) (reply, error) {
	if t.broker == nil {
		return reply{}, t.noBroker()
	}
	ctx, cancel := context.WithTimeout(ctx, limit.answer)
	defer cancel()
	response, err := t.broker.Query(ctx, t.system, tenant, t.withFixedHeaders(request))
	if err == nil && int64(len(response.Body)) > t.system.MaxReplyBytes {
		return reply{}, t.tooLarge(response.Status)
	}
	return reply{Response: response}, t.brokerError(err)
}

func (t *natsTransport) receive(ctx context.Context, handle ReplyHandler) {
	if t.broker != nil {
		t.broker.Consume(ctx, t.system, handle)
	}
}

func (*natsTransport) closeIdle() {}

func (t *natsTransport) noBroker() error {
	return t.notSent("%s is reached through NATS, and this process has no broker.", t.system.Name)
}

func (t *natsTransport) withFixedHeaders(request wire.Request) wire.Request {
	if len(t.system.Headers) > 0 {
		header := maps.Clone(t.system.Headers)
		maps.Copy(header, request.Header)
		request.Header = header
	}
	return request
}

func (t *natsTransport) brokerError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, wire.ErrUnsendable):
		return t.unsendable("The broker cannot take the message for %s: %s.", t.system.Name, describeError(err))
	case errors.Is(err, wire.ErrNotSent):
		f := t.notSent("The broker did not take the message for %s: %s.", t.system.Name, describeError(err))
		f.throttled = true
		return f
	default:
		return t.maybeSent("No answer came through the broker for %s: %s.", t.system.Name, describeError(err))
	}
}
