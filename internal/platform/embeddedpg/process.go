package embeddedpg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// startTimeout leaves room for crash recovery on a slow disk.
	startTimeout = 10 * time.Minute
	stopTimeout  = time.Minute
	pollInterval = 20 * time.Millisecond
)

var errPortTaken = errors.New("the port is taken")

// process is one run of the postmaster.
type process struct {
	cmd    *exec.Cmd
	exited chan struct{}
}

func (s *Server) arguments(dataDir string) []string {
	settings := []string{
		"listen_addresses=" + host, "port=" + strconv.Itoa(s.port), "unix_socket_directories=",
		"jit=off", "log_checkpoints=off",
		// An error's detail quotes the row, and rows hold business data.
		"log_error_verbosity=terse",
	}
	if s.disposable {
		settings = append(settings, "fsync=off", "full_page_writes=off", "max_connections=1000",
			"wal_level=minimal", "max_wal_senders=0", "max_wal_size=256MB")
	} else {
		settings = append(settings, "fsync=on", "synchronous_commit=on", "max_connections=200")
	}
	args := []string{"-D", dataDir}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	return args
}

// launch starts the postmaster and waits until it takes connections.
func (s *Server) launch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	cluster, err := s.claimCluster(ctx)
	if err != nil {
		return err
	}
	defer cluster.Close()
	log, err := os.OpenFile(s.path(logFile), os.O_CREATE|os.O_APPEND|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	logStart, err := log.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}

	cmd := s.account.command(context.WithoutCancel(ctx), s.binaries.path("postgres"), s.arguments(s.account.pathTo(cluster))...)
	cmd.ExtraFiles = []*os.File{cluster}
	cmd.Stdout, cmd.Stderr = log, log
	p, err := supervise(cmd)
	if err != nil {
		return err
	}
	err = os.WriteFile(s.path(pidFile), []byte(strconv.Itoa(cmd.Process.Pid)), 0o600)
	if err == nil {
		err = p.awaitReady(ctx, s.URL())
	}
	if err == nil {
		s.process = p
		return nil
	}
	err = errors.Join(err, p.terminate(syscall.SIGQUIT))
	logged, _ := io.ReadAll(io.NewSectionReader(log, logStart, 4096))
	if strings.Contains(string(logged), "Address already in use") {
		return fmt.Errorf("%s: %w", s.address(), errPortTaken)
	}
	return fmt.Errorf("%w; %s says:\n%s", err, filepath.Base(log.Name()), strings.TrimSpace(string(logged)))
}

// supervise starts cmd beside a watchdog. The watchdog reads a pipe that only this process holds, so
// it shuts the server down however this process ends, kill -9 included.
func supervise(cmd *exec.Cmd) (*process, error) {
	watchdog := exec.Command("/bin/sh", "-c", `read -r pid && { read -r _ || kill -INT "$pid"; }`) //nolint:noctx // It must outlive us.
	watchdog.Dir = "/"
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	watchdogPipe, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := watchdog.Start(); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, watchdogPipe.Close(), watchdog.Wait())
	}
	// If the watchdog is gone, the next start stops the orphan instead.
	_, _ = fmt.Fprintln(watchdogPipe, cmd.Process.Pid)
	p := &process{cmd: cmd, exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // The log says why it ended.
		_, _ = fmt.Fprintln(watchdogPipe, "ended")
		_ = watchdog.Wait()
	}()
	return p, nil
}

func (p *process) awaitReady(ctx context.Context, url string) error {
	const invalidPassword = "28P01"
	refusals := 0
	for {
		conn, err := pgconn.Connect(ctx, url+"&connect_timeout=5")
		if err == nil {
			return conn.Close(ctx)
		}
		// A few refusals may be another server's, on a port that ours is about to find taken.
		if e, ok := errors.AsType[*pgconn.PgError](err); ok && e.Code == invalidPassword {
			if refusals++; refusals > 100 {
				return fmt.Errorf("the server refuses the password in %s; restore that file", passwordFile)
			}
		}
		select {
		case <-p.exited:
			return errors.New("the server exited")
		case <-ctx.Done():
			return fmt.Errorf("wait for the server: %w", ctx.Err())
		case <-time.After(pollInterval):
		}
	}
}

// terminate signals the postmaster and waits for it, escalating to SIGQUIT and SIGKILL if it does not exit.
func (p *process) terminate(first syscall.Signal) error {
	for _, signal := range []syscall.Signal{first, syscall.SIGQUIT, syscall.SIGKILL} {
		if err := p.cmd.Process.Signal(signal); err != nil && !errors.Is(err, os.ErrProcessDone) {
			return err
		}
		select {
		case <-p.exited:
			return nil
		case <-time.After(stopTimeout):
		}
	}
	return fmt.Errorf("PostgreSQL (process %d) does not exit", p.cmd.Process.Pid)
}
