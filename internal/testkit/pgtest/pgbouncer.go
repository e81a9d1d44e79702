package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// nobody is the id of the account that runs PgBouncer for root, which it refuses.
const nobody = 65534

// PgBouncer puts a PgBouncer in transaction mode in front of a server, and returns the same database's URL through it.
// settings are further lines of its [pgbouncer] section. Tests that call it need the build tag `external`.
//
// It has few server connections and uses them in turn, so whatever relies on a session fails soon.
func PgBouncer(t testing.TB, databaseURL string, settings ...string) string {
	t.Helper()
	program := findPgBouncer(t)
	var err error
	for range 3 { // another process may take the port first
		var pooled string
		if pooled, err = startPgBouncer(t, program, mustParse(databaseURL), settings); err == nil {
			return pooled
		}
	}
	t.Fatalf("pgtest: %v", err)
	return ""
}

func findPgBouncer(t testing.TB) string {
	t.Helper()
	module, _ := exec.CommandContext(t.Context(), "go", "env", "GOMOD").Output() // an installed one needs no module
	unpacked := filepath.Join(filepath.Dir(strings.TrimSpace(string(module))), ".cache/pgbouncer/usr/sbin/pgbouncer")
	for _, name := range []string{"pgbouncer", "/usr/sbin/pgbouncer", unpacked} {
		if program, err := exec.LookPath(name); err == nil {
			return program
		}
	}
	t.Fatal("pgtest: PgBouncer is not installed; run .ci/install.d/pgbouncer.sh")
	return ""
}

func startPgBouncer(t testing.TB, program string, server *url.URL, settings []string) (string, error) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	pooled := *server
	pooled.Host = listener.Addr().String()
	dir := t.TempDir()
	if err := errors.Join(listener.Close(), configurePgBouncer(dir, server, pooled.Port(), settings)); err != nil {
		return "", err
	}
	var said strings.Builder
	exited, err := runPgBouncer(t, program, dir, &said)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	for {
		conn, err := pgconn.Connect(ctx, pooled.String())
		if err == nil {
			return pooled.String(), conn.Close(ctx)
		}
		if _, refused := errors.AsType[*pgconn.PgError](err); refused || ctx.Err() != nil {
			return "", fmt.Errorf("connect through PgBouncer: %w", err)
		}
		select {
		case <-exited:
			return "", fmt.Errorf("PgBouncer exited, and said:\n%s", &said)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func configurePgBouncer(dir string, server *url.URL, port string, settings []string) error {
	password, _ := server.User.Password()
	config := append([]string{
		"[databases]", fmt.Sprintf("* = host=%s port=%s", server.Hostname(), server.Port()),
		"[pgbouncer]", "listen_addr = 127.0.0.1", "listen_port = " + port, "unix_socket_dir =",
		"auth_type = scram-sha-256", "auth_file = users.txt",
		"pool_mode = transaction", "default_pool_size = 5", "server_round_robin = 1", "max_client_conn = 500",
		"server_login_retry = 1", "log_connections = 0", "log_disconnections = 0",
	}, settings...)
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "pgbouncer.ini"), []byte(strings.Join(config, "\n")+"\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "users.txt"), fmt.Appendf(nil, "%q %q\n", server.User.Username(), password), 0o600))
}

// runPgBouncer runs it until the test ends. output may be read once exited is closed.
func runPgBouncer(t testing.TB, program, dir string, output *strings.Builder) (exited chan struct{}, err error) {
	// Only this process holds the pipe, so PgBouncer ends however this process does.
	const watched = `exec 5<&0; { read -r _ <&5; kill -KILL 0; } >/dev/null 2>&1 & cd "$1" && exec "$2" pgbouncer.ini`
	cmd := exec.Command("/bin/sh", "-c", watched, "sh", dir, program) //nolint:noctx // The pipe ends it.
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = output, output, &syscall.SysProcAttr{Setsid: true}
	if os.Geteuid() == 0 {
		if err := chownTree(dir, nobody, nobody); err != nil {
			return nil, err
		}
		// The account may not pass through the parents of either path, so it gets both as open files.
		for i, path := range []string{dir, program} {
			f, err := os.Open(path)
			if err != nil {
				return nil, err
			}
			defer f.Close()
			cmd.ExtraFiles, cmd.Args[4+i] = append(cmd.ExtraFiles, f), fmt.Sprint("/proc/self/fd/", 3+i)
		}
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited = make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait() // It is killed, or its output says why it ended.
	}()
	t.Cleanup(func() {
		_ = pipe.Close() // Wait may have closed it.
		<-exited
	})
	return exited, nil
}
