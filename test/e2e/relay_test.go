package e2e

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
)

// deadAddress returns a loopback address that refuses connections. The test holds its port, as the near end of a
// connection, so that no other test's server can take it.
func deadAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	conn, err := new(net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}}).Dial("tcp", listener.Addr().String())
	must(t, err)
	t.Cleanup(func() { _, _ = conn.Close(), listener.Close() })
	return conn.LocalAddr().String()
}

// relay stands between a guard and its database. It keeps all that the guard sends, and can lose an answer.
type relay struct {
	// down cuts the guard off.
	down atomic.Bool

	mu     sync.Mutex
	sent   []*bytes.Buffer
	marker []byte
}

// startRelayed starts the guard of a prepared world behind a relay.
func (w *world) startRelayed() *relay {
	w.t.Helper()
	database, err := url.Parse(w.Config.DatabaseURL)
	must(w.t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(w.t, err)
	w.t.Cleanup(func() { _ = listener.Close() })
	r, target := &relay{}, database.Host
	go func() {
		for {
			guard, err := listener.Accept()
			if err != nil {
				return
			}
			go r.serve(guard, target)
		}
	}()
	query := database.Query()
	query.Set("sslmode", "disable")
	database.Host, database.RawQuery = listener.Addr().String(), query.Encode()
	w.Config.DatabaseURL = database.String()
	w.Use(w.Replica())
	w.Grant()
	return r
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func (r *relay) serve(guard net.Conn, target string) {
	defer guard.Close()
	database, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	var sent bytes.Buffer
	var lose atomic.Bool
	r.mu.Lock()
	r.sent = append(r.sent, &sent)
	r.mu.Unlock()
	go func() {
		defer database.Close()
		_, _ = io.Copy(writerFunc(func(p []byte) (int, error) {
			if r.down.Load() {
				return 0, io.ErrClosedPipe
			}
			r.mu.Lock()
			if sent.Write(p); r.marker != nil && bytes.Contains(p, r.marker) {
				r.marker = nil
				lose.Store(true)
			}
			r.mu.Unlock()
			return database.Write(p)
		}), guard)
	}()
	_, _ = io.Copy(writerFunc(func(p []byte) (int, error) {
		if lose.Load() {
			return 0, io.ErrClosedPipe
		}
		return guard.Write(p)
	}), database)
}

// loseAnswerTo lets the next statement that holds the text commit, and then cuts its connection.
func (r *relay) loseAnswerTo(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.marker = []byte(text)
}

func (r *relay) carried(text string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, sent := range r.sent {
		if bytes.Contains(sent.Bytes(), []byte(text)) {
			return true
		}
	}
	return false
}
