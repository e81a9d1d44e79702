package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/access"
	"example.com/guard/internal/access/jwt"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/embeddedpg"
)

// Both servers take their settings from the variables of the sample inventory's configuration.
const (
	listenVariable   = "GUARD_LISTEN"
	databaseVariable = "GUARD_DATABASE_URL"
	stubVariable     = "INVENTORY_URL"
	agentName        = "agent"
	secret           = "a benchmark secret of thirty-two bytes"
	// poolSize is the guard's default, and what DBOS gets too.
	poolSize = 20
)

// harness is what a run shares: one PostgreSQL, one stub, and the guard's files.
type harness struct {
	dir, guardBinary string
	postgres         *embeddedpg.Server
	db               *pgx.Conn
	stub             stub
	stubURL          string
	closers          []func()
}

func newHarness(ctx context.Context, guardBinary string) (_ *harness, err error) {
	r := &harness{guardBinary: guardBinary}
	defer func() {
		if err != nil {
			r.close()
		}
	}()
	if r.dir, err = os.MkdirTemp("", "guard-bench-"); err != nil {
		return nil, err
	}
	r.closers = append(r.closers, func() { _ = os.RemoveAll(r.dir) })
	if r.postgres, err = embeddedpg.Start(ctx, r.dir); err != nil {
		return nil, err
	}
	r.closers = append(r.closers, func() { _ = r.postgres.Stop() })
	if r.db, err = pgx.Connect(ctx, r.postgres.URL()); err != nil {
		return nil, err
	}
	var durable bool
	if err := r.db.QueryRow(ctx, `SELECT current_setting('fsync') = 'on' AND current_setting('synchronous_commit') = 'on'`).Scan(&durable); err != nil || !durable {
		return nil, cmp.Or(err, errors.New("PostgreSQL does not sync its commits"))
	}
	if err := r.recycleWAL(ctx); err != nil {
		return nil, err
	}
	listener, err := listen(ctx)
	if err != nil {
		return nil, err
	}
	go r.stub.serve(listener)
	r.stubURL, r.closers = "http://"+listener.Addr().String(), append(r.closers, func() { _ = listener.Close() })
	return r, errors.Join(r.write("inventory.yaml", inventory.Connector), r.write("saga.yaml", inventory.Saga),
		r.write("guard.yaml", fmt.Appendf(nil, "%s\nsagas: [saga.yaml]\nlog: {level: warn}\ndatabase_connections: %d\n", inventory.Config, poolSize)))
}

func (r *harness) write(name string, text []byte) error {
	return os.WriteFile(filepath.Join(r.dir, name), text, 0o600)
}

// recycleWAL gives the new cluster the spare log files that one in service has. Until its first checkpoints,
// PostgreSQL would else stop every commit while it makes each file.
func (r *harness) recycleWAL(ctx context.Context) error {
	const files = 32
	statements := []string{"ALTER SYSTEM SET min_wal_size = '1GB'", "SELECT pg_reload_conf()"}
	for range files {
		statements = append(statements, "SELECT pg_logical_emit_message(true, 'bench', '')", "SELECT pg_switch_wal()")
	}
	for _, sql := range append(statements, "CHECKPOINT") {
		if _, err := r.db.Exec(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}

func listen(ctx context.Context) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
}

func (r *harness) close() {
	for _, closer := range slices.Backward(r.closers) {
		closer()
	}
}

// server is a process under test.
type server struct {
	name, address, database, token string
	pid                            int
}

func (r *harness) start(ctx context.Context, name, program string, args ...string) (s *server, err error) {
	s = &server{name: name}
	if s.database, err = r.postgres.EnsureDatabase(ctx, name); err != nil {
		return nil, err
	}
	free, err := listen(ctx)
	if err != nil {
		return nil, err
	}
	s.address = free.Addr().String()
	_ = free.Close()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr = os.Stderr
	cmd.Env = append(os.Environ(), listenVariable+"="+s.address, databaseVariable+"="+s.database, stubVariable+"="+r.stubURL, "INVENTORY_TOKEN=stub", "GUARD_JWT_SECRET="+secret)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s.pid, r.closers = cmd.Process.Pid, append(r.closers, func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	const startTimeout = time.Minute
	for end := time.Now().Add(startTimeout); time.Now().Before(end) && ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if err = s.withConn(ctx, func(c *conn) error { return c.do(http.MethodGet, "/readyz", "", "", http.StatusOK, "") }); err == nil {
			return s, nil
		}
	}
	return nil, fmt.Errorf("%s did not start: %w", name, cmp.Or(err, ctx.Err()))
}

func (r *harness) startDBOS(ctx context.Context) (*server, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return r.start(ctx, "dbos", self, "--serve-dbos")
}

func (r *harness) startGuard(ctx context.Context, name string) (*server, error) {
	return r.startGuardWith(ctx, name, "guard.yaml")
}

// startGuardWith runs the real `guard serve` on a database of that name, and grants an agent its own tasks.
func (r *harness) startGuardWith(ctx context.Context, name, configFile string) (*server, error) {
	s, err := r.start(ctx, name, r.guardBinary, "serve", "--config", filepath.Join(r.dir, configFile))
	if err != nil {
		return nil, err
	}
	if s.token, err = sign(agentName, "agents", config.Default().Auth.AdminGroup); err != nil {
		return nil, err
	}
	return s, s.putGrant(ctx, "agents", `{"principal":"group:agents","permissions":["read","act","compensate"],"systems":["*"],"tasks":"own"}`)
}

func sign(subject access.Subject, groups ...string) (string, error) {
	keys := config.Default().Auth
	keys.Issuer, keys.Audience, keys.HS256Secret = "https://idp.example", "guard", secret
	return jwt.Sign(keys, access.Identity{Tenant: inventory.Tenant, Subject: subject, Groups: groups}, 2*time.Hour)
}

func (s *server) putGrant(ctx context.Context, id, grant string) error {
	return s.withConn(ctx, func(c *conn) error { return c.do(http.MethodPut, "/v1/grants/"+id, "", grant, http.StatusOK, "") })
}
