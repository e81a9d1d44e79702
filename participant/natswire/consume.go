package natswire

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// AckWait is how long the messages of a dead replica wait before another gets them.
	AckWait = 5 * time.Second

	concurrency = 16
	pullWait    = 2 * time.Second
	retryWait   = 250 * time.Millisecond
)

// Consume passes the stream's messages to handle, several at once, until ctx ends and those in progress are done.
// The handler acknowledges. Outages are logged once and waited out; a missing stream or consumer is created.
func Consume(ctx context.Context, js jetstream.JetStream, stream Stream, log *slog.Logger, handle func(context.Context, jetstream.Msg)) {
	p := &puller{js: js, stream: stream, handle: handle, busy: make(chan struct{}, concurrency)}
	defer p.running.Wait()
	for failing := false; ; {
		err := p.pull(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			log.WarnContext(ctx, "cannot read from NATS; retrying", "stream", stream.Name, "error", err)
		case err == nil && failing:
			log.InfoContext(ctx, "reading from NATS again", "stream", stream.Name)
		}
		if failing = err != nil; failing {
			p.consumer = nil
			select {
			case <-ctx.Done():
			case <-time.After(retryWait):
			}
		}
	}
}

type puller struct {
	js       jetstream.JetStream
	stream   Stream
	handle   func(context.Context, jetstream.Msg)
	consumer jetstream.Consumer
	busy     chan struct{}
	running  sync.WaitGroup
}

// pull asks only for as many messages as can start at once, so that none ages in a buffer.
func (p *puller) pull(ctx context.Context) error {
	select {
	case p.busy <- struct{}{}:
		<-p.busy
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := Connected(p.js); err != nil {
		return err
	}
	if p.consumer == nil {
		if err := p.attach(ctx); err != nil {
			return err
		}
	}
	round, cancel := context.WithTimeout(ctx, pullWait)
	defer cancel()
	batch, err := p.consumer.Fetch(cap(p.busy)-len(p.busy), jetstream.FetchContext(round))
	if err != nil {
		return fmt.Errorf("ask for messages: %w", err)
	}
	for msg := range batch.Messages() {
		p.busy <- struct{}{}
		p.running.Go(func() {
			defer func() { <-p.busy }()
			defer keepAlive(msg)()
			p.handle(ctx, msg)
		})
	}
	if errors.Is(batch.Error(), context.DeadlineExceeded) { // not even an "empty": check that the consumer is still there
		p.consumer = nil
		return nil
	}
	return batch.Error()
}

func (p *puller) attach(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, AckWait)
	defer cancel()
	if err := p.stream.Ensure(ctx, p.js); err != nil {
		return err
	}
	consumer, err := p.js.Consumer(ctx, p.stream.Name, p.stream.Consumer)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		consumer, err = p.js.CreateConsumer(ctx, p.stream.Name, jetstream.ConsumerConfig{
			Durable: p.stream.Consumer, AckPolicy: jetstream.AckExplicitPolicy, AckWait: AckWait,
		})
	}
	if err != nil {
		return fmt.Errorf("find or create the consumer %s: %w", p.stream.Consumer, err)
	}
	p.consumer = consumer
	return nil
}

// keepAlive holds off redelivery until the returned function is called.
func keepAlive(msg jetstream.Msg) func() {
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(AckWait / 4):
				_ = msg.InProgress() // at worst the message comes twice, which both sides expect
			}
		}
	}()
	return func() { close(done) }
}

// Connected says why the connection is down, or returns nil.
func Connected(js jetstream.JetStream) error {
	if js.Conn().IsConnected() {
		return nil
	}
	if cause := js.Conn().LastError(); cause != nil {
		return fmt.Errorf("not connected to NATS: %w", cause)
	}
	return errors.New("not connected to NATS")
}
