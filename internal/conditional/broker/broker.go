// Package broker is the guard's NATS client. [Broker.Publish] queues a write, [Broker.Query] makes a read or a lookup,
// and [Broker.Consume] receives results. It uses no database, and connects only when a system needs it, so a guard
// without NATS connectors needs no broker.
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

	mu          sync.Mutex
	connections map[connectionKey]*connection
	closed      bool
}

// connectionKey includes the credentials, so that one system's are never used for another.
type connectionKey struct{ system, url, credentialsFile, token string }

type connection struct {
	mu     sync.Mutex
	js     jetstream.JetStream
	closed bool
	// ready is set once the command stream is known to exist.
	ready atomic.Bool
}

var errClosed = errors.New("the guard is shutting down")

// New returns a broker with no connection.
func New(log *slog.Logger) *Broker {
	return &Broker{log: cmp.Or(log, slog.Default()), connections: map[connectionKey]*connection{}}
}

// open returns the system's connection, which may still be connecting.
func (b *Broker) open(system *connector.System) (*connection, error) {
	if system.NATS == nil {
		return nil, fmt.Errorf("the connector of %s has no `nats`", system.Name)
	}
	key := connectionKey{string(system.Name), system.NATS.URL, system.NATS.CredentialsFile, system.NATS.Token}
	b.mu.Lock()
	conn := b.connections[key]
	if conn == nil {
		conn = &connection{closed: b.closed}
		b.connections[key] = conn
	}
	b.mu.Unlock()

	conn.mu.Lock() // a slow dial blocks only its own system
	defer conn.mu.Unlock()
	if conn.closed {
		return nil, errClosed
	}
	if conn.js == nil {
		js, err := b.connect(key)
		if err != nil {
			return nil, err
		}
		conn.js = js
	}
	return conn, nil
}

func (b *Broker) connect(key connectionKey) (jetstream.JetStream, error) {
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
	for _, conn := range b.connections {
		conn.mu.Lock()
		conn.closed = true
		if conn.js != nil {
			conn.js.Conn().Close()
		}
		conn.mu.Unlock()
	}
}
