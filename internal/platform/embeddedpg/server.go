// Package embeddedpg runs the guard's own PostgreSQL under a data directory, for setups that name no database. The
// server listens on loopback only and lives no longer than the process that started it.
//
// Call [Start], then [Server.EnsureDatabase] for a URL, and [Server.Stop] at the end. A tool that may run beside a
// guard uses [Attach].
package embeddedpg

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
)

// What a data directory holds.
const (
	lockFile     = "postgres.lock"
	passwordFile = "postgres.password"
	pidFile      = "postgres.pid"
	logFile      = "postgres.log"
	clusterDir   = "postgres"
)

const (
	host      = "127.0.0.1"
	superuser = "guard"
)

// ErrInUse means that another process holds the data directory.
var ErrInUse = errors.New("another guard is using this data directory")

// Server is a PostgreSQL that this process owns.
type Server struct {
	dir        string
	disposable bool
	lock       *flock.Flock
	account    account
	binaries   binaries
	password   string
	port       int

	mu      sync.Mutex
	process *process
	stopped bool
}

// Start runs PostgreSQL under dir, creating the cluster on first use. ctx bounds the start only: the
// server runs until Stop, so that a guard can still drain after a signal.
func Start(ctx context.Context, dir string) (*Server, error) {
	return start(ctx, &Server{dir: dir})
}

// StartDisposable is Start for throwaway data: nothing is synced to disk, and many more
// connections are allowed.
func StartDisposable(ctx context.Context, dir string) (*Server, error) {
	return start(ctx, &Server{dir: dir, disposable: true})
}

func start(ctx context.Context, s *Server) (*Server, error) {
	if err := s.open(ctx); err != nil {
		return nil, fmt.Errorf("embedded PostgreSQL in %s: %w", s.dir, errors.Join(err, s.Stop()))
	}
	return s, nil
}

func (s *Server) open(ctx context.Context) (err error) {
	if s.dir, err = filepath.Abs(s.dir); err != nil {
		return err
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	s.lock = flock.New(s.path(lockFile))
	if locked, err := s.lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return fmt.Errorf("%w; stop it, choose another --data-dir, or give both one database_url", ErrInUse)
	}
	if err := s.prepareCluster(ctx); err != nil {
		return err
	}
	if err := os.Rename(s.path(logFile), s.path(logFile+".old")); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	// Another program can take a port between our test and the server's bind.
	for range 20 {
		// These are below the ephemeral range, so no outgoing connection takes the port during a Restart.
		s.port = 15000 + rand.IntN(17000) //nolint:gosec // A port number is no secret.
		if err = s.launch(ctx); !errors.Is(err, errPortTaken) {
			break
		}
	}
	return err
}

func (s *Server) path(name string) string { return filepath.Join(s.dir, name) }

func (s *Server) address() string { return net.JoinHostPort(host, strconv.Itoa(s.port)) }

func (s *Server) databaseURL(name string) string {
	u := url.URL{
		Scheme: "postgres", User: url.UserPassword(superuser, s.password),
		Host: s.address(), Path: "/" + name, RawQuery: "sslmode=disable",
	}
	return u.String()
}

// URL connects to the server's default database. It holds the password, so it must not be logged.
func (s *Server) URL() string { return s.databaseURL("postgres") }

// EnsureDatabase creates the database unless it exists, and returns its URL.
func (s *Server) EnsureDatabase(ctx context.Context, name string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	conn, err := pgx.Connect(ctx, s.URL())
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	var exists bool
	err = conn.QueryRow(ctx, `select exists (select from pg_database where datname = $1)`, name).Scan(&exists)
	if err == nil && !exists {
		_, err = conn.Exec(ctx, "create database "+pgx.Identifier{name}.Sanitize())
	}
	if err != nil {
		return "", fmt.Errorf("create database %q: %w", name, err)
	}
	return s.databaseURL(name), nil
}

// Stop shuts the server down cleanly and frees the data directory. It may be called more than once.
func (s *Server) Stop() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
	err := s.halt(syscall.SIGINT)
	if s.lock != nil {
		err = errors.Join(err, s.lock.Unlock())
	}
	return err
}

// Crash ends every server process at once, with no checkpoint, so that Restart must recover from the
// write-ahead log. The data directory stays locked.
func (s *Server) Crash() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.halt(syscall.SIGQUIT)
}

// Restart brings a running or crashed server up again at the same address.
func (s *Server) Restart(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return errors.New("the server was stopped; start a new one")
	}
	if err := s.halt(syscall.SIGINT); err != nil {
		return err
	}
	return s.launch(ctx)
}

func (s *Server) halt(signal syscall.Signal) error {
	p := s.process
	if p == nil {
		return nil
	}
	s.process = nil
	return p.terminate(signal)
}
