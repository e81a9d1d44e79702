package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/access"
	"example.com/guard/internal/access/jwt"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/embeddedpg"
)

// All servers take their settings from the variables of the sample inventory's configuration.
const (
	listenVariable   = "GUARD_LISTEN"
	databaseVariable = "GUARD_DATABASE_URL"
	stubVariable     = "INVENTORY_URL"
	agentName        = "agent"
	secret           = "a benchmark secret of thirty-two bytes"
	// poolSize is the guard's default, and what DBOS gets too.
	poolSize = 20
)

var (
	//go:embed orders.yaml
	ordersConnector []byte
	//go:embed order-pair.yaml
	ordersSaga []byte
)

// harness is what a run shares: one PostgreSQL, one stub, and the guard's files.
type harness struct {
	dir, guardBinary string
	restate          restateSetup
	postgres         *embeddedpg.Server
	db               *pgx.Conn
	stub             stub
	stubURL          string
	closers          []func()
}

func newHarness(ctx context.Context, guardBinary string, restate restateSetup) (_ *harness, err error) {
	r := &harness{guardBinary: guardBinary, restate: restate}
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
	if err := r.preparePostgres(ctx); err != nil {
		return nil, err
	}
	listener, err := listen(ctx)
	if err != nil {
		return nil, err
	}
	go r.stub.serve(listener)
	r.stubURL, r.closers = "http://"+listener.Addr().String(), append(r.closers, func() { _ = listener.Close() })
	settings := strings.Replace(string(inventory.Config), "[inventory.yaml]", "[inventory.yaml, orders.yaml]", 1)
	return r, errors.Join(
		r.write("inventory.yaml", inventory.Connector), r.write("saga.yaml", inventory.Saga), r.write("orders.yaml", ordersConnector), r.write("order-pair.yaml", ordersSaga),
		r.write("guard.yaml", fmt.Appendf(nil, "%s\nsagas: [saga.yaml, order-pair.yaml]\nlog: {level: warn}\ndatabase_connections: %d\n", settings, poolSize)))
}

func (r *harness) write(name string, text []byte) error {
	return os.WriteFile(filepath.Join(r.dir, name), text, 0o600)
}

func listen(ctx context.Context) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
}

// freeAddresses are different ones on loopback that servers can take.
func freeAddresses(ctx context.Context, n int) (addresses []string, err error) {
	for range n {
		free, err := listen(ctx)
		if err != nil {
			return nil, err
		}
		defer free.Close()
		addresses = append(addresses, free.Addr().String())
	}
	return addresses, nil
}

func (r *harness) close() { r.closeSince(0) }

// closeSince ends what has been started since there were that many closers.
func (r *harness) closeSince(mark int) {
	for _, closer := range slices.Backward(r.closers[mark:]) {
		closer()
	}
	r.closers = r.closers[:mark]
}

// server is a coordinator under test.
type server struct {
	name, address, database, token string
	sagas                          route
	// pid is its process, and helpers are any others that it needs, apart from PostgreSQL.
	pid     int
	helpers []int
	// db is the benchmark's own connection to its database, if it has one.
	db    *pgx.Conn
	seals bool
}

// route is where a server takes a saga, and the status that it answers with.
type route struct {
	path   string
	status int
}

func (s *server) pids() []int { return append([]int{s.pid}, s.helpers...) }

// start runs a server on a new database, which is dropped when the server is ended.
func (r *harness) start(ctx context.Context, name, program string, args ...string) (s *server, err error) {
	s = &server{name: name, sagas: route{"/v1/sagas", http.StatusCreated}}
	database := "bench_" + name
	if s.database, err = r.postgres.EnsureDatabase(ctx, database); err != nil {
		return nil, err
	}
	if s.db, err = pgx.Connect(ctx, s.database); err != nil {
		return nil, err
	}
	db := s.db
	r.closers = append(r.closers, func() {
		_ = db.Close(ctx)
		if err := execAll(ctx, r.db, "DROP DATABASE "+pgx.Identifier{database}.Sanitize()+" WITH (FORCE)"); err != nil && ctx.Err() == nil {
			fmt.Fprintln(os.Stderr, "bench:", err)
		}
	})
	addresses, err := freeAddresses(ctx, 1)
	if err != nil {
		return nil, err
	}
	s.address = addresses[0]
	if s.pid, err = r.spawn(ctx, r.environment(s), program, args...); err != nil {
		return nil, err
	}
	return s, s.await(ctx, func(c *conn) error { return c.do(http.MethodGet, "/readyz", "", "", http.StatusOK, "") })
}

func (r *harness) environment(s *server) []string {
	return append(os.Environ(), listenVariable+"="+s.address, databaseVariable+"="+s.database, stubVariable+"="+r.stubURL, "INVENTORY_TOKEN=stub", "GUARD_JWT_SECRET="+secret)
}

func (r *harness) spawn(ctx context.Context, env []string, program string, args ...string) (pid int, err error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr, cmd.Env = os.Stderr, env
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	ended := make(chan struct{})
	go func() { _ = cmd.Wait(); close(ended) }() // it has said why
	r.closers = append(r.closers, func() { _ = cmd.Process.Kill(); <-ended })
	return cmd.Process.Pid, nil
}

// await repeats a request until the server has started and answers it.
func (s *server) await(ctx context.Context, request func(*conn) error) (err error) {
	const startTimeout = time.Minute
	for end := time.Now().Add(startTimeout); time.Now().Before(end) && ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if err = s.withConn(ctx, request); err == nil {
			return nil
		}
		if syscall.Kill(s.pid, 0) != nil { // signal 0 only asks whether it is there
			return fmt.Errorf("%s ended as it started", s.name)
		}
	}
	return fmt.Errorf("%s did not start: %w", s.name, cmp.Or(err, ctx.Err()))
}

func (r *harness) startGuard(ctx context.Context, name string) (*server, error) {
	return r.startGuardWith(ctx, name, "guard.yaml")
}

func (r *harness) startGuardWith(ctx context.Context, name, configFile string) (*server, error) {
	return r.startBuild(ctx, build{name, r.guardBinary}, configFile)
}

// startBuild runs the real `guard serve`, and grants an agent its own tasks.
func (r *harness) startBuild(ctx context.Context, b build, configFile string) (*server, error) {
	s, err := r.start(ctx, b.name, b.path, "serve", "--config", filepath.Join(r.dir, configFile))
	if err != nil {
		return nil, err
	}
	s.seals = true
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
