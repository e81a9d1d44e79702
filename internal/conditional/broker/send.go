package broker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"
	"unicode/utf8"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/propagation"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/wire"
	"example.com/guard/participant/natswire"
)

// duplicateRounds is how many duplicate windows a resend waits before it reports that the stream is misconfigured.
const duplicateRounds = 10

// Publish returns nil once JetStream has stored the command. An error wraps wire.ErrNotSent only if the command
// surely is not stored and never will be.
func (b *Broker) Publish(ctx context.Context, system *connector.System, command wire.Command) error {
	message := envelope(ctx, command.Tenant, command.Request)
	message.ID, message.Attempt = string(command.ID), command.Attempt
	conn, data, err := b.prepare(ctx, system, message)
	if err != nil {
		return notSent(err)
	}
	stream := natswire.Commands(string(system.Name))
	if !conn.ready.Load() {
		if err := stream.Ensure(ctx, conn.js); err != nil {
			return notSent(err)
		}
		conn.ready.Store(true)
	}
	for range duplicateRounds {
		ack, err := stream.Publish(ctx, conn.js, data, jetstream.WithMsgID(natswire.MessageID(message.Tenant, message.ID)))
		if err != nil {
			return classify(fmt.Errorf("publish to %s: %w", stream.Subject, err))
		}
		if !ack.Duplicate {
			return nil
		}
		// The stream dropped this attempt as a duplicate of the last, but the service must receive it to answer it.
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait out the duplicate window of %s: %w", stream.Name, ctx.Err())
		case <-time.After(natswire.DuplicateWindow):
		}
	}
	return fmt.Errorf("the stream %s drops the resend as a duplicate: set its duplicate window to %s", stream.Name, natswire.DuplicateWindow)
}

// Query sends a read, a lookup or a fence, and waits for the answer until ctx ends.
func (b *Broker) Query(ctx context.Context, system *connector.System, tenant wire.Tenant, request wire.Request) (wire.Response, error) {
	conn, data, err := b.prepare(ctx, system, envelope(ctx, tenant, request))
	if err != nil {
		return wire.Response{}, notSent(err)
	}
	subject := natswire.QuerySubject(string(system.Name))
	msg, err := conn.js.Conn().RequestWithContext(ctx, subject, data)
	if err != nil {
		return wire.Response{}, classify(fmt.Errorf("ask %s: %w", subject, err))
	}
	result, err := natswire.ParseAnswer(msg.Data)
	if err != nil {
		return wire.Response{}, fmt.Errorf("read the answer from %s: %w", subject, err)
	}
	return response(result), nil
}

func envelope(ctx context.Context, tenant wire.Tenant, r wire.Request) natswire.Request {
	headers := propagation.MapCarrier{}
	maps.Copy(headers, r.Header)
	propagation.TraceContext{}.Inject(ctx, headers)
	return natswire.Request{Tenant: string(tenant), Method: r.Method, Path: r.Path, Headers: headers, Body: string(r.Body)}
}

// prepare does all that can fail before a message leaves.
func (b *Broker) prepare(ctx context.Context, system *connector.System, message natswire.Request) (*connection, []byte, error) {
	if !utf8.ValidString(message.Body) {
		return nil, nil, fmt.Errorf("%w: a body sent over NATS must be UTF-8 text", wire.ErrUnsendable)
	}
	data, err := json.Marshal(message)
	if err != nil {
		return nil, nil, fmt.Errorf("encode the message: %w", err)
	}
	conn, err := b.open(system)
	if err != nil {
		return nil, nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	return conn, data, natswire.Connected(conn.js)
}

// classify marks the errors that prove that a message was not delivered. A timeout or a closed connection proves
// nothing.
func classify(err error) error {
	const exceedsStreamMaximum = 10054
	if api, ok := errors.AsType[*jetstream.APIError](err); errors.Is(err, nats.ErrMaxPayload) || ok && api.ErrorCode == exceedsStreamMaximum {
		return fmt.Errorf("%w: %w", wire.ErrUnsendable, err)
	}
	for _, sure := range []error{nats.ErrReconnectBufExceeded, nats.ErrNoResponders, jetstream.ErrNoStreamResponse} {
		if errors.Is(err, sure) {
			return notSent(err)
		}
	}
	return err
}

func notSent(err error) error {
	if errors.Is(err, wire.ErrNotSent) {
		return err
	}
	return fmt.Errorf("%w: %w", wire.ErrNotSent, err)
}
