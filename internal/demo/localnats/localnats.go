// Package localnats runs a real NATS server with JetStream inside this process, on loopback, so that the demo and
// tests need no installed broker. Call [Start] and connect to [Server.URL]; [Server.Stop] and [Server.Restart]
// simulate an outage.
package localnats

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

const (
	host         = "127.0.0.1"
	startTimeout = time.Minute
)

// Server is a broker that can be stopped and started again. It asks for no credentials.
type Server struct {
	dir string

	mu      sync.Mutex
	port    int
	running *server.Server
}

// Start runs a broker on a free port, with its streams under dir.
func Start(dir string) (*Server, error) {
	s := &Server{dir: dir, port: server.RANDOM_PORT}
	if err := s.start(); err != nil {
		return nil, err
	}
	return s, nil
}

// URL is where clients connect. It stays the same across restarts.
func (s *Server) URL() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return "nats://" + net.JoinHostPort(host, strconv.Itoa(s.port))
}

// Stop shuts the broker down, if it is running, and keeps its data.
func (s *Server) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stop()
}

// Restart stops the broker if it is running, and starts it on the same port with the same data.
func (s *Server) Restart() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stop()
	// The kernel may have assigned the port to a short-lived connection meanwhile.
	deadline := time.Now().Add(startTimeout)
	for {
		err := s.start()
		if err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(200 * time.Millisecond)
	}
}

func (s *Server) stop() {
	if s.running != nil {
		s.running.Shutdown()
		s.running.WaitForShutdown()
		s.running = nil
	}
}

func (s *Server) start() error {
	broker, err := server.NewServer(&server.Options{
		Host: host, Port: s.port, JetStream: true, StoreDir: s.dir, NoSigs: true,
		JetStreamMaxMemory: 64 << 20, JetStreamMaxStore: 4 << 30,
	})
	if err != nil {
		return fmt.Errorf("configure NATS: %w", err)
	}
	log := fatalLog{cause: make(chan error, 1)}
	broker.SetLogger(log, false, false)
	s.running = broker
	broker.Start()
	if err := ready(broker, log.cause); err != nil {
		s.stop()
		return fmt.Errorf("start NATS: %w", err)
	}
	if address, ok := broker.Addr().(*net.TCPAddr); ok {
		s.port = address.Port
	}
	return nil
}

func ready(broker *server.Server, fatal <-chan error) error {
	for deadline := time.Now().Add(startTimeout); time.Now().Before(deadline); {
		select {
		case err := <-fatal:
			return err
		default:
		}
		if broker.ReadyForConnections(50 * time.Millisecond) {
			return nil
		}
	}
	return errors.New("it did not come up in time")
}

// fatalLog captures why the server could not start, which it reports only to its logger.
type fatalLog struct{ cause chan error }

func (l fatalLog) Fatalf(format string, v ...any) {
	select {
	case l.cause <- fmt.Errorf(format, v...):
	default:
	}
}

func (fatalLog) Noticef(string, ...any) {}
func (fatalLog) Warnf(string, ...any)   {}
func (fatalLog) Errorf(string, ...any)  {}
func (fatalLog) Debugf(string, ...any)  {}
func (fatalLog) Tracef(string, ...any)  {}
