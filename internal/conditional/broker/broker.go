// Package broker is the guard's side of NATS: it publishes commands, asks queries and consumes results.
// It knows no database, and opens no connection until a system needs one.
package broker

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/guard/internal/connector"
	"example.com/guard/participant/natswire"
)

// Broker holds one connection for each system. It is safe for concurrent use.
type Broker struct {
	log *slog.Logger

	mu     sync.Mutex
	links  map[linkKey]*link
	closed bool
}

// linkKey includes the credentials, so that one system's are never used for another.
type linkKey struct{ system, url, credentialsFile, token string }

type link struct {
	mu     sync.Mutex
	js     jetstream.JetStream
	closed bool
	// ready is set once the command stream is known to exist.
	ready atomic.Bool
}

var errClosed = errors.New("the guard is shutting down")

// New returns a broker with no connection.
func New(log *slog.Logger) *Broker {
	return &Broker{log: cmp.Or(log, slog.Default()), links: map[linkKey]*link{}}
}

// open returns the system's link, which may be waiting for its server.
func (b *Broker) open(system *connector.System) (*link, error) {
	if system.NATS == nil {
		return nil, fmt.Errorf("the connector of %s has no `nats`", system.Name)
	}
	key := linkKey{string(system.Name), system.NATS.URL, system.NATS.CredentialsFile, system.NATS.Token}
	b.mu.Lock()
	l := b.links[key]
	if l == nil {
		l = &link{closed: b.closed}
		b.links[key] = l
	}
	b.mu.Unlock()

	l.mu.Lock() // a slow dial holds up only its own system
	defer l.mu.Unlock()
	if l.closed {
		return nil, errClosed
	}
	if l.js == nil {
		js, err := b.connect(key)
		if err != nil {
			return nil, err
		}
		l.js = js
	}
	return l, nil
}

func (b *Broker) connect(key linkKey) (jetstream.JetStream, error) {
	if err := natswire.CheckSystem(key.system); err != nil {
		return nil, err
	}
	if key.url == "" { // the client would pick a default server
		return nil, fmt.Errorf("the connector of %s has no NATS URL", key.system)
	}
	options := []nats.Option{
		nats.Name("guard"),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			b.log.Warn("NATS reported an error", "system", key.system, "error", err)
		}),
	}
	if key.credentialsFile != "" {
		options = append(options, nats.UserCredentials(key.credentialsFile))
	}
	if key.token != "" {
		options = append(options, nats.Token(key.token))
	}
	return natswire.Connect(key.url, options...)
}

// Close closes every connection. End the contexts given to Consume first.
func (b *Broker) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	for _, l := range b.links {
		l.mu.Lock()
		l.closed = true
		if l.js != nil {
			l.js.Conn().Close()
		}
		l.mu.Unlock()
	}
}
