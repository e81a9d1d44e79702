package broker

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/wire"
	"example.com/guard/participant/natswire"
)

// ParseReply decodes a result and checks only its format. The caller must check that the write belongs to the system
// that sent it.
func ParseReply(data []byte) (wire.Reply, error) {
	result, err := natswire.ParseResult(data)
	if err != nil {
		return wire.Reply{}, err
	}
	return wire.Reply{Tenant: wire.Tenant(result.Tenant), ID: wire.WriteID(result.ID), Attempt: result.Attempt, Response: response(result)}, nil
}

func response(result natswire.Result) wire.Response {
	header := make(http.Header, len(result.Headers))
	for name, value := range result.Headers {
		header.Set(name, value)
	}
	return wire.Response{Status: result.Status, Header: header, Body: []byte(result.Body)}
}

const (
	firstRedelivery = 200 * time.Millisecond
	// maxDoublings puts the longest delay at 12.8 seconds.
	maxDoublings = 6
	reopenWait   = 5 * time.Second
)

// Consume passes the system's results to handle, several at once and each at least once, until ctx ends.
// Replicas share the work. A result is acknowledged when handle returns nil, and else comes again after a delay.
func (b *Broker) Consume(ctx context.Context, system *connector.System, handle func(ctx context.Context, data []byte) error) {
	log := b.log.With("system", system.Name)
	conn, err := b.open(system)
	for ; err != nil; conn, err = b.open(system) { // a credentials file may yet be mounted
		if errors.Is(err, errClosed) {
			return
		}
		log.ErrorContext(ctx, "cannot open a connection to NATS; retrying", "error", err)
		select {
		case <-ctx.Done():
			return
		case <-time.After(reopenWait):
		}
	}
	natswire.Consume(ctx, conn.js, natswire.Results(string(system.Name)), log, func(ctx context.Context, msg jetstream.Msg) {
		// If an acknowledgement of either kind is lost, the broker redelivers by itself.
		err := handle(ctx, msg.Data())
		if err == nil {
			_ = msg.Ack()
			return
		}
		if ctx.Err() == nil {
			log.WarnContext(ctx, "a result could not be recorded; it will be redelivered", "error", err)
		}
		_ = msg.NakWithDelay(redeliveryDelay(msg))
	})
}

func redeliveryDelay(msg jetstream.Msg) time.Duration {
	meta, err := msg.Metadata()
	if err != nil {
		return firstRedelivery
	}
	return firstRedelivery << min(meta.NumDelivered-1, maxDoublings)
}
